"""Every command's arguments. Nothing here imports the product, so `--help` is instant."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

PACKAGE = "npm:NAME or pypi:NAME; a bare name works where the project or the corpus has it"
STATUS = (
    "exit status: 0 fine; 1 errors found, out of date or refused; 2 bad usage or input; 3 could not finish"
)
# With no width, argparse imports shutil to ask the terminal, whether or not help is shown.
HELP = partial(argparse.HelpFormatter, width=100)


def add_common(parser: argparse.ArgumentParser, default: object) -> None:
    parser.add_argument(
        "--json", action="store_true", default=default, help="print JSON, and nothing else, on stdout"
    )
    parser.add_argument(
        "--offline", action="store_true", default=default, help="use only the corpus and the cache"
    )


def command(commands: Any, name: str, about: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=about, description=about, epilog=STATUS, formatter_class=HELP
    )
    add_common(parser, argparse.SUPPRESS)
    return parser


def add_range(parser: argparse.ArgumentParser, low: str, high: str) -> None:
    parser.add_argument("--from", dest="low", metavar="V", help=low)
    parser.add_argument("--to", dest="high", metavar="V", help=high)


def add_start(parser: argparse.ArgumentParser) -> None:
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--model",
        action="append",
        metavar="M",
        help="start the window where this model's knowledge ends; may be repeated "
        "(default: from the clients' project settings)",
    )
    start.add_argument(
        "--since", metavar="DATE", help="start the window on this day (with no model: 24 months ago)"
    )


def add_corpus(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpus", type=Path, metavar="DIR", help="a folder of your own facts")
