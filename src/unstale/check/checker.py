"""Checks files against the versions pinned for their workspaces."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from unstale.base.errors import BadInput
from unstale.check.detect import Detector
from unstale.check.finding import NO_PROJECT, Finding, Report, Skip
from unstale.check.judge import judge
from unstale.check.owners import Owners
from unstale.check.sources import ECOSYSTEMS, SourceFile, find_files, shown_path
from unstale.check.workspaces import Workspaces
from unstale.ecosystems import package as packages
from unstale.ecosystems.imports import is_within
from unstale.ecosystems.package import Ecosystem, Package
from unstale.facts.knowledge import Knowledge
from unstale.project.pins import Pin
from unstale.project.settings import Settings
from unstale.syntax.reference import Parsed, Reference
from unstale.syntax.references import references

if TYPE_CHECKING:
    from unstale.check.scans import Scans

Lines = Mapping[Path, Sequence[range] | None]
"""The lines that matter in each file. None stands for all of them."""

_FEW_FILES = 5


class Checker:
    """It looks at each folder once, so a later state of the project needs a new one. A detector may stay."""

    def __init__(
        self,
        knowledge: Knowledge,
        root: Path,
        settings: Settings,
        workspaces: Workspaces | None = None,
        detector: Detector | None = None,
    ) -> None:
        self.knowledge, self.root, self.settings = knowledge, root, settings
        self._workspaces = workspaces or Workspaces(knowledge, settings)
        self._detector = detector or Detector(knowledge)
        self.owners = cache(self._owners)

    def is_wanted(self, name: str) -> bool:
        return name[name.rfind(".") :].lower() in ECOSYSTEMS or self._detector.names_file(name)

    def files(self, paths: Sequence[Path]) -> list[Path]:
        return list(dict.fromkeys(find_files(paths, self.root, self.settings.exclude, self.is_wanted)))

    def check(
        self, paths: Iterable[Path], lines: Lines | None = None, fix: bool = False, types: bool = False
    ) -> Report:
        files, skipped = [], []
        for path in paths:
            try:
                file = SourceFile(path, shown_path(path))
                files += [] if file.is_left_alone() else [file]
            except (BadInput, OSError) as error:
                skipped.append(Skip(getattr(error, "strerror", None) or str(error), shown_path(path)))
        report = self.check_sources(files, lines, types)
        report = replace(report, skipped=(*skipped, *report.skipped))
        if not fix:
            return report
        from unstale.check.fix import apply_fixes

        return apply_fixes(report, files)

    def check_sources(
        self, files: Sequence[SourceFile], lines: Lines | None = None, types: bool = False
    ) -> Report:
        uses: dict[Pin, list[tuple[SourceFile, Reference]]] = defaultdict(list)
        curated: list[Finding] = []
        skipped: list[Skip] = []
        pins: dict[tuple[Package, str], Pin] = {}
        by_name: list[Pin] = []
        # A few files are most likely the ones just edited, of which nothing can have been kept.
        scans = self._scans() if len(files) > _FEW_FILES else None
        for file in files:
            ecosystems = [file.ecosystem] if file.ecosystem else packages.ECOSYSTEMS
            around = [own for e in ecosystems if (own := self.owners(file.path.parent, e)).has_project]
            skipped += [] if around else [Skip(NO_PROJECT, file.shown)]
            for owners in around:
                parsed, flagged = self._scan(file, owners, scans if file.ecosystem else None)
                if parsed.broken_at:
                    reason = f"it does not parse at line {parsed.broken_at}, so it was checked only in part"
                    skipped.append(Skip(reason, file.shown))
                for reference in parsed.references:
                    for pin in owners.of(reference.module):
                        uses[pin].append((file, reference))
                tied = {(pin.package, pin.version): pin for pin in owners.tied(parsed.references)}
                curated += flagged
                by_name += self._detector.about(file, owners.pins)
                pins |= tied | owners.by_version
                skipped += sorted(owners.skipped, key=str)
        judged = self.knowledge.each(
            lambda pin: judge(self.knowledge, self.root, pin, uses[pin]), list(uses), "checking"
        )
        skipped += [skip for _, skips in judged for skip in skips]
        said = {(found.path, word) for found in curated for word in re.findall(r"[\w$]+", found.cause.symbol)}
        mined = (finding for found, _ in judged for finding in found)
        # A curated fact knows what an un-awaited call does; declarations only say that it is one.
        merged = _merged(
            curated,
            (f for f in mined if f.cause.kind != "behavior-changed" or (f.path, f.cause.symbol) not in said),
        )
        if types:
            from unstale.check.types import typed_findings

            typed = list(typed_findings(self.knowledge, self.root, files, uses, merged))
            merged = _merged(merged, (found for found in typed if isinstance(found, Finding)))
            skipped += [found for found in typed if isinstance(found, Skip)]
        findings = [_softened(found, pins[found.cause.package, found.cause.version]) for found in merged]
        wanted = {shown_path(path): ranges for path, ranges in (lines or {}).items()}
        kept = [f for f in findings if not self._is_allowed(f) and _is_on(f, wanted.get(f.path))]
        astray = sum(skip.reason == NO_PROJECT for skip in skipped)
        against = (*uses, *by_name, *(pins[found.cause.package, found.cause.version] for found in kept))
        return Report(
            tuple(kept),
            tuple(dict.fromkeys(skipped)),
            len(files) - astray,
            pins=tuple(dict.fromkeys(against)),
        )

    def pins_below(self, folder: Path, top: Path) -> list[Pin]:
        """Those of the workspaces that hold the folder and lie below `top`, the nearest one's first."""
        around = (found for e in packages.ECOSYSTEMS for found in self._workspaces.around(folder, e))
        return [pin for at, pinned in around if top in at.parents for pin in pinned.pins]

    def _owners(self, folder: Path, ecosystem: Ecosystem) -> Owners:
        return Owners(
            self.knowledge, self.root, folder, ecosystem, self._workspaces.around(folder, ecosystem)
        )

    def _scans(self) -> "Scans":
        from unstale.check.scans import Scans

        return Scans(self.knowledge)

    def _scan(self, file: SourceFile, owners: Owners, scans: "Scans | None") -> tuple[Parsed, list[Finding]]:
        """A file's references, and what the curated rules find in it."""
        also = self._detector.modules(owners.pins) if file.ecosystem == "npm" else ()
        wanted: dict[str, bool] = {}

        def is_wanted(module: str) -> bool:
            if module not in wanted:
                wanted[module] = bool(owners.of(module)) or any(is_within(module, name) for name in also)
            return wanted[module]

        if scans and (kept := scans.get(file, owners, is_wanted)):
            return kept, []
        parsed = references(file.name, file.text, is_wanted) if file.ecosystem else Parsed(())
        pins = [*owners.pins, *owners.tied(parsed.references)]
        flagged = list(self._detector.findings(file, pins, parsed.references))
        if scans and not flagged:
            scans.put(file, owners, wanted, parsed)
        return parsed, flagged

    def _is_allowed(self, finding: Finding) -> bool:
        names = (finding.cause.symbol, finding.cause.fact or "")
        return any(fnmatchcase(name, pattern) for pattern in self.settings.allow for name in names)


