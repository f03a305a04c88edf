"""Whether a task's solutions, run on every rung, show that it measures its fact and nothing else. Pure."""

import re
from typing import Literal

from unstale.base.text import is_distinctive
from unstale.lab.bench.task import Task
from unstale.ladder.dating import Exact
from unstale.ladder.profile import Profile

Shape = Literal["rising", "falling", "flat"]


def shape_of(task: Task, correct: Profile) -> Shape:
    return "flat" if task.near else "falling" if task.stale and correct.shape == "flat" else "rising"


def refusal(
    task: Task, release: str | None, correct: Profile, stale: Profile | None, empty: Profile
) -> str | None:
    """`release` is that of a Class A task's fact. `empty` is an empty answer on the graded release."""
    top = correct.observations[-1]
    if top.outcome != "pass":
        return f"the correct solution does not pass on {top.version}: {top.detail}"
    if empty.observations[-1].outcome == "pass":
        return "its check passes an empty answer"
    if not release:
        failure = next((seen for seen in correct.measured if seen.outcome == "fail"), None)
        return f"the correct solution fails on {failure.version}: {failure.detail}" if failure else None
    if stale and correct.shape == "flat":
        return _flips_wrongly("the stale solution", stale, release, "falling")
    return _flips_wrongly("the correct solution", correct, release, "rising")


def given_away(task: Task, names: tuple[str, ...]) -> str | None:
    """A name of the new API that the prompt spells as code. The words that lead up to it may be used."""
    for name in names:
        word = re.escape(name)
        pattern = rf"\b{word}\b" if is_distinctive(name) else rf"(?:[.`@]|--){word}\b|\b{word}[(`]"
        if re.search(pattern, task.prompt) and re.search(rf"\b{word}\b", task.correct):
            return f"its prompt gives away `{name}`"
    return None


def _flips_wrongly(which: str, profile: Profile, release: str, wanted: Shape) -> str | None:
    flips = profile.flips
    if not flips:
        does = "fails" if profile.measured and profile.measured[0].outcome == "fail" else "passes"
        return f"it never flips: {which} {does} on every rung that was measured"
    if len(flips) > 1:
        times = "twice" if len(flips) == 2 else f"{len(flips)} times"
        return f"it flips {times}: {which} " + ", then ".join(
            f"starts to {f.after.outcome} in {f.when}" for f in flips
        )
    when, key = flips[0].when, profile.ladder.key
    if profile.shape != wanted:
        return f"{which} starts to {flips[0].after.outcome} in {when}, the wrong way round"
    if not isinstance(when, Exact) or key(when.release) != key(release):
        return f"it flips at another release: {when}, where its fact dates from {release}"
    return None
