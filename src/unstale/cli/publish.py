"""`unstale publish`."""

from argparse import Namespace

from msgspec.structs import asdict

from unstale.api.publish import Published, publish
from unstale.base.text import count
from unstale.cli.terminal import Terminal
from unstale.publish.wording import counted

_MOST_LISTED = 10


def run(args: Namespace, terminal: Terminal) -> int:
    found = publish(args.out, check=args.check, corpus=args.corpus, runs=args.runs)
    for note in found.notes:
        terminal.note(note)
    lines = [*found.problems, *(_checked(found) if args.check else _built(found))]
    terminal.result(asdict(found), "\n".join(lines))
    return 1 if found.problems or (args.check and found.changed) else 0


def _built(found: Published) -> list[str]:
    beside = [f"Renewed {name}." for name in found.changed if not name.startswith(f"{found.out}/")]
    size = f"{count(found.facts, 'fact')} about {counted(found.libraries, 'library')}"
    return [
        *beside[:_MOST_LISTED],
        f"Published {size}, in {count(found.files, 'file')}. Open {found.out}/index.html.",
    ]


def _checked(found: Published) -> list[str]:
    if not found.changed:
        return (
            []
            if found.problems
            else ["Every generated file is up to date, and every id and link leads somewhere."]
        )
    rest = len(found.changed) - _MOST_LISTED
    lines = [f"Out of date: {name}" for name in found.changed[:_MOST_LISTED]]
    return [*lines, *[f"And {rest:,} more."] * (rest > 0), "Run `unstale publish` to renew them."]
