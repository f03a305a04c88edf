"""`unstale mcp`."""

import os
from argparse import Namespace

from unstale.api.naming import project_folder
from unstale.base.errors import BadInput
from unstale.cli.terminal import Terminal

_PORT = 8765


def run(args: Namespace, terminal: Terminal) -> int:
    if not args.http and (args.host or args.port is not None or args.allow_host):
        raise BadInput("--host, --port and --allow-host are for HTTP. Add --http.")
    if not 0 <= (port := _PORT if args.port is None else args.port) < 2**16:
        raise BadInput(f"{port} is not a port. Give a number up to 65535, or 0 for any that is free.")
    folder = project_folder(args.folder)
    from unstale.serve.mcp.transports import LOOPBACK, serve_http, serve_stdio

    # Findings are named, and the paths in a traceback are found, from the working folder.
    os.chdir(folder)
    if not args.http:
        serve_stdio(folder, args.offline)
        return 0
    if (host := args.host or LOOPBACK[0]) not in LOOPBACK:
        terminal.note(f"note: There is no authentication: whoever reaches {host} can ask about this project.")
    serve_http(folder, args.offline, host, port, args.allow_host, lambda url: terminal.note(f"Serving {url}"))
    return 0
