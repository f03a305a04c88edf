"""One question on one rung. A failure counts only when it is the snippet's own."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from unstale.base.digest import digest
from unstale.base.once import Once
from unstale.base.text import one_line
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Release
from unstale.ecosystems.toolchain import CannotInstall, Order
from unstale.ladder.outcome import NOT_INSTALLED, NOT_PRINTED, PRINTED, SANDBOX_REFUSED, Outcome
from unstale.ladder.output import error_text, warning_texts
from unstale.ladder.rig import Rig
from unstale.ladder.snippet import Snippet
from unstale.sandbox.job import Stopped

_KEPT_OUTPUT = 8000
_CONFINED = re.compile(
    r"\b(?:EPERM|EACCES|EROFS|ENOSPC|ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b"
    r"|\[Errno (?:1|13|28|30|101|111|-[23])\]"
)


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


class _Run(Struct, frozen=True):
    """What is cached: a finished run, judged against the snippet's own expectations."""

    error: str | None
    output: str
    warnings: tuple[str, ...]


class Observer:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self._runs: Once[str, _Run | Stopped] = Once()
        self._own_errors: set[str] = set()

    def observe(self, question: Question, release: Release, fresh: bool = False) -> Observation:
        """`fresh` runs the snippet again, whatever is cached."""
        version = release.version
        order = self.rig.order(question.package, release, question.companions(version))
        try:
            run = self._run(question.snippet, order, fresh)
            if isinstance(run, Stopped):
                return Observation(version, "unmeasured", f"the snippet {run.reason}", stopped=True)
            if run.error is None:
                return Observation(version, "pass", warnings=run.warnings)
            claimed = any(text in run.output or text in run.error for text in question.fails_with)
            if excuse := self._excuse(question, order, run, claimed, fresh):
                return Observation(version, "unmeasured", excuse, output=run.output)
        except CannotInstall as failure:
            return Observation(version, "unmeasured", f"{NOT_INSTALLED}{failure}")
        return Observation(version, "fail", run.error, run.warnings, claimed, output=run.output)

    def _excuse(self, question: Question, order: Order, run: _Run, claimed: bool, fresh: bool) -> str | None:
        """Why a failure says nothing about the release."""
        if not claimed and _CONFINED.search(run.error or ""):
            return f"{SANDBOX_REFUSED}{run.error}"
        unfit = self.rig.toolchain(order.package.ecosystem).unfit(order.release)
        if unfit and not claimed and "<rung>" in run.output:
            return f"{unfit}: {run.error}"
        # An error seen once with a working setup is the snippet's own on the other rungs too.
        seen = digest(question.setup, question.snippet, run.error)
        if question.setup and (fresh or seen not in self._own_errors):
            setup = self._run(question.setup, order, fresh=False)
            if isinstance(setup, Stopped) or setup.error is not None:
                return (
                    f"the setup fails: {f'it {setup.reason}' if isinstance(setup, Stopped) else setup.error}"
                )
            self._own_errors.add(seen)
        return None

    def _run(self, snippet: Snippet, order: Order, fresh: bool) -> _Run | Stopped:
        key = digest(
            "run", snippet, self.rig.key(order), self.rig.toolchain(order.package.ecosystem).runtime()
        )

        def execute() -> _Run | Stopped:
            result = self.rig.run(snippet, order)
            if isinstance(result, Stopped):
                return result
            output = f"{result.stdout}\n{result.stderr}"
            error = _unmet(snippet, output)
            if result.status:
                error = (
                    error_text(result.stderr) or error_text(result.stdout) or f"exit status {result.status}"
                )
            kept = (
                output if len(output) < 2 * _KEPT_OUTPUT else output[:_KEPT_OUTPUT] + output[-_KEPT_OUTPUT:]
            )
            run = _Run(error, kept, warning_texts(result.stderr))
            # A signal or a refusal may be this machine's doing, and another sandbox may allow it.
            if 0 <= result.status < 128 and not _CONFINED.search(error or ""):
                self.rig.memo.put(key, run)
            return run

        return execute() if fresh else self._runs.get(key, lambda: self.rig.memo.get(key, _Run) or execute())


def _unmet(snippet: Snippet, output: str) -> str | None:
    for text in snippet.omits:
        if text in output:
            line = next((line for line in output.splitlines() if text in line), text)
            return PRINTED + next(iter(warning_texts(line)), one_line(line))
    return next((NOT_PRINTED + one_line(text) for text in snippet.prints if text not in output), None)
