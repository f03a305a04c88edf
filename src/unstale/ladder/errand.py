"""One piece of work on one rung, as plain data. It is all that ever goes to another machine."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from msgspec import Struct

from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Release

if TYPE_CHECKING:
    from unstale.ladder.rig import Rig

A = TypeVar("A")


class Errand(Struct, Generic[A], frozen=True):
    """Give it to `Rig.send`, which decides where it is done."""

    package: Package
    release: Release
    companions: tuple[str, ...]

    answer: ClassVar[Any]
    """The type that `do` returns, to decode it by."""
    is_repeated: ClassVar[bool] = False
    """Whether one command asks it several times, and counts on a cache for all but the first."""

    def do(self, rig: Rig) -> A:
        """With the cache, the registries, the runtime and the sandbox of the machine that `rig` is on."""
        raise NotImplementedError
