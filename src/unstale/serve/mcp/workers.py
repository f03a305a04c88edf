"""Starts and stops workers. A process, unlike a thread, can be ended at once, installers and all."""

import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from unstale.base.errors import Unfinished, UnstaleError

MAX_WORKERS = 4
_GRACE_SECONDS = 5

_Worker = subprocess.Popen[bytes]


class Ticket:
    """What the thread that answers a call shares with the task that waits for it."""

    def __init__(self) -> None:
        self.step = ""
        """What its worker is doing, if it has had one."""
        self.is_cancelled = False
        self.worker: _Worker | None = None

    def cancel(self) -> None:
        self.is_cancelled = True
        if self.worker:
            _dismiss(self.worker)


class Workers:
    def __init__(self) -> None:
        self._lock, self._is_closed = threading.Lock(), False
        self._running: set[_Worker] = set()

    def run(self, ticket: Ticket, place: object, job: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        ticket.step, ticket.worker = "Asking the registry and the cache", (worker := self._start())
        assert worker.stdin and worker.stdout
        try:
            with suppress(OSError, ValueError):
                worker.stdin.write(pickle.dumps((place, job, arguments)))
                worker.stdin.flush()
            while not ticket.is_cancelled:
                kind, value = pickle.load(worker.stdout)
                if kind == "result":
                    return value
                if kind == "error":
                    raise value
                ticket.step = value
        except (EOFError, pickle.UnpicklingError):
            pass
        finally:
            self._reap(worker)
            worker.stdout.close()
        raise Unfinished(
            "Mining was stopped. What it measured is cached, so the same call goes on from there."
        )

    def close(self) -> None:
        with self._lock:
            self._is_closed, running = True, list(self._running)
        for worker in running:
            _dismiss(worker)
        for worker in running:
            self._reap(worker)

    def _start(self) -> _Worker:
        with self._lock:
            if self._is_closed or len(self._running) >= MAX_WORKERS:
                raise Unfinished(
                    f"{MAX_WORKERS} calls are mining, which is the limit. Call again when one has ended."
                )
            # Without -P, a `pickle.py` of the project's would be imported.
            worker = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
            )
            self._running.add(worker)
        return worker

    def _reap(self, worker: _Worker) -> None:
        _dismiss(worker)
        try:
            worker.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            worker.kill()
            worker.wait()
        with self._lock:
            self._running.discard(worker)


def failure(error: BaseException) -> UnstaleError:
    """Whatever went wrong, as something to tell the caller. A defect's traceback goes to the log."""
    if isinstance(error, UnstaleError):
        return error
    if isinstance(error, OSError):
        return Unfinished(f"{error.filename or 'Could not finish'}: {error.strerror or error}.")
    traceback.print_exception(error)
    return Unfinished(f"unstale failed with {type(error).__name__}. The server's stderr has the details.")


def _dismiss(worker: _Worker) -> None:
    assert worker.stdin
    with suppress(OSError):
        worker.stdin.close()
