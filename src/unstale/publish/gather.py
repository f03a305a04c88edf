"""Reads a corpus and a folder of runs into the index."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from unstale.base.errors import BadInput
from unstale.base.files import pretty_json
from unstale.ecosystems.package import Package
from unstale.facts.knowledge import Knowledge
from unstale.lab.battery.results import ledger
from unstale.lab.bench.pool import cutoff_of
from unstale.lab.libraries import curated_packages, libraries_of
from unstale.lab.runs import Runs
from unstale.lab.windows import windows
from unstale.models.cutoffs import models
from unstale.models.measured import Summary
from unstale.publish.index import Index, Known
from unstale.publish.runs import battery_of, benchmark_of, quiz_of, uncharged
from unstale.publish.shelves import shelf_of, starts_of


def gather_index(knowledge: Knowledge, folder: Path, runs: Runs, summary: Summary) -> Index:
    """It is read back from its own JSON, which proves that it fits its schema and holds all that is used."""
    packages = sorted(curated_packages(knowledge), key=lambda p: (p.name, p))
    asked = {model for model, _ in subjects(runs)}
    known = [_known(name, summary, name in asked) for name in sorted(asked | {m.id for m in models()})]
    starts = starts_of(known, summary)
    ladders = runs.ladders() | {package: libraries_of(knowledge, package)[0].ladder for package in packages}
    index = Index(
        libraries=tuple(shelf_of(knowledge, package, starts) for package in packages),
        models=tuple(known),
        windows=tuple(windows(summary, ladders)),
        quizzes=tuple(quiz_of(folder, found) for found in runs.quizzes),
        batteries=tuple(battery_of(folder, taken) for taken in runs.batteries),
        ledger=ledger(runs.batteries),
        uncharged=uncharged(runs.batteries),
        benchmarks=tuple(benchmark_of(folder, run) for run in runs.benchmarks),
    )
    return msgspec.json.decode(pretty_json(index), type=Index)


def subjects(runs: Runs) -> Iterator[tuple[str, Package]]:
    """Each model and package that a run is about."""
    for found in runs.quizzes:
        yield found.quiz.subject.model, found.quiz.package
    for taken in runs.batteries:
        yield from ((arm.subject.model, taken.battery.package) for arm in taken.battery.arms)
    for run in runs.benchmarks:
        yield run.draw.pool.terms.model, run.draw.pool.terms.package


def _known(name: str, summary: Summary, has_runs: bool) -> Known:
    try:
        return Known(name, cutoff_of(name, summary), has_runs)
    except BadInput:
        return Known(name, None, has_runs)
