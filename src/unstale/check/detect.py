"""Applies curated facts' `detect` rules to a file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from unstale.check.finding import Edit, Finding, Level
from unstale.check.sources import SourceFile
from unstale.ecosystems.imports import is_within
from unstale.ecosystems.package import Package
from unstale.facts.knowledge import Knowledge, memo_key
from unstale.project.pins import Pin
from unstale.syntax.reference import Reference

if TYPE_CHECKING:
    from unstale.facts.fact import Fact


class Detector:
    """Reading a library's files takes longer than a check may, so its rules are cached."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._packages = {library.package for library in knowledge.corpus.libraries}
        self._rules = cache(self._read)

    def names_file(self, path: str) -> bool:
        """Whether any rule is about such a file, whatever the project pins."""
        return any(_is_named(fact, path) for package in self._packages for fact in self._rules(package, None))

    def about(self, file: SourceFile, pins: Sequence[Pin]) -> list[Pin]:
        """The pins that have a rule for just such a file: `*.css` or `next.config.*`, but not `*.ts`."""
        stranger = f"other{file.suffix}" if file.ecosystem else ""
        return [
            pin
            for pin in pins
            if any(
                _is_named(f, file.path.as_posix()) and not _is_named(f, stranger) for f in self._holding(pin)
            )
        ]

    def modules(self, pins: Sequence[Pin]) -> tuple[str, ...]:
        """The modules whose references the rules need to see."""
        return tuple(
            name for pin in pins if self._holding(pin) for name in self._knowledge.imports(pin.package)
        )

    def findings(
        self, file: SourceFile, pins: Sequence[Pin], references: Sequence[Reference]
    ) -> Iterator[Finding]:
        for pin in pins:
            if not (facts := self._holding(pin)):
                continue
            imports, is_python = self._knowledge.imports(pin.package), pin.package.ecosystem == "pypi"
            # A JavaScript subpath is often another API altogether, such as `zod/v3`.
            own = [
                r
                for r in references
                if r.module in imports or (is_python and any(is_within(r.module, i) for i in imports))
            ]
            path = file.path.as_posix()
            for fact in facts:
                if fact.detect and (_is_named(fact, path) if fact.detect.files else own):
                    yield from _findings(file, pin, fact, own)

    def _holding(self, pin: Pin) -> tuple[Fact, ...]:
        if pin.package not in self._packages or all(dependency.alias for dependency in pin.dependencies):
            return ()
        return self._rules(pin.package, pin.version)

    def _read(self, package: Package, version: str | None) -> tuple[Fact, ...]:
        """The facts with a rule that hold for this version, or else all that have one."""
        from unstale.facts.fact import Fact

        knowledge, memo = self._knowledge, self._knowledge.memo()
        key = memo_key("rules", package, version, knowledge.corpus.stamp(package))
        if (rules := memo.get(key, tuple[Fact, ...])) is None:
            facts = (fact for fact in knowledge.curated(package) if fact.detect)
            memo.put(key, rules := tuple(f for f in facts if not version or f.stance(version) == "holds"))
        return rules


def _findings(file: SourceFile, pin: Pin, fact: Fact, references: Sequence[Reference]) -> Iterator[Finding]:
    from unstale.syntax.rules import matches

    for match in matches(fact.detect, file.name, file.text, references) if fact.detect else ():
        from unstale.check.causes import curated_cause

        edit = None if match.fixed is None else Edit(match.start, match.end, match.fixed)
        if found := file.finding(match.start, match.end, _level(fact), curated_cause(pin, fact), edit):
            yield found


def _is_named(fact: Fact, path: str) -> bool:
    return fact.detect is not None and fact.detect.names_file(path)


def _level(fact: Fact) -> Level:
    from unstale.facts.fact import BREAKS

    is_broken = fact.kind in BREAKS or (fact.kind == "behavior-changed" and fact.severity == "S1")
    return "error" if is_broken and fact.severity in ("S1", "S2") else "warning"
