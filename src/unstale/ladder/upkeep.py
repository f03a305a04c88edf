"""The cache as a whole: what it holds, and trimming or emptying it."""

import shutil
from collections import Counter
from typing import Literal

from msgspec import Struct

from unstale.base.files import stamp
from unstale.base.memo import Memo
from unstale.base.places import cache_dir, cache_limit, tree_size
from unstale.ladder.store import RungStore


class CacheState(Struct, frozen=True):
    path: str
    limit: int
    bytes: int
    """Rungs count in full although they share files, so the disk holds no more than this."""
    rungs: dict[str, int]


def tend_cache(action: Literal["info", "prune", "clear"]) -> CacheState:
    """Rungs that another process is using are kept."""
    folder, limit = cache_dir(), cache_limit()
    store, memo = RungStore(folder, limit), Memo(folder)
    # These go first, since they make room on a full disk without needing any.
    if action == "clear":
        shutil.rmtree(folder / "tools", ignore_errors=True)
        for path in memo.files():
            path.unlink(missing_ok=True)
    if action != "info" and folder.exists():
        store.shrink(0 if action == "clear" else limit)
    rungs = store.rungs()
    size = sum(rung.record.size for rung in rungs) + tree_size(folder / "tools")
    size += sum(stamp(path)[2] for path in memo.files())
    return CacheState(
        str(folder), limit, size, dict(sorted(Counter(rung.record.package for rung in rungs).items()))
    )
