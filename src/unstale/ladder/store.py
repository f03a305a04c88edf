"""The rungs on disk: one folder each, within a size limit, shared by processes that may be killed.

A rung is built in a draft folder and renamed into place, so it is there whole or not at all.
Whoever uses it holds a lease, which the system releases when the process dies; only a rung
with no lease is evicted.
"""

import errno
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from unstale.base.files import stamp
from unstale.base.lease import lease
from unstale.base.places import tree_size
from unstale.ecosystems.downloads import forget_listings, unused
from unstale.ecosystems.package import Package
from unstale.ecosystems.toolchain import Installed, Setback

COMPILED = "compiled"
"""The file that has a rung's size once bytecode has been added."""
_RECORD = "rung.json"
_ABANDONED_AFTER = 3600
_RECOUNT_AFTER = 5


class RungRecord(msgspec.Struct, frozen=True):
    package: str
    version: str
    installed: Installed
    size: int = 0
    format: int = 1


class Rung(msgspec.Struct, frozen=True):
    folder: Path
    record: RungRecord


class RungStore:
    def __init__(self, cache: Path, limit: int) -> None:
        self.rungs_dir, self.downloads, self.tmp = cache / "rungs", cache / "downloads", cache / "tmp"
        self._locks, self._trash, self._limit = cache / "locks", cache / "trash", limit
        self._whole: set[Path] = set()
        self._counting = threading.Lock()
        self._total, self._counted = 0, float("-inf")

    def versions(self, package: Package) -> set[str]:
        rungs = filter(None, map(_read, self.rungs_dir.glob(f"{package.slug[:60]}-*")))
        return {rung.record.version for rung in rungs if rung.record.package == str(package)}

    @contextmanager
    def use(self, key: str, install: Callable[[Path], RungRecord]) -> Iterator[Rung]:
        """The rung, installed first if need be, and safe from eviction until the block ends."""
        folder = self.rungs_dir / key
        while True:
            with lease(folder / _RECORD) as held:
                if held and (rung := _read(folder)) and (folder in self._whole or _is_whole(rung)):
                    self._whole.add(folder)
                    with suppress(OSError):
                        os.utime(folder / _RECORD)
                    yield rung
                    return
            with self._writing():
                self._install(folder, install)

    @contextmanager
    def warmth(self, package: Package, scratch: Path) -> Iterator[Path]:
        """What earlier runs on the package compiled. It gains what this run leaves."""
        folder, left = self._warm(package), scratch / ".warm"
        with lease(self._lock("downloads"), wait=True):
            folder.mkdir(parents=True, exist_ok=True)
            yield folder
            with suppress(OSError):
                for entry in () if left.is_symlink() else list(os.scandir(left)):
                    if entry.is_file(follow_symlinks=False):
                        Path(entry).replace(folder / entry.name)

    def rungs(self) -> list[Rung]:
        return [rung for folder in self.rungs_dir.glob("*") if (rung := _read(folder))]

    def temporary(self) -> Path:
        with self._writing():
            self.tmp.mkdir(parents=True, exist_ok=True)
            if not os.access(self.tmp, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return self.tmp

    def shrink(self, target: int) -> None:
        """Evict the least recently used rungs until `target` bytes are left."""
        before, after = self._evict(target)
        self._empty_trash(after < before or not target)

    def _evict(self, target: int, spare: Path | None = None) -> tuple[int, int]:
        """Returns the bytes that there were, and that are left."""
        leftovers = list(self.tmp.glob("*"))
        rungs = sorted(self.rungs(), key=lambda rung: _modified(rung.folder / _RECORD))
        before = total = sum(rung.record.size for rung in rungs)
        for rung in rungs:
            if total > target and rung.folder != spare:
                with lease(rung.folder / _RECORD, exclusive=True) as held:
                    if held and self._discard(rung.folder):
                        total -= rung.record.size
        for folder in set(self.rungs_dir.glob("*")) - {rung.folder for rung in rungs}:
            with lease(self._lock(folder.name), exclusive=True) as held:
                if held and not _read(folder):
                    self._discard(folder)
        for leftover in leftovers:
            # A draft's install holds its lock, and a scratch folder's run holds some rung.
            lock = self._locks / leftover.name.rpartition("-")[0]
            if lock.is_file():
                with lease(lock, exclusive=True) as held:
                    if held:
                        self._discard(leftover)
            elif not total or time.time() - _modified(leftover) > _ABANDONED_AFTER:
                self._discard(leftover)
        return before, total

    def _install(self, folder: Path, install: Callable[[Path], RungRecord]) -> None:
        with lease(self._lock(folder.name), exclusive=True, wait=True):
            if (rung := _read(folder)) and _is_whole(rung):
                return
            with lease(folder / _RECORD, exclusive=True, wait=True):
                if rung:
                    # Its files are links into the downloads, so those are damaged too.
                    with lease(self._lock("downloads"), exclusive=True, wait=True):
                        self._discard(self.downloads)
                self._discard(folder)
            self.rungs_dir.mkdir(exist_ok=True)
            draft = Path(tempfile.mkdtemp(prefix=f"{folder.name}-", dir=self.temporary()))
            try:
                with lease(self._lock("downloads"), wait=True):
                    # An installer notes each address, and some registries put a token in it.
                    self.downloads.mkdir(mode=0o700, exist_ok=True)
                    record = install(draft)
                record = msgspec.structs.replace(record, size=tree_size(draft))
                (draft / _RECORD).write_bytes(msgspec.json.encode(record))
                draft.rename(folder)
            except Setback:
                forget_listings(self.downloads)
                raise
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        self._whole.add(folder)
        self._account(record.size, folder)

    def _account(self, size: int, newest: Path) -> None:
        with self._counting:
            before = self._total = self._total + size
            if time.monotonic() - self._counted > _RECOUNT_AFTER:
                (before, self._total), self._counted = self._evict(sys.maxsize), time.monotonic()
            if self._total > self._limit:
                before, self._total = self._evict(self._limit * 3 // 4, spare=newest)
            has_evicted = self._total < before
        self._empty_trash(has_evicted)

    def _discard(self, path: Path) -> bool:
        """Moving is instant. Deleting can take minutes, so it comes last, when no lock is held."""
        if not os.path.lexists(path):
            return False
        try:
            self._trash.mkdir(exist_ok=True)
            path.rename(self._trash / os.urandom(8).hex())
        except OSError as error:
            # A full disk has no room for even a new name.
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                return False
            _delete(path / _RECORD)
            _delete(path)
        return True

    def _empty_trash(self, with_downloads: bool = False) -> None:
        """What no rung links to any longer shows only once the evicted ones are deleted."""
        with lease(self._lock("trash"), exclusive=True, wait=with_downloads) as held:
            for path in list(self._trash.glob("*")) if held else ():
                _delete(path)
        if with_downloads:
            with lease(self._lock("downloads"), exclusive=True, wait=True):
                packages = {Package.parse(rung.record.package) for rung in self.rungs()}
                spared = [*map(self._warm, packages)]
                for path in list(unused(self.downloads, spared)) if spared else [self.downloads]:
                    self._discard(path)
            self._empty_trash()

    def _warm(self, package: Package) -> Path:
        return self.downloads / "warm" / package.ecosystem / package.slug

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Setback(
                f"Cannot write to the cache at {self.tmp.parent}: {error.strerror}. "
                "Make room, or point UNSTALE_CACHE_DIR at a writable folder"
            ) from error

    def _lock(self, name: str) -> Path:
        self._locks.mkdir(parents=True, exist_ok=True)
        (self._locks / name).touch()
        return self._locks / name


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
    shutil.rmtree(path, ignore_errors=True)


def _is_whole(rung: Rung) -> bool:
    """A crash or a disk cleaner cuts files short or removes them, and the release would be blamed."""
    is_compiled = (rung.folder / COMPILED).exists()
    uncounted = stamp(rung.folder / (COMPILED if is_compiled else _RECORD))[2]
    return tree_size(rung.folder) - uncounted >= rung.record.size


def _read(folder: Path) -> Rung | None:
    try:
        record = msgspec.json.decode((folder / _RECORD).read_bytes(), type=RungRecord)
    except (OSError, msgspec.DecodeError):
        return None
    with suppress(OSError, ValueError):
        record = msgspec.structs.replace(record, size=int((folder / COMPILED).read_text()))
    return Rung(folder, record)


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0
