"""One question on one rung. A failure counts only when it is the snippet's own."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from unstale.base.digest import digest
from unstale.base.once import Once
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Release
from unstale.ecosystems.toolchain import CannotInstall
from unstale.ladder.attempt import CONFINED, Attempt, Halted, Run
from unstale.ladder.outcome import NOT_INSTALLED, SANDBOX_REFUSED, Outcome
from unstale.ladder.rig import Rig
from unstale.ladder.snippet import Snippet


class Observation(Struct, frozen=True):
    version: str
    outcome: Outcome
    detail: str = ""
    """The error of a failure, or why the rung is unmeasured."""
    warnings: tuple[str, ...] = ()
    claimed: bool = False
    """Whether a failure is the one that the question expects."""
    stopped: bool = False
    """Whether the snippet was killed for passing a limit."""
    output: str = ""
    """What a snippet that did not pass printed, less the middle of a long output."""


class Question(Struct, frozen=True):
    package: Package
    snippet: Snippet
    setup: Snippet | None = None
    """Must pass wherever a failure is to count."""
    fails_with: tuple[str, ...] = ()
    companions: Callable[[str], Sequence[str]] = lambda version: ()


class Observer:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self._runs: Once[str, Run | Halted] = Once()
        self._own_errors: set[str] = set()

    def observe(self, question: Question, release: Release, fresh: bool = False) -> Observation:
        """`fresh` runs the snippet again, whatever is cached."""
        version = release.version
        try:
            run = self._run(question, question.snippet, release, fresh)
            if isinstance(run, Halted):
                return Observation(version, "unmeasured", f"the snippet {run.reason}", stopped=True)
            if run.error is None:
                return Observation(version, "pass", warnings=run.warnings)
            claimed = any(text in run.output or text in run.error for text in question.fails_with)
            if excuse := self._excuse(question, release, run, claimed, fresh):
                return Observation(version, "unmeasured", excuse, output=run.output)
        except CannotInstall as failure:
            return Observation(version, "unmeasured", f"{NOT_INSTALLED}{failure}")
        return Observation(version, "fail", run.error, run.warnings, claimed, output=run.output)

    def _excuse(
        self, question: Question, release: Release, run: Run, claimed: bool, fresh: bool
    ) -> str | None:
        """Why a failure says nothing about the release."""
        if not claimed and CONFINED.search(run.error or ""):
            return f"{SANDBOX_REFUSED}{run.error}"
        if run.unfit and not claimed and "<rung>" in run.output:
            return f"{run.unfit}: {run.error}"
        # An error seen once with a working setup is the snippet's own on the other rungs too.
        seen = digest(question.setup, question.snippet, run.error)
        if question.setup and (fresh or seen not in self._own_errors):
            setup = self._run(question, question.setup, release, fresh=False)
            if isinstance(setup, Halted) or setup.error is not None:
                return (
                    f"the setup fails: {f'it {setup.reason}' if isinstance(setup, Halted) else setup.error}"
                )
            self._own_errors.add(seen)
        return None

    def _run(self, question: Question, snippet: Snippet, release: Release, fresh: bool) -> Run | Halted:
        companions = tuple(sorted(set(question.companions(release.version))))
        attempt = Attempt(question.package, release, companions, snippet, fresh)
        if fresh:
            return self.rig.send(attempt)
        return self._runs.get(digest(attempt), lambda: self.rig.send(attempt))
