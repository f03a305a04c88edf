"""Does a symbol exist, and since when? Its events along the ladder, or the nearest real names."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, pairwise

from msgspec import Struct

from unstale.base.errors import BadInput, Unfinished
from unstale.ecosystems.release import Ladder
from unstale.ecosystems.versions import numbers
from unstale.ladder.dating import Between, Exact, dated
from unstale.ladder.search import line_ends, midpoints, minor_lines
from unstale.surface.change import ChangeKind, classify
from unstale.surface.lookup import Index
from unstale.surface.moves import is_shelved
from unstale.surface.narrow import notes_of
from unstale.surface.nearest import closest, nearest_names
from unstale.surface.replacement import what_instead
from unstale.surface.source import Source, Unreadable
from unstale.surface.subject import Subject
from unstale.surface.symbol import Trial

_FEW_LINES, _MANY_LINES = 8, 60
_WHOLE_SURFACES = 8
_TYPED = re.compile(r"([\w$@./:~-]{1,300}?)(?:\(\{? ?([\w$]*)[^()]{0,20}\))?")


class Event(Struct, frozen=True):
    kind: ChangeKind
    when: Exact | Between
    replacement: Subject | None = None
    note: str = ""


class Life(Struct, frozen=True):
    ladder: Ladder
    subject: Subject | None
    """None for a name that no measured release has."""
    measured: tuple[str, ...]
    present: tuple[str, ...] = ()
    """The measured releases that have it."""
    events: tuple[Event, ...] = ()
    nearest: tuple[Subject, ...] = ()
    unmeasured: tuple[str, ...] = ()
    """The releases that were tried, and did not install or could not tell."""


def life_of(source: Source, ladder: Ladder, typed: str, thorough: bool) -> Life:
    """`thorough` measures every release, which only a stored history can afford."""
    if not (match := _TYPED.fullmatch(typed.strip())):
        raise BadInput(f"{typed!r} is not a symbol. Write a name such as iban, Flask.run or Client(proxies).")
    name, keyword = match[1].strip("."), match[2] or None
    lines = [[index] for index in range(len(ladder.releases))] if thorough else minor_lines(ladder)
    indexes, subject = [], None
    for index in _surfaces(
        source, ladder, _thinned(ladder, lines, len(lines) if thorough else _WHOLE_SURFACES // 2)
    ):
        indexes.append(index)
        # A copy kept for old code, such as `zod/v3`, is not what is asked about if there was an original.
        meant = sorted([*_meanings(name, keyword, index), *filter(None, [subject])], key=is_shelved)
        if (subject := next(iter(meant), None)) and (not is_shelved(subject) or ":" in name):
            break
    if not indexes:
        raise Unfinished(f"No release of {ladder.package} could be read. Try `unstale doctor`.")
    subject = subject or _guess(name, keyword, indexes[0])
    trials: dict[int, Trial] = {}
    for most in (len(lines),) if thorough else (_FEW_LINES, _MANY_LINES):
        if subject and not any(trial.present for trial in trials.values()):
            _scan(source, ladder, subject, _thinned(ladder, lines, most), trials)
    known = [
        (ladder.releases[at].version, trials[at]) for at in sorted(trials) if trials[at].present is not None
    ]
    measured, present = tuple(v for v, _ in known), tuple(v for v, trial in known if trial.present)
    unmeasured = tuple(ladder.releases[at].version for at in sorted(trials) if trials[at].present is None)
    if not subject or not present:
        return Life(
            ladder, None, measured, nearest=_nearest(name, keyword, indexes[0]), unmeasured=unmeasured
        )
    events = tuple(_events(source, ladder, subject, known))
    return Life(ladder, subject, measured, present, events, unmeasured=unmeasured)


def _thinned(ladder: Ladder, lines: list[list[int]], most: int) -> list[list[int]]:
    """About `most` lines spread over the ladder, and the newest line of each recent major version."""
    if len(lines) <= most:
        return lines

    def major(at: int) -> int:
        return numbers(ladder.package.ecosystem, ladder.releases[lines[at][0]].version)[0]

    kept = {round(step * (len(lines) - 1) / (most - 1)) for step in range(most)}
    kept.update([list(group)[-1] for _, group in groupby(range(len(lines)), major)][-most:])
    return [lines[at] for at in sorted(kept)]


def _surfaces(source: Source, ladder: Ladder, lines: Sequence[Sequence[int]]) -> Iterator[Index]:
    for line in reversed(lines):
        with suppress(Unreadable):
            yield source.index(ladder.releases[line[-1]].version)


def _spellings(name: str, keyword: str | None, modules: Sequence[str]) -> Iterator[Subject]:
    """As typed in full, then within each module, then without what may be an alias such as `z.` or `np.`."""
    parts = tuple(name.split("."))
    if ":" in name and (exact := Subject.parse(name)):
        yield Subject(exact.module, exact.names, keyword)
    for cut in range(len(parts), 0, -1):
        if (module := ".".join(parts[:cut])) in modules:
            yield Subject(module, parts[cut:], keyword)
    if modules and len(parts) > 1:
        yield (
            Subject(modules[0], parts[1:], keyword)
            if parts[0][0].islower() and len(parts[0]) <= 3
            else Subject(modules[0], parts, keyword)
        )
    for module in modules:
        yield Subject(module, parts, keyword)
    for module in modules[:1]:
        yield from (Subject(f"{module}{glue}{name}") for glue in "./")


def _meanings(name: str, keyword: str | None, index: Index) -> Iterator[Subject]:
    members = (s for path in index.symbols if path.endswith(f".{name}") and (s := Subject.parse(path)))
    shortest = sorted(
        members, key=lambda subject: (index.modules.index(subject.module), len(subject.path), subject.path)
    )
    for subject in (
        *_spellings(name, keyword, index.modules),
        *(Subject(s.module, s.names, keyword) for s in shortest),
    ):
        if Subject.parse(str(subject)) and index.trial(subject).present:
            yield subject


def _guess(name: str, keyword: str | None, index: Index) -> Subject | None:
    """For a name that no whole surface had: it may have lived between two of them."""
    if "/" in name and ":" not in name:
        return Subject.parse(f"{name}:")
    return next((s for s in _spellings(name, keyword, index.modules) if Subject.parse(str(s))), None)


def _scan(
    source: Source, ladder: Ladder, subject: Subject, lines: list[list[int]], trials: dict[int, Trial]
) -> None:
    def attempt(at: int) -> None:
        try:
            trials[at] = source.trials(ladder.releases[at].version, [subject], True)[subject]
        except Unreadable:
            trials[at] = Trial(None)

    while True:
        results = {at: _state(trial) for at, trial in trials.items()}
        if not (wanted := line_ends(lines, results) | midpoints(results)):
            return
        source.each(attempt, sorted(wanted))


def _state(trial: Trial) -> Hashable | None:
    """The trial of a keyword holds its function, whether the keyword is there or not."""
    if not trial.present or not (symbol := trial.symbol):
        return None if trial.present is None else (trial.present, False, False, False)
    return True, symbol.deprecated is not None, symbol.throws is not None, bool(symbol.asynchronous)


def _events(
    source: Source, ladder: Ladder, subject: Subject, known: list[tuple[str, Trial]]
) -> Iterator[Event]:
    for (low, old), (high, new) in pairwise(known):
        kind = classify(subject, old, new)
        if not kind or kind == "reordered":
            continue
        replacement, note = None, ""
        if kind in ("removed", "deprecated", "now-throws"):
            with suppress(Unreadable):
                notes, indexes = [*notes_of(new), *notes_of(old)], (source.index(low), source.index(high))
                replacement, note = what_instead(subject, notes, *indexes)
        yield Event(kind, dated(ladder, low, high), replacement, note)


def _nearest(name: str, keyword: str | None, index: Index) -> tuple[Subject, ...]:
    above = name if keyword else name.rpartition(".")[0]
    if above and (owner := next(_meanings(above, None, index), None)):
        names = owner.names if keyword else (*owner.names, name.rpartition(".")[2])
        return nearest_names(Subject(owner.module, names, keyword), index)
    exports = [
        Subject(module, (export,)) for module in index.modules for export in index.members(f"{module}:")[0]
    ]
    return closest(re.split(r"[.:/]", name)[-1], exports)
