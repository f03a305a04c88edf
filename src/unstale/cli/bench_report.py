"""A benchmark as text and as JSON. Only a `Complete` run has figures to print."""

from collections import defaultdict
from collections.abc import Callable

from unstale.cli.lab import table
from unstale.lab.bench.csv import cell_rows
from unstale.lab.bench.figures import ArmFigures, Ratio, ratio_text
from unstale.lab.bench.records import Cell
from unstale.lab.bench.report import LIMITS, Complete, InProgress

_SIGNS = {"pass": "P", "fail": "f", "stale": "s", "excluded": "x"}
_LEGEND = "Rounds: P passed, s stale (it passes at the boundary), f failed, x excluded; . is not stored."
_MOST_DRAWS = 6

_ROWS: dict[str, Callable[[ArmFigures], object]] = {
    "Class A, round 0": lambda own: own.class_a.first,
    "Class A, at the end": lambda own: own.class_a.final,
    "charged before, round 0": lambda own: own.charged.first,
    "charged before, at the end": lambda own: own.charged.final,
    "Class N, round 0": lambda own: own.class_n.first,
    "Class N, at the end": lambda own: own.class_n.final,
    "harm, round 0": lambda own: own.harm.first,
    "harm, at the end": lambda own: own.harm.final,
    "stale, of round-0 failures": lambda own: own.stale_failures,
    "excluded": lambda own: own.excluded,
    "rounds to pass, mean": lambda own: own.rounds_to_pass,
    "context, characters": lambda own: f"{own.context_characters:,}",
    "characters a cell": lambda own: own.characters,
    "words a cell": lambda own: own.words,
    "tokens a cell": lambda own: own.tokens if own.tokens.cells else "not reported",
    "retry characters, Class A": lambda own: own.retry_characters,
    "break-even, in tasks": lambda own: _ratio(own, own.break_even),
    "net break-even, in tasks": lambda own: _ratio(own, own.net_break_even),
}


def _ratio(own: ArmFigures, ratio: Ratio) -> str:
    return "" if own.arm == "BARE" else ratio_text(ratio) if own.retry_characters.cells else "no cells"


def report_data(run: InProgress | Complete) -> dict[str, object]:
    terms = run.draw.pool.terms
    data = {
        "id": run.id,
        "complete": isinstance(run, Complete),
        "package": str(terms.package),
        "version": run.draw.version,
        "pool": terms.side,
        "subject": run.registration.subject,
        "stored": len(run.cells),
        "total": run.total,
        "cells": cell_rows(run),
    }
    if isinstance(run, InProgress):
        return data
    placebo = {"candidates": run.start.candidates, "shared_words": run.start.shared_words}
    return {**data, "figures": run.figures, "verdicts": run.verdicts, "placebo": placebo, "limits": LIMITS}


def report_lines(run: InProgress | Complete) -> list[str]:
    terms, subject = run.draw.pool.terms, run.registration.subject
    lines = [
        f"{run.id}: {subject.model}{' (a self-test)' * subject.self_test} on {terms.package} "
        f"{run.draw.version}, with the {terms.side} pool.",
        "",
        *_grid(run),
        _LEGEND,
        "",
    ]
    if isinstance(run, InProgress):
        return [
            *lines,
            f"{len(run.cells)} of {run.total} cells are stored. Nothing is computed until all are.",
        ]
    rows = [[title, *map(value, run.figures.values())] for title, value in _ROWS.items()]
    lines += [*table([["", *run.figures], *rows]), ""]
    if "PLACEBO" in run.figures:
        placebo, start = run.start.candidates[0], run.start
        lines.append(
            f"The placebo is the pack of {placebo.package} {placebo.version}. "
            f"It has {len(start.shared_words)} of the {start.pack_words} different words of the real pack."
        )
    lines += [f"{found.verdict.upper()}: {found.says} {found.arithmetic}" for found in run.verdicts]
    return [*lines, "", *LIMITS]


def _grid(run: InProgress | Complete) -> list[str]:
    draws = range(1, min(run.registration.draws, _MOST_DRAWS) + 1)
    cells: dict[tuple[str, str], dict[int, Cell]] = defaultdict(dict)
    for cell in run.cells:
        cells[cell.key.task, cell.key.arm][cell.key.draw] = cell

    def signs(own: dict[int, Cell]) -> str:
        shown = (
            "".join(_SIGNS[one.outcome] for one in own[draw].rounds) if draw in own else "." for draw in draws
        )
        return " ".join(shown) + " …" * (run.registration.draws > _MOST_DRAWS)

    arms = run.registration.arms
    rows = [
        [found.id, found.kind, *(signs(cells[found.id, arm]) for arm in arms)] for found in run.gate.admitted
    ]
    return table([["task", "class", *arms], *rows])
