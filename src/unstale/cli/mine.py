"""`unstale mine`: a line for each release at which the API changed."""

from argparse import Namespace
from collections import Counter

from unstale import api
from unstale.base.errors import UnstaleError
from unstale.base.text import count
from unstale.cli.terminal import Terminal
from unstale.ecosystems.package import Package
from unstale.ladder.dating import dating_keys
from unstale.surface.build import Summary


def run(args: Namespace, terminal: Terminal) -> int:
    results = api.mine(
        args.packages,
        low=args.low,
        high=args.high,
        every=args.all,
        write=args.write,
        corpus=args.corpus,
        scheduler=args.scheduler,
        offline=args.offline,
        progress=terminal.progress,
        note=terminal.note,
    )
    errors = [result for result in results.values() if isinstance(result, UnstaleError)]
    told = {package: _tell(package, result) for package, result in results.items()}
    if len(args.packages) > 1:
        text = "\n\n".join(f"{package}\n{lines}" for package, (_, lines) in told.items())
        terminal.result({"packages": [data for data, _ in told.values()]}, text)
    elif errors:
        raise errors[0]
    else:
        terminal.result(*told.popitem()[1])
    return max((error.status for error in errors), default=0)


def _tell(package: Package, mined: Summary | UnstaleError) -> tuple[dict[str, object], str]:
    if isinstance(mined, UnstaleError):
        return {"package": str(package), "error": str(mined)}, f"Not mined. {mined}"
    lines, rows = [], []
    for when, found in mined.steps:
        kinds = Counter(kind for _, kind in found)
        tally = ", ".join(f"{number} {kind}" for kind, number in sorted(kinds.items()))
        lines.append(f"{when!s:<12} {when.date or '':<10}  {tally}")
        rows += [{"subject": str(subject), "kind": kind, **dating_keys(when)} for subject, kind in found]
    how = "every release" if mined.method == "all" else "the ends of each minor line, then bisected"
    lines.append(f"{count(len(rows), 'change')} from {mined.first} to {mined.last} ({how}).")
    lines += [f"Could not be read: {', '.join(mined.unread)}."] if mined.unread else []
    lines += [f"Wrote {mined.path}"] if mined.path else []
    data = {"package": str(package), "method": mined.method, "changes": rows, "unread": mined.unread}
    return {**data, "path": mined.path and str(mined.path)}, "\n".join(lines)