def _merged(curated: Iterable[Finding], mined: Iterable[Finding]) -> list[Finding]:
    """One finding for each place. A curated one says more than a mined one, and an error than a warning."""
    best: dict[tuple[object, ...], Finding] = {}
    for finding in (*curated, *mined):
        # A rule may match a module's name with its opening quote.
        column = finding.column + (finding.source[finding.column - 1 : finding.column] in ("'", '"'))
        place = (finding.path, finding.cell or (finding.line,), column)
        first = best.setdefault(place, finding)
        if (first.level, finding.level) == ("warning", "error"):
            best[place] = replace(first, level="error") if first.cause.when == finding.cause.when else finding
    return [best[place] for place in sorted(best)]


def _softened(finding: Finding, pin: Pin) -> Finding:
    """What was measured may not be what is installed."""
    if any(dependency.patched for dependency in pin.dependencies):
        doubt = "The project patches this package."
    elif pin.is_guessed:
        doubt = "The version is not locked: this is the newest in its range."
    else:
        return finding
    return replace(
        finding,
        level="warning",
        edit=None,
        cause=replace(finding.cause, message=f"{finding.cause.message} {doubt}"),
    )


def _is_on(finding: Finding, ranges: Sequence[range] | None) -> bool:
    return ranges is None or any(finding.line in lines for lines in ranges)
