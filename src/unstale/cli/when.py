"""`unstale when`."""

from argparse import Namespace

from unstale import api
from unstale.base.text import count, one_line
from unstale.cli.terminal import Terminal
from unstale.ladder.dating import Exact, dating_keys
from unstale.surface.events import Life

_VERBS = {"now-throws": "starts to throw", "now-async": "asynchronous", "now-sync": "no longer asynchronous"}
_FEW = 5


def run(args: Namespace, terminal: Terminal) -> int:
    life = api.when(
        args.package,
        args.symbol,
        low=args.low,
        high=args.high,
        offline=args.offline,
        progress=terminal.progress,
    )
    ecosystem = life.ladder.package.ecosystem
    events = [
        {
            "kind": event.kind,
            **dating_keys(event.when),
            "replacement": event.replacement and event.replacement.code(ecosystem),
            "note": event.note,
        }
        for event in life.events
    ]
    data = {
        "package": str(life.ladder.package),
        "symbol": life.subject and str(life.subject),
        "exists": bool(life.present) and life.present[-1] == life.measured[-1],
        "events": events,
        "nearest": [subject.code(ecosystem) for subject in life.nearest],
        "measured": life.measured,
        "unmeasured": life.unmeasured,
    }
    terminal.result(data, "\n".join(_lines(life, one_line(args.symbol))))
    return 0


def _lines(life: Life, typed: str) -> list[str]:
    package, releases = life.ladder.package, life.ladder.releases
    span = f"{releases[0].version} to {releases[-1].version}"
    scope = f"Measured {len(life.measured)} of {count(len(releases), 'release')}, {span}."
    if untold := life.unmeasured:
        which = (
            ", ".join(untold) if len(untold) <= _FEW else f"{len(untold)} from {untold[0]} to {untold[-1]}"
        )
        scope += f" Tried with no answer: {which}."
    if not life.subject:
        among = f"no release of {package} {'that could be measured, ' * bool(untold)}from {span}"
        nearest = ", ".join(subject.code(package.ecosystem) for subject in life.nearest)
        return [
            f"{typed} is in {among}.",
            *[f"The nearest real names: {nearest}"] * bool(nearest),
            scope,
        ]
    where = f" in {life.subject.module}" if package.ecosystem == "npm" and life.subject.names else ""
    lines = [f"{life.subject.code(package.ecosystem)}{where}"]
    if life.present[0] == life.measured[0]:
        lines.append(f"  present in {life.present[0]}, the oldest release measured")
    for event in life.events:
        day = f" ({event.when.date})" if event.when.date else ""
        line = (
            f"  {_VERBS.get(event.kind, event.kind)} {'in ' * isinstance(event.when, Exact)}{event.when}{day}"
        )
        if event.replacement:
            module = f" from {event.replacement.module}" * (
                bool(where) and event.replacement.module != life.subject.module
            )
            line += f"; the replacement is {event.replacement.code(package.ecosystem)}{module}"
        lines.append(
            line + (f'; the package says "{event.note}"' if event.note and not event.replacement else "")
        )
    if life.present[-1] == life.measured[-1]:
        lines.append(f"  present in {life.present[-1]}, the newest release measured")
    return [*lines, scope]
