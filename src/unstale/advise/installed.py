"""What `install` added to a project. A team commits it, so that any clone can take exactly that out."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from unstale.advise.exported import RULES, SKILLS
from unstale.base.errors import BadInput
from unstale.project.recorded import FOLDER, read_record

INSTALLED = f"{FOLDER}/installed.json"


class Added(Struct, frozen=True, omit_defaults=True):
    """What a file with an entry no longer shows of how it was before."""

    depth: int = 0
    """How many of the keys on the way to the entry were there."""
    gap: str = ""
    """The space before the closing bracket, if the entry went into an empty object or array."""
    was_blank: bool = False
    """Whether the file had no object at all."""


class Installed(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    clients: dict[str, tuple[str, ...]] = {}
    """Each client, and the folders that packs are exported to for it."""
    added: dict[str, Added] = {}
    made: tuple[str, ...] = ()
    """The files and folders that were not there."""

    def export_folders(self) -> list[str]:
        return [f for f in (*RULES, *SKILLS) if any(f in folders for folders in self.clients.values())]


def read_installed(root: Path) -> Installed:
    if (installed := read_record(root, INSTALLED, Installed)) is None and (root / INSTALLED).exists():
        raise BadInput(f"{root / INSTALLED} is damaged, as by a merge. Restore either side's, or delete it.")
    return installed or Installed()
