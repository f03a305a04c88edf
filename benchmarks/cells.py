"""The benchmark harness's own cost: 1,000 scripted cells, less the time in which answers run.

Run it with the Python that has unstale: `python benchmarks/cells.py`. Every answer differs, so none
comes from the cache. One job is used, so that the answers' time can be taken from the wall time.
"""

import contextlib
import io
import json
import os
import tempfile
import time
from pathlib import Path

from timing import machine

from unstale.cli import main
from unstale.ladder import rig

RUN = "overhead"
TERMS = ("--model", "script", "--after-cutoff", "--cutoff", "2026-06", "--cutoff-source", "a benchmark")
CELLS = 1000


def unstale(*words: object) -> dict:
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()):
        main(["bench", *map(str, words), "--id", RUN, "--json"])
    if "error" in (result := json.loads(out.getvalue())):
        raise SystemExit(result["error"])
    return result


def timed_run() -> tuple[float, float, dict]:
    """Wall seconds, and those of them in which the sandbox ran an answer."""
    supervise, spent = rig.supervise, []

    def clocked(*arguments):
        started = time.perf_counter()
        result = supervise(*arguments)
        spent.append(time.perf_counter() - started)
        return result

    rig.supervise, started = clocked, time.perf_counter()
    try:
        result = unstale("run", "--subject", "files:ask", "--jobs", 1)
    finally:
        rig.supervise = supervise
    return time.perf_counter() - started, sum(spent), result


def measure() -> None:
    unstale("draw", "npm:zod", *TERMS, "--from", "4.6.3", "--seats", 1)
    unstale("gate")
    (found,) = json.loads(Path("runs/benchmarks", RUN, "gate.json").read_text())["tasks"]
    unstale("register", "--subject", "files:ask", "--draws", CELLS // 5)
    asking, _, waiting = timed_run()
    for files in waiting["waiting"]:
        Path(files["answer"]).write_text(f"```js\n{found['task']['correct']}// {os.urandom(8).hex()}\n```")
    grading, running, report = timed_run()
    assert report["complete"] and report["stored"] == CELLS
    print(f"{CELLS:,} cells in five arms: answers ran for {running:.1f} s")
    print(f"contexts and prompt files {asking:.1f} s; all else {grading - running:.1f} s")
    print(f"harness: {1000 * (asking + grading - running) / CELLS:.1f} ms a cell")


if __name__ == "__main__":
    machine()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        measure()
