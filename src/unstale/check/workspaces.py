"""Which versions a file is judged against: those of its own workspace, then of the ones above it."""

import re
from functools import cache
from pathlib import Path

from msgspec import Struct

from unstale.base.files import stamp
from unstale.ecosystems.package import ECOSYSTEMS, Ecosystem
from unstale.facts.knowledge import Knowledge, memo_key
from unstale.project.formats import marks
from unstale.project.pins import Pin, Skipped, pin_all, tied_pins
from unstale.project.settings import Settings
from unstale.project.walk import listing, repository_top, up_to

_RANGES_SECONDS = 24 * 3600


class Pinned(Struct, frozen=True):
    """One workspace's own dependencies in one ecosystem."""

    pins: tuple[Pin, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    local: tuple[str, ...] = ()
    """Dependencies that are the project's own packages."""
    stamps: tuple[tuple[str, int, int], ...] = ()
    """Of the files that all this was read from."""
    tied: tuple[Pin, ...] = ()


class Workspaces:
    """Reading a lockfile costs more than all the rest of a check, so its result is cached."""

    def __init__(self, knowledge: Knowledge, settings: Settings) -> None:
        self._knowledge, self._settings = knowledge, settings
        self.around = cache(self._around)
        self._own, self._marks = cache(self._read), cache(_marks_in)

    def _around(self, folder: Path, ecosystem: Ecosystem) -> list[tuple[Path, Pinned]]:
        """Nearest first. A workspace with a lockfile of its own is a project apart."""
        chain = up_to(folder, repository_top(folder) or Path(folder.anchor))
        found = []
        for place, above in enumerate(chain):
            if names := self._marks(above, ecosystem):
                found.append((above, self._own(tuple(chain[place:]), ecosystem)))
                if _has_lockfile(names):
                    break
        return found

    def _read(self, chain: tuple[Path, ...], ecosystem: Ecosystem) -> Pinned:
        folder, memo = chain[0], self._knowledge.memo()
        stamps = [stamp(above / name) for above in chain for name in self._marks(above, ecosystem)]
        stamps += [
            stamp(above / name) for above in chain[:1] for name in ("patches", "node_modules", ".venv")
        ]
        key = memo_key("pins", ecosystem, stamps, self._settings, self._knowledge.offline)
        kept = memo.get(key, Pinned, _RANGES_SECONDS)
        if kept and all(stamp(Path(known[0])) == known for known in kept.stamps):
            return kept
        from unstale.project.read import read_project

        dependencies = read_project(folder, only=ecosystem).dependencies
        pins, skipped = pin_all(self._knowledge, dependencies, self._settings.ignore, ())
        local = tuple(d.alias or d.package.name for d in dependencies if d.source == "workspace")
        tied = tied_pins(corpus := self._knowledge.corpus, pins, self._settings.ignore)
        read = {folder / dependency.file for dependency in dependencies}
        read |= {library.settings_path for library in corpus.libraries if ecosystem == "npm"}
        pinned = Pinned(tuple(pins), tuple(skipped), local, tuple(map(stamp, read)), tuple(tied))
        if (
            all(dependency.version or dependency.source != "registry" for dependency in dependencies)
            or not skipped
        ):
            memo.put(key, pinned)
        return pinned


def _has_lockfile(names: list[str]) -> bool:
    return any("lock" in name for name in names)


def _marks_in(folder: Path, ecosystem: Ecosystem) -> list[str]:
    names = list(listing(folder))
    if ecosystem == "pypi" and "requirements" in names:
        names += [f"requirements/{name}" for name in listing(folder / "requirements")]
    return sorted(filter(re.compile(marks(ecosystem)).fullmatch, names))


def locked_folder(start: Path, root: Path) -> Path:
    """The nearest folder with a lockfile of its own, which is a project apart from the rest of the root."""
    locked = (f for f in up_to(start, root) for e in ECOSYSTEMS if _has_lockfile(_marks_in(f, e)))
    return next(locked, root)


def project_root(start: Path) -> Path:
    """Where the settings and `.unstale/` are: the nearest folder that has them, else the repository's top."""
    top = repository_top(start)
    chain = up_to(start, top or Path(start.anchor))
    for names in (("unstale.toml", ".unstale"), ("pyproject.toml",)):
        for folder in chain:
            if any((folder / name).exists() for name in names):
                return folder
    return top or start
