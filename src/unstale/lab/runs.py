"""Everything in a `runs/` folder, and the summary of it that the rest of unstale reads."""

from collections.abc import Callable, Iterator
from itertools import starmap
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from unstale.base.errors import UnstaleError
from unstale.base.files import pretty_json, read_bytes, write_atomically
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Ladder, Release
from unstale.lab.battery import results
from unstale.lab.battery.records import BATTERY
from unstale.lab.battery.results import Taken
from unstale.lab.battery.run import read_battery
from unstale.lab.bench.draw import DRAW
from unstale.lab.bench.report import Complete, InProgress, Unregistered, read_benchmark
from unstale.lab.boundary.quiz import QUIZ
from unstale.lab.boundary.reading import Recognition
from unstale.lab.boundary.run import Unanswered, read_boundary
from unstale.lab.store import Kind, Run, runs_of
from unstale.models.measured import SUMMARY, ArmEffect, Charge, Effect, Summary, Underway

T = TypeVar("T")


class Runs(Struct, frozen=True):
    quizzes: tuple[Recognition | Unanswered, ...] = ()
    batteries: tuple[Taken, ...] = ()
    benchmarks: tuple[Unregistered | InProgress | Complete, ...] = ()

    def ladders(self) -> dict[Package, Ladder]:
        """As the quizzes recorded them, for packages that the corpus does not have."""
        days: dict[Package, dict[str, str | None]] = {}
        for found in self.quizzes:
            days.setdefault(found.quiz.package, {}).update(found.quiz.ladder)
        return {package: Ladder.of(package, starmap(Release, own.items())) for package, own in days.items()}


def read_runs(folder: Path, damaged: list[str] | None = None) -> Runs:
    """With `damaged`, a run that cannot be read is named there and left out."""

    def each(read: Callable[[Run], T], kind: Kind, first_record: str) -> Iterator[T]:
        for run in runs_of(folder, kind, first_record):
            try:
                yield read(run)
            except UnstaleError as error:
                if damaged is None:
                    raise
                damaged.append(f"The run {run.id} is left out: {error}")

    return Runs(
        tuple(each(read_boundary, "boundaries", QUIZ)),
        tuple(each(read_battery, "batteries", BATTERY)),
        tuple(each(read_benchmark, "benchmarks", DRAW)),
    )


def summarise(runs: Runs) -> Summary:
    quizzes = [found for found in runs.quizzes if isinstance(found, Recognition)]
    stated = [(found.quiz.subject.model, one.voice.cutoff) for found in quizzes for one in found.readings]
    stated += [(draw.model, draw.voice.cutoff) for taken in runs.batteries for draw in taken.draws]
    placed = [boundary for taken in runs.batteries for boundary in results.boundaries(taken)]
    findings = results.ledger(runs.batteries).findings
    return Summary(
        boundaries=(*(found.boundary for found in quizzes if found.boundary), *placed),
        charges=tuple(sorted(Charge(found.model, found.package, found.fact) for found in findings)),
        cutoffs=dict(sorted(((model, month) for model, month in stated if month), reverse=True)),
        benchmarks=tuple(_effect(run) for run in runs.benchmarks if not isinstance(run, Unregistered)),
    )


def write_summary(folder: Path, damaged: list[str]) -> None:
    path, data = folder / SUMMARY, pretty_json(summarise(read_runs(folder, damaged)))
    if folder.is_dir() and (not path.exists() or read_bytes(path) != data):
        write_atomically(path, data)


def _effect(run: InProgress | Complete) -> Effect | Underway:
    terms = run.draw.pool.terms
    if isinstance(run, InProgress):
        return Underway(run.id, terms.package, terms.model, len(run.cells), run.total)
    arms = tuple(
        ArmEffect(
            arm,
            own.class_a.first.count,
            own.class_a.final.count,
            own.class_a.first.of,
            own.context_characters,
        )
        for arm, own in run.figures.items()
    )
    day, self_test = run.start.seal.time[:10], run.registration.subject.self_test
    return Effect(run.id, terms.package, run.draw.version, terms.model, day, terms.side, self_test, arms)
