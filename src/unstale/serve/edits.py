"""What an event says was written, in each form that clients use, and where in the file that is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

_PATCHED_FILE = r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?"
_CHUNK_END = r"(?m)^(?:@@|\*\*\* ).*\n?"


class Numbered(Struct, frozen=True):
    lines: frozenset[int] | None
    """None for the whole file."""


class Passage(Struct, frozen=True):
    """Text that the file now holds, somewhere."""

    text: str
    new: tuple[int, ...]
    """Which of its lines are new, counted from 0. The others only help to find it."""


class Passages(Struct, frozen=True):
    passages: tuple[Passage, ...]


class Cell(Struct, frozen=True):
    """A notebook cell's code, which the file holds only in escaped form."""

    source: str


class Edited(Struct, frozen=True):
    path: Path
    written: Numbered | Passages | Cell | None
    """None where the event does not say."""


def numbered(hunks: Iterable[tuple[int, Sequence[str]]]) -> Numbered:
    """From the hunks of a unified diff, each with the number of its first line in the new file."""
    return Numbered(frozenset(start + at for start, lines in hunks for at in _after(lines).new))


def replaced(old: str, new: str) -> Passage:
    before, new = set(old.replace("\r\n", "\n").split("\n")), new.replace("\r\n", "\n")
    return Passage(new, tuple(at for at, line in enumerate(new.split("\n")) if line and line not in before))


def patched(folder: Path, patch: str) -> Iterator[Edited]:
    """The files that an `apply_patch` call leaves behind. Its chunks have no line numbers."""
    _, *parts = re.split(_PATCHED_FILE, patch.replace("\r\n", "\n"))
    for action, name, moved, body in zip(*[iter(parts)] * 4, strict=True):
        path = folder / (moved or name).strip()
        if action == "Add":
            yield Edited(path, Numbered(None))
        elif action == "Update":
            chunks = (_after(chunk.rstrip("\n").split("\n")) for chunk in re.split(_CHUNK_END, body))
            whole_lines = (Passage(f"\n{c.text}\n", tuple(at + 1 for at in c.new)) for c in chunks)
            yield Edited(path, Passages(tuple(whole_lines)))


def located(passages: Iterable[Passage], text: str) -> Numbered | None:
    """None if a passage is not there, as after a formatter has run. One that is there twice counts twice."""
    text, lines = f"\n{text}\n", set[int]()
    for passage in (passage for passage in passages if passage.new):
        line, counted, start = 0, 0, text.find(passage.text)
        if start < 0:
            return None
        while start >= 0:
            line, counted = line + text.count("\n", counted, start), start
            lines.update(line + at for at in passage.new)
            start = text.find(passage.text, start + max(len(passage.text) - 1, 1))
    return Numbered(frozenset(lines))


def _after(diff: Sequence[str]) -> Passage:
    kept = [line for line in diff if not line.startswith(("-", "\\"))]
    new = tuple(at for at, line in enumerate(kept) if line.startswith("+"))
    return Passage("\n".join(line[1:] for line in kept), new)
