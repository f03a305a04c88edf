"""The commands that connect a coding agent's client."""

from pathlib import Path
from typing import Any

from unstale.cli.arguments import command

CLIENTS = ("claude", "codex", "cursor", "copilot")
_CLIENT = f"{', '.join(CLIENTS[:-1])} or {CLIENTS[-1]}"


def add_hook(commands: Any) -> None:
    hook = command(
        commands, "hook", "check the file that an agent has just edited (reads the event on stdin)"
    )
    hook.add_argument("client", metavar="CLIENT", help=_CLIENT)


def add_install(commands: Any) -> None:
    install = command(commands, "install", "connect a coding agent: the block, the hook and the MCP server")
    install.add_argument("client", metavar="CLIENT", help=_CLIENT)
    install.add_argument("dir", nargs="?", type=Path, default=Path(), metavar="DIR", help="the project")
    install.add_argument("--dry-run", action="store_true", help="print the changes, and write nothing")
    install.add_argument("--undo", "--remove", action="store_true", help="take out what was installed")
    install.add_argument("--no-hook", action="store_true", help="do not add the after-edit hook")
    install.add_argument("--no-mcp", action="store_true", help="do not add the MCP server")
    install.add_argument(
        "--export",
        action="append",
        default=[],
        choices=["rules", "skills"],
        help="also write each pack as a rules file or an Agent Skill, which `sync` then renews",
    )
