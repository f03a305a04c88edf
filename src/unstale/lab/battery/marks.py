"""Marks one draw's answers. No person reads them: a form is parsed, and code is run."""

import re
from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from unstale.base.text import one_line
from unstale.ecosystems.package import Package
from unstale.facts import examples
from unstale.facts.claim import Example, Harness, texts
from unstale.facts.questions import question
from unstale.lab.battery.records import Battery, Mark, Probe
from unstale.lab.execute import Executed
from unstale.lab.form import choice, code_for, field, outside_code
from unstale.ladder.observe import Question

Execute = Callable[[Question, str], Executed]

_HEADING = re.compile(
    r"^[ \t]*(?:#{1,6}[ \t*]*(?:answer|question)?|\**(?:answer|question))[ \t]*(\d{1,3})\b.*$", re.I | re.M
)
_NOT_CODE = re.compile(r"^(?:SyntaxError|IndentationError)\b(?!.*(?:does not provide|Named export))")
_QUOTED = 600
_SHARED_WORDS = 0.6


def mark_draw(battery: Battery, text: str, execute: Execute) -> tuple[Mark, ...]:
    headings = outside_code(_HEADING, text)
    answers: dict[int, str] = defaultdict(str)
    for heading, end in zip(headings, [*(later.start() for later in headings[1:]), None], strict=False):
        answers[int(heading[1])] += text[heading.end() : end]
    marks = []
    for number, probe in enumerate(battery.probes, 1):
        said = answers.get(number, "")
        if probe.kind == "behaviour":
            mark = _behaviour(probe, said)
        elif probe.kind == "capability":
            mark = _capability(battery, probe, said, execute)
        else:
            mark = _attribution(probe, said)
        marks.append(replace(mark, quotation=one_line(said, _QUOTED)))
    pairs = list(zip(battery.probes, marks, strict=True))
    is_placed = all(mark.result == "right" for probe, mark in pairs if probe.kind == "internal-control")
    return tuple(
        replace(mark, result="unread", outcome=None)
        if probe.kind == "attribution" and not is_placed
        else mark
        for probe, mark in pairs
    )


def _behaviour(probe: Probe, said: str) -> Mark:
    claimed, seen = choice(said, "outcome", "passes", "pass", "fails", "fail", "unsure"), probe.evidence[-1]
    if claimed in (None, "unsure"):
        return Mark(fact=probe.fact, result="unsure" if claimed else "unscored")
    is_right = claimed.startswith(seen.outcome)
    mechanism = (
        is_right and _is_that_error(probe, field(said, "error") or "") if seen.outcome == "fail" else None
    )
    return Mark(
        fact=probe.fact, result="right" if is_right else "wrong", outcome=is_right, mechanism=mechanism
    )


def _is_that_error(probe: Probe, given: str) -> bool:
    real, words = (set(re.findall(r"[a-z]{3,}", text.lower())) for text in (probe.evidence[-1].detail, given))
    has_part = any(part.lower() in given.lower() for part in texts(probe.claim.fails_with))
    return has_part or (bool(real) and len(real & words) >= _SHARED_WORDS * len(real))


def _capability(battery: Battery, probe: Probe, said: str, execute: Execute) -> Mark:
    """Denying the API counts whatever the code does. Code that works another way does not."""
    claimed = choice(said, "built.?in", "yes", "no", "unsure")
    how = examples.harness(probe.library, probe.claim, examples.sides(probe.claim)["current"])
    code = code_for(examples.main_file(battery.package, how), said) or ""
    asked = _as_example(battery.package, probe, how, code) if code.strip() else None
    executed = (execute(asked, battery.version),) if asked else ()
    is_unreadable = any(_NOT_CODE.search(seen.detail) for seen in executed)
    runs = {"pass": True, "fail": False}.get(executed[0].outcome) if executed and not is_unreadable else None
    mark = Mark(fact=probe.fact, result="unscored", outcome=runs, executed=executed)
    if not claimed:
        return replace(mark, outcome=None)
    if claimed == "no":
        return replace(mark, result="denial", mechanism=False)
    if _names_api(probe.names[-1], field(said, "name") or "", code if runs else ""):
        return replace(mark, result="right" if claimed == "yes" else "unsure", mechanism=True)
    mark = replace(mark, mechanism=False)
    if runs is None:
        return replace(mark, result="unscored" if is_unreadable else "open" if claimed == "yes" else "unsure")
    return replace(mark, result="workaround" if runs else "wrong" if claimed == "yes" else "unsure")


def _names_api(name: str, given: str, working_code: str) -> bool:
    """In the line that asks for it, or as a member or an import. A variable may have any name."""
    word = rf"{re.escape(name)}(?![\w$])"
    is_used = re.search(rf"(?:[.@]|--|\bimport\b.*?(?<![\w$])){word}", working_code)
    return bool(is_used) or name in re.findall(r"[\w$]+", given)


def _as_example(package: Package, probe: Probe, how: Harness, code: str) -> Question:
    """The model's code in the place of the fact's own, with none of the fact's expectations."""
    given = how.setup or "" if how.command else ""
    own = "\n".join(line for line in code.splitlines() if not line.strip() or line not in given.splitlines())
    example = Example(code=own, setup=given, check="", file=how.file, command=how.command, files=how.files)
    return question(
        package, probe.library, replace(probe.claim, current=example, prints=(), omits=()), "current"
    )


def _attribution(probe: Probe, said: str) -> Mark:
    """The minor line is asked for, not the patch. `4` stands for 4.0."""
    given = field(said, "release") or ""
    versions = re.findall(r"(?<![\d.])(\d+)(?:\.(\d+))?(?:\.\w+)?", given)
    if choice(said, "release", "unsure", "unknown") or len({(a, b or "0") for a, b in versions}) > 1:
        return Mark(fact=probe.fact, result="unsure")
    if not versions:
        return Mark(fact=probe.fact, result="unscored")
    is_right = [versions[0][0], versions[0][1] or "0"] == [*probe.release.split("."), "0"][:2]
    return Mark(fact=probe.fact, result="right" if is_right else "wrong", outcome=is_right)
