"""What a developer asks about a project and its dependencies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from unstale.api.naming import corpus_of, package_named, project_folder, version_span
from unstale.base.errors import BadInput
from unstale.base.progress import Progress, silent

if TYPE_CHECKING:
    from unstale.advise.changes import Changes
    from unstale.advise.sync import Synced
    from unstale.check.checker import Checker
    from unstale.check.finding import Cause, Report
    from unstale.surface.events import Life


def sync(
    folder: Path | str = ".",
    *,
    model: str | Sequence[str] | None = None,
    since: str | None = None,
    budget: int | None = None,
    dry_run: bool = False,
    check: bool = False,
    strict: bool = False,
    offline: bool = False,
    progress: Progress = silent,
) -> Synced:
    """Write the block and `.unstale/` for a project. `check` and `dry_run` write nothing."""
    from unstale.advise import sync as syncing
    from unstale.advise.window import start_from
    from unstale.facts.knowledge import Knowledge
    from unstale.project.settings import read_settings

    root = project_folder(folder)
    settings = read_settings(root)
    recorded, chosen = syncing.settle(root, settings, start_from(model, since, root), budget)
    with Knowledge(root, corpus_of(root), offline, progress) as knowledge:
        return syncing.sync(knowledge, root, settings, recorded, chosen, not dry_run, check, strict)


def remove(folder: Path | str = ".", *, dry_run: bool = False) -> list[str]:
    """Undo `sync`. Returns the files that change."""
    from unstale.advise import sync as syncing

    return syncing.remove(project_folder(folder), not dry_run)


def changes(
    package: str,
    *,
    low: str | None = None,
    high: str | None = None,
    model: str | Sequence[str] | None = None,
    since: str | None = None,
    budget: int | None = None,
    folder: Path | str = ".",
    offline: bool = False,
    progress: Progress = silent,
) -> Changes:
    """What changed from the release that is known, `low`, to the one in use, `high`, in either direction."""
    from unstale.advise import changes as changing
    from unstale.advise.block import check_budget
    from unstale.advise.window import start_from
    from unstale.facts.knowledge import Knowledge

    start = start_from(model, since, root := project_folder(folder))
    if low and start:
        raise BadInput("Give either the known release (--from), or a model or date, not both.")
    if budget is not None:
        check_budget(budget)
    with Knowledge(root, corpus_of(root), offline, progress) as knowledge:
        named = package_named(package, knowledge.corpus, root)
        return changing.changes(knowledge, root, named, *version_span(named, low, high), start, budget)


def when(
    package: str,
    symbol: str,
    *,
    low: str | None = None,
    high: str | None = None,
    folder: Path | str = ".",
    offline: bool = False,
    progress: Progress = silent,
) -> Life:
    """Whether a symbol exists, and the releases that added, deprecated and removed it."""
    from unstale.facts.knowledge import Knowledge
    from unstale.project.naming import pinned_here
    from unstale.surface.events import life_of

    root = project_folder(folder)
    with Knowledge(root, corpus_of(root), offline, progress) as knowledge:
        named = package_named(package, knowledge.corpus, root)
        span, stored = version_span(named, low, high), knowledge.stored(named)
        if stored and all(stored.ladder.find(version) for version in span if version):
            return life_of(stored, stored.ladder.asked_range(*span), symbol, thorough=True)
        pinned = pinned_here(root, named)
        ladder = knowledge.ladder(named, *span, registry=pinned[0].registry if pinned else None)
        return life_of(knowledge.live(ladder), ladder.asked_range(*span), symbol, thorough=False)


def check(
    paths: Sequence[Path | str] = (".",),
    *,
    diff: str | None = None,
    fix: bool = False,
    types: bool = False,
    offline: bool = False,
    progress: Progress = silent,
) -> Report:
    """Judge files against their pinned versions. `diff` keeps only the lines changed since a git ref."""
    given = [Path(path) for path in paths]
    with checker_for(given[0], offline, progress) as checker:
        files, lines = checker.files(given), None
        if diff:
            from unstale.check.changed import changed_lines

            lines = changed_lines(checker.root, diff)
            files = [file for file in files if file in lines]
        return checker.check(files, lines, fix, types)


def explain(
    text: str,
    *,
    package: str | None = None,
    folder: Path | str = ".",
    offline: bool = False,
    progress: Progress = silent,
) -> tuple[list[Cause], list[str]]:
    """The changes behind a traceback, a Node error, or a tool's output, and notes on what was not tried."""
    from unstale.check.explain import explain_text

    with checker_for(root := project_folder(folder), offline, progress) as checker:
        suspect = package_named(package, checker.knowledge.corpus, root) if package else None
        return explain_text(checker, text, suspect, root), list(dict.fromkeys(checker.knowledge.notes))


@contextmanager
def checker_for(path: Path, offline: bool, progress: Progress = silent) -> Iterator[Checker]:
    """A checker with the settings of the project that holds the path."""
    from unstale.check.checker import Checker
    from unstale.check.workspaces import project_root
    from unstale.facts.corpus import Corpus
    from unstale.facts.knowledge import Knowledge
    from unstale.project.settings import read_settings

    root = project_root(path.resolve() if path.is_dir() else path.parent.resolve())
    settings = read_settings(root)
    with Knowledge(
        root, Corpus([root / folder for folder in settings.corpus]), offline, progress
    ) as knowledge:
        yield Checker(knowledge, root, settings)
