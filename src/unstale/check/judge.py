"""Judges all of a run's references to one pinned package, so that each rung is asked only once."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from unstale.base.errors import UnstaleError
from unstale.base.text import one_line
from unstale.check.finding import Edit, Finding, Level, Skip
from unstale.check.follow import Follower, Suspicion
from unstale.check.sources import SourceFile
from unstale.ecosystems.imports import import_root, is_within
from unstale.facts.knowledge import Knowledge
from unstale.ladder.dating import Exact
from unstale.project.pins import Pin
from unstale.surface.lookup import Index
from unstale.surface.subject import Subject
from unstale.syntax.reference import Member, Reference

if TYPE_CHECKING:
    from unstale.check.causes import Question, Verdict

Uses = Sequence[tuple[SourceFile, Reference]]
_Suspected = list[tuple[SourceFile, Reference, Suspicion]]
_NOT_RUN = "no sandbox holds here, so a name that no release declares is not reported. See `unstale doctor`"
_ABSENCES = ("removed", "moved", "added", "unknown")


def judge(knowledge: Knowledge, root: Path, pin: Pin, uses: Uses) -> tuple[list[Finding], list[Skip]]:
    package, skips = pin.package, []
    if package.ecosystem == "npm" and pin.aliases:
        uses = [(file, _unaliased(pin, reference)) for file, reference in uses]
    suspected: _Suspected = []
    settled: dict[Question, Verdict] = {}
    try:
        index = knowledge.surface(
            package, pin.version, pin.registry, {reference.module for _, reference in uses}
        )
        follower = Follower(package.ecosystem, index)
        for file, reference in uses:
            if within := _within(pin, index, reference):
                suspected += [(file, reference, found) for found in follower.follow(within)]
            elif gone := _lost_root(knowledge, pin, index, reference):
                suspected.append((file, reference, Suspicion(gone, "removed", reference.place, "if-dated")))
        if suspected:
            from unstale.check.causes import verdicts

            asked = [found for _, _, found in suspected]
            faint = {s.subject for s in asked} - {s.subject for s in asked if s.surety != "faint"}
            settled = verdicts(knowledge, pin, index, {(s.subject, s.kind) for s in asked}, faint)
    except UnstaleError as error:
        skips.append(Skip(one_line(str(error), 400), package=str(package), version=pin.version))
    if skips or (
        knowledge.offline and any(not isinstance(v.when, Exact) for v in settled.values() if v.kind)
    ):
        suspected += _from_record(root, pin, uses, settled)
    is_unsure = package.ecosystem == "pypi" and any(
        v.kind and not (v.when or v.ran) for v in settled.values()
    )
    if is_unsure and not knowledge.offline and knowledge.only_reads(package):
        skips.append(Skip(_NOT_RUN, package=str(package), version=pin.version))
    findings = [
        (finding, found.subject)
        for file, reference, found in suspected
        if (finding := _finding(pin, file, reference, found, settled.get((found.subject, found.kind))))
    ]
    return _unless_supplied(root, pin, findings), skips


def _unless_supplied(root: Path, pin: Pin, findings: Sequence[tuple[Finding, Subject]]) -> list[Finding]:
    absent = {subject: bool(f.cause.when) for f, subject in findings if f.cause.kind in _ABSENCES}
    own: set[Subject] = set()
    if absent:
        from unstale.check.supplied import supplied

        own = supplied(root, pin.package.ecosystem, absent)
    return [finding for finding, subject in findings if subject not in own]


def _unaliased(pin: Pin, reference: Reference) -> Reference:
    rest = reference.module.removeprefix(import_root("npm", reference.module))
    return replace(reference, module=pin.package.name + rest, sole=False)


def _within(pin: Pin, index: Index, reference: Reference) -> Reference | None:
    """The reference as it enters this package: `from google.cloud import storage` starts above it."""
    if pin.package.ecosystem == "npm":
        subpath = reference.module.removeprefix(pin.package.name)
        is_asset = subpath and re.search(r"[?!]|\.(?!m?js$)\w+$", subpath)
        return reference if index.symbols and not is_asset else None
    while not _is_under(reference.module, index.roots):
        if not reference.steps or not isinstance(first := reference.steps[0], Member) or first.guarded:
            return None
        reference = replace(
            reference, module=f"{reference.module}.{first.name}", steps=reference.steps[1:], sole=False
        )
    return reference


def _lost_root(knowledge: Knowledge, pin: Pin, index: Index, reference: Reference) -> Subject | None:
    """A distribution may have had more top-level modules, as setuptools had `pkg_resources`."""
    if pin.package.ecosystem != "pypi" or reference.guarded or not index.roots:
        return None
    top = import_root("pypi", reference.module)
    is_lost = top in knowledge.imports(pin.package) and not any(is_within(root, top) for root in index.roots)
    return Subject(top) if is_lost else None


@lru_cache
def _is_under(module: str, roots: tuple[str, ...]) -> bool:
    return any(is_within(module, root) for root in roots)


def _from_record(
    root: Path, pin: Pin, uses: Uses, settled: dict[Question, Verdict]
) -> Iterator[tuple[SourceFile, Reference, Suspicion]]:
    """A teammate's machine may have dated what this one cannot."""
    from unstale.check.recorded import named_by, recorded_verdicts
    from unstale.project.recorded import read_package

    if record := read_package(root, pin.package, pin.version):
        known = recorded_verdicts(record.mined)
        for file, reference in uses:
            for found in named_by(reference, known):
                ours = settled.get(question := (found.subject, found.kind))
                if not ours or (ours.kind and not isinstance(ours.when, Exact)):
                    settled[question] = known[found.subject]
                yield file, reference, found


def _finding(
    pin: Pin, file: SourceFile, reference: Reference, found: Suspicion, verdict: Verdict | None
) -> Finding | None:
    if not verdict or not verdict.kind or (verdict.in_a_subclass and found.surety != "certain"):
        return None
    # With nothing but a reading of the source behind it, an absence is only believed if it has a date.
    is_sure = found.surety == "certain" and (verdict.ran or pin.package.ecosystem == "npm")
    if not verdict.when and verdict.kind != "deprecated" and not is_sure:
        return None
    if verdict.by_typings and (verdict.kind == "added" or not verdict.when):
        return None
    is_mild = verdict.kind == "deprecated" or found.surety == "doubtful" or verdict.by_typings
    level: Level = "warning" if is_mild else "error"
    from unstale.check.causes import mined_cause

    cause, edit = mined_cause(pin, found.subject, verdict), _edit(pin, reference, found, verdict)
    return file.finding(found.place.start, found.place.end, level, cause, edit)


def _edit(pin: Pin, reference: Reference, found: Suspicion, verdict: Verdict) -> Edit | None:
    """Only where one word changes: a name for its twin, or the module of an import of one name."""
    old, new, member = found.subject, verdict.replacement, found.member
    if not verdict.proven or not new or not member or member.form == "other":
        return None
    if (new.module, new.names[:-1]) == (old.module, old.names[:-1]):
        text = f"{new.leaf} as {old.leaf}" if member.form == "import" else new.leaf
        return Edit(member.place.start, member.place.end, text)
    is_whole_import = reference.sole and member.form != "access" and reference.module == old.module
    return (
        Edit(reference.place.start, reference.place.end, new.module)
        if is_whole_import and new.names == old.names
        else None
    )
