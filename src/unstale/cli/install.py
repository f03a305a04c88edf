"""`unstale install`: the files that change, as a list or as a diff."""

import difflib
import shutil
from argparse import Namespace

from unstale.advise.installed import INSTALLED
from unstale.base.errors import BadInput
from unstale.base.text import count, plain
from unstale.cli.terminal import Terminal
from unstale.serve.install.connect import install, undo
from unstale.serve.install.draft import Change
from unstale.serve.install.entries import SETUPS

_LONGEST_DIFF = 60
_NOT_ON_PATH = "`unstale` is not on PATH, and the hook and the MCP entry start it by that name."


def run(args: Namespace, terminal: Terminal) -> int:
    if args.undo and (args.export or args.no_hook or args.no_mcp):
        raise BadInput("--undo takes out all that was installed for the client, so it goes with no choice.")
    if args.undo:
        outcome = undo(args.client, args.dir, dry_run=args.dry_run)
    else:
        outcome = install(
            args.client,
            args.dir,
            hook=not args.no_hook,
            mcp=not args.no_mcp,
            exports=args.export,
            dry_run=args.dry_run,
            offline=args.offline,
            progress=terminal.progress,
        )
    notes = [*outcome.notes, *[_NOT_ON_PATH] * (not args.undo and not shutil.which("unstale"))]
    for note in notes:
        terminal.note(f"note: {note}")
    changes = outcome.changes
    if not changes:
        lines = ["There is nothing to undo." if args.undo else f"Already installed for {outcome.client}."]
    elif args.dry_run:
        lines = [*map(_preview, changes), f"Would change {count(len(changes), 'file')}."]
    else:
        lines = [f"  {change.action}d {change.path}" for change in changes]
        done = f"Installed for {outcome.client}. Commit these files. {SETUPS[outcome.client].next_step}"
        lines.append(f"Undone for {outcome.client}." if args.undo else done)
    listed = [{"path": change.path, "action": change.action, "diff": _diff(change)} for change in changes]
    terminal.result({"client": outcome.client, "changes": listed, "notes": notes}, "\n".join(lines))
    return 0


def _diff(change: Change) -> str:
    """With no lines of context, since a neighbouring entry may hold a secret."""
    old, new = (
        plain((data or b"").decode(errors="replace")).splitlines() for data in (change.before, change.after)
    )
    return "\n".join(difflib.unified_diff(old, new, change.path, change.path, n=0, lineterm=""))


def _preview(change: Change) -> str:
    diff = _diff(change)
    is_shown = change.path != INSTALLED and 0 < diff.count("\n") <= _LONGEST_DIFF
    return diff if is_shown else f"would {change.action} {change.path}"
