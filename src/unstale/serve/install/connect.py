"""Installs for one client, and undoes that."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from msgspec import Struct

from unstale import api
from unstale.advise.exported import planned_exports, present_exports
from unstale.advise.installed import INSTALLED, Added, Installed, read_installed
from unstale.advise.plan import Plan
from unstale.api.naming import project_folder
from unstale.base.errors import BadInput
from unstale.base.files import pretty_json
from unstale.base.progress import Progress, silent
from unstale.base.text import quoted
from unstale.project.recorded import FOLDER
from unstale.serve.install import imports, merge
from unstale.serve.install.draft import Change, Draft, apply
from unstale.serve.install.entries import ALIASES, SETUPS, Entry

_UNRECORDED = Added(was_blank=True)


class Outcome(Struct, frozen=True):
    client: str
    changes: tuple[Change, ...]
    notes: tuple[str, ...]


def install(
    client: str,
    folder: Path | str = ".",
    *,
    hook: bool = True,
    mcp: bool = True,
    exports: Sequence[str] = (),
    dry_run: bool = False,
    offline: bool = False,
    progress: Progress = silent,
) -> Outcome:
    """Adds what is missing. An entry that is there, in whatever form, is left as it is."""
    client, draft = _client(client), Draft(root := project_folder(folder))
    setup, earlier = SETUPS[client], read_installed(root)
    if unread := [kind for kind in exports if kind not in setup.exports]:
        raise BadInput(f"{client} reads no {unread[0]} files. Use --export {' or '.join(setup.exports)}.")
    folders = [setup.exports[kind] for kind in exports]
    # Mining may take minutes, so it comes before any of the user's files is read.
    synced = api.sync(root, dry_run=True, offline=offline, progress=progress) if folders else None
    added, notes = dict(earlier.added), []
    for entry in (*setup.hook * hook, *[setup.mcp] * mcp):
        with _left_alone():
            if not merge.has_entry(text := draft.text(entry.file), root / entry.file, entry):
                text, added[entry.id] = merge.with_entry(text, root / entry.file, entry)
                draft.put(entry.file, text.encode())
    notes += imports.connect(draft, client)
    if synced:
        notes += _export(draft, synced.plan, folders)
    written = [change.path for change in draft.changes() if not change.path.startswith(tuple(folders))]
    made = {
        *earlier.made,
        *(name for name in _with_folders([*written, *folders]) if not (root / name).exists()),
    }
    clients = earlier.clients | {client: tuple(sorted({*earlier.clients.get(client, ()), *folders}))}
    _record(draft, earlier, Installed(clients=clients, added=added, made=tuple(sorted(made))))
    # The record is written first, so that an install which is cut short can be undone.
    changes = sorted(draft.changes(), key=lambda change: change.path != INSTALLED)
    if not dry_run:
        apply(root, changes)
    return Outcome(client, tuple(changes), tuple(notes))


def undo(client: str, folder: Path | str = ".", *, dry_run: bool = False) -> Outcome:
    """With no record of the client, it takes out the entries that are exactly as `install` writes them."""
    client, draft = _client(client), Draft(root := project_folder(folder))
    setup, earlier = SETUPS[client], read_installed(root)
    is_recorded, added, notes = client in earlier.clients, dict(earlier.added), []
    others = Installed(clients={name: kept for name, kept in earlier.clients.items() if name != client})
    shared = [
        each.mcp for name, each in SETUPS.items() if name != client and _is_in_use(draft, name, earlier)
    ]
    entries = [entry for entry in (setup.mcp, *reversed(setup.hook)) if entry not in shared]
    files = [entry.file for entry in entries if draft.exists(entry.file)]
    made = earlier.made if is_recorded else (*earlier.made, *_with_folders(files))
    for entry in entries:
        if how := added.pop(entry.id, None if is_recorded else _UNRECORDED):
            with _left_alone():
                notes += _take_out(draft, entry, how, entry.file in made)
    imports.disconnect(draft, client, made)
    in_use = {(root / name).resolve() for name in others.export_folders()}
    for name in present_exports(
        root, [f for f in setup.exports.values() if (root / f).resolve() not in in_use]
    ):
        draft.put(name, None)
    left = tuple(name for name in earlier.made if any(name in _places(other) for other in others.clients))
    _record(draft, earlier, Installed(clients=others.clients, added=added, made=left))
    changes = draft.changes()
    if not dry_run:
        # The record goes last, so that an undo which is cut short can be finished.
        spare = _places(client) & set(made) if changes else ()
        apply(root, (change for change in changes if change.path != INSTALLED), spare)
        apply(root, (change for change in changes if change.path == INSTALLED), [FOLDER])
    return Outcome(client, tuple(changes), tuple(notes))


def _client(typed: str) -> str:
    if (client := ALIASES.get(typed.lower(), typed.lower())) not in SETUPS:
        raise BadInput(f"{quoted(typed)} is not a client. Use one of: {', '.join(SETUPS)}.")
    return client


@contextmanager
def _left_alone() -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{error} No file was changed. Mend that one, then run this again.") from None


def _export(draft: Draft, plan: Plan, folders: list[str]) -> list[str]:
    files = planned_exports(draft.root, plan, folders)
    for name in (*present_exports(draft.root, folders), *files):
        if files.get(name) != draft.content(name).replace(b"\r\n", b"\n"):
            draft.put(name, files.get(name))
    return [] if files else ["No pack has anything to export yet. `unstale sync` exports those that come."]


def _take_out(draft: Draft, entry: Entry, how: Added, is_made: bool) -> list[str]:
    """`version` goes only with the hook, and stays in a new file for as long as anything else does."""
    text, path = draft.text(entry.file), draft.root / entry.file
    is_version = entry.keys == ("version",)
    is_untouched = all(change.path != entry.file for change in draft.changes())
    if is_version and (is_untouched or (how.was_blank and not merge.is_empty_but_for(text, path, "version"))):
        return []
    if (rest := merge.without_entry(text, path, entry, how)) != text:
        draft.put(entry.file, None if is_made and not rest else rest.encode())
    elif not is_version and merge.has_entry(text, path, entry):
        return [
            f"unstale's entry in {entry.file} is not as `install` writes it, so it stays. Remove it by hand."
        ]
    return []


def _is_in_use(draft: Draft, client: str, installed: Installed) -> bool:
    hook = SETUPS[client].hook[-1]
    with suppress(BadInput):
        if not installed.clients:
            return merge.has_entry(draft.text(hook.file), draft.root / hook.file, hook)
    return client in installed.clients


def _places(client: str) -> set[str]:
    """Every file and folder that an install may make, but for the exported files themselves."""
    if not (setup := SETUPS.get(client)):
        return set()
    files = [entry.file for entry in (*setup.hook, setup.mcp)] + [imports.CLAUDE_FILE] * (client == "claude")
    return _with_folders([*files, *setup.exports.values()])


def _with_folders(names: Iterable[str]) -> set[str]:
    return {str(path) for name in map(PurePosixPath, names) for path in (name, *name.parents[:-1])}


def _record(draft: Draft, earlier: Installed, record: Installed) -> None:
    if record != earlier:
        draft.put(INSTALLED, pretty_json(record) if record.clients else None)
