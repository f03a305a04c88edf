"""Applies curated facts' `detect` rules to a file."""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec import Struct

from unstale import __version__
from unstale.base.digest import digest
from unstale.check.causes import curated_cause
from unstale.check.finding import Edit, Finding, Level
from unstale.check.sources import SourceFile
from unstale.ecosystems.imports import is_within
from unstale.ecosystems.package import Package
from unstale.facts.fact import BREAKS, Fact
from unstale.facts.knowledge import Knowledge
from unstale.project.pins import Pin
from unstale.syntax.reference import Reference
from unstale.syntax.rules import matches


class _Rules(Struct, frozen=True):
    facts: tuple[Fact, ...]
    imports: tuple[str, ...]


class Detector:
    """Reading a library's files takes longer than a check may, so its rules are cached."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._packages = {library.package for library in knowledge.corpus.libraries}
        self._rules, self._holding = cache(self._read), cache(self._that_hold)

    def names_file(self, path: str) -> bool:
        """Whether any rule is about such a file, whatever the project pins."""
        return any(_is_named(fact, path) for package in self._packages for fact in self._rules(package).facts)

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
        return tuple(name for pin in pins if self._holding(pin) for name in self._rules(pin.package).imports)

    def findings(
        self, file: SourceFile, pins: Sequence[Pin], references: Sequence[Reference]
    ) -> Iterator[Finding]:
        for pin in pins:
            if not (facts := self._holding(pin)):
                continue
            imports, is_python = self._rules(pin.package).imports, pin.package.ecosystem == "pypi"
            # A JavaScript subpath is often another API altogether, such as `zod/v3`.
            own = [
                r
                for r in references
                if r.module in imports or (is_python and any(is_within(r.module, i) for i in imports))
            ]
            for fact in facts:
                assert fact.detect
                if not (_is_named(fact, file.path.as_posix()) if fact.detect.files else own):
                    continue
                for match in matches(fact.detect, file.name, file.text, own):
                    edit = None if match.fixed is None else Edit(match.start, match.end, match.fixed)
                    if found := file.finding(
                        match.start, match.end, _level(fact), curated_cause(pin, fact), edit
                    ):
                        yield found

    def _that_hold(self, pin: Pin) -> list[Fact]:
        if pin.package not in self._packages or all(dependency.alias for dependency in pin.dependencies):
            return []
        return [fact for fact in self._rules(pin.package).facts if fact.stance(pin.version) == "holds"]

    def _read(self, package: Package) -> _Rules:
        knowledge = self._knowledge
        key = digest("rules", __version__, knowledge.corpus.stamp(package))
        if not (rules := knowledge.memo().get(key, _Rules)):
            rules = _Rules(
                tuple(fact for fact in knowledge.curated(package) if fact.detect), knowledge.imports(package)
            )
            knowledge.memo().put(key, rules)
        return rules


def _is_named(fact: Fact, path: str) -> bool:
    return fact.detect is not None and fact.detect.names_file(path)


def _level(fact: Fact) -> Level:
    is_broken = fact.kind in BREAKS or (fact.kind == "behavior-changed" and fact.severity == "S1")
    return "error" if is_broken and fact.severity in ("S1", "S2") else "warning"
