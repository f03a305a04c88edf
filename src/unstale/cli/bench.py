"""`unstale bench pool`, `draw`, `gate`, `register`, `run` and `report`."""

from argparse import Namespace
from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import asdict, replace

from unstale.api.lab import Lab
from unstale.api.naming import version_span
from unstale.base.errors import BadInput
from unstale.base.text import count
from unstale.cli.bench_report import report_data, report_lines
from unstale.cli.lab import in_lab, options, pending_data, pending_lines, sitting, table
from unstale.cli.terminal import Terminal
from unstale.ecosystems.package import Package
from unstale.lab.bench.csv import cells_csv
from unstale.lab.bench.gate import Unwritten
from unstale.lab.bench.pool import Terms
from unstale.lab.bench.predictions import statement
from unstale.lab.bench.records import ARMS, EXCLUSIONS
from unstale.lab.bench.report import Complete, read_registered
from unstale.lab.bench.run import Design, register
from unstale.lab.bench.seats import Seating, read_pool, seat
from unstale.lab.subjects.subject import Spec

T = TypeVar("T", bound=str)


def run(args: Namespace, terminal: Terminal) -> int:
    steps = {
        "pool": _pool,
        "draw": _draw,
        "gate": _gate,
        "register": _register,
        "run": _run,
        "report": _report,
    }
    return in_lab(steps[args.action], args, terminal)


def _terms(lab: Lab, args: Namespace, package: Package, model: str) -> Terms:
    return lab.terms(
        package,
        model,
        args.after_cutoff,
        (args.cutoff, args.cutoff_source),
        args.method,
        args.action == "pool",
    )


def _pool(lab: Lab, args: Namespace, terminal: Terminal) -> int:
    surveys = [
        lab.survey(_terms(lab, args, *pair), args.seats) for pair in lab.pairs(args.packages, args.model)
    ]
    rows: list[list[object]] = [
        ["subject", "package", "boundary", "cutoff", "pool", "strata", "seats", "excluded"]
    ]
    data = []
    for found in surveys:
        terms = found.terms
        strata = " ".join(f"{severity}:{size}" for severity, size in found.strata.items())
        excluded = ", ".join(f"{size} {reason}" for reason, size in found.excluded.items())
        top = terms.boundary.release if terms.boundary else "unmeasured"
        rows.append(
            [terms.model, terms.package, top, terms.cutoff.month, found.size, strata, found.seats, excluded]
        )
        own = {key: getattr(found, key) for key in ("size", "strata", "seats", "excluded")}
        data.append({**asdict(terms), "package": str(terms.package), **own})
    side = "after" if args.after_cutoff else "before"
    terminal.result({"pools": data}, "\n".join([f"Pools {side} the cutoff:", *table(rows)]))
    return 0


def _draw(lab: Lab, args: Namespace, terminal: Terminal) -> int:
    if args.pool:
        if args.package:
            raise BadInput("Give either a package or --pool, not both.")
        seating = seat(args.id, read_pool(args.pool), args.seats)
        terminal.result(_seating_data(seating, args.seats), "\n".join(_seating_lines(seating, args.seats)))
        return 0
    if bool(args.package) != bool(args.model):
        raise BadInput(
            "A new draw needs a package and --model. With neither, the draw of that --id is shown."
        )
    terms = None
    if args.package:
        low, high = version_span(package := lab.package(args.package), args.low, args.high)
        terms = replace(_terms(lab, args, package, args.model), low=low, high=high)
    draw, drift = lab.draw(args.id, terms, args.seats)
    terms, changes = draw.pool.terms, {word: names for word, names in asdict(drift).items() if names}
    lines = [
        f"{terms.package} {draw.low} to {draw.version}, for {terms.model}: "
        f"{count(len(draw.pool.facts), 'fact')} in the {terms.side} pool (cutoff {terms.cutoff.month}), "
        f"frozen on {draw.time[:10]}.",
        *_seating_lines(draw.seating, draw.seats),
        *(
            f"Excluded, {reason}: " + ", ".join(n for n, r in draw.pool.excluded.items() if r == reason)
            for reason in sorted({*draw.pool.excluded.values()})
        ),
        *(
            f"Since the draw, {word}: {', '.join(names)}. The record still governs."
            for word, names in changes.items()
        ),
        f"Next: write a task for each seat, then `unstale bench gate --id {args.id}`.",
    ]
    data = {
        "id": args.id,
        "terms": terms,
        "excluded": draw.pool.excluded,
        "hash": draw.facts_hash,
        "drift": drift,
    }
    terminal.result({**data, **_seating_data(draw.seating, draw.seats)}, "\n".join(lines))
    return 0


