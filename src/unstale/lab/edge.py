"""Where knowledge ends along a ladder, given which questions about each release were answered right. Pure."""

from collections.abc import Sequence

from msgspec import Struct

_KNOWN, _MISSED = 2, -1


class Tally(Struct, frozen=True):
    release: str
    asked: int
    known: int


class Edge(Struct, frozen=True):
    known: str
    """The last release known."""
    unknown: str | None
    """The first release asked about above it. None where all were known, so the boundary may be higher."""


def edge(tallies: Sequence[Tally]) -> Edge | None:
    """The cut that best explains the answers, which are in ladder order. None where nothing is known.

    A hit counts twice a miss: a model often misses an obscure part of a release that it knows, and
    seldom hits on one that it does not. A tie goes to the lower release.
    """
    best, total = (0, -1), 0
    asked = [tally for tally in tallies if tally.asked]
    for place, tally in enumerate(asked):
        total += _KNOWN * tally.known + _MISSED * (tally.asked - tally.known)
        if total > best[0]:
            best = (total, place)
    if (place := best[1]) < 0:
        return None
    return Edge(asked[place].release, asked[place + 1].release if place + 1 < len(asked) else None)
