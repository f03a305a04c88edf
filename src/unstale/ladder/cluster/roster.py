"""The workers that one command knows, and the errands that wait for them. Used from one event loop alone.

Errands wait here, and not in Dask's queues, since only here is it known who has which rung.
"""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager

from unstale.base.errors import Unfinished
from unstale.ecosystems.package import Ecosystem, Package
from unstale.ladder.cluster.placing import Waiting, choose_runtime, place
from unstale.ladder.cluster.wire import Offer, RungName

_RESTART_SECONDS = 60
"""How long errands wait for a worker to come back, when the last one that could do them is lost."""
_MOST_REASONS = 3


class Worker:
    def __init__(self, address: str, threads: int, offer: Offer) -> None:
        self.address, self.threads, self.runtimes = address, threads, offer.runtimes
        self.rungs, self.busy = set(offer.rungs), 0
        self.faults: dict[Package, str] = {}
        self.lost: asyncio.Future[None] = asyncio.Future()


class Roster:
    def __init__(self, note: Callable[[str], None]) -> None:
        self.workers: dict[str, Worker] = {}
        self.refused: dict[str, str] = {}
        self._note = note
        self._noted: set[str] = set()
        self._runtimes: dict[Ecosystem, str] = {}
        self._waiting: dict[asyncio.Future[Worker], tuple[Package, RungName, float]] = {}
        self._last_loss, self._is_due = float("-inf"), False

    def note(self, text: str) -> None:
        if text not in self._noted:
            self._noted.add(text)
            self._note(text)

    def refuse(self, address: str, reason: str) -> None:
        self.refused[address] = reason
        self.note(f"The worker {address} is left out: {reason.rstrip('.')}.")

    def lose(self, worker: Worker) -> None:
        if not worker.lost.done():
            del self.workers[worker.address]
            worker.lost.set_result(None)
            self._last_loss = time.monotonic()
            self.note(f"The worker {worker.address} was lost. Its work goes to the others.")

    def settle_runtime(self, ecosystem: Ecosystem, own: str | None) -> None:
        """One runtime for the whole command: across two, a difference between them would pass for a flip."""
        if ecosystem in self._runtimes:
            return
        threads: Counter[str] = Counter()
        for worker in self.workers.values():
            if ecosystem in worker.runtimes:
                threads[worker.runtimes[ecosystem]] += worker.threads
        if not (chosen := choose_runtime(own, threads)):
            raise Unfinished(f"No worker can run {ecosystem} packages. Run `unstale doctor` on one.")
        self._runtimes[ecosystem] = chosen
        if own not in (chosen, None):
            self.note(f"The results are those of the workers' {chosen}. This machine has {own}.")

    @asynccontextmanager
    async def worker_for(self, package: Package, version: str) -> AsyncIterator[Worker]:
        """Waits for a worker with a free thread, and keeps that thread until the block ends."""
        turn: asyncio.Future[Worker] = asyncio.Future()
        self._waiting[turn] = package, (str(package), version), time.monotonic()
        self._assign_soon()
        worker = await turn
        try:
            yield worker
        finally:
            worker.busy -= 1
            self._assign_soon()

    def assign(self) -> None:
        now, self._is_due = time.monotonic(), False
        able = {package: self._able(package) for package in {each[0] for each in self._waiting.values()}}
        for turn, (package, _, _) in self._waiting.items():
            if not turn.done() and not able[package] and now - self._last_loss > _RESTART_SECONDS:
                reasons = {address: self._objection(w, package) for address, w in self.workers.items()}
                turn.set_exception(no_worker(f"can work on {package}", reasons | self.refused))
        turns = {turn: each for turn, each in self._waiting.items() if not turn.done()}
        waiting = [Waiting(rung, able[package], now - since) for package, rung, since in turns.values()]
        room = {address: worker.threads - worker.busy for address, worker in self.workers.items()}
        held = {address: worker.rungs for address, worker in self.workers.items()}
        in_order = list(turns)
        for position, address in list(place(waiting, room, held)):
            worker = self.workers[address]
            worker.busy += 1
            worker.rungs.add(waiting[position].rung)
            in_order[position].set_result(worker)
            del turns[in_order[position]]
        self._waiting = turns

    def _assign_soon(self) -> None:
        """Hundreds of errands come at once, and one pass over them all is enough."""
        if not self._is_due:
            self._is_due = True
            asyncio.get_running_loop().call_soon(self.assign)

    def _able(self, package: Package) -> set[str]:
        objections = {address: self._objection(worker, package) for address, worker in self.workers.items()}
        for address, reason in objections.items():
            if reason:
                self.note(f"The worker {address} is left out for {reason.rstrip('.')}.")
        return {address for address, reason in objections.items() if not reason}

    def _objection(self, worker: Worker, package: Package) -> str:
        has, wanted = worker.runtimes.get(package.ecosystem), self._runtimes[package.ecosystem]
        if has != wanted:
            return f"{package.ecosystem}: it has {has or 'no runtime for it'}, and not {wanted}"
        return f"{package}: {worker.faults[package]}" if package in worker.faults else ""


def no_worker(what: str, reasons: Mapping[str, str]) -> Unfinished:
    told = [f" {address}: {reason.rstrip('.')}." for address, reason in reasons.items()][:_MOST_REASONS]
    advice = "Run `unstale doctor` on a worker" if told else "Start one with `dask worker ADDRESS`"
    return Unfinished(f"No worker {what}.{''.join(told)} {advice}, and run this again.")
