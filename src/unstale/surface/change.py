"""What two trials of one subject say has changed. Diffs, dates and histories all ask this."""

from typing import Literal

from unstale.surface.subject import Subject
from unstale.surface.symbol import Symbol, Trial

ChangeKind = Literal["removed", "added", "now-throws", "now-async", "now-sync", "reordered", "deprecated"]


def classify(subject: Subject, old: Trial, new: Trial) -> ChangeKind | None:
    """The gravest change, or None where there is none or a side cannot be told."""
    if old.present is None or new.present is None:
        return None
    if old.present != new.present:
        if any(side.symbol and side.symbol.throws is not None for side in (old, new)):
            return None
        return "removed" if old.present else "added"
    before, after = old.symbol, new.symbol
    if not before or not after:
        return None
    if not subject.keyword:
        if before.throws is None and after.throws is not None:
            return "now-throws"
        if {before.asynchronous, after.asynchronous} == {True, False}:
            return "now-async" if after.asynchronous else "now-sync"
    if before.deprecated is None and after.deprecated is not None:
        return "deprecated"
    return "reordered" if not subject.keyword and _reordered(before, after) else None


def has_come(kind: ChangeKind, trial: Trial, after: Trial) -> bool | None:
    """Whether a rung shows the change, given the trial of one that does."""
    if trial.present is None:
        return False if kind == "removed" and trial.accepted else None
    if kind in ("removed", "added"):
        # A name is often left as a stub that throws, long before it is deleted.
        works = trial.present and not (trial.symbol and trial.symbol.throws is not None)
        return works == (kind == "added")
    if not trial.symbol:
        return False
    if kind == "deprecated":
        return trial.symbol.deprecated is not None
    if kind == "now-throws":
        return trial.symbol.throws is not None
    if kind == "reordered":
        if not after.symbol or not (trial.symbol.parameters or _takes_nothing(trial.symbol)):
            return None
        return not _reordered(trial.symbol, after.symbol, in_any_overload=True)
    return None if trial.symbol.asynchronous is None else trial.symbol.asynchronous == (kind == "now-async")


def _takes_nothing(symbol: Symbol) -> bool:
    """As opposed to a wrapper that takes `*args, **kwargs`, and so shows no order."""
    return symbol.parameters == () and not symbol.any_keyword


def positional(symbol: Symbol) -> list[str]:
    return [parameter.name for parameter in symbol.parameters or () if parameter.passed != "keyword"]


def _reordered(before: Symbol, after: Symbol, in_any_overload: bool = False) -> bool:
    """Whether a parameter that is still there can no longer be passed in its old place.

    `key|options` is a place on which overloads disagree. That is too weak to claim a change, but a
    release that keeps the old order in one overload does not have the change yet.
    """
    old, new = ([name.split("|") for name in positional(symbol)] for symbol in (before, after))
    kept = {name for names in new for name in names}
    # An option key is no parameter, even if a parameter had its name.
    if any(parameter.passed == "either" for parameter in before.parameters or ()):
        kept.update(parameter.name for parameter in after.parameters or ())
    for place, names in enumerate(old[:3]):
        now = new[place] if place < len(new) else []
        if any(name.startswith("...") for name in (*names, *now)):
            return False
        is_plain = len(names) == 1 and len(now) <= 1
        if (is_plain or in_any_overload) and any(name in kept and name not in now for name in names):
            return True
    return False
