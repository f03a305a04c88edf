"""What a user typed, as the folder, corpus, package and versions that it names."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from unstale.base.errors import BadInput

if TYPE_CHECKING:
    from unstale.ecosystems.package import Package
    from unstale.facts.corpus import Corpus


def project_folder(folder: Path | str) -> Path:
    if not Path(folder).is_dir():
        raise BadInput(f"{folder} is not a folder. Give the folder that holds the project's lockfile.")
    return Path(folder).resolve()


def version_span(package: Package, low: str | None, high: str | None) -> tuple[str | None, str | None]:
    from unstale.ecosystems.versions import as_typed

    return as_typed(package.ecosystem, low), as_typed(package.ecosystem, high)


def corpus_of(root: Path) -> Corpus:
    from unstale.facts.corpus import Corpus
    from unstale.project.settings import read_settings

    return Corpus([root / folder for folder in read_settings(root).corpus])


def package_named(text: str, corpus: Corpus | None = None, root: Path = Path()) -> Package:
    """A bare name is looked for in the project, and then in the corpus."""
    from unstale.ecosystems.package import Package

    if ":" in text:
        return Package.parse(text)
    from unstale.project.naming import resolve_package

    return resolve_package(text, root, (library.package for library in (corpus or corpus_of(root)).libraries))
