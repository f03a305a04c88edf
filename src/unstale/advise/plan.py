"""Works out what `sync` would write. Nothing here touches the project's files."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from unstale.advise.block import Block, Section, build_block
from unstale.advise.gather import gather
from unstale.advise.measured import mine_window
from unstale.advise.rank import is_used
from unstale.advise.records import RecordedBlock, RecordedSettings
from unstale.advise.window import Start
from unstale.base.errors import SETBACK, Refused, Unfinished, UnstaleError
from unstale.base.text import one_line, quoted
from unstale.facts.knowledge import Knowledge
from unstale.facts.mined import Mined
from unstale.ladder.dating import Between
from unstale.project.dependency import Project
from unstale.project.pins import Pin, Skipped, pin_all
from unstale.project.recorded import RecordedPackage, package_path, read_package
from unstale.project.settings import Settings
from unstale.project.usage import Usage, Use, scan_usage
from unstale.surface.source import Hopeless, Source
from unstale.surface.subject import Subject

_UNIMPORTED_TOOL = "it is a development dependency that no source file imports"


class Planned(Struct):
    """One package version on its way into the block."""

    pin: Pin
    record: RecordedPackage | None
    failure: UnstaleError | None = None
    """Why mining it, or dating what was mined, did not finish."""


class Plan(Struct, frozen=True):
    settings: RecordedSettings
    packages: tuple[Planned, ...]
    sections: tuple[Section, ...]
    """One for each of `packages`."""
    block: Block
    skipped: tuple[Skipped, ...]


class Planner:
    def __init__(
        self, knowledge: Knowledge, project: Project, settings: Settings, earlier: RecordedBlock | None
    ) -> None:
        self._knowledge, self._project, self._settings = knowledge, project, settings
        self._earlier = earlier.sections if earlier else ()
        self._usage: Usage = scan_usage(project.root, settings.exclude)

    def plan(self, recorded: RecordedSettings) -> Plan:
        knowledge = self._knowledge
        earlier = [(section.package, section.version) for section in self._earlier]
        pins, skipped = pin_all(knowledge, self._project.dependencies, self._settings.ignore, earlier)
        start = recorded.start.only(pin.package for pin in pins)
        recorded = replace(recorded, start=start)
        packages = [Planned(pin, read_package(self._project.root, pin.package, pin.version)) for pin in pins]
        unmined = [planned for planned in packages if self._needs_mining(planned, start)]
        for planned in unmined:
            planned.failure = Hopeless(_UNIMPORTED_TOOL) if self._is_unimported_tool(planned.pin) else None
        to_mine = [planned for planned in unmined if not planned.failure]
        knowledge.each(lambda planned: self._mine(planned, start), to_mine, "mining", slow=True)
        while True:
            sections = self._sections(packages, start)
            block = build_block(sections, recorded.budget)
            if not (undated := _undated(packages, block)):
                break
            knowledge.each(lambda item: self._date(*item), undated, "dating changes", slow=True)
        skipped += [self._skipped(planned) for planned in packages if planned.failure and not planned.record]
        skipped.sort(key=lambda found: found.package)
        return Plan(recorded, tuple(packages), tuple(sections), block, tuple(skipped))

    def _skipped(self, planned: Planned) -> Skipped:
        pin, reason = planned.pin, one_line(str(planned.failure), 400)
        partly = "only its curated facts are used: " if self._knowledge.curated(pin.package) else ""
        return Skipped(pin.package, pin.version, partly + reason)

    def _needs_mining(self, planned: Planned, start: Start) -> bool:
        if not planned.record or planned.record.since != start.mark(planned.pin.package):
            return True
        return (
            not planned.record.mined.ran and not self._knowledge.offline and self._knowledge.rig().confines()
        )

    def _is_unimported_tool(self, pin: Pin) -> bool:
        has_source = any(ecosystem == pin.package.ecosystem for ecosystem, _ in self._usage.by_root)
        return pin.dev and has_source and not self._use(pin).files and not self._knowledge.stored(pin.package)

    def _use(self, pin: Pin, imports: Sequence[str] = ()) -> Use:
        return self._usage.of(
            pin.package.ecosystem, (*pin.aliases, *imports, *self._knowledge.imports(pin.package))
        )

    def _source(self, pin: Pin) -> Source:
        return self._knowledge.source(pin.package, pin.version, pin.registry, sorted(self._use(pin).modules))

    def _mine(self, planned: Planned, start: Start) -> None:
        pin = planned.pin
        use_of = cache(lambda roots: self._use(pin, roots))
        stated = {
            s.id.partition(":")[2]
            for section in self._earlier
            if section.package == str(pin.package)
            for s in section.stated
        }

        def wanted(roots: Sequence[str], subject: Subject) -> bool:
            return str(subject) in stated or is_used(
                use_of(tuple(roots)), subject.module, subject.owner, (subject.leaf,), not subject.names
            )

        try:
            source = self._source(pin)
            if not any(release.date for release in source.ladder.releases):
                raise Refused("its index gives no release dates; `unstale changes --from` works without them")
            mined = mine_window(self._knowledge, source, start, pin.version, wanted)
        except (UnstaleError, OSError) as error:
            planned.failure = _as_failure(error)
            return
        if mined.ran or not planned.record or not planned.record.mined.ran:
            planned.record = RecordedPackage(since=start.mark(pin.package), mined=mined)
        # The hook never installs, so it is left the surface of each package that the project imports.
        if (use := self._use(pin)).files and not self._knowledge.stored(pin.package):
            with suppress(UnstaleError, OSError):
                self._knowledge.surface(pin.package, pin.version, pin.registry, use.modules)

    def _date(self, planned: Planned, ids: set[str]) -> None:
        from unstale.facts.miner import date_changes

        assert planned.record
        try:
            source, mined = self._source(planned.pin), planned.record.mined
            is_live = source is not self._knowledge.stored(planned.pin.package)
            if is_live and (self._knowledge.offline or (mined.ran and not self._knowledge.rig().confines())):
                raise Refused("its releases cannot be run here")
            planned.record = replace(planned.record, mined=date_changes(source, mined, ids))
        except (UnstaleError, OSError) as error:
            planned.failure = _as_failure(error)

    def _sections(self, packages: Sequence[Planned], start: Start) -> list[Section]:
        versions = Counter(planned.pin.package for planned in packages)
        sections = []
        for planned in packages:
            pin, mined = planned.pin, planned.record.mined if planned.record else None
            advice = gather(
                self._knowledge,
                pin.package,
                pin.version,
                self._boundary(pin, start, mined),
                mined,
                charged=start.charged.get(str(pin.package), ()),
            )
            advice = replace(advice, caveats=(*advice.caveats, *_caveats(pin)))
            workspaces = pin.workspaces if versions[pin.package] > 1 else ()
            pack = package_path(pin.package, pin.version, "md")
            sections.append(
                Section(advice, self._use(pin, advice.imports), pack, workspaces, pin.dev, pin.aliases)
            )
        return sections

    def _boundary(self, pin: Pin, start: Start, mined: Mined | None) -> str | None:
        if ladder := self._knowledge.audited_ladder(pin.package):
            return start.boundary(ladder)
        return mined.boundary if mined else None


def _as_failure(error: UnstaleError | OSError) -> UnstaleError:
    """A full disk under the cache costs the packages that need it, and the corpus still serves."""
    if isinstance(error, OSError):
        return Unfinished(f"{error.filename or 'the cache'}: {error.strerror or error} ({SETBACK})")
    return error


def _undated(packages: Sequence[Planned], block: Block) -> list[tuple[Planned, set[str]]]:
    """Bisection is spent only on what the block shows with a date."""
    found = []
    for planned, shown in zip(packages, block.shown, strict=True):
        if planned.record and not planned.failure:
            changes = planned.record.mined.changes
            open_ids = {
                c.id for c in changes if isinstance(c.when, Between) and not c.narrowed and c.kind != "added"
            }
            if ids := open_ids & {statement.fact.id for statement in shown}:
                found.append((planned, ids))
    return found


def _caveats(pin: Pin) -> list[str]:
    caveats = ["The project patches it, which these facts do not cover."] * any(
        d.patched for d in pin.dependencies
    )
    if pin.is_guessed:
        allowed = quoted(pin.dependencies[0].range or "*", 40)
        caveats.append(f"It is not locked: this version was the newest that {allowed} allows.")
    return caveats
