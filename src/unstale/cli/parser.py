"""Builds the parser from `arguments/`, where `add_NAME` declares the command NAME."""

import argparse
from collections.abc import Sequence
from importlib import import_module

from unstale import __version__
from unstale.cli.arguments import HELP, STATUS, add_common

_COMMANDS = {
    "project": ("sync", "changes", "check", "explain", "when"),
    "agents": ("hook", "install"),
    "serving": ("mcp",),
    "curate": ("bisect", "audit", "mine", "fact"),
    "lab": ("boundary", "battery", "windows", "bench"),
    "publishing": ("publish",),
    "machine": ("cache", "doctor", "completion"),
}


def build_parser(words: Sequence[str] = ()) -> argparse.ArgumentParser:
    """Only the command that `words` start with is built, since `check` and `hook` count milliseconds."""
    about = "Runs a package's real releases, and tells your coding agent what is true for your lockfile."
    parser = argparse.ArgumentParser(prog="unstale", description=about, epilog=STATUS, formatter_class=HELP)
    parser.add_argument("--version", action="version", version=f"unstale {__version__}")
    add_common(parser, False)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    every = [(group, name) for group, names in _COMMANDS.items() for name in names]
    for group, name in [(group, name) for group, name in every if name in words[:1]] or every:
        getattr(import_module(f"unstale.cli.arguments.{group}"), f"add_{name}")(commands)
    return parser
