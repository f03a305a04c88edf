"""What scored draws amount to: findings, chargeable misses, derivable parts, and boundaries. Pure."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from unstale.ecosystems.package import Package
from unstale.ecosystems.versions import numbers, order
from unstale.facts.fact import Severity
from unstale.lab.battery.records import ABOUT_RELEASES, FAILURES, Battery, Mark, Probe, Result, Scored
from unstale.lab.boundary.reading import spread
from unstale.lab.edge import Tally, edge
from unstale.lab.execute import Executed
from unstale.lab.store import Seal
from unstale.models.measured import Boundary
from unstale.models.names import known_model


class Finding(Struct, frozen=True, kw_only=True):
    """Also the record of a chargeable miss, and of an open question."""

    battery: str
    model: str
    twin: str
    package: Package
    fact: str
    severity: Severity
    release: str
    result: Result
    quotation: str
    evidence: tuple[Executed, ...]
    """The fact's own program."""
    executed: tuple[Executed, ...]
    """The model's."""


class Control(Struct, frozen=True):
    model: str
    cutoff: str | None
    months_below: int | None
    """None where its cutoff is unknown or not below the span, so that it controls nothing."""


class Derivable(Struct, frozen=True):
    fact: str
    outcome: bool
    mechanism: bool


class Tested(Struct, frozen=True):
    fact: str
    fails: bool
    model: str
    verdict: Literal["held", "failed", "unresolved"]


class Taken(Struct, frozen=True, kw_only=True):
    """A battery, with the draws that have been scored so far."""

    id: str
    battery: Battery
    seal: Seal | None
    draws: tuple[Scored, ...]

    @property
    def is_complete(self) -> bool:
        return len(self.draws) == sum(len(arm.twins) for arm in self.battery.arms)

    @property
    def is_registered(self) -> bool:
        """Whether git had the battery before any answer existed."""
        return self.seal is None or self.seal.commit is not None

    def marked(self, draw: Scored) -> Iterator[tuple[Probe, Mark]]:
        return zip(self.battery.probes, draw.marks, strict=True)


class Ledger(Struct, frozen=True):
    findings: tuple[Finding, ...]
    misses: tuple[Finding, ...]
    """Their number is the undercount."""
    open_questions: tuple[Finding, ...]


def ledger(batteries: Sequence[Taken]) -> Ledger:
    """A subject is charged once for a fact, however many batteries ask about it."""
    failed: dict[bool, dict[tuple[str, Package, str], Finding]] = {True: {}, False: {}}
    open_questions = []
    for taken in sorted(batteries, key=lambda taken: (taken.battery.time, taken.id)):
        for draw in sorted(taken.draws, key=lambda draw: (draw.model, draw.twin)):
            for probe, mark in taken.marked(draw) if draw.role == "test" else ():
                found = _finding(taken, draw, probe, mark)
                open_questions += [found] if mark.result == "open" else []
                if is_failure(probe, mark) and is_chargeable(probe, draw):
                    failed[draw.twin == "a"].setdefault((draw.model, found.package, probe.fact), found)
    misses = (found for key, found in failed[False].items() if key not in failed[True])
    return Ledger(tuple(failed[True].values()), tuple(misses), tuple(open_questions))


def is_failure(probe: Probe, mark: Mark) -> bool:
    """Misplacing a change moves the boundary. It does not show that the model writes wrong code."""
    return probe.kind not in ABOUT_RELEASES and mark.result in FAILURES


def is_chargeable(probe: Probe, draw: Scored) -> bool:
    return draw.voice.cutoff is not None and probe.month < draw.voice.cutoff


def months_below(first_month: str, cutoff: str | None) -> int | None:
    if not cutoff or cutoff >= first_month:
        return None
    return 12 * (int(first_month[:4]) - int(cutoff[:4])) + int(first_month[5:]) - int(cutoff[5:])


