"""The connection to a Dask scheduler: greets workers as they come, and sees each errand through."""

import asyncio
import logging
from contextlib import suppress

from distributed import Client
from distributed.comm.addressing import get_address_host_port
from msgspec import msgpack

from unstale import __version__
from unstale.base.errors import BadInput, Unfinished
from unstale.base.text import one_line, without_credentials
from unstale.ecosystems.package import Package
from unstale.ladder.cluster.roster import Roster, Worker, no_worker
from unstale.ladder.cluster.wire import Answered, Faulted, Forgotten, Offer, Raised, Reply
from unstale.ladder.cluster.worker import greet, leave, run_errand

CONNECT_SECONDS = 10
_ANSWER_SECONDS = 120
_LEAVE_SECONDS = 3
_WATCH_EVERY = 1
_MOST_LOSSES = 3


class Link:
    def __init__(self, address: str, session: str, roster: Roster) -> None:
        self.address, self._session, self._roster = without_credentials(address), session, roster
        self._greetings: dict[str, asyncio.Task[None]] = {}
        try:
            get_address_host_port(self.address)
        except (ValueError, RuntimeError, NotImplementedError):
            raise BadInput(
                f"{self.address!r} is not a scheduler's address. Write tcp://HOST:PORT or tls://HOST:PORT."
            ) from None
        # Whatever Dask would log, with a traceback, is told in our own words.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)

    async def open(self) -> None:
        try:
            self._client = Client(self.address, asynchronous=True, set_as_default=False)
            await asyncio.wait_for(self._client, CONNECT_SECONDS)
        except Exception as error:  # Dask has no one type for a wrong port, protocol or certificate.
            why = one_line(str(error)) or f"no answer in {CONNECT_SECONDS} s"
            raise Unfinished(
                f"Cannot reach the scheduler at {self.address} ({why}). "
                "Check the address, that `dask scheduler` runs there, and for tls:// your certificates."
            ) from None
        await self._look()
        await asyncio.gather(*self._greetings.values())
        if not self._roster.workers:
            what = "can be used" if self._roster.refused else f"has joined the scheduler at {self.address}"
            raise no_worker(what, self._roster.refused)

    async def watch(self) -> None:
        """Ends only by raising, when the scheduler is gone."""
        while True:
            await asyncio.sleep(_WATCH_EVERY)
            await self._look()
            self._roster.assign()

    async def close(self) -> None:
        """A worker that was greeted is told to stop. The scheduler drops a closed client's tasks."""
        if client := getattr(self, "_client", None):
            if client.status == "running":
                with suppress(Exception):
                    await asyncio.wait_for(
                        client.run(leave, self._session, workers=self._greeted(), on_error="ignore"),
                        _LEAVE_SECONDS,
                    )
            with suppress(Exception):
                await client.close(timeout=_LEAVE_SECONDS)

    async def ask(self, package: Package, version: str, kind: str, errand: bytes) -> Answered | Raised:
        losses = 0
        while losses < _MOST_LOSSES:
            async with self._roster.worker_for(package, version) as worker:
                reply = await self._submit(worker, kind, errand)
                if isinstance(reply, Answered | Raised):
                    return reply
                if isinstance(reply, Faulted):
                    worker.faults.setdefault(package, reply.reason)
                else:
                    losses += 1
                    self._roster.lose(worker)
        raise Unfinished(
            f"{losses} workers were lost while they had {package} {version}. Their logs may say why."
        )

    async def _submit(self, worker: Worker, kind: str, errand: bytes) -> Reply:
        """Bound to one worker, so that Dask cannot move it to one that was never greeted."""
        self._expect_scheduler()
        task = self._client.submit(
            run_errand, self._session, kind, errand, workers=[worker.address], pure=False
        )
        result = asyncio.ensure_future(task)
        try:
            await asyncio.wait([result, worker.lost], return_when=asyncio.FIRST_COMPLETED)
            reply: Reply = msgpack.decode(result.result(), type=Reply) if result.done() else Forgotten()
        except Exception as error:
            self._expect_scheduler()
            return Faulted(f"Dask failed; does the scheduler have unstale too? ({_described(error)})")
        finally:
            result.cancel()
            task.release()
        return reply

    async def _look(self) -> None:
        self._expect_scheduler()
        try:
            present: dict[str, int] = await asyncio.wait_for(self._client.nthreads(), _ANSWER_SECONDS)
        except OSError:
            raise self._gone() from None
        roster = self._roster
        for worker in [worker for address, worker in roster.workers.items() if address not in present]:
            roster.lose(worker)
        roster.refused = {address: why for address, why in roster.refused.items() if address in present}
        for address in present.keys() - {*roster.workers, *roster.refused, *self._greetings}:
            self._greetings[address] = asyncio.create_task(self._greet(address, present[address]))

    async def _greet(self, address: str, threads: int) -> None:
        try:
            asked = self._client.run(greet, self._session, __version__, workers=[address])
            answer = (await asyncio.wait_for(asked, _ANSWER_SECONDS))[address]
            if isinstance(answer, str):
                self._roster.refuse(address, answer)
            else:
                self._roster.workers[address] = Worker(address, threads, msgpack.decode(answer, type=Offer))
        except Exception as error:  # Dask gives a failed import as a plain Exception.
            self._roster.refuse(address, f"unstale {__version__} did not answer there ({_described(error)})")
        del self._greetings[address]

    def _greeted(self) -> list[str]:
        return [*self._roster.workers, *self._greetings]

    def _expect_scheduler(self) -> None:
        # Dask reconnects by itself, but its tasks do not survive that.
        if self._client.status != "running":
            raise self._gone()

    def _gone(self) -> Unfinished:
        return Unfinished(
            f"The scheduler at {self.address} was lost. The workers have cached what they measured, "
            "so run this again once it is back."
        )


def _described(error: Exception) -> str:
    return one_line(f"{type(error).__name__}: {error}", 120).rstrip(":")
