"""Turns the name that a user typed into a package, and finds the version that the project pins."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from unstale.base.errors import BadInput, Refused
from unstale.ecosystems.package import ECOSYSTEMS, Package
from unstale.project.dependency import Dependency
from unstale.project.formats import marks
from unstale.project.settings import read_settings
from unstale.project.walk import listing


def dependencies_here(root: Path) -> tuple[Dependency, ...]:
    """Nothing where the folder is no project. One that cannot be read is still an error."""
    from unstale.project.read import read_project

    names = listing(root)
    is_project = any(re.fullmatch(marks(ecosystem), name) for ecosystem in ECOSYSTEMS for name in names)
    if not (is_project or ".git" in names or ".unstale" in names):
        return ()
    try:
        return read_project(root, read_settings(root).exclude).dependencies
    except BadInput:
        if is_project:
            raise
        return ()


def pinned_here(root: Path, package: Package) -> list[Dependency]:
    """The project's registry dependencies on the package, the one nearest the top first."""
    found = [dependency for dependency in dependencies_here(root) if dependency.package == package]
    listed = [dependency for dependency in found if dependency.source == "registry"]
    if found and not listed:
        raise Refused(
            f"{package} is a {found[0].source} dependency of this project, so it is not looked up by name."
        )
    return sorted(listed, key=lambda dependency: (bool(dependency.alias), len(dependency.workspace)))


def resolve_package(text: str, root: Path, in_corpus: Iterable[Package]) -> Package:
    """A bare name, by the project or else by the corpus."""
    spellings = set()
    for ecosystem in ECOSYSTEMS:
        with suppress(BadInput):
            spellings.add(Package.named(ecosystem, text.strip()))
    if not spellings:
        raise BadInput(f"{text!r} is not a package's name. Write npm:NAME or pypi:NAME.")
    known = spellings & {d.package for d in dependencies_here(root)} or spellings & set(in_corpus)
    if len(known) == 1 or len(spellings) == 1:
        return (known or spellings).pop()
    cause = "is in both ecosystems" if known else "is in neither this project nor the corpus"
    raise BadInput(f"{text} {cause}. Write {' or '.join(sorted(map(str, spellings)))}.")
