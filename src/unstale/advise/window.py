"""Where a window starts, and which facts it holds for one pinned version."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from unstale.base.dates import months_before, parse_day
from unstale.base.digest import digest
from unstale.base.errors import BadInput
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Ladder
from unstale.ecosystems.versions import order
from unstale.facts.fact import Fact, Stance

MONTHS_BEHIND_CUTOFF = 14
MONTHS_BY_DEFAULT = 24


class Known(Struct, frozen=True, omit_defaults=True):
    """A measured boundary."""

    release: str
    method: str
    at_least: bool = False
    """Whether the model knew every release that it was asked about."""
    others_since: str | None = None
    """The first day of the models that were named too, and not measured."""


class Start(Struct, frozen=True, omit_defaults=True):
    """The day from which a model's knowledge is not relied on, and where that day came from."""

    since: str
    basis: Literal["date", "model", "default"]
    models: tuple[str, ...] = ()
    """The id of every model that was named or detected, the one with the oldest cutoff first."""
    detected_in: tuple[str, ...] = ()
    """The clients' settings files that named the models, if the user did not."""
    known: dict[str, Known] = {}
    charged: dict[str, tuple[str, ...]] = {}
    """By package, as `known` is: the facts that a battery found the model to get wrong."""

    def boundary(self, ladder: Ladder) -> str | None:
        estimate = ladder.newest_on(self.since)
        if not (known := self.known.get(str(ladder.package))):
            return estimate
        measured = (
            max(known.release, estimate, key=ladder.key) if known.at_least and estimate else known.release
        )
        if not known.others_since:
            return measured
        return (others := ladder.newest_on(known.others_since)) and min(measured, others, key=ladder.key)

    def mark(self, package: Package) -> str:
        """Changes whenever the package's window would, so that what was mined for it can be kept."""
        known = self.known.get(str(package))
        return f"{self.since}, knowing {known.release}, {digest(known)[:8]}" if known else self.since

    def only(self, packages: Iterable[Package]) -> "Start":
        names = set(map(str, packages))
        return replace(
            self,
            known={name: known for name, known in self.known.items() if name in names},
            charged={name: facts for name, facts in self.charged.items() if name in names},
        )


class Statement(Struct, frozen=True):
    """What one fact says of one version."""

    fact: Fact
    stance: Stance
    in_window: bool
    terse: bool = False
    """Whether to leave what the package says of it to the pack."""
    charged: bool = False


class Advice(Struct, frozen=True):
    """All that there is to say about one version of a package."""

    package: Package
    version: str
    boundary: str | None
    statements: tuple[Statement, ...]
    imports: tuple[str, ...] = ()
    """The first parts of the names under which it is imported."""
    caveats: tuple[str, ...] = ()


def start_from(
    model: str | Sequence[str] | None, since: str | None, root: Path | None = None
) -> Start | None:
    """With several models, the start of the one that knows least. Runs are looked for here and in `root`."""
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
        from unstale.advise.measured import start_for
        from unstale.models.cutoffs import is_floating
        from unstale.models.measured import RUNS, read_summaries, read_summary
        from unstale.models.names import cutoffs_of

        # The `claude` of a shipped run need not be the model that a user means by that word.
        read = read_summaries if any(map(is_floating, names)) else read_summary
        summary = read(Path(RUNS), *([root / RUNS] if root else []))
        return start_for(cutoffs_of(names, summary), summary)
    return None


def default_start() -> Start:
    return Start(months_before(date.today(), MONTHS_BY_DEFAULT).isoformat(), "default")


def statements(
    facts: Iterable[Fact],
    version: str,
    boundary: str | None,
    habits: bool = True,
    charged: Collection[str] = (),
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
        if fact.id in charged and stance == "holds":
            found.append(Statement(fact, stance, True, charged=True))
        elif in_window or (habits and (stance == "lacks" or fact.when is None or fact.severity == "S1")):
            found.append(Statement(fact, stance, in_window))
    return found
