"""Keeps the references of each file that no rule flags, so that a project's check parses only its edits."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from unstale import syntax
from unstale.base.digest import digest
from unstale.base.files import stamp
from unstale.check.owners import Owners
from unstale.check.sources import SourceFile
from unstale.facts.knowledge import Knowledge, memo_key
from unstale.syntax.reference import Call, Parsed, Reference


class _Scan(Struct, frozen=True):
    state: str
    wanted: dict[str, bool]
    """For each imported module, whether it was followed."""
    parsed: Parsed


class Scans:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._memo = knowledge, knowledge.memo()
        self._parser = sorted(map(stamp, Path(syntax.__file__).parent.glob("*.py")))
        self._judged_by = cache(self._parser_and_rules)

    def get(self, file: SourceFile, owners: Owners, is_wanted: Callable[[str], bool]) -> Parsed | None:
        kept = self._memo.get(memo_key("scan", file.path), _Scan)
        if not kept or kept.state != self._state(file, owners):
            return None
        return kept.parsed if all(is_wanted(module) == was for module, was in kept.wanted.items()) else None

    def put(self, file: SourceFile, owners: Owners, wanted: dict[str, bool], parsed: Parsed) -> None:
        bare = replace(parsed, references=_without_values(parsed.references))
        self._memo.put(memo_key("scan", file.path), _Scan(self._state(file, owners), wanted, bare))

    def _state(self, file: SourceFile, owners: Owners) -> str:
        return digest(self._judged_by(owners), file.text)

    def _parser_and_rules(self, owners: Owners) -> str:
        pins = [*owners.pins, *owners.tied_pins]
        return digest(self._parser, pins, [self._knowledge.corpus.stamp(pin.package) for pin in pins])


def _without_values(references: Sequence[Reference]) -> tuple[Reference, ...]:
    """Only rules read an argument's value, and it may be a password."""

    @cache
    def bare(call: Call) -> Call:
        return replace(call, arguments=tuple(replace(argument, literal=None) for argument in call.arguments))

    return tuple(
        replace(each, steps=tuple(bare(step) if isinstance(step, Call) else step for step in each.steps))
        for each in references
    )
