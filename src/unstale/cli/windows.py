"""`unstale windows`."""

from argparse import Namespace

from unstale.api.lab import Lab
from unstale.cli.lab import in_lab, table
from unstale.cli.terminal import Terminal
from unstale.lab.windows import controls


def run(args: Namespace, terminal: Terminal) -> int:
    return in_lab(_windows, args, terminal)


def _windows(lab: Lab, args: Namespace, terminal: Terminal) -> int:
    found = lab.windows()
    rows = [
        ["subject", "package", "method", "last known", "first unknown", "draws", "cutoff", "charge window"]
    ]
    for window in found:
        for place, boundary in enumerate(window.boundaries):
            whole = [window.cutoff.month if window.cutoff else "unknown", window.span]
            edge = [boundary.spread, boundary.unknown or "none asked", str(boundary.draws)]
            rows.append(
                [window.model, str(window.package), boundary.method, *edge, *(["", ""] if place else whole)]
            )
    lines = (
        table(rows)
        if found
        else ["No boundary has been measured. Start with `unstale boundary PKG --subject S`."]
    )
    lines += [f"{model} has only empty windows, and so can serve as a control." for model in controls(found)]
    data = [
        {
            "model": window.model,
            "package": str(window.package),
            **{key: getattr(window, key) for key in ("boundaries", "above", "cutoff", "releases")},
        }
        for window in found
    ]
    terminal.result({"windows": data, "controls": controls(found)}, "\n".join(lines))
    return 0
