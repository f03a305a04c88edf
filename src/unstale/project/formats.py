"""The lockfile formats, in order of precedence. A new format is one module and one row here."""

import re
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from unstale.ecosystems.package import Ecosystem

if TYPE_CHECKING:
    from unstale.project.records import Lock


class Format(Struct, frozen=True):
    ecosystem: Ecosystem
    pattern: str
    manager: str
    module: str
    """Imported only when needed. Its `read` takes each file that fits the pattern, and returns a Lock."""


FORMATS = (
    Format("npm", r"pnpm-lock\.yaml", "pnpm", "pnpm_lock"),
    Format("npm", r"bun\.lock", "bun", "bun_lock"),
    Format("npm", r"yarn\.lock", "yarn", "yarn_lock"),
    Format("npm", r"npm-shrinkwrap\.json", "npm", "package_lock"),
    Format("npm", r"package-lock\.json", "npm", "package_lock"),
    Format("pypi", r"uv\.lock", "uv", "uv_lock"),
    Format("pypi", r"poetry\.lock", "poetry", "poetry_lock"),
    Format("pypi", r"pdm\.lock", "pdm", "pdm_lock"),
    Format("pypi", r"Pipfile\.lock", "pipenv", "pipfile_lock"),
    Format("pypi", r"pylock(?:\.[^./]+)?\.toml", "pip", "pylock"),
)
ENDINGS = (".json", ".yaml", ".toml", ".lock", ".lockb", ".txt", ".in", "pipfile")
REQUIREMENTS = r"(?i:(?:(?:dev|tests?|docs?|lint|ci|prod)[-_.])?requirements/?[^/]*\.(?:txt|in))"
_OTHERS = {"npm": r"package\.json|pnpm-workspace\.yaml|bun\.lockb", "pypi": r"pyproject\.toml|Pipfile"}


def marks(ecosystem: Ecosystem) -> str:
    """A pattern for the files, relative to a folder, that make it a project of this ecosystem."""
    locks = [row.pattern for row in FORMATS if row.ecosystem == ecosystem]
    return "|".join([*locks, _OTHERS[ecosystem], *([REQUIREMENTS] if ecosystem == "pypi" else [])])


def lockfiles(ecosystem: Ecosystem, names: Iterable[str]) -> list[tuple[str, Format]]:
    rows, ordered = [row for row in FORMATS if row.ecosystem == ecosystem], sorted(names)
    return [(name, row) for row in rows for name in ordered if re.fullmatch(row.pattern, name)]


def choose_lock(
    ecosystem: Ecosystem, folder: Path, names: Iterable[str], manager: str = ""
) -> "tuple[Lock | None, dict[Path, str]]":
    """The lockfile that counts in a folder, and the reason for passing over each other one."""
    found = sorted(lockfiles(ecosystem, names), key=lambda item: item[1].manager != manager)
    if not found:
        return None, {}
    name, row = found[0]
    paths = [folder / other for other, kind in found if kind is row]
    lock: Lock = import_module(f"unstale.project.{ecosystem}.{row.module}").read(*paths)
    why = f"package.json names {manager}" if row.manager == manager else f"{name} takes precedence"
    return lock, {folder / other: why for other, kind in found if kind is not row}
