"""Settles suspicions: tries each on the pinned version, dates it, and finds what to write instead."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

from msgspec.structs import replace

from unstale.base.errors import UnstaleError
from unstale.check.causes import Question, Verdict
from unstale.facts.knowledge import Knowledge
from unstale.ladder.dating import dated
from unstale.project.pins import Pin
from unstale.surface.change import ChangeKind
from unstale.surface.lookup import Index
from unstale.surface.moves import namesake, went_to_a_subclass
from unstale.surface.narrow import Interval, notes_of
from unstale.surface.nearest import nearest_names
from unstale.surface.replacement import what_instead
from unstale.surface.search import anchors_around, search
from unstale.surface.source import Source, Unreadable
from unstale.surface.subject import Subject
from unstale.surface.symbol import Trial

_MOST_SPELLINGS = 3


def settle(
    knowledge: Knowledge, pin: Pin, index: Index, questions: Collection[Question], faint: Collection[Subject]
) -> dict[Question, Verdict]:
    """Raises `UnstaleError` where the pinned version itself cannot be tried."""
    modules = sorted({subject.module for subject, _ in questions})
    source = knowledge.source(pin.package, pin.version, pin.registry, modules)
    found = _settle(source, pin, index, questions, faint)
    if source is not knowledge.stored(pin.package):
        return found
    # No listing has every module, or every name that Python can import. The release itself has to say.
    is_python = pin.package.ecosystem == "pypi"
    unlisted = [
        question
        for question, verdict in found.items()
        if verdict.kind == "removed" and not verdict.when and (is_python or not question[0].names)
    ]
    found |= dict.fromkeys(unlisted, Verdict())
    with suppress(UnstaleError):
        if unlisted:
            live = knowledge.live(knowledge.ladder(pin.package, pin.version, registry=pin.registry), modules)
            found |= _settle(live, pin, index, unlisted, faint)
    return found


def _settle(
    source: Source, pin: Pin, index: Index, questions: Collection[Question], faint: Collection[Subject]
) -> dict[Question, Verdict]:
    absent = [subject for subject, kind in questions if kind == "removed"]
    tried = source.trials(pin.version, absent, True) if absent else {}
    stubs = _stubs_among(source, pin, [subject for subject, kind in questions if kind == "deprecated"])
    seen: dict[Question, Trial] = {}
    really: dict[Question, Question | None] = {}
    for subject, kind in questions:
        trial = tried[subject] if kind == "removed" else index.trial(subject)
        found = _what_is_seen(trial) if kind == "removed" else kind
        if kind == "deprecated" and subject in stubs:
            trial, found = stubs[subject], "now-throws"
        really[subject, kind] = (subject, found) if found else None
        if found:
            seen[subject, found] = trial
    anchors, spellings = (
        anchors_around(source.at_hand(), pin.version),
        _spellings(index, [s for s, _ in seen]),
    )
    intervals, releases = search(source, pin.version, seen, anchors, spellings, faint)
    # A method that went is called. What is only read under its name is a column or a label.
    labels = {q for q, found in intervals.items() if q[0] in faint and _was_a_method(found)}
    verdicts = {
        question: replace(
            _verdict(source, index, question, trial, intervals.get(question), releases),
            by_typings=_rests_on_typings(index, question, trial, intervals.get(question)),
            namesake=namesake(question[0], index) if question[1] == "removed" else None,
        )
        for question, trial in seen.items()
    }
    return {
        question: verdicts[found] if found and found not in labels else Verdict()
        for question, found in really.items()
    }


def _was_a_method(interval: Interval) -> bool:
    symbol = interval.earlier.symbol if interval.earlier else None
    return symbol is not None and symbol.kind == "function"


def _stubs_among(source: Source, pin: Pin, deprecated: Collection[Subject]) -> dict[Subject, Trial]:
    """What reads as a warning in Python may turn out to raise when it is called."""
    names = [subject for subject in deprecated if subject.names and not subject.keyword]
    with suppress(Unreadable):
        tried = source.trials(pin.version, names, True) if names and pin.package.ecosystem == "pypi" else {}
        return {subject: trial for subject, trial in tried.items() if _what_is_seen(trial) == "now-throws"}
    return {}


def _spellings(index: Index, subjects: Collection[Subject]) -> dict[Subject, list[Subject]]:
    """A member or a keyword under each name of its class or function, the module that defines it first."""
    names: dict[str, list[Subject]] = defaultdict(list)
    for path in index.symbols if any(subject.owner for subject in subjects) else ():
        if "." not in path.partition(":")[2] and (export := Subject.parse(path)) and export.names:
            names[index.canonical(path)].append(export)
    found = {}
    for subject in subjects:
        head = index.find(Subject(subject.module, subject.names[:1])) if subject.owner else None
        others = names[index.canonical(head)] if isinstance(head, str) and "()" not in subject.path else []
        deepest = sorted(others, key=lambda other: -len(other.module))[:_MOST_SPELLINGS]
        spelled = [Subject(o.module, (*o.names, *subject.names[1:]), subject.keyword) for o in deepest]
        found[subject] = list(dict.fromkeys([subject, *spelled]))
    return found


def _what_is_seen(trial: Trial) -> ChangeKind | None:
    """A name that the surface does not list may yet be there, lazily, and warn or throw."""
    if trial.present is False:
        return "removed"
    if trial.symbol and trial.symbol.throws is not None:
        return "now-throws"
    return "deprecated" if trial.symbol and trial.symbol.deprecated is not None else None


def _rests_on_typings(index: Index, question: Question, trial: Trial, interval: Interval | None) -> bool:
    subject, kind = question
    module = index.symbols.get(f"{subject.module}:")
    if kind != "removed" or not module or not module.typed_apart:
        return False
    if not interval:
        return not trial.ran or subject.leaf[0].isupper()
    there = interval.reference if interval.kind == "added" else interval.earlier
    is_run = trial.ran and there is not None and there.ran
    return not is_run and (interval.kind == "added" or not subject.keyword)


def _verdict(
    source: Source, index: Index, question: Question, trial: Trial, interval: Interval | None, releases: int
) -> Verdict:
    subject, kind = question
    if _is_a_dependencys(source, interval) if interval else trial.accepted:
        return Verdict()
    was_there = interval is not None and interval.earlier is not None and bool(interval.earlier.present)
    if not interval or (kind != "removed" and not was_there):
        replacement, note = (
            what_instead(subject, notes_of(trial), index, index) if kind != "now-async" else (None, "")
        )
        nearest = nearest_names(subject, index) if kind == "removed" and not replacement else ()
        return Verdict(kind, None, replacement, note, nearest=nearest[:3], releases=releases, ran=trial.ran)
    when = dated(source.ladder, interval.before, interval.after)
    if interval.kind in ("added", "now-async"):
        return Verdict(interval.kind, when)
    old = index
    with suppress(Unreadable):
        old = source.index(interval.before)
    replacement, note = what_instead(interval.subject, [*notes_of(trial), *interval.notes], old, index)
    proven = (
        replacement is not None
        and interval.subject == subject
        and _is_the_same_object(subject, replacement, old, index)
    )
    in_a_subclass = kind == "removed" and went_to_a_subclass(subject, old, index)
    return Verdict(kind, when, replacement, note, proven, in_a_subclass=in_a_subclass)


def _is_a_dependencys(source: Source, interval: Interval) -> bool:
    """A top-level Python module also comes and goes with what a release depends on."""
    subject = interval.subject
    if subject.names or not subject.module.isidentifier() or source.ladder.package.ecosystem != "pypi":
        return False
    with suppress(Unreadable):
        return (
            subject.path
            not in source.index(interval.after if interval.kind == "added" else interval.before).symbols
        )
    return True


def _is_the_same_object(subject: Subject, replacement: Subject, old: Index, new: Index) -> bool:
    """Whether a real import gave one object under both names, which makes a rewrite safe."""
    if subject.keyword or not subject.names or not new.trial(replacement).ran:
        return False
    for index in (old, new):
        one, other = index.find(subject), index.find(replacement)
        if isinstance(one, str) and isinstance(other, str) and index.canonical(one) == index.canonical(other):
            return index.describe(one).ran and index.describe(other).ran
    return False
