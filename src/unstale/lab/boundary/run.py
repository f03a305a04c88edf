"""Builds a package's quiz, asks it twice, and reads runs back."""

from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from unstale.base.dates import months_before
from unstale.base.errors import Refused
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Ladder
from unstale.ecosystems.versions import same_series
from unstale.facts.knowledge import Knowledge
from unstale.lab.boundary.names import words_of
from unstale.lab.boundary.quiz import QUIZ, Quiz, build_quiz
from unstale.lab.boundary.reading import TWINS, Recognition, recognition
from unstale.lab.store import Run, now, slug
from unstale.lab.subjects.asking import Asker, Pending, Sitting, exchanges
from unstale.lab.subjects.subject import Identity
from unstale.surface.build import build_history
from unstale.surface.history import StoredSource
from unstale.surface.source import Unreadable

_MONTHS, _FEWEST_RELEASES = 48, 20
_MOST_OLDER_SERIES = 12

Span = tuple[str | None, str | None]


class Unanswered(Struct, frozen=True):
    """A quiz that still lacks a draw. It has no boundary, not even a null one."""

    id: str
    quiz: Quiz
    pending: Pending = Pending()


def measure_boundary(
    knowledge: Knowledge, runs: Path, package: Package, span: Span, run_id: str | None, sitting: Sitting
) -> Recognition | Unanswered:
    identity = sitting.spec.identity(sitting.options)
    named = f"{slug(package.name)}--{slug(identity.model)}" + (
        f"--{span[0] or ''}-{span[1] or ''}" * any(span)
    )
    run = Run(runs, "boundaries", run_id or f"{package.ecosystem}-{named}"[:120].rstrip("."))
    with run.alone():
        quiz = run.read(QUIZ, Quiz) if run.has(QUIZ) else _quiz(knowledge, package, span, identity)
        if quiz.package != package:
            raise Refused(f"{run.id} is a run on {quiz.package}. Give another --id.")
        # Until it has answered, a subject may still be mended.
        is_open = not exchanges(run).entries and (quiz.subject.route, identity.route) != ("files", "files")
        quiz, prompts = (
            replace(quiz, subject=identity) if is_open else quiz,
            dict.fromkeys(TWINS, quiz.prompt),
        )
        with Asker(run, quiz.subject, sitting) as asker:
            sitting.consent([asker.estimate(prompts)])
            if is_open or not run.has(QUIZ):
                run.write(QUIZ, quiz)
            pending = asker.ask_all(prompts)
    found = read_boundary(run)
    return Unanswered(run.id, quiz, pending) if isinstance(found, Unanswered) else found


def read_boundary(run: Run) -> Recognition | Unanswered:
    quiz = run.read(QUIZ, Quiz)
    answers = {exchange.key: exchange.answer for exchange in exchanges(run).entries}
    return recognition(run.id, quiz, answers) if answers.keys() >= set(TWINS) else Unanswered(run.id, quiz)


def _quiz(knowledge: Knowledge, package: Package, span: Span, identity: Identity) -> Quiz:
    source, outside = knowledge.stored(package), {}
    whole = source.ladder if source else None
    if not source or not all(source.ladder.find(version) for version in span if version):
        knowledge.rig().backend()
        whole = knowledge.ladder(package, *span)
        ladder = whole.asked_range(span[0] or _default_start(whole.asked_range(None, span[1])), span[1])
        source = StoredSource(package, build_history(knowledge.live(ladder), "sampled"))
        outside = _words_outside(knowledge, whole, ladder)
    asked = [release.version for release in source.ladder.between(*span).releases]
    return build_quiz(source, whole or source.ladder, asked, outside, identity, now())


def _default_start(ladder: Ladder) -> str:
    """Four years back, and further where that holds only a few releases."""
    latest = ladder.releases[-_FEWEST_RELEASES:][0].version
    recent = ladder.newest_on(months_before(date.today(), _MONTHS).isoformat())
    return min(latest, recent, key=ladder.key) if recent else ladder.releases[0].version


def _words_outside(knowledge: Knowledge, whole: Ladder, mined: Ladder) -> dict[str, set[str]]:
    """The words of the last release of each series that was not mined."""
    outside = [r.version for r in whole.releases if not mined.find(r.version)]
    ecosystem, source = whole.package.ecosystem, knowledge.live(whole)
    ends = [
        v
        for v, after in zip(outside, [*outside[1:], ""], strict=False)
        if not after or not same_series(ecosystem, v, after)
    ]

    def words(version: str) -> set[str]:
        try:
            symbols = source.read(version).symbols
        except Unreadable:
            return set()
        return {word for path, symbol in symbols.items() for word in words_of(path, symbol)}

    ends = ends[-_MOST_OLDER_SERIES:]
    return {version: found for version, found in zip(ends, source.each(words, ends), strict=True) if found}
