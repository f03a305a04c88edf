"""Finds the files to check, and reads each as text whose offsets can be written back."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from unstale.base.errors import BadInput
from unstale.check.finding import Cause, Edit, Finding, Level
from unstale.ecosystems.package import Ecosystem
from unstale.project.ignore import ignores, parse_rules
from unstale.project.walk import walk

MAX_SOURCE_BYTES = 2 * 2**20
MAX_NOTEBOOK_BYTES = 64 * 2**20

ECOSYSTEMS: dict[str, Ecosystem] = {
    **dict.fromkeys((".py", ".pyi", ".ipynb"), "pypi"),
    **dict.fromkeys(
        (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte", ".astro"), "npm"
    ),
}

_BUILT = frozenset(
    {"dist", "build", "vendor", "vendored", "_vendor", "third-party", "third_party"}
    | {"generated", "__generated", "generated__", "__generated__"}
)
_GENERATED_NAME = r"[._](?:min|gen|generated|bundle)\.\w+$|_pb2(?:_grpc)?\.pyi?$"
_GENERATED = (
    r"(?im)^\W*(?:.{0,80}@generated|.{0,120}\bdo not (?:edit|modify)\b"
    r"|(?:this (?:file|code) (?:is|was) |code )?(?:auto(?:matically)?[- ]?generated"
    r"|generated (?:by|from|with|automatically)))"
)
_IGNORE = r"(?i)(?:#|//|/\*|<!--)[ \t]*unstale[:-] ?ignore(-file)?\b"
_COMMENT_STARTS = ("#", "//", "/*", "{/*", "<!--")


class SourceFile:
    """`text` is what is parsed: the file as it is, less a byte order mark, or a notebook's code."""

    def __init__(self, path: Path, shown: str, content: str | None = None) -> None:
        self.path, self.shown, self.suffix = path, shown, path.suffix.lower()
        self.ecosystem = ECOSYSTEMS.get(self.suffix)
        limit = MAX_NOTEBOOK_BYTES if self.suffix == ".ipynb" else MAX_SOURCE_BYTES
        if (path.stat().st_size if content is None else len(content)) > limit:
            raise BadInput(f"it is larger than the limit of {limit // 2**20} MB")
        self.raw = path.read_bytes().decode(errors="surrogateescape") if content is None else content
        if "\0" in self.raw:
            raise BadInput("it is not UTF-8 text")
        self.mark = "\ufeff" * self.raw.startswith("\ufeff")
        # Each byte of another encoding, and a lone CR, is swapped for one character that a parser takes.
        text = re.sub(r"\r(?!\n)", "\n", self.raw[len(self.mark) :])
        self.text = text.encode(errors="replace").decode()
        self._cells = None
        if self.suffix == ".ipynb":
            from unstale.syntax.notebook import notebook_source

            self.text, self._cells = notebook_source(self.text)

    @property
    def name(self) -> str:
        """A name that says how to parse `text`."""
        return "cells.py" if self._cells is not None else self.path.name

    def is_left_alone(self) -> bool:
        if "unstale" in self.text and any(found[1] for found in re.finditer(_IGNORE, self.text)):
            return True
        starts = (*_COMMENT_STARTS, "*", '"""')
        head = "\n".join(
            line for line in self.text[:1500].splitlines()[:12] if line.lstrip().startswith(starts)
        )
        may_say_so = "generated" in head.lower() or "do not" in head.lower()
        return bool(
            re.search(_GENERATED_NAME, self.path.name) or (may_say_so and re.search(_GENERATED, head))
        )

    def finding(
        self, start: int, end: int, level: Level, cause: Cause, edit: Edit | None = None
    ) -> Finding | None:
        """None where a comment on the line, or alone on the line above, asks for silence."""
        number = bisect_right(self._starts, start)
        line, above = self._line(number), self._line(number - 1)
        if re.search(_IGNORE, line) or (
            above.lstrip().startswith(_COMMENT_STARTS) and re.search(_IGNORE, above)
        ):
            return None
        column = start - self._starts[number - 1] + 1
        length = max(min(end - start, len(line) - column + 1), 1)
        found = Finding(
            path=self.shown, line=number, column=column, length=length, source=line, level=level, cause=cause
        )
        if self._cells is None:
            return replace(found, edit=edit)
        at = self._cells[min(number, len(self._cells)) - 1]
        return replace(found, line=at.file_line, cell=(at.cell, at.line))

    def offset(self, line: int, column: int) -> int:
        return self._starts[min(line, len(self._starts)) - 1] + column - 1

    def edited(self, edits: Sequence[Edit]) -> bytes:
        """The file's bytes with the edits made, and every other byte as it was."""
        body, parts, done = self.raw[len(self.mark) :], [self.mark], 0
        for edit in sorted(set(edits)):
            if edit.start >= done:
                parts += [body[done : edit.start], edit.text]
                done = edit.end
        return "".join([*parts, body[done:]]).encode(errors="surrogateescape")

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def _line(self, number: int) -> str:
        end = self._starts[number] if number < len(self._starts) else len(self.text)
        return self.text[self._starts[number - 1] : end].rstrip("\r\n") if number else ""


def find_files(
    paths: Sequence[Path], root: Path, exclude: Sequence[str], is_wanted: Callable[[str], bool]
) -> Iterator[Path]:
    """A file that is named is checked even if git ignores it; `exclude` holds for all."""
    excluded = parse_rules(exclude)
    for given in paths:
        if not given.exists():
            raise BadInput(f"{given} does not exist. Give files or folders of the project.")
        path = given.parent.resolve() / given.name if given.is_file() else given.resolve()
        inside = (
            (name for name in walk(path, keep=is_wanted) if not is_built(name)) if path.is_dir() else None
        )
        for file in (
            [path] * is_wanted(path.as_posix()) if inside is None else (path / name for name in inside)
        ):
            if (
                not excluded
                or not file.is_relative_to(root)
                or not ignores(excluded, file.relative_to(root).as_posix(), False)
            ):
                yield file


def is_built(path: str) -> bool:
    """Whether a relative path passes through a folder of output or of others' code."""
    return not _BUILT.isdisjoint(path.split("/")[:-1])


def shown_path(path: Path) -> str:
    here = Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()
