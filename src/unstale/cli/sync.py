"""`unstale sync`: what went into the block, what was skipped, and what a check found."""

from argparse import Namespace
from collections import defaultdict

from unstale import api
from unstale.advise.reach import CLAUDE_FILES
from unstale.advise.records import SETTINGS
from unstale.advise.sync import Synced
from unstale.base.errors import BadInput
from unstale.base.text import count
from unstale.cli.terminal import Terminal

_ORIGINS = {"installed": "installed, with no lockfile", "manifest": "from the manifest, with no lockfile"}


def run(args: Namespace, terminal: Terminal) -> int:
    if args.strict and not args.check:
        raise BadInput("--strict goes with --check.")
    if args.remove:
        changed = api.remove(args.dir, dry_run=args.dry_run)
        done = f"{'Would remove' if args.dry_run else 'Removed'} the block and what .unstale/ recorded."
        terminal.result({"changed": changed}, done if changed else "There is nothing to remove.")
        return 0
    synced = api.sync(
        args.dir,
        model=args.model,
        since=args.since,
        budget=args.budget,
        dry_run=args.dry_run,
        check=args.check,
        strict=args.strict,
        offline=args.offline,
        progress=terminal.progress,
    )
    for note in synced.notes:
        terminal.note(f"note: {note}")
    if args.check:
        lines = (
            [*synced.problems, "Out of date. Run `unstale sync`."]
            if synced.problems
            else ["The block holds."]
        )
    elif args.dry_run:
        terminal.note("\n".join([*_summary(synced), f"Would change {count(len(synced.changed), 'file')}."]))
        lines = [synced.plan.block.text]
    else:
        size = f"{len(synced.plan.block.text):,} of {synced.plan.settings.budget:,} characters"
        done = (
            "Wrote the block in AGENTS.md ({}) and .unstale/. Commit both."
            if synced.changed
            else "Up to date ({})."
        )
        lines = [*_summary(synced), done.format(size)]
        lines += [
            f"Claude Code gets the block through an import of AGENTS.md, so {name} changed too."
            for name in synced.changed
            if name in CLAUDE_FILES
        ]
    terminal.result(_data(synced), "\n".join(lines))
    return 1 if synced.problems else 0


def _data(synced: Synced) -> dict[str, object]:
    plan, start = synced.plan, synced.plan.settings.start
    dependencies = [
        {
            "package": str(planned.pin.package),
            "version": planned.pin.version,
            "facts": len(section.advice.statements),
            "shown": len(shown),
            "boundary": section.advice.boundary,
            "workspaces": planned.pin.workspaces,
            "origin": planned.pin.dependencies[0].origin,
            "file": planned.pin.dependencies[0].file,
        }
        for planned, section, shown in zip(plan.packages, plan.sections, plan.block.shown, strict=True)
    ]
    return {
        "dependencies": dependencies,
        "characters": len(plan.block.text),
        "skipped": [
            {"package": str(s.package), "version": s.version, "reason": s.reason} for s in plan.skipped
        ],
        "since": start.since,
        "model": next(iter(start.models), None),
        "models": start.models,
        "origin": synced.origin,
        "detected_in": start.detected_in,
        "block": plan.block.text,
        "changed": synced.changed,
        "problems": synced.problems,
        "notes": synced.notes,
    }


def _window(synced: Synced) -> str:
    start = synced.plan.settings.start
    basis = {"date": "", "model": ", 14 months before the cutoff of ", "default": " (the default)"}
    basis["default"] += ", since only runs, and no provider, describe a model named " * bool(start.models)
    measured = "".join(
        f"\n  For {package}, it starts after {known.release}, the boundary measured by {known.method}."
        for package, known in start.known.items()
    )
    models = "".join(start.models[:1]) + (
        f", the oldest of {', '.join(start.models)}" * (len(start.models) > 1)
    )
    what = "The date is" if not start.models else "The models are" if start.models[1:] else "The model is"
    files = ", ".join(start.detected_in)
    origin = {
        "argument": f" {what} from {'--model' if start.models else '--since'}.",
        "settings": f" {what} from unstale's settings.",
        "recorded": f" {what} recorded in {SETTINGS}{files and f', first detected in {files}'}.",
        "detected": f" {what} detected from {files}.",
        "default": " No model is named or detected: see --model.",
    }
    return f"The window starts on {start.since}{basis[start.basis]}{models}.{origin[synced.origin]}{measured}"


def _summary(synced: Synced) -> list[str]:
    plan, lines, quiet = synced.plan, [_window(synced)], 0
    unlocked: dict[str, set[str]] = defaultdict(set)
    for planned, section, shown in zip(plan.packages, plan.sections, plan.block.shown, strict=True):
        pin, facts = planned.pin, len(section.advice.statements)
        if facts:
            lines.append(f"  {pin.package} {pin.version}: {count(facts, 'fact')}, {len(shown)} in the block")
        quiet += not facts and planned.record is not None
        if (origin := pin.dependencies[0].origin) in _ORIGINS:
            unlocked[origin].add(pin.package.name)
    lines += [f"  {count(quiet, 'dependency')} with no change in the window"] if quiet else []
    lines += [
        f"  {_ORIGINS[origin]}: {', '.join(sorted(names))}" for origin, names in sorted(unlocked.items())
    ]
    if any(planned.record and not planned.record.mined.ran for planned in plan.packages):
        lines.append("  some facts were read and not run, for want of a sandbox: see `unstale doctor`")
    reasons = defaultdict(list)
    for skipped in plan.skipped:
        reasons[skipped.reason].append(skipped.package.name)
    return lines + [f"  skipped {', '.join(names)}: {reason}" for reason, names in reasons.items()]
