"""Keeps keys out of records, messages and the sandbox, even when a subject echoes one."""

import os
import re

from unstale.base.text import without_credentials

HIDDEN = "<hidden>"

_SECRET_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?|AUTH)(?![A-Z])", re.IGNORECASE)
_IN_COMMAND = re.compile(
    r"""((?:[\w-]{0,40}(?:key|token|secret|password)['"]?\s?[=:]\s?|--[\w-]{0,40}(?:key|token|secret|password)\s+"""
    r"""|Bearer\s+)['"]?)([^\s'"$][^\s'"]*)|\b(sk-[\w-]{16,})""",
    re.IGNORECASE,
)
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
