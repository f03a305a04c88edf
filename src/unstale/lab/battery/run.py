"""Registers a battery, asks it, and scores each draw once."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from unstale.base.errors import BadInput, Refused
from unstale.ecosystems.package import Package
from unstale.facts.knowledge import Knowledge
from unstale.lab.battery import wording
from unstale.lab.battery.marks import mark_draw
from unstale.lab.battery.probes import ProbeMaker
from unstale.lab.battery.records import BATTERY, SCORES, SEAL, Arm, Battery, Prediction, Probe, Scored
from unstale.lab.battery.results import Taken, months_below
from unstale.lab.execute import execute
from unstale.lab.form import spoken, voice
from unstale.lab.journal import Journal
from unstale.lab.libraries import libraries_of, newest_measured
from unstale.lab.store import Run, Seal, now, seal
from unstale.lab.subjects.asking import EXCHANGES, Asker, Pending, Sitting, exchanges
from unstale.ladder.observe import Observer
from unstale.models.names import known_model


class Design(Struct, frozen=True, kw_only=True):
    package: Package
    facts: Sequence[str] = ()
    low: str | None = None
    high: str | None = None
    internal_control: str | None = None
    arms: Sequence[Arm]
    predictions: Sequence[str] = ()


def register(knowledge: Knowledge, run: Run, design: Design) -> tuple[Battery, list[str]]:
    if run.has(BATTERY) or run.has(EXCHANGES):
        raise Refused(
            f"{run.id} is registered already, and a registration is never changed. Give a new --id."
        )
    names = [arm.subject.model for arm in design.arms]
    if len(set(names)) < len(names):
        raise BadInput("Two arms have one name. Name each, as NAME=SUBJECT.")
    package = design.package
    ladder = libraries_of(knowledge, package)[0].ladder
    version = ladder.release(design.high).version if design.high else newest_measured(knowledge, package)
    maker = ProbeMaker(knowledge, package, version)
    probes = maker.make(design.facts, design.low, design.internal_control)
    battery = Battery(
        package=package,
        version=version,
        time=now(),
        probes=tuple(probes),
        arms=tuple(design.arms),
        predictions=tuple(_prediction(text, probes) for text in design.predictions),
        prompt=wording.prompt(package, version, probes),
    )
    for arm in design.arms:
        listed = known_model(arm.subject.model) if arm.role == "control" else None
        if listed and not months_below(battery.first_month, listed.cutoff):
            raise Refused(
                f"{listed.id} is no control: its cutoff, {listed.cutoff}, is not below the span, "
                f"which starts in {battery.first_month}."
            )
    run.write(BATTERY, battery)
    return battery, maker.notes


def ask(run: Run, sittings: Sequence[Sitting]) -> tuple[Pending, list[str]]:
    """Also the names of the arms that are not answered in full."""
    battery = read_battery(run).battery
    arms = {(arm := _arm(battery, sitting)).subject.model: (arm, sitting) for sitting in sittings}
    with run.alone():

        def prompts(arm: Arm) -> dict[str, str]:
            return {arm.key(twin): battery.prompt for twin in arm.twins}

        sittings[0].consent(
            [Asker(run, arm.subject, own).estimate(prompts(arm)) for arm, own in arms.values()]
        )
        if not run.has(SEAL) and not run.has(EXCHANGES):
            run.write(SEAL, seal(run, BATTERY))
        pending = []
        for arm, sitting in arms.values():
            with Asker(run, arm.subject, sitting) as asker:
                pending.append(asker.ask_all(prompts(arm)))
    answered = {exchange.key for exchange in exchanges(run).entries}
    lacking = [arm.subject.model for arm in battery.arms if not answered >= prompts(arm).keys()]
    return Pending(sum((p.waiting for p in pending), ()), sum((p.errors for p in pending), ())), lacking


def score(knowledge: Knowledge, run: Run) -> Taken:
    """A draw that has been scored is never scored again, whatever has changed since."""
    battery = (taken := read_battery(run)).battery
    if taken.is_complete:
        return taken
    with run.alone():
        scores = Journal(run.folder / SCORES, Scored)
        done = {(draw.model, draw.twin) for draw in scores.entries}
        answers = {exchange.key: exchange.answer for exchange in exchanges(run).entries}
        if not answers:
            raise Refused(f"{run.id} has no answers yet. Next: unstale battery run --id {run.id} --subject S")
        for arm, twin in ((each, name) for each in battery.arms for name in each.twins):
            if (answer := answers.get(arm.key(twin))) and (arm.subject.model, twin) not in done:
                text = spoken(answer.text)
                marks = mark_draw(battery, text, partial(execute, Observer(knowledge.rig())))
                scores.add(
                    Scored(
                        model=arm.subject.model,
                        role=arm.role,
                        twin=twin,
                        time=now(),
                        voice=voice(text),
                        marks=marks,
                    )
                )
    return read_battery(run)


def read_battery(run: Run) -> Taken:
    if not run.has(BATTERY):
        raise Refused(f"No battery has the id {run.id} in {run.runs}. First: unstale battery register")
    sealed = run.read(SEAL, Seal) if run.has(SEAL) else None
    if sealed:
        sealed.refuse_if_broken(run, BATTERY)
    elif exchanges(run).entries:
        sealed = Seal(time="", hash=run.hash_of(BATTERY), commit=None)
    battery, scores = run.read(BATTERY, Battery), Journal(run.folder / SCORES, Scored).entries
    if any([mark.fact for mark in draw.marks] != [probe.fact for probe in battery.probes] for draw in scores):
        raise BadInput(f"{run.folder / SCORES} does not have one mark for each probe. Restore the file.")
    first = {(draw.role == "control", draw.model, draw.twin): draw for draw in reversed(scores)}
    return Taken(id=run.id, battery=battery, seal=sealed, draws=tuple(first[key] for key in sorted(first)))


def _arm(battery: Battery, sitting: Sitting) -> Arm:
    """By its name. One that has none is known by its command, or else is the only arm of its kind."""
    given = sitting.spec.identity(sitting.options)
    arms = [arm for arm in battery.arms if arm.subject.model == given.model]
    if not arms and not sitting.spec.name:
        arms = [
            arm
            for arm in battery.arms
            if (arm.subject.route, arm.subject.target) == (given.route, given.target)
        ]
    if len(arms) != 1:
        names = ", ".join(arm.subject.model for arm in battery.arms)
        raise Refused(f"That subject is not a registered arm. The arms are {names}: write NAME=SUBJECT.")
    return arms[0]


def _prediction(text: str, probes: Sequence[Probe]) -> Prediction:
    fact, _, word = text.partition("=")
    if word.lower() not in ("fails", "passes") or fact not in (probe.fact for probe in probes):
        raise BadInput(
            f"{text!r} is no prediction. Write FACT=fails or FACT=passes, for a fact of this battery."
        )
    return Prediction(fact, word.lower() == "fails")
