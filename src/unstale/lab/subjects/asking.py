"""Asks a subject each prompt once: with backoff, a bound on concurrency, and a record as answers come."""

import random
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Literal, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from unstale.base.errors import BadInput, Refused, Unfinished
from unstale.base.once import once
from unstale.base.progress import Progress
from unstale.lab.journal import Journal
from unstale.lab.store import Run, now
from unstale.lab.subjects.secrets import hide, secrets
from unstale.lab.subjects.subject import (
    MAX_ANSWER_CHARACTERS,
    Answer,
    Identity,
    Options,
    ProviderError,
    Spec,
    Subject,
    Waiting,
)

T = TypeVar("T")

EXCHANGES = "exchanges.jsonl"
ATTEMPTS = 6
FIRST_WAIT, LONGEST_WAIT = 1.0, 120.0
_EMPTY_ATTEMPTS = 2
_FAILURES_IN_A_ROW = 4


class Exchange(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    key: str
    time: str
    prompt: str
    answer: Answer


class Estimate(Struct, frozen=True):
    """What is still to be asked: if every first answer will do, and at the very most."""

    subject: Identity
    calls: int
    characters: int
    most_calls: int


class Pending(Struct, frozen=True):
    """What kept a run from finishing."""

    waiting: tuple[tuple[str, str], ...] = ()
    """Each prompt's file, and the file that its answer belongs in."""
    errors: tuple[str, ...] = ()


Consent = Callable[[Sequence[Estimate]], None]
"""Called before anything is asked. It raises to stop the run."""


class Sitting(Struct, frozen=True):
    """A subject, and all that the front decides about asking it."""

    spec: Spec
    options: Options
    progress: Progress
    consent: Consent


def exchanges(run: Run) -> Journal[Exchange]:
    return Journal(run.folder / EXCHANGES, Exchange)


class NotAsked(ProviderError):
    """The provider seems to be down, so the prompt was never sent."""


class Asker:
    """Use it in a `with` block. The subject is started only if something is left to ask."""

    def __init__(self, run: Run, identity: Identity, sitting: Sitting) -> None:
        sitting.spec.refuse_unless(identity, sitting.options)
        self._run, self._identity, self._sitting = run, identity, sitting
        self._journal = exchanges(run)
        self.answered = {exchange.key: exchange for exchange in self._journal.entries}
        self._started: list[Subject] = []
        self._subject = once(self._start)
        self._secrets = secrets(sitting.spec.target)
        self._stopped = threading.Event()
        self._quiet_until, self._failures = 0.0, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        for subject in self._started:
            subject.close()

    def ask(self, key: str, prompt: str) -> Exchange:
        if earlier := self.answered.get(key):
            if earlier.prompt != prompt:
                raise Refused(f"{self._run.id} was begun with another prompt for {key}. Use a new --id.")
            return earlier
        answer = self._patiently(key, prompt)
        self.answered[key] = exchange = Exchange(key=key, time=now(), prompt=prompt, answer=answer)
        self._journal.add(exchange)
        return exchange

    def estimate(self, prompts: dict[str, str], retries: int = 0) -> Estimate:
        new = [prompt for key, prompt in prompts.items() if key not in self.answered]
        return Estimate(self._identity, len(new), sum(map(len, new)), len(new) + retries)

    def ask_all(self, prompts: dict[str, str]) -> Pending:
        return self.each(lambda key: self.ask(key, prompts[key]), list(prompts))

    def each(self, work: Callable[[T], object], items: Sequence[T]) -> Pending:
        """An item that meets a provider's error, or has to wait, is left for a later run."""
        waiting, errors = [], []
        pool = ThreadPoolExecutor(self._sitting.options.jobs)
        try:
            for done, future in enumerate(as_completed([pool.submit(work, item) for item in items]), 1):
                try:
                    future.result()
                except Waiting as files:
                    waiting.append((files.args[0], files.args[1]))
                except ProviderError as error:
                    errors.append(str(error))
                self._sitting.progress(f"asking {self._identity.model}", done, len(items))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return Pending(tuple(sorted(waiting)), tuple(dict.fromkeys(errors)))

    def _patiently(self, key: str, prompt: str) -> Answer:
        """A rate limit pauses every thread. After several failed prompts in a row, no more are sent."""
        attempt = 0
        while True:
            attempt += 1
            if self._stopped.wait(max(self._quiet_until - time.monotonic(), 0)):
                raise Unfinished("The command was cancelled.")
            if self._failures >= _FAILURES_IN_A_ROW:
                raise NotAsked(f"the rest was not asked, after {_FAILURES_IN_A_ROW} failures in a row")
            try:
                answer = self._cleaned(self._subject().ask(f"{self._run.id}/{key}", prompt))
            except ProviderError as error:
                if self._stopped.is_set():
                    continue
                if not error.passing or attempt == ATTEMPTS or (error.wait or 0) > LONGEST_WAIT:
                    self._failures += 1
                    raise ProviderError(hide(str(error), self._secrets)) from None
                wait = FIRST_WAIT * 2 ** (attempt - 1) * random.uniform(1, 1.5)
                self._quiet_until = time.monotonic() + (wait if error.wait is None else error.wait)
                continue
            self._failures = 0
            if answer.ending != "empty" or attempt >= _EMPTY_ATTEMPTS:
                return answer

    def _cleaned(self, answer: Answer) -> Answer:
        text, ending = hide(answer.text, self._secrets), answer.ending
        if ending == "whole":
            ending = "cut-off" if len(text) > MAX_ANSWER_CHARACTERS else "whole" if text.strip() else "empty"
        return replace(answer, text=text[:MAX_ANSWER_CHARACTERS], ending=ending)

    def _start(self) -> Subject:
        self._started.append(_open(self._sitting.spec, self._identity, self._sitting.options.timeout))
        return self._started[0]


def _open(spec: Spec, identity: Identity, timeout: float) -> Subject:
    if spec.route == "files":
        from unstale.lab.subjects.files import FilesSubject

        return FilesSubject(spec.target)
    if spec.route == "command":
        from unstale.lab.subjects.command import CommandSubject

        return CommandSubject(spec.target, timeout)
    try:
        from unstale.lab.subjects.hosted import HostedSubject
    except ImportError:
        raise BadInput("Model APIs need the `models` extra. In a clone: pip install '.[models]'") from None
    return HostedSubject(identity, spec.target, timeout)
