"""What is known of a package: curated facts, a stored history, or else what mining finds now."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

import msgspec
from msgspec.structs import replace

from unstale import __version__
from unstale.base.errors import BadInput, Refused
from unstale.base.files import stamp
from unstale.base.memo import Memo
from unstale.base.once import Once, once
from unstale.base.places import cache_dir
from unstale.base.progress import Progress
from unstale.ecosystems.imports import likely_imports
from unstale.ecosystems.package import Package
from unstale.facts.corpus import Corpus, Library
from unstale.surface.packed import Packed, PackedIndex, Page, pack

if TYPE_CHECKING:
    from unstale.ecosystems.release import Ladder
    from unstale.facts.fact import Fact
    from unstale.facts.mined import Mined
    from unstale.facts.miner import Wanted
    from unstale.ladder.rig import Rig
    from unstale.surface.history import StoredSource
    from unstale.surface.live import LiveSource
    from unstale.surface.lookup import Index
    from unstale.surface.source import Source

T = TypeVar("T")
R = TypeVar("R")


class _Kept(msgspec.Struct, frozen=True):
    packed: Packed
    checksum: int
    """Of its pages, whose keys hold it, so that those of two readings never mix."""
    asked: tuple[str, ...]
    unread: tuple[str, ...]


def memo_key(*parts: object) -> str:
    """For a few short values and records. Unlike a digest it needs no OpenSSL, which is slow to load."""
    return ascii((__version__, *parts))


class Knowledge:
    """Use it in a `with` block. It starts no rig until a question needs one."""

    def __init__(self, root: Path, corpus: Corpus, offline: bool, progress: Progress) -> None:
        self.corpus, self.offline = corpus, offline
        self.notes: list[str] = []
        self._has_rig = False
        self._stack = ExitStack()
        self.rig = once(lambda: self._start_rig(root, progress))
        self.memo = once(lambda: self._stack.enter_context(closing(Memo(cache_dir()))))
        self._curated: Once[Package, list[Fact]] = Once()
        self._imports: Once[Package, tuple[str, ...]] = Once()
        self._stored: Once[Package, StoredSource | None] = Once()
        self._live: Once[tuple[object, ...], LiveSource] = Once()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def each(self, work: Callable[[T], R], items: Sequence[T], label: str, slow: bool = False) -> list[R]:
        """In turn while the cache answers, and in parallel once a rig is needed, or if the work is `slow`."""
        done: list[R] = []
        while len(done) < len(items) and (not (self._has_rig or slow) or len(done) == len(items) - 1):
            done.append(work(items[len(done)]))
        rest = items[len(done) :]
        return done + (self.rig().each(work, rest, label) if rest else [])

    def curated(self, package: Package) -> list[Fact]:
        return self._curated.get(package, lambda: self._read_curated(package))

    def audited_ladder(self, package: Package) -> Ladder | None:
        return next((library.ladder for library in self.corpus.of(package) if library.ladder.releases), None)

    def ladder(self, package: Package, *needed: str | None, registry: str | None = None) -> Ladder:
        """From the registry, unless the project took the package from one that is not configured here."""
        if registry and not self.rig().toolchain(package.ecosystem).serves(package, registry):
            raise Refused(
                "it comes from a registry that your client is not configured for, so it is not looked up. "
                "Add that registry to your npm, uv or pip configuration"
            )
        return self.rig().ladder(package, *needed)

    def stored(self, package: Package) -> StoredSource | None:
        return self._stored.get(package, lambda: self._read_history(package))

    def only_reads(self, package: Package) -> bool:
        """Whether it has no stored history, and no sandbox to be run in."""
        return not self.stored(package) and not self.rig().confines()

    def live(self, ladder: Ladder, modules: Sequence[str] = ()) -> LiveSource:
        from unstale.facts.examples import library_companions
        from unstale.surface.live import LiveSource

        package = ladder.package
        settings = [library.settings for library in self.corpus.of(package)][:1]

        def companions(version: str) -> list[str]:
            return [spec for library in settings for spec in library_companions(package, library, version)]

        return LiveSource(self.rig(), ladder, modules, companions)

    def source(
        self, package: Package, version: str, registry: str | None = None, modules: Sequence[str] = ()
    ) -> Source:
        if (stored := self.stored(package)) and stored.covers(version):
            return stored
        ladder = self.ladder(package, version, registry=registry)
        ladder.release(version)
        return self._live.get((package, version, *modules), lambda: self.live(ladder, modules))

    def mine(self, source: Source, boundary: str | None, version: str, wanted: Wanted | None = None) -> Mined:
        """A boundary below a stored history stands at that history's start."""
        from unstale.facts.mined import Mined
        from unstale.facts.miner import mine

        stored = self.stored(source.ladder.package)
        if stored and source is stored:
            first = next(
                release.version for release in stored.ladder.releases if stored.covers(release.version)
            )
            boundary = max(boundary or first, first, key=stored.ladder.key)
        if boundary is None:
            return Mined(version=version, boundary=None)
        mined = mine(source, boundary, version, wanted)
        return mined if source is stored or not mined.imports else replace(mined, ran=self.rig().confines())

    def surface(
        self, package: Package, version: str, registry: str | None, modules: Collection[str]
    ) -> Index:
        """The surface of a pinned version, kept where it can be had without starting a rig.

        It is read again when a module is asked for that a large package's first reading left out.
        """
        memo, key = self.memo(), memo_key("surface", package, version, registry, self.corpus.stamp(package))

        def read(asked: Sequence[str]) -> Index:
            index = self.source(package, version, registry, asked).index(version)
            if self.stored(package) or self.rig().confines():
                _keep(memo, key, index, asked)
            return index

        kept = memo.get(key, _Kept)
        if not kept or not set(kept.unread).isdisjoint(modules):
            return read(sorted({*modules, *(kept.asked if kept else ())}))
        again = once(lambda: {h: group for each in pack(read(kept.asked))[1] for h, group in each.items()})

        def page(number: int) -> Page:
            """If trimming the cache took it, the whole surface is read again and stands in for it."""
            return memo.get(f"{key} {kept.checksum} {number}", Page) or again()

        return PackedIndex(kept.packed, page)

    def imports(self, package: Package) -> tuple[str, ...]:
        """The names under which it is likely to be imported, before its files have been seen."""
        return self._imports.get(package, lambda: (*self._named_imports(package), *likely_imports(package)))

    def _named_imports(self, package: Package) -> tuple[str, ...]:
        """Loading a TOML parser would take a tenth of a check, so these are cached."""
        if not (libraries := self.corpus.of(package)):
            return ()
        key = memo_key("imports", [stamp(library.settings_path) for library in libraries])
        if (named := self.memo().get(key, tuple[str, ...])) is None:
            named = tuple(name for library in libraries for name in library.settings.imports)
            self.memo().put(key, named)
        return named

    def _start_rig(self, root: Path, progress: Progress) -> Rig:
        rig = self._new_rig(root, progress)
        self._has_rig = True
        return self._stack.enter_context(rig)

    def _new_rig(self, root: Path, progress: Progress) -> Rig:
        from unstale.ladder.rig import Rig

        return Rig(root, self.offline, progress)

    def _read_curated(self, package: Package) -> list[Fact]:
        """One of the user's own takes the place of a shipped fact with the same id."""
        from unstale.facts.curated import curated_facts

        found: dict[str, Fact] = {}
        for library in reversed(self.corpus.of(package)):
            facts, unproven = curated_facts(library)
            found |= {
                fact.id: fact if library.is_shipped else _if_rule_is_sound(library, fact) for fact in facts
            }
            if unproven:
                self.notes.append(
                    f"Not used until `unstale audit --write` confirms them: {package} {', '.join(unproven)}."
                )
        return list(found.values())

    def _read_history(self, package: Package) -> StoredSource | None:
        for library in self.corpus.of(package):
            if library.history_path.exists():
                from unstale.surface.history import StoredSource, load_history

                return StoredSource(package, load_history(library.history_path))
        return None


def _keep(memo: Memo, key: str, index: Index, asked: Sequence[str]) -> None:
    packed, pages = pack(index)
    checksum = zlib.crc32(msgspec.msgpack.encode(pages))
    for number, page in enumerate(pages):
        memo.put(f"{key} {checksum} {number}", page, compress=False)
    unread = [m for m in index.modules if m not in asked and index.members(f"{m}:") == ({}, True)]
    memo.put(key, _Kept(packed, checksum, tuple(asked), tuple(unread)))


def _if_rule_is_sound(library: Library, fact: Fact) -> Fact:
    """A rule may be edited after the audit. One that its examples refute must not flag or rewrite code."""
    from unstale.facts.lint import detect_problems

    with suppress(BadInput):
        if not fact.detect or not any(detect_problems(library, library.claim(fact.id))):
            return fact
    return replace(fact, detect=None)
