"""What a job works with. The server's own desk has no rig, so that nothing slow can start in its process."""

from __future__ import annotations

from collections.abc import Collection
from copy import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import Struct

from unstale.base.progress import Progress, silent
from unstale.check.detect import Detector
from unstale.ecosystems.package import Package
from unstale.facts.corpus import Corpus
from unstale.facts.knowledge import Knowledge
from unstale.project.settings import Settings
from unstale.serve.mcp.kept import Kept

if TYPE_CHECKING:
    from unstale.ladder.rig import Rig
    from unstale.surface.lookup import Index

_SURFACES = 32


class Place(Struct, frozen=True):
    root: Path
    """Where the settings are."""
    home: Path
    """Where the dependencies are read: below `root` for a server that was started in a workspace."""
    settings: Settings
    offline: bool


class Desk(Struct, frozen=True):
    place: Place
    knowledge: Knowledge
    detector: Detector


class NeedsWorker(Exception):
    """Not an `UnstaleError`, so that nothing on the way up takes it for a failure and answers with less."""


class HeldKnowledge(Knowledge):
    """The corpus and the cache, kept in memory from call to call."""

    def __init__(self, root: Path, corpus: Corpus, offline: bool) -> None:
        super().__init__(root, corpus, offline, silent)
        self._surfaces = Kept(_SURFACES)

    def for_one_job(self) -> Self:
        """The same caches, with notes of its own."""
        fork = copy(self)
        fork.notes = []
        return fork

    def surface(
        self, package: Package, version: str, registry: str | None, modules: Collection[str]
    ) -> Index:
        read = partial(super().surface, package, version, registry, modules)
        return self._surfaces.get((package, version, registry, frozenset(modules)), read)

    def _new_rig(self, root: Path, progress: Progress) -> Rig:
        raise NeedsWorker
