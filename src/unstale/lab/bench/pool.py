"""Which facts may be drawn for a subject, and why each of the others may not."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from unstale.base.dates import parse_day
from unstale.base.digest import digest
from unstale.base.errors import BadInput
from unstale.ecosystems.package import Package
from unstale.ecosystems.versions import order
from unstale.facts.fact import Fact, Severity
from unstale.lab.bench.seats import Entry, quotas
from unstale.lab.libraries import dated
from unstale.models.measured import Method, Summary
from unstale.models.names import known_model, model_name

Side = Literal["before-cutoff", "after-cutoff"]


class Cutoff(Struct, frozen=True):
    month: str
    source: str


class Top(Struct, frozen=True):
    """A subject's highest measured boundary."""

    release: str
    method: Method


class Terms(Struct, frozen=True, kw_only=True):
    package: Package
    model: str
    side: Side
    cutoff: Cutoff
    boundary: Top | None
    low: str | None = None
    high: str | None = None


class Eligible(Entry, frozen=True):
    release: str
    hash: str


class Pool(Struct, frozen=True):
    terms: Terms
    facts: tuple[Eligible, ...]
    excluded: dict[str, str]
    """Each other fact, with the reason."""


class Survey(Struct, frozen=True, kw_only=True):
    """Counts only, so that a pair cannot be chosen for its tasks."""

    terms: Terms
    size: int
    strata: dict[Severity, int]
    seats: int
    excluded: dict[str, int]


def cutoff_of(model: str, summary: Summary, given: str | None = None, source: str | None = None) -> Cutoff:
    if given:
        if not source:
            raise BadInput("A run registers where its cutoff comes from. Add --cutoff-source.")
        return Cutoff(parse_day(given).isoformat()[:7], source)
    if listed := known_model(model):
        return Cutoff(listed.cutoff, listed.source)
    if stated := summary.cutoffs.get(model_name(model)):
        return Cutoff(stated, "the earliest that the model stated in its own draws")
    raise BadInput(f"No cutoff is known for {model!r}. Give --cutoff YYYY-MM and --cutoff-source.")


def top_boundary(summary: Summary, model: str, package: Package, method: Method | None = None) -> Top | None:
    found = [b for b in summary.boundaries_of(model, package).values() if method in (None, b.method)]
    top = max(found, key=lambda boundary: order(package.ecosystem, boundary.highest), default=None)
    return Top(top.highest, top.method) if top else None


def pool(terms: Terms, facts: Iterable[Fact]) -> Pool:
    eligible, excluded = [], {}
    for fact in sorted(facts, key=lambda fact: fact.id):
        if reason := _exclusion(terms, fact):
            excluded[fact.id] = reason
        elif fact.when:
            content = digest(fact.kind, fact.severity, fact.when.first, fact.says, fact.stale, fact.current)
            eligible.append(Eligible(fact.id, fact.severity, fact.when.first, content[:16]))
    return Pool(terms, tuple(eligible), excluded)


def survey(found: Pool, seats: int) -> Survey:
    strata = Counter(fact.severity for fact in found.facts)
    return Survey(
        terms=found.terms,
        size=len(found.facts),
        strata=dict(sorted(strata.items())),
        seats=sum(quotas(strata, seats).values()),
        excluded=dict(Counter(found.excluded.values())),
    )


def _exclusion(terms: Terms, fact: Fact) -> str | None:
    def is_above(version: str, other: str) -> bool:
        return bool(order(terms.package.ecosystem, version) > order(terms.package.ecosystem, other))

    if fact.mined or fact.evidence != "executed":
        return "not curated" if fact.mined else "not executed"
    if not (found := dated(fact)):
        return "not dated to one release" if fact.when else "an invariant"
    if terms.boundary and not is_above(found.release, terms.boundary.release):
        return "not above the boundary"
    if (found.month < terms.cutoff.month) != (terms.side == "before-cutoff"):
        return "not before the cutoff" if terms.side == "before-cutoff" else "before the cutoff"
    is_below = terms.low and not is_above(found.release, terms.low)
    return "outside the range" if is_below or (terms.high and is_above(found.release, terms.high)) else None
