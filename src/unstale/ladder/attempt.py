"""Runs one snippet on one rung, and caches the run under the runtime that made it."""

import re

from msgspec import Struct
from msgspec.structs import replace

from unstale.base.digest import digest
from unstale.base.text import one_line
from unstale.ecosystems.toolchain import Order
from unstale.ladder.errand import Errand
from unstale.ladder.outcome import NOT_PRINTED, PRINTED
from unstale.ladder.output import error_text, warning_texts
from unstale.ladder.rig import Rig
from unstale.ladder.snippet import Snippet
from unstale.sandbox.job import Stopped

CONFINED = re.compile(
    r"\b(?:EPERM|EACCES|EROFS|ENOSPC|ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b"
    r"|\[Errno (?:1|13|28|30|101|111|-[23])\]"
)
_KEPT_OUTPUT = 8000


class Run(Struct, frozen=True, tag=True):
    """What is cached: a finished run, judged against the snippet's own expectations."""

    error: str | None
    output: str
    warnings: tuple[str, ...]
    unfit: str | None = None
    """For a failure, why the runtime that it ran on may not suit the release."""


class Halted(Stopped, frozen=True, tag=True):
    """Tagged, so that it can be told from a `Run` once it is encoded."""


class Attempt(Errand[Run | Halted], frozen=True):
    snippet: Snippet
    fresh: bool
    """Whether to run it again, whatever is cached."""

    answer = Run | Halted

    def do(self, rig: Rig) -> Run | Halted:
        order = rig.order(self.package, self.release, self.companions)
        chain = rig.toolchain(self.package.ecosystem)
        key = digest("run", self.snippet, rig.key(order), chain.runtime())
        run = (None if self.fresh else rig.memo.get(key, Run)) or _execute(rig, self.snippet, order, key)
        if isinstance(run, Halted) or run.error is None:
            return run
        return replace(run, unfit=chain.unfit(self.release))


def _execute(rig: Rig, snippet: Snippet, order: Order, key: str) -> Run | Halted:
    result = rig.run(snippet, order)
    if isinstance(result, Stopped):
        return Halted(result.reason)
    output = f"{result.stdout}\n{result.stderr}"
    error = _unmet(snippet, output)
    if result.status:
        error = error_text(result.stderr) or error_text(result.stdout) or f"exit status {result.status}"
    kept = output if len(output) < 2 * _KEPT_OUTPUT else output[:_KEPT_OUTPUT] + output[-_KEPT_OUTPUT:]
    run = Run(error, kept, warning_texts(result.stderr))
    # A signal or a refusal may be this machine's doing, and another sandbox may allow it.
    if 0 <= result.status < 128 and not CONFINED.search(error or ""):
        rig.memo.put(key, run)
    return run


def _unmet(snippet: Snippet, output: str) -> str | None:
    for text in snippet.omits:
        if text in output:
            line = next((line for line in output.splitlines() if text in line), text)
            return PRINTED + next(iter(warning_texts(line)), one_line(line))
    return next((NOT_PRINTED + one_line(text) for text in snippet.prints if text not in output), None)
