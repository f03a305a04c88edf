"""The jobs that find what changed in a package, over the window that `sync` would use."""

from msgspec import Struct

from unstale.advise import records
from unstale.advise.block import DEFAULT_BUDGET
from unstale.advise.changes import changes
from unstale.advise.gather import gather
from unstale.advise.start import choose_start
from unstale.advise.window import Advice, Start, Statement, start_from
from unstale.base.errors import BadInput
from unstale.base.text import one_line
from unstale.facts.mined import Change, Mined
from unstale.facts.miner import date_changes
from unstale.ladder.dating import dated
from unstale.models.cutoffs import UnknownModel
from unstale.project.pins import Pin
from unstale.project.recorded import read_package, read_record
from unstale.serve.mcp.call import Call
from unstale.serve.mcp.desk import Desk, Place
from unstale.surface.confirm import confirm
from unstale.surface.lookup import Index
from unstale.surface.source import Source
from unstale.surface.subject import Subject


class Pack(Struct, frozen=True):
    advice: Advice
    notes: tuple[str, ...]
    is_partial: bool = False


def window_start(call: Call, model: str) -> Start:
    return call.kept(("start", model), lambda: _start(call.place, model))


def pack_for(call: Call, pin: Pin, model: str = "") -> Pack:
    def find() -> Pack:
        pack = call.run(_pack, pin, window_start(call, model))
        if pack.is_partial:
            call.mark_partial()
        return pack

    return call.kept(("pack", pin, model), find)


def documented_additions(desk: Desk, pin: Pin) -> list[Statement]:
    """A pack keeps only the most prominent new names. A search wants all that say what they do.

    Those that came after the version are there too, as names that it lacks.
    """
    source = desk.knowledge.stored(pin.package)
    if not source or not source.covers(pin.version):
        return []
    releases = source.at_hand().releases
    found: list[Statement] = []
    for end, ahead in ((releases[0].version, True), (releases[-1].version, False)):
        low, high = (end, pin.version) if ahead else (pin.version, end)
        mined = Mined(version=pin.version, boundary=end, ahead=ahead, changes=_additions(source, low, high))
        mined = date_changes(source, mined, {change.id for change in mined.changes})
        found += gather(desk.knowledge, pin.package, pin.version, end, mined).statements
    return [statement for statement in found if statement.fact.mined]


def _additions(source: Source, low: str, high: str) -> tuple[Change, ...]:
    old, new = source.index(low), source.index(high)
    summaries = {subject: text for subject, text in _summaries(new) if old.trial(subject).present is False}
    return tuple(
        Change(
            subject=str(one.subject),
            kind="added",
            when=dated(source.ladder, low, high),
            evidence="executed" if one.executed else "declared",
            weight=1,
            runs=one.runs,
            note=one_line(summaries[one.subject], 100),
        )
        for one in confirm(source, list(summaries), low, high)
        if one.kind == "added"
    )


def _summaries(index: Index) -> list[tuple[Subject, str]]:
    """Of the main module's functions and classes. Deeper ones are mostly a package's own machinery."""
    main = index.modules[0] if index.modules else ""
    described = ((name, index.describe(path)) for name, path in index.members(f"{main}:")[0].items())
    return [
        (subject, symbol.summary)
        for name, symbol in described
        if symbol.summary and symbol.kind in ("function", "class") and symbol.deprecated is None
        if (subject := Subject.parse(f"{main}:{name}"))
    ]


def _start(place: Place, model: str) -> Start:
    try:
        given = start_from(model or None, None, place.root)
    except UnknownModel as error:
        raise BadInput(f"{error.cause} Without `model`, the project's own window is used.") from None
    recorded = read_record(place.root, records.SETTINGS, records.RecordedSettings)
    return choose_start(place.root, place.settings, given, recorded.start if recorded else None).start


def _pack(desk: Desk, pin: Pin, start: Start) -> Pack:
    """What `sync` recorded is not mined again. Where bisecting costs installs, only the best is dated."""
    knowledge, package = desk.knowledge, pin.package
    record = None if knowledge.stored(package) else read_package(desk.place.root, package, pin.version)
    if record and record.since == start.mark(package):
        ladder = knowledge.audited_ladder(package)
        boundary = start.boundary(ladder) if ladder else record.mined.boundary
        charged = start.charged.get(str(package), ())
        advice = gather(knowledge, package, pin.version, boundary, record.mined, charged=charged)
        return Pack(advice, tuple(knowledge.notes))
    budget = None if knowledge.stored(package) else DEFAULT_BUDGET
    found = changes(knowledge, desk.place.home, package, None, pin.version, start, budget)
    return Pack(found.advice, found.notes, found.is_partial)
