"""What a check reports."""

from typing import Literal

from msgspec import Struct

from unstale.ecosystems.package import Package
from unstale.ladder.dating import Between, Exact, dating_keys
from unstale.project.pins import Pin

NO_PROJECT = "no lockfile or manifest lies above it"

Level = Literal["error", "warning"]


class Edit(Struct, frozen=True, order=True):
    """Characters of the source to replace."""

    start: int
    end: int
    text: str


class Cause(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A change, told against a project's pinned version. `check` and `explain` both answer with it."""

    package: Package
    version: str
    symbol: str
    kind: str
    """A fact's kind, or `unknown` for a name that no measured release has."""
    when: Exact | Between | None
    message: str
    replacement: str | None = None
    fact: str | None = None
    """The id of the curated fact, if one is behind it."""

    def as_json(self) -> dict[str, object]:
        own = ("version", "symbol", "kind", "message", "replacement", "fact")
        return {
            "package": str(self.package),
            **{key: getattr(self, key) for key in own},
            **dating_keys(self.when),
        }


class Finding(Struct, frozen=True, kw_only=True):
    path: str
    """Relative to the working folder where it lies within it, with forward slashes."""
    line: int
    column: int
    length: int = 1
    source: str = ""
    """The text of the line."""
    cell: tuple[int, int] | None = None
    """In a notebook, the cell and the line within it. `line` is then that of the .ipynb file."""
    level: Level
    cause: Cause
    edit: Edit | None = None
    """A rewrite that execution has proven."""

    def as_json(self) -> dict[str, object]:
        place = {"path": self.path, "line": self.line, "column": self.column}
        cell = {"cell": self.cell[0], "cell_line": self.cell[1]} if self.cell else {}
        return {
            **place,
            **cell,
            "level": self.level,
            **self.cause.as_json(),
            "fixable": self.edit is not None,
        }


class Skip(Struct, frozen=True, omit_defaults=True):
    """A file or a package that was not checked."""

    reason: str
    path: str | None = None
    package: str | None = None
    version: str | None = None


class Report(Struct, frozen=True):
    findings: tuple[Finding, ...] = ()
    skipped: tuple[Skip, ...] = ()
    files: int = 0
    fixed: tuple[Finding, ...] = ()
    pins: tuple[Pin, ...] = ()
    """The versions that the files were judged against."""
