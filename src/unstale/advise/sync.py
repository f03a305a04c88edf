"""Writes a plan into a project, checks a project against one, and takes it all out again."""

import os
from pathlib import Path

from msgspec import Struct

from unstale.advise import markers, reach, records
from unstale.advise.block import DEFAULT_BUDGET, check_budget
from unstale.advise.drift import drift, record_block, refuse_to_weaken
from unstale.advise.exported import planned_exports, present_exports, prune_skills
from unstale.advise.installed import read_installed
from unstale.advise.pack import build_pack
from unstale.advise.plan import Plan, Planner
from unstale.advise.reach import AGENT_FILE, content_of
from unstale.advise.records import RecordedBlock, RecordedSettings
from unstale.advise.start import Chosen, Origin, choose_start
from unstale.advise.window import Start
from unstale.base.drafts import discard_draft, remove_if_empty
from unstale.base.errors import SETBACK, UNREACHABLE, BadInput, Unfinished
from unstale.base.files import pretty_json, write_atomically
from unstale.ecosystems.package import ECOSYSTEMS
from unstale.facts.knowledge import Knowledge
from unstale.project.read import read_project
from unstale.project.recorded import FOLDER, package_path, read_record
from unstale.project.settings import Settings

_CODEX_READS = 32 * 2**10


class Synced(Struct, frozen=True):
    plan: Plan
    origin: Origin
    """Where this run took the window's start from."""
    changed: tuple[str, ...]
    """The files that were written or deleted or, in a dry run or a check, that would be."""
    problems: tuple[str, ...]
    """What a check found."""
    notes: tuple[str, ...]


def settle(
    root: Path, settings: Settings, given: Start | None, budget: int | None
) -> tuple[RecordedSettings, Chosen]:
    """Arguments win over the settings file, that over what was recorded, and that over the defaults."""
    recorded = read_record(root, records.SETTINGS, RecordedSettings)
    chosen = choose_start(root, settings, given, recorded.start if recorded else None)
    if chosen.origin in ("detected", "default") and (root / records.SETTINGS).exists():
        raise BadInput(
            f"{root / records.SETTINGS} is damaged, as by a merge. Pass --since or --model to renew it."
        )
    sizes = (budget, settings.budget, recorded.budget if recorded else None, DEFAULT_BUDGET)
    size = next(size for size in sizes if size is not None)
    check_budget(size)
    return RecordedSettings(start=chosen.start, budget=size), chosen


def sync(
    knowledge: Knowledge,
    root: Path,
    settings: Settings,
    recorded: RecordedSettings,
    chosen: Chosen,
    write: bool,
    check: bool,
    strict: bool,
) -> Synced:
    agents = root / AGENT_FILE
    _refuse_links_out(root)
    block = markers.read_block(content_of(agents), agents)
    project = read_project(root, settings.exclude)
    earlier = read_record(root, records.BLOCK, RecordedBlock)
    plan = Planner(knowledge, project, settings, earlier).plan(recorded)
    refuse_to_weaken(plan, earlier)
    cut_off = [s for s in plan.skipped if UNREACHABLE in s.reason or SETBACK in s.reason]
    cut_off = [skipped for skipped in cut_off if not knowledge.curated(skipped.package)]
    if cut_off and (check or not any(section.advice.statements for section in plan.sections)):
        raise Unfinished(cut_off[0].reason)
    # Mining may have taken minutes, in which the user's file may have changed.
    content = markers.with_block(content_of(agents), plan.block.text, agents)
    files = _files(plan) | planned_exports(root, plan, read_installed(root).export_folders())
    outdated = {
        name: data for name, data in files.items() if content_of(root / name).replace(b"\r\n", b"\n") != data
    }
    if content != content_of(agents):
        outdated[AGENT_FILE] = content
    outdated |= (imports := reach.synced_imports(root, content))
    notes = (*chosen.notes, *project.notes, *sorted(knowledge.notes), *_reach_notes(root, content, imports))
    obsolete = [name for name in _written(root) if name not in files]
    changed = (*outdated, *obsolete)
    problems = []
    if check:
        problems = drift(plan, earlier, block)
        if not problems and not reach.is_imported(root, {}, reach.SHARED_FILES):
            problems = [f"{name} does not import {AGENT_FILE}, so it hides the block" for name in imports]
        problems += [
            f"{name} differs from what sync would write" for name in changed if strict and not problems
        ]
    elif write:
        for name, data in outdated.items():
            write_atomically(root / name, data)
        _delete(root, obsolete)
    return Synced(plan, chosen.origin, changed, tuple(problems), notes)


def remove(root: Path, write: bool) -> list[str]:
    """The files that lose the block or are deleted."""
    agents = root / AGENT_FILE
    _refuse_links_out(root)
    content = content_of(agents)
    rest, files = markers.without_block(content, agents), _written(root)
    imports = reach.without_imports(root, reach.BY_SYNC)
    if write and rest != content:
        if rest or agents.is_symlink():
            write_atomically(agents, rest)
        else:
            agents.unlink()
    if write:
        for name, data in imports.items():
            write_atomically(root / name, data)
        _delete(root, files)
    return [AGENT_FILE] * (rest != content) + [*imports, *files]


def _files(plan: Plan) -> dict[str, bytes]:
    files = {records.SETTINGS: pretty_json(plan.settings)}
    for planned, section in zip(plan.packages, plan.sections, strict=True):
        if planned.record:
            files[package_path(planned.pin.package, planned.pin.version, "json")] = pretty_json(
                planned.record
            )
        if section.advice.statements:
            files[section.pack] = build_pack(section.advice)[0].encode()
    return files | {records.BLOCK: pretty_json(record_block(plan))}


def _written(root: Path) -> list[str]:
    return [*records.recorded_files(root), *present_exports(root, read_installed(root).export_folders())]


def _folders(root: Path) -> list[Path]:
    return [*(root / FOLDER / ecosystem for ecosystem in ECOSYSTEMS), root / FOLDER]


def _delete(root: Path, names: list[str]) -> None:
    for name in names:
        (root / name).unlink(missing_ok=True)
    prune_skills(root, read_installed(root).export_folders())
    for folder in _folders(root):
        remove_if_empty(folder)
    discard_draft(root)


def _refuse_links_out(root: Path) -> None:
    """A cloned repository could link one of these names to any file of the user's."""
    reach.refuse_link_out(root, AGENT_FILE)
    for path in (*_folders(root), *(path for folder in _folders(root) for path in folder.glob("*"))):
        if path.is_symlink():
            raise BadInput(f"{path} is a symbolic link, and unstale writes there. Remove the link.")


def _reach_notes(root: Path, content: bytes, imports: dict[str, bytes]) -> list[str]:
    notes = []
    if (hiding := reach.hiding_file(root)) and not reach.is_imported(root, imports):
        notes.append(
            f"Claude Code reads {os.path.relpath(hiding, root)} in place of AGENTS.md, and so misses the "
            "block. `unstale install claude` adds an import of AGENTS.md."
        )
    if len(content) > _CODEX_READS:
        notes.append("Codex reads only the first 32 KiB of AGENTS.md. The block stays wherever you move it.")
    return notes
