"""Text from packages and registries, made fit for a terminal or an agent's instructions."""

import re
from functools import cache

_ANSI = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]{0,500}(?:\x07|\x1b\\)"
_USERINFO = r"(?<=://)[^/\s]{1,2000}@"


def plain(text: str) -> str:
    """Without terminal escapes, or characters that do not print, other than line ends and tabs."""
    text = re.sub(_ANSI, "", text)
    if text.replace("\n", "").isprintable():
        return text
    return "".join(char for char in text if char.isprintable() or char in "\n\t")


def one_line(text: str, limit: int = 300) -> str:
    line = " ".join(plain(text[: limit * 20]).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def quoted(text: str, limit: int = 160) -> str:
    """A package's words as one code span, which no agent reads as markup, an import or our own."""
    return "`" + own_line(text, limit).replace("`", "'") + "`"


def without_credentials(text: str) -> str:
    return re.sub(_USERINFO, "", text)


def has_token_in_path(address: str) -> bool:
    """Whether a part of the path looks random, other than a UUID, by which some hosts name a feed."""
    parts = re.findall(r"(?<=/)[\w-]{16,}+(?=/|$)", address.partition("://")[2])
    return any(
        re.search("[a-z]", part) and re.search(r"[A-Z\d]", part) and part.count("-") < 3 for part in parts
    )


def host_of(address: str, with_port: bool = False) -> str:
    """Empty where that is unclear, as when a password has a `/` in it, which could be taken for the port."""
    found = re.match(r"\w+://([\w.-]+|\[[\w:.]+\])(:\d+)?(?:[/?#]|$)", without_credentials(address))
    return (found[1] + (found[2] or "") * with_port).lower() if found else ""


def words(source: bytes) -> set[bytes]:
    """The identifiers in a text, several times faster than a regular expression finds them."""
    return set(source.translate(_to_words()).split())


@cache
def _to_words() -> bytes:
    return bytes(byte if re.match(rb"[\w$]", bytes([byte])) else 32 for byte in range(256))


def is_distinctive(word: str) -> bool:
    """Whether meeting the word says much: `cacheTime` does, and `get` or `name` does not."""
    return bool(re.search(r"[a-z]_|[a-z][A-Z]", word))


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("cy") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def own_line(text: str, limit: int = 1000) -> str:
    """One line that cannot open or close a comment, and so cannot end the block."""
    return re.sub(r"(?<=<!-)-+|-+(?=->)", "", one_line(text, limit))
