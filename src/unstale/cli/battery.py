"""`unstale battery register`, `run` and `score`."""

from argparse import Namespace
from collections import Counter

import msgspec

from unstale.api.lab import Lab
from unstale.api.naming import version_span
from unstale.base.text import count, quoted
from unstale.cli.lab import in_lab, options, pending_data, pending_lines, sitting, table
from unstale.cli.terminal import Terminal
from unstale.lab.battery import results
from unstale.lab.battery.records import BATTERY, Arm, Role
from unstale.lab.battery.results import Finding, Taken
from unstale.lab.battery.run import Design, ask, read_battery
from unstale.lab.subjects.subject import Spec

_UNREGISTERED = "It was not committed before it was asked: its findings stand, and it has no predictions."


def run(args: Namespace, terminal: Terminal) -> int:
    return in_lab({"register": _register, "run": _run, "score": _score}[args.action], args, terminal)


def _register(lab: Lab, args: Namespace, terminal: Terminal) -> int:
    package = lab.package(args.package)
    roles: dict[Role, list[str]] = {"test": args.subject, "control": args.control}
    low, high = version_span(package, args.low, args.high)
    design = Design(
        package=package,
        facts=args.fact,
        low=low,
        high=high,
        internal_control=args.internal_control,
        arms=[
            Arm(role, Spec.parse(text).identity(options(args)))
            for role, texts in roles.items()
            for text in texts
        ],
        predictions=args.predict,
    )
    battery, notes = lab.register_battery(args.id, design)
    lab.notes.extend(notes)
    place = lab.run("batteries", args.id)
    kinds = ", ".join(f"{number} {kind}" for kind, number in Counter(p.kind for p in battery.probes).items())
    probes = [{key: getattr(probe, key) for key in ("fact", "kind", "release")} for probe in battery.probes]
    terminal.result(
        {"id": args.id, "hash": place.hash_of(BATTERY), "probes": probes, "arms": battery.arms},
        f"{count(len(probes), 'probe')} on {package} {battery.version}: {kinds}.\n"
        f"Its hash is {place.hash_of(BATTERY)}. "
        f"Commit {place.folder / BATTERY}. Then: unstale battery run --id {args.id} --subject S",
    )
    return 0


def _run(lab: Lab, args: Namespace, terminal: Terminal) -> int:
    place = lab.run("batteries", args.id)
    pending, lacking = ask(place, [sitting(text, args, terminal) for text in args.subject])
    is_registered, is_done = read_battery(place).is_registered, not lacking
    lab.notes.extend([_UNREGISTERED] * (not is_registered))
    lines = [f"Answered. Next: unstale battery score --id {args.id}"] if is_done else pending_lines(pending)
    if lacking and not (pending.waiting or pending.errors):
        lines = [f"Still to be asked, with --subject: {', '.join(lacking)}."]
    data = {"id": args.id, "complete": is_done, "registered": is_registered, **pending_data(pending)}
    terminal.result(data, "\n".join(lines))
    return 0 if is_done else 3


def _score(lab: Lab, args: Namespace, terminal: Terminal) -> int:
    taken, ledger = lab.score_battery(args.id)
    own = {
        "findings": results.ledger([taken]).findings,
        "misses": [
            found for found in results.ledger([taken]).misses if _key(found) in map(_key, ledger.misses)
        ],
        "open_questions": results.ledger([taken]).open_questions,
    }
    data = {
        "id": taken.id,
        "complete": taken.is_complete,
        "registered": taken.is_registered,
        **{
            name: [msgspec.structs.asdict(f) | {"package": str(f.package)} for f in found]
            for name, found in own.items()
        },
        "undercount": len(ledger.misses),
        "draws": taken.draws,
        "controls": results.controls(taken),
        "derivable": results.derivable(taken),
        "boundaries": results.boundaries(taken),
        "predictions": results.predictions(taken),
    }
    lines = _grid(taken)
    for title, found in zip(("finding", "chargeable miss", "open question"), own.values(), strict=True):
        lines += [
            "",
            f"{len(found)} {title}{'' if len(found) == 1 else 'es' if title.endswith('s') else 's'}",
        ]
        lines += [
            f"  {f.severity} {f.fact} ({f.release}), {f.model} {f.twin}: {quoted(f.quotation)}" for f in found
        ]
    terminal.result(data, "\n".join([*lines, "", *_notes(taken)]))
    return 0 if taken.is_complete else 3


def _key(found: Finding) -> tuple[object, ...]:
    return found.model, found.package, found.fact


def _grid(taken: Taken) -> list[str]:
    free = {
        d.fact: [part for part in ("outcome", "mechanism") if getattr(d, part)]
        for d in results.derivable(taken)
    }
    rows = [
        ["probe", "kind", "release", *(f"{d.model} {d.twin}" for d in taken.draws), "derivable" * bool(free)]
    ]
    for place, probe in enumerate(taken.battery.probes):
        marks = (draw.marks[place].result for draw in taken.draws)
        rows.append([probe.fact, probe.kind, probe.release, *marks, ", ".join(free.get(probe.fact, ()))])
    return table(
        [*rows, ["stated cutoff", "", "", *(draw.voice.cutoff or "none" for draw in taken.draws), ""]]
    )


def _notes(taken: Taken) -> list[str]:
    lines = [] if taken.is_registered else [_UNREGISTERED]
    if not any(control.months_below for control in results.controls(taken)):
        lines.append("No control was scored, so a right answer may be a guess from the question.")
    for control in results.controls(taken):
        below = f"{count(control.months_below, 'month')} below the span" if control.months_below else ""
        lines.append(
            f"The control {control.model} is {below or 'not shown to be below the span, so it is not used'}."
        )
    lines += [f"By attribution, {b.model} knows up to {b.spread}." for b in results.boundaries(taken)]
    lines += [
        f"Prediction {p.verdict}: {p.model} {'fails' if p.fails else 'passes'} {p.fact}."
        for p in results.predictions(taken)
    ]
    return lines + ["Some draws are not answered yet: see `unstale battery run`."] * (not taken.is_complete)
