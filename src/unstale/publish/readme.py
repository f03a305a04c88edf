"""Puts the figures between a README's markers. Bytes outside them are never changed."""

import re
from pathlib import Path

from unstale.base.errors import BadInput

BEGIN, END = "<!-- unstale:figures:begin -->", "<!-- unstale:figures:end -->"

_MARKER_OR_EXAMPLE = re.compile(
    rb"^ {0,3}(`{3,}|~{3,})[^`\n]*\n.*?^ {0,3}\1"
    rb"|^(?:\xef\xbb\xbf)?[ \t]*<!--[ \t]*unstale:figures:(begin|end)[ \t]*-->[ \t]*(\r?\n|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)


def with_figures(content: bytes, block: str, path: Path) -> bytes | None:
    """None for a file that has no markers. Those in a code fence are only examples."""
    if b"unstale:figures:" not in content.lower():
        return None
    markers = [found for found in _MARKER_OR_EXAMPLE.finditer(content) if found[2]]
    if not markers:
        return None
    if [found[2].lower() for found in markers] != [b"begin", b"end"]:
        raise BadInput(
            f"The figures' markers in {path} are damaged. Leave one {BEGIN} followed by one {END}, "
            "each on a line of its own. The file was not changed."
        )
    begin, end = markers
    return content[: begin.end()] + f"\n{block}\n".encode().replace(b"\n", begin[3]) + content[end.start() :]
