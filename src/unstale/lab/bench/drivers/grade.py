"""Runs a task's check, which imports or runs the answer. The check and the token are off the disk by then."""

import json
import os
import subprocess
import sys
import traceback
from pathlib import Path


def run(command: str) -> str:
    result = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode:
        raise RuntimeError(result.stdout.strip() or f"{command} exited with {result.returncode}")
    return result.stdout


def main() -> int:
    grading = json.loads(Path("grading.json").read_text(encoding="utf-8"))
    Path("grading.json").unlink()
    try:
        exec(compile(grading.pop("check"), "<check>", "exec"), {"__name__": "check", "run": run})
    except BaseException as error:
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename.endswith("answer.py")
        ]
        lines = [*traceback.format_list(frames[-3:]), *traceback.format_exception_only(type(error), error)]
        print("Traceback (most recent call last):\n" * bool(frames) + "".join(lines), file=sys.__stderr__)
        return 1
    os.write(1, f"\n{grading['token']}\n".encode())
    return 0


if __name__ == "__main__":
    sys.exit(main())
