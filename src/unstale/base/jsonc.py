"""Reads JSON with comments and trailing commas, which is how editors let people write their settings."""

import json
import re
from pathlib import Path
from typing import Any

from unstale.base.errors import BadInput

_STRING = r'"(?:[^"\\\r\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)\*/|\A\ufeff)|/\*(?s:.*)")
_LAST_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[}}\]])")


def without_comments(text: str) -> str:
    """Comments and a byte order mark become spaces, so every position stays where it was."""
    return _COMMENT.sub(_blank, text)


def strict(text: str) -> str:
    """Plain JSON with every position where it was."""
    return _LAST_COMMA.sub(_blank, without_comments(text))


def read_object(text: str, path: Path) -> dict[str, Any]:
    """A file with nothing but space and comments has no keys."""
    try:
        value = json.loads(plain) if (plain := strict(text)).strip() else {}
    except json.JSONDecodeError as error:
        raise BadInput(f"{path}:{error.lineno} is not valid JSON: {error.msg.removesuffix(' at')}.") from None
    except (ValueError, RecursionError):
        raise BadInput(f"{path} nests too deeply, or holds too long a number, to be read.") from None
    if not isinstance(value, dict):
        raise BadInput(f"{path} does not hold a JSON object.")
    return value


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0]
