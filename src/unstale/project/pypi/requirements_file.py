"""The syntax of one pip requirements file, with the `# via` and `# from` notes that compilers add to it."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from unstale.base.errors import BadInput
from unstale.base.files import read_text
from unstale.project.pypi.requirement import parse
from unstale.project.records import Wanted

_COMMENT = re.compile(r"(?:^|\s)#")
_OPTION = re.compile(
    r"""(-[rcif]|--(?:requirement|constraint|index-url|extra-index-url|find-links)\b)[\s=]*["']?([^"']*)"""
)
_FROM = re.compile(r" from (https?://\S++)\s*")
_LONG = {"--requirement": "-r", "--constraint": "-c", "--index-url": "-i", "--find-links": "-f"}


class Line(Struct, frozen=True):
    wanted: Wanted
    via: list[str]
    index: list[str]
    """The one that a `# from` note names, if there is such a note."""


class RequirementsFile(Struct, frozen=True):
    lines: list[Line]
    options: list[tuple[str, str, int]]
    """Each option that matters here, by its short name where it has one, with its value and line."""
    annotated: bool = False
    """Whether it has `# via` notes."""


def read_requirements(path: Path) -> RequirementsFile:
    file = RequirementsFile([], [])
    via: list[str] = []
    index: list[str] = []
    for number, raw, comment in _logical_lines(path):
        if text := raw.strip():
            via, index = [], []
            if option := _OPTION.match(text):
                file.options.append((_LONG.get(option[1], option[1]), option[2].strip(), number))
            elif not text.startswith("-") or text.startswith(("-e", "--editable")):
                requirement = re.split(r"\s--(?!editable)|\s-C", text, maxsplit=1)[0]
                if wanted := parse(requirement, path, line=number):
                    file.lines.append(Line(wanted, via, index))
        if comment.rstrip() == " via" or comment.startswith(" via "):
            via += [parent.strip() for parent in comment.removeprefix(" via").split(",")]
        elif raw.isspace() and (source := _FROM.fullmatch(comment)):
            index[:] = [source[1]]
        elif via and comment.startswith("   "):
            via.append(comment.strip())
    return RequirementsFile(file.lines, file.options, any(line.via for line in file.lines))


def _logical_lines(path: Path) -> Iterator[tuple[int, str, str]]:
    """Each line's first number, text and comment, with continuations joined."""
    parts: list[str] = []
    lines = read_text(path).rstrip().split("\n")
    for number, line in enumerate(lines, 1):
        text, *comment = _COMMENT.split(line, maxsplit=1)
        if not comment and text.rstrip().endswith("\\"):
            parts.append(text.rstrip()[:-1])
            continue
        yield number - len(parts), "".join([*parts, text]), "".join(comment)
        parts = []
    if parts:
        raise BadInput(f"{path}:{len(lines)} ends in the middle of a line. Restore the rest of the file.")
