"""Keeps other people's text as text. Of Markdown, a fact's sentence has code spans and nothing else."""

import re
from collections.abc import Iterator

from markupsafe import Markup, escape

from unstale.base.text import one_line, without_credentials

_LONGEST_LINE = 4000
_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_MARKDOWN = re.compile(r"[\\`*\[\]<&~|]|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]|(?<=\d)[.)](?= )")
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WEB = re.compile(r"https?://[A-Za-z0-9][^\s<>\"'\\`]*", re.ASCII)


def _parts(sentence: str) -> Iterator[tuple[str, str, str]]:
    """Prose, then the backticks and the code that follow it."""
    pieces = [*_SPAN.split(one_line(sentence, _LONGEST_LINE)), "", ""]
    return zip(pieces[0::3], pieces[1::3], pieces[2::3], strict=True)


def prose(sentence: str) -> Markup:
    """As HTML."""
    return Markup().join(
        escape(text) + (Markup("<code>%s</code>") % code.strip() if code else "")
        for text, _, code in _parts(sentence)
    )


def unmarked(sentence: str) -> str:
    return "".join(text + code for text, _, code in _parts(sentence))


def markdown(sentence: str) -> str:
    """One line of Markdown in which nothing but a code span has any effect."""
    return "".join(_escaped(text) + ticks + code + ticks for text, ticks, code in _parts(sentence))


def _escaped(text: str) -> str:
    def shield(match: re.Match[str]) -> str:
        is_full_stop = match[0] in ".)" and not text[: match.start()].isdigit()
        return match[0] if is_full_stop else f"\\{match[0]}"

    return _MARKDOWN.sub(shield, text)


def visible(text: str) -> str:
    """Control characters, and those that reorder what is around them, become a mark that shows."""
    return _UNSEEN.sub("\ufffd", text.replace("\r\n", "\n"))


def web_address(source: str) -> str:
    """Empty unless it is a plain http or https address, which is all that is ever linked."""
    address = without_credentials(source.strip())
    return address if address.isascii() and address.isprintable() and _WEB.fullmatch(address) else ""
