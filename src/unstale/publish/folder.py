"""The published folder. It keeps a list of what was written there, and nothing else is ever touched."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Literal

from msgspec import Struct

from unstale.base.errors import BadInput
from unstale.base.files import pretty_json, read_json, write_atomically

MANIFEST = ".unstale-published.json"


class _Manifest(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    files: dict[str, str] = {}
    """The hash of each."""


class Difference(Struct, frozen=True):
    """What it takes to bring the folder up to date."""

    write: list[str]
    remove: list[str]
    foreign: list[str]
    """Things that were not made here, and stand where a file belongs."""


def difference(folder: Path, files: Mapping[str, bytes]) -> Difference:
    """An outdated file that someone has since changed is theirs, and stays."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file. Give a folder with --out.")
    made = _made(folder)
    parents = {name: _parents(name) for name in (*files, *made)}
    blocked = {
        parent
        for parent in set().union(*parents.values())
        if (path := folder / parent).is_symlink() or path.is_file()
    }
    write, foreign = [], {parent for name in files for parent in parents[name] & blocked}
    for name, content in files.items():
        path = folder / name
        if path.is_symlink() or path.is_dir():
            foreign.add(name)
        elif not path.is_file():
            write.append(name)
        elif not is_same(path.read_bytes(), content):
            write.append(name) if name in made else foreign.add(name)
    remove = [
        name
        for name, digest in made.items()
        if name not in files and not parents[name] & blocked and _is_untouched(folder / name, digest)
    ]
    return Difference(write, remove, sorted(foreign))


def update(folder: Path, files: Mapping[str, bytes], found: Difference) -> None:
    """The list is written first, so that a build that is killed leaves no file unclaimed."""
    before, after = _made(folder), {name: _hash(content) for name, content in files.items()}
    if before != after:
        write_atomically(folder / MANIFEST, pretty_json(_Manifest(files=before | after)))
    for name in found.remove:
        (folder / name).unlink()
    for parent in sorted({parent for name in found.remove for parent in _parents(name)}, reverse=True):
        with suppress(OSError):
            (folder / parent).rmdir()
    for place in {(folder / name).parent for name in found.write}:
        place.mkdir(parents=True, exist_ok=True)
    for name in found.write:
        write_atomically(folder / name, files[name], durable=False)
    if before.keys() - after.keys():
        write_atomically(folder / MANIFEST, pretty_json(_Manifest(files=after)))


def is_same(found: bytes, wanted: bytes) -> bool:
    """Git may have checked it out with other line ends."""
    return found == wanted or _clean(found) == wanted


def _made(folder: Path) -> dict[str, str]:
    path = folder / MANIFEST
    if path.is_symlink():
        raise BadInput(f"{path} is a link, so it is not the list that unstale wrote. Remove it.")
    made = read_json(path, _Manifest).files if path.exists() else {}
    for name in made:
        if {"", ".", ".."} & set(name.split("/")) or {"\\", ":", "\0"} & set(name):
            raise BadInput(f"{path} lists {name!r}, which is outside its folder. Publish to a new folder.")
    return made


def _parents(name: str) -> set[str]:
    return {str(parent) for parent in PurePosixPath(name).parents[:-1]}


def _is_untouched(path: Path, digest: str) -> bool:
    return path.is_file() and not path.is_symlink() and _hash(_clean(path.read_bytes())) == digest


def _clean(content: bytes) -> bytes:
    return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
