"""The file that new bytes go into before they take a user's file's place.

A folder's drafts share one name, so the next write there takes away what a kill left.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from unstale.base.lease import lease

DRAFT = ".unstale-draft.tmp"


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """A path with nothing at it, and nothing left at it afterwards."""
    with ExitStack() as stack:
        draft = folder / f"{DRAFT}.{os.urandom(4).hex()}"
        # The name above serves while another writer has the folder, or where it cannot be locked.
        with suppress(OSError):
            if stack.enter_context(lease(folder, exclusive=True)):
                (folder / DRAFT).unlink(missing_ok=True)
                draft = folder / DRAFT
        try:
            yield draft
        finally:
            with suppress(OSError):
                draft.unlink()


def discard_draft(folder: Path) -> None:
    with draft_in(folder):
        pass


def remove_if_empty(folder: Path) -> None:
    """A draft that a kill left does not count."""
    discard_draft(folder)
    with suppress(OSError):
        folder.rmdir()
