"""Sentences about runs. Each follows from the figures, and every output uses the same one."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from unstale.base.text import count, own_line, quoted
from unstale.lab.bench.figures import ArmFigures, Count, ratio_text
from unstale.lab.bench.records import Arm
from unstale.lab.subjects.subject import Identity
from unstale.models.measured import Boundary
from unstale.publish.index import Benchmark, Drawn, Finished, Running, Sat

HELP: dict[Arm, str] = {
    "BARE": "with no help",
    "PACK": "with the full pack",
    "PLACEBO": "with another library’s pack",
    "RULES": "with the short block",
    "CHECK": "with checks after each answer",
}
ADDS: dict[Arm, str] = {
    "BARE": "The task alone.",
    "PACK": "The full pack of corrections for the model’s window.",
    "PLACEBO": "The real pack, of about the same length, of a library that no task names.",
    "RULES": "The short block that `unstale sync` writes.",
    "CHECK": "Nothing up front. What `unstale check` and `explain` say of an answer goes back to the model.",
}
LIMIT = (
    "A result holds for its package, model and day, and covers dated changes in behaviour, not invariants "
    "or type-only changes. A difference between two runs is not an effect size."
)


class Caveat(Struct, frozen=True):
    name: str
    meaning: str


def knows(boundary: Boundary) -> str:
    """A model that knew all it was asked may know more."""
    return "knows up to" if boundary.unknown else "knows at least up to"


def out_of(found: Count) -> str:
    return f"{found.count} of {found.of}" if found.of else "no graded cells"


def subject_caveats(subject: Identity) -> list[Caveat]:
    meaning = "The subject is the model that wrote the facts and tasks."
    return [Caveat("self-test", meaning)] * subject.self_test


def battery_caveats(sat: Sat) -> list[Caveat]:
    meaning = "Git did not have it before its first answer. Its findings stand, and it has no predictions."
    subjects = dict.fromkeys(found for arm in sat.battery.arms for found in subject_caveats(arm.subject))
    return [*[Caveat("unregistered", meaning)] * (not sat.is_registered), *subjects]


def caveats(run: Benchmark) -> list[Caveat]:
    draw, found = run.draw, [] if isinstance(run, Drawn) else subject_caveats(run.registration.subject)
    if draw.pool.terms.side == "after-cutoff":
        meaning = "Its changes came out in or after the registered cutoff’s month. It is never merged with "
        found.append(Caveat("after-cutoff pool", f"{meaning}a run on earlier changes."))
    seated = sum(task.kind == "A" for task in run.gate.admitted) if run.gate else len(draw.seating.drawn)
    if seated < draw.seats:
        found.append(Caveat("short set", f"Only {seated} of its {draw.seats} seats could be filled."))
    return found


def status(run: Drawn | Running) -> str:
    if isinstance(run, Running):
        stored = f"{len(run.cells)} of {run.total} cells are stored"
        return f"In progress: {stored}. Nothing is computed until all are."
    gated = (
        f"the gate admitted {len(run.gate.admitted)} of {count(len(run.gate.tasks), 'task')}"
        if run.gate
        else "not gated"
    )
    return f"Drawn, and {gated}. It is not registered, and no model has been asked."


def headline(run: Finished) -> list[str]:
    """The first tries, then the rest. `CHECK` has `BARE`'s first prompt, so it is named only for the end."""
    registered, terms = run.registration, run.draw.pool.terms
    arms, model = [run.figures[arm] for arm in registered.arms], quoted(terms.model)
    tasks = count(sum(task.kind == "A" for task in run.gate.admitted), "task")
    each = {1: "", 2: ", each set twice"}.get(registered.draws, f", each set {registered.draws} times")
    about = f"On {tasks} about changes in {quoted(terms.package.name, 214)} {run.draw.version}{each}"
    if not any(own.class_a.first.of for own in arms):
        return [f"{about}, no cell of {model} could be graded, so there is no pass rate."]
    first: dict[Arm, Count] = {own.arm: own.class_a.first for own in arms if own.arm != "CHECK"}
    is_level = len(arms) > 1 and len({out_of(own.class_a.first) for own in arms}) == 1
    passes = f"{out_of(first['BARE'])} in every arm" if is_level else _by_arm(first)
    said = [f"{about}, {model}’s first try passed {passes}."]
    if first["BARE"].share == 1:
        said.append("It needed no help, so this run cannot show a gain from a correction.")
    if registered.retries and any(own.class_a.first != own.class_a.final for own in arms):
        final = _by_arm({own.arm: own.class_a.final for own in arms}, may_fold=True)
        said.append(f"After up to {counted(registered.retries, 'retry')} it passed {final}.")
    bare, helped = run.figures["BARE"], (own for own in arms if own.arm not in ("BARE", "PLACEBO"))
    if costs := [f"{times} {HELP[own.arm]}" for own in helped if (times := _times(own, bare))]:
        said.append(f"In characters, a task cost {_listed(costs)}.")
    if groups := sorted({name for own in arms for name in own.class_a.first.groups}):
        said.append(
            f"Some tasks share a check ({count(len(groups), 'group')}: {', '.join(map(quoted, groups))})."
        )
    return said


