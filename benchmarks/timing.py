"""What the benchmarks share: timing a whole process, and printing a ratio."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

UNSTALE = Path(sys.executable).with_name("unstale")


def timed(
    command: Sequence[object],
    cwd: Path,
    env: Mapping[str, object] | None = None,
    ok: Sequence[int] = (0,),
    stdin: str = "",
) -> tuple[float, str]:
    """Wall seconds and stdout."""
    return measured(command, cwd, env, ok, stdin)[:2]


def measured(
    command: Sequence[object],
    cwd: Path,
    env: Mapping[str, object] | None = None,
    ok: Sequence[int] = (0,),
    stdin: str = "",
) -> tuple[float, str, float]:
    """Also the peak memory of its largest process, in MB. A command that fails is not a timing."""
    settings = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    settings.pop("PYTHONDONTWRITEBYTECODE", None)
    with ExitStack() as stack:
        given, out, err = (stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3))
        given.write(stdin)
        given.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(
            [*map(str, command)], cwd=cwd, env=settings, stdin=given, stdout=out, stderr=err
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        output, errors = ((file.seek(0), file.read())[1] for file in (out, err))
    if process.returncode not in ok:
        raise SystemExit(f"{command[0]} exited with {process.returncode}:\n{errors[-2000:]}{output[-2000:]}")
    return seconds, output, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def median_of(
    runs: int,
    command: Sequence[object],
    cwd: Path,
    env: Mapping[str, object] | None = None,
    ok: Sequence[int] = (0,),
    stdin: str = "",
) -> float:
    """Warm: one run comes first, and is not counted."""
    return statistics.median([timed(command, cwd, env, ok, stdin)[0] for _ in range(runs + 1)][1:])


def install_python_peer(folder: Path, *specs: str) -> Path:
    """The folder of its programs."""
    uv = [sys.executable, "-m", "uv"]
    timed([*uv, "venv", "--python", sys.executable, folder], folder.parent)
    timed([*uv, "pip", "install", "--compile-bytecode", "--python", folder, *specs], folder.parent)
    return folder / "bin"


def report(job: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{job}: unstale {ours:.3f} s, {peer} {theirs:.3f} s, ratio {theirs / ours:.1f}", flush=True)


def machine() -> None:
    python, load = platform.python_version(), os.getloadavg()[0]
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {python}, load {load:.1f}")
