"""The rungs on disk: one folder each, within a size limit, shared by processes that may be killed.

A rung is built in a draft folder and renamed into place, so it is there whole or not at all.
Whoever uses it holds a lease, which the system releases when the process dies; only a rung
with no lease is evicted.
"""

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

from unstale.base.places import tree_size
from unstale.ecosystems.package import Package
from unstale.ecosystems.toolchain import Installed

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
        self._locks, self._limit = cache / "locks", limit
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
            with _lease(folder / _RECORD) as held:
                if held and (rung := _read(folder)):
                    with suppress(OSError):
                        os.utime(folder / _RECORD)
                    yield rung
                    return
            self._install(folder, install)

    @contextmanager
    def warmth(self, package: Package, scratch: Path) -> Iterator[Path]:
        """What earlier runs on the package compiled. It gains what this run leaves."""
        folder, left = self.downloads / "warm" / package.ecosystem / package.slug, scratch / ".warm"
        with _lease(self._lock("downloads"), wait=True):
            folder.mkdir(parents=True, exist_ok=True)
            yield folder
            with suppress(OSError):
                for entry in () if left.is_symlink() else list(os.scandir(left)):
                    if entry.is_file(follow_symlinks=False):
                        Path(entry).replace(folder / entry.name)

    def rungs(self) -> list[Rung]:
        return [rung for folder in self.rungs_dir.glob("*") if (rung := _read(folder))]

    def temporary(self) -> Path:
        self.tmp.mkdir(parents=True, exist_ok=True)
        return self.tmp

    def shrink(self, target: int) -> None:
        """Evict the least recently used rungs until `target` bytes are left."""
        with self._trash() as trash:
            self._evict(target, trash)

    def _evict(self, target: int, trash: Path, spare: Path | None = None) -> int:
        """Returns the bytes that are left."""
        rungs = sorted(self.rungs(), key=lambda rung: _modified(rung.folder / _RECORD))
        before = total = sum(rung.record.size for rung in rungs)
        for rung in rungs:
            if total > target and rung.folder != spare:
                with _lease(rung.folder / _RECORD, exclusive=True) as held:
                    if held and _move(rung.folder, trash):
                        total -= rung.record.size
        if total < before or not target:
            # Rungs are hard links into the installers' downloads, so both must go to free space.
            with _lease(self._lock("downloads"), exclusive=True, wait=True):
                _move(self.downloads, trash)
        for leftover in self.tmp.glob("*"):
            if time.time() - _modified(leftover) > _ABANDONED_AFTER:
                _move(leftover, trash)
        return total

    def _install(self, folder: Path, install: Callable[[Path], RungRecord]) -> None:
        with _lease(self._lock(folder.name), exclusive=True, wait=True):
            if _read(folder):
                return
            shutil.rmtree(folder, ignore_errors=True)
            self.rungs_dir.mkdir(exist_ok=True)
            # Whatever holds this name is the draft of a killed process: the lease was free.
            for leftover in self.temporary().glob(f"{folder.name}-*"):
                shutil.rmtree(leftover, ignore_errors=True)
            draft = Path(tempfile.mkdtemp(prefix=f"{folder.name}-", dir=self.tmp))
            try:
                with _lease(self._lock("downloads"), wait=True):
                    record = install(draft)
                record = msgspec.structs.replace(record, size=tree_size(draft))
                (draft / _RECORD).write_bytes(msgspec.json.encode(record))
                with suppress(FileExistsError):
                    draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        self._account(record.size, folder)

    def _account(self, size: int, newest: Path) -> None:
        with self._trash() as trash, self._counting:
            self._total += size
            if time.monotonic() - self._counted > _RECOUNT_AFTER:
                self._total, self._counted = self._evict(sys.maxsize, trash), time.monotonic()
            if self._total > self._limit:
                self._total = self._evict(self._limit * 3 // 4, trash, spare=newest)

    @contextmanager
    def _trash(self) -> Iterator[Path]:
        """Moving here is instant. Deleting can take minutes, so it comes last, when no lock is held."""
        with tempfile.TemporaryDirectory(dir=self.temporary(), ignore_cleanup_errors=True) as trash:
            yield Path(trash)

    def _lock(self, name: str) -> Path:
        self._locks.mkdir(parents=True, exist_ok=True)
        (self._locks / name).touch()
        return self._locks / name


def _move(folder: Path, trash: Path) -> bool:
    try:
        folder.rename(trash / folder.name)
    except OSError:
        return False
    return True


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


@contextmanager
def _lease(path: Path, exclusive: bool = False, wait: bool = False) -> Iterator[bool]:
    """A shared or exclusive hold on a file that is still in its place once it is held.

    Windows has no such lock, but refuses to rename a folder while a file in it is open.
    """
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        yield False
        return
    try:
        held = True
        if sys.platform != "win32":
            import fcntl

            mode = fcntl.LOCK_SH if not exclusive else fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB)
            try:
                fcntl.flock(descriptor, mode)
                held = os.path.samestat(os.fstat(descriptor), path.stat())
            except (BlockingIOError, FileNotFoundError):
                held = False
        elif exclusive:
            os.close(descriptor)
            descriptor = os.open(os.devnull, os.O_RDONLY)
        yield held
    finally:
        os.close(descriptor)
