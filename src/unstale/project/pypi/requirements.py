"""A folder's requirements files taken together: which lines are pins, and which are direct."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from unstale.base.errors import BadInput
from unstale.project.pypi.flat_lock import Locked, flat_lock
from unstale.project.pypi.requirement import normalised
from unstale.project.pypi.requirements_file import Line, RequirementsFile, read_requirements
from unstale.project.records import Lock, Wanted
from unstale.project.workspaces import joined

_DEV = re.compile(
    r"(?<![a-z])(dev|develop|development|local|tests?|testing|docs?|lint|linting|typing|ci)(?![a-z])"
)
_EXTRA = "--extra-index-url"
_BUILDS = re.compile(
    r"https://[^/@$]+/(?:[\w-]+/)?whl/(?:nightly/|test/)?(?:cpu|xpu|metal|cu\d+|rocm[\d.]+)/?"
)
"""An open index of builds for one kind of hardware. What it alone has is marked, as in `2.5.0+cu121`."""

MAX_INDEXES = 50


class Requirements(Struct, frozen=True):
    direct: list[Wanted]
    lock: Lock
    """Its path is the folder, as each pin names its own file."""
    unread: dict[Path, str]


def read_all(folder: Path, names: Sequence[str], manifest: Sequence[Wanted]) -> Requirements:
    starts = [folder / name for name in names]
    files = _with_includes(starts)
    constraints = {path for path in starts if "constraint" in path.name}
    constraints |= {
        target
        for path in files
        for target in _included(path, files[path], "-c")
        if not target.name.startswith("requirements") and not _is_compiled(target, files)
    }
    starts = [path for path in starts if path not in constraints]
    shipped = _reached([path for path in starts if not _DEV.search(path.stem.lower())], files, "-r")
    listed = _reached(starts, files, "-r")
    indexes = _indexes(files)
    direct, pins = [], []
    for path in sorted(files, key=lambda path: (path not in shipped, path not in listed, path)):
        lines = [_from_index(line, indexes.get(path, ())) for line in files[path].lines]
        if path in listed:
            chosen = _direct(path, lines, files, manifest)
            direct += [replace(line.wanted, dev=path not in shipped) for line in chosen]
        if path.suffix != ".in":
            pins += [Locked(replace(line.wanted.pin, file=path)) for line in lines if line.wanted.pin.version]
    written = {wanted.key for wanted in (*manifest, *direct) if not _is_compiled(wanted.file, files)}
    direct = [
        wanted for wanted in direct if wanted.key not in written or not _is_compiled(wanted.file, files)
    ]
    unread = {
        path.with_name(f"{path.name}:{number}"): "it includes an address, and nothing is fetched"
        for path, file in files.items()
        for option, value, number in file.options
        if option in ("-r", "-c") and "://" in value
    }
    return Requirements(direct, replace(flat_lock(folder, pins), can_lag=False), unread)


def _included(path: Path, file: RequirementsFile, *options: str) -> list[Path]:
    values = [value for option, value, _ in file.options if option in options and "://" not in value]
    return [joined(path.parent, value.replace("\\", "/")) for value in values]


def _with_includes(starts: Sequence[Path]) -> dict[Path, RequirementsFile]:
    files: dict[Path, RequirementsFile] = {}
    pending = list(starts)
    while pending:
        if (path := pending.pop()) not in files:
            files[path] = read_requirements(path)
            for target in _included(path, files[path], "-r", "-c"):
                if not target.is_file():
                    raise BadInput(
                        f"{path} includes {target}, which is missing. Restore it or drop the line."
                    )
                pending.append(target)
    return files


def _reached(starts: Sequence[Path], files: dict[Path, RequirementsFile], *options: str) -> set[Path]:
    found, pending = set(), list(starts)
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _included(path, files[path], *options)
    return found


def _indexes(files: dict[Path, RequirementsFile]) -> dict[Path, list[tuple[str, str]]]:
    """An index option holds for a whole run of pip: for the files that include it and that it includes."""
    found: dict[Path, list[tuple[str, str]]] = {}
    for start in sorted(files):
        run = sorted(_reached([start], files, "-r", "-c"))
        options = [item for path in run for item in files[path].options]
        urls = [(kind, value) for kind in (_EXTRA, "-i") for option, value, _ in options if option == kind]
        if urls := list(dict.fromkeys(urls)):
            if len(urls) > MAX_INDEXES:
                raise BadInput(f"{start} names more than the limit of {MAX_INDEXES} indexes.")
            found = dict.fromkeys(run, urls) | found | {start: urls}
    return found


def _from_index(line: Line, indexes: Sequence[tuple[str, str]]) -> Line:
    """Unless a note names the line's index, any of them may be a private one that serves it."""
    pin = line.wanted.pin
    is_build = "+" in (pin.version or "")
    possible = [url for kind, url in indexes if is_build or kind != _EXTRA or not _BUILDS.fullmatch(url)]
    if pin.source != "registry" or not (address := " ".join(line.index or dict.fromkeys(possible))):
        return line
    return replace(line, wanted=replace(line.wanted, pin=replace(pin, registry=address)))


def _is_compiled(path: Path, files: dict[Path, RequirementsFile]) -> bool:
    if path not in files or path.suffix == ".in":
        return False
    return path.with_suffix(".in") in files or files[path].annotated


def _direct(
    path: Path, lines: list[Line], files: dict[Path, RequirementsFile], manifest: Sequence[Wanted]
) -> list[Line]:
    if path.suffix != ".in" and path.with_suffix(".in") in files:
        return []
    names = {line.wanted.key for line in lines}
    if files[path].annotated:
        compiled = {other.name for other in files if _is_compiled(other, files)}
        return [
            line for line in lines if not line.via or any(_asks(via, names, compiled) for via in line.via)
        ]
    frozen = all(line.wanted.pin.version or line.wanted.pin.source != "registry" for line in lines)
    return [] if frozen and any(not wanted.dev and wanted.key in names for wanted in manifest) else lines


def _asks(via: str, names: set[str], compiled: set[str]) -> bool:
    """Whether a note names an input or the project, and not a constraint or another locked package."""
    if via.startswith("-r"):
        return re.split(r"[\s/\\]", via.partition(" (")[0])[-1] not in compiled
    return bool(via) and not via.startswith("-") and normalised(via) not in names
