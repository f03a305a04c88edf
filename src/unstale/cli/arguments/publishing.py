"""The command that builds the site."""

from pathlib import Path
from typing import Any

from unstale.cli.arguments import add_corpus, command


def add_publish(commands: Any) -> None:
    publish = command(commands, "publish", "build a site, llms.txt, packs and rules from the corpus and runs")
    publish.add_argument("--out", type=Path, default=Path("site"), metavar="DIR", help="default: site")
    publish.add_argument(
        "--check",
        action="store_true",
        help="write nothing, and fail if a generated file is out of date or an id or link points nowhere",
    )
    add_corpus(publish)
    publish.add_argument(
        "--runs", type=Path, metavar="DIR", help="a folder of your own runs (default: ./runs)"
    )
