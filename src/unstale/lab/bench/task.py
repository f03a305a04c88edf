"""A task's file, and the question that grades one answer to it. docs/benchmarks.md describes each key."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from unstale.base.digest import digest
from unstale.base.errors import BadInput
from unstale.base.files import read_toml
from unstale.ecosystems.package import Package
from unstale.facts.claim import Harness, LibraryFile
from unstale.facts.corpus import Library
from unstale.facts.examples import library_companions
from unstale.ladder.observe import Question
from unstale.ladder.snippet import Snippet, driver
from unstale.sandbox.job import Limits

_ANSWER = {"npm": "answer.mjs", "pypi": "answer.py"}
_DRIVER = {"npm": ("node", "grade.mjs"), "pypi": ("python", "grade.py")}
_LIMITS = Limits(seconds=120)


class Task(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A Class A task has its fact's file name. A Class N task has any other, and names a fact in `near`."""

    format: Literal[1] = 1
    prompt: str
    check: str
    correct: str
    stale: str | None = None
    near: str | None = None
    file: str | None = None
    harness: str | None = None
    files: dict[str, str] = {}
    env: dict[str, str] = {}
    companions: tuple[str, ...] = field(default=(), name="with")

    def answer_file(self, package: Package) -> str:
        return self.file or _ANSWER[package.ecosystem]


def task_paths(libraries: Sequence[Library]) -> dict[str, Path]:
    """One of the user's own takes the place of a shipped task with the same id."""
    found = (sorted(library.folder.glob("tasks/*.[tT][oO][mM][lL]")) for library in reversed(libraries))
    return {path.stem: path for paths in found for path in paths}


def read_task(path: Path) -> Task:
    task = read_toml(path, Task)
    if empty := [key for key in ("prompt", "check", "correct") if not getattr(task, key).strip()]:
        raise BadInput(f"{path} has an empty `{empty[0]}`.")
    return task


def grading(package: Package, library: LibraryFile, task: Task, answer: str) -> Question:
    """The driver deletes the check before the answer runs, and prints a token only when the check has ended.

    The token depends on the answer, so no answer can hold it.
    """
    if task.harness and task.harness not in library.harness:
        raise BadInput(f"library.toml has no harness named {task.harness!r}.")
    layers: list[Harness | Task] = [library, library.harness.get(task.harness or "", Harness()), task]
    program, name = _DRIVER[package.ecosystem]
    token = digest(task.check, answer)
    files = {path: text for layer in layers for path, text in layer.files.items()}
    files |= {task.answer_file(package): answer, **driver(name, "unstale.lab.bench")}
    files["grading.json"] = msgspec.json.encode({"check": task.check, "token": token}).decode()
    env = {key: value for layer in layers for key, value in layer.env.items()}
    own = [spec for layer in layers for spec in layer.companions]
    snippet = Snippet(files=files, command=(program, name), env=env, prints=(token,), limits=_LIMITS)
    return Question(
        package, snippet, companions=lambda version: [*library_companions(package, library, version), *own]
    )
