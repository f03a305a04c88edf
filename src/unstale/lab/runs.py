"""Everything in a `runs/` folder, and the summary of it that the rest of unstale reads."""

from pathlib import Path

from msgspec import Struct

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
from unstale.lab.store import runs_of
from unstale.models.measured import SUMMARY, ArmEffect, Charge, Effect, Summary, Underway


class Runs(Struct, frozen=True):
    quizzes: tuple[Recognition | Unanswered, ...] = ()
    batteries: tuple[Taken, ...] = ()
    benchmarks: tuple[Unregistered | InProgress | Complete, ...] = ()

    def ladders(self) -> dict[Package, Ladder]:
        """As the quizzes recorded them, for packages that the corpus does not have."""
        quizzes = sorted((found.quiz for found in self.quizzes), key=lambda quiz: quiz.time)
        return {
            q.package: Ladder.of(q.package, (Release(v, day) for v, day in q.ladder.items())) for q in quizzes
        }


def read_runs(folder: Path) -> Runs:
    return Runs(
        tuple(map(read_boundary, runs_of(folder, "boundaries", QUIZ))),
        tuple(map(read_battery, runs_of(folder, "batteries", BATTERY))),
        tuple(map(read_benchmark, runs_of(folder, "benchmarks", DRAW))),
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


def write_summary(folder: Path) -> None:
    path, data = folder / SUMMARY, pretty_json(summarise(read_runs(folder)))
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
