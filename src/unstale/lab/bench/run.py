"""The steps after the draw: gate, register and run. Each refuses to come out of order."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from unstale.advise.block import DEFAULT_BUDGET, check_budget
from unstale.base.errors import BadInput, Refused
from unstale.facts.knowledge import Knowledge
from unstale.lab.bench import contexts
from unstale.lab.bench.cells import CellRunner, cell_keys
from unstale.lab.bench.draw import DRAW, Draw, read_draw
from unstale.lab.bench.gate import GATE, Gate, Unwritten, pass_gate, read_gate, try_tasks
from unstale.lab.bench.predictions import arms_needed, parse_prediction
from unstale.lab.bench.records import (
    ARMS,
    EXCLUSIONS,
    REGISTRATION,
    ROUNDS,
    START,
    Arm,
    CellKey,
    Exclusion,
    Registration,
    Round,
)
from unstale.lab.bench.report import Complete, InProgress, earlier_figures, read_registered
from unstale.lab.bench.workshop import Workshop
from unstale.lab.journal import Journal
from unstale.lab.store import Run, now, seal
from unstale.lab.subjects.asking import EXCHANGES, Asker, NotAsked, Pending, Sitting
from unstale.lab.subjects.subject import Options, ProviderError, Spec
from unstale.ladder.observe import Observer
from unstale.models.measured import read_summary

MAX_DRAWS, MAX_RETRIES = 1000, 20


class Design(Struct, frozen=True, kw_only=True):
    arms: Sequence[Arm] = ARMS
    draws: int = 2
    retries: int = 3
    budget: int = DEFAULT_BUDGET
    exclusions: Sequence[Exclusion] = EXCLUSIONS
    predictions: Sequence[str] = ()


def gate(knowledge: Knowledge, run: Run) -> Gate | Unwritten:
    """Once a run is registered, its recorded tasks are rerun, refused ones too, and nothing is written."""
    draw = read_draw(run)
    if not run.has(REGISTRATION):
        with run.alone():
            return pass_gate(knowledge, run, draw)
    recorded = read_gate(run)
    again = try_tasks(knowledge, draw, recorded.library, {found.id: found.task for found in recorded.tasks})
    for then, today in zip(recorded.tasks, again, strict=True):
        if bool(then.refusal) != bool(today.refusal):
            raise Refused(f"The task {then.id} was {_fate(then.refusal)}, and is now {_fate(today.refusal)}.")
    return replace(recorded, tasks=tuple(again))


def register(run: Run, spec: Spec, options: Options, design: Design) -> Registration:
    model, admitted = read_draw(run).pool.terms.model, read_gate(run).admitted
    if run.has(REGISTRATION):
        raise Refused(f"{run.id} is registered already. Next: unstale bench run --id {run.id} --subject S")
    _refuse_if_begun(run)
    subject = spec.identity(options, model)
    if subject.model != model:
        raise Refused(
            f"{run.id} was drawn for {model}, not {subject.model}. If they are one, write {model}=SUBJECT."
        )
    if not admitted:
        raise Refused(
            f"The gate admitted no task of {run.id}. Mend them, then: unstale bench gate --id {run.id}"
        )
    if not (1 <= design.draws <= MAX_DRAWS and 0 <= design.retries <= MAX_RETRIES):
        raise BadInput(f"--draws must be from 1 to {MAX_DRAWS}, and --retries from 0 to {MAX_RETRIES}.")
    check_budget(design.budget)
    arms = tuple(arm for arm in ARMS if arm == "BARE" or arm in design.arms)
    predictions = tuple(dict.fromkeys(map(parse_prediction, design.predictions)))
    for prediction in predictions:
        if lacking := arms_needed(prediction).difference(arms):
            raise Refused(f"The prediction {prediction.rule} needs the arm {min(lacking)}.")
        if prediction.earlier and prediction.arm not in earlier_figures(run, prediction.earlier):
            raise Refused(f"{prediction.earlier} has no {prediction.arm} arm to compare with.")
    registration = Registration(
        time=now(),
        draw_hash=run.hash_of(DRAW),
        gate_hash=run.hash_of(GATE),
        subject=subject,
        arms=arms,
        draws=design.draws,
        retries=design.retries,
        budget=design.budget,
        exclusions=tuple(reason for reason in EXCLUSIONS if reason in design.exclusions),
        predictions=predictions,
    )
    run.write(REGISTRATION, registration)
    return registration


def run_cells(
    knowledge: Knowledge, run: Run, sitting: Sitting, abandon: bool
) -> tuple[InProgress | Complete, Pending]:
    """`abandon` stores as excluded each cell that a provider's error stops in this attempt."""
    with run.alone(), TemporaryDirectory() as folder:
        found = read_registered(run)
        draw, registration = found.draw, found.registration
        if abandon and "abandoned" not in registration.exclusions:
            raise Refused(f"{run.id} did not register `abandoned` as a reason to exclude a cell.")
        if isinstance(found, Complete):
            return found, Pending()
        if not found.start:
            _refuse_if_begun(run)
        with Asker(run, registration.subject, sitting) as asker:
            start = found.start or contexts.start(
                knowledge,
                Path(folder),
                draw,
                found.gate,
                registration,
                read_summary(run.runs),
                seal(run, REGISTRATION),
            )
            runner = CellRunner(
                (draw, found.gate, registration, start),
                Journal(run.folder / ROUNDS, Round),
                asker,
                Observer(knowledge.rig()),
                Workshop(knowledge, Path(folder) / "checked", draw.pool.terms.package, draw.version),
                _references(knowledge, draw, found.gate),
            )
            stored = {cell.key for cell in found.cells}
            keys = [key for key in cell_keys(found.gate, registration) if key not in stored]
            retries = sum(registration.retries - len(runner.rounds[key]) for key in keys)
            sitting.consent([asker.estimate(dict(map(runner.next_prompt, keys)), retries)])
            knowledge.rig().backend()
            if not found.start:
                run.write(START, start)

            def finish(key: CellKey) -> None:
                try:
                    runner.finish(key)
                except ProviderError as error:
                    if not abandon or isinstance(error, NotAsked):
                        raise
                    runner.abandon(key)

            pending = asker.each(finish, keys)
    return read_registered(run), pending


def _refuse_if_begun(run: Run) -> None:
    if run.has(START) or run.has(ROUNDS) or run.has(EXCHANGES):
        raise Refused(
            f"{run.folder} has answers, and has lost what was fixed before them. Restore it, or draw anew."
        )


def _references(knowledge: Knowledge, draw: Draw, gate: Gate) -> dict[str, str]:
    """The subject's boundary. Where none was measured, the last release before the task's fact."""
    terms = draw.pool.terms
    ladder = knowledge.ladder(terms.package, draw.version).between(draw.low, draw.version)
    releases = {fact.id: fact.release for fact in draw.pool.facts}

    def before(fact: str) -> str:
        return ladder.releases[max(ladder.count_up_to(releases.get(fact, draw.low)) - 2, 0)].version

    return {
        found.id: terms.boundary.release if terms.boundary else before(found.fact) for found in gate.admitted
    }


def _fate(refusal: str | None) -> str:
    return f"refused ({refusal})" if refusal else "admitted"
