"""A hold on a file or folder that the system releases when its process dies."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def lease(path: Path, exclusive: bool = False, wait: bool = False) -> Iterator[bool]:
    """Whether it is held, and still in its place. A shared lease is always waited for.

    Windows has no such lock, but refuses to rename a folder while a file in it is open.
    """
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        yield False
        return
    try:
        held = True
        if sys.platform != "win32":
            import fcntl

            mode = fcntl.LOCK_SH if not exclusive else fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB)
            try:
                fcntl.flock(descriptor, mode)
                held = os.path.samestat(os.fstat(descriptor), path.stat())
            except (BlockingIOError, FileNotFoundError):
                held = False
        elif exclusive:
            os.close(descriptor)
            descriptor = os.open(os.devnull, os.O_RDONLY)
        yield held
    finally:
        os.close(descriptor)
