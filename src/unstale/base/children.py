"""Ends what a failed or interrupted command still has running, so that the program can leave at once."""

import threading
import time
from contextlib import suppress

import psutil

_GRACE_SECONDS = 1.0


def end_children() -> None:
    """Threads get a moment to tidy up after their processes. One that waits on a registry is left."""
    deadline = time.monotonic() + _GRACE_SECONDS
    while True:
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
        busy = [t for t in threading.enumerate() if not t.daemon and t is not threading.current_thread()]
        if not busy or time.monotonic() > deadline:
            return
        busy[0].join(0.05)
