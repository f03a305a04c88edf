"""Decides which worker gets which errand. Pure: it sees only who waits and who has room."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec import Struct

from unstale.ladder.cluster.wire import RungName

PATIENCE = 10
"""Seconds to wait for a worker that has the rung, before an idle one installs it too."""


class Waiting(Struct, frozen=True):
    rung: RungName
    able: Collection[str]
    """The workers that may take it."""
    seconds: float


def place(
    waiting: Sequence[Waiting], room: Mapping[str, int], held: Mapping[str, Collection[RungName]]
) -> Iterator[tuple[int, str]]:
    """Positions in `waiting`, each with its worker.

    A worker first takes errands for its own rungs, then a rung that none has, and only then copies one.
    """
    free, left = +Counter(room), dict(enumerate(waiting))
    gained: set[tuple[str, RungName]] = set()
    for step in ("own", "new", "copy"):
        for position, errand in list(left.items()):
            if not (idle := [worker for worker in free if worker in errand.able]):
                continue
            holders = {w for w in errand.able if errand.rung in held[w] or (w, errand.rung) in gained}
            may_install = (step == "copy" and errand.seconds > PATIENCE) if holders else step == "new"
            if choice := [worker for worker in idle if worker in holders] or (idle if may_install else []):
                worker = max(choice, key=free.__getitem__)
                free -= Counter([worker])
                del left[position]
                gained.add((worker, errand.rung))
                yield position, worker


def choose_runtime(own: str | None, threads: Mapping[str, int]) -> str | None:
    """This machine's, so that results equal its own, or else the one that most threads have."""
    return own if own in threads else max(sorted(threads), key=threads.__getitem__, default=None)
