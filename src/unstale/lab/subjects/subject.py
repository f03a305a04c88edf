"""A subject as the user names it, what a record may say of it, and what it answers."""

import re
from typing import Literal, Protocol

from msgspec import Struct

from unstale.base.digest import digest
from unstale.base.errors import BadInput, Refused
from unstale.lab.subjects.secrets import outline, without_secrets
from unstale.models.names import model_name

Route = Literal["api", "command", "files"]
Ending = Literal["whole", "cut-off", "empty", "refused"]

MAX_ANSWER_CHARACTERS = 200_000
MAX_JOBS = 64

_SPEC = re.compile(r"(?:([^\s=:]{1,100})=)?([A-Za-z][\w/-]*):(.+)", re.DOTALL)
_ISOLATION: dict[Route, str] = {
    "api": "one request, with no tools and no system prompt",
    "command": "a new process in an empty folder; its tools were not controlled",
    "files": "not stated",
}


class Options(Struct, frozen=True, kw_only=True):
    """How a subject is asked."""

    jobs: int = 4
    timeout: float = 600
    temperature: float | None = None
    max_tokens: int | None = None
    isolation: str | None = None
    self_test: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.jobs <= MAX_JOBS:
            raise BadInput(f"--jobs must be from 1 to {MAX_JOBS}.")
        if not 0 < self.timeout <= 86_400:
            raise BadInput("--timeout must be above 0 seconds, and at most a day.")


class Identity(Struct, frozen=True, kw_only=True):
    """All that a record says of a subject. It holds no key, and no folder of `files:`."""

    model: str
    route: Route
    target: str = ""
    temperature: float | None = None
    max_tokens: int | None = None
    isolation: str
    self_test: bool
    """Whether the subject is the model that wrote the facts and tasks."""


class Spec(Struct, frozen=True):
    name: str | None
    route: Route
    target: str

    @classmethod
    def parse(cls, text: str) -> "Spec":
        if not (match := _SPEC.fullmatch(text.strip())) or not match[3].strip():
            raise BadInput(
                f"{without_secrets(text)!r} is not a subject. Write PROVIDER:MODEL, command:CMD or files:DIR."
            )
        name, word, rest = match[1], match[2].lower(), match[3].strip()
        if word in ("command", "files"):
            return cls(name, "command" if word == "command" else "files", rest)
        return cls(name or rest, "api", f"{word}:{rest}")

    def identity(self, options: Options, expected: str | None = None) -> Identity:
        """A subject that has no name of its own takes the `expected` one."""
        target = {"files": "", "command": outline(self.target), "api": without_secrets(self.target)}[
            self.route
        ]
        if self.route != "api" and (options.temperature is not None or options.max_tokens):
            raise BadInput("--temperature and --max-tokens reach only a PROVIDER:MODEL subject.")
        unnamed = f"{self.route}-{digest(target or self.target.rstrip('/'))[:8]}"
        return Identity(
            model=model_name(self.name) if self.name else expected or unnamed,
            route=self.route,
            target=target,
            temperature=options.temperature,
            max_tokens=options.max_tokens,
            isolation=options.isolation or _ISOLATION[self.route],
            self_test=options.self_test,
        )

    def refuse_unless(self, recorded: Identity, options: Options) -> None:
        """One run holds one subject's answers. Settings that are not given again are the recorded ones."""
        given = self.identity(options, recorded.model)
        for field in ("model", "route", "target", "temperature", "max_tokens"):
            mine, theirs = getattr(given, field), getattr(recorded, field)
            if mine is not None and mine != theirs:
                raise Refused(
                    f"This run's subject has the {field} {theirs!r}, not {mine!r}. "
                    "Give the same subject, or start a run with another --id."
                )


class Answer(Struct, frozen=True, kw_only=True, omit_defaults=True):
    text: str
    ending: Ending = "whole"
    served_by: str | None = None
    """The model that the provider says answered."""
    sent: dict[str, float] = {}
    """The settings that the request really had."""
    input_tokens: int | None = None
    output_tokens: int | None = None


class ProviderError(Exception):
    """Never the model's failure."""

    def __init__(self, message: str, passing: bool = False, wait: float | None = None) -> None:
        super().__init__(without_secrets(message))
        self.passing, self.wait = passing, wait


class Waiting(Exception):
    """The prompt has been written, and its answer is not there yet."""


class Subject(Protocol):
    def ask(self, key: str, prompt: str) -> Answer:
        """`key` tells apart two draws of one prompt. It may be called from several threads."""

    def close(self) -> None:
        """Stops whatever is still being asked."""
