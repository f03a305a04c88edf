"""A rig that installs and runs nothing itself. Its threads hand errands to one event loop."""

import asyncio
import threading
import uuid
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import CancelledError, Future
from typing import Any, Self, TypeVar

from msgspec import msgpack

from unstale.base.digest import digest
from unstale.base.errors import Unfinished, UnstaleError
from unstale.base.once import Once
from unstale.base.progress import Progress
from unstale.ecosystems.package import Ecosystem
from unstale.ladder.cluster.link import Link
from unstale.ladder.cluster.roster import Roster
from unstale.ladder.cluster.wire import Answered, Raised, class_name, class_named, runtime
from unstale.ladder.errand import Errand
from unstale.ladder.rig import Rig

T = TypeVar("T")
R = TypeVar("R")

_WAITING_THREADS = 256
"""For one package. Errands come rung by rung, so a few would all be waiting for the same worker."""
_MOST_PACKAGES = 8


class ClusterRig(Rig):
    def __init__(self, address: str, progress: Progress, note: Callable[[str], None]) -> None:
        super().__init__(progress=progress)
        self._session, self._roster = uuid.uuid4().hex, Roster(note)
        self._link = Link(address, self._session, self._roster)
        self._own_runtimes: Once[Ecosystem, str | None] = Once()
        self._lock = threading.Lock()
        self._pending: set[Future[Any]] = set()
        self._ended: str | None = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        try:
            self._wait(self._link.open)
        except BaseException:
            self.__exit__()
            raise
        asyncio.run_coroutine_threadsafe(self._watch(), self._loop)
        return self

    def __exit__(self, *_: object) -> None:
        self._end("The command was cancelled.")
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        super().__exit__()

    def send(self, errand: Errand[R]) -> R:
        """An answer is kept here for this command alone: only its worker knows the key to cache it under."""
        key = digest("sent", self._session, errand) if errand.is_repeated else None
        answer: R | None = self.memo.get(key, errand.answer) if key else None
        if answer is not None:
            return answer
        ecosystem = errand.package.ecosystem
        own = self._own_runtimes.get(ecosystem, lambda: self._own_runtime(ecosystem))
        reply = self._wait(lambda: self._ask(errand, own))
        if isinstance(reply, Raised):
            raise class_named(reply.kind, UnstaleError)(reply.message)
        decoded: R = msgpack.decode(reply.answer, type=errand.answer)
        if key:
            self.memo.put(key, decoded)
        return decoded

    def capacity(self) -> int:
        return max(sum(worker.threads for worker in list(self._roster.workers.values())), 2)

    def each_package(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Several at once: the last rounds of one bisection leave most workers idle."""
        return self.each(work, items, at_once=min(self.capacity(), _MOST_PACKAGES))

    def each(
        self, work: Callable[[T], R], items: Sequence[T], label: str | None = None, at_once: int = 0
    ) -> list[R]:
        return super().each(work, items, label, at_once or max(_WAITING_THREADS, 2 * self.capacity()))

    def go_on(self) -> None:
        if self._ended:
            raise Unfinished(self._ended)

    def _own_runtime(self, ecosystem: Ecosystem) -> str | None:
        try:
            return runtime(self, ecosystem)
        except Unfinished:
            return None

    async def _ask(self, errand: Errand[Any], own: str | None) -> Answered | Raised:
        package = errand.package
        self._roster.settle_runtime(package.ecosystem, own)
        return await self._link.ask(
            package, errand.release.version, class_name(errand), msgpack.encode(errand)
        )

    async def _watch(self) -> None:
        try:
            await self._link.watch()
        except Unfinished as error:
            self._end(str(error))

    async def _close(self) -> None:
        await self._link.close()
        for task in (rest := asyncio.all_tasks() - {asyncio.current_task()}):
            task.cancel()
        await asyncio.gather(*rest, return_exceptions=True)

    def _end(self, reason: str) -> None:
        with self._lock:
            self._ended = self._ended or reason
            for pending in list(self._pending):
                pending.cancel()

    def _wait(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        with self._lock:
            self.go_on()
            pending = asyncio.run_coroutine_threadsafe(work(), self._loop)
            self._pending.add(pending)
        pending.add_done_callback(self._pending.discard)
        try:
            return pending.result()
        except CancelledError:
            raise Unfinished(self._ended or "Dask cancelled a task. Run this again.") from None
