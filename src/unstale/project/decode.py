"""Typed reading of YAML and of large TOML lockfiles, and the one message for a damaged lockfile."""

import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from unstale.base.errors import BadInput
from unstale.base.files import json_fault, read_text
from unstale.base.text import one_line, without_credentials

T = TypeVar("T")

MAX_YAML_DEPTH = 32
MAX_ALIASED_NODES = 100_000
_MORE_FILES = re.compile(r"(\n    \{ ?(?:url|file) = .*\},(?=\n))(?:\n    \{ ?(?:url|file) = .*\},(?=\n))+")


def damaged(path: Path, why: object) -> BadInput:
    reason = one_line(without_credentials(str(why))).rstrip(".")
    return BadInput(f"Cannot read {path}: {reason}. Restore the file, or lock the project again.")


def lock_text(path: Path) -> str:
    text = read_text(path)
    if not text.strip():
        raise damaged(path, "it is empty")
    return text


def json_lock(path: Path, text: str | msgspec.Raw, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise damaged(path, json_fault(text, error) if isinstance(text, str) else error) from error


def toml_lock(path: Path, shape: type[T]) -> T:
    """Lists of wheels are most of a lockfile and of its parsing time, so each keeps only its first.

    A failure is reported from the whole text, so that its line number is right.
    """
    text = lock_text(path)
    try:
        try:
            return msgspec.toml.decode(_MORE_FILES.sub(r"\1", text), type=shape)
        except msgspec.DecodeError:
            return msgspec.toml.decode(text, type=shape)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise damaged(path, error) from error


def decode_yaml(path: Path, text: str, shape: type[T]) -> T:
    """Every scalar stays a string, so `1.10` is not `1.1`. An empty value counts as absent."""
    import yaml

    try:
        return msgspec.convert(_build(text), shape)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{path}{line} is not valid YAML: {error.problem}. Repair or restore it.") from error
    except (yaml.YAMLError, ValueError, msgspec.ValidationError) as error:
        raise BadInput(f"Cannot read {path}: {one_line(str(error))}. Repair or restore it.") from error


def _build(text: str) -> Any:
    """Built from events: PyYAML's C composer overflows the stack on deep nesting and counts no aliases."""
    import yaml

    items: list[Any] = []
    above: list[tuple[list[Any], str | None, int]] = []
    anchors: dict[str | None, tuple[Any, int]] = {}
    aliased = 0
    for nodes, event in enumerate(yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))):
        if isinstance(event, yaml.ScalarEvent):
            items.append(event.value if event.value or event.style else None)
            anchors[event.anchor] = (items[-1], 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            above.append((items, event.anchor, nodes + aliased))
            items = []
            if len(above) > MAX_YAML_DEPTH:
                raise ValueError(f"it nests deeper than the limit of {MAX_YAML_DEPTH} levels")
        elif isinstance(event, yaml.CollectionEndEvent):
            value = _mapping(items) if isinstance(event, yaml.MappingEndEvent) else items
            items, anchor, start = above.pop()
            items.append(value)
            anchors[anchor] = (value, nodes + aliased - start)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise ValueError(f"the alias *{event.anchor} has no anchor")
            items.append(anchors[event.anchor][0])
            aliased += anchors[event.anchor][1]
            if aliased > MAX_ALIASED_NODES:
                raise ValueError(f"its aliases expand past the limit of {MAX_ALIASED_NODES:,} nodes")
    return (items[-1] if items else None) or {}


def _mapping(items: list[Any]) -> dict[str, Any]:
    pairs = zip(items[::2], items[1::2], strict=True)
    own = {key: value for key, value in pairs if isinstance(key, str) and value is not None}
    merged = own.pop("<<", [])
    for other in merged if isinstance(merged, list) else [merged]:
        own = other | own if isinstance(other, dict) else own
    return own
