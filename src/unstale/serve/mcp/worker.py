"""One job that needs a registry or a sandbox, in a process of its own.

It reads a pickled job, and writes pickled steps and then the outcome. It ends when its stdin closes,
which is how it is cancelled, and also how it learns that the server has died.
"""

import os
import pickle
import signal
import sys
import threading
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NoReturn

import psutil

from unstale.api.naming import corpus_of
from unstale.base.errors import UnstaleError
from unstale.base.progress import Progress
from unstale.check.detect import Detector
from unstale.ecosystems.toolchain import Order
from unstale.facts.knowledge import Knowledge
from unstale.ladder.rig import Rig
from unstale.ladder.store import Rung
from unstale.serve.mcp.desk import Desk
from unstale.serve.mcp.workers import failure

_TIDYING_SECONDS = 0.3
"""For the threads of killed sandboxes to remove their scratch folders."""


class _TellingRig(Rig):
    def rung(self, order: Order) -> AbstractContextManager[Rung]:  # type: ignore[override]
        self.progress(f"Reading {order.package} {order.release.version}", 0, 0)
        return super().rung(order)


class _TellingKnowledge(Knowledge):
    def _new_rig(self, root: Path, progress: Progress) -> Rig:
        return _TellingRig(root, self.offline, progress)


def main() -> NoReturn:
    wire, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)
    orders = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def send(kind: str, value: object) -> None:
        with lock, suppress(OSError):
            wire.write(pickle.dumps((kind, value)))
            wire.flush()

    def step(label: str, done: int, total: int) -> None:
        send("step", f"{label}: {done} of {total}" if total else label)

    def work(desk: Desk) -> None:
        try:
            send("result", job(desk, *arguments))
        except BaseException as error:
            send("error", failure(error))

    try:
        place, job, arguments = pickle.load(orders)
        with _TellingKnowledge(place.root, corpus_of(place.root), place.offline, step) as knowledge:
            threading.Thread(target=work, args=(Desk(place, knowledge, Detector(knowledge)),)).start()
            orders.read()
    except UnstaleError as error:
        send("error", error)
    except (EOFError, pickle.UnpicklingError):
        pass  # It was cancelled before its job arrived.
    finally:
        _end()


def _end() -> NoReturn:
    """Installers share this process's group and die with it, so that none is seen, and recorded, to fail.

    Sandboxes have groups of their own. The rig is closed by now, and discards what they give.
    """
    apart = [child for child in psutil.Process().children(recursive=True) if _is_apart(child)]
    for child in apart:
        with suppress(psutil.Error):
            child.kill()
    if apart:
        time.sleep(_TIDYING_SECONDS)
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


def _is_apart(child: psutil.Process) -> bool:
    with suppress(OSError):
        return sys.platform == "win32" or os.getpgid(child.pid) != os.getpid()
    return False


if __name__ == "__main__":
    main()
