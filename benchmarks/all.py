"""Runs every timing in turn. Use the Python of an installed wheel, on a quiet machine."""

import subprocess
import sys
from pathlib import Path

TIMINGS = ("dating", "syncing", "checking", "features", "serving", "cells", "publishing")

if __name__ == "__main__":
    failed = []
    for name in sys.argv[1:] or TIMINGS:
        print(f"\n## {name}", flush=True)
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
            failed.append(name)
    sys.exit(f"Did not finish: {', '.join(failed)}" if failed else 0)
