"""What runs have measured of models, as the lab sums it up for everything else to read."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from unstale.base.files import read_json
from unstale.base.text import quoted
from unstale.ecosystems.package import Package
from unstale.ecosystems.versions import order

Method = Literal["recognition", "attribution"]

RUNS = "runs"
SUMMARY = "unstale-summary.json"


class Boundary(Struct, frozen=True, kw_only=True):
    model: str
    package: Package
    method: Method
    known: str
    """The last release known, in the draw that knew least."""
    unknown: str | None
    """The first release above it that was asked about. None where there was none."""
    highest: str
    """The last release known, in the draw that knew most."""
    draws: int
    runs: tuple[str, ...]

    @property
    def spread(self) -> str:
        return self.known if self.known == self.highest else f"{self.known} to {self.highest}"


class Charge(Struct, frozen=True, order=True):
    """A fact that a battery found a model to get wrong."""

    model: str
    package: Package
    fact: str


class ArmEffect(Struct, frozen=True):
    arm: str
    first_try: int
    passed: int
    graded: int
    """Class A cells."""
    context_characters: int


class Effect(Struct, frozen=True, tag="complete", tag_field="status"):
    id: str
    package: Package
    version: str
    model: str
    day: str
    pool: str
    self_test: bool
    arms: tuple[ArmEffect, ...]

    def __str__(self) -> str:
        rates = ", ".join(f"{arm.arm} {arm.first_try}/{arm.graded}" for arm in self.arms)
        return (
            f"Measured on {self.day}, with {quoted(self.model, 80)}{' (a self-test)' * self.self_test} on "
            f"{self.version} and the {self.pool} pool: first-try passes on affected tasks were {rates}."
        )


class Underway(Struct, frozen=True, tag="in-progress", tag_field="status"):
    id: str
    package: Package
    model: str
    stored: int
    cells: int

    def __str__(self) -> str:
        model = quoted(self.model, 80)
        return f"A benchmark with {model} has {self.stored} of {self.cells} cells, and no result yet."


class Summary(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    boundaries: tuple[Boundary, ...] = ()
    charges: tuple[Charge, ...] = ()
    cutoffs: dict[str, str] = {}
    """For each model, the earliest cutoff that one of its draws stated."""
    benchmarks: tuple[Effect | Underway, ...] = ()

    def boundaries_of(self, model: str, package: Package) -> dict[Method, Boundary]:
        """One for each method, with the spread over all of its runs."""
        own = [found for found in self.boundaries if (found.model, found.package) == (model, package)]
        methods = sorted({found.method for found in own}, reverse=True)
        return {method: _joined([found for found in own if found.method == method]) for method in methods}


def shipped_runs() -> Path:
    """Inside the installed package, or at the top of a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / RUNS if (package / "corpus").is_dir() else package.parents[1] / RUNS


def read_summary(*own: Path) -> Summary:
    """The shipped runs, and those in the folders `own`. The user's replace shipped ones of one id."""
    return read_summaries(shipped_runs(), *own)


def read_summaries(*runs: Path) -> Summary:
    folders = dict.fromkeys(folder.resolve() for folder in runs)
    return merged(read_json(folder / SUMMARY, Summary) for folder in folders if (folder / SUMMARY).is_file())


def merged(summaries: Iterable[Summary]) -> Summary:
    parts = list(summaries)
    return Summary(
        boundaries=tuple(
            {(b.method, b.model, b.runs): b for part in parts for b in part.boundaries}.values()
        ),
        charges=tuple(sorted({charge for part in parts for charge in part.charges})),
        cutoffs={model: month for part in parts for model, month in part.cutoffs.items()},
        benchmarks=tuple({run.id: run for part in parts for run in part.benchmarks}.values()),
    )


def _joined(boundaries: list[Boundary]) -> Boundary:
    def key(version: str) -> tuple[object]:
        return (order(boundaries[0].package.ecosystem, version),)

    # A run in which all was known gives only a lower bound.
    closed = [found for found in boundaries if found.unknown]
    return replace(
        (min if closed else max)(closed or boundaries, key=lambda found: key(found.known)),
        highest=max((found.highest for found in boundaries), key=key),
        draws=sum(found.draws for found in boundaries),
        runs=tuple(sorted(run for found in boundaries for run in found.runs)),
    )
