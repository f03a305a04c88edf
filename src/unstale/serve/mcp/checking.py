"""`check_code`: source text, or files of the project, against the pinned versions."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from unstale.base.errors import BadInput
from unstale.base.text import count, one_line, quoted
from unstale.check.finding import Report
from unstale.check.sources import ECOSYSTEMS, SourceFile, shown_path
from unstale.project.pins import Pin
from unstale.serve.mcp.answers import Checked, Found
from unstale.serve.mcp.arguments import CheckCode, Language
from unstale.serve.mcp.call import Call
from unstale.serve.mcp.desk import Desk
from unstale.serve.mcp.judging import cause_keys, checker_at, told
from unstale.serve.mcp.targets import as_text, resolve_if_named, target_of

MAX_FILES = 2000
_MOST_FINDINGS, _MOST_NOTES = 20, 8
_ENDINGS: dict[Language, str] = {"python": "py", "javascript": "js", "typescript": "ts"}
_IMPORTED = re.compile(r"""\b(?:from|import|require)[ (]{1,4}["']?((?:@[\w.-]{1,99}/)?[\w-]{1,99})""")


def check_code(call: Call, asked: CheckCode) -> tuple[Checked, str]:
    path = _inside(call.folder, asked)
    chosen, named = resolve_if_named(call, asked.package, asked.version) or (None, None)
    if named and named.basis not in ("argument", "newest"):
        chosen = named = None
    report = call.run(_check, call.folder, path, asked.code, chosen)
    targets = [
        named if named and named.package == str(pin.package) else target_of(call, _as_read(call, pin))
        for pin in report.pins
    ]
    ranked = sorted(report.findings, key=lambda finding: finding.level != "error")
    answer = Checked(
        targets=tuple(dict.fromkeys(targets)),
        findings=tuple(
            Found(
                path=one_line(f.path),
                line=f.line,
                column=f.column,
                level=f.level,
                **cause_keys(f.cause, targets),
            )
            for f in ranked[:_MOST_FINDINGS]
        ),
        left_out=max(len(ranked) - _MOST_FINDINGS, 0),
        notes=tuple(_unjudged(call, report, path, asked.code))[:_MOST_NOTES],
    )
    return answer, as_text(answer.targets, _lines(answer), answer.notes)


def _inside(folder: Path, asked: CheckCode) -> Path:
    """Links are followed first, so that none leads out of the project."""
    if not asked.path and not asked.code.strip():
        raise BadInput("There is nothing to check. Pass `code`, or the `path` of a file of the project.")
    if not asked.path and not asked.language:
        raise BadInput("Say what `code` is: pass `language`, or the `path` that the file would have.")
    name = asked.path or f"snippet.{_ENDINGS.get(asked.language or 'python', asked.language)}"
    try:
        path = (folder / name).resolve()
    except (OSError, ValueError, RuntimeError):
        raise BadInput(f"{quoted(name)} is not a path. Give one relative to the project.") from None
    if not path.is_relative_to(folder):
        raise BadInput(f"{quoted(name)} is outside the project, {folder}. Pass its text as `code` instead.")
    return path


def _check(desk: Desk, folder: Path, path: Path, code: str, chosen: Pin | None) -> Report:
    checker = checker_at(desk, chosen)
    if code:
        if not checker.is_wanted(path.as_posix()):
            raise BadInput(f"Nothing is known of files like {quoted(path.name)}. Pass a source file's name.")
        try:
            file = SourceFile(path, shown_path(path), code)
        except BadInput as error:
            raise BadInput(f"`code` cannot be checked: {error}.") from None
        return checker.check_sources([file])
    files = [
        file for file in checker.files([path]) if file.is_file() and file.resolve().is_relative_to(folder)
    ]
    if len(files) > MAX_FILES:
        raise BadInput(f"That is more than the limit of {MAX_FILES:,} files. Pass a folder further down.")
    return checker.check(files)


def _as_read(call: Call, pin: Pin) -> Pin:
    """A check names a lockfile from its workspace, and an answer from the project."""
    same = tuple(d for d in call.dependencies if (d.package, d.version) == (pin.package, pin.version))
    return replace(pin, dependencies=same) if same else pin


def _unjudged(call: Call, report: Report, path: Path, code: str) -> Iterator[str]:
    """Silence must not pass for approval."""
    for skip in report.skipped:
        yield one_line(f"Not fully checked: {skip.package or skip.path}: {skip.reason}", 500)
    if not report.files and not report.skipped:
        yield "No file there is checked: each is generated, excluded, or not source code."
    imported = set(_IMPORTED.findall(code))
    had = {pin.package for pin in report.pins} | {found.package for found in call.dependencies}
    for package in dict.fromkeys(library.package for library in call.knowledge.corpus.libraries):
        is_foreign = package not in had and package.ecosystem == ECOSYSTEMS.get(path.suffix.lower())
        if is_foreign and imported.intersection(call.knowledge.imports(package)):
            yield f"The project does not list {package}, so it was not checked. Pass it as `package`."


def _lines(answer: Checked) -> Iterator[str]:
    if not answer.targets:
        yield "Nothing was checked: the code imports no package that this project lists."
    elif not answer.findings:
        yield "No stale use was found."
    for found in answer.findings:
        yield f"- {found.level} at {found.path}:{found.line}:{found.column}: {told(found)}"
    if answer.left_out:
        yield f"Left out: {count(answer.left_out, 'more finding')}."
