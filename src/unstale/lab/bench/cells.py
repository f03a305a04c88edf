"""Takes one cell through its rounds. Each answer is stored before it is graded, and each grade at once."""

import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from unstale.base.errors import BadInput
from unstale.lab.bench.draw import Draw
from unstale.lab.bench.gate import Gate, Gated
from unstale.lab.bench.prompts import code_of, prompt
from unstale.lab.bench.records import ROUNDS, Cell, CellKey, Registration, Round, Start
from unstale.lab.bench.task import grading
from unstale.lab.bench.workshop import Workshop
from unstale.lab.execute import observe
from unstale.lab.journal import Journal
from unstale.lab.subjects.asking import Asker, Exchange
from unstale.ladder.observe import Observation, Observer
from unstale.ladder.outcome import NOT_PRINTED, SANDBOX_REFUSED

_MOST_ERROR = 2000
_ENDED_EARLY = "The program ended before the tests had run."


def cell_keys(gate: Gate, registration: Registration) -> list[CellKey]:
    draws = range(1, registration.draws + 1)
    return [
        CellKey(found.id, arm, draw) for draw in draws for found in gate.admitted for arm in registration.arms
    ]


def by_cell(rounds: Iterable[Round]) -> dict[CellKey, list[Round]]:
    """A line that a merge has doubled counts once. A gap, or two results for one round, is refused."""
    found: dict[CellKey, list[Round]] = defaultdict(list)
    for one in sorted(dict.fromkeys(rounds), key=lambda one: one.number):
        earlier = found[one.cell]
        if one.number != len(earlier) or (earlier and earlier[-1].is_last):
            raise BadInput(f"{ROUNDS} has the rounds of {one.cell} out of step. Restore the file.")
        earlier.append(one)
    return found


def stored_cells(rounds: Iterable[Round]) -> dict[CellKey, Cell]:
    return {key: Cell(key, tuple(own)) for key, own in by_cell(rounds).items() if own[-1].is_last}


class CellRunner:
    def __init__(
        self,
        records: tuple[Draw, Gate, Registration, Start],
        journal: Journal[Round],
        asker: Asker,
        observer: Observer,
        workshop: Workshop,
        references: dict[str, str],
    ) -> None:
        """`references` has, for each task, the release on which a stale answer passes."""
        self._draw, self._gate, self._registration, self._start = records
        self._journal, self._asker, self._observer = journal, asker, observer
        self._workshop, self._references = workshop, references
        self._package = self._draw.pool.terms.package
        self._tasks = {found.id: found for found in self._gate.admitted}
        self.rounds = by_cell(journal.entries)

    def next_prompt(self, key: CellKey) -> tuple[str, str]:
        """The key of its exchange, and the text."""
        rounds, context = self.rounds[key], self._start.contexts.get(key.arm)
        task, answers = self._tasks[key.task].task, self._asker.answered
        if any(f"{key}/{one.number}" not in answers for one in rounds):
            raise BadInput(f"exchanges.jsonl lacks an answer that {ROUNDS} has graded, in {key}. Restore it.")
        earlier = [
            (code_of(self._package, task, answers[f"{key}/{one.number}"].answer.text), one) for one in rounds
        ]
        text = prompt(self._package, self._draw.version, task, context.text if context else "", earlier)
        return f"{key}/{len(rounds)}", text

    def finish(self, key: CellKey) -> None:
        rounds = self.rounds[key]
        while not rounds or not rounds[-1].is_last:
            self._store(self._graded(key, self._asker.ask(*self.next_prompt(key))))

    def abandon(self, key: CellKey) -> None:
        self._store(
            Round(
                cell=key,
                number=len(self.rounds[key]),
                outcome="excluded",
                exclusion="abandoned",
                is_last=True,
            )
        )

    def _store(self, one: Round) -> None:
        self._journal.add(one)
        self.rounds[one.cell].append(one)

    def _graded(self, key: CellKey, exchange: Exchange) -> Round:
        answer, earlier, found = exchange.answer, self.rounds[key], self._tasks[key.task]
        has_tokens = answer.input_tokens is not None and answer.output_tokens is not None
        billed = Round(
            cell=key,
            number=len(earlier),
            outcome="excluded",
            is_last=True,
            characters=len(exchange.prompt) + len(answer.text),
            words=len(exchange.prompt.split()) + len(answer.text.split()),
            tokens=(answer.input_tokens or 0) + (answer.output_tokens or 0) if has_tokens else None,
        )
        if answer.ending != "whole" and answer.ending in self._registration.exclusions:
            return replace(billed, exclusion=answer.ending)
        code = code_of(self._package, found.task, answer.text)
        seen = self._observe(found, code, self._draw.version)
        is_excused = (
            seen.outcome == "unmeasured" and not seen.stopped and not seen.detail.startswith(SANDBOX_REFUSED)
        )
        if is_excused and "unmeasured" in self._registration.exclusions:
            return replace(billed, exclusion="unmeasured", error=seen.detail)
        error = "" if seen.outcome == "pass" else _toolchain_error(seen)
        advice = self._advice(found, code, error, earlier) if key.arm == "CHECK" else ""
        is_stale = error and self._observe(found, code, self._references[found.id]).outcome == "pass"
        return replace(
            billed,
            outcome="stale" if is_stale else "fail" if error else "pass",
            error=error,
            advice=advice,
            is_last=not (error or advice) or len(earlier) == self._registration.retries,
        )

    def _observe(self, found: Gated, code: str, version: str) -> Observation:
        return observe(self._observer, grading(self._package, self._gate.library, found.task, code), version)

    def _advice(self, found: Gated, code: str, error: str, earlier: list[Round]) -> str:
        """An answer that passes goes back only for a finding that the model has not been told yet."""
        findings = self._workshop.check(found.task.answer_file(self._package), code)
        if not error:
            findings = [f for f in findings if not any(f.cause.message[:80] in one.advice for one in earlier)]
        return self._workshop.advice(findings, error)


def _toolchain_error(seen: Observation) -> str:
    if seen.detail.startswith(NOT_PRINTED):
        return _ENDED_EARLY
    text = re.sub(r"\n{3,}", "\n\n", seen.output.strip()) or seen.detail or "It failed, and printed nothing."
    half = _MOST_ERROR // 2
    return text if len(text) <= _MOST_ERROR else f"{text[:half]}\n…\n{text[-half:]}"
