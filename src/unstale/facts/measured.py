"""`measured.json`: what an audit saw. It lets a corpus answer with no network and no runtime."""

from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Ladder, Release
from unstale.facts.fact import Span
from unstale.ladder.dating import Between, Exact, Method
from unstale.ladder.outcome import Outcome

if TYPE_CHECKING:
    from unstale.ladder.observe import Observation


class Stretch(Struct, frozen=True, array_like=True):
    """Neighbouring rungs with one outcome."""

    first: str
    last: str
    outcome: Outcome


class Measurement(Struct, frozen=True, kw_only=True, omit_defaults=True):
    proves: str
    """The digest of all that was run and claimed. An edited fact is not served until it is audited."""
    method: Method
    rungs: int
    when: Exact | Between | None = None
    error: str = ""
    stale: tuple[Stretch, ...] = ()
    current: tuple[Stretch, ...] = ()


class Measured(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    releases: dict[str, str | None] = {}
    """Each stable release, with its day."""
    yanked: tuple[str, ...] = ()
    facts: dict[str, Measurement] = {}

    def ladder(self, package: Package) -> Ladder:
        listed = self.releases.items()
        return Ladder.of(package, (Release(version, day, version in self.yanked) for version, day in listed))


def stretches(observations: "Iterable[Observation]") -> tuple[Stretch, ...]:
    groups = ((outcome, list(seen)) for outcome, seen in groupby(observations, lambda seen: seen.outcome))
    return tuple(Stretch(seen[0].version, seen[-1].version, outcome) for outcome, seen in groups)


def spans(measured: tuple[Stretch, ...], outcome: Outcome) -> tuple[Span, ...]:
    """Where the outcome was seen. Unmeasured rungs with the same outcome on both sides are included."""
    known = (stretch for stretch in measured if stretch.outcome != "unmeasured")
    runs = [list(run) for seen, run in groupby(known, lambda stretch: stretch.outcome) if seen == outcome]
    return tuple(Span(run[0].first, run[-1].last) for run in runs)
