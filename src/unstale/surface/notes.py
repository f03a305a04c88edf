"""Reads what a deprecation note, a warning or an error recommends."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from unstale.base.text import is_distinctive, one_line
from unstale.surface.lookup import Index
from unstale.surface.subject import Subject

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
_LONGEST_NOTE = 160


def advice_in(notes: Sequence[str], subject: Subject, old: Index, new: Index) -> str:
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


def recommended(note: str, first_will_do: bool) -> Iterator[str]:
    """Only the first thing that a note recommends: what follows is often an aside or a part of it."""
    note = _EXAMPLE.sub("", note)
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
