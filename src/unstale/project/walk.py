"""The files that are a project's own: not installed, not hidden away and not ignored by git."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from unstale.project.ignore import Rule, ignores_entry, parse_rules, read_rules

INSTALLED = frozenset({"node_modules", "bower_components", "site-packages", "__pycache__", "__pypackages__"})
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})


def walk(
    root: Path, exclude: Sequence[str] = (), keep: Callable[[str], object] | None = None
) -> Iterator[str]:
    """Sorted relative paths with forward slashes. `keep` drops files before the dearer ignore rules."""
    prefix, inherited = _rules_above(root.resolve())
    excluded = parse_rules(exclude)
    found, pending = [], [("", inherited)]
    while pending:
        folder, rules = pending.pop()
        entries = listing(root / folder)
        if folder and not _ENVIRONMENT_MARKS.isdisjoint(entries):
            continue
        if ".gitignore" in entries:
            rules = read_rules(root / folder / ".gitignore", prefix + folder) + rules
        for name, entry in entries.items():
            path, is_folder = folder + name, entry.is_dir(follow_symlinks=False)
            if not (may_enter(name) if is_folder else (not keep or keep(path)) and _is_file(entry)):
                continue
            if ignores_entry(excluded, path, is_folder) or ignores_entry(rules, prefix + path, is_folder):
                continue
            if is_folder:
                pending.append((path + "/", rules))
            else:
                found.append(path)
    return iter(sorted(found))


def would_reach(top: Path, file: Path) -> bool:
    """Whether the names and ignore rules on the way let a walk from `top` come to the file."""
    names = file.relative_to(top).parts
    return all(map(may_enter, names[:-1])) and _rules_down(top, names, False) is not None


def may_enter(name: str) -> bool:
    return not name.startswith(".") and name not in INSTALLED


def listing(folder: Path) -> dict[str, os.DirEntry[str]]:
    """A folder's entries by name. One that cannot be listed has none."""
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except (OSError, ValueError):
        return {}


def up_to(folder: Path, top: Path) -> list[Path]:
    """The folder and those above it, nearest first, ending with `top`."""
    return [place for place in (folder, *folder.parents) if place.is_relative_to(top)]


def repository_top(folder: Path) -> Path | None:
    return next((place for place in (folder, *folder.parents) if os.path.lexists(place / ".git")), None)


def _is_file(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_file()
    except OSError:
        return False


def _rules_above(root: Path) -> tuple[str, list[Rule]]:
    """The root's path in its repository, and the rules from above, unless they ignore the root itself."""
    top = repository_top(root)
    names = root.relative_to(top).parts if top else ()
    if not top or (rules := _rules_down(top, names, True)) is None:
        return "", []
    return "".join(f"{name}/" for name in names), rules


def _rules_down(top: Path, names: Sequence[str], is_folder: bool) -> list[Rule] | None:
    """Those that hold for an entry below `top`, or None if they ignore it or a folder on the way."""
    rules, prefix = read_rules(top / ".git/info/exclude", ""), ""
    for depth, name in enumerate(names, 1):
        rules = read_rules(top / prefix / ".gitignore", prefix) + rules
        if ignores_entry(rules, prefix + name, is_folder or depth < len(names)):
            return None
        prefix += name + "/"
    return rules
