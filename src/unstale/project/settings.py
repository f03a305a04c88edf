"""The user's settings: `unstale.toml`, or `[tool.unstale]` in pyproject.toml."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from unstale.base.errors import BadInput
from unstale.base.files import read_bytes, read_toml


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    model: tuple[str, ...] = ()
    """One name or several. The window starts where it does for the one that knows least."""
    since: str | None = None
    budget: int | None = None
    corpus: tuple[str, ...] = ()
    """Folders of the user's own facts, relative to the project."""
    ignore: tuple[str, ...] = ()
    """Packages to say nothing about. `*` matches any run of characters."""
    exclude: tuple[str, ...] = ()
    """Paths that are not part of the project, in .gitignore's syntax."""
    allow: tuple[str, ...] = ()
    """Symbols and fact ids that `check` does not report. `*` matches any run of characters."""


def read_settings(root: Path) -> Settings:
    path = root / "unstale.toml"
    if path.is_file() or ((path := root / "pyproject.toml").is_file() and b"unstale" in read_bytes(path)):
        table = read_toml(path, dict[str, Any])
    else:
        return Settings()
    if isinstance(tools := table.get("tool"), dict) or path.name == "pyproject.toml":
        table = tools.get("unstale", {}) if isinstance(tools, dict) else {}
    try:
        settings = msgspec.convert(_usual_forms(table), Settings, strict=False)
    except msgspec.ValidationError as error:
        keys = ", ".join(Settings.__struct_fields__)
        raise BadInput(f"The settings in {path} cannot be used: {error}. The keys are {keys}.") from None
    if settings.model and settings.since:
        raise BadInput(f"{path} sets both `model` and `since`. Keep one of them.")
    return settings


def _usual_forms(table: Any) -> Any:
    """Keys in any letter case, a TOML date for `since`, and one string in place of a list of one."""
    if not isinstance(table, dict):
        return table
    forms = {key.lower(): value for key, value in table.items()}
    if "since" in forms:
        forms["since"] = str(forms["since"])
    lists = ("model", "corpus", "ignore", "exclude", "allow")
    return forms | {key: [forms[key]] for key in lists if isinstance(forms.get(key), str)}
