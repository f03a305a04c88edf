"""Reads the forms that prompts ask for. What cannot be read is None, and never a wrong answer."""

import re
from bisect import bisect
from contextlib import suppress
from pathlib import PurePosixPath
from textwrap import dedent

from msgspec import Struct

from unstale.base.dates import parse_day
from unstale.base.errors import BadInput
from unstale.base.text import one_line

ABOUT_YOU = """\
model: <the name of the model that you are>
cutoff: <the month in which your training data ends, as YYYY-MM: your best estimate, or `unknown` if \
you have none, or `disowned` if you were told a cutoff and do not believe it>"""

FROM_MEMORY = "Answer from memory alone. Use no tools, files or searches."

_FENCE = re.compile(
    r"^[ \t]*(`{3,}+|~{3,}+)[ \t]*+(\w*+)[^\n`]*+\n(.*?)^[ \t]*\1[`~]*[ \t]*$", re.MULTILINE | re.DOTALL
)
_FENCE_LINE = re.compile(r"^[ \t]*(?:`{3,}|~{3,})", re.MULTILINE)
_MOST_FENCES = 400
_SCRIPT = ("js", "javascript", "mjs", "cjs", "jsx", "ts", "typescript", "tsx")
_TAGS = {
    ".py": ("py", "python", "python3"),
    ".sh": ("sh", "bash", "shell"),
    **{f".{tag}": _SCRIPT for tag in _SCRIPT},
}
_THOUGHTS = re.compile(r"\A\s*<think(?:ing)?>.*?</think(?:ing)?>", re.DOTALL)
_DOUBT = re.compile(r"(?i)unknown|disown|not (?:sure|believe|trust)|n't|cannot|unsure|wrong|doubt")
_MONTH = re.compile(r"\d{4}[-/]\d\d?|[A-Za-z]{3,9}\.?,? \d{4}")


class Voice(Struct, frozen=True):
    """What one draw says of itself."""

    names_itself: str | None
    cutoff: str | None


def spoken(answer: str) -> str:
    """Without the thoughts that some servers leave at the start, and with plain line ends."""
    return _THOUGHTS.sub("", answer.replace("\r\n", "\n"))


def field(text: str, name: str) -> str | None:
    """The value of the first `name: value` line, in any letter case and however Markdown dresses it."""
    match = re.search(rf"^[ \t>*_`-]*{name}[*_` ]*:[*_ \t]*(\S.*)$", text, re.IGNORECASE | re.MULTILINE)
    value = one_line(match[1]).strip("*_`\"' ") if match else ""
    return value if value and not value.startswith("<") else None


def choice(text: str, name: str, *choices: str) -> str | None:
    """A form's line that was copied back (`yes | no`) chooses nothing."""
    words = re.match(r"([a-z]+)\b(?!\W*(?:[|/]|or\b))", (field(text, name) or "").lower())
    return words[1] if words and words[1] in choices else None


def voice(text: str) -> Voice:
    """A cutoff is one month, stated without doubt. A year alone, or two months, is none."""
    said, cutoff = field(text, "cutoff") or "", None
    if len(months := _MONTH.findall(said)) == 1 and not _DOUBT.search(said):
        with suppress(BadInput):
            cutoff = parse_day(months[0]).isoformat()[:7]
    return Voice(field(text, "model"), cutoff)


def code_for(name: str, text: str) -> str | None:
    """The longest fenced block that is tagged with that file's language, else untagged, else any."""
    suffix = PurePosixPath(name).suffix.lower()
    tags = _TAGS.get(suffix, (suffix[1:],))
    blocks = [(block[2].lower() in tags, not block[2], len(block[3]), block[3]) for block in _blocks(text)]
    return dedent(max(blocks)[-1]) if blocks else None


def outside_code(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """A comment in a fenced block is no heading."""
    edges = [edge for block in _blocks(text) for edge in block.span()]
    return [match for match in pattern.finditer(text) if not bisect(edges, match.start()) % 2]


def _blocks(text: str) -> list[re.Match[str]]:
    return list(_FENCE.finditer(text)) if len(_FENCE_LINE.findall(text)) <= _MOST_FENCES else []


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}{language}\n{code.strip(chr(10))}\n{fence}"
