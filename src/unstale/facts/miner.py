"""Mines a window: reads its two ends, tries what differs, and dates only what is asked for."""

from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from unstale.base.text import one_line
from unstale.facts.mined import Change, Mined
from unstale.ladder.dating import Between, Exact, dated
from unstale.surface.change import positional
from unstale.surface.confirm import Confirmed, confirm
from unstale.surface.lookup import Index
from unstale.surface.moves import namesake
from unstale.surface.narrow import Interval, narrow, notes_of
from unstale.surface.news import candidates, is_news
from unstale.surface.replacement import what_instead
from unstale.surface.source import Source, Unreadable
from unstale.surface.subject import Subject

_BOUNDARY_TRIES = 3
_BY_POSITION = 0.2
"""Few calls pass more than their first argument by position."""

Wanted = Callable[[Sequence[str], Subject], bool]
"""Given the package's top-level modules, whether a subject is kept however obscure it seems."""


def mine(source: Source, boundary: str, version: str, wanted: Wanted | None = None) -> Mined:
    ladder = source.ladder
    if ladder.key(boundary) == ladder.key(version):
        return Mined(version=version, boundary=boundary)
    asked = boundary
    boundary, _ = source.each(
        lambda tries: _first_readable(source, tries), [_stand_ins(source, boundary, version), [version]]
    )
    ahead = ladder.key(version) > ladder.key(boundary)
    low, high = (boundary, version) if ahead else (version, boundary)
    old, new = source.index(low), source.index(high)
    weights = candidates(
        source, low, high, ahead, lambda subject: bool(wanted and wanted(new.roots, subject))
    )
    when, is_python = dated(ladder, low, high), ladder.package.ecosystem == "pypi"
    changes = [
        _change(found, when, weights[found.subject], old, new, is_python)
        for found in confirm(source, list(weights), low, high)
        if (ahead or found.kind in ("added", "now-async", "now-sync")) and is_news(found, old, new, is_python)
    ]
    changes = _without_repeats(changes)
    return Mined(
        version=version,
        boundary=boundary,
        is_cut=ladder.key(boundary) > ladder.key(asked),
        ahead=ahead,
        imports=new.roots,
        changes=_checked(source, high, changes),
    )


def date_changes(source: Source, mined: Mined, ids: Collection[str]) -> Mined:
    """Bisects for the given changes. A note met on the way may name a replacement that the ends did not."""
    chosen = {
        c.id: c for c in mined.changes if c.id in ids and not c.narrowed and isinstance(c.when, Between)
    }
    if not chosen or not mined.boundary:
        return mined
    low, high = sorted((mined.version, mined.boundary), key=source.ladder.key)
    old, new, intervals = source.index(low), source.index(high), {}
    for change_id, change in chosen.items():
        assert isinstance(change.when, Between)
        subject = Subject.of(change.subject)
        ends = change.when.before, change.when.after
        reference = new.trial(subject)
        if change.kind == "reordered" and not reference.symbol:
            reference = source.trials(high, [subject], True)[subject]
        intervals[change_id] = Interval(subject, change.kind, change.runs, *ends, reference)
    narrow(source, list(intervals.values()))
    for change_id, interval in intervals.items():
        change = replace(
            chosen[change_id], when=dated(source.ladder, interval.before, interval.after), narrowed=True
        )
        if change.kind in ("removed", "now-throws") and not change.replacement:
            found, note = what_instead(interval.subject, interval.notes, old, new)
            change = replace(change, replacement=str(found) if found else None, note=change.note or note)
        chosen[change_id] = change
    checked = {change.id: change for change in _checked(source, high, list(chosen.values()), mined.changes)}
    return replace(mined, changes=tuple(checked.get(change.id, change) for change in mined.changes))


def _stand_ins(source: Source, boundary: str, version: str) -> list[str]:
    """A boundary is an estimate, so if it is broken a release just below it will do, or else one above."""
    ladder = source.ladder
    below = ladder.between(None, boundary).releases[::-1][:_BOUNDARY_TRIES]
    later = ladder.releases[ladder.count_up_to(boundary) :][:_BOUNDARY_TRIES]
    above = [release for release in later if ladder.key(release.version) < ladder.key(version)]
    return list(dict.fromkeys([boundary, *(release.version for release in (*below, *above))]))


def _first_readable(source: Source, versions: Sequence[str]) -> str:
    failures = []
    for version in versions:
        try:
            source.index(version)
        except Unreadable as failure:
            failures.append(failure)
        else:
            return version
    raise failures[0]


def _change(
    found: Confirmed, when: Exact | Between, weight: float, old: Index, new: Index, is_python: bool
) -> Change:
    symbol, replacement, note = found.new.symbol, None, ""
    if found.kind in ("removed", "deprecated", "now-throws"):
        notes = [*notes_of(found.new), *notes_of(found.old), *notes_of(old.trial(found.subject))]
        replacement, note = what_instead(found.subject, notes, old, new)
    elif found.kind == "added" and not found.subject.keyword and (listed := new.trial(found.subject).symbol):
        note = one_line(listed.summary, 100)
    if found.kind == "reordered" and symbol and found.old.symbol:
        weight *= _BY_POSITION if positional(symbol)[:1] == positional(found.old.symbol)[:1] else 1
    return Change(
        subject=str(found.subject),
        kind=found.kind,
        when=when,
        evidence="executed" if found.executed else "declared",
        weight=round(weight, 3),
        runs=found.runs,
        replacement=str(replacement) if replacement else None,
        note=note,
        namesake=namesake(found.subject, new) if found.kind == "removed" and not is_python else None,
        parameters=tuple(positional(symbol)) if symbol and found.kind == "reordered" else (),
    )


def _without_repeats(changes: Sequence[Change]) -> list[Change]:
    """A deprecated class speaks for its members and keywords."""
    whole = {change.subject for change in changes if change.kind in ("deprecated", "now-throws")}
    return [
        change
        for change in changes
        if not any(change.subject.startswith((f"{subject}.", f"{subject}(")) for subject in whole)
    ]


def _checked(
    source: Source, version: str, changes: Sequence[Change], known: Sequence[Change] = ()
) -> tuple[Change, ...]:
    """Drops each replacement that reading found, but that a run shows to be absent or deprecated."""
    index, settled = source.index(version), {change.replacement for change in known}
    named = {Subject.of(c.replacement) for c in changes if c.replacement and c.replacement not in settled}
    unsure = [subject for subject in named if not subject.keyword and not index.trial(subject).ran]
    is_python = source.ladder.package.ecosystem == "pypi"
    trials = source.trials(version, unsure, False) if unsure and is_python else {}
    refuted = {
        str(s)
        for s, trial in trials.items()
        if trial.present is False or (trial.symbol and trial.symbol.warns)
    }
    return tuple(
        replace(change, replacement=None) if change.replacement in refuted else change for change in changes
    )
