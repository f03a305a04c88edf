"""What can be checked in a fact's file without running anything."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from unstale.base.errors import BadInput
from unstale.ecosystems.companions import parse_companion
from unstale.ecosystems.versions import order
from unstale.facts import examples
from unstale.facts.claim import Claim, texts
from unstale.facts.corpus import Library
from unstale.facts.curated import detect_rule, proof_digest
from unstale.facts.fact import BREAKS
from unstale.facts.questions import question
from unstale.syntax.reference import Reference
from unstale.syntax.references import references
from unstale.syntax.rules import Match, Rule, is_code, matches

FACT_ID = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
PLACEHOLDER = "TODO"
_COMMAND = "the command"
_LONGEST = {"api": 80, "says": 280, "says_before": 280, "gist": 70}


def problems(library: Library, fact_id: str) -> list[str]:
    """Faults that make the file unfit to audit."""
    found = (
        [] if FACT_ID.fullmatch(fact_id) else ["the file's name must be lower-case words joined by hyphens"]
    )
    try:
        claim = library.claim(fact_id)
        for check in (_keys, _wording, _versions, _examples, detect_problems):
            found += check(library, claim)
    except BadInput as error:
        found.append(str(error).rstrip("."))
    return found


def is_measured(library: Library, fact_id: str) -> bool:
    measurement = library.measured.facts.get(fact_id)
    return measurement is not None and measurement.proves == proof_digest(library, library.claim(fact_id))


def _keys(library: Library, claim: Claim) -> Iterator[str]:
    kind, sides = claim.kind, examples.sides(claim)
    if (claim.since is None) != (kind == "invariant"):
        yield "an invariant has no `since`" if claim.since else f"a fact of kind {kind} needs `since`"
    if claim.stale is None and kind in (*BREAKS, "deprecated"):
        yield f"a fact of kind {kind} needs a `stale` example"
    elif (
        examples.dating_side(claim) == "stale"
        and kind != "deprecated"
        and not all(texts(claim.fails_with) or [""])
    ):
        yield "`fails_with` is needed, so that another failure cannot pass for this one"
    if kind == "deprecated" and not claim.warns_with and not examples.harness(library.settings, claim).typed:
        yield "a deprecation needs `warns_with`, or `typed = true` if only its declaration is marked"
    how = examples.harness(library.settings, claim, sides[examples.dating_side(claim)])
    if kind == "behavior-changed" and not (how.check or how.prints or how.omits):
        yield "changed behaviour needs an assertion on the result: `check`, `prints` or `omits`"
    if not any(source.strip() for source in claim.sources):
        yield "`sources` needs at least one page or file that says so"


def _wording(library: Library, claim: Claim) -> Iterator[str]:
    for key, longest in _LONGEST.items():
        text: str = getattr(claim, key)
        if PLACEHOLDER in text or (key in ("api", "says") and not text.strip()):
            yield f"`{key}` is still to be written"
        if len(text) > longest or "\n" in text.strip():
            yield f"`{key}` must be one line of at most {longest} characters"
        if key != "api" and (text.count("`") % 2 or re.search(r"(?<!\w)@|<", re.sub("`[^`]*`", "", text))):
            yield f"`{key}` must keep `@` and `<` in closed backticks, or they read as an import or a tag"
    if any(PLACEHOLDER in source for source in claim.sources):
        yield "`sources` is still to be written"


def _versions(library: Library, claim: Claim) -> Iterator[str]:
    if claim.since == PLACEHOLDER:
        yield "`since` is still to be written: `unstale bisect` finds it"
        return
    given = [version for version in (claim.applies_from, claim.since, claim.until) if version]
    if any(
        low > high for low, high in pairwise(order(library.package.ecosystem, version) for version in given)
    ):
        yield "`applies_from`, `since` and `until` must be in version order"


def _examples(library: Library, claim: Claim) -> Iterator[str]:
    package, settings = library.package, library.settings
    asked = {side: question(package, settings, claim, side) for side in examples.sides(claim)}
    for side, one in asked.items():
        for spec in one.companions("1.0.0"):
            parse_companion(package.ecosystem, spec, "1.0.0")
        if (text := examples.shown(package, settings, claim, side)) in ("", PLACEHOLDER):
            yield f"`{side}` is still to be written" if text else f"`{side}` is empty"
    if "stale" in asked and asked["stale"].snippet == asked["current"].snippet:
        yield "`stale` and `current` are the same"


def detect_problems(library: Library, claim: Claim) -> Iterator[str]:
    if not (rule := detect_rule(library, claim)):
        return
    if sum(map(bool, (rule.chain, rule.rule, rule.regex))) != 1:
        yield "`detect` needs exactly one of `chain`, `rule` and `regex`"
        return
    found, fixed, written = {}, {}, {}
    for side, example in examples.sides(claim).items():
        how = examples.harness(library.settings, claim, example)
        files = {
            examples.main_file(library.package, how): examples.joined(how.setup, example.code),
            **example.files,
        }
        files |= {_COMMAND: example.command} if example.command and rule.regex else {}
        matched = {
            name: matches(rule, name, text, _references(rule, name, text)) if _reads(rule, name) else []
            for name, text in files.items()
        }
        found[side], written[side] = any(matched.values()), files
        fixed[side] = {name: _rewritten(text, matched[name]) for name, text in files.items()}
    if not found.get("stale"):
        is_read = not written.get("stale") or any(_reads(rule, name) for name in written["stale"])
        why = "" if is_read else f", as it does not read {', '.join(written['stale'])}: see `detect.files`"
        yield f"`detect` does not flag the `stale` example{why}"
    elif rule.fix is not None and fixed["stale"] != written["current"]:
        yield "`detect.fix` does not turn `stale` into `current`, so no run has proven it"
    if found["current"]:
        yield "`detect` flags the `current` example"


def _reads(rule: Rule, name: str) -> bool:
    """Whether `check` would apply the rule to such a file. A command may be written in any."""
    if name == _COMMAND:
        return True
    return rule.names_file(name) if rule.files else is_code(name)


def _references(rule: Rule, name: str, text: str) -> Sequence[Reference]:
    return references(name, text, lambda module: True).references if rule.chain and is_code(name) else ()


def _rewritten(text: str, found: Sequence[Match]) -> str:
    for match in sorted(found, key=lambda match: -match.start):
        text = text[: match.start] + (match.fixed or "") + text[match.end :]
    return text
