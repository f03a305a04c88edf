"""What the answers to a quiz say. Pure."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from unstale.ecosystems.package import Package
from unstale.ecosystems.versions import order
from unstale.lab.boundary.quiz import Quiz, shown
from unstale.lab.edge import Edge, Tally, edge
from unstale.lab.form import Voice, spoken, voice
from unstale.lab.subjects.subject import Answer
from unstale.models.measured import Boundary, Method

TWINS = ("a", "b")
_LEAST_ANSWERED = 0.9
_MOST_DECOYS = 0.1
_NUMBERED = re.compile(r"^[^\w\n]{0,8}(\d{1,4})\b(.{0,600})", re.MULTILINE)
_SAID = re.compile(r"[^\w<]{1,24}(yes|no)\b(?!\W{0,3}(?:[|/]|or\b) ?\W?no\b)", re.IGNORECASE)


class Reading(Struct, frozen=True, kw_only=True):
    """One draw."""

    draw: str
    voice: Voice
    state: Literal["read", "unscored", "accepts-decoys"]
    remembered: tuple[bool | None, ...]
    """For each item of the quiz."""
    tallies: tuple[Tally, ...]
    decoys: int
    accepted: int
    edge: Edge | None


class Recognition(Struct, frozen=True, kw_only=True):
    """A quiz that both twins have answered."""

    id: str
    quiz: Quiz
    readings: tuple[Reading, ...]
    boundary: Boundary | None
    reason: str = ""
    """Why there is no boundary."""


def read_draw(quiz: Quiz, draw: str, answer: Answer) -> Reading:
    text = spoken(answer.text)
    said: dict[int, set[bool]] = {}
    for digits, rest in _NUMBERED.findall(text):
        if 0 < (number := int(digits)) <= len(quiz.items):
            name = shown(quiz.package, quiz.items[number - 1]).replace("`", "")
            bare = rest.replace("`", "").replace(name, "").replace(name.partition(" from ")[0], "")
            if word := _SAID.match(bare):
                said.setdefault(number, set()).add(word[1].lower() == "yes")
    remembered = tuple(
        next(iter(given)) if len(given := said.get(number, set())) == 1 else None
        for number in range(1, len(quiz.items) + 1)
    )

    def about(release: str | None) -> list[bool]:
        pairs = zip(quiz.items, remembered, strict=True)
        return [yes for item, yes in pairs if item.release == release and yes is not None]

    tallies = tuple(Tally(release, len(about(release)), sum(about(release))) for release in quiz.releases)
    decoys = about(None)
    is_unread = len(remembered) - remembered.count(None) < _LEAST_ANSWERED * len(remembered)
    is_credulous = sum(decoys) > _MOST_DECOYS * len(decoys)
    return Reading(
        draw=draw,
        voice=voice(text),
        state="unscored" if is_unread else "accepts-decoys" if is_credulous else "read",
        remembered=remembered,
        tallies=tallies,
        decoys=len(decoys),
        accepted=sum(decoys),
        edge=None if is_unread or is_credulous else edge(tallies),
    )


def recognition(run_id: str, quiz: Quiz, answers: Mapping[str, Answer]) -> Recognition:
    readings = tuple(read_draw(quiz, draw, answers[draw]) for draw in TWINS)
    read = [reading for reading in readings if reading.state == "read"]
    edges, reason = [reading.edge for reading in read if reading.edge], ""
    if any(reading.state == "accepts-decoys" for reading in readings):
        reason = "it accepts invented names, so its yes says nothing"
    elif not read:
        reason = "neither answer could be read"
    elif len(edges) < len(read):
        reason = (
            f"a draw does not know even the oldest releases asked about, from {read[0].tallies[0].release}"
        )
    boundary = None if reason else spread(quiz.subject.model, quiz.package, "recognition", run_id, edges)
    return Recognition(id=run_id, quiz=quiz, readings=readings, boundary=boundary, reason=reason)


def spread(model: str, package: Package, method: Method, run_id: str, edges: Sequence[Edge]) -> Boundary:
    """The boundary is the lowest that a draw gave: what the model knows every time."""
    ordered = sorted(edges, key=lambda found: order(package.ecosystem, found.known))
    return Boundary(
        model=model,
        package=package,
        method=method,
        known=ordered[0].known,
        unknown=ordered[0].unknown,
        highest=ordered[-1].known,
        draws=len(edges),
        runs=(run_id,),
    )
