"""The state that outlives a call, and one call's view of it."""

import threading
import time
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from msgspec import Struct

from unstale.api.naming import corpus_of
from unstale.base.files import stamp
from unstale.check.detect import Detector
from unstale.check.workspaces import project_root
from unstale.ecosystems.package import Package
from unstale.models.measured import RUNS, SUMMARY, Effect, Underway, read_summary
from unstale.project.dependency import Dependency
from unstale.project.naming import dependencies_here
from unstale.project.settings import read_settings
from unstale.project.walk import up_to
from unstale.serve.mcp.desk import Desk, HeldKnowledge, NeedsWorker, Place
from unstale.serve.mcp.kept import Kept
from unstale.serve.mcp.watch import Watch
from unstale.serve.mcp.workers import Ticket, Workers

P = ParamSpec("P")
T = TypeVar("T")

_KEPT = 512
_LIFE_SECONDS = 3600
"""As long as a registry's list of releases is trusted."""


class _Shelf(Struct, frozen=True):
    """What depends on the corpus alone, and so outlasts a change of lockfile."""

    stamps: object
    knowledge: HeldKnowledge
    detector: Detector


class _Reading(Struct, frozen=True):
    """One state of the project, with all that was worked out from it."""

    place: Place
    dependencies: tuple[Dependency, ...]
    shelf: _Shelf
    watch: Watch
    kept: Kept
    expires: float

    def is_current(self) -> bool:
        is_young = time.monotonic() < self.expires
        return is_young and self.watch.is_unchanged() and self.shelf.stamps == _corpus_stamps(self.place)


class Served:
    """The project that the server was started in."""

    def __init__(self, folder: Path, offline: bool, workers: Workers) -> None:
        self.folder, self.workers, self._offline = folder, workers, offline
        self._lock = threading.Lock()
        self._reading: _Reading | None = None

    def reading(self) -> _Reading:
        with self._lock:
            last = self._reading
            if last and last.is_current():
                return last
            # A reading that fails must not bring back the one before it.
            self._reading = None
            self._reading = self._read(last.shelf if last else None)
            return self._reading

    def _read(self, shelf: _Shelf | None) -> _Reading:
        root = project_root(self.folder)
        watch = Watch(root, self.folder, read_settings(root).exclude)
        found = ((above, own) for above in up_to(self.folder, root) if (own := dependencies_here(above)))
        home, dependencies = next(found, (self.folder, ()))
        watch.add([root / RUNS / SUMMARY, *(home / dependency.file for dependency in dependencies)])
        place = Place(root, home, read_settings(root), self._offline)
        if (stamps := _corpus_stamps(place)) != (shelf and shelf.stamps) or not shelf:
            knowledge = HeldKnowledge(root, corpus_of(root), self._offline)
            shelf = _Shelf(stamps, knowledge, Detector(knowledge))
        return _Reading(place, dependencies, shelf, watch, Kept(_KEPT), time.monotonic() + _LIFE_SECONDS)


class Call:
    """It sees one state of the project from its start to its end."""

    def __init__(self, served: Served, ticket: Ticket) -> None:
        self.folder, self._workers, self._ticket = served.folder, served.workers, ticket
        self._reading = served.reading()
        self.place, self.dependencies = self._reading.place, self._reading.dependencies
        self.knowledge = self._reading.shelf.knowledge
        self._is_partial = False

    def kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Computed once for this state of the project."""
        return self._reading.kept.get(key, compute, lambda _: not self._is_partial)

    def benchmarks(self, package: Package) -> tuple[Effect | Underway, ...]:
        summary = self.kept("summary", lambda: read_summary(self.place.root / RUNS))
        return tuple(run for run in summary.benchmarks if run.package == package)

    def mark_partial(self) -> None:
        """For an answer that a registry's failure cut short. It is not kept, so the next call tries again."""
        self._is_partial = not self.place.offline

    def run(self, job: Callable[Concatenate[Desk, P], T], *arguments: P.args, **named: P.kwargs) -> T:
        """Here if the corpus and the cache suffice, and otherwise from its start in a worker."""
        try:
            desk = Desk(self.place, self.knowledge.for_one_job(), self._reading.shelf.detector)
            return job(desk, *arguments, **named)
        except NeedsWorker:
            result: T = self._workers.run(self._ticket, self.place, partial(job, **named), arguments)
            return result


def _corpus_stamps(place: Place) -> list[object]:
    folders = [place.root / name for name in place.settings.corpus]
    return [place.root, *folders, *(stamp(path) for folder in folders for path in sorted(folder.rglob("*")))]
