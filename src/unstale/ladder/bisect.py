"""Any script against any package: where does it start or stop passing?"""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from unstale.base.errors import BadInput
from unstale.base.files import read_text
from unstale.ecosystems.package import Package
from unstale.ladder.dating import Method
from unstale.ladder.measure import measure
from unstale.ladder.observe import Question
from unstale.ladder.profile import Profile
from unstale.ladder.rig import Rig
from unstale.ladder.snippet import Snippet, loads, script
from unstale.sandbox.job import Limits

MAX_SECONDS = 3600


def read_script(package: Package, file: Path, seconds: float, typed: bool) -> Snippet:
    """Under a name of our own, so that `httpx.py` does not hide the package that it tests."""
    if not 0 < seconds <= MAX_SECONDS:
        raise BadInput(f"The time limit must be above 0 and at most {MAX_SECONDS} seconds.")
    if not (code := read_text(file)).strip():
        raise BadInput(
            f"{file} is empty. Write a script that exits with 0 where the package behaves as you expect."
        )
    return replace(
        script(package.ecosystem, f"snippet{file.suffix.lower()}", code, typed), limits=Limits(seconds)
    )


def bisect(
    rig: Rig,
    package: Package,
    snippet: Snippet,
    span: tuple[str | None, str | None],
    method: Method,
    companions: Sequence[str],
) -> Profile:
    rig.prepare(package.ecosystem)
    ladder = rig.ladder(package, *span).asked_range(*span)
    question = Question(package, snippet, loads(package), companions=lambda version: companions)
    return measure(rig, [(question, ladder)], method, give_up=True)[0]
