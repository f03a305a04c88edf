"""The commands of a researcher. Their records go into ./runs."""

import argparse
from pathlib import Path
from typing import Any

from unstale.cli.arguments import PACKAGE, add_range, command

_SUBJECT = "PROVIDER:MODEL, command:CMD or files:DIR; NAME=… before it names the model"


def _id(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--id", required=True, metavar="ID", help="the run's name, and its folder in ./runs")


def _settings(parser: argparse.ArgumentParser) -> None:
    """What is recorded of a subject."""
    parser.add_argument("--temperature", type=float, metavar="T", help="default: none is sent")
    parser.add_argument("--max-tokens", type=int, metavar="N", help="for each answer (default: none is sent)")
    parser.add_argument("--isolation", metavar="TEXT", help="how the subject is kept from tools and context")
    parser.add_argument("--self-test", action="store_true", help="the subject wrote the facts or the tasks")


def _asking(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, default=4, metavar="N", help="prompts at once (default: 4)")
    parser.add_argument(
        "--timeout", type=float, default=600, metavar="SECONDS", help="for each answer (default: 600)"
    )
    parser.add_argument(
        "--estimate", action="store_true", help="print the calls and their size, and ask nothing"
    )
    parser.add_argument("--yes", action="store_true", help="do not ask before calling a model's API")


def add_boundary(commands: Any) -> None:
    boundary = command(commands, "boundary", "measure the newest release of a package that a model knows")
    boundary.add_argument("package", metavar="PKG", help=PACKAGE)
    boundary.add_argument("--subject", required=True, metavar="S", help=_SUBJECT)
    boundary.add_argument("--id", metavar="ID", help="give a new one to measure again")
    add_range(boundary, "the lowest release to ask about", "the highest release to ask about")
    _settings(boundary)
    _asking(boundary)


def add_battery(commands: Any) -> None:
    about = "find what a model believes about a span of releases"
    actions = command(commands, "battery", about).add_subparsers(dest="action", required=True)
    register = command(actions, "register", "freeze the probes, arms and predictions")
    register.add_argument("package", metavar="PKG", help=PACKAGE)
    _id(register)
    many: dict[str, Any] = {"action": "append", "default": []}
    register.add_argument("--subject", required=True, metavar="S", help=f"a test arm: {_SUBJECT}", **many)
    register.add_argument("--control", metavar="S", help="a subject whose cutoff is below the span", **many)
    register.add_argument("--fact", metavar="ID", help="probe this fact (default: all in the span)", **many)
    add_range(register, "the first release of the span", "the release to ask about (default: the newest)")
    register.add_argument("--internal-control", metavar="ID", help="a well-known fact from before the span")
    register.add_argument(
        "--predict", metavar="FACT=fails|passes", help="of each test arm's first draw", **many
    )
    _settings(register)
    run = command(actions, "run", "ask the registered prompt")
    _id(run)
    run.add_argument("--subject", required=True, metavar="S", help="a registered arm", **many)
    _asking(run)
    _id(command(actions, "score", "execute the answers, and print the findings"))


def add_windows(commands: Any) -> None:
    command(
        commands, "windows", "print measured boundaries and charge windows, for subjects against packages"
    )


def _terms(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seats", type=int, default=12, metavar="N", help="Class A tasks (default: 12)")
    parser.add_argument(
        "--after-cutoff", action="store_true", help="the pool after the cutoff, not before it"
    )
    parser.add_argument(
        "--cutoff", metavar="MONTH", help="default: the provider's, or else the model's own word"
    )
    parser.add_argument("--cutoff-source", metavar="TEXT", help="where --cutoff comes from")
    parser.add_argument(
        "--method", choices=["recognition", "attribution"], help="default: the higher boundary"
    )


def add_bench(commands: Any) -> None:
    about = "measure whether a correction helps: pool, draw, gate, register, run, report"
    actions = command(commands, "bench", about).add_subparsers(dest="action", required=True)
    pool = command(actions, "pool", "count the facts that could be drawn, for subjects against packages")
    pool.add_argument("packages", nargs="*", metavar="PKG", help="default: every library of the corpus")
    pool.add_argument("--model", action="append", default=[], metavar="M", help="default: the measured ones")
    _terms(pool)
    draw = command(actions, "draw", "seat facts by lot, and freeze the record")
    draw.add_argument("package", nargs="?", metavar="PKG", help=PACKAGE)
    _id(draw)
    draw.add_argument("--model", metavar="M", help="the subject that the pool is for")
    draw.add_argument(
        "--pool", type=Path, metavar="FILE", help="only draw from this JSON list of {id, severity}"
    )
    add_range(draw, "the lowest rung of the gate", "the release on which answers are graded")
    _terms(draw)
    _id(command(actions, "gate", "run the seats' tasks on every rung"))
    register = command(actions, "register", "freeze the subject, arms and predictions")
    _id(register)
    register.add_argument("--subject", required=True, metavar="S", help=_SUBJECT)
    register.add_argument("--arms", metavar="A,B", help="default: BARE,PACK,PLACEBO,RULES,CHECK")
    register.add_argument(
        "--draws", type=int, default=2, metavar="N", help="for each task and arm (default: 2)"
    )
    register.add_argument("--retries", type=int, default=3, metavar="N", help="after a failure (default: 3)")
    register.add_argument("--budget", type=int, default=6000, metavar="CHARS", help="of the block in RULES")
    register.add_argument(
        "--exclusions", metavar="A,B", help="default: cut-off,empty,refused,unmeasured,abandoned"
    )
    register.add_argument("--predict", action="append", default=[], metavar="RULE[:ARM][:VALUE]")
    _settings(register)
    run = command(actions, "run", "ask and grade the cells that are not stored yet")
    _id(run)
    run.add_argument("--subject", required=True, metavar="S", help="the registered subject")
    run.add_argument("--abandon", action="store_true", help="exclude the cells that a provider's error stops")
    _asking(run)
    report = command(actions, "report", "print the cells and, of a complete run, the figures and verdicts")
    _id(report)
    report.add_argument("--csv", action="store_true", help="print one row for each stored cell")
