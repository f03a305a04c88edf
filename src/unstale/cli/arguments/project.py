"""The commands that a developer runs in a project."""

from pathlib import Path
from typing import Any

from unstale.cli.arguments import PACKAGE, add_range, add_start, command


def add_sync(commands: Any) -> None:
    sync = command(commands, "sync", "write the corrections for a project's lockfile into AGENTS.md")
    sync.add_argument("dir", nargs="?", type=Path, default=Path(), metavar="DIR")
    add_start(sync)
    sync.add_argument("--budget", type=int, metavar="CHARS", help="the block's largest size (default: 6000)")
    mode = sync.add_mutually_exclusive_group()
    mode.add_argument(
        "--check", action="store_true", help="fail if a statement is false or an S1 fact is missing"
    )
    mode.add_argument("--remove", action="store_true", help="take out the block and .unstale/")
    sync.add_argument("--strict", action="store_true", help="with --check, fail on any difference")
    sync.add_argument("--dry-run", action="store_true", help="print the block, and write nothing")


def add_changes(commands: Any) -> None:
    changes = command(commands, "changes", "print what changed in a package, with examples")
    changes.add_argument("package", metavar="PKG", help=PACKAGE)
    add_range(
        changes,
        "the release that is known (default: from the window)",
        "default: the pinned version, or the newest",
    )
    add_start(changes)
    changes.add_argument("--budget", type=int, metavar="CHARS", help="the text's largest size")


def add_check(commands: Any) -> None:
    check = command(commands, "check", "find code that is wrong for the pinned versions")
    check.add_argument("paths", nargs="*", type=Path, default=[Path()], metavar="PATH")
    check.add_argument("--diff", metavar="REF", help="only the lines changed since this git ref")
    check.add_argument("--fix", action="store_true", help="make the rewrites that execution has proven")
    check.add_argument(
        "--types", action="store_true", help="also date what the project's type checker reports"
    )
    check.add_argument("--format", choices=["text", "json", "sarif", "github"], default="text")


def add_explain(commands: Any) -> None:
    explain = command(commands, "explain", "name the change behind an error")
    explain.add_argument(
        "text", nargs="?", metavar="TEXT", help="a traceback or a tool's output (default: stdin)"
    )
    explain.add_argument("--package", metavar="PKG", help="the package to suspect, where no project pins it")


def add_when(commands: Any) -> None:
    when = command(commands, "when", "say whether a symbol exists, and since when")
    when.add_argument("package", metavar="PKG", help=PACKAGE)
    when.add_argument(
        "symbol", metavar="SYMBOL", help="such as iban, numpy.trapz, Flask.run or Client(proxies)"
    )
    add_range(when, "the lowest release to look at", "the highest release to look at")
