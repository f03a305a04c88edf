"""The skills and rules files in a project. `sync` renews them, so that they follow the lockfile."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from unstale.advise import export
from unstale.advise.export import RuleFormat
from unstale.advise.plan import Plan
from unstale.advise.reach import content_of, is_inside, refuse_link_out
from unstale.base.drafts import remove_if_empty
from unstale.base.errors import BadInput

RULES: dict[str, RuleFormat] = {
    ".claude/rules": "claude",
    ".cursor/rules": "cursor",
    ".github/instructions": "copilot",
}
SKILLS = (".claude/skills", ".agents/skills")


def planned_exports(root: Path, plan: Plan, folders: Iterable[str]) -> dict[str, bytes]:
    """Refuses to replace a file that is not ours."""
    files = {name: text.encode() for folder in folders for name, text in _rendered(plan, folder)}
    for name in files:
        refuse_link_out(root, name)
        if (root / name).exists() and not _is_ours(root / name):
            raise BadInput(f"{root / name} was not written by unstale, which needs that name. Rename it.")
    return files


def present_exports(root: Path, folders: Iterable[str]) -> Iterator[str]:
    for folder in folders:
        endings = (
            [export.RULE_ENDINGS[RULES[folder]]]
            if folder in RULES
            else [f"/{export.SKILL}", f"/{export.REFERENCE}"]
        )
        for path in sorted(p for end in endings for p in (root / folder).glob(f"{export.PREFIX}*{end}")):
            if is_inside(root, path) and _is_ours(path):
                yield path.relative_to(root).as_posix()


def prune_skills(root: Path, folders: Iterable[str]) -> None:
    """A skill's own folders go once its files have, also if that was in a run that was cut short."""
    for folder in set(folders).intersection(SKILLS):
        for skill in (root / folder).glob(f"{export.PREFIX}*"):
            if is_inside(root, inner := (skill / export.REFERENCE).parent):
                remove_if_empty(inner)
                remove_if_empty(skill)


def _rendered(plan: Plan, folder: str) -> Iterator[tuple[str, str]]:
    """A rules file may be loaded on every edit, so it leaves out what the block has said."""
    uses = Counter(export.export_name(section.advice) for section in plan.sections)
    for section, shown in zip(plan.sections, plan.block.shown, strict=True):
        advice, said = section.advice, {statement.fact.id for statement in shown}
        name = export.export_name(advice, uses[export.export_name(advice)] > 1)
        rest = tuple(statement for statement in advice.statements if statement.fact.id not in said)
        if folder in RULES and rest:
            text = export.rules_file(replace(advice, statements=rest), RULES[folder], section.workspaces)
            yield f"{folder}/{name}{export.RULE_ENDINGS[RULES[folder]]}", text
        elif folder in SKILLS and advice.statements:
            files = export.skill_files(advice, name, section.workspaces)
            yield from ((f"{folder}/{name}/{file}", text) for file, text in files.items())


def _is_ours(path: Path) -> bool:
    return path.is_file() and export.STAMP.encode() in content_of(path)
