"""Bisects the ladder for changes whose two ends are known, trying all that wait on a rung at once."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from unstale.ecosystems.release import Ladder
from unstale.ecosystems.versions import numbers
from unstale.surface.change import ChangeKind, has_come
from unstale.surface.source import Source, Unreadable
from unstale.surface.subject import Subject
from unstale.surface.symbol import Trial

_MOST_UNMEASURED = 6


class Interval(Struct):
    """A change that `before` lacks and `after` has."""

    subject: Subject
    kind: ChangeKind
    runs: bool
    before: str
    after: str
    reference: Trial
    """The trial of a release that has the change."""
    earlier: Trial | None = None
    """The trial of `before`, once a probe has moved it."""
    notes: list[str] = []
    """Deprecation notes and errors met on the way, which may name the replacement."""
    unmeasured: set[str] = set()


def narrow(source: Source, intervals: Sequence[Interval]) -> None:
    """Moves each interval's ends together, until nothing that can be measured lies between them."""
    while True:
        waiting: dict[str, list[Interval]] = defaultdict(list)
        for interval in intervals:
            if version := _next_probe(source.ladder, interval):
                waiting[version].append(interval)
        if not waiting:
            return
        source.each(lambda item: _probe(source, *item), list(waiting.items()))


def _probe(source: Source, version: str, asking: Sequence[Interval]) -> None:
    try:
        trials = source.trials(version, [i.subject for i in asking], not all(i.runs for i in asking))
    except Unreadable:
        trials = {}
    for interval in asking:
        trial = trials.get(interval.subject, Trial(None))
        come = (
            None if _is_only_declared(interval, trial) else has_come(interval.kind, trial, interval.reference)
        )
        if come is None:
            interval.unmeasured.add(version)
        elif come:
            interval.after = version
        else:
            interval.before, interval.earlier = version, trial
        interval.notes[:0] = notes_of(trial)


def _is_only_declared(interval: Interval, trial: Trial) -> bool:
    """Whether an import no longer shows what it once did. Declarations often outlive that by releases."""
    was_seen = interval.kind == "removed" and interval.earlier is not None and interval.earlier.ran
    return (
        was_seen and not interval.subject.keyword and bool(trial.present) and not (trial.ran or trial.error)
    )


def notes_of(trial: Trial) -> list[str]:
    symbol = trial.symbol
    return [note for note in (trial.error, symbol and symbol.throws, symbol and symbol.deprecated) if note]


def _next_probe(ladder: Ladder, interval: Interval) -> str | None:
    """Changes gather at the start of a major version, and then of a minor one, so those are asked first."""
    if len(interval.unmeasured) >= _MOST_UNMEASURED:
        return None
    stretch = [release.version for release in ladder.between(interval.before, interval.after).releases]
    inside = [v for v in stretch if v not in (interval.before, interval.after, *interval.unmeasured)]
    versions, ecosystem = [interval.before, *inside, interval.after], ladder.package.ecosystem
    for parts in (1, 2, 3):
        series = [numbers(ecosystem, version)[:parts] for version in versions]
        starts = [index for index in range(1, len(versions)) if series[index] != series[index - 1]]
        if inner := [index for index in starts if index < len(versions) - 1]:
            return versions[inner[len(inner) // 2]]
        if starts and inside and parts < 3:
            return inside[-1]
    return inside[len(inside) // 2] if inside else None
