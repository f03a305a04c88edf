"""What runs on a worker: a rig for each client, on this machine's own cache, registries and sandbox.

`greet` keeps its arguments from one version to the next, so that any two can tell that they differ.
"""

import asyncio
import time
from contextlib import suppress
from typing import Any

from msgspec import msgpack

from unstale import __version__
from unstale.base.errors import BadInput, Unfinished, UnstaleError
from unstale.ecosystems.package import ECOSYSTEMS
from unstale.ladder.cluster.wire import (
    Answered,
    Faulted,
    Forgotten,
    Offer,
    Raised,
    Reply,
    class_name,
    class_named,
    runtime,
)
from unstale.ladder.errand import Errand
from unstale.ladder.rig import Rig

_ABANDONED_AFTER = 6 * 3600
"""A client that was killed never takes its leave."""

_rigs: dict[str, tuple[Rig, float]] = {}
"""By client, with the time of the last errand."""


async def greet(client: str, version: str) -> bytes | str:
    """An `Offer`, or why this worker must be left out. Dask calls it on the loop that sends heartbeats."""
    if version != __version__:
        return f"it has unstale {__version__}, and this is {version}"
    for other, (_, used) in list(_rigs.items()):
        if time.monotonic() - used > _ABANDONED_AFTER:
            await leave(other)
    try:
        rig = Rig()
        offer = await asyncio.to_thread(_offer, rig)
    except (UnstaleError, OSError) as error:
        return str(error)
    _rigs.setdefault(client, (rig, time.monotonic()))
    return msgpack.encode(offer)


async def leave(client: str) -> None:
    """Kills the client's running snippets, which Dask cannot do for a task that has begun."""
    if client in _rigs:
        await asyncio.to_thread(_rigs.pop(client)[0].__exit__)


def run_errand(client: str, kind: str, encoded: bytes) -> bytes:
    if not (known := _rigs.get(client)):
        return msgpack.encode(Forgotten())
    _rigs[client] = known[0], time.monotonic()
    return msgpack.encode(_reply(known[0], msgpack.decode(encoded, type=class_named(kind, Errand))))


def _offer(rig: Rig) -> Offer:
    rig.backend()
    runtimes = {}
    for ecosystem in ECOSYSTEMS:
        with suppress(Unfinished):
            runtimes[ecosystem] = runtime(rig, ecosystem)
    return Offer(runtimes, tuple((rung.record.package, rung.record.version) for rung in rig.store.rungs()))


def _reply(rig: Rig, errand: Errand[Any]) -> Reply:
    try:
        _expect_same_release(rig, errand)
        return Answered(msgpack.encode(errand.do(rig)))
    except (UnstaleError, OSError) as error:
        if isinstance(error, OSError) or type(error) is Unfinished:
            return Faulted(str(error))
        return Raised(class_name(error), str(error))


def _expect_same_release(rig: Rig, errand: Errand[Any]) -> None:
    """The worker's registry may lack a private package, or hold a stranger's under the same name."""
    package, theirs = errand.package, errand.release
    try:
        ours = rig.ladder(package, theirs.version).release(theirs.version)
    except BadInput as error:
        raise Unfinished(str(error)) from None
    # Hashes of two lengths are of two kinds, or one is missing.
    if len(ours.digest) == len(theirs.digest) and ours.digest != theirs.digest:
        raise Unfinished(f"its registry has other files for {package} {theirs.version}")
