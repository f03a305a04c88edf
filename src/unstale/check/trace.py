"""Traces a clue to the subject that it means in a pinned package, and to the change behind it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from unstale.base.errors import UnstaleError
from unstale.check.causes import mined_cause, verdicts
from unstale.check.clues import Clue
from unstale.check.finding import Cause
from unstale.ecosystems.imports import is_within
from unstale.facts.knowledge import Knowledge
from unstale.project.pins import Pin
from unstale.surface.diff import nominate
from unstale.surface.lookup import Index
from unstale.surface.search import anchors_around
from unstale.surface.source import Unreadable
from unstale.surface.subject import Subject

_MOST_MEANINGS = 4
_MOST_SURFACES = 5


def traced(knowledge: Knowledge, pins: Sequence[Pin], clue: Clue, context: str, code: str) -> list[Cause]:
    """The first package's answer. One that cannot be read is noted, and the rest are still asked.

    `context` is the text around the clue, which may name the caller. `code` is that of the files at fault.
    """
    for pin in pins:
        try:
            if cause := _trace(knowledge, pin, clue, context, code):
                return [cause]
        except UnstaleError as error:
            knowledge.notes.append(f"{pin.package} {pin.version} could not be looked into: {error}")
    return []


def _trace(knowledge: Knowledge, pin: Pin, clue: Clue, context: str, code: str) -> Cause | None:
    """Only a dated change is an answer."""
    index = knowledge.surface(pin.package, pin.version, pin.registry, [clue.module] if clue.module else [])
    named = _named(clue, index, code)
    subjects = [subject for subject in named if Subject.parse(str(subject))][:_MOST_MEANINGS]
    if not subjects and not clue.module and not clue.owner:
        subjects = _changed_under_that_word(knowledge, pin, index, clue, context)
    settled = verdicts(knowledge, pin, index, [(subject, "removed") for subject in subjects])
    for subject in subjects:
        if (verdict := settled[subject, "removed"]).when:
            return mined_cause(pin, subject, verdict)
    return None


def _named(clue: Clue, index: Index, code: str) -> Iterator[Subject]:
    if module := clue.module:
        # The whole of a top-level module may be what went.
        if any(is_within(module, root) for root in index.roots) or (module.isidentifier() and not clue.name):
            yield Subject(module, (clue.name,) if clue.name else ())
        return
    if not clue.owner:
        return
    names, member = tuple(clue.owner.split(".")), (clue.name,) if clue.name else ()
    if clue.name and index.roots and _stands_for(clue.owner, index.roots[0], code):
        yield Subject(index.roots[0], member)
    if clue.name and f"{clue.owner}:" in index.symbols:
        yield Subject(clue.owner, member)
    seen = set()
    for module in index.modules:
        if isinstance(path := index.find(Subject(module, names)), str) and index.canonical(path) not in seen:
            seen.add(index.canonical(path))
            yield Subject(module, names + member, clue.keyword)


def _stands_for(variable: str, root: str, code: str) -> bool:
    """What a compiler makes of an import (`import_msw`, `msw_1`), or the name that the code imports it as.

    With no code to look at, an initial is taken for the package, as `z` is for zod.
    """
    own = re.sub(r"\W+", "_", root.rpartition("/")[2])
    if re.fullmatch(rf"(?i)(?:\w*_)?{own}(?:\d|_\w*)?", variable):
        return True
    if not code:
        return variable.lower() == own[0]
    name = rf"(?<![\w$]){re.escape(variable)}(?![\w$])"
    binds = rf"{name}(?:[\w\s,{{}}$]{{0,500}}\bfrom\s*|\s*=\s*require\()"
    return bool(re.search(rf"{binds}['\"]{re.escape(root)}['\"]", code))


def _changed_under_that_word(
    knowledge: Knowledge, pin: Pin, index: Index, clue: Clue, context: str
) -> list[Subject]:
    """For a message that gives a word and not whose it is: what differs under it from other releases."""
    source, word = knowledge.source(pin.package, pin.version, pin.registry), clue.name or clue.keyword
    around = set(re.findall(r"[\w$]+", context))
    for anchor in anchors_around(source.at_hand(), pin.version)[: 2 * _MOST_SURFACES]:
        with suppress(Unreadable):
            found = [
                s
                for s in nominate(source.index(anchor), index)
                if s.leaf == word and (s.keyword or not clue.keyword)
            ]
            if found:
                return sorted(found, key=lambda subject: subject.owner not in around)[:_MOST_MEANINGS]
    return []
