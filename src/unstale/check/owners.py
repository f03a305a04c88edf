"""Which pinned package an import belongs to, for one file."""

import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from unstale.base.files import stamp
from unstale.check.finding import Skip
from unstale.check.workspaces import Pinned
from unstale.ecosystems.imports import import_root, is_within, possible_import
from unstale.ecosystems.package import Ecosystem
from unstale.facts.knowledge import Knowledge
from unstale.project.pins import Pin, is_in_step
from unstale.project.walk import listing, up_to
from unstale.syntax.reference import Reference

if TYPE_CHECKING:
    from unstale.check.aliases import Aliases


class Owners:
    def __init__(
        self,
        knowledge: Knowledge,
        root: Path,
        folder: Path,
        ecosystem: Ecosystem,
        around: list[tuple[Path, Pinned]],
    ) -> None:
        self._knowledge, self._root, self._folder = knowledge, root, folder
        self._ecosystem, self._around = ecosystem, around
        self.skipped: set[Skip] = set()
        self.of = cache(self._of)
        self._local = cache(self._local_modules)
        self._aliases = cache(self._read_aliases)
        self._is_synced = cache(lambda: (root / ".unstale").is_dir())
        self.has_project = bool(around)
        self.by_version = {(pin.package, pin.version): pin for _, pinned in around for pin in pinned.pins}
        nearest = {(pin.package, pin.aliases): pin for _, pinned in reversed(around) for pin in pinned.pins}
        self.pins = list(nearest.values())
        unpinned = {skipped.package for _, pinned in around for skipped in pinned.skipped}
        tied = (pin for _, pinned in around for pin in pinned.tied)
        self.tied_pins = [pin for pin in tied if pin.package not in unpinned and is_in_step(pin, self.pins)]

    def tied(self, references: Sequence[Reference]) -> list[Pin]:
        """Libraries that are not pinned, but that this code imports through a package that is.

        Only such code is judged by them: the version of a library's own command line is not known.
        """
        return [
            pin
            for pin in self.tied_pins
            if any(is_within(each.module, pin.dependencies[0].package.name) for each in references)
        ]

    def _of(self, module: str) -> tuple[Pin, ...]:
        """Several for a Python namespace package, where only the surfaces can tell."""
        root = import_root(self._ecosystem, module)
        if self._ecosystem == "pypi" and (root in sys.stdlib_module_names or root in self._local()):
            return ()
        for _, pinned in self._around:
            unpinned = [s for s in pinned.skipped if root in self._knowledge.imports(s.package)]
            self.skipped.update(Skip(s.reason, package=str(s.package), version=s.version) for s in unpinned)
            if unpinned or root in pinned.local:
                return ()
            pins = tuple(pin for pin in pinned.pins if self._provides(pin, module, root))
            pins = pins or tuple(pin for pin in pinned.pins if self._is_recorded_for(pin, module))
            if not pins and self._ecosystem == "pypi":
                pins = tuple(pin for pin in pinned.pins if possible_import(pin.package) == root.lower())
            forked = {pin.package for pin in pins if sum(other.package == pin.package for other in pins) > 1}
            self.skipped.update(
                Skip("it is locked at several versions", package=str(package)) for package in forked
            )
            if pins and self._ecosystem == "npm" and self._aliases().is_own(module, root):
                return ()
            if pins:
                return tuple(pin for pin in pins if pin.package not in forked)
        return ()

    def _provides(self, pin: Pin, module: str, root: str) -> bool:
        if self._ecosystem == "npm":
            return any((dependency.alias or pin.package.name) == root for dependency in pin.dependencies)
        guesses = self._knowledge.imports(pin.package)
        return any(is_within(module.lower(), g.lower()) or is_within(g, module) for g in guesses)

    def _is_recorded_for(self, pin: Pin, module: str) -> bool:
        if self._ecosystem == "npm" or not self._is_synced():
            return False
        return any(is_within(module, name) for name in _recorded(self._root, pin))

    def _read_aliases(self) -> "Aliases":
        from unstale.check.aliases import Aliases

        return Aliases(up_to(self._folder, self._around[-1][0]))

    def _local_modules(self) -> set[str]:
        """Names that the project's own files would answer to, from a script's folder or a source root."""
        top = self._around[-1][0] if self._around else self._folder
        folders = [folder for folder in up_to(self._folder, top) if not (folder / "__init__.py").exists()]
        return {
            name for folder in (*folders, top, *(f / "src" for f in folders)) for name in _modules_in(folder)
        }


def _recorded(root: Path, pin: Pin) -> tuple[str, ...]:
    from unstale.project.recorded import package_path

    return _read_imports(root, pin, stamp(root / package_path(pin.package, pin.version, "json")))


@cache
def _read_imports(root: Path, pin: Pin, _stamp: object) -> tuple[str, ...]:
    from unstale.project.recorded import read_imports

    return read_imports(root, pin.package, pin.version)


def _modules_in(folder: Path) -> Iterator[str]:
    """A folder with no `__init__.py` loses to an installed package of its name."""
    for name, entry in listing(folder).items():
        if name.endswith(".py"):
            yield name[:-3]
        elif entry.is_dir() and (folder / name / "__init__.py").exists():
            yield name
