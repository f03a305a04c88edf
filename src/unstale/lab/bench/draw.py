"""A run's draw, frozen before its tasks are written."""

from typing import Literal

from msgspec import Struct

from unstale.base.digest import digest
from unstale.base.errors import Refused
from unstale.ecosystems.versions import same_series
from unstale.facts.knowledge import Knowledge
from unstale.lab.bench.pool import Pool, Terms, pool
from unstale.lab.bench.seats import Seating, seat
from unstale.lab.libraries import libraries_of, newest_measured, release_before
from unstale.lab.store import Run, now

DRAW = "draw.json"


class Draw(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    time: str
    pool: Pool
    facts_hash: str
    low: str
    version: str
    """The top of the range, on which answers are graded."""
    seats: int
    seating: Seating

    @property
    def is_short(self) -> bool:
        return len(self.seating.drawn) < self.seats


class Drift(Struct, frozen=True):
    """How the pool would differ if it were drawn now. The record still governs."""

    added: tuple[str, ...]
    removed: tuple[str, ...]
    changed: tuple[str, ...]


def freeze(knowledge: Knowledge, run: Run, terms: Terms, seats: int) -> Draw:
    package = terms.package
    ladder = libraries_of(knowledge, package)[0].ladder
    ladder.asked_range(terms.low, terms.high)
    found = pool(terms, knowledge.curated(package))
    if not found.facts:
        raise Refused(
            f"No fact of {package} is eligible for {terms.model}. `unstale bench pool` shows other pools."
        )
    # From the start of the lowest fact's series, so that an earlier flip of a task is seen.
    lowest = min((fact.release for fact in found.facts), key=ladder.key)
    before = release_before(knowledge, package, lowest)
    series = next(r.version for r in ladder.releases if same_series(package.ecosystem, r.version, lowest))
    draw = Draw(
        time=now(),
        pool=found,
        facts_hash=digest(found.facts),
        low=ladder.release(terms.low).version if terms.low else min(series, before, key=ladder.key),
        version=ladder.release(terms.high).version if terms.high else newest_measured(knowledge, package),
        seats=seats,
        seating=seat(run.id, found.facts, seats),
    )
    run.write(DRAW, draw)
    return draw


def read_draw(run: Run) -> Draw:
    if not run.has(DRAW):
        raise Refused(
            f"{run.id} has no draw in {run.runs}. First: unstale bench draw PKG --id {run.id} --model M"
        )
    return run.read(DRAW, Draw)


def drift(knowledge: Knowledge, draw: Draw) -> Drift:
    terms = draw.pool.terms
    then = {fact.id: fact for fact in draw.pool.facts}
    today = {fact.id: fact for fact in pool(terms, knowledge.curated(terms.package)).facts}
    return Drift(
        tuple(name for name in today if name not in then),
        tuple(name for name in then if name not in today),
        tuple(name for name in then if name in today and today[name] != then[name]),
    )
