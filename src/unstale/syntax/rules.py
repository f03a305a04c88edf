"""A fact's `detect` rule: a pattern over chains, an ast-grep rule, or a plain pattern over the text."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct

from unstale.base.errors import BadInput
from unstale.base.text import one_line
from unstale.syntax.chains import Token, render
from unstale.syntax.grammars import GRAMMARS
from unstale.syntax.reference import Reference

_COMMENTS = r"/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)|^[ \t]*(?://|#(?= ))[^\n]*"
_STRINGS_OR_COMMENTS = rf"(?sm)\"[^\"\n]*\"|'[^'\n]*'|({_COMMENTS})"


class Rule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """How to recognise the stale form. Give one of `chain`, `rule` and `regex`."""

    chain: str = ""
    rule: dict[str, Any] = {}
    constraints: dict[str, Any] = {}
    utils: dict[str, Any] = {}
    regex: str = ""
    files: tuple[str, ...] = ()
    """Patterns of the file names that it applies to, in place of the code that imports the library."""
    fix: str | None = None
    """What to put in place of the match. It must turn the `stale` example into the `current` one."""

    def names_file(self, path: str) -> bool:
        return any(fnmatch(f"/{path}", f"*/{pattern}") for pattern in self.files)


class Match(Struct, frozen=True):
    start: int
    end: int
    fixed: str | None = None


def grammar(name: str) -> str | None:
    return GRAMMARS.get(PurePosixPath(name).suffix.lower())


def is_code(name: str) -> bool:
    return grammar(name) in ("python", "typescript", "tsx")


def matches(rule: Rule, name: str, source: str, references: Sequence[Reference]) -> list[Match]:
    """`references` are those of the library's own modules."""
    try:
        if rule.chain:
            found = _in_chains(rule, references)
        else:
            found = _in_text(rule, source) if rule.regex else _in_tree(rule, name, source)
        return list(dict.fromkeys(found))
    except BadInput:
        raise
    except Exception as error:  # ast-grep raises the base class for a malformed rule
        raise BadInput(f"`detect` is not a valid rule: {one_line(str(error))}") from None


def _in_chains(rule: Rule, references: Sequence[Reference]) -> Iterator[Match]:
    """A match stands at the last name that it covers."""
    pattern = re.compile(rule.chain)
    for text, tokens in _rendered(tuple(references)):
        for match in pattern.finditer(text):
            last = [token for token in tokens if token.offset < max(match.end(), 1)][-1]
            if not last.guarded:
                yield Match(last.place.start, last.place.end, rule.fix if last.renamable else None)


@lru_cache(maxsize=1)
def _rendered(references: tuple[Reference, ...]) -> list[tuple[str, list[Token]]]:
    """Once for all of a library's rules."""
    return [render(reference) for reference in references if not reference.guarded]


def _in_text(rule: Rule, source: str) -> Iterator[Match]:
    """Outside comments. A group named `at` narrows the match to the part that is stale."""
    pattern, text = re.compile(rule.regex, re.MULTILINE), _without_comments(source)
    for match in pattern.finditer(text):
        span = match.span("at" if "at" in pattern.groupindex else 0)
        yield Match(*span, None if rule.fix is None else match.expand(rule.fix))


@lru_cache(maxsize=1)
def _without_comments(source: str) -> str:
    return re.sub(
        _STRINGS_OR_COMMENTS, lambda found: re.sub(".", " ", found[0]) if found[1] else found[0], source
    )


def _in_tree(rule: Rule, name: str, source: str) -> Iterator[Match]:
    if not (language := grammar(name)):
        raise BadInput(f"{name} has no grammar, so `detect` needs a `regex`.")
    from ast_grep_py import SgRoot

    config: Any = {"rule": rule.rule, "constraints": rule.constraints, "utils": rule.utils}
    for node in SgRoot(source, language).root().find_all(config):
        yield Match(node.range().start.index, node.range().end.index, rule.fix)
