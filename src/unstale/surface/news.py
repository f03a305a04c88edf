"""Which of the differences between two surfaces are worth trying, and which true ones are no news."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from unstale.base.text import is_distinctive
from unstale.surface.change import positional
from unstale.surface.confirm import Confirmed
from unstale.surface.diff import nominate
from unstale.surface.lookup import Index
from unstale.surface.moves import went_to_a_subclass
from unstale.surface.prominence import prominences
from unstale.surface.source import Source
from unstale.surface.subject import Subject

MOST_BREAKS = 150
MOST_ADDITIONS = 40
_MOST_PLACES = 3
_INTERNAL = re.compile(r"(?i)\binternal (?:use only|implementation detail)")
_BUNDLE = re.compile(r"[./](?:min|umd|iife)(?:\.[cm]?js)?$")


def candidates(
    source: Source, low: str, high: str, ahead: bool, wanted: Callable[[Subject], bool]
) -> dict[Subject, float]:
    """The nominated subjects that are worth trying, each with its prominence."""
    ecosystem, old, new = source.ladder.package.ecosystem, source.index(low), source.index(high)
    if not (nominated := nominate(old, new)):
        return {}
    added = [subject for subject in nominated if not old.trial(subject).present]
    # Behind the boundary, a name that a later release drops is no news.
    others = [
        subject
        for subject in nominated
        if old.trial(subject).present and (ahead or (not subject.keyword and new.trial(subject).present))
    ]
    breaks = prominences(ecosystem, others, old, source.mentions(low)) if others else {}
    additions = prominences(ecosystem, added, new, source.mentions(high)) if added else {}
    # What a deprecation note recommends is what newer code is written with.
    notes = " ".join(symbol.deprecated for symbol in new.symbols.values() if symbol.deprecated)
    recommended = set(re.findall(r"\w+", notes))
    for subject in additions:
        if is_distinctive(subject.leaf):
            additions[subject] *= 2 if subject.leaf in recommended else 1
        elif ecosystem == "npm" and not subject.owner and subject.leaf in old.names:
            additions[subject] *= 0.1  # "No `parse` here" would be read as being about `.parse()`.
    kept: dict[Subject, float] = {}
    most_added = MOST_ADDITIONS if ahead else MOST_BREAKS
    for weights, sides, most in ((breaks, (old, new), MOST_BREAKS), (additions, (new, old), most_added)):
        best = sorted(weights, key=lambda subject: (not wanted(subject), -weights[subject], str(subject)))
        kept |= {subject: weights[subject] for subject in _varied(best, *sides, wanted)[:most]}
    return kept


def _varied(
    best: Sequence[Subject], index: Index, other: Index, wanted: Callable[[Subject], bool]
) -> list[Subject]:
    """An option of twenty methods, or an export of five modules, must not crowd out other changes."""
    places: Counter[tuple[str, object]] = Counter()
    varied = []
    for subject in best:
        export = index.canonical(subject.path), subject.path in other.symbols
        thing = bool(subject.keyword) if subject.owner else export
        places[subject.leaf, thing] += 1
        if places[subject.leaf, thing] <= (_MOST_PLACES if subject.owner else 1) or wanted(subject):
            varied.append(subject)
    return varied


def is_news(found: Confirmed, old: Index, new: Index, is_python: bool) -> bool:
    subject, symbol = found.subject, found.new.symbol
    modules = [index.symbols.get(f"{subject.module}:") for index in (old, new)]
    if not found.executed and any(module and module.typed_apart for module in modules):
        return False  # `@types` change on days of their own.
    if any(_INTERNAL.search(side.symbol.deprecated or "") for side in (found.old, found.new) if side.symbol):
        return False
    if subject.names == ("default",) and not subject.keyword and found.kind in ("added", "removed"):
        # Node makes up a default for CommonJS, which reading can only guess at and a bundler may not give.
        is_made_up = any(index.canonical(subject.path).endswith(":") for index in (old, new))
        return not is_made_up or (found.executed and found.kind == "removed")
    if found.kind == "removed" and went_to_a_subclass(subject, old, new):
        return False
    if found.kind == "removed" and is_python and symbol and subject.keyword in positional(symbol):
        return False  # It is passed by position now, and "removed" would have the argument left out.
    if found.kind == "now-async":
        return not re.fullmatch(r"define\w*Config", subject.leaf)  # Its result goes to a tool that awaits.
    if found.kind != "added" or not symbol:
        return True
    if len(subject.names) > 1 and _kind_of_owner(subject, old) != _kind_of_owner(subject, new):
        return False  # A function that is now declared as a class shows its instances' members as its own.
    if is_python:
        # A bare annotation often describes what has long worked, and a field repeats its keyword.
        return not (subject.owner and not subject.keyword and symbol.kind == "value" and not symbol.ran)
    # "`mergeMap` is new" would mislead where only one more module came to export it.
    elsewhere = (Subject(module, subject.names).path for module in old.modules if len(subject.names) == 1)
    same = (path for path in elsewhere if path in old.symbols and not subject.keyword)
    if any(path != subject.path and new.canonical(path) == new.canonical(subject.path) for path in same):
        return False
    offers = bool(subject.names or symbol.ran or new.members(subject.path)[0])
    return offers and not _BUNDLE.search(subject.module)


def _kind_of_owner(subject: Subject, index: Index) -> str | None:
    owner = index.trial(subject.parent).symbol
    return owner.kind if owner else None
