"""The index: all that is published, as one record. Every output is a function of it and of nothing else.

A run that has no result is another type than one that has, so there is no field to ask for.
"""

from typing import Literal

from msgspec import Struct

from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Release
from unstale.facts.fact import Fact
from unstale.facts.measured import Measurement
from unstale.lab.battery.records import Battery, Scored
from unstale.lab.battery.results import Control, Derivable, Finding, Ledger, Tested
from unstale.lab.bench.draw import Draw
from unstale.lab.bench.figures import ArmFigures
from unstale.lab.bench.gate import Gate
from unstale.lab.bench.pool import Cutoff
from unstale.lab.bench.predictions import Verdict
from unstale.lab.bench.records import Arm, CellKey, Exclusion, Registration, Start
from unstale.lab.boundary.quiz import Quiz
from unstale.lab.boundary.reading import Reading
from unstale.lab.subjects.subject import Ending
from unstale.lab.windows import Window
from unstale.models.measured import Boundary


class Entry(Struct, frozen=True, kw_only=True):
    """A confirmed fact. `stances` has a letter for each release of its library: h holds, l lacks, or -."""

    fact: Fact
    measurement: Measurement
    shipped: str
    checks: tuple[str, ...]
    stances: str


class Sight(Struct, frozen=True, kw_only=True):
    """Where `sync --model` starts a library's window.

    `facts` has a letter for each fact: n where it is newer than the boundary, k where it is not, and i
    for an invariant. A capital letter means that a battery charged the model for it. With `at_least`, the
    model knew every release that it was asked about.
    """

    model: str
    boundary: str | None
    measured: bool
    at_least: bool
    facts: str


class Shelf(Struct, frozen=True, kw_only=True):
    """A library. `version` is the newest measured release, and `releases` start at the oldest."""

    package: Package
    version: str
    is_own: bool
    releases: tuple[Release, ...]
    facts: tuple[Entry, ...]
    sights: tuple[Sight, ...]


class Known(Struct, frozen=True):
    """A model that some run asked, or whose provider states a cutoff."""

    name: str
    cutoff: Cutoff | None
    has_runs: bool


class Reply(Struct, frozen=True):
    """An answer, without what it cost."""

    time: str
    text: str
    ending: Ending
    served_by: str | None


class _Quizzed(Struct, frozen=True, kw_only=True, tag_field="status", forbid_unknown_fields=True):
    id: str
    quiz: Quiz
    replies: dict[str, Reply]


class OpenQuiz(_Quizzed, frozen=True, kw_only=True, tag="in-progress"):
    """A quiz that lacks a draw."""


class ReadQuiz(_Quizzed, frozen=True, kw_only=True, tag="complete"):
    """A quiz that both twins answered. `reason` says why it has no boundary, where it has none."""

    readings: tuple[Reading, ...]
    boundary: Boundary | None
    reason: str


class Sat(Struct, frozen=True, kw_only=True):
    """A battery, with its answers and the draws that have been scored."""

    id: str
    battery: Battery
    is_registered: bool
    is_complete: bool
    replies: dict[str, Reply]
    draws: tuple[Scored, ...]
    controls: tuple[Control, ...]
    derivable: tuple[Derivable, ...]
    boundaries: tuple[Boundary, ...]
    predictions: tuple[Tested, ...]


class Turn(Struct, frozen=True, kw_only=True):
    """One round. With `after_context`, the prompt was sent after its arm's context, which is stored once."""

    outcome: Literal["pass", "fail", "stale", "excluded"]
    exclusion: Exclusion | None
    error: str
    advice: str
    after_context: bool
    prompt: str
    reply: Reply | None


class Transcript(Struct, frozen=True):
    key: CellKey
    turns: tuple[Turn, ...]


class Cost(Struct, frozen=True):
    characters: int
    words: int
    tokens: int | None


class _Benchmark(Struct, frozen=True, kw_only=True, tag_field="status", forbid_unknown_fields=True):
    id: str
    draw: Draw


class Drawn(_Benchmark, frozen=True, kw_only=True, tag="unregistered"):
    """A benchmark that was drawn, and perhaps gated. No model has been asked."""

    gate: Gate | None


class _Registered(_Benchmark, frozen=True, kw_only=True):
    gate: Gate
    registration: Registration
    cells: tuple[Transcript, ...]
    total: int


class Running(_Registered, frozen=True, kw_only=True, tag="in-progress"):
    """A benchmark that lacks cells. It has no rate, cost, harm or verdict."""

    start: Start | None


class Finished(_Registered, frozen=True, kw_only=True, tag="complete"):
    """A benchmark with every cell stored. `costs` has each cell's rounds, under `TASK/ARM/DRAW`."""

    start: Start
    figures: dict[Arm, ArmFigures]
    verdicts: tuple[Verdict, ...]
    costs: dict[str, tuple[Cost, ...]]


Benchmark = Drawn | Running | Finished


class Index(Struct, frozen=True, kw_only=True):
    """A corpus and its runs. `uncharged` has the wrong answers that no stated cutoff makes chargeable."""

    format: Literal[1] = 1
    libraries: tuple[Shelf, ...]
    models: tuple[Known, ...]
    windows: tuple[Window, ...]
    quizzes: tuple[OpenQuiz | ReadQuiz, ...]
    batteries: tuple[Sat, ...]
    ledger: Ledger
    uncharged: tuple[Finding, ...]
    benchmarks: tuple[Benchmark, ...]

    @property
    def fact_count(self) -> int:
        return sum(len(shelf.facts) for shelf in self.libraries)
