"""What to write in place of a subject. A name is given only if it exists, undeprecated, in that surface."""

from collections.abc import Iterator, Sequence

from unstale.surface.lookup import Index
from unstale.surface.moves import moved_to
from unstale.surface.notes import advice_in, recommended
from unstale.surface.subject import Subject
from unstale.surface.symbol import Symbol

_SHORT_ALIAS = 3


def what_instead(
    subject: Subject, notes: Sequence[str], old: Index, new: Index
) -> tuple[Subject | None, str]:
    """The replacement, if one is certain, and what the package itself advises."""
    replacement = _named_in(notes, subject, new)
    if replacement and not _can_stand_in(subject, old.trial(subject).symbol, new.trial(replacement).symbol):
        replacement = None
    if not replacement and not new.trial(subject).present:
        replacement = moved_to(subject, old, new)
    return replacement, advice_in(notes, subject, old, new)


def _named_in(notes: Sequence[str], subject: Subject, index: Index) -> Subject | None:
    """The replacement that a deprecation note, a warning or an error names."""
    for note in notes:
        for token in recommended(note, first_will_do=bool(subject.keyword)):
            for candidate in _readings(token, subject, index):
                if index.is_current(candidate) and candidate != subject:
                    return candidate
    return None


def _readings(token: str, subject: Subject, index: Index) -> Iterator[Subject]:
    """Nearest first: a keyword of the same function, a member of the same class, then further out."""
    parts = tuple(token.split("."))
    if subject.keyword:
        if len(parts) == 1:
            yield Subject(subject.module, subject.names, token)
        return
    if f"{token}:" in index.symbols and not subject.names:
        yield Subject(token)
    for cut in range(len(parts) - 1, 0, -1):
        if f"{'.'.join(parts[:cut])}:" in index.symbols:
            yield Subject(".".join(parts[:cut]), parts[cut:])
    if len(subject.names) > 1 and (len(parts) == 1 or (len(parts) == 2 and parts[0] in ("self", "this"))):
        yield Subject(subject.module, (*subject.names[:-1], parts[-1]))
    for module in (subject.module, *index.roots[:1]):
        yield Subject(module, parts)
    root = next(iter(index.roots), subject.module)
    # `np.` and `z.` stand for the package; `os.` and `re.` start with other letters.
    if len(parts) > 1 and len(parts[0]) <= _SHORT_ALIAS and parts[0][0].lower() == root.lstrip("@")[0]:
        yield from _readings(".".join((root, *parts[1:])), subject, index) if parts[0] != root else ()


def _can_stand_in(subject: Subject, old: Symbol | None, new: Symbol | None) -> bool:
    """Advice may point to what is used in another way: no call, an await, or other arguments first."""
    if not old or not new or subject.keyword:
        return True
    kinds = {old.kind, new.kind}
    if kinds == {"type", "function"} or (subject.owner and kinds == {"value", "function"}):
        return False
    is_displaced = False
    if old.parameters and new.parameters and (first := old.parameters[0]).passed != "keyword":
        # In JavaScript, an option key may share a parameter's name.
        later = (each for each in new.parameters[1:] if first.passed == "either" or each.passed != "keyword")
        is_displaced = any(each.name == first.name for each in later)
    return {old.asynchronous, new.asynchronous} != {True, False} and not is_displaced
