"""The commands about this machine."""

from typing import Any

from unstale.cli.arguments import command


def add_cache(commands: Any) -> None:
    cache = command(commands, "cache", "show, trim or empty the cache")
    cache.add_argument("action", nargs="?", choices=["info", "prune", "clear"], default="info")


def add_doctor(commands: Any) -> None:
    command(commands, "doctor", "say what works on this machine, and what would help")


def add_completion(commands: Any) -> None:
    completion = command(commands, "completion", "print a shell's completion script")
    completion.add_argument("shell", choices=["bash", "zsh", "fish"])
