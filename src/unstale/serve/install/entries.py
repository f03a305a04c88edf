"""What each client's configuration gains. docs/install.md says where each format was confirmed.

These files are shared, so a hook names no path, and ends quietly where unstale is not installed.
"""

from typing import Any

from msgspec import Struct

from unstale.advise.reach import COPILOT_HOOK

_SECONDS = 10


class Entry(Struct, frozen=True):
    """A value under `keys`, or with `is_item`, in the array there."""

    file: str
    keys: tuple[str, ...]
    value: Any
    is_item: bool = False

    @property
    def id(self) -> str:
        return f"{self.file}#{'.'.join(self.keys)}"


class Setup(Struct, frozen=True):
    hook: tuple[Entry, ...]
    """The last is the hook itself."""
    mcp: Entry
    exports: dict[str, str]
    """The folder for each kind of export that the client reads."""
    next_step: str


def _posix(client: str) -> str:
    """Valid in fish too. `cat` takes the event, as a client may report a pipe that closed early."""
    return f"command -v unstale >/dev/null && unstale hook {client} || cat >/dev/null"


def _powershell(client: str) -> str:
    return f"if (Get-Command unstale -ErrorAction Ignore) {{ unstale hook {client} }}; exit 0"


# Claude Code has one command for both shells. PowerShell has no `eval`, and goes on to the rest.
_EITHER_SHELL = f"eval 'exec 2>/dev/null; {_posix('claude')}; exit 0'; unstale hook claude; exit 0"
# Cursor puts a pipe before the command or a here-document after it, so it must be one simple
# command. Git is the one program that brings a POSIX shell to every system.
_ONE_COMMAND = f"git -c 'alias.unstale-hook=!{_posix('cursor')}' unstale-hook"

_SERVER = {"command": "unstale", "args": ["mcp"]}
_SHARED_MCP = Entry(".mcp.json", ("mcpServers", "unstale"), {"type": "stdio", **_SERVER})


def _grouped(file: str, matcher: str, **commands: str) -> tuple[Entry, ...]:
    group = {"matcher": matcher, "hooks": [{"type": "command", **commands, "timeout": _SECONDS}]}
    return (Entry(file, ("hooks", "PostToolUse"), group, is_item=True),)


def _versioned(file: str, **hook: object) -> tuple[Entry, ...]:
    return Entry(file, ("version",), 1), Entry(file, ("hooks", "postToolUse"), hook, is_item=True)


SETUPS = {
    "claude": Setup(
        _grouped(".claude/settings.json", "Edit|Write|NotebookEdit", command=_EITHER_SHELL),
        _SHARED_MCP,
        {"rules": ".claude/rules", "skills": ".claude/skills"},
        "Claude Code asks each person once before it starts a project's MCP server.",
    ),
    "codex": Setup(
        _grouped(
            ".codex/hooks.json", "apply_patch", command=_posix("codex"), commandWindows=_powershell("codex")
        ),
        Entry(".codex/config.toml", ("mcp_servers", "unstale"), _SERVER),
        {"skills": ".agents/skills"},
        "Codex reads .codex/ only in a trusted project, and runs the hook once you trust it under /hooks.",
    ),
    "cursor": Setup(
        _versioned(".cursor/hooks.json", matcher="Write", command=_ONE_COMMAND, timeout=_SECONDS),
        Entry(".cursor/mcp.json", _SHARED_MCP.keys, _SHARED_MCP.value),
        {"rules": ".cursor/rules", "skills": ".agents/skills"},
        "Cursor starts a project's MCP server once you approve it.",
    ),
    "copilot": Setup(
        _versioned(
            COPILOT_HOOK,
            type="command",
            matcher="create|edit|str_replace_editor|apply_patch",
            bash=_posix("copilot"),
            powershell=_powershell("copilot"),
            timeoutSec=_SECONDS,
        ),
        _SHARED_MCP,
        {"rules": ".github/instructions", "skills": ".agents/skills"},
        "Copilot reads the hook and the MCP entry only in a trusted folder.",
    ),
}
ALIASES = {"claude-code": "claude"}
