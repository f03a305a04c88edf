"""Runs as the index holds them: with their answers, and without the commands that were their subjects."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from unstale.lab.battery import results
from unstale.lab.battery.results import Finding, Taken
from unstale.lab.bench.records import Cell, Round
from unstale.lab.bench.report import Complete, InProgress, Unregistered
from unstale.lab.boundary.reading import Recognition
from unstale.lab.boundary.run import Unanswered
from unstale.lab.form import Voice
from unstale.lab.store import Kind, Run
from unstale.lab.subjects.asking import Exchange, exchanges
from unstale.lab.subjects.subject import Identity
from unstale.publish.index import (
    Benchmark,
    Cost,
    Drawn,
    Finished,
    OpenQuiz,
    ReadQuiz,
    Reply,
    Running,
    Sat,
    Transcript,
    Turn,
)

_KNOWS_ALL = Voice(None, "9999-12")


def quiz_of(folder: Path, found: Recognition | Unanswered) -> OpenQuiz | ReadQuiz:
    quiz = replace(found.quiz, subject=_public(found.quiz.subject))
    replies = _replies(folder, "boundaries", found.id)
    if isinstance(found, Unanswered):
        return OpenQuiz(id=found.id, quiz=quiz, replies=replies)
    return ReadQuiz(
        id=found.id,
        quiz=quiz,
        replies=replies,
        readings=found.readings,
        boundary=found.boundary,
        reason=found.reason,
    )


def battery_of(folder: Path, taken: Taken) -> Sat:
    arms = tuple(replace(arm, subject=_public(arm.subject)) for arm in taken.battery.arms)
    return Sat(
        id=taken.id,
        battery=replace(taken.battery, arms=arms),
        is_registered=taken.is_registered,
        is_complete=taken.is_complete,
        replies=_replies(folder, "batteries", taken.id),
        draws=taken.draws,
        controls=tuple(results.controls(taken)),
        derivable=tuple(results.derivable(taken)),
        boundaries=tuple(results.boundaries(taken)),
        predictions=tuple(results.predictions(taken)),
    )


def uncharged(batteries: Sequence[Taken]) -> tuple[Finding, ...]:
    """What the ledger would gain if no cutoff excused anything. A developer meets these failures too."""

    def failures(among: Sequence[Taken]) -> dict[object, Finding]:
        found = results.ledger(among)
        return {(one.model, one.package, one.fact): one for one in (*found.findings, *found.misses)}

    charged = failures(batteries)
    every = [replace(t, draws=tuple(replace(d, voice=_KNOWS_ALL) for d in t.draws)) for t in batteries]
    return tuple(found for key, found in failures(every).items() if key not in charged)


def benchmark_of(folder: Path, run: Unregistered | InProgress | Complete) -> Benchmark:
    if isinstance(run, Unregistered):
        return Drawn(id=run.id, draw=run.draw, gate=run.gate)
    asked, contexts = _exchanges(folder, "benchmarks", run.id), run.start.contexts if run.start else {}

    def transcript(cell: Cell) -> Transcript:
        context = contexts[cell.key.arm].text if cell.key.arm in contexts else ""
        turns = (_turn(one, asked.get(f"{cell.key}/{one.number}"), context) for one in cell.rounds)
        return Transcript(cell.key, tuple(turns))

    registration = replace(run.registration, subject=_public(run.registration.subject))
    cells = tuple(map(transcript, run.cells))
    if isinstance(run, InProgress):
        return Running(
            id=run.id,
            draw=run.draw,
            gate=run.gate,
            registration=registration,
            cells=cells,
            total=run.total,
            start=run.start,
        )
    return Finished(
        id=run.id,
        draw=run.draw,
        gate=run.gate,
        registration=registration,
        cells=cells,
        total=run.total,
        start=run.start,
        figures=run.figures,
        verdicts=run.verdicts,
        costs={str(c.key): tuple(Cost(r.characters, r.words, r.tokens) for r in c.rounds) for c in run.cells},
    )


def _turn(one: Round, exchange: Exchange | None, context: str) -> Turn:
    prompt = exchange.prompt if exchange else ""
    return Turn(
        outcome=one.outcome,
        exclusion=one.exclusion,
        error=one.error,
        advice=one.advice,
        after_context=bool(context) and prompt.startswith(context),
        prompt=prompt.removeprefix(context),
        reply=_reply(exchange) if exchange else None,
    )


def _public(subject: Identity) -> Identity:
    """A command names files of the machine that ran it. How it was isolated is recorded apart."""
    return subject if subject.route == "api" else replace(subject, target="")


def _exchanges(folder: Path, kind: Kind, run_id: str) -> dict[str, Exchange]:
    return {exchange.key: exchange for exchange in exchanges(Run(folder, kind, run_id)).entries}


def _replies(folder: Path, kind: Kind, run_id: str) -> dict[str, Reply]:
    return {key: _reply(exchange) for key, exchange in _exchanges(folder, kind, run_id).items()}


def _reply(exchange: Exchange) -> Reply:
    return Reply(exchange.time, exchange.answer.text, exchange.answer.ending, exchange.answer.served_by)
