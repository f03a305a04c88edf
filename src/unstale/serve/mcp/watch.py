"""Notices that a project's lockfiles, manifests or settings have changed, mostly with a few `stat` calls."""

import re
import time
from collections.abc import Iterable
from pathlib import Path

from unstale.base.files import stamp
from unstale.ecosystems.package import ECOSYSTEMS
from unstale.project.formats import marks
from unstale.project.walk import listing, may_enter, repository_top, up_to, walk

_MARK = re.compile(f"(?:^|/)(?:{'|'.join(map(marks, ECOSYSTEMS))})$")
_BESIDE = ("unstale.toml", ".unstale/settings.json", ".npmrc", "runs", "patches", "node_modules", ".venv")
_CLIENTS = (".claude", ".codex", ".github/copilot")
_WALK_SECONDS = 60


class _Stamps:
    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths = sorted(set(paths))
        self.taken = list(map(stamp, self.paths))

    def hold(self) -> bool:
        return list(map(stamp, self.paths)) == self.taken


class Watch:
    """Made before the project is read, so that a change during the reading is not missed."""

    def __init__(self, root: Path, folder: Path, exclude: tuple[str, ...]) -> None:
        self._root, self._exclude = root, exclude
        self._above = up_to(folder, repository_top(folder) or root)
        self._marks = self._find_marks()
        beside = (place / name for place in self._above for name in _BESIDE)
        folders = [place / name for place in self._above for name in _CLIENTS]
        within = (place / name for place in folders for name in listing(place))
        self._files = [_Stamps([*self._marks, *beside, *folders, *within])]

    def add(self, files: Iterable[Path]) -> None:
        self._files.append(_Stamps(files))

    def is_unchanged(self) -> bool:
        """A changed folder mostly means a saved source file, so it only prompts a look for new manifests."""
        if not all(stamps.hold() for stamps in self._files):
            return False
        is_quiet = time.monotonic() < self._walk_by and self._folders.hold()
        return is_quiet or self._find_marks() == self._marks

    def _find_marks(self) -> set[Path]:
        """A client may start the server in a home folder, which is no project and must not be walked."""
        names = (name for place in self._above for name in listing(place))
        is_project = any(_MARK.match(name) or name in (".git", ".unstale") for name in names)
        walked = walk(self._root, self._exclude, _MARK.search) if is_project else ()
        found = {self._root / name for name in walked}
        parents = {*self._above, *(place for path in found for place in up_to(path.parent, self._root))}
        entries = [(place / name, entry) for place in parents for name, entry in listing(place).items()]
        below = (path for path, entry in entries if may_enter(path.name) and entry.is_dir())
        self._folders, self._walk_by = _Stamps([*parents, *below]), time.monotonic() + _WALK_SECONDS
        return found | {path for path, _ in entries if _MARK.match(path.name)}
