"""The command that starts the MCP server."""

from typing import Any

from unstale.cli.arguments import command


def add_mcp(commands: Any) -> None:
    command(commands, "mcp", "serve corrections to an agent over the Model Context Protocol")
