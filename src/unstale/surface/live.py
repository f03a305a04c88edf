"""The source that installs a rung when it is asked about it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

from unstale.base.digest import digest
from unstale.base.once import Once
from unstale.ecosystems.release import Ladder, Release
from unstale.ecosystems.toolchain import CannotInstall, Setback
from unstale.ladder.errand import Errand
from unstale.ladder.rig import Rig
from unstale.surface.lookup import Index
from unstale.surface.mentions import count_mentions
from unstale.surface.read import read_surface, try_subjects
from unstale.surface.source import Hopeless, Unreadable
from unstale.surface.subject import Subject
from unstale.surface.symbol import Trial

T = TypeVar("T")
R = TypeVar("R")

MAX_RELEASE_BYTES = {"npm": 500 * 10**6, "pypi": 150 * 10**6}


class _Counting(Errand[dict[str, int]], frozen=True):
    answer = dict[str, int]

    def do(self, rig: Rig) -> dict[str, int]:
        order = rig.order(self.package, self.release, self.companions)
        key = digest("mentioned", rig.key(order))
        if (counted := rig.memo.get(key, dict[str, int])) is None:
            with rig.rung(order) as rung:
                counted = count_mentions(self.package, rung.folder)
            rig.memo.put(key, counted)
        return counted


class LiveSource:
    def __init__(
        self,
        rig: Rig,
        ladder: Ladder,
        modules: Sequence[str] = (),
        companions: Callable[[str], Sequence[str]] = lambda version: (),
    ) -> None:
        self.rig, self.ladder = rig, ladder
        self._modules, self._companions = modules, companions
        self._indexes: Once[str, Index] = Once()

    def index(self, version: str) -> Index:
        return self._indexes.get(version, lambda: self.read(version))

    def read(self, version: str) -> Index:
        """As `index`, but not kept in memory."""
        with self._release(version) as release:
            return Index(
                read_surface(self.rig, self.ladder.package, release, self._modules, self._companions(version))
            )

    def trials(
        self, version: str, subjects: Sequence[Subject], declarations: bool
    ) -> Mapping[Subject, Trial]:
        # A reader does not follow calls; the whole surface does.
        found = {subject: self.index(version).trial(subject) for subject in subjects if "()" in subject.path}
        if rest := {str(subject): subject for subject in subjects if subject not in found}:
            with self._release(version) as release:
                package, companions = self.ladder.package, self._companions(version)
                tried = try_subjects(self.rig, package, release, list(rest), declarations, companions)
            found |= {subject: tried.get(text, Trial(None)) for text, subject in rest.items()}
        return found

    def at_hand(self) -> Ladder:
        if not self.rig.offline:
            return self.ladder
        cached = self.rig.store.versions(self.ladder.package)
        return Ladder(self.ladder.package, tuple(r for r in self.ladder.releases if r.version in cached))

    def mentions(self, version: str) -> Mapping[str, int]:
        with self._release(version) as release:
            return self.rig.send(_Counting(self.ladder.package, release, tuple(self._companions(version))))

    def each(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        return self.rig.each(work, items)

    @contextmanager
    def _release(self, version: str) -> Iterator[Release]:
        release, limit = self.ladder.release(version), MAX_RELEASE_BYTES[self.ladder.package.ecosystem]
        if release.size > limit:
            raise Hopeless(f"{version} is {release.size // 10**6} MB, and the limit is {limit // 10**6} MB")
        try:
            yield release
        except Setback:
            raise
        except CannotInstall as failure:
            raise Unreadable(f"{version} was not installed: {failure}") from None
