"""Puts the block into an agent file and takes it out. Bytes outside the markers are never changed."""

import re
from pathlib import Path

from msgspec import Struct

from unstale.advise.block import BEGIN, END
from unstale.base.errors import BadInput

_MARKER = rb"(?i)[ \t]*<!--[ \t]*unstale:%b(begin|end)[ \t]*-->\s*"
_FENCE = re.compile(rb" {0,3}(`{3,}|~{3,})")
_BOM = b"\xef\xbb\xbf"


class Marker(Struct, frozen=True):
    kind: str
    line: int
    start: int
    end: int


def read_block(content: bytes, path: Path) -> str | None:
    """The block with `\\n` line ends, if the file has one."""
    if not (place := _find(content, path)):
        return None
    return "".join(line.decode(errors="replace") + "\n" for line in content[slice(*place)].splitlines())


def with_block(content: bytes, block: str, path: Path) -> bytes:
    place, newline = _find(content, path), _newline(content)
    start, end = place or (len(content), len(content))
    text = block.encode().replace(b"\n", newline)
    has_text = bool(content.removeprefix(_BOM))
    # A file with no final line end still has none, which is how `without_block` restores it.
    open_ended = has_text and not content[:end].endswith((b"\n", b"\r") if place else newline)
    gap = newline * (1 + open_ended) if has_text and not place else b""
    return content[:start] + gap + (text.removesuffix(newline) if open_ended else text) + content[end:]


def without_block(content: bytes, path: Path) -> bytes:
    if not (place := _find(content, path)):
        return content
    before, after, newline = content[: place[0]], content[place[1] :], _newline(content)
    if not after and before.endswith(newline * 2):
        before = before.removesuffix(newline * (1 if content.endswith(newline) else 2))
    return before + after


def _newline(content: bytes) -> bytes:
    first = re.search(rb"\r\n|\n|\r", content)
    return first[0] if first else b"\n"


def _find(content: bytes, path: Path) -> tuple[int, int] | None:
    if b"\0" in content:
        raise BadInput(f"{path} is not UTF-8 text, so the block cannot be added to it. Save it as UTF-8.")
    pair = marker_pair(content, path)
    return pair and (pair[0].start, pair[1].end)


def marker_pair(content: bytes, path: Path, prefix: str = "") -> tuple[Marker, Marker] | None:
    """The lines `<!-- unstale:PREFIXbegin -->` and `<!-- unstale:PREFIXend -->`, if the file has any."""
    if not (markers := _markers(content, prefix)):
        return None
    if [marker.kind for marker in markers] != ["begin", "end"]:
        found = ", ".join(f"{marker.kind} on line {marker.line}" for marker in markers[:6])
        begin, end = (marker.replace(":", f":{prefix}") for marker in (BEGIN, END))
        raise BadInput(
            f"The block's markers in {path} are damaged ({found}). Leave one {begin} followed by one {end}, "
            "or delete them and what lies between. The file was not changed."
        )
    return markers[0], markers[1]


def _markers(content: bytes, prefix: str) -> list[Marker]:
    """Those in a closed code fence are only examples."""
    markers: list[Marker] = []
    pattern, fence, before_fence = re.compile(_MARKER % prefix.encode()), b"", 0
    offset = len(_BOM) if content.startswith(_BOM) else 0
    for number, line in enumerate(content[offset:].splitlines(keepends=True), 1):
        if marker := pattern.fullmatch(line):
            markers.append(Marker(marker[1].decode().lower(), number, offset, offset + len(line)))
        elif fence and line.strip().startswith(fence) and not line.strip().strip(fence[:1]):
            fence, markers = b"", markers[:before_fence]
        elif not fence and (opening := _FENCE.match(line)) and b"`" not in line[opening.end() :]:
            fence, before_fence = opening[1], len(markers)
        offset += len(line)
    return markers
