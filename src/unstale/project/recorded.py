"""What was mined for each pinned version, as a project keeps it in `.unstale/`."""

from pathlib import Path
from typing import Literal, TypeVar

from msgspec import Struct

from unstale.base.errors import BadInput
from unstale.base.files import read_json
from unstale.ecosystems.package import Package
from unstale.facts.mined import Mined

T = TypeVar("T")

FOLDER = ".unstale"
FORMAT = 1


class RecordedPackage(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    since: str
    """The window's first day and, where there is one, the measured boundary."""
    mined: Mined


class _Versioned(Struct):
    format: int = FORMAT


class _Imports(Struct):
    imports: tuple[str, ...] = ()


class _RecordedImports(Struct):
    mined: _Imports


def package_path(package: Package, version: str, ending: str) -> str:
    return f"{FOLDER}/{package.ecosystem}/{package.slug}@{version}.{ending}"


def read_package(root: Path, package: Package, version: str) -> RecordedPackage | None:
    return read_record(root, package_path(package, version, "json"), RecordedPackage)


def read_imports(root: Path, package: Package, version: str) -> tuple[str, ...]:
    """The modules that a package was seen to have, without decoding its changes."""
    record = read_record(root, package_path(package, version, "json"), _RecordedImports)
    return record.mined.imports if record else ()


def read_record(root: Path, name: str, shape: type[T]) -> T | None:
    """None if it is missing or damaged, as by a merge: it is then written anew. A later format is kept."""
    if not (path := root / name).is_file():
        return None
    try:
        if (version := read_json(path, _Versioned).format) <= FORMAT:
            return read_json(path, shape)
    except BadInput:
        return None
    raise BadInput(f"{path} has format {version}, from a later unstale than this one. Upgrade unstale.")
