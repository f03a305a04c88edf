"""Runs a model's code on one release, through the same ladder as every fact."""

from msgspec import Struct

from unstale.base.errors import Unfinished
from unstale.ladder.observe import Observation, Observer, Question
from unstale.ladder.outcome import NOT_INSTALLED, Outcome


class Executed(Struct, frozen=True, omit_defaults=True):
    """An observation, as a record keeps it."""

    version: str
    outcome: Outcome
    detail: str = ""


def observe(observer: Observer, question: Question, version: str) -> Observation:
    """A release that does not install is this machine's failure, and so is never recorded."""
    package = question.package
    seen = observer.observe(question, observer.rig.ladder(package, version).release(version))
    if seen.outcome == "unmeasured" and seen.detail.startswith(NOT_INSTALLED):
        raise Unfinished(f"{package} {version} is {seen.detail}")
    return seen


def execute(observer: Observer, question: Question, version: str) -> Executed:
    seen = observe(observer, question, version)
    return Executed(version, seen.outcome, seen.detail)
