"""Reading the files that users bring, and writing so that a kill leaves the old or the new bytes."""

import errno
import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from unstale.base.errors import BadInput

T = TypeVar("T")

MAX_FILE_BYTES = 64 * 2**20
_CONFLICT = r"(?m)^<{7}(?: .*)?$"


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path) -> str:
    """The file's text with `\\n` line ends and no byte order mark. A merge conflict is refused."""
    import json

    data = read_bytes(path)
    try:
        text = data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}:{line} is not UTF-8 text. Save the file as UTF-8.") from error
    if "<<<<<<<" in text and (conflict := re.search(_CONFLICT, text)):
        line = text.count("\n", 0, conflict.start()) + 1
        raise BadInput(f"{path}:{line} has an unresolved merge conflict. Resolve it, then run this again.")
    return text


def read_json(path: Path, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(text := read_text(path), type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput(f"Cannot read {path}: {json_fault(text, error)}.") from error


def json_fault(text: str, error: Exception) -> str:
    """msgspec counts bytes, and an editor counts lines."""
    if not (place := re.search(r"\(byte (\d+)\)$", str(error))):
        return str(error) if text.strip() else "it is empty"
    line = text.encode().count(b"\n", 0, int(place[1])) + 1
    return str(error).replace(place[0], f"(at line {line})")


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        return msgspec.toml.decode(read_text(path), type=shape)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise BadInput(f"Cannot read {path}: {error}.") from error


def stamp(path: os.PathLike[str]) -> tuple[str, int, int]:
    """Tells one state of a file from another without reading it. A missing file has a stamp too."""
    try:
        found = os.stat(path)  # noqa: PTH116 (several times faster, and a check makes hundreds)
    except OSError:
        return os.fspath(path), 0, 0
    return os.fspath(path), found.st_mtime_ns, found.st_size


def pretty_json(value: Any) -> bytes:
    """Stable, indented JSON, for files that are committed and read in diffs."""
    return msgspec.json.format(msgspec.json.encode(value, order="deterministic"), indent=1) + b"\n"


def write_atomically(path: Path, data: bytes, durable: bool = True) -> None:
    """Replace the file in one step, keeping its permissions, its owner and any symbolic link to it.

    What can be generated again need not be `durable`, which is to outlast a power cut too.
    """
    from unstale.base.drafts import draft_in

    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        old = target.stat() if os.path.lexists(target) else None
        if old and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with draft_in(target.parent) as draft:
            with draft.open("xb") as file:
                if old:
                    draft.chmod(stat.S_IMODE(old.st_mode))
                    if hasattr(os, "chown") and not os.geteuid():
                        with suppress(OSError):
                            os.chown(draft, old.st_uid, old.st_gid)
                file.write(data)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
