"""What to write in place of a subject. A name is given only if it exists, undeprecated, in that surface."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from unstale.base.text import is_distinctive, one_line
from unstale.surface.lookup import Index
from unstale.surface.subject import Subject
from unstale.surface.symbol import Symbol

_CUE = re.compile(
    r"(?<!not )(?<!n't )(?<!never )(?<!trying to )"
    r"\b(?:use|prefer|renamed(?: to)?|replaced (?:by|with)|superseded by|"
    r"in favou?r of|moved to|(?:switch|migrate) to)[:\s]+(?:the\s+)?(?:new\s+)?"
    r"(?P<open>\{@link(?:code)?\s+|(?::[\w:]+:)?[`'\"\[]*~?)(?P<name>\.?[A-Za-z_$@][\w$./:#@-]*)(?P<rest>.{0,40})",
    re.IGNORECASE,
)
_ANOTHER = re.compile(r"(?:\(\))?[`'\"}]*(?:,? or|,|,? and) (?:[`'\"{:]|[a-z]+(?:[A-Z(]|[._]\w))")
"""In "use deleteOne or deleteMany" neither alone is the replacement. Of two keywords, the first is."""
_AND_MORE = re.compile(r"followed by|conjunction|combin|(?:together|along) with|\bthen\b|, with\b|[=!]=")
_CAVEAT = re.compile(r"(?i)\bnote that\b|\bdiffer|\b(?:behaviou?r|default)\b.{0,20}\bchanged")
_EXAMPLE = re.compile(r"\bExamples?:.*", re.DOTALL)
"""What an example imports is where it starts from, and seldom the replacement."""
_SENTENCE_END = re.compile(r"(?<=[.!;])(?<!e\.g\.|i\.e\.)\s+(?=[A-Z`']|use |please )")
_IMPORT = re.compile(r"\bfrom ([\w.]+) import (\w+)")
_SHELVED = re.compile(r"(?:^|[./-])(?:v\d+|compat|legacy|deprecated|internals?|testing|mini)(?:$|[./])")
_SHORT_ALIAS = 3
_FEW_EXPORTS, _NEARLY_ALL = 3, 0.8
_LONGEST_NOTE = 160


def what_instead(
    subject: Subject, notes: Sequence[str], old: Index, new: Index
) -> tuple[Subject | None, str]:
    """The replacement, if one is certain, and what the package itself advises."""
    replacement = _named_in(notes, subject, new)
    if replacement and not _can_stand_in(subject, old.trial(subject).symbol, new.trial(replacement).symbol):
        replacement = None
    if not replacement and not new.trial(subject).present:
        replacement = _moved_to(subject, old, new)
    return replacement, _advice_in(notes, subject, old, new)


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


def _named_in(notes: Sequence[str], subject: Subject, index: Index) -> Subject | None:
    """The replacement that a deprecation note, a warning or an error names."""
    for note in notes:
        for token in _tokens(_EXAMPLE.sub("", note), first_will_do=bool(subject.keyword)):
            for candidate in _readings(token, subject, index):
                if _usable(candidate, index) and candidate != subject:
                    return candidate
    return None


def _advice_in(notes: Sequence[str], subject: Subject, old: Index, new: Index) -> str:
    """The first sentence in the notes that recommends something. The rest say only that it is gone.

    A note may be older than the release in hand. If it names what has since gone too, it is not repeated.
    """
    sentences = [part for note in notes for part in _SENTENCE_END.split(note)]
    for sentence, following in zip_longest(sentences, sentences[1:], fillvalue=""):
        if cue := _CUE.search(sentence) or _IMPORT.search(sentence) or re.search(r"\binstead\b", sentence):
            named = set(re.findall(r"[\w$]+", sentence)) - {subject.leaf, *subject.names}
            if any(is_distinctive(word) and word in old.names and word not in new.names for word in named):
                return ""
            text = (
                sentence if len(sentence) <= _LONGEST_NOTE or cue.re is not _CUE else sentence[cue.start() :]
            )
            text += f" {following}" * bool(_CAVEAT.search(following))
            text = re.sub(r"^\w*(?:Error|Warning): |\{@link(?:code)? ([^}]*)\}", r"\1", text)
            return one_line(text.rstrip(" .;"), _LONGEST_NOTE)
    return ""


def _moved_to(subject: Subject, old: Index, new: Index) -> Subject | None:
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


def _elsewhere(subject: Subject, index: Index) -> Iterator[Subject]:
    """The exports of its name that current code would import from other modules."""
    is_export = len(subject.names) == 1 and not subject.keyword and subject.leaf != "default"
    for module in index.modules if is_export else ():
        candidate = Subject(module, subject.names)
        if candidate.path not in index.symbols or is_shelved(candidate) or not _usable(candidate, index):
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


def _tokens(note: str, first_will_do: bool) -> Iterator[str]:
    """Only the first thing that a note recommends: what follows is often an aside or a part of it."""
    if imported := _IMPORT.findall(note):
        yield ".".join(imported[-1])
    elif cue := _CUE.search(note):
        name, rest = cue["name"].rstrip(".:-"), cue["rest"]
        rest = f":{rest}" if cue["open"] and cue["name"].endswith(":") else rest
        is_code = cue["open"] or re.search(r"[._]|[a-z][A-Z]", name) or re.match(r"\(|=| instead", rest)
        # `a(b).c`, `a(b=1)` and `b: 1` are advised as a whole, and in `x from y` the package is.
        is_part = re.match(
            r"\([^)]|\(\)\.\w|\[\w|<[^>]*>\[|(?:=|: ?)['\"]?\w"
            r"|(?:\(\))?[`'\"}]*(?: option| prop)? (?:from|in|of|on|with) (?!the future|a future)",
            rest,
        )
        sentence, *later = _SENTENCE_END.split(note[cue.end("name") :])
        is_whole = not (is_part or _AND_MORE.search(sentence) or any(map(_CAVEAT.search, later)))
        if is_code and is_whole and (first_will_do or not _ANOTHER.match(rest)):
            yield name.lstrip(".").replace("#", ".").replace(":", ".")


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
    if {old.kind, new.kind} in ({"type", "function"}, *[{"value", "function"}] * bool(subject.owner)):
        return False
    is_displaced = False
    if old.parameters and new.parameters and (first := old.parameters[0]).passed != "keyword":
        # In JavaScript, an option key may share a parameter's name.
        later = (each for each in new.parameters[1:] if first.passed == "either" or each.passed != "keyword")
        is_displaced = any(each.name == first.name for each in later)
    return {old.asynchronous, new.asynchronous} != {True, False} and not is_displaced


def _usable(candidate: Subject, index: Index) -> bool:
    symbol = index.trial(candidate).symbol if Subject.parse(str(candidate)) else None
    return symbol is not None and symbol.deprecated is None and symbol.throws is None


def _alike(old: Index, old_path: str, new: Index, new_path: str) -> bool:
    def traits(index: Index, path: str, symbol: Symbol) -> set[str]:
        return {*index.members(path)[0], *(parameter.name for parameter in symbol.parameters or ())}

    before, after = old.describe(old_path), new.describe(new_path)
    had, has = traits(old, old_path, before), traits(new, new_path, after)
    return before.kind == after.kind and bool(had) and len(had & has) * 2 > len(had)
