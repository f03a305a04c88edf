"""Decides what an agent is told after an edit: what is stale in the lines it wrote, and is news to it."""

from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import replace

from unstale import api
from unstale.base.digest import digest
from unstale.base.errors import UnstaleError
from unstale.base.memo import Memo
from unstale.check.checker import Checker
from unstale.check.finding import Finding, Skip
from unstale.check.sources import SourceFile, is_built
from unstale.check.wording import context
from unstale.check.workspaces import project_root
from unstale.project.walk import repository_top, would_reach
from unstale.serve.edits import Cell, Edited, Numbered, Passages, located
from unstale.serve.event import Event

MAX_FINDINGS = 5
_UNNAMED_SESSION_SECONDS = 3600


class _Told:
    """What a session has heard. A finding is known by its line's text, which outlives its number."""

    def __init__(self, memo: Memo, event: Event) -> None:
        self._memo, self._event = memo, event

    def has(self, item: Finding | Skip) -> bool:
        age = float("inf") if self._event.session else _UNNAMED_SESSION_SECONDS
        was_told = bool(self._memo.get(self._key(item), bool, age))
        # Where nothing can be remembered, a notice would come again after every edit.
        return was_told or (isinstance(item, Skip) and self._memo.fault is not None)

    def add(self, item: Finding | Skip) -> None:
        self._memo.put(self._key(item), True)

    def _key(self, item: Finding | Skip) -> str:
        session = self._event.session or str(self._event.folder)
        if isinstance(item, Skip):
            return digest("told", session, item.package, item.version)
        path = str(self._event.folder / item.path)
        return digest("told", session, path, item.cause.symbol, item.cause.version, item.source.strip())


def answer(event: Event) -> str:
    """Empty when there is nothing to say. One file's broken project does not silence the others."""
    findings: list[Finding] = []
    unchecked: dict[tuple[str, str | None], Skip] = {}
    checkers: dict[Path, Checker] = {}
    told = None
    with ExitStack() as stack:
        for edited in event.edits:
            with suppress(UnstaleError, OSError):
                path = edited.path.resolve()
                if not path.is_file() or not _is_own(path, event.folder):
                    continue
                if (root := project_root(path.parent)) not in checkers:
                    checkers[root] = stack.enter_context(api.checker_for(path, offline=True))
                checker = checkers[root]
                report, told = checker.check(checker.files([path])), _Told(checker.knowledge.memo(), event)
                shown = path.relative_to(event.folder) if path.is_relative_to(event.folder) else path
                named = (replace(finding, path=shown.as_posix()) for finding in report.findings)
                if news := [finding for finding in named if not told.has(finding)]:
                    findings += _on_written_lines(news, replace(edited, path=path))
                unchecked |= {
                    (s.package, s.version): s for s in report.skipped if s.package and not told.has(s)
                }
        if not told:
            return ""
        first = sorted(findings, key=lambda finding: finding.level != "error")[:MAX_FINDINGS]
        said: list[Finding | Skip] = [*first, *unchecked.values()]
        for item in said:
            told.add(item)
    return context(first, len(findings) - len(first), list(unchecked.values()))


def _is_own(path: Path, folder: Path) -> bool:
    """Whether a check of the whole project would reach the file, found without walking the project."""
    top = repository_top(path.parent) or (folder if path.is_relative_to(folder) else path.parent)
    return not is_built(path.relative_to(top).as_posix()) and would_reach(top, path)


def _on_written_lines(findings: list[Finding], edited: Edited) -> list[Finding]:
    written = edited.written
    if isinstance(written, Cell):
        code = {line.strip() for line in written.source.splitlines()}
        return [finding for finding in findings if finding.source.strip() in code]
    if isinstance(written, Passages):
        text = SourceFile(edited.path, "").raw
        written = located(written.passages, text.removeprefix("\ufeff").replace("\r\n", "\n"))
    lines = (written or _uncommitted(edited.path)).lines
    return [finding for finding in findings if lines is None or finding.line in lines]


def _uncommitted(path: Path) -> Numbered:
    """The whole file where git cannot tell."""
    with suppress(UnstaleError):
        if repository_top(path.parent):
            from unstale.check.changed import changed_lines

            if (ranges := changed_lines(path.parent, "HEAD", only=path).get(path, [])) is not None:
                return Numbered(frozenset(line for lines in ranges for line in lines))
    return Numbered(None)
