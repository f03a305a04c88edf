"""The state of this machine and its cache."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from unstale.ladder.doctor import Checkup
    from unstale.ladder.upkeep import CacheState


def cache(action: Literal["info", "prune", "clear"] = "info") -> CacheState:
    """What the cache holds, after trimming it to its limit or emptying it."""
    from unstale.ladder.upkeep import tend_cache

    return tend_cache(action)


def doctor(*, offline: bool = False) -> list[Checkup]:
    """What works on this machine."""
    from unstale.ladder.doctor import examine
    from unstale.ladder.rig import Rig

    with Rig(offline=offline) as rig:
        return list(examine(rig))
