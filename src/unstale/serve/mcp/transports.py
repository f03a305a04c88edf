"""Runs the server over stdio or streamable HTTP, until its input ends or it is told to stop."""

import os
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

import anyio
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings

from unstale.base.errors import Unfinished
from unstale.serve.mcp.server import build_server
from unstale.serve.mcp.workers import Workers

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_SHUTDOWN_SECONDS = 1


def serve_stdio(folder: Path, offline: bool) -> None:
    """While it serves, the SDK points descriptor 1 at stderr, so nothing stray can reach the wire."""
    with closing(Workers()) as workers:
        server = build_server(folder, offline, workers)

        async def serve() -> None:
            async with stdio_server() as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())

        def stop(*_: object) -> None:
            # The thread that waits on stdin cannot be cancelled, so an orderly exit would hang.
            workers.close()
            os._exit(0)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        with suppress(BrokenPipeError):
            anyio.run(serve)


def serve_http(
    folder: Path, offline: bool, host: str, port: int, names: Sequence[str], ready: Callable[[str], None]
) -> None:
    """A request must name loopback, `host` or one of `names` as its Host, and in its Origin if it has one."""
    import uvicorn

    hosts = [_in_url(name) + ending for name in (*LOOPBACK, host, *names) for ending in ("", ":*")]
    origins = [f"{scheme}://{name}" for scheme in ("http", "https") for name in hosts]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
    with closing(Workers()) as workers, _listen(host, port) as listener:
        app = build_server(folder, offline, workers).streamable_http_app(transport_security=security)
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_SHUTDOWN_SECONDS)
        ready(f"http://{_in_url(host)}:{listener.getsockname()[1]}/mcp")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        why = str(error.strerror).partition(" (")[0]
        raise Unfinished(f"Cannot listen on {host}:{port}: {why}. Choose another --host or --port.") from None
    # Connections inherit it. Without it, a reply in two writes waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _in_url(host: str) -> str:
    return f"[{host}]" if host.count(":") > 1 else host
