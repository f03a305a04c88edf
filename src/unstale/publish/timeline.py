"""Lays a ladder out from left to right, in percent, so that a drawing fits any width and its text does not
shrink. Each minor line is equally wide: one with 300 patches would otherwise hide all others."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from msgspec import Struct

from unstale.ecosystems.versions import numbers, order
from unstale.ladder.dating import Exact
from unstale.publish.index import Entry, Shelf

_ROOM = {"phone": 13.0, "desk": 4.5}
_COUNT_ROOM = {"phone": 6.0, "desk": 2.0}


class Label(Struct, frozen=True):
    x: float
    text: str
    fits: str
    """The narrowest screen that has room for it: phone, desk or nowhere."""


class Step(Struct, frozen=True):
    """The facts that date from one release, worst first, each with its place on the shelf."""

    release: str
    date: str | None
    facts: list[tuple[int, Entry]]

    @property
    def is_exact(self) -> bool:
        return any(isinstance(entry.fact.when, Exact) for _, entry in self.facts)

    @property
    def breaks(self) -> int:
        return sum(entry.fact.severity == "S1" for _, entry in self.facts)


class Timeline:
    def __init__(self, shelf: Shelf) -> None:
        self._ecosystem = ecosystem = shelf.package.ecosystem
        self._keys = [order(ecosystem, release.version) for release in shelf.releases]
        minors = groupby(shelf.releases, lambda release: numbers(ecosystem, release.version)[:2])
        lines = [(line, len(list(releases))) for line, releases in minors]
        width = 100 / max(len(lines), 1)
        self.rungs = [
            round((number + place / size) * width, 2)
            for number, (_, size) in enumerate(lines)
            for place in range(size)
        ]
        self._edges = [*self.rungs, 100.0]
        named = [
            (bool(minor), round(n * width, 2), f"{major}.{minor}")
            for n, ((major, minor), _) in enumerate(lines)
        ]
        self.labels = _thinned(((x, text) for _, x, text in sorted(named)), _ROOM)
        self.steps = _steps(shelf)
        self.tallest = max((len(step.facts) for step in self.steps), default=1)
        by_size = sorted(self.steps, key=lambda step: -len(step.facts))
        counts = _thinned(((self.start(s.release), str(len(s.facts))) for s in by_size), _COUNT_ROOM)
        self.counts = list(zip(counts, by_size, strict=True))

    def start(self, version: str) -> float:
        return self._edges[max(self.count_up_to(version) - 1, 0)]

    def end(self, version: str) -> float:
        return self._edges[self.count_up_to(version)]

    def count_up_to(self, version: str) -> int:
        return bisect_right(self._keys, order(self._ecosystem, version))


def _steps(shelf: Shelf) -> list[Step]:
    """Newest first."""
    found: dict[tuple[str, str | None], list[tuple[int, Entry]]] = defaultdict(list)
    for place, entry in sorted(enumerate(shelf.facts), key=lambda p: (p[1].fact.severity, -p[1].fact.weight)):
        if when := entry.fact.when:
            found[when.first, when.date].append((place, entry))
    steps = (Step(release, date, facts) for (release, date), facts in found.items())
    return sorted(steps, key=lambda step: order(shelf.package.ecosystem, step.release), reverse=True)


def _thinned(wanted: Iterable[tuple[float, str]], room: dict[str, float]) -> list[Label]:
    """The earlier a label is wanted, the sooner it gets its room."""
    labels = [Label(x, text, "nowhere") for x, text in wanted]
    for screen, gap in room.items():
        taken = [label.x for label in labels if label.fits != "nowhere"]
        for place, label in enumerate(labels):
            if all(abs(label.x - x) >= gap for x in taken):
                taken.append(label.x)
                labels[place] = Label(label.x, label.text, screen)
    return labels
