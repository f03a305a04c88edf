"""A battery as it is registered, and a draw as it is scored."""

from typing import Literal

from msgspec import Struct

from unstale.ecosystems.package import Package
from unstale.facts.claim import Claim, LibraryFile
from unstale.facts.fact import Severity
from unstale.lab.execute import Executed
from unstale.lab.form import Voice
from unstale.lab.subjects.subject import Identity

BATTERY, SEAL, SCORES = "battery.json", "seal.json", "scores.jsonl"

ProbeKind = Literal["behaviour", "capability", "attribution", "internal-control"]
Role = Literal["test", "control"]
Result = Literal["right", "wrong", "denial", "workaround", "unsure", "open", "unscored", "unread"]
"""`open` is a claim that cannot be checked, and `unread` an answer that the internal control voids."""

FAILURES: tuple[Result, ...] = ("wrong", "denial")
ABOUT_RELEASES: tuple[ProbeKind, ...] = ("attribution", "internal-control")


class Probe(Struct, frozen=True, kw_only=True):
    fact: str
    kind: ProbeKind
    severity: Severity
    release: str
    month: str
    before: str
    """The release below `release`."""
    question: str
    names: tuple[str, ...] = ()
    """For a capability, the words that name its API."""
    evidence: tuple[Executed, ...] = ()
    """The fact's own program, on `before` and on the battery's release."""
    claim: Claim
    library: LibraryFile


class Arm(Struct, frozen=True):
    role: Role
    subject: Identity

    @property
    def twins(self) -> tuple[str, ...]:
        return ("a", "b") if self.role == "test" else ("a",)

    def key(self, twin: str) -> str:
        return f"{self.subject.model}/{twin}"


class Prediction(Struct, frozen=True):
    """Of what each test arm's `a` draw does with one fact."""

    fact: str
    fails: bool


class Battery(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    package: Package
    version: str
    """The release that the probes ask about."""
    time: str
    probes: tuple[Probe, ...]
    arms: tuple[Arm, ...]
    predictions: tuple[Prediction, ...] = ()
    prompt: str

    @property
    def first_month(self) -> str:
        return min(probe.month for probe in self.probes if probe.kind != "internal-control")


class Mark(Struct, frozen=True, kw_only=True, omit_defaults=True):
    fact: str
    result: Result
    outcome: bool | None = None
    """Whether it said rightly what happens, or gave code that runs."""
    mechanism: bool | None = None
    """Whether it gave the real error, or the real API."""
    quotation: str = ""
    executed: tuple[Executed, ...] = ()
    """The model's own code."""


class Scored(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    model: str
    role: Role
    twin: str
    time: str
    voice: Voice
    marks: tuple[Mark, ...]
    """One for each probe."""
