"""The commands of a curator."""

from pathlib import Path
from typing import Any

from unstale.cli.arguments import PACKAGE, add_corpus, add_range, command


def add_bisect(commands: Any) -> None:
    bisect = command(commands, "bisect", "find the releases at which a script starts or stops passing")
    bisect.add_argument("package", metavar="PKG", help=PACKAGE)
    bisect.add_argument("file", type=Path, metavar="FILE", help="it passes when it exits with 0")
    add_range(bisect, "the lowest release to run", "the highest release to run")
    bisect.add_argument("--all", action="store_true", help="run every release, not each minor line's ends")
    bisect.add_argument(
        "--with", dest="companions", action="append", default=[], metavar="SPEC", help="also install"
    )
    bisect.add_argument("--types", action="store_true", help="type-check the file, and do not run it")
    bisect.add_argument(
        "--timeout", type=float, default=20, metavar="SECONDS", help="for each run (default: 20)"
    )


def add_audit(commands: Any) -> None:
    audit = command(commands, "audit", "run each fact's examples along the ladder, and refuse a wrong claim")
    audit.add_argument(
        "packages", nargs="*", metavar="PKG", help="default: your own corpus, or else the shipped one"
    )
    audit.add_argument("--fact", action="append", default=[], metavar="ID", help="only this fact")
    audit.add_argument("--all", action="store_true", help="run every release, not each minor line's ends")
    audit.add_argument(
        "--write", action="store_true", help="record the confirmed facts, so that they are served"
    )
    add_corpus(audit)
    _add_scheduler(audit)


def add_mine(commands: Any) -> None:
    mine = command(commands, "mine", "build the history of a package's public API")
    mine.add_argument("packages", nargs="+", metavar="PKG", help=PACKAGE)
    add_range(mine, "the lowest release to read", "the highest release to read")
    mine.add_argument("--all", action="store_true", help="read every release, not each minor line's ends")
    mine.add_argument(
        "--write", action="store_true", help="store it in the corpus, which then answers offline"
    )
    add_corpus(mine)
    _add_scheduler(mine)


def _add_scheduler(parser: Any) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="install and run on a Dask cluster: tcp://HOST:PORT or tls://…"
    )


def add_fact(commands: Any) -> None:
    actions = command(commands, "fact", "write and lint facts").add_subparsers(dest="action", required=True)
    new = command(actions, "new", "start a fact's file")
    new.add_argument("package", metavar="PKG", help=PACKAGE)
    new.add_argument("id", metavar="ID", help="lower-case words joined by hyphens")
    new.add_argument("--kind", default="removed", help="default: removed")
    add_corpus(new)
    lint = command(actions, "lint", "check facts' files without running them")
    lint.add_argument(
        "packages", nargs="*", metavar="PKG", help="default: your own corpus, or else the shipped one"
    )
    add_corpus(lint)
    command(actions, "schema", "print the JSON Schema of a fact's file")
