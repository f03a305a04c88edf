"""What the public functions return: flat records whose fields are the keys of each command's JSON."""

from pathlib import Path
from typing import Literal

from msgspec import Struct


class _Dated(Struct, frozen=True, kw_only=True):
    release: str | None
    """The exact release in which the change came. None if that is not known, or for an invariant."""
    date: str | None
    between: tuple[str, str] | None = None
    """Where the release is not known: the change came after the first, and by the second."""


class Fact(_Dated, frozen=True, kw_only=True):
    id: str
    api: str
    kind: str
    severity: Literal["S1", "S2", "S3", "S4"]
    evidence: Literal["executed", "typed", "declared"]
    stance: Literal["holds", "lacks"]
    says: str
    replacement: str | None
    stale: str
    current: str
    sources: tuple[str, ...]


class Changes(Struct, frozen=True, kw_only=True):
    package: str
    low: str | None
    high: str
    facts: tuple[Fact, ...]
    text: str
    notes: tuple[str, ...]


class Event(_Dated, frozen=True, kw_only=True):
    kind: str
    replacement: str | None
    note: str


class Life(Struct, frozen=True, kw_only=True):
    package: str
    symbol: str | None
    exists: bool
    events: tuple[Event, ...]
    nearest: tuple[str, ...]
    measured: tuple[str, ...]
    unmeasured: tuple[str, ...]


class Match(_Dated, frozen=True, kw_only=True):
    package: str
    version: str
    symbol: str
    kind: str
    message: str
    replacement: str | None
    fact: str | None


class Explanation(Struct, frozen=True, kw_only=True):
    matches: tuple[Match, ...]
    notes: tuple[str, ...]


class Finding(Match, frozen=True, kw_only=True):
    path: Path
    line: int
    column: int
    level: Literal["error", "warning"]
    fixable: bool
    cell: int | None = None
    cell_line: int | None = None


class Skip(Struct, frozen=True, kw_only=True):
    reason: str
    path: Path | None
    package: str | None
    version: str | None


class Report(Struct, frozen=True, kw_only=True):
    findings: tuple[Finding, ...]
    fixed: tuple[Finding, ...]
    skipped: tuple[Skip, ...]
    files: int


class Flip(_Dated, frozen=True, kw_only=True):
    before: str
    after: str
    to: Literal["pass", "fail"]


class Observation(Struct, frozen=True, kw_only=True):
    version: str
    outcome: Literal["pass", "fail", "unmeasured"]
    detail: str
    warnings: tuple[str, ...]


class Profile(Struct, frozen=True, kw_only=True):
    package: str
    shape: Literal["rising", "falling", "flat", "mixed"]
    flips: tuple[Flip, ...]
    observations: tuple[Observation, ...]
