"""A settled suspicion, or a curated fact, in the words that a finding uses."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from msgspec import Struct

from unstale.base.text import count, quoted
from unstale.check.finding import Cause
from unstale.facts.knowledge import Knowledge, memo_key
from unstale.ladder.dating import Between, Exact
from unstale.project.pins import Pin
from unstale.surface.change import ChangeKind
from unstale.surface.lookup import Index
from unstale.surface.subject import Subject

if TYPE_CHECKING:
    from unstale.facts.fact import Fact

Question = tuple[Subject, ChangeKind]

_UNDATED_SECONDS = 7 * 24 * 3600
_VERBS = {
    "removed": "was removed",
    "deprecated": "was deprecated",
    "now-throws": "became a stub that throws",
    "now-async": "became asynchronous",
    "now-sync": "stopped being asynchronous",
    "added": "was added",
}


class Verdict(Struct, frozen=True, omit_defaults=True):
    kind: ChangeKind | None = None
    """None where nothing is wrong, or nothing can be told."""
    when: Exact | Between | None = None
    replacement: Subject | None = None
    note: str = ""
    proven: bool = False
    """Whether the replacement is the very same object."""
    nearest: tuple[Subject, ...] = ()
    releases: int = 0
    """For an undated one, how many other releases were tried."""
    ran: bool = True
    by_typings: bool = False
    """Whether only an `@types` package shows it, of which the project may have another release."""
    in_a_subclass: bool = False
    namesake: str | None = None


def verdicts(
    knowledge: Knowledge,
    pin: Pin,
    index: Index,
    questions: Collection[Question],
    faint: Collection[Subject] = (),
) -> dict[Question, Verdict]:
    """Cached where possible. What was found with no sandbox, or only the rungs at hand, is kept apart.

    A `faint` subject is not worth starting a package for in an offline check, and may get no verdict.
    """
    memo, found, keys = knowledge.memo(), {}, {}
    about = (pin.package, pin.version, pin.registry, knowledge.corpus.stamp(pin.package))
    for question in questions:
        keys[question] = (
            (full := memo_key("verdict", about, question, question[0] in faint)),
            f"{full} offline",
        )
        for key in keys[question][: 1 + knowledge.offline]:
            # A later release may yet add what no release has today.
            if (kept := memo.get(key, Verdict)) and (kept.when or memo.get(key, Verdict, _UNDATED_SECONDS)):
                found[question] = kept
                break
    missing = [question for question in questions if question not in found]
    if knowledge.offline and any(subject in faint for subject, _ in missing):
        missing = missing if knowledge.stored(pin.package) else [q for q in missing if q[0] not in faint]
    if missing:
        from unstale.check.verdicts import settle

        settled, is_weak = settle(knowledge, pin, index, missing, faint), knowledge.only_reads(pin.package)
        for question, verdict in settled.items():
            memo.put(
                keys[question][is_weak or (knowledge.offline and not isinstance(verdict.when, Exact))],
                verdict,
            )
            found[question] = verdict
    return found


def mined_cause(pin: Pin, subject: Subject, verdict: Verdict) -> Cause:
    from unstale.facts.mined import title

    package, when, replacement = pin.package, verdict.when, verdict.replacement
    name, pinned = title(package, subject, replacement), f"{package.name} {pin.version}"
    if package.ecosystem == "npm" and not subject.owner and subject.names not in ((), ("default",)):
        name = f"the export {name}"
    name = name[0].upper() + name[1:]
    if when:
        release = f"in {package.name} {when}" if isinstance(when, Exact) else f"{when} of {package.name}"
        here = "" if when.first == pin.version else f"; this project has {pin.version}"
        sentences = [f"{name} {_VERBS[verdict.kind or 'removed']} {release}{here}."]
    elif verdict.kind == "removed":
        elsewhere = f", nor in {count(verdict.releases, 'other release')} tried" if verdict.releases else ""
        sentences = [f"{name} is not in {pinned}{elsewhere}."]
    else:
        sentences = [
            f"{name} is {'deprecated' if verdict.kind == 'deprecated' else 'a stub that throws'} in {pinned}."
        ]
    if verdict.kind == "now-async":
        sentences.append("Its result has to be awaited.")
    if replacement:
        sentences.append(f"Its replacement is {title(package, replacement, subject)}.")
    elif verdict.note:
        sentences.append(f"The package says {quoted(verdict.note)}.")
    elif verdict.namesake:
        sentences.append(f"{quoted(verdict.namesake)} exports that name.")
    elif verdict.nearest:
        sentences.append(
            f"The nearest real names: {', '.join(quoted(near.leaf) for near in verdict.nearest)}."
        )
    return Cause(
        package=package,
        version=pin.version,
        symbol=subject.code(package.ecosystem),
        kind=_kind(subject, verdict),
        when=when,
        message=" ".join(sentences),
        replacement=_replacement(pin, subject, replacement),
    )


def curated_cause(pin: Pin, fact: "Fact") -> Cause:
    since = f"Since {pin.package.name} {fact.when.first}: " if fact.when else ""
    return Cause(
        package=pin.package,
        version=pin.version,
        symbol=fact.api,
        kind=fact.kind,
        when=fact.when,
        message=since + fact.says,
        replacement=fact.current,
        fact=fact.id,
    )


def _kind(subject: Subject, verdict: Verdict) -> str:
    if verdict.kind == "removed" and not verdict.when:
        return "unknown"
    if (
        verdict.kind == "removed"
        and verdict.replacement
        and subject.names
        and verdict.replacement.names == subject.names
    ):
        return "removed" if subject.keyword else "moved"
    return "behavior-changed" if verdict.kind in ("now-async", "now-sync") else verdict.kind or ""


def _replacement(pin: Pin, subject: Subject, replacement: Subject | None) -> str | None:
    if not replacement:
        return None
    is_elsewhere = (
        pin.package.ecosystem == "npm" and replacement.names and replacement.module != subject.module
    )
    return replacement.code(pin.package.ecosystem) + (f" from {replacement.module}" if is_elsewhere else "")
