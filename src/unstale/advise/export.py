"""A pack as an Agent Skill or as a client's rules file. These are plain functions of the advice."""

import json
import re
from collections.abc import Sequence
from typing import Literal

from unstale.advise.pack import build_pack
from unstale.advise.window import Advice
from unstale.base.digest import digest

RuleFormat = Literal["claude", "copilot", "cursor"]

PREFIX = "unstale-"
STAMP = "<!-- Written by unstale, which replaces any edit. -->"
RULE_ENDINGS: dict[RuleFormat, str] = {"claude": ".md", "copilot": ".instructions.md", "cursor": ".mdc"}
SKILL, REFERENCE = "SKILL.md", "references/pack.md"
RULE_BUDGET = 4000
SKILL_BUDGET = 12_000
"""Keeps SKILL.md within the 5,000 tokens that the specification recommends."""

_LONGEST_NAME = 64
_SOURCES = {"npm": ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"), "pypi": ("py",)}


def export_name(advice: Advice, is_shared: bool = False) -> str:
    """Valid for a skill. `is_shared` tells it from another package or version with the same words."""
    name = PREFIX + "-".join(re.findall(r"[a-z0-9]+", str(advice.package).lower()))
    if is_shared or len(name) > _LONGEST_NAME:
        return f"{name[: _LONGEST_NAME - 7].rstrip('-')}-{digest(str(advice.package), advice.version)[:6]}"
    return name


def skill_files(advice: Advice, name: str, workspaces: Sequence[str] = ()) -> dict[str, str]:
    """The files of the folder `name`. A long pack's best part is in SKILL.md, and all of it beside that."""
    text, whole, files = build_pack(advice, SKILL_BUDGET)[0], build_pack(advice)[0], {}
    if text != whole:
        text += f"\nEvery fact, with its examples, is in [{REFERENCE}]({REFERENCE}).\n"
        files[REFERENCE] = f"{STAMP}\n\n{whole}"
    head = {"name": name, "description": _string(_description(advice, workspaces))}
    # Claude Code runs a skill's code span as a shell command if an exclamation mark stands before it.
    return {SKILL: _document(head, text.replace("!`", "! `")), **files}


def rules_file(
    advice: Advice, form: RuleFormat, workspaces: Sequence[str] = (), budget: int | None = RULE_BUDGET
) -> str:
    """Cursor loads it by its description. The others have no such mode, and load it with a source file."""
    folders = [re.sub(r"[][*?{},\\]", "?", f"{name}/").removeprefix("./") for name in workspaces or ["."]]
    globs = [f"{folder}**/*.{ending}" for folder in folders for ending in _SOURCES[advice.package.ecosystem]]
    description = _string(_description(advice, workspaces))
    heads = {
        "claude": {"paths": "".join(f"\n  - {_string(glob)}" for glob in globs)},
        "copilot": {"description": description, "applyTo": _string(",".join(globs))},
        "cursor": {"description": description, "alwaysApply": "false"},
    }
    return _document(heads[form], build_pack(advice, budget)[0])


def _description(advice: Advice, workspaces: Sequence[str]) -> str:
    name, where = advice.package.name, f" in {', '.join(workspaces)[:200]}" * bool(workspaces)
    return (
        f"What {name} {advice.version} ({advice.package.ecosystem}) removed, changed and added, found by "
        f"running its releases. Use when writing, fixing or reviewing code that uses this package{where}."
    )


def _string(text: str) -> str:
    """A JSON string is a YAML one too."""
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _document(head: dict[str, str], body: str) -> str:
    keys = "".join(f"{key}: {value}\n".replace(": \n", ":\n") for key, value in head.items())
    return f"---\n{keys}---\n\n{STAMP}\n\n{body}"
