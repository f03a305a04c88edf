"""What `install` does so that the block reaches a client, and reaches it once."""

from collections.abc import Sequence

from unstale.advise import reach
from unstale.advise.block import BEGIN
from unstale.advise.reach import AGENT_FILE, BY_INSTALL, BY_SYNC
from unstale.serve.install.draft import Draft

CLAUDE_FILE = reach.SHARED_FILES[0]


def connect(draft: Draft, client: str) -> list[str]:
    """Returns notes on what is left for the user to do."""
    root, notes = draft.root, []
    if client == "claude" and reach.hiding_file(root) and not reach.is_imported(root, {}):
        # A file that is made here, below another CLAUDE.md, holds the import and so hides nothing.
        name = next(iter(reach.own_files(root, reach.CLAUDE_FILES)), CLAUDE_FILE)
        if reach.without_imports(root, BY_SYNC) or not reach.is_inside(root, root / name):
            notes.append(
                f"The block does not reach Claude Code. Add the line @{AGENT_FILE} to {CLAUDE_FILE}."
            )
        else:
            draft.put(name, reach.with_import(root, name, BY_INSTALL))
    if client == "copilot":
        _respell(draft)
        notes += [
            f"Copilot CLI follows the import in {name} and reads {AGENT_FILE} too, so it gets the block "
            f"twice. Only Claude Code follows an import that ends in {reach.HEADING}."
            for name in reach.own_files(root, reach.SHARED_FILES)
            if reach.has_plain_import(draft.content(name))
        ]
    if client == "codex" and (root / "AGENTS.override.md").is_file():
        notes.append(f"Codex reads AGENTS.override.md in place of {AGENT_FILE}, and so misses the block.")
    if BEGIN.encode() not in reach.content_of(root / AGENT_FILE):
        notes.append(
            "There is no block yet. `unstale sync` writes it, and fills the cache that the hook reads."
        )
    return notes


def disconnect(draft: Draft, client: str, made: Sequence[str]) -> None:
    if client == "claude":
        for name, rest in reach.without_imports(draft.root, BY_INSTALL).items():
            draft.put(name, None if name in made and not rest else rest)
    if client == "copilot":
        _respell(draft)


def _respell(draft: Draft) -> None:
    """Our own imports take the form that suits the project, now that Copilot has come or gone."""
    if (with_copilot := draft.exists(reach.COPILOT_HOOK)) != (draft.root / reach.COPILOT_HOOK).exists():
        for command in (BY_SYNC, BY_INSTALL):
            for name in reach.without_imports(draft.root, command):
                if reach.is_signed(draft.content(name), command):
                    draft.put(name, reach.with_import(draft.root, name, command, with_copilot))
