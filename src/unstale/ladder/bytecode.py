"""Compiles a Python rung once it is run often. It is read-only, so each run would compile it anew."""

import subprocess
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

from unstale.base.once import Once
from unstale.base.places import tree_size
from unstale.ladder.store import COMPILED, Rung

_WORTH_IT_FROM = 3
"""Compiling all of a rung costs about as much as this many imports of its package."""
_SECONDS = 300


class Compiler:
    def __init__(self) -> None:
        self._runs: Counter[Path] = Counter()
        self._lock = threading.Lock()
        self._done: Once[Path, None] = Once()

    def before_run(self, rung: Rung) -> None:
        with self._lock:
            self._runs[rung.folder] += 1
            is_due = self._runs[rung.folder] >= _WORTH_IT_FROM
        if is_due and rung.record.installed.program:
            self._done.get(rung.folder, lambda: _compile(rung))


def _compile(rung: Rung) -> None:
    """Compiling runs none of the package's code. Bytecode that a snippet left could not be trusted."""
    if (rung.folder / COMPILED).exists():
        return
    options = ["-qq", "-x", r"[/\\]site-packages[/\\].*[/\\]tests?[/\\]", str(rung.folder / "lib")]
    with suppress(OSError, subprocess.TimeoutExpired):
        command = [rung.record.installed.program, "-I", "-S", "-m", "compileall", *options]
        subprocess.run(command, env={}, capture_output=True, timeout=_SECONDS)
        (rung.folder / COMPILED).write_text(str(tree_size(rung.folder)))
