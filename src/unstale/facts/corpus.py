"""Finds the libraries of the shipped corpus and of the user's own, and reads their files."""

from __future__ import annotations

import os
import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from unstale.base.errors import BadInput
from unstale.base.files import read_json, read_toml, stamp
from unstale.ecosystems.package import ECOSYSTEMS, Package

if TYPE_CHECKING:
    from unstale.ecosystems.release import Ladder
    from unstale.facts.claim import Claim, LibraryFile
    from unstale.facts.measured import Measured


class Library:
    """One package's folder. Each file is read when it is first needed."""

    def __init__(self, package: Package, folder: Path) -> None:
        self.package, self.folder = package, folder

    @property
    def settings_path(self) -> Path:
        return self.folder / "library.toml"

    @property
    def measured_path(self) -> Path:
        return self.folder / "measured.json"

    @property
    def history_path(self) -> Path:
        return self.folder / "history.json.gz"

    @classmethod
    def within(cls, root: Path, package: Package) -> Self:
        return cls(package, root / package.ecosystem / package.slug)

    @property
    def is_shipped(self) -> bool:
        return self.folder.is_relative_to(shipped_root())

    @cached_property
    def settings(self) -> LibraryFile:
        from unstale.facts.claim import LibraryFile

        return read_toml(self.settings_path, LibraryFile) if self.settings_path.exists() else LibraryFile()

    def moves_with(self, name: str) -> bool:
        """Whether code imports it through that npm package, which is released at the same versions."""
        return name in self.settings.imports and f"{name}@{{version}}" in self.settings.companions

    @cached_property
    def paths(self) -> dict[str, Path]:
        """Each fact's file, by its id."""
        return {path.stem: path for path in sorted(self.folder.glob("facts/*.[tT][oO][mM][lL]"))}

    def claim(self, fact_id: str) -> Claim:
        from unstale.facts.claim import Claim

        return read_toml(self.paths[fact_id], Claim)

    @cached_property
    def measured(self) -> Measured:
        from unstale.facts.measured import Measured

        return read_json(self.measured_path, Measured) if self.measured_path.exists() else Measured()

    @cached_property
    def ladder(self) -> Ladder:
        """As it stood at the last audit."""
        return self.measured.ladder(self.package)


class Corpus:
    def __init__(self, own: Sequence[Path] = (), shipped: bool = True) -> None:
        for root in own:
            if not root.is_dir():
                raise BadInput(
                    f"The corpus folder {root} does not exist. Create a fact with `unstale fact new`."
                )
        roots = dict.fromkeys([*(root.resolve() for root in own), *[shipped_root()] * shipped])
        self.libraries = [
            Library(Package.named(ecosystem, name.replace("+", "/")), root / ecosystem / name)
            for root in roots
            for ecosystem in ECOSYSTEMS
            for name in _folders_in(root / ecosystem)
        ]

    def of(self, package: Package) -> list[Library]:
        """The user's own come first."""
        return [library for library in self.libraries if library.package == package]

    def stamp(self, package: Package) -> int:
        """Changes whenever one of the package's files does, so that what is made from them can be cached."""
        folders = [folder for one in self.of(package) for folder in (one.folder, one.folder / "facts")]
        stamps = [stamp(entry) for folder in folders for entry in _entries(folder)]
        return zlib.crc32(ascii(sorted(stamps)).encode())


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    return list(os.scandir(folder)) if folder.is_dir() else []


def _folders_in(folder: Path) -> list[str]:
    return sorted(
        entry.name for entry in _entries(folder) if entry.is_dir() and not entry.name.startswith(".")
    )


def shipped_root() -> Path:
    """Inside the installed package, or at the top of a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "corpus" if (package / "corpus").is_dir() else package.parents[1] / "corpus"
