"""Puts the figures between a README's markers. Bytes outside them are never changed."""

from pathlib import Path

from unstale.advise.markers import marker_pair


def with_figures(content: bytes, block: str, path: Path) -> bytes | None:
    """None for a file that has no markers."""
    if not (pair := marker_pair(content, path, "figures:")):
        return None
    before, after = content[: pair[0].end], content[pair[1].start :]
    newline = b"\r\n" if before.endswith(b"\r\n") else before[-1:]
    return before + f"\n{block}\n".encode().replace(b"\n", newline) + after
