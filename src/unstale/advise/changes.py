"""One package's pack, for a range that the user names or that the project implies."""

from pathlib import Path

from msgspec import Struct

from unstale.advise import records
from unstale.advise.gather import gather
from unstale.advise.measured import mine_window
from unstale.advise.pack import build_pack
from unstale.advise.start import choose_start
from unstale.advise.window import Advice, Start, Statement
from unstale.base.errors import BadInput, Refused, Unfinished, UnstaleError
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Ladder
from unstale.facts.knowledge import Knowledge
from unstale.facts.miner import date_changes
from unstale.project.naming import pinned_here
from unstale.project.recorded import read_record
from unstale.project.settings import read_settings


class Changes(Struct, frozen=True):
    advice: Advice
    text: str
    shown: tuple[Statement, ...]
    notes: tuple[str, ...]
    is_partial: bool
    """Whether mining failed, which leaves only the curated facts."""


def changes(
    knowledge: Knowledge,
    root: Path,
    package: Package,
    low: str | None,
    high: str | None,
    start: Start | None,
    budget: int | None,
) -> Changes:
    """With `low`, exactly the changes between the two releases; otherwise what `sync` would consider."""
    pinned, is_implied = pinned_here(root, package), not high
    registry = pinned[0].registry if pinned else None
    high = high or (pinned[0].version if pinned else None)
    ladder = _ladder(knowledge, package, (low, high), registry)
    version = ladder.release(high).version if high else ladder.newest()
    start = None if low else start or _project_start(root)
    boundary = start.boundary(ladder) if start else ladder.release(low or "").version
    charged = start.charged.get(str(package), ()) if start else ()
    notes, is_partial = [], False
    if is_implied and (others := sorted({found.version for found in pinned if found.version} - {version})):
        notes.append(f"This is for {version}. The project has {', '.join(others)} too: see --to.")
    if not low and not any(release.date for release in ladder.releases):
        raise BadInput(f"The index of {package} gives no release dates. Name the known release with --from.")
    try:
        source = knowledge.source(package, version, registry)
        mined = (
            mine_window(knowledge, source, start, version)
            if start
            else knowledge.mine(source, boundary, version)
        )
        while True:
            advice = gather(knowledge, package, version, boundary, mined, not low, charged)
            text, shown = build_pack(advice, budget)
            before, mined = mined, date_changes(source, mined, {statement.fact.id for statement in shown})
            if mined == before:
                break
        if boundary and mined.boundary and mined.boundary != boundary:
            notes.append(f"{boundary} could not be read, so names are compared from {mined.boundary}.")
        if not mined.ran:
            notes.append(
                "No sandbox holds here, so these changes were read and not run. See `unstale doctor`."
            )
    except (Unfinished, Refused) as error:
        if not knowledge.curated(package):
            raise type(error)(f"{package} cannot be mined: {error}") from None
        notes.append(f"Only curated facts are listed: {error}")
        is_partial = True
        advice = gather(knowledge, package, version, boundary, None, not low, charged)
        text, shown = build_pack(advice, budget)
    return Changes(advice, text, tuple(shown), (*knowledge.notes, *notes), is_partial)


def _ladder(
    knowledge: Knowledge, package: Package, needed: tuple[str | None, ...], registry: str | None
) -> Ladder:
    """The corpus's own list wherever it has the versions asked for, so that no network is needed."""
    stored = knowledge.stored(package)
    shipped = knowledge.audited_ladder(package) or (stored and stored.ladder)
    if shipped and all(shipped.find(version) for version in needed if version):
        return shipped
    try:
        return knowledge.ladder(package, *needed, registry=registry)
    except UnstaleError:
        if shipped:
            return shipped
        raise


def _project_start(root: Path) -> Start:
    recorded = read_record(root, records.SETTINGS, records.RecordedSettings)
    return choose_start(root, read_settings(root), None, recorded.start if recorded else None).start
