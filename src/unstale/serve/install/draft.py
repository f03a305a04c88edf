"""A project's files as they will be. Nothing is written until every one of them has been worked out."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from unstale.advise.exported import SKILLS, prune_skills
from unstale.advise.reach import content_of, is_inside, refuse_link_out
from unstale.base.drafts import remove_if_empty
from unstale.base.errors import BadInput
from unstale.base.files import write_atomically

MAX_CONFIG_BYTES = 4 * 2**20


class Change(Struct, frozen=True):
    path: str
    before: bytes | None
    after: bytes | None
    """None for a file that is not there."""

    @property
    def action(self) -> Literal["create", "update", "delete"]:
        return "create" if self.before is None else "delete" if self.after is None else "update"


class Draft:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._files: dict[str, bytes | None] = {}

    def exists(self, name: str) -> bool:
        return self._files[name] is not None if name in self._files else (self.root / name).exists()

    def content(self, name: str) -> bytes:
        return (self._files[name] if name in self._files else self._on_disk(name)) or b""

    def text(self, name: str) -> str:
        if len(content := self.content(name)) > MAX_CONFIG_BYTES:
            raise BadInput(f"{self.root / name} is larger than the limit of {MAX_CONFIG_BYTES // 2**20} MB.")
        with suppress(UnicodeDecodeError):
            if b"\0" not in content:
                return content.decode()
        raise BadInput(f"{self.root / name} is not UTF-8 text.")

    def put(self, name: str, content: bytes | None) -> None:
        self._files[name] = content

    def changes(self) -> list[Change]:
        found = (Change(name, self._on_disk(name), after) for name, after in self._files.items())
        return [change for change in found if change.before != change.after]

    def _on_disk(self, name: str) -> bytes | None:
        refuse_link_out(self.root, name)
        path = self.root / name
        if path.exists() and not path.is_file():
            raise BadInput(f"{path} is not a file.")
        if blocking := [folder for folder in path.parents if folder.exists() and not folder.is_dir()]:
            raise BadInput(f"{blocking[0]} is not a folder, so {name} cannot be written.")
        return content_of(path) if path.exists() else None


def apply(root: Path, changes: Iterable[Change], spare_folders: Iterable[str] = ()) -> None:
    """`spare_folders` go if they end up empty. A link stays, and the file behind it is what changes."""
    for change in changes:
        if change.after is None:
            (root / change.path).resolve().unlink(missing_ok=True)
        else:
            write_atomically(root / change.path, change.after)
    prune_skills(root, SKILLS)
    for name in sorted(spare_folders, reverse=True):
        if is_inside(root, root / name):
            remove_if_empty(root / name)
