"""The folder that the installers keep their downloads in, and what may go from it.

uv and bun unpack each package there once, and a rung's files are hard links to those.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

_UNPACKED = {
    "uv/archive-*/*": "*.dist-info/METADATA",
    "bun/[!@]*@*": "package.json",
    "bun/@*/*@*": "package.json",
}
"""Each package's folder, and a file in it that every rung with the package links to."""
_POINTERS = "uv/wheels-*"
_LISTINGS = ("bun/*.npm", "uv/simple-*/**/*.rkyv")


def unused(downloads: Path, spared: Collection[Path]) -> Iterator[Path]:
    """All but `spared` and the packages that rungs link to, which take no space of their own."""
    kept = {*spared, *downloads.glob(_POINTERS)}
    for folders, witness in _UNPACKED.items():
        kept.update(found for found in downloads.glob(folders) if any(map(_is_linked, found.glob(witness))))
    above = {parent for path in kept for parent in path.parents}
    pending = [downloads] if downloads.is_dir() else []
    while pending:
        if (path := pending.pop()) in above and path.is_dir():
            pending += path.iterdir()
        elif path not in kept:
            yield path


def forget_listings(downloads: Path) -> None:
    """The installers keep a registry's answers for some minutes, also one with a wrong hash in it."""
    with suppress(OSError):
        for listing in [path for pattern in _LISTINGS for path in downloads.glob(pattern)]:
            listing.unlink(missing_ok=True)


def _is_linked(path: Path) -> bool:
    with suppress(OSError):
        return path.stat().st_nlink > 1
    return False
