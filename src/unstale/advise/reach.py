"""Makes the block reach Claude Code, which passes over AGENTS.md wherever it finds a CLAUDE.md.

That file gets an import and never a copy, since other clients read both files.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from unstale.advise import markers
from unstale.advise.block import BEGIN, END
from unstale.base.errors import BadInput
from unstale.base.files import read_bytes
from unstale.project.walk import repository_top, up_to

AGENT_FILE = "AGENTS.md"
SHARED_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
CLAUDE_FILES = (*SHARED_FILES, "CLAUDE.local.md")
BY_SYNC, BY_INSTALL = "unstale sync", "unstale install claude"
COPILOT_HOOK = ".github/hooks/unstale.json"
HEADING = "#library-facts"
"""Claude Code drops it from an import. Copilot CLI, which has read AGENTS.md already, finds no such file."""

_MOST_HOPS = 4
_INERT = re.compile(
    r"^ {0,3}(`{3,}+|~{3,}+)[^`\n]*+$(?s:.*?)(?:^ {0,3}\1|\Z)|`[^`\n]*`|<!--(?s:.*?)(?:-->|\Z)", re.MULTILINE
)
_IMPORT = re.compile(r"(?<!\S)@([^\s#]+)(#?)")


def content_of(path: Path) -> bytes:
    return read_bytes(path) if path.exists() else b""


def is_inside(root: Path, path: Path) -> bool:
    """Whether the path, with its links followed, is one of the repository's own files."""
    top, target = repository_top(root) or root, Path(os.path.realpath(path))
    return target.is_relative_to(top) and ".git" not in target.relative_to(top).parts


def refuse_link_out(root: Path, name: str) -> None:
    """A cloned repository could link one of our names to any file of the user's."""
    if not is_inside(root, path := root / name):
        raise BadInput(
            f"{path} links to {os.path.realpath(path)}, outside the project's files, so it is not written."
        )


def with_import(root: Path, name: str, command: str, with_copilot: bool | None = None) -> bytes:
    """The file with an import of AGENTS.md between the markers, signed by the command that undoes it."""
    with_copilot = (root / COPILOT_HOOK).exists() if with_copilot is None else with_copilot
    line = f"@{'../' * name.count('/')}{AGENT_FILE}{HEADING * with_copilot}"
    section = f"{BEGIN}\n{_signature(command)}\n\n{line}\n\n{END}\n"
    return markers.with_block(content_of(root / name), section, root / name)


def without_imports(root: Path, command: str) -> dict[str, bytes]:
    """The files that hold the command's import, without it. A copy of the block counts as `sync`'s."""
    return {
        name: markers.without_block(content_of(root / name), root / name)
        for name in own_files(root, CLAUDE_FILES)
        if _signer(root / name) == command
    }


def synced_imports(root: Path, agents: bytes) -> dict[str, bytes]:
    """The files that `sync` changes, given what AGENTS.md will hold.

    Importing a user's own AGENTS.md changes what Claude Code is told, so that is left to `install`.
    """
    removed, installed = without_imports(root, BY_SYNC), without_imports(root, BY_INSTALL)
    if is_imported(root, removed | installed, SHARED_FILES):
        return removed
    if markers.without_block(agents, root / AGENT_FILE).strip():
        return {}
    names = [name for name in SHARED_FILES if name in removed | installed] or own_files(root, SHARED_FILES)
    with suppress(BadInput):
        for name in names[:1]:
            if (content := with_import(root, name, BY_SYNC)) != content_of(root / name):
                return {name: content}
    return {}


def is_imported(root: Path, changed: dict[str, bytes], names: tuple[str, ...] = CLAUDE_FILES) -> bool:
    """Whether Claude Code's files lead to AGENTS.md, by links or imports, once `changed` is written."""
    goal, seen = os.path.realpath(root / AGENT_FILE), set[str]()
    written = {os.path.realpath(root / name): content for name, content in changed.items()}
    paths = {os.path.realpath(folder / name) for folder in _folders(root) for name in names}
    for _ in range(_MOST_HOPS):
        seen |= paths
        paths = {
            os.path.realpath(Path(path).parent / target)
            for path in paths
            if goal not in seen and is_inside(root, Path(path))
            for target, _ in _imports(written[path] if path in written else _readable(Path(path)))
        } - seen
    return goal in seen | paths


def hiding_file(root: Path) -> Path | None:
    """The nearest file that stops Claude Code from reading AGENTS.md by itself."""
    paths = (folder / name for folder in _folders(root) for name in CLAUDE_FILES)
    return next((path for path in paths if path.is_file()), None)


def has_plain_import(content: bytes) -> bool:
    return any(Path(target).name == AGENT_FILE and not heading for target, heading in _imports(content))


def is_signed(content: bytes, command: str) -> bool:
    return _signature(command).encode() in content


def _folders(root: Path) -> list[Path]:
    return up_to(root, repository_top(root) or root)


def own_files(root: Path, names: tuple[str, ...]) -> list[str]:
    agents = os.path.realpath(root / AGENT_FILE)
    found = (name for name in names if (root / name).is_file() and is_inside(root, root / name))
    return [name for name in found if os.path.realpath(root / name) != agents]


def _signature(command: str) -> str:
    return f"<!-- `{command}` added this import, so that Claude Code reads the library facts. -->"


def _signer(path: Path) -> str | None:
    with suppress(BadInput):
        if (section := markers.read_block(content_of(path), path)) is not None:
            return BY_INSTALL if f"`{BY_INSTALL}`" in section else BY_SYNC
    return None


def _readable(path: Path) -> bytes:
    with suppress(BadInput, OSError):
        return read_bytes(path) if path.is_file() else b""
    return b""


def _imports(content: bytes) -> list[tuple[str, str]]:
    """Each one's path, and `#` if a heading follows it."""
    text = "\n".join(content.decode("utf-8-sig", "replace").replace("\0", "").splitlines())
    return _IMPORT.findall(_INERT.sub(" ", text))