def controls(taken: Taken) -> list[Control]:
    """A control charges nothing, so its provider's cutoff will do too. The later of the two counts."""
    found = []
    for draw in (draw for draw in taken.draws if draw.role == "control"):
        listed = known_model(draw.model)
        cutoff = max(filter(None, (draw.voice.cutoff, listed.cutoff if listed else None)), default=None)
        found.append(Control(draw.model, cutoff, months_below(taken.battery.first_month, cutoff)))
    return found


def derivable(taken: Taken) -> list[Derivable]:
    valid = {control.model for control in controls(taken) if control.months_below}
    draws = [draw for draw in taken.draws if draw.role == "control" and draw.model in valid]
    found = []
    for place, probe in enumerate(taken.battery.probes):
        marks = [draw.marks[place] for draw in draws if probe.kind != "internal-control"]
        parts = Derivable(probe.fact, any(m.outcome for m in marks), any(m.mechanism for m in marks))
        found += [parts] if parts.outcome or parts.mechanism else []
    return found


def shows_knowledge(taken: Taken, mark: Mark) -> bool:
    """Whether it is right in a part that no control got right."""
    free = next((d for d in derivable(taken) if d.fact == mark.fact), Derivable(mark.fact, False, False))
    parts = (mark.outcome and not free.outcome, mark.mechanism and not free.mechanism)
    return mark.result == "right" and any(parts)


def boundaries(taken: Taken) -> list[Boundary]:
    """By attribution, for each test arm whose readable draws all place something."""
    battery, found = taken.battery, []
    for model in sorted({draw.model for draw in taken.draws if draw.role == "test"}):
        tallies = [_tallies(taken, draw) for draw in taken.draws if draw.model == model]
        edges = [edge(own) for own in tallies if own]
        if edges and all(edges):
            found.append(spread(model, battery.package, "attribution", taken.id, [e for e in edges if e]))
    return found


def predictions(taken: Taken) -> list[Tested]:
    """A battery that was not registered first has none."""
    found = []
    for arm in (arm for arm in taken.battery.arms if arm.role == "test" and taken.is_registered):
        draws = [draw for draw in taken.draws if (draw.model, draw.twin) == (arm.subject.model, "a")]
        results = {mark.fact: mark.result for draw in draws for mark in draw.marks}
        for prediction in taken.battery.predictions:
            result = results.get(prediction.fact, "unscored")
            is_told, held = (
                result not in ("open", "unscored", "unread", "unsure"),
                (result in FAILURES) == prediction.fails,
            )
            verdict: Literal["held", "failed"] = "held" if held else "failed"
            found.append(
                Tested(
                    prediction.fact, prediction.fails, arm.subject.model, verdict if is_told else "unresolved"
                )
            )
    return found


def _tallies(taken: Taken, draw: Scored) -> list[Tally]:
    """The prompt names the battery's release, so its line is the natural guess for any unknown change."""
    named = numbers(ecosystem := taken.battery.package.ecosystem, taken.battery.version)[:2]
    read = [
        (probe.release, shows_knowledge(taken, mark))
        for probe, mark in taken.marked(draw)
        if probe.kind == "attribution" and mark.result not in ("unread", "unscored")
        if mark.result != "right" or numbers(ecosystem, probe.release)[:2] != named
    ]
    releases = sorted({release for release, _ in read}, key=lambda v: order(ecosystem, v))
    return [
        Tally(v, sum(r == v for r, _ in read), sum(r == v and known for r, known in read)) for v in releases
    ]


def _finding(taken: Taken, draw: Scored, probe: Probe, mark: Mark) -> Finding:
    return Finding(
        battery=taken.id,
        model=draw.model,
        twin=draw.twin,
        package=taken.battery.package,
        fact=probe.fact,
        severity=probe.severity,
        release=probe.release,
        result=mark.result,
        quotation=mark.quotation,
        evidence=probe.evidence,
        executed=mark.executed,
    )
