"""`explain_error`: the change behind an error."""

from collections.abc import Sequence

from unstale.base.errors import BadInput
from unstale.base.text import one_line
from unstale.check.explain import explain_against, pins_to_try
from unstale.check.finding import Cause
from unstale.project.pins import Pin
from unstale.serve.mcp.answers import Explained, Match
from unstale.serve.mcp.arguments import ExplainError
from unstale.serve.mcp.call import Call
from unstale.serve.mcp.desk import Desk
from unstale.serve.mcp.judging import cause_keys, checker_at, told
from unstale.serve.mcp.targets import as_text, resolve_if_named, target_of

_MOST_MATCHES, _MOST_TRIED = 5, 8
_NO_ANSWER = "No known change explains this. It may be an ordinary bug."


def explain_error(call: Call, asked: ExplainError) -> tuple[Explained, str]:
    if not asked.error.strip():
        raise BadInput("There is no text to explain. Pass the error's text as `error`.")
    chosen, named = resolve_if_named(call, asked.package, asked.version) or (None, None)
    pins = [chosen] if chosen else call.kept("pins", lambda: call.run(_pins))
    causes, notes = call.run(_explain, asked.error, pins, chosen)
    causes = causes[:_MOST_MATCHES]
    blamed = [
        pin for pin in pins if any((c.package, c.version) == (pin.package, pin.version) for c in causes)
    ]
    targets = [named] if named else [target_of(call, pin) for pin in blamed or pins[:_MOST_TRIED]]
    if not blamed and len(pins) > _MOST_TRIED:
        notes.append(f"{len(pins) - _MOST_TRIED} more packages were considered too.")
    matches = tuple(Match(**cause_keys(cause, targets)) for cause in causes)
    answer = Explained(targets=tuple(targets), matches=matches, notes=tuple(notes))
    if matches or len(targets) == 1:
        return answer, as_text(targets, [f"- {told(match)}" for match in matches] or [_NO_ANSWER], notes)
    whose = "The project's versions" if call.dependencies else "With no project, the newest known releases"
    tried = f"{whose} were considered: {', '.join(f'{t.package} {t.version}' for t in targets)}."
    return answer, as_text((), [_NO_ANSWER, tried], notes)


def _pins(desk: Desk) -> list[Pin]:
    return pins_to_try(checker_at(desk), None)


def _explain(desk: Desk, text: str, pins: Sequence[Pin], chosen: Pin | None) -> tuple[list[Cause], list[str]]:
    causes = explain_against(checker_at(desk, chosen), text, pins)
    return causes, [one_line(note, 500) for note in dict.fromkeys(desk.knowledge.notes)]
