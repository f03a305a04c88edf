"""Each agent client's hook format: which tools edit a file, and how an answer is wrapped.

docs/hooks.md says where each format was read.
"""

import os
from collections.abc import Callable

from msgspec import Struct


class Client(Struct, frozen=True):
    tools: frozenset[str]
    wrap: Callable[[str], object]


def _nested(text: str) -> dict[str, object]:
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": text}}


def _flat(text: str) -> dict[str, object]:
    return {"additionalContext": text}


def _claude(text: str) -> dict[str, object]:
    """Copilot CLI runs Claude Code's hooks too, but reads only its own form of the answer."""
    return _nested(text) | (_flat(text) if "COPILOT_CLI" in os.environ else {})


_CLAUDE = Client(frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"}), _claude)

CLIENTS = {
    "claude": _CLAUDE,
    "claude-code": _CLAUDE,
    "codex": Client(frozenset({"apply_patch", "Edit", "Write"}), _nested),
    "cursor": Client(frozenset({"Write", "Edit", "StrReplace"}), lambda text: {"additional_context": text}),
    "copilot": Client(
        frozenset({"create", "edit", "str_replace_editor", "apply_patch", "Edit", "Write"}),
        _flat,
    ),
}
