"""`--types`: runs the project's own type checker, and keeps the diagnostics that a history explains."""

import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from unstale.base.text import one_line
from unstale.check.clues import clues
from unstale.check.finding import Finding, Level, Skip
from unstale.check.judge import Uses
from unstale.check.sources import SourceFile
from unstale.check.trace import traced
from unstale.ecosystems.package import Ecosystem
from unstale.facts.knowledge import Knowledge
from unstale.project.pins import Pin
from unstale.project.walk import repository_top, up_to

MAX_SECONDS = 900
_CONTEXT = 300

_CHECKERS: dict[Ecosystem, dict[str, tuple[str, ...]]] = {
    "npm": {"tsc": ("--noEmit", "--pretty", "false", "--noErrorTruncation")},
    "pypi": {
        "pyright": (),
        "basedpyright": (),
        "ty": ("check", "--output-format=concise"),
        "mypy": ("--show-column-numbers", "--no-pretty", "--no-color-output", "--check-untyped-defs"),
    },
}
_MARKS = {
    "npm": ("tsconfig.json", "jsconfig.json"),
    "pypi": ("pyproject.toml", "pyrightconfig.json", ".venv"),
}
_PROGRAM_FOLDERS = ("node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts")
_DIAGNOSTIC = re.compile(
    r"^\s*(\S.{0,500}?)[(:](\d+)[,:](\d+)\)?(?::| -) error(.*(?:\n\s{2,}(?!\S+:\d).*)*)", re.MULTILINE
)


class Diagnostic(Struct, frozen=True):
    file: SourceFile
    line: int
    column: int
    message: str


def typed_findings(
    knowledge: Knowledge,
    root: Path,
    files: Sequence[SourceFile],
    uses: Mapping[Pin, Uses],
    known: Sequence[Finding],
) -> Iterator[Finding | Skip]:
    """Only on lines that have no error yet."""
    importers = {pin: {file for file, _ in found} for pin, found in uses.items()}
    faulty = {(finding.path, finding.line) for finding in known if finding.level == "error"}
    for found in _diagnose(files, root):
        if isinstance(found, Skip):
            yield found
            continue
        file, start = found.file, found.file.offset(found.line, found.column)
        for clue in clues(found.message) if (file.shown, found.line) not in faulty else ():
            # A value may come from another file, so a type is looked for in every package in use.
            pins = [pin for pin in uses if pin.package.ecosystem == clue.ecosystem == file.ecosystem]
            pins = [pin for pin in pins if clue.owner or file in importers[pin]]
            for cause in traced(
                knowledge, pins, clue, file.text[max(start - _CONTEXT, 0) : start], file.text
            ):
                level: Level = "warning" if cause.kind == "deprecated" else "error"
                yield from filter(None, [file.finding(start, start + 1, level, cause)])


def _diagnose(files: Sequence[SourceFile], root: Path) -> Iterator[Diagnostic | Skip]:
    """One run for each folder that configures a checker. It is the user's own tool, so it is not confined."""
    groups: dict[tuple[Ecosystem, Path], dict[Path, SourceFile]] = defaultdict(dict)
    for file in files:
        if file.ecosystem and file.suffix != ".ipynb":
            above = up_to(file.path.parent, repository_top(file.path.parent) or root)
            marked = (f for f in above if any((f / mark).exists() for mark in _MARKS[file.ecosystem]))
            groups[file.ecosystem, next(marked, root)][file.path] = file
    for (ecosystem, folder), group in groups.items():
        try:
            output = _run(ecosystem, folder, list(group))
        except (OSError, subprocess.TimeoutExpired) as error:
            yield Skip(f"--types: {one_line(str(error))}", str(folder))
            continue
        for match in _DIAGNOSTIC.finditer(output):
            if found := group.get((folder / match[1]).resolve()):
                yield Diagnostic(found, int(match[2]), int(match[3]), match[4])


def _run(ecosystem: Ecosystem, folder: Path, paths: Sequence[Path]) -> str:
    own = [
        str(above / name)
        for above in up_to(folder, repository_top(folder) or folder)
        for name in _PROGRAM_FOLDERS
    ]
    for search in (os.pathsep.join(own), None):
        for name, flags in _CHECKERS[ecosystem].items():
            if program := shutil.which(name, path=search):
                command = [program, *flags, *_targets(ecosystem, folder, paths)]
                result = subprocess.run(
                    command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=MAX_SECONDS
                )
                output = (result.stdout + result.stderr).decode(errors="replace")
                if result.returncode and not _DIAGNOSTIC.search(output):
                    raise OSError(f"{name} failed: {output}")
                return output
    raise OSError(f"none of these is installed: {', '.join(_CHECKERS[ecosystem])}")


def _targets(ecosystem: Ecosystem, folder: Path, paths: Sequence[Path]) -> list[str]:
    if ecosystem == "pypi":
        return [str(path) for path in paths] if len(paths) < 200 else ["."]
    if config := next((mark for mark in _MARKS["npm"] if (folder / mark).exists()), None):
        return ["--project", config]
    return [
        "--allowJs",
        "--checkJs",
        "--skipLibCheck",
        "--module",
        "preserve",
        "--jsx",
        "preserve",
        *map(str, paths),
    ]
