"""Adds a table to the end of TOML text and takes it out again. A parser confirms each splice."""

import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from unstale.base.errors import BadInput
from unstale.serve.install.jsontext import newline_of

_LONGEST_TABLE = 12


def read_table(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None


def append(text: str, path: Path, keys: tuple[str, ...], table: dict[str, Any]) -> str:
    """A file with no final line end still has none, which is how `remove` restores it."""
    newline, has_text = newline_of(text), bool(text.removeprefix("\ufeff"))
    lines = [f"[{'.'.join(keys)}]", *(f"{key} = {json.dumps(value)}" for key, value in table.items())]
    if has_text and not text.endswith(newline):
        result = text + newline * 2 + newline.join(lines)
    else:
        result = text + newline * has_text + newline.join(lines) + newline
    try:
        read_table(result, path)
    except BadInput:
        raise BadInput(f"`{keys[0]}` in {path} is an inline table, which cannot be added to.") from None
    return result


def remove(text: str, path: Path, keys: tuple[str, ...]) -> str | None:
    """None if the table is no longer under a header of its own. Comment lines within it stay."""
    wanted, newline = _without(read_table(text, path), keys), newline_of(text)
    name = r"[ \t]*\.[ \t]*".join(rf"[\"']?{key}[\"']?" for key in keys)
    for header in re.finditer(rf"(?<![^\n\ufeff])[ \t]*\[[ \t]*{name}[ \t]*\]", text):
        before, lines = text[: header.start()], text[header.start() :].splitlines(True)
        for length in range(2, _LONGEST_TABLE):
            comments = [line for line in lines[:length] if line.lstrip().startswith("#")]
            after = "".join([*comments, *lines[length:]])
            with suppress(BadInput):
                if _without(read_table(before + after, path), keys[:1]) == wanted:
                    if before.endswith(newline * 2) and (not after or after.startswith(newline)):
                        before = before.removesuffix(newline * (1 if after or text.endswith(newline) else 2))
                    return before + after
    return None


def _without(table: dict[str, Any], keys: tuple[str, ...]) -> str:
    """Less the inner table, and the outer if that empties it. As text, since `nan` equals nothing."""
    if len(keys) == 2:
        table = table | {keys[0]: {key: value for key, value in table[keys[0]].items() if key != keys[1]}}
    return repr(sorted(pair for pair in table.items() if pair[0] != keys[0] or pair[1]))
