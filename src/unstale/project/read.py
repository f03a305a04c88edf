"""Finding a project's manifests and lockfiles, and deciding which of them speaks for each folder."""

import re
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from unstale.base.errors import BadInput
from unstale.base.text import one_line
from unstale.ecosystems.package import ECOSYSTEMS, Ecosystem
from unstale.ecosystems.versions import order
from unstale.project.dependency import Dependency, Project
from unstale.project.formats import ENDINGS, lockfiles, marks
from unstale.project.ignore import Rule, ignores, parse_rules
from unstale.project.records import Tree
from unstale.project.resolve import resolve
from unstale.project.walk import listing, repository_top, up_to, walk
from unstale.project.workspaces import joined, relative

_NOT_OURS = re.compile(
    r"(?:^|/)(?:_{0,2}(?:(?:test[-_]?)?fixtures?|mocks|test[-_]?data|examples?|samples?|templates?"
    r"|vendor(?:ed)?|third[-_]?party)_{0,2}/|_{0,2}tests?_{0,2}/[^/]+/|[^/]*\{\{)",
    re.IGNORECASE,
)


class _Reader(Protocol):
    """The `tree` module of an ecosystem."""

    def members(self, top: Path) -> list[Path]: ...
    def open_tree(self, top: Path, names: Sequence[str], root: Path) -> Tree: ...


def read_project(root: Path, exclude: Sequence[str] = (), only: Ecosystem | None = None) -> Project:
    """The direct dependencies of every workspace at or below `root`. Nothing is run or fetched.

    With `only`, just those of `root` itself in that ecosystem, whatever state the rest is in.
    """
    try:
        root = root.resolve()
        if not root.is_dir():
            raise BadInput(f"{root} is not a folder. Give the folder that holds the project.")
        return _read(root, exclude, only)
    except OSError as error:
        raise BadInput(
            f"Cannot read {one_line(str(error.filename or root), 600)}: {error.strerror}."
        ) from error


def _read(root: Path, exclude: Sequence[str], only: Ecosystem | None) -> Project:
    excluded = parse_rules(exclude)
    patterns = {
        ecosystem: re.compile(f"(?:^|/)(?:{marks(ecosystem)})$")
        for ecosystem in ([only] if only else ECOSYSTEMS)
    }
    files = (
        _names_in(root) if only else list(walk(root, exclude, lambda path: path.lower().endswith(ENDINGS)))
    )
    files += [name for name in listing(root) if not ignores(excluded, name, False)]
    dependencies: list[Dependency] = []
    notes: list[str] = []
    seen = False
    for ecosystem, pattern in patterns.items():
        places = {path[: match.start()] for path in files if (match := pattern.search(path))}
        folders = [root / place for place in places if not _NOT_OURS.search(place + "/")]
        for top, tree, members in _trees(ecosystem, root, folders, excluded):
            seen = True
            notes += [f"{relative(path, root)} was not read: {why}." for path, why in tree.unread.items()]
            for folder in [root] * (root in members) if only else members:
                declared = tree.wanted(folder)
                if declared is None and tree.lock and (folder == top or tree.wanted(top) is None):
                    declared = tree.lock.declared(relative(folder, top))
                    if not tree.lock.workspaces:
                        notes.append(
                            f"No manifest lists the dependencies beside {relative(tree.lock.path, root)}, so "
                            "every package that no other is recorded as needing counts as direct."
                        )
                found, remarks = resolve(ecosystem, tree, root, top, folder, declared or ())
                dependencies += found
                notes += remarks
    if not seen:
        raise BadInput(
            f"{root} has no lockfile or manifest. Run this in a project that has a package.json, "
            "a pyproject.toml, a Pipfile or a requirements.txt."
        )
    return Project(
        root, tuple(sorted(dependencies, key=_rank)), tuple(sorted({one_line(note, 600) for note in notes}))
    )


def _trees(
    ecosystem: Ecosystem, root: Path, folders: Sequence[Path], excluded: Sequence[Rule]
) -> Iterator[tuple[Path, Tree, list[Path]]]:
    """Each top folder with the workspaces that it speaks for. Outer folders claim theirs first."""
    if not folders:
        return
    reader = cast(_Reader, import_module(f"unstale.project.{ecosystem}.tree"))
    claimed: set[Path] = set()

    def is_ours(path: Path, folder: bool = True) -> bool:
        if not path.is_relative_to(root):
            return not folder
        return path == root or not excluded or not ignores(excluded, relative(path, root), folder)

    def names(folder: Path) -> list[str]:
        found = filter(re.compile(marks(ecosystem)).fullmatch, _names_in(folder))
        return sorted(name for name in found if is_ours(folder / name, False) and (folder / name).is_file())

    outer = [] if lockfiles(ecosystem, names(root)) else _workspace_above(reader, root)
    for top in [*outer, *sorted(folders)]:
        if top in claimed:
            continue
        tree = reader.open_tree(top, names(top), root)
        locked = {joined(top, name) for name in tree.lock.workspaces} if tree.lock else set()
        declared = set(reader.members(top))
        covered = locked or (declared if tree.lock else set())
        members = [
            folder
            for folder in sorted({top, *declared, *locked} - claimed)
            if is_ours(folder)
            and (folder == top or folder in covered or not lockfiles(ecosystem, names(folder)))
        ]
        claimed.update(members)
        yield top, tree, members


def _names_in(folder: Path) -> list[str]:
    return [*listing(folder), *(f"requirements/{name}" for name in listing(folder / "requirements"))]


def _workspace_above(reader: _Reader, root: Path) -> list[Path]:
    """The nearest folder above that has members at or below the root.

    Outside a repository a broken manifest above is most likely some other project's.
    """
    top = repository_top(root)
    for folder in up_to(root, top or Path(root.anchor))[1:]:
        with nullcontext() if top else suppress(BadInput, OSError):
            if any(member.is_relative_to(root) for member in reader.members(folder)):
                return [folder]
    return []


def _rank(found: Dependency) -> tuple[Any, ...]:
    version = (order(found.package.ecosystem, found.version),) if found.version else ()
    return (found.package, found.workspace, version, found.alias or "", found.range, found.source)
