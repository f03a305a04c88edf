"""Puts one entry into a configuration's text, and takes it out. What a person wrote or changed stays."""

import json
import re
from pathlib import Path
from typing import Any

from unstale.advise.installed import Added
from unstale.base.errors import BadInput
from unstale.base.jsonc import read_object, strict
from unstale.serve.install import jsontext, tomltext
from unstale.serve.install.entries import Entry
from unstale.serve.install.jsontext import Step

_RUNS_HOOK = re.compile(r"\bunstale(?:\.exe)?\W{1,5}hook\b")


def has_entry(text: str, path: Path, entry: Entry) -> bool:
    """Whether it is there in any form, such as a hook that someone wrote by hand."""
    depth, value = _descend(_parse(text, path), path, entry)
    return depth == len(entry.keys) and (not entry.is_item or bool(_RUNS_HOOK.search(json.dumps(value))))


def with_entry(text: str, path: Path, entry: Entry) -> tuple[str, Added]:
    if path.suffix == ".toml":
        return tomltext.append(text, path, entry.keys, entry.value), Added()
    data, was_blank = _parse(text, path), not strict(text).strip()
    depth, _ = _descend(data, path, entry)
    if entry.keys[0] == "mcpServers" and not depth and any(map(_is_server, data.values())):
        raise BadInput(f"{path} lists servers outside `mcpServers`, and adding that key would hide them.")
    text += _empty_object(text) * was_blank
    value = [entry.value] if entry.is_item and depth < len(entry.keys) else entry.value
    for key in reversed(entry.keys[depth + 1 :]):
        value = {key: value}
    added = Added(depth, jsontext.empty_gap(text, entry.keys[:depth]), was_blank)
    return jsontext.append(text, entry.keys[:depth], next(iter(entry.keys[depth:]), None), value), added


def without_entry(text: str, path: Path, entry: Entry, added: Added) -> str:
    """The same text if the entry is gone or was changed. Containers that were made for it go once empty."""
    if not (place := _place(_parse(text, path), path, entry)):
        return text
    if path.suffix == ".toml":
        rest = tomltext.remove(text, path, entry.keys)
        return text if rest is None else rest
    # A clone may have other line ends than the file had when the gap was recorded.
    gap = re.sub(r"\r\n|\n|\r", jsontext.newline_of(text), added.gap) if not added.gap.strip() else ""
    while True:
        text, place = jsontext.remove(text, place, gap * (len(place) - 1 == added.depth)), place[:-1]
        if len(place) <= added.depth or _at(_parse(text, path), place) or jsontext.has_comments(text, place):
            break
    if added.was_blank and (found := re.search(r"(?:\r\n|\n|\r)?\{\}(?:\r\n|\n|\r)?\Z", text)):
        return text if strict(text[: found.start()]).strip() else text[: found.start()]
    return text


def is_empty_but_for(text: str, path: Path, key: str) -> bool:
    return set(_parse(text, path)) <= {key}


def _parse(text: str, path: Path) -> dict[str, Any]:
    return tomltext.read_table(text, path) if path.suffix == ".toml" else read_object(text, path)


def _empty_object(text: str) -> str:
    newline = jsontext.newline_of(text)
    return newline * bool(text.removeprefix("\ufeff")) + "{}" + newline


def _is_server(value: object) -> bool:
    return isinstance(value, dict) and ("command" in value or "url" in value)


def _descend(value: Any, path: Path, entry: Entry) -> tuple[int, Any]:
    """How many of the entry's keys are there, and what the last of them holds."""
    for depth, key in enumerate(entry.keys):
        if key not in value:
            return depth, value
        value, is_last = value[key], depth == len(entry.keys) - 1
        shape, name = (list, "a list") if is_last else (dict, "a table of keys")
        if (entry.is_item or not is_last) and not isinstance(value, shape):
            raise BadInput(f"`{'.'.join(entry.keys[: depth + 1])}` in {path} is not {name}.")
    return len(entry.keys), value


def _place(data: dict[str, Any], path: Path, entry: Entry) -> tuple[Step, ...]:
    """Where the entry is, as it was written. In a group that others have joined, only its own hook."""
    depth, value = _descend(data, path, entry)
    if depth < len(entry.keys) or not entry.is_item:
        return entry.keys if depth == len(entry.keys) and value == entry.value else ()
    for at, item in enumerate(value):
        if item == entry.value:
            return (*entry.keys, at)
        hooks = item.get("hooks") if isinstance(item, dict) else None
        for own in entry.value.get("hooks", ()):
            if isinstance(hooks, list) and own in hooks and len(hooks) > 1:
                return (*entry.keys, at, "hooks", hooks.index(own))
    return ()


def _at(value: Any, place: tuple[Step, ...]) -> Any:
    for step in place:
        value = value[step]
    return value
