"""Puts what runs have measured of a model in the place of the estimate from its cutoff."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

from msgspec.structs import replace

from unstale.advise.window import MONTHS_BEHIND_CUTOFF, Known, Start, default_start
from unstale.base.dates import months_before, parse_day
from unstale.ecosystems.package import Package
from unstale.ecosystems.versions import order
from unstale.facts.knowledge import Knowledge
from unstale.facts.mined import Mined
from unstale.models.measured import Boundary, Summary

if TYPE_CHECKING:
    from unstale.facts.miner import Wanted
    from unstale.surface.source import Source


def start_for(cutoffs: Mapping[str, str | None], summary: Summary) -> Start:
    """With several models, the one that knows least counts. One with no cutoff gets the default day."""
    estimates = {
        model: months_before(parse_day(month), MONTHS_BEHIND_CUTOFF).isoformat()
        if month
        else default_start().since
        for model, month in cutoffs.items()
    }
    models = tuple(sorted(estimates, key=lambda model: (estimates[model], model)))
    start = Start(estimates[models[0]], "model" if cutoffs[models[0]] else "default", models)
    known = {}
    for package in sorted({found.package for found in summary.boundaries if found.model in estimates}):
        own = {model: _best(summary, model, package) for model in estimates}
        lowest = min(filter(None, own.values()), key=lambda found: order(package.ecosystem, found.known))
        others = min((estimates[model] for model, found in own.items() if not found), default=None)
        is_open = all(found.unknown is None for found in own.values() if found)
        known[str(package)] = Known(lowest.known, lowest.method, is_open, others)
    charged = defaultdict(list)
    for charge in (charge for charge in summary.charges if charge.model in estimates):
        charged[str(charge.package)].append(charge.fact)
    return replace(start, known=known, charged={name: tuple(sorted({*ids})) for name, ids in charged.items()})


def _best(summary: Summary, model: str, package: Package) -> Boundary | None:
    """Recognition, unless its quiz ended below what attribution shows."""
    found = summary.boundaries_of(model, package)
    first = found.get("recognition")
    if first and first.unknown is not None:
        return first
    return max(found.values(), key=lambda each: order(package.ecosystem, each.known), default=None)


def mine_window(
    knowledge: Knowledge, source: Source, start: Start, version: str, wanted: Wanted | None = None
) -> Mined:
    """Knowing a release's names does not end old habits, so breaks below a measured boundary are kept."""
    ladder = source.ladder
    boundary, estimate = start.boundary(ladder), ladder.newest_on(start.since)
    mined = knowledge.mine(source, boundary, version, wanted)
    if not (boundary and estimate and ladder.key(estimate) < ladder.key(boundary) <= ladder.key(version)):
        return mined
    older, stated = knowledge.mine(source, estimate, version, wanted), {change.id for change in mined.changes}
    breaks = (c for c in older.changes if c.id not in stated and c.kind not in ("added", "deprecated"))
    habits = tuple(replace(change, habit=True) for change in breaks)
    return replace(
        mined, changes=mined.changes + habits, imports=mined.imports or older.imports, ran=older.ran
    )
