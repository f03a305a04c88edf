"""The modules that a file may import, found without parsing it. Comments and strings may add a few."""

import re

_PYTHON = (
    r"(?m)(?:^|[;:\r])[ \t\f]*+(?:from\b((?:[\w. \t]|\\\r?\n){1,500}?)\bimport\b"
    r"|import\b((?:[\w., \t]|\\\r?\n)+))"
)
_GAP = r"(?:[\s(]|/\*.{0,300}?\*/|//[^\n]{0,300}\n){0,200}+"
_SCRIPT = rf"""(?s)(?:from|import|require){_GAP}["'`]([\w@][^"'`\n]{{0,500}})"""


def likely_modules(source: str, is_python: bool) -> set[str]:
    if not is_python:
        return set(re.findall(_SCRIPT, source))
    listed = (part for one, several in re.findall(_PYTHON, source) for part in (one or several).split(","))
    return {name for part in listed if (name := re.sub(r"\bas\b(?s:.*)|[\s\\]", "", part))[:1] not in "."}
