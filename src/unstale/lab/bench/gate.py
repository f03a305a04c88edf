"""Runs the tasks of the drawn seats on every rung, and refills a refused seat from its reserve."""

from collections.abc import Container, Sequence
from typing import Literal

from msgspec import Struct

from unstale.base.errors import NOT_CACHED, SETBACK, Refused, Unfinished
from unstale.ecosystems.package import Package
from unstale.facts.claim import LibraryFile
from unstale.facts.knowledge import Knowledge
from unstale.facts.measured import Stretch, stretches
from unstale.lab.bench.admission import Shape, given_away, refusal, shape_of
from unstale.lab.bench.draw import Draw
from unstale.lab.bench.seats import lot
from unstale.lab.bench.task import Task, grading, read_task, task_paths
from unstale.lab.libraries import api_names, libraries_of
from unstale.lab.store import Run, now
from unstale.ladder.measure import measure
from unstale.ladder.profile import Profile

GATE = "gate.json"


class Gated(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    kind: Literal["A", "N"]
    fact: str
    shape: Shape
    refusal: str | None = None
    correct: tuple[Stretch, ...]
    stale: tuple[Stretch, ...] = ()
    task: Task
    """As it was run, so that neither the run nor a refusal depends on the file."""


class Refill(Struct, frozen=True):
    refused: str
    seated: str | None
    """None where the reserve had run out."""


class Gate(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    time: str
    library: LibraryFile
    tasks: tuple[Gated, ...]
    refills: tuple[Refill, ...]

    @property
    def admitted(self) -> list[Gated]:
        return [gated for gated in self.tasks if not gated.refusal]

    def groups(self) -> dict[str, str]:
        """For each task that shares its check, the first of the tasks that do."""
        sharing: dict[str, list[str]] = {}
        for gated in self.admitted:
            sharing.setdefault(gated.task.check.strip(), []).append(gated.id)
        return {name: names[0] for names in sharing.values() if len(names) > 1 for name in names}


class Unwritten(Struct, frozen=True):
    """A gate that waits for tasks. It is not recorded."""

    gate: Gate
    seats: tuple[str, ...]
    neutral: int
    """The Class N tasks still wanted."""


def pass_gate(knowledge: Knowledge, run: Run, draw: Draw) -> Gate | Unwritten:
    libraries = libraries_of(knowledge, draw.pool.terms.package)
    paths, library = task_paths(libraries), libraries[0].settings
    tasks = {name: read_task(path) for name, path in paths.items()}
    severities = {fact.id: fact.severity for fact in draw.pool.facts}
    reserve = {severity: list(names) for severity, names in draw.seating.reserve.items()}
    seats, missing, refills = list(draw.seating.drawn), [], []
    gated: list[Gated] = []
    while seats:
        missing += [name for name in seats if name not in tasks or tasks[name].near]
        gated += (
            tried := try_tasks(knowledge, draw, library, {n: tasks[n] for n in seats if n not in missing})
        )
        seats = []
        for refused in (found.id for found in tried if found.refusal):
            waiting = reserve[severities[refused]]
            refills.append(Refill(refused, waiting.pop(0) if waiting else None))
            seats += filter(None, [refills[-1].seated])
    wanted = (sum(not found.refusal for found in gated) + len(missing)) // 2
    neutral = _neutral(run.id, tasks, [found.id for found in gated], severities)
    while wanted and neutral:
        batch, neutral = neutral[:wanted], neutral[wanted:]
        gated += (tried := try_tasks(knowledge, draw, library, {name: tasks[name] for name in batch}))
        wanted -= sum(not found.refusal for found in tried)
    gate = Gate(time=now(), library=library, tasks=tuple(gated), refills=tuple(refills))
    if missing or wanted:
        (run.folder / GATE).unlink(missing_ok=True)
        return Unwritten(gate, tuple(missing), wanted)
    run.write(GATE, gate)
    return gate


def try_tasks(knowledge: Knowledge, draw: Draw, library: LibraryFile, tasks: dict[str, Task]) -> list[Gated]:
    package = draw.pool.terms.package
    ladder = knowledge.ladder(package, draw.low, draw.version).between(draw.low, draw.version)
    top = ladder.between(draw.version, None)
    asked = {
        (name, side): (grading(package, library, task, answer), top if side == "empty" else ladder)
        for name, task in tasks.items()
        for side, answer in (("correct", task.correct), ("stale", task.stale), ("empty", ""))
        if answer is not None
    }
    profiles = dict(zip(asked, measure(knowledge.rig(), list(asked.values()), "all"), strict=True))
    releases = {fact.id: fact.release for fact in draw.pool.facts}
    gated = []
    for name, task in tasks.items():
        correct, stale = profiles[name, "correct"], profiles.get((name, "stale"))
        _refuse_gaps(name, correct, stale)
        reason = refusal(task, None if task.near else releases[name], correct, stale, profiles[name, "empty"])
        gated.append(
            Gated(
                id=name,
                kind="N" if task.near else "A",
                fact=task.near or name,
                shape=shape_of(task, correct),
                refusal=reason or _problem(knowledge, package, name, task),
                correct=stretches(correct.observations),
                stale=stretches(stale.observations) if stale else (),
                task=task,
            )
        )
    return gated


def read_gate(run: Run) -> Gate:
    if not run.has(GATE):
        raise Refused(
            f"The tasks of {run.id} have not passed the gate. Next: unstale bench gate --id {run.id}"
        )
    return run.read(GATE, Gate)


def _refuse_gaps(name: str, correct: Profile, stale: Profile | None) -> None:
    """A release that is broken may be passed over. One that this machine could not fetch may not."""
    for seen in (*correct.observations, *(stale.observations if stale else ())):
        is_needed = seen is correct.observations[-1] or NOT_CACHED in seen.detail or SETBACK in seen.detail
        if seen.outcome == "unmeasured" and is_needed:
            raise Unfinished(f"The task {name} could not be measured on {seen.version}: {seen.detail}")


def _problem(knowledge: Knowledge, package: Package, name: str, task: Task) -> str | None:
    fact = next((fact for fact in knowledge.curated(package) if fact.id == (task.near or name)), None)
    if task.near:
        return None if fact else f"`near` names no fact: {task.near}"
    return given_away(task, api_names(fact)[-1:]) if fact and fact.kind == "added" else None


def _neutral(
    run_id: str, tasks: dict[str, Task], seated: Sequence[str], pooled: Container[object]
) -> list[str]:
    """Those close to a seated fact come first, then those close to one in the pool."""
    names = (name for name, task in tasks.items() if task.near)
    return sorted(
        names, key=lambda n: (tasks[n].near not in seated, tasks[n].near not in pooled, lot(run_id, n))
    )
