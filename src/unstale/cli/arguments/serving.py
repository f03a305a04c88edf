"""The command that starts the MCP server."""

from typing import Any

from unstale.cli.arguments import command


def add_mcp(commands: Any) -> None:
    mcp = command(commands, "mcp", "serve corrections to an agent over the Model Context Protocol")
    mcp.add_argument("folder", nargs="?", default=".", metavar="DIR", help="the project (default: here)")
    mcp.add_argument("--http", action="store_true", help="serve streamable HTTP at /mcp, and not stdio")
    mcp.add_argument("--host", metavar="ADDRESS", help="the address to listen on (default: 127.0.0.1)")
    mcp.add_argument("--port", type=int, metavar="N", help="default: 8765; 0 takes any free port")
    mcp.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="accept this name too in the Host and Origin headers",
    )
