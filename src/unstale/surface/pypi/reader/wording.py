"""What the words of a warning, an error or a docstring say about an API."""

from __future__ import annotations

import re
from inspect import cleandoc

_LONGEST_NOTE, _LONGEST_SUMMARY = 400, 100
_GOING = re.compile(r"deprecat|\b(removed|removal|renamed|moved|obsolete|superseded)\b", re.I)
_GONE = re.compile(
    r"\b(removed|renamed|moved|replaced (by|with)|expired)\b"
    r"|no longer|not? \w+ any ?more|has been deprecated",
    re.I,
)
_NOT_GOING = re.compile(r"\b(beta|experimental|preview|provisional)\b", re.I)
_ONLY_A_PART = re.compile(
    r"\b(keywords?|parameters?|arguments?|args?|kwargs?|options?|passing|support(ing)? for|behaviou?rs?"
    r"|default|positional(ly)?|inputs?|subclassing|returning|calling (this )?\S+ (with|on|without))\b",
    re.I,
)
_ONLY_A_USE = re.compile(r"^(if|when)\b|deprecated (to|when|if|unless|for (?!removal))\b", re.I)
_ADVICE = re.compile(r"(^|\. )((please )?use|will be removed|renamed|moved|replaced)\b|instead(?! of)", re.I)
_THIS = r"[Tt]his (?:function|method|class|module|package|property|attribute|alias|decorator|mixin)"
_SPURNED = re.compile(r"no longer|no effect|ignored|unused|instead", re.I)
_FIRST_SECTION = re.compile(
    r"^(\w[\w ]*\n[-=]{3,}|:(param|arg|return|rtype)|(Args|Arguments|Returns):)", re.M
)
_DIRECTIVE = re.compile(r"^\.\. deprecated::[ \t]*(?:v?\d[\w.]*)?(.*(?:\n+[ \t]+.*)*)", re.M)


def one_line(text: str, longest: int = _LONGEST_NOTE) -> str:
    """Without addresses of objects, which differ from run to run."""
    text = re.sub(r" at 0x[0-9a-f]+", "", " ".join(text.split())).encode(errors="replace").decode()
    return text if len(text) <= longest else text[: longest - 3].rstrip() + "..."


def error_line(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:
        text = ""
    text = re.sub(r" \((/[^()]*|unknown location)\)$", "", text)
    return one_line(f"{type(error).__name__}: {text}" if text else type(error).__name__)


def is_deprecation(category: str, message: str) -> bool:
    """`FutureWarning` also announces new defaults, and some mark a beta with a `DeprecationWarning`."""
    if _GOING.search(message):
        return "deprecat" in message.lower() or bool(re.search("Deprecat|Future|Remov", category))
    return bool(re.search("Deprecat|RemovedIn", category)) and not _NOT_GOING.search(f"{category} {message}")


def says_gone(message: str) -> bool:
    return bool(_GONE.search(message))


def is_about_the_whole(note: str, name: str) -> bool:
    """False for a note on one argument or one use, whose first clause speaks of that and not of `name`."""
    clause = re.split(r"deprecated|\.\s|[;,]", note, maxsplit=1, flags=re.I)[0]
    return not _ONLY_A_PART.search(re.sub(rf"\b{re.escape(name)}\b", "", clause))


def says_going(message: str, name: str) -> bool:
    """Whether one sentence both names it and speaks against it."""
    about_it = (sentence for sentence in re.split(r"\.\s", message) if mentions(sentence, name))
    return any(_GOING.search(sentence) or _SPURNED.search(sentence) for sentence in about_it)


def mentions(message: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", message))


def documented_deprecation(doc: str, name: str) -> str | None:
    """A `.. deprecated::` that is neither indented under something nor inside a later section."""
    if ".. deprecated::" not in doc:
        return None
    doc = cleandoc(doc if doc.startswith(("\n", " ")) or not doc.startswith("..") else f"\n{doc}")
    match = _DIRECTIVE.search(_FIRST_SECTION.split(doc, maxsplit=1)[0])
    if not match:
        return None
    note = one_line(re.sub(r":(?:\w+:)+`[~.!]*", "`", match[1]))
    return note if is_about_the_whole(note, name) and _retires(note, name) else None


def _retires(note: str, name: str) -> bool:
    """No code backs a docstring, and the directive is often about one behaviour. So the words must tell."""
    sentences = re.split(r"\.\s", note)
    going = re.match(r"(.*?) (?:is|are|was|has been) deprecated", sentences[0])
    is_another = going and not (mentions(going[1], name) or re.search(rf"{_THIS}|^(This|It)$", going[1]))
    if is_another or _ONLY_A_USE.search(sentences[0]):
        return False
    about_it = " ".join(each for each in sentences if mentions(each, name) or re.search(_THIS, each))
    return not note or bool(_ADVICE.search(note) or _GOING.search(about_it)) or "legacy" in about_it


def summary(doc: str, name: str) -> str:
    """The first sentence, after the signature with which a compiled function's docstring begins."""
    for paragraph in re.split(r"\n\s*\n", doc[:1000].strip()):
        text = " ".join(re.sub(r"^\s*[-=~*]{3,}\s*$", "", paragraph, flags=re.M).split())
        if text and text != name and not re.match(r"[\w.]+\(|\.\. |!!! |:\w+", text):
            return one_line(re.split(r"(?<=[a-z)`]\.)\s+(?=[A-Z])", text, maxsplit=1)[0], _LONGEST_SUMMARY)
    return ""
