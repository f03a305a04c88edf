"""The commands that connect a coding agent's client."""

from typing import Any

from unstale.cli.arguments import command


def add_hook(commands: Any) -> None:
    hook = command(
        commands, "hook", "check the file that an agent has just edited (reads the event on stdin)"
    )
    hook.add_argument("client", metavar="CLIENT", help="claude, codex, cursor or copilot")


def add_install(commands: Any) -> None:
    install = command(commands, "install", "connect a coding agent: the block, the hook and the MCP server")
    install.add_argument("client", metavar="CLIENT", help="claude, codex, cursor or copilot")
