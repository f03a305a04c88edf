"""The functions behind `import unstale`. They answer with records that outlive changes to the inner ones."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from unstale.api import project as inner
from unstale.api import results
from unstale.api.naming import project_folder
from unstale.base.errors import Unfinished
from unstale.base.progress import Progress, silent

T = TypeVar("T")
Place = str | PathLike[str]


def changes(
    package: str,
    *,
    low: str | None = None,
    high: str | None = None,
    model: str | Sequence[str] | None = None,
    since: str | None = None,
    budget: int | None = None,
    project: Place = ".",
    offline: bool = False,
    progress: Progress = silent,
) -> results.Changes:
    """What changed from the release that is known, `low`, to the one in use, `high`, in either direction.

    `high` defaults to the project's version, or else the newest. `low` defaults to the window's start.
    """
    from unstale.advise.wording import sentence

    found = inner.changes(
        package,
        low=low,
        high=high,
        model=model,
        since=since,
        budget=budget,
        folder=Path(project),
        offline=offline,
        progress=progress,
    )
    advice = found.advice
    return results.Changes(
        package=str(advice.package),
        low=advice.boundary,
        high=advice.version,
        facts=tuple(_flat(results.Fact, s.fact, says=sentence(s), stance=s.stance) for s in found.shown),
        text=found.text,
        notes=(*advice.caveats, *found.notes),
    )


def when(
    package: str,
    symbol: str,
    *,
    low: str | None = None,
    high: str | None = None,
    project: Place = ".",
    offline: bool = False,
    progress: Progress = silent,
) -> results.Life:
    """Whether a symbol is in the newest release up to `high`, and when it came, was deprecated and went."""
    life = inner.when(
        package, symbol, low=low, high=high, folder=Path(project), offline=offline, progress=progress
    )
    ecosystem = life.ladder.package.ecosystem
    return results.Life(
        package=str(life.ladder.package),
        symbol=str(life.subject) if life.subject else None,
        exists=bool(life.present) and life.present[-1] == life.measured[-1],
        events=tuple(
            _flat(results.Event, event, replacement=event.replacement and event.replacement.code(ecosystem))
            for event in life.events
        ),
        nearest=tuple(subject.code(ecosystem) for subject in life.nearest),
        measured=life.measured,
        unmeasured=life.unmeasured,
    )


def check(
    *paths: Place,
    diff: str | None = None,
    fix: bool = False,
    types: bool = False,
    project: Place = ".",
    offline: bool = False,
    progress: Progress = silent,
) -> results.Report:
    """Judge files and folders, by default the whole project, against their pinned versions."""
    from unstale.check.finding import NO_PROJECT, Finding

    def flat(findings: Sequence[Finding]) -> tuple[results.Finding, ...]:
        return tuple(
            _flat(results.Finding, None, **(f.as_json() | {"path": Path(f.path).absolute()}))
            for f in findings
        )

    root = project_folder(Path(project))
    given = [root / path for path in paths] or [root]
    report = inner.check(given, diff=diff, fix=fix, types=types, offline=offline, progress=progress)
    if not report.files and any(skip.reason == NO_PROJECT for skip in report.skipped):
        raise Unfinished(f"Nothing was checked in {root}: name a project that has a lockfile or a manifest.")
    skipped = (
        _flat(results.Skip, s, path=Path(s.path).absolute() if s.path else None) for s in report.skipped
    )
    return results.Report(
        findings=flat(report.findings), fixed=flat(report.fixed), skipped=tuple(skipped), files=report.files
    )


def explain(
    text: str,
    *,
    package: str | None = None,
    project: Place = ".",
    offline: bool = False,
    progress: Progress = silent,
) -> results.Explanation:
    """The changes behind a traceback or a tool's output. `package` is one to suspect that is not pinned."""
    causes, notes = inner.explain(
        text, package=package, folder=Path(project), offline=offline, progress=progress
    )
    matches = tuple(_flat(results.Match, None, **cause.as_json()) for cause in causes)
    return results.Explanation(matches=matches, notes=tuple(notes))


def bisect(
    package: str,
    file: Place,
    *,
    low: str | None = None,
    high: str | None = None,
    every: bool = False,
    companions: Sequence[str] = (),
    types: bool = False,
    timeout: float = 20,
    project: Place = ".",
    offline: bool = False,
    progress: Progress = silent,
) -> results.Profile:
    """Run a script on a package's releases in the sandbox, and find where it starts or stops passing."""
    from unstale.api import curate

    profile = curate.bisect(
        package,
        Path(file),
        low=low,
        high=high,
        every=every,
        companions=[companions] if isinstance(companions, str) else companions,
        types=types,
        timeout=timeout,
        folder=Path(project),
        offline=offline,
        progress=progress,
    )
    if not profile.measured:
        raise Unfinished(f"No release could be measured. On the newest, {profile.observations[-1].detail}")
    return results.Profile(
        package=str(profile.ladder.package),
        shape=profile.shape,
        flips=tuple(
            _flat(
                results.Flip,
                flip,
                before=flip.before.version,
                after=flip.after.version,
                to=flip.after.outcome,
            )
            for flip in profile.flips
        ),
        observations=tuple(_flat(results.Observation, seen) for seen in profile.observations),
    )


def _flat(shape: type[T], record: msgspec.Struct | None, **fields: Any) -> T:
    """From an inner record's fields of the same names, its dating, and the fields that are given."""
    from unstale.ladder.dating import dating_keys

    own = msgspec.structs.asdict(record) if record else {}
    return msgspec.convert(own | dating_keys(own.get("when")) | fields, shape)
