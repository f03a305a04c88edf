"""Where a removed name has gone: to another module, or down to a subclass."""

import re
from collections.abc import Iterator, Sequence

from unstale.surface.lookup import Index
from unstale.surface.subject import Subject
from unstale.surface.symbol import Symbol

_SHELVED = re.compile(r"(?:^|[./-])(?:v\d+|compat|legacy|deprecated|internals?|testing|mini)(?:$|[./])")
_FEW_EXPORTS, _NEARLY_ALL = 3, 0.8


def moved_to(subject: Subject, old: Index, new: Index) -> Subject | None:
    """The same export under another module: it was there too, or it is new there and looks the same."""
    was = old.find(subject)
    if not isinstance(was, str):
        return None
    candidates = list(_elsewhere(subject, new))
    for candidate in candidates:
        earlier = old.find(candidate)
        if isinstance(earlier, str):
            if old.canonical(earlier) == old.canonical(was):
                return candidate
        elif earlier is False and _are_one(candidates, new) and _alike(old, was, new, candidate.path):
            return candidate
    return None


def namesake(subject: Subject, index: Index) -> str | None:
    """A module that exports the name of a removed export. It need not be the same thing."""
    others = [found for found in _elsewhere(subject, index) if found != subject]
    return others[0].module if _are_one(others, index) else None


def went_to_a_subclass(subject: Subject, old: Index, new: Index) -> bool:
    """Whether a removed member was only moved down, so that a value of the old type may well have it."""
    return bool((heirs := new.overriders(subject)) and heirs - old.overriders(subject))


def is_shelved(subject: Subject) -> bool:
    """Whether its module is kept for old code, or for the package's own use."""
    return bool(_SHELVED.search(subject.module))


def _elsewhere(subject: Subject, index: Index) -> Iterator[Subject]:
    """The exports of its name that current code would import from other modules."""
    is_export = len(subject.names) == 1 and not subject.keyword and subject.leaf != "default"
    for module in index.modules if is_export else ():
        candidate = Subject(module, subject.names)
        if candidate.path not in index.symbols or is_shelved(candidate) or not index.is_current(candidate):
            continue
        if not _is_a_build_of(module, subject.module, index):
            yield candidate


def _are_one(exports: Sequence[Subject], index: Index) -> bool:
    """A name that many modules define for themselves, as plug-ins do `setup`, shows no move."""
    return len({index.canonical(export.path) for export in exports}) == 1


def _is_a_build_of(module: str, original: str, index: Index) -> bool:
    """Whether a subpath repeats a whole module for some one purpose, as `react-dom/profiling` does."""
    if not module.startswith((f"{original}/", f"{original}.")) or "/" not in module:
        return False
    own, whole = (index.members(f"{name}:")[0] for name in (module, original))
    values = [name for name, path in whole.items() if index.describe(path).kind != "type"]
    return sum(name in own for name in values) > max(_FEW_EXPORTS, _NEARLY_ALL * len(values))


def _alike(old: Index, old_path: str, new: Index, new_path: str) -> bool:
    def traits(index: Index, path: str, symbol: Symbol) -> set[str]:
        return {*index.members(path)[0], *(parameter.name for parameter in symbol.parameters or ())}

    before, after = old.describe(old_path), new.describe(new_path)
    had, has = traits(old, old_path, before), traits(new, new_path, after)
    return before.kind == after.kind and bool(had) and len(had & has) * 2 > len(had)
