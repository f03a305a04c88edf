"""Where a window starts, and which facts it holds for one pinned version."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Literal

from msgspec import Struct

from unstale.base.dates import months_before, parse_day
from unstale.base.errors import BadInput
from unstale.ecosystems.package import Package
from unstale.ecosystems.versions import order
from unstale.facts.fact import Fact, Stance

MONTHS_BEHIND_CUTOFF = 14
MONTHS_BY_DEFAULT = 24


class Start(Struct, frozen=True, omit_defaults=True):
    """The day from which a model's knowledge is not relied on, and where that day came from."""

    since: str
    basis: Literal["date", "model", "default"]
    models: tuple[str, ...] = ()
    """The id of every model that was named or detected, the one with the oldest cutoff first."""
    detected_in: tuple[str, ...] = ()
    """The clients' settings files that named the models, if the user did not."""


class Statement(Struct, frozen=True):
    """What one fact says of one version."""

    fact: Fact
    stance: Stance
    in_window: bool
    terse: bool = False
    """Whether to leave what the package says of it to the pack."""


class Advice(Struct, frozen=True):
    """All that there is to say about one version of a package."""

    package: Package
    version: str
    boundary: str | None
    statements: tuple[Statement, ...]
    imports: tuple[str, ...] = ()
    """The first parts of the names under which it is imported."""
    caveats: tuple[str, ...] = ()


def start_from(model: str | Sequence[str] | None, since: str | None) -> Start | None:
    """With several models, the start of the one that knows least."""
    names = [model] if isinstance(model, str) else model
    if names and since:
        raise BadInput("Give either a model or a date, not both.")
    if since is not None:
        day = parse_day(since)
        if day > date.today():
            raise BadInput(
                f"{day} is in the future. Give the day from which the model's knowledge is unsure."
            )
        return Start(day.isoformat(), "date")
    if names:
        from unstale.models.cutoffs import find_model

        found = sorted(set(map(find_model, names)), key=lambda each: (each.cutoff, each.id))
        day = months_before(parse_day(found[0].cutoff), MONTHS_BEHIND_CUTOFF)
        return Start(day.isoformat(), "model", tuple(each.id for each in found))
    return None


def default_start() -> Start:
    return Start(months_before(date.today(), MONTHS_BY_DEFAULT).isoformat(), "default")


def statements(
    facts: Iterable[Fact], version: str, boundary: str | None, habits: bool = True
) -> list[Statement]:
    """The facts between the boundary and the version, in either direction.

    `habits` adds those that are worth saying wherever the boundary is: invariants, older S1
    breaks, and APIs that are too new for the version, since a boundary is only a lower estimate.
    """
    found = []
    for fact in facts:
        if not (stance := fact.stance(version)):
            continue
        ecosystem = fact.package.ecosystem
        is_newer = fact.when and (
            not boundary or order(ecosystem, fact.when.first) > order(ecosystem, boundary)
        )
        in_window = bool(is_newer) == (stance == "holds") and fact.when is not None
        if in_window or (habits and (stance == "lacks" or fact.when is None or fact.severity == "S1")):
            found.append(Statement(fact, stance, in_window))
    return found
