"""The JSON Schemas of the index and of every record behind it, made from the types that read them."""

from typing import Any

import msgspec

from unstale.facts.claim import Claim, LibraryFile
from unstale.facts.measured import Measured
from unstale.lab.battery.records import Battery, Scored
from unstale.lab.bench.draw import Draw
from unstale.lab.bench.gate import Gate
from unstale.lab.bench.records import Registration, Round, Start
from unstale.lab.bench.task import Task
from unstale.lab.boundary.quiz import Quiz
from unstale.lab.store import Seal
from unstale.lab.subjects.asking import Exchange
from unstale.models.measured import Summary
from unstale.publish.index import Index

RECORDS: dict[str, type] = {
    "index": Index,
    "fact": Claim,
    "library": LibraryFile,
    "measured": Measured,
    "task": Task,
    "quiz": Quiz,
    "battery": Battery,
    "seal": Seal,
    "scores": Scored,
    "draw": Draw,
    "gate": Gate,
    "registration": Registration,
    "start": Start,
    "rounds": Round,
    "exchanges": Exchange,
    "unstale-summary": Summary,
}


def schema(name: str) -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(RECORDS[name])}
