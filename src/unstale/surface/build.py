"""Builds a whole history: reads surfaces along a ladder, and tries each change on both of its sides."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from unstale.base.digest import digest
from unstale.base.errors import Unfinished
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Release
from unstale.ladder.dating import Between, Exact, Method
from unstale.ladder.measure import refuse_too_many
from unstale.ladder.search import line_ends, lines_for, midpoints
from unstale.surface.change import ChangeKind
from unstale.surface.confirm import runnable
from unstale.surface.diff import nominate
from unstale.surface.history import History, StoredSource, Tried
from unstale.surface.live import LiveSource
from unstale.surface.source import Unreadable
from unstale.surface.subject import Subject
from unstale.surface.symbol import Symbol


class Summary(Struct, frozen=True):
    """What is told of a history. Hundreds of these fit in memory, where the histories would not."""

    method: Method
    first: str
    last: str
    steps: list[tuple[Exact | Between, list[tuple[Subject, ChangeKind]]]]
    unread: list[str]
    path: Path | None


def summarise(package: Package, history: History, path: Path | None) -> Summary:
    versions = [release.version for release in history.releases]
    steps = [
        (when, [(change.subject, change.kind) for change in found])
        for when, found in StoredSource(package, history).steps()
    ]
    unread = [versions[position] for position in history.unread]
    return Summary(history.method, versions[0], versions[-1], steps, unread, path)


def build_history(source: LiveSource, method: Method) -> History:
    ladder, versions = source.ladder, [release.version for release in source.ladder.releases]
    results, reasons = _read_along(source, method)
    measured = sorted(position for position, result in results.items() if result)
    if not measured:
        raise Unfinished(f"No release of {ladder.package} could be read. For one, {reasons[-1]}")
    known = set(measured)
    for low, high in pairwise(measured):
        if results[low] == results[high]:
            known.update(position for position in range(low, high) if position not in results)
    steps = [measured[0], *(high for low, high in pairwise(measured) if results[low] != results[high])]

    symbols: dict[str, list[tuple[int, Symbol | None]]] = defaultdict(list)
    previous: Mapping[str, Symbol] = {}
    for position in steps:
        index = source.read(versions[position])
        for path in previous.keys() | index.symbols.keys():
            if previous.get(path) != index.symbols.get(path):
                symbols[path].append((position, index.symbols.get(path)))
        previous = index.symbols

    changed = [pair for pair in pairwise(measured) if results[pair[0]] != results[pair[1]]]
    tried: dict[str, list[Tried]] = defaultdict(list)
    # Each pair holds two surfaces in memory, so no more are begun than can be worked on.
    for found in source.rig.each(
        lambda pair: _try_changes(source, pair), changed, f"trying {ladder.package}", source.rig.capacity()
    ):
        for subject, run in found:
            tried[subject].append(run)
    names = {parsed.leaf for path in symbols if (parsed := Subject.parse(path))}
    counts = [source.mentions(versions[position]) for position in (measured[0], measured[-1])]
    return History(
        method=method,
        releases=tuple(Release(release.version, release.date, release.yanked) for release in ladder.releases),
        unread=tuple(position for position in range(len(versions)) if position not in known),
        roots=index.roots,
        symbols=dict(symbols),
        tried=dict(tried),
        mentions={name: most for name in names if (most := max(count.get(name, 0) for count in counts))},
    )


def _read_along(source: LiveSource, method: Method) -> tuple[dict[int, str | None], list[str]]:
    """Each rung's surface is kept only as a digest here; the cache has it when it is needed again."""
    lines, reasons = lines_for(source.ladder, method), []
    results: dict[int, str | None] = {}

    def read(position: int) -> None:
        try:
            results[position] = digest(source.read(source.ladder.releases[position].version).symbols)
        except Unreadable as reason:
            results[position] = None
            reasons.append(str(reason))

    while wanted := line_ends(lines, results) | midpoints(results):
        refuse_too_many(source.ladder, len(wanted))
        source.rig.each(read, sorted(wanted), f"reading {source.ladder.package}")
    return results, reasons


def _try_changes(source: LiveSource, pair: tuple[int, int]) -> list[tuple[str, Tried]]:
    versions = [source.ladder.releases[position].version for position in pair]
    old, new = (source.read(version) for version in versions)
    subjects, found = runnable(source, nominate(old, new), old, new), []
    for position, version, index in zip(pair, versions, (old, new), strict=True):
        try:
            trials = source.trials(version, subjects, False)
        except Unreadable:
            continue
        for subject, trial in trials.items():
            read = index.trial(subject).present
            # In Python, an absence that a run does not bear out is not believed.
            is_doubted = read is False and source.ladder.package.ecosystem == "pypi"
            if trial.ran and (trial.present is not None or is_doubted):
                found.append((str(subject), Tried(position, read, trial)))
    return found