def _seating_data(seating: Seating, seats: int) -> dict[str, object]:
    return {**asdict(seating), "short": len(seating.drawn) < seats}


def _seating_lines(seating: Seating, seats: int) -> list[str]:
    drawn, lines = iter(seating.drawn), []
    for severity, quota in seating.quotas.items():
        seated = ", ".join(next(drawn) for _ in range(quota)) or "none"
        reserve = ", ".join(seating.reserve[severity]) or "none"
        lines.append(f"{severity}, {count(quota, 'seat')}: {seated}. Reserve: {reserve}.")
    return lines + [f"A short set: the pool fills {len(seating.drawn)} of {seats} seats."] * (
        len(seating.drawn) < seats
    )


def _gate(lab: Lab, args: Namespace, terminal: Terminal) -> int:
    found = lab.gate(args.id)
    gate, seats, neutral = (
        (found.gate, found.seats, found.neutral) if isinstance(found, Unwritten) else (found, (), 0)
    )
    rows = [["refused" if t.refusal else "admitted", t.kind, t.id, t.refusal or t.shape] for t in gate.tasks]
    lines = table(rows) + [
        f"The seat of {refill.refused} "
        + (f"goes to {refill.seated}." if refill.seated else "stays empty: no reserve is left.")
        for refill in gate.refills
    ]
    gaps = {
        f"{s.first} to {s.last}" if s.first != s.last else s.first
        for t in gate.tasks
        for s in t.correct
        if s.outcome == "unmeasured"
    }
    lines += [f"Not measured for some tasks: {', '.join(sorted(gaps))}."] * bool(gaps)
    lines += [f"Write tasks/{name}.toml beside its fact." for name in seats]
    lines += [f"Write {count(neutral, 'more Class N task')}."] * bool(neutral)
    step = "gate" if seats or neutral else "register --subject S"
    tasks = [
        {key: getattr(t, key) for key in ("id", "kind", "fact", "shape", "refusal", "correct", "stale")}
        for t in gate.tasks
    ]
    data = {
        "complete": not (seats or neutral),
        "tasks": tasks,
        "refills": gate.refills,
        "groups": gate.groups(),
    }
    terminal.result(
        {**data, "unwritten": seats, "neutral_wanted": neutral},
        "\n".join([*lines, f"Next: unstale bench {step} --id {args.id}"]),
    )
    return 1 if seats or neutral else 0


def _register(lab: Lab, args: Namespace, terminal: Terminal) -> int:
    design = Design(
        arms=_listed(args.arms, ARMS),
        draws=args.draws,
        retries=args.retries,
        budget=args.budget,
        exclusions=_listed(args.exclusions, EXCLUSIONS),
        predictions=args.predict,
    )
    place = lab.run("benchmarks", args.id)
    registration = register(place, Spec.parse(args.subject), options(args), design)
    cells = read_registered(place).total
    lines = [
        f"Registered {count(cells, 'cell')} for {registration.subject.model}.",
        *(f"Predicted: {statement(prediction)}" for prediction in registration.predictions),
        f"Commit {place.folder}. Next: unstale bench run --id {args.id} --subject S",
    ]
    terminal.result({"id": args.id, "cells": cells, **asdict(registration)}, "\n".join(lines))
    return 0


def _listed(text: str | None, choices: Sequence[T]) -> Sequence[T]:
    words = [word.strip().lower() for word in (text or "").split(",") if word.strip()]
    if unknown := set(words).difference(choice.lower() for choice in choices):
        raise BadInput(f"{min(unknown)!r} is not one of {', '.join(choices)}.")
    return choices if text is None else [choice for choice in choices if choice.lower() in words]


def _run(lab: Lab, args: Namespace, terminal: Terminal) -> int:
    found, pending = lab.run_cells(args.id, sitting(args.subject, args, terminal), args.abandon)
    is_complete = isinstance(found, Complete)
    lines = [*report_lines(found), *([] if is_complete else pending_lines(pending))]
    terminal.result({**report_data(found), **pending_data(pending)}, "\n".join(lines))
    return 0 if is_complete else 3


def _report(lab: Lab, args: Namespace, terminal: Terminal) -> int:
    found = read_registered(lab.run_to_read("benchmarks", args.id))
    terminal.result(report_data(found), cells_csv(found) if args.csv else "\n".join(report_lines(found)))
    return 0 if isinstance(found, Complete) else 3
