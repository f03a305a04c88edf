"""A run, read back. One that is not complete is another type, which has no figure to ask for."""

from msgspec import Struct

from unstale.base.errors import Refused
from unstale.lab.bench.cells import cell_keys, stored_cells
from unstale.lab.bench.draw import DRAW, Draw, read_draw
from unstale.lab.bench.figures import ArmFigures, figures
from unstale.lab.bench.gate import GATE, Gate, read_gate
from unstale.lab.bench.predictions import Figures, Verdict, decide, rule_of
from unstale.lab.bench.records import REGISTRATION, ROUNDS, START, Arm, Cell, Registration, Round, Start
from unstale.lab.journal import Journal
from unstale.lab.store import Run
from unstale.models.measured import shipped_runs

LIMITS = (
    "A result belongs to its package, subject, date and arm.",
    "It covers dated changes in behaviour, and neither invariants nor changes that only types show.",
    "Tasks dated to one release are not independent, so no interval or significance is given.",
    "A difference between two runs is not an effect size.",
)


class Unregistered(Struct, frozen=True, kw_only=True):
    id: str
    draw: Draw
    gate: Gate | None


class Registered(Struct, frozen=True, kw_only=True):
    id: str
    draw: Draw
    gate: Gate
    registration: Registration
    cells: tuple[Cell, ...]
    """Those that are stored, in the order of the grid."""
    total: int


class InProgress(Registered, frozen=True, kw_only=True):
    start: Start | None


class Complete(Registered, frozen=True, kw_only=True):
    start: Start
    figures: dict[Arm, ArmFigures]
    verdicts: tuple[Verdict, ...]


def read_benchmark(run: Run) -> Unregistered | InProgress | Complete:
    if run.has(REGISTRATION):
        return read_registered(run)
    return Unregistered(id=run.id, draw=read_draw(run), gate=read_gate(run) if run.has(GATE) else None)


def read_registered(run: Run, with_verdicts: bool = True) -> InProgress | Complete:
    draw, gate = read_draw(run), read_gate(run)
    if not run.has(REGISTRATION):
        raise Refused(f"{run.id} is not registered. Next: unstale bench register --id {run.id} --subject S")
    registration = run.read(REGISTRATION, Registration)
    if (run.hash_of(DRAW), run.hash_of(GATE)) != (registration.draw_hash, registration.gate_hash):
        raise Refused(
            f"The draw or the gate in {run.folder} has changed since it was registered. Restore it."
        )
    start = run.read(START, Start) if run.has(START) else None
    if start:
        start.seal.refuse_if_broken(run, REGISTRATION)
    for prediction in registration.predictions:
        rule_of(prediction)
    keys, stored = cell_keys(gate, registration), stored_cells(Journal(run.folder / ROUNDS, Round).entries)
    cells = tuple(stored[key] for key in keys if key in stored)
    if len(cells) < len(keys) or not start:
        return InProgress(
            id=run.id,
            draw=draw,
            gate=gate,
            registration=registration,
            cells=cells,
            total=len(keys),
            start=start,
        )
    sizes = {arm: context.characters for arm, context in start.contexts.items()}
    found = figures(gate, {cell.key: cell for cell in cells}, registration.arms, sizes, start.charged)
    predictions = registration.predictions if with_verdicts else ()
    return Complete(
        id=run.id,
        draw=draw,
        gate=gate,
        registration=registration,
        cells=cells,
        total=len(keys),
        start=start,
        figures=found,
        verdicts=tuple(
            decide(p, found, earlier_figures(run, p.earlier) if p.earlier else {}) for p in predictions
        ),
    )


def earlier_figures(run: Run, earlier: str) -> Figures:
    """Read from that run's cells, among the user's runs or the shipped ones."""
    places = (Run(runs, "benchmarks", earlier) for runs in (run.runs, shipped_runs()))
    other = next((place for place in places if place.has(REGISTRATION)), None)
    found = other and read_registered(other, with_verdicts=False)
    if not isinstance(found, Complete):
        raise Refused(f"A prediction of {run.id} names {earlier}, which is not a complete run.")
    return found.figures
