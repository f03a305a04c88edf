"""Adds a value to JSON text and takes it out again, with no other character changed.

Libraries that keep comments lay out the rest anew, so this splices at the positions that `json` reports.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from unstale.base.jsonc import strict, without_comments

Step = str | int

_DECODE = json.JSONDecoder().raw_decode
_BETWEEN = re.compile(r"[\s,:]*")
_SPACE = " \t\r\n"


class _Member(Struct, frozen=True):
    key: Step
    start: int
    value: int
    end: int


class _Container(Struct, frozen=True):
    opening: int
    closing: int
    members: list[_Member]


def newline_of(text: str) -> str:
    return first[0] if (first := re.search(r"\r\n|\n|\r", text)) else "\n"


def empty_gap(text: str, path: Sequence[Step]) -> str:
    """The space that `remove` needs to restore the container at `path`, if it is empty."""
    within = _find(strict(text), path)
    return "" if within.members else text[_before_space(text, within.closing) : within.closing]


def append(text: str, path: Sequence[Step], key: str | None, value: Any) -> str:
    """The last member of the object at `path` or, with no key, of the array, laid out like the others."""
    within, newline = _find(strict(text), path), newline_of(text)
    name, end = "" if key is None else f"{json.dumps(key)}: ", _before_space(text, within.closing)
    unit = found[1] if (found := re.search(r'[\r\n]([ \t]+)"', text)) else "  "

    def lines(indent: str) -> str:
        return f"\n{name}{json.dumps(value, indent=unit)}".replace("\n", newline + indent)

    if not within.members:
        outer = _indent(text, within.opening)
        return text[:end] + lines(outer + unit) + newline + outer + text[within.closing :]
    last = within.members[-1]
    if not re.search(r"[\r\n]", text[within.opening : last.start]):
        return f"{text[: last.end]}, {name}{json.dumps(value)}{text[last.end :]}"
    added = lines(_indent(text, last.start))
    if "," in without_comments(text)[last.end : within.closing]:
        return f"{text[:end]}{added},{text[end:]}"
    return f"{text[: last.end]},{text[last.end : end]}{added}{text[end:]}"


def remove(text: str, path: Sequence[Step], gap: str = "") -> str:
    """Takes out the member at `path` with one comma. Comments around it stay."""
    within, bare = _find(strict(text), path[:-1]), without_comments(text)
    member = _named(within, path[-1])
    start, rest = _before_space(text, member.start), text[member.end :]
    if bare[start - 1] == "," and not re.search(r"[\r\n]", text[start : member.start]):
        return text[: start - 1] + rest
    if (comma := bare.find(",", member.end, within.closing)) >= 0:
        rest = text[member.end : comma] + text[comma + 1 :]
    if len(within.members) == 1 and rest.lstrip(_SPACE) == text[within.closing :]:
        rest = gap + rest.lstrip(_SPACE)
    before = text[:start]
    if _is_in_line_comment(text, bare, start) and not re.match(r"[ \t]*[\r\n]", rest):
        before = text[: member.start]
    if comma < 0 and (comma := bare.rfind(",", within.opening, start)) >= 0 and len(within.members) > 1:
        before = before[:comma] + before[comma + 1 :]
    return before + rest


def has_comments(text: str, path: Sequence[Step]) -> bool:
    within = _find(strict(text), path)
    return text[within.opening : within.closing] != without_comments(text)[within.opening : within.closing]


def _is_in_line_comment(text: str, bare: str, at: int) -> bool:
    """Whether what was put at this position would be part of a comment."""
    return text[at - 1] != bare[at - 1] and without_comments(text[:at] + "x").endswith(" ")


def _find(plain: str, path: Sequence[Step]) -> _Container:
    container = _container(plain, plain.index("{"))
    for step in path:
        container = _container(plain, _named(container, step).value)
    return container


def _named(container: _Container, step: Step) -> _Member:
    """Of a repeated key, parsers take the last."""
    return [member for member in container.members if member.key == step][-1]


def _container(plain: str, opening: int) -> _Container:
    members: list[_Member] = []
    at = _next_token(plain, opening + 1)
    while plain[at] not in "]}":
        key, after_key = _DECODE(plain, at) if plain[opening] == "{" else (len(members), at)
        value = _next_token(plain, after_key)
        members.append(_Member(key, at, value, _DECODE(plain, value)[1]))
        at = _next_token(plain, members[-1].end)
    return _Container(opening, at, members)


def _next_token(plain: str, at: int) -> int:
    between = _BETWEEN.match(plain, at)
    assert between
    return between.end()


def _before_space(text: str, at: int) -> int:
    return len(text[:at].rstrip(_SPACE))


def _indent(text: str, at: int) -> str:
    line = text[max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]
