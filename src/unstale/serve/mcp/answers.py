"""What each tool gives: the records behind its output schema. The same answer also goes out as text."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from unstale.models.measured import Effect, Underway

Basis = Literal["argument", "lockfile", "installed", "manifest", "range", "newest"]
Status = Literal["present", "deprecated", "throws", "absent", "unknown"]

_Release = Annotated[str, Meta(description="The release that made the change, or `after A, by B`.")]
_Benchmarks = Annotated[
    tuple[Effect | Underway, ...], Meta(description="Whether corrections helped a model.")
]


class Part(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An empty field is left out, since an agent pays for every character."""


class Target(Part, frozen=True, kw_only=True):
    package: str
    version: str
    basis: Annotated[Basis, Meta(description="Where the version came from. `newest`: not in the project.")]
    file: str = ""
    others: Annotated[tuple[str, ...], Meta(description="Other versions that the project has.")] = ()


class Correction(Part, frozen=True, kw_only=True):
    id: str
    kind: str
    severity: str
    evidence: str
    says: str
    release: _Release = ""
    write: str = ""


class Corrections(Part, frozen=True, kw_only=True):
    target: Target
    known_up_to: str = ""
    facts: tuple[Correction, ...]
    left_out: int = 0
    benchmarks: _Benchmarks = ()
    notes: tuple[str, ...] = ()


class Event(Part, frozen=True, kw_only=True):
    kind: str
    release: _Release
    later: Annotated[bool, Meta(description="It comes after the version asked about.")] = False
    replacement: str = ""
    note: str = ""


class Lookup(Part, frozen=True, kw_only=True):
    target: Target
    symbol: str
    status: Status
    signature: str = ""
    events: tuple[Event, ...] = ()
    nearest: tuple[str, ...] = ()
    facts: tuple[Correction, ...] = ()
    notes: tuple[str, ...] = ()


class Match(Part, frozen=True, kw_only=True):
    package: str
    symbol: str
    kind: str
    message: str
    release: _Release = ""
    replacement: str = ""


class Found(Match, frozen=True, kw_only=True):
    path: str
    line: int
    column: int
    level: str


class Checked(Part, frozen=True, kw_only=True):
    targets: Annotated[tuple[Target, ...], Meta(description="Nothing else was judged.")]
    findings: tuple[Found, ...]
    left_out: int = 0
    notes: tuple[str, ...] = ()


class Explained(Part, frozen=True, kw_only=True):
    targets: tuple[Target, ...]
    matches: tuple[Match, ...]
    notes: tuple[str, ...] = ()


class LibraryStats(Part, frozen=True, kw_only=True):
    package: str
    facts: int
    releases: int
    newest: str = ""
    history: bool = False
    in_project: tuple[str, ...] = ()


class Stats(Part, frozen=True, kw_only=True):
    unstale: str
    facts: int
    by_severity: dict[str, int]
    by_evidence: dict[str, int]
    libraries: tuple[LibraryStats, ...]
    benchmarks: _Benchmarks = ()
    notes: tuple[str, ...] = ()
