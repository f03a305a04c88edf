"""What the researcher's commands share: the subject's options, the estimate, and what is still pending."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence

from unstale.api.lab import Lab
from unstale.base.errors import Refused
from unstale.base.text import count
from unstale.cli.terminal import Terminal
from unstale.lab.subjects.asking import Estimate, Pending, Sitting
from unstale.lab.subjects.subject import Options, Spec

_LISTED = 5
_CHARACTERS_A_TOKEN = 4


class _Estimated(Exception):
    """`--estimate` was given, so the command ends here."""


def in_lab(work: Callable[[Lab, Namespace, Terminal], int], args: Namespace, terminal: Terminal) -> int:
    with Lab(args.offline, terminal.progress) as lab:
        try:
            return work(lab, args, terminal)
        except _Estimated:
            return 0
        finally:
            for note in dict.fromkeys(lab.notes):
                terminal.note(f"note: {note}")


def options(args: Namespace) -> Options:
    return Options(**{name: getattr(args, name) for name in Options.__struct_fields__ if name in args})


def sitting(text: str, args: Namespace, terminal: Terminal) -> Sitting:
    def consent(estimates: Sequence[Estimate]) -> None:
        if args.estimate:
            totals = {
                key: sum(getattr(one, key) for one in estimates)
                for key in ("calls", "most_calls", "characters")
            }
            data = {"complete": False, **totals, "tokens": totals["characters"] // _CHARACTERS_A_TOKEN}
            terminal.result(data, "\n".join(map(_said, estimates)))
            raise _Estimated
        paid = [one for one in estimates if one.calls and one.subject.route != "files"]
        for estimate in paid:
            terminal.note(_said(estimate))
        if any(one.subject.route == "api" for one in paid) and sys.stdin.isatty() and not args.yes:
            terminal.note("Call the API? [y/N]")
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise Refused("Nothing was asked.")

    return Sitting(Spec.parse(text), options(args), terminal.progress, consent)


def _said(estimate: Estimate) -> str:
    most = f", and at most {estimate.most_calls:,} with retries" * (estimate.most_calls > estimate.calls)
    return (
        f"{estimate.subject.model}: {count(estimate.calls, 'call')}{most}. The first prompts have "
        f"{estimate.characters:,} characters, or about {estimate.characters // _CHARACTERS_A_TOKEN:,} tokens."
    )


def pending_data(pending: Pending) -> dict[str, object]:
    waiting = [{"prompt": prompt, "answer": answer} for prompt, answer in pending.waiting]
    return {"waiting": waiting, "errors": pending.errors}


def pending_lines(pending: Pending) -> list[str]:
    lines = [f"The subject failed: {error}" for error in pending.errors[:_LISTED]]
    if pending.waiting:
        lines.append(
            f"Waiting for {count(len(pending.waiting), 'answer')}. Give each prompt a fresh context:"
        )
        lines += [f"  {prompt} -> {answer}" for prompt, answer in pending.waiting[:_LISTED]]
        lines += [f"  and {len(pending.waiting) - _LISTED} more beside them"] * (
            len(pending.waiting) > _LISTED
        )
    return [*lines, "Run the same command again to go on."]


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return [
        "  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
