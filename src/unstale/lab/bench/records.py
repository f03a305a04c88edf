"""A run's registration, the contexts that it starts with, and its rounds as they are graded."""

from typing import Literal, get_args

from msgspec import Struct

from unstale.ecosystems.package import Package
from unstale.lab.store import Seal
from unstale.lab.subjects.subject import Identity

REGISTRATION, START, ROUNDS = "registration.json", "start.json", "rounds.jsonl"

Arm = Literal["BARE", "PACK", "PLACEBO", "RULES", "CHECK"]
ARMS: tuple[Arm, ...] = get_args(Arm)
Exclusion = Literal["cut-off", "empty", "refused", "unmeasured", "abandoned"]
EXCLUSIONS: tuple[Exclusion, ...] = get_args(Exclusion)


class Prediction(Struct, frozen=True, kw_only=True):
    rule: str
    version: int
    arm: Arm
    threshold: float | None = None
    earlier: str | None = None
    """The id of the run that it is compared with."""


class Registration(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    time: str
    draw_hash: str
    gate_hash: str
    subject: Identity
    arms: tuple[Arm, ...]
    draws: int
    retries: int
    budget: int
    """Of the block in `RULES`."""
    exclusions: tuple[Exclusion, ...]
    predictions: tuple[Prediction, ...]


class Context(Struct, frozen=True, kw_only=True):
    """What an arm adds before each prompt."""

    text: str
    sha256: str
    characters: int
    words: int


class Candidate(Struct, frozen=True):
    """A library whose pack was considered for the placebo."""

    package: Package
    version: str
    characters: int
    words: int
    excluded: str | None


class Start(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    seal: Seal
    contexts: dict[Arm, Context]
    candidates: tuple[Candidate, ...]
    """Best first: the first is the placebo."""
    shared_words: tuple[str, ...]
    """The vocabulary of the pack that the placebo has too."""
    pack_words: int
    """The size of the pack's vocabulary."""
    charged: tuple[str, ...]
    """The facts that a battery had charged to this subject by then."""


class CellKey(Struct, frozen=True, order=True, array_like=True):
    task: str
    arm: Arm
    draw: int

    def __str__(self) -> str:
        return f"{self.task}/{self.arm}/{self.draw}"


class Round(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    cell: CellKey
    number: int
    outcome: Literal["pass", "fail", "stale", "excluded"]
    """`stale` is a failure whose code passes at the subject's boundary."""
    exclusion: Exclusion | None = None
    error: str = ""
    advice: str = ""
    """What `check` and `explain` said."""
    is_last: bool
    characters: int = 0
    """Of the prompt and the answer, as are `words` and `tokens`."""
    words: int = 0
    tokens: int | None = None


class Cell(Struct, frozen=True):
    """One task, arm and draw, once its last round is stored."""

    key: CellKey
    rounds: tuple[Round, ...]

    @property
    def exclusion(self) -> Exclusion | None:
        return self.rounds[-1].exclusion

    @property
    def first_try(self) -> bool:
        return self.rounds[0].outcome == "pass"

    @property
    def passed(self) -> bool:
        return self.rounds[-1].outcome == "pass"

    @property
    def retry_characters(self) -> int:
        return sum(one.characters for one in self.rounds[1:])
