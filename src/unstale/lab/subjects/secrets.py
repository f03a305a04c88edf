"""Keeps keys out of records, messages and the sandbox, even when a subject echoes one."""

import os
import re
from itertools import groupby

from unstale.base.digest import digest
from unstale.base.text import without_credentials

HIDDEN = "<hidden>"

_NAMED = r"(?:key|token|secret|password|credential|auth)s?"
_SECRET_NAME = re.compile(rf"{_NAMED}(?![a-z])", re.IGNORECASE)
_IN_COMMAND = re.compile(
    rf"""((?:{_NAMED}['"]?\s?[=:]\s?|--[\w-]{{0,40}}{_NAMED}\s+|(?:Bearer|Basic)\s+)['"]?)([^\s'"$][^\s'"]*)"""
    r"""|\b(sk-[\w-]{16,})""",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"--?[a-z][a-z-]{0,30}|[|;&]+")
_NO_SECRET = re.compile(r".{0,7}|[a-z]{8,15}|\d+", re.DOTALL)
"""`AUTH_MODE=password` must not take a word out of an answer's code."""


def secrets(command: str = "") -> list[str]:
    """The values of variables that are named like keys, and the keys written out in a command."""
    named = (value for name, value in os.environ.items() if _SECRET_NAME.search(name))
    written = (match[2] or match[3] for match in _IN_COMMAND.finditer(command))
    return sorted(
        {value for value in (*named, *written) if not _NO_SECRET.fullmatch(value)}, key=len, reverse=True
    )


def hide(text: str, known: list[str]) -> str:
    """For answers, whose code may rightly say `key = "…"`: only known values are hidden."""
    for value in known:
        text = text.replace(value, HIDDEN)
    return text


def without_secrets(text: str) -> str:
    """For commands and errors."""
    return without_credentials(
        _IN_COMMAND.sub(lambda match: (match[1] or "") + HIDDEN, hide(text, secrets()))
    )


def outline(command: str) -> str:
    """What is recorded of a command. A key can stand anywhere, so only the model's value is kept."""
    words, kept = without_secrets(command).split(), []
    for before, word in zip(["", *words], words, strict=False):
        is_program = not before and re.fullmatch(r"[\w./-]+", word)
        is_model = before in ("--model", "-m") and re.fullmatch(r"[\w.:/-]{1,60}", word)
        kept.append(
            word.rpartition("/")[2] if is_program else word if is_model or _PLAIN.fullmatch(word) else "…"
        )
    return f"{' '.join(word for word, _ in groupby(kept))} #{digest(words)[:8]}"