def comparison(own: ArmFigures, bare: ArmFigures) -> str:
    """How an arm did against `BARE`, in passes and in harm."""
    stage, when = ("final", "in the end") if own.arm == "CHECK" else ("first", "at the first try")
    mine, theirs, harm = (getattr(found, stage) for found in (own.class_a, bare.class_a, own.harm))
    if not (mine.of and theirs.of):
        return "It cannot be compared with no help, since one of the two has no graded cells."
    more = "A larger share" if mine.share > theirs.share else "A smaller share"
    often = "The same share" if mine.share == theirs.share else more
    harmed = f" It harmed {harm.count} of {count(harm.of, 'cell')} that needed no correction." * bool(harm.of)
    return f"{often} passed {when}: {out_of(mine)}, against {out_of(theirs)} with no help.{harmed}"


def break_even(own: ArmFigures, bare: ArmFigures, net: bool = False) -> str:
    ratio = own.net_break_even if net else own.break_even
    if not own.context_characters:
        return "nothing to earn back"
    if not (bare.retry_characters.cells and (own.retry_characters.cells or not net)):
        return "no graded cells"
    if ratio == "never":
        return "never: it saved no retries" if bare.retry_characters.sum else "never: no retries to save"
    return f"{ratio_text(ratio)} tasks"


def tally(verdicts: Iterable[str]) -> str:
    """Unresolved predictions are in no denominator."""
    found = Counter(verdicts)
    resolved, rest = found["held"] + found["failed"], found["unresolved"]
    if not resolved:
        return (
            f"No prediction is resolved; {rest} could not be decided."
            if rest
            else "No prediction was registered."
        )
    told = f"Of {count(resolved, 'resolved prediction')}, {found['held']} held and {found['failed']} failed."
    return told + f" Another {rest} could not be decided." * bool(rest)


def summary(run: Benchmark) -> str:
    """One run in a few sentences. It is no Markdown until `markup.markdown` has seen it."""
    labels = ", ".join(caveat.name for caveat in caveats(run))
    if not isinstance(run, Finished):
        terms = run.draw.pool.terms
        pair = f"{quoted(terms.model)} on {quoted(terms.package.name, 214)} {run.draw.version}"
        return f"{pair}{f' ({labels})' * bool(labels)}. {status(run)}"
    verdicts = tally(found.verdict for found in run.verdicts)
    when = f"Run on {run.start.seal.time[:10]}{f' ({labels})' * bool(labels)}."
    isolation = f"Isolation: {own_line(run.registration.subject.isolation, 200).rstrip('.')}."
    return " ".join([*headline(run), verdicts, when, isolation])


def counted(number: int, noun: str) -> str:
    """As `count`, also for library, battery, retry and miss."""
    if number == 1 or not noun.endswith(("ry", "ss")):
        return count(number, noun)
    return f"{number:,} {noun[:-1]}ies" if noun.endswith("ry") else f"{number:,} {noun}es"


def _by_arm(counts: dict[Arm, Count], may_fold: bool = False) -> str:
    """With `may_fold`, a result that three arms or more share is said once."""
    texts = {arm: out_of(found) for arm, found in counts.items()}
    usual, sharing = Counter(texts.values()).most_common(1)[0]
    is_folded = may_fold and sharing >= 3
    named = [f"{text} {HELP[arm]}" for arm, text in texts.items() if not (is_folded and text == usual)]
    return _listed([*named, *[f"{usual} in every {'other ' * bool(named)}arm"] * is_folded])


def _times(own: ArmFigures, bare: ArmFigures) -> str:
    mine, theirs = own.characters.mean, bare.characters.mean
    return f"{float(mine / theirs):,.1f} times as much" if mine and theirs else ""


def _listed(parts: Iterable[str]) -> str:
    *most, last = parts
    return f"{', '.join(most)} and {last}" if most else last
