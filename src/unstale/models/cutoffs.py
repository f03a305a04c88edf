"""Stated training cutoffs, which place the window of a model that has no measured boundary."""

import difflib
import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from unstale.base.errors import BadInput
from unstale.base.files import read_toml
from unstale.base.text import quoted

MAX_NAME_CHARACTERS = 300

_ROUTE = re.compile(r"^(?:.*/)?(?:[a-z_-]+[.:])*(?=[a-z])")
_SERVING = re.compile(r"(?:-v1(?::0)?|[-:@]latest|@default|:(?:free|nitro|floor)| \(copilot\))?(?:\[1m\])?$")
_EFFORT = re.compile(
    r"^((?:claude|opus|sonnet|haiku|fable|gpt)-.+?)(?:-(?:thinking|low|medium|high|xhigh))+$"
)
_DASHED_DATE = re.compile(r"\b(20\d\d)-(\d\d)-(\d\d)$")
_VERSION_FIRST = re.compile(r"^(\d+(?:-\d+)?)-(fable|opus|sonnet|haiku)\b")
_FLOATING = frozenset(
    {"auto", "best", "claude", "default", "fable", "gemini", "gpt", "haiku", "opus", "opusplan", "sonnet"}
)


class UnknownModel(BadInput):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} `--since DATE` works for any model.")
        self.cause = cause


class Model(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    cutoff: Annotated[str, Meta(pattern=r"^\d{4}-(0[1-9]|1[0-2])$")]
    """The month, as YYYY-MM."""
    source: str
    """The address of the page that states the cutoff."""
    aliases: tuple[str, ...] = ()
    """Other names of the same model, its dated snapshots among them."""


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1]
    model: tuple[Model, ...]


@cache
def models() -> tuple[Model, ...]:
    return read_toml(Path(__file__).with_name("cutoffs.toml"), _Table).model


def find_model(name: str) -> Model:
    """The model that a provider or router calls `name`. A near miss is suggested, never chosen."""
    if len(name) > MAX_NAME_CHARACTERS:
        raise BadInput(f"The model name is longer than the limit of {MAX_NAME_CHARACTERS} characters.")
    known = {_normalize(each): model for model in models() for each in (model.id, *model.aliases)}
    key = _normalize(name)
    if key in known:
        return known[key]
    ranked = difflib.get_close_matches(key, known, n=len(known), cutoff=0)
    newest = sorted(models(), key=lambda model: model.cutoff, reverse=True)
    family = [model.id for model in newest if key in model.id.split("-")]
    nearest = list(dict.fromkeys([*family, *(known[each].id for each in ranked)]))[:3]
    raise UnknownModel(
        f"No training cutoff is known for the model {quoted(name)}. "
        f"The nearest known ids are {', '.join(nearest)}."
    )


def is_floating(name: str) -> bool:
    """Whether it names a family or a tier, and so another model from month to month."""
    return bare_name(name) in _FLOATING


def bare_name(name: str) -> str:
    return name.strip().lower().removesuffix("[1m]")


def _normalize(name: str) -> str:
    """One spelling of a name, without the parts that only say where or how the model is served.

    Versions, sizes and dates stay, and so does Bedrock's `-v2`: each can name another model.
    """
    bare = _ROUTE.sub("", _SERVING.sub("", name.strip().lower()))
    words = "-".join(re.findall(r"\d+|[^\W\d_]+", bare))
    words = _EFFORT.sub(r"\1", words).removeprefix("claude-")
    return _VERSION_FIRST.sub(r"\2-\1", _DASHED_DATE.sub(r"\1\2\3", words))
