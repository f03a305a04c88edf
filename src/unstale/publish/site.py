"""The site's pages. A template that asks for what a record lacks, or prints a None, fails the build."""

import math
import shlex
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, UndefinedError

from unstale.advise.window import MONTHS_BEHIND_CUTOFF, Statement
from unstale.advise.wording import sentence
from unstale.base.text import without_credentials
from unstale.ecosystems.package import Package
from unstale.facts.fact import BREAKS
from unstale.lab.bench.predictions import statement
from unstale.lab.bench.report import LIMITS
from unstale.lab.boundary.quiz import Item, shown
from unstale.lab.windows import controls
from unstale.ladder.outcome import NOT_PRINTED, PRINTED
from unstale.publish import markup, wording
from unstale.publish.index import Benchmark, Drawn, Entry, Finished, Index, ReadQuiz, Shelf
from unstale.publish.listing import listing
from unstale.publish.places import Places, segment
from unstale.publish.schemas import RECORDS
from unstale.publish.timeline import Timeline
from unstale.surface.subject import Subject

Page = tuple[str, str, dict[str, Any]]
"""Its path, its template, and what the template is given."""

_SHORT_EXAMPLE = 110


def pages(index: Index, to: Places) -> Iterator[tuple[str, str]]:
    facts = {(shelf.package, entry.fact.id): entry.fact for shelf in index.libraries for entry in shelf.facts}
    for path, name, given in _every_page(index, to):
        template = environment().get_template(f"{name}.html")
        page = template.render(given, index=index, facts=facts, to=to.seen_from(path), path=path)
        yield path, markup.visible(page)


@cache
def environment() -> Environment:
    made = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        autoescape=True,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    filters = (markup.prose, markup.unmarked, markup.web_address, listing, segment, without_credentials)
    made.filters.update({each.__name__: each for each in (*filters, wording.counted, wording.out_of)})
    made.filters.update(number="{:,}".format, shell=shlex.quote, statement=statement)
    made.filters["when_lacking"] = lambda fact: sentence(Statement(fact, "lacks", True))
    made.tests.update(
        finished=lambda run: isinstance(run, Finished | ReadQuiz),
        registered=lambda run: not isinstance(run, Drawn),
    )
    made.globals.update(wording=wording, shown=_name, controls=controls, LIMITS=LIMITS, SCHEMAS=list(RECORDS))
    made.globals.update(PRINTED=PRINTED, NOT_PRINTED=NOT_PRINTED, MONTHS_BEHIND=MONTHS_BEHIND_CUTOFF)
    return made


def _printable(value: object) -> object:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        raise UndefinedError(f"a template prints {value}")
    return value


def _name(package: Package, item: Item) -> str:
    return shown(package, item) if Subject.parse(item.subject) else item.subject


def _every_page(index: Index, to: Places) -> Iterator[Page]:
    lines = {shelf.package: Timeline(shelf) for shelf in index.libraries}
    yield "index.html", "front", {"example": _example(index), "lines": lines}
    yield "libraries/index.html", "libraries", {"lines": lines}
    yield from ((f"{name}/index.html", name, {}) for name in ("models", "benchmarks"))
    yield from ((f"{name}.html", name, {}) for name in ("findings", "method", "search"))
    findings, tasks = defaultdict(list), defaultdict(list)
    for found in index.ledger.findings:
        findings[found.package, found.fact].append(found)
    for run in index.benchmarks:
        yield from _benchmark_pages(run, to)
        for task in run.gate.tasks if run.gate else ():
            tasks[run.draw.pool.terms.package, task.fact].append((run, task))
    for shelf in index.libraries:
        given = {"shelf": shelf, "line": lines[shelf.package]}
        yield to.library(shelf.package), "library", given
        for entry in shelf.facts:
            key = (shelf.package, entry.fact.id)
            yield (
                to.fact(*key),
                "fact",
                {**given, "entry": entry, "findings": findings[key], "tasks": tasks[key]},
            )
    for model in (model for model in index.models if model.has_runs):
        sats = [s for s in index.batteries if any(arm.subject.model == model.name for arm in s.battery.arms)]
        yield to.model(model.name), "model", {"model": model, "batteries": sats}
    for quiz in index.quizzes:
        yield to.quiz(quiz.id), "quiz", {"run": quiz}
        yield from (
            (to.quiz_draw(quiz.id, twin), "quiz_draw", {"run": quiz, "twin": twin}) for twin in quiz.replies
        )
    for sat in index.batteries:
        yield to.battery(sat.id), "battery", {"run": sat}
        scored = {(draw.model, draw.twin): draw for draw in sat.draws}
        for arm, twin in ((each, name) for each in sat.battery.arms for name in each.twins):
            draw = scored.get((arm.subject.model, twin))
            if draw or arm.key(twin) in sat.replies:
                path = to.battery_draw(sat.id, arm.subject.model, twin)
                yield path, "battery_draw", {"run": sat, "arm": arm, "twin": twin, "draw": draw}


def _benchmark_pages(run: Benchmark, to: Places) -> Iterator[Page]:
    cells = () if isinstance(run, Drawn) else run.cells
    given = {"run": run, "grid": {(cell.key.task, cell.key.arm, cell.key.draw): cell for cell in cells}}
    yield to.benchmark(run.id), "benchmark", given
    tasks = {task.id: task for task in (run.gate.tasks if run.gate else ())}
    yield from ((to.task(run.id, name), "task", {**given, "task": task}) for name, task in tasks.items())
    for cell in cells:
        yield to.cell(run.id, cell.key), "cell", {**given, "cell": cell, "task": tasks[cell.key.task]}
    if not isinstance(run, Drawn) and run.start:
        yield from ((to.context(run.id, arm), "context", {**given, "arm": arm}) for arm in run.start.contexts)


def _example(index: Index) -> tuple[Shelf, Entry] | None:
    """A short break of a central API, and if possible one that a model was seen to get wrong."""
    charged = {(found.package, found.fact) for found in index.ledger.findings}

    def appeal(pair: tuple[Shelf, Entry]) -> tuple[object, ...]:
        fact = pair[1].fact
        size = max(len(fact.stale), len(fact.current), len(fact.error))
        return (
            size <= _SHORT_EXAMPLE,
            (fact.package, fact.id) in charged,
            fact.weight,
            len(pair[0].facts),
            -size,
        )

    entries = ((shelf, entry) for shelf in index.libraries for entry in shelf.facts)
    breaks = [
        (s, e)
        for s, e in entries
        if e.fact.kind in BREAKS and e.fact.stale and e.fact.error and e.fact.ongoing
    ]
    return max(breaks, key=appeal, default=None)
