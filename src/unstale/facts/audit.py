"""Runs a library's examples along its ladder, and records the facts that they confirm."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

from msgspec import Struct

from unstale.base.errors import SETBACK, BadInput
from unstale.base.files import pretty_json, write_atomically
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Ladder
from unstale.facts import examples, lint
from unstale.facts.claim import Claim, texts
from unstale.facts.corpus import Library
from unstale.facts.curated import proof_digest
from unstale.facts.measured import Measured, Measurement, Stretch
from unstale.facts.questions import question
from unstale.facts.verdict import Verdict, judge
from unstale.ladder.dating import Method
from unstale.ladder.measure import measure
from unstale.ladder.observe import Observation
from unstale.ladder.outcome import NOT_PRINTED, PRINTED
from unstale.ladder.profile import Profile
from unstale.ladder.rig import Rig


class Audited(Struct, frozen=True):
    package: Package
    id: str
    verdict: Verdict
    claimed: str | None = None
    measurement: Measurement | None = None


def audit(rig: Rig, library: Library, fact_ids: Sequence[str], method: Method) -> list[Audited]:
    package, settings = library.package, library.settings
    faults = {fact_id: lint.problems(library, fact_id) for fact_id in fact_ids}
    claims = {fact_id: library.claim(fact_id) for fact_id in fact_ids if not faults[fact_id]}
    asked = {
        (fact_id, side): (
            question(package, settings, claim, side),
            rig.ladder(package).between(claim.applies_from or settings.first, claim.until or settings.last),
        )
        for fact_id, claim in claims.items()
        for side in examples.sides(claim)
    }
    profiles = dict(zip(asked, measure(rig, list(asked.values()), method), strict=True))
    results = []
    for fact_id in fact_ids:
        if claim := claims.get(fact_id):
            own = {side: profiles[fact_id, side] for side in examples.sides(claim)}
            verdict = _despite_setbacks(library, fact_id, judge(claim, own), own)
            results.append(
                Audited(package, fact_id, verdict, claim.since, _measurement(library, claim, own, verdict))
            )
        else:
            results.append(Audited(package, fact_id, Verdict("invalid", "; ".join(faults[fact_id]))))
    return results


def record(library: Library, ladder: Ladder, results: Sequence[Audited]) -> None:
    """A refused fact loses its measurement. One that this machine could not measure keeps it."""
    try:
        earlier = library.measured.facts
    except BadInput:  # Damaged, by a merge for one. It can be written anew only if every fact was run.
        if {result.id for result in results} != set(library.paths):
            raise
        earlier = {}
    facts = {fact_id: measurement for fact_id, measurement in earlier.items() if fact_id in library.paths}
    for result in results:
        if result.verdict.name == "confirmed" and result.measurement:
            facts[result.id] = result.measurement
        elif result.verdict.name not in ("unmeasured", "invalid"):
            facts.pop(result.id, None)
    measured = Measured(
        releases={release.version: release.date for release in ladder.releases},
        yanked=tuple(release.version for release in ladder.releases if release.yanked),
        facts=facts,
    )
    write_atomically(library.measured_path, pretty_json(measured))


def _despite_setbacks(
    library: Library, fact_id: str, verdict: Verdict, profiles: dict[examples.Side, Profile]
) -> Verdict:
    """A download that failed today is no ground to refuse a fact, or to weaken what is recorded of it."""
    observations = (seen for profile in profiles.values() for seen in profile.observations)
    missed = next((seen for seen in observations if SETBACK in seen.detail), None)
    if not missed or (verdict.name == "confirmed" and not _is_recorded(library, fact_id)):
        return verdict
    return Verdict("unmeasured", f"{missed.version} could not be measured: {missed.detail}")


def _is_recorded(library: Library, fact_id: str) -> bool:
    with suppress(BadInput):
        return fact_id in library.measured.facts
    return False


def _measurement(
    library: Library, claim: Claim, profiles: dict[examples.Side, Profile], verdict: Verdict
) -> Measurement:
    dating = profiles[examples.dating_side(claim)]
    beside_flip = (seen for flip in dating.flips for seen in (flip.before, flip.after))
    return Measurement(
        proves=proof_digest(library, claim),
        method=dating.method,
        rungs=len(dating.measured),
        when=verdict.when,
        error=next((_error(claim, seen) for seen in beside_flip if seen.outcome == "fail"), ""),
        stale=_stretches(profiles["stale"]) if "stale" in profiles else (),
        current=_stretches(profiles["current"]),
    )


def _error(claim: Claim, seen: Observation) -> str:
    """The claimed words, where the line picked from the output lacks them: a usage text's end, say."""
    claimed = texts(claim.fails_with)
    is_astray = seen.claimed and len(claimed) == 1 and claimed[0] not in seen.detail
    return claimed[0] if is_astray and not seen.detail.startswith((PRINTED, NOT_PRINTED)) else seen.detail


def _stretches(profile: Profile) -> tuple[Stretch, ...]:
    groups = ((outcome, list(seen)) for outcome, seen in groupby(profile.observations, lambda o: o.outcome))
    return tuple(Stretch(seen[0].version, seen[-1].version, outcome) for outcome, seen in groups)
