"""Code as HTML, lightly coloured, with the words marked in which it differs from its other form."""

import re
from difflib import SequenceMatcher
from itertools import groupby

from markupsafe import Markup, escape

_MOST_COMPARED = 400
_LEAST_ALIKE = 0.4
_TOKEN = re.compile(
    r"""(?P<note>(?:^|(?<=\s))(?://|\#\ |---\ ).*)"""
    r"""|(?P<text>"(?:[^"\\\n]|\\.){0,200}"|'(?:[^'\\\n]|\\.){0,200}')"""
    r"|(?P<word>(?<![.\w-])(?:import|from|export|default|const|let|function|return|async|await|new|class"
    r"|def|lambda|if|else|for|try|except|catch|throw|raise|assert|with|as)(?![\w:=-]))"
    r"|[\w$]+|\s+|.",
    re.MULTILINE,
)


def listing(code: str, other: str = "") -> Markup:
    tokens = list(_TOKEN.finditer(code))
    changed = _changed([token[0] for token in tokens], other)
    parts = []
    for is_changed, group in groupby(enumerate(tokens), lambda pair: pair[0] in changed):
        html = "".join(
            f'<span class="t-{t.lastgroup}">{escape(t[0])}</span>' if t.lastgroup else escape(t[0])
            for _, t in group
        )
        parts.append(f"<mark>{html}</mark>" if is_changed else html)
    return Markup("".join(parts))


def _changed(tokens: list[str], other: str) -> set[int]:
    """Nothing where the two have little in common, since marks everywhere point nowhere."""
    places = [place for place, token in enumerate(tokens) if not token.isspace()]
    theirs = [token[0] for token in _TOKEN.finditer(other) if not token[0].isspace()]
    if not theirs or max(len(places), len(theirs)) > _MOST_COMPARED:
        return set()
    matcher = SequenceMatcher(None, [tokens[place] for place in places], theirs, autojunk=False)
    if matcher.ratio() < _LEAST_ALIKE:
        return set()
    runs = [(low, high) for how, low, high, _, _ in matcher.get_opcodes() if how != "equal" and high > low]
    within = (place for low, high in runs for place in range(places[low], places[high - 1] + 1))
    return {place for place in within if "\n" not in tokens[place]}
