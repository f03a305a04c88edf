"""`unstale audit`: one line for each fact, with the reason for any that is refused."""

from argparse import Namespace

from unstale import api
from unstale.base.text import count
from unstale.cli.terminal import Terminal
from unstale.ladder.dating import dating_keys


def run(args: Namespace, terminal: Terminal) -> int:
    results = api.audit(
        args.packages,
        facts=args.fact,
        every=args.all,
        write=args.write,
        corpus=args.corpus,
        scheduler=args.scheduler,
        offline=args.offline,
        progress=terminal.progress,
        note=terminal.note,
    )
    rows, lines = [], []
    for result in results:
        verdict, dating = result.verdict, dating_keys(result.verdict.when)
        row = {
            "package": str(result.package),
            "id": result.id,
            "verdict": verdict.name,
            "reason": verdict.reason,
        }
        rows.append({**row, "claimed": result.claimed, "measured": dating["release"], **dating})
        name = terminal.paint(verdict.name.ljust(13), "green" if verdict.name == "confirmed" else "red")
        lines.append(f"{name} {result.package} {result.id}  {verdict.when or ''}".rstrip())
        lines += [f"{'':14}{verdict.reason}"] if verdict.reason else []
    verdicts = [result.verdict.name for result in results]
    how = "on every release" if args.all else "on the ends of each minor line, then bisected"
    lines.append(f"Confirmed {verdicts.count('confirmed')} of {count(len(results), 'fact')}, {how}.")
    terminal.result({"method": "all" if args.all else "sampled", "facts": rows}, "\n".join(lines))
    return 1 if set(verdicts) - {"confirmed", "unmeasured"} else 3 if "unmeasured" in verdicts else 0
