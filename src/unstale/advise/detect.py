"""Finds the models that a project's agent clients are set to use. Cursor has no such project setting."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from unstale.base.errors import BadInput
from unstale.base.files import read_text, read_toml
from unstale.base.jsonc import read_object
from unstale.base.text import one_line, quoted
from unstale.models.cutoffs import bare_name, find_model, is_floating
from unstale.project.walk import repository_top, up_to

_Names = Callable[[dict[str, Any]], Iterable[str]]


class Detected(Struct, frozen=True):
    models: tuple[str, ...]
    """The ids of those with a known cutoff."""
    files: tuple[str, ...]
    """The files that name them, relative to the project."""
    notes: tuple[str, ...]
    """What was passed over. The user did not ask for these files to be read, so none of it is an error."""


def detect_models(root: Path) -> Detected:
    found: list[tuple[str, str]] = []
    notes = []
    for path, names_in in _settings_files(root):
        file = Path(os.path.relpath(path, root)).as_posix()
        try:
            names = list(names_in(_read(path)))
        except BadInput as error:
            notes.append(f"No model was read from {file}. {one_line(str(error))}")
            continue
        for name in names:
            try:
                found.append((find_model(name).id, file))
            except BadInput:
                why = "is no fixed model" if is_floating(name) else "has no known cutoff"
                notes.append(
                    f"{file} names {quoted(name, 80)}, which {why}, so it does not place the window. "
                    "`--model` or `--since` does."
                )
    models, files = (tuple(dict.fromkeys(pair[at] for pair in found)) for at in (0, 1))
    return Detected(models, files, tuple(dict.fromkeys(notes)))


def _settings_files(root: Path) -> Iterator[tuple[Path, _Names]]:
    """The nearest of each, since a client is often started at the top of a larger repository."""
    folders = up_to(root, repository_top(root) or root)
    for name, names_in in _SETTINGS.items():
        if path := next((folder / name for folder in folders if (folder / name).is_file()), None):
            yield path, names_in


def _read(path: Path) -> dict[str, Any]:
    return read_toml(path, dict[str, Any]) if path.suffix == ".toml" else read_object(read_text(path), path)


def _model(settings: dict[str, Any], key: str = "model") -> list[str]:
    return [name] if isinstance(name := settings.get(key), str) and name.strip() else []


def _claude(settings: dict[str, Any]) -> Iterator[str]:
    """The session's model and its subagents'. A variable in `env` may pin what an alias stands for."""
    env = found if isinstance(found := settings.get("env"), dict) else {}
    main = _model(env, "ANTHROPIC_MODEL") or _model(settings)
    for name in (*main, *_model(env, "CLAUDE_CODE_SUBAGENT_MODEL")):
        for alias in {"opusplan": ("opus", "sonnet"), "inherit": ()}.get(bare_name(name), (bare_name(name),)):
            yield from _model(env, f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL") or [name]


_SETTINGS: dict[str, _Names] = {
    ".claude/settings.json": _claude,
    ".claude/settings.local.json": _claude,
    ".codex/config.toml": _model,
    ".github/copilot/settings.json": _model,
    ".github/copilot/settings.local.json": _model,
}
