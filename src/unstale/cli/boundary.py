"""`unstale boundary`."""

from argparse import Namespace

from unstale.api.lab import Lab
from unstale.base.text import quoted
from unstale.cli.lab import in_lab, pending_data, pending_lines, sitting, table
from unstale.cli.terminal import Terminal
from unstale.lab.boundary.reading import Reading, Recognition
from unstale.lab.boundary.run import Unanswered


def run(args: Namespace, terminal: Terminal) -> int:
    return in_lab(_boundary, args, terminal)


def _boundary(lab: Lab, args: Namespace, terminal: Terminal) -> int:
    found = lab.boundary(args.package, sitting(args.subject, args, terminal), args.low, args.high, args.id)
    quiz = found.quiz
    data = {
        "id": found.id,
        "package": str(quiz.package),
        "model": quiz.subject.model,
        "method": "recognition",
    }
    if isinstance(found, Unanswered):
        terminal.result(
            {**data, "complete": False, **pending_data(found.pending)},
            "\n".join(pending_lines(found.pending)),
        )
        return 3
    boundary = found.boundary
    result = {
        "boundary": boundary and boundary.known,
        "first_unknown": boundary and boundary.unknown,
        "spread": boundary and [boundary.known, boundary.highest],
        "reason": found.reason,
        "draws": found.readings,
        "items": quiz.items,
    }
    terminal.result({**data, "complete": True, **result}, "\n".join(_lines(found)))
    return 0


def _lines(found: Recognition) -> list[str]:
    quiz, readings, boundary = found.quiz, found.readings, found.boundary
    rows = [["release", "day", *(f"draw {reading.draw}" for reading in readings)]]
    for place, release in enumerate(quiz.releases):
        tallies = (reading.tallies[place] for reading in readings)
        rows.append([release, quiz.ladder[release] or "", *(f"{one.known}/{one.asked}" for one in tallies)])
    rows.append(["decoys", "", *(f"{reading.accepted}/{reading.decoys}" for reading in readings)])
    lines = ["Names remembered, by the release that added them:", *table(rows), *map(_draw, readings)]
    lines.append(f"This is the run {found.id} of {quiz.time[:10]}. A new --id measures again.")
    if not boundary:
        return [*lines, f"No boundary for {quiz.subject.model} on {quiz.package}: {found.reason}."]
    above = (
        f"the first unknown is {boundary.unknown}" if boundary.unknown else "no later release was asked about"
    )
    spread = f"the other draw knew up to {boundary.highest}" if boundary.highest != boundary.known else ""
    return [
        *lines,
        f"{boundary.model} knows {quiz.package} up to {boundary.known}, by recognition; {above}; "
        f"{spread or ('both draws agree' if boundary.draws > 1 else 'only one draw could be read')}.",
        f"`unstale sync --model {boundary.model}` starts from it, or from a lower one of another run.",
    ]


def _draw(reading: Reading) -> str:
    voice = reading.voice
    name = f"names itself {quoted(voice.names_itself, 80)}" if voice.names_itself else "gives no name"
    cutoff = f"the cutoff {voice.cutoff}" if voice.cutoff else "no cutoff"
    unread = ", and could not be read" * (reading.state == "unscored")
    return f"Draw {reading.draw} {name}, states {cutoff}{unread}."
