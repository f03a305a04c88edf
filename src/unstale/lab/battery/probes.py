"""Turns chosen facts into probes. A fact gets one, since a second question about it would give it away."""

import re
from collections import Counter
from collections.abc import Sequence

from unstale.base.digest import digest
from unstale.base.errors import BadInput, Refused
from unstale.base.text import is_distinctive
from unstale.ecosystems.package import Package
from unstale.ecosystems.versions import numbers, order
from unstale.facts import examples
from unstale.facts.knowledge import Knowledge
from unstale.facts.questions import question
from unstale.lab.battery import wording
from unstale.lab.battery.records import Probe, ProbeKind
from unstale.lab.execute import Executed, execute
from unstale.lab.libraries import Dated, api_names, dated, library_with, release_before
from unstale.ladder.observe import Observer

MOST_PROBES = 80
_PLACED_A_RELEASE = 2


class ProbeMaker:
    def __init__(self, knowledge: Knowledge, package: Package, version: str) -> None:
        self._knowledge, self._package, self._version = knowledge, package, version
        self._observer = Observer(knowledge.rig())
        facts = (
            f for f in knowledge.curated(package) if f.evidence == "executed" and f.stance(version) == "holds"
        )
        usable = sorted(filter(None, map(dated, facts)), key=lambda found: digest(found.fact.id))
        self._usable = {found.fact.id: found for found in usable}
        self.notes: list[str] = []

    def make(self, chosen: Sequence[str], low: str | None, internal: str | None) -> list[Probe]:
        """With no facts chosen, all from `low` up. The rest of the span is asked about by attribution."""
        picked = [self._named(fact_id) for fact_id in dict.fromkeys(chosen)]
        low = low or min((found.release for found in picked), key=self._key, default=None)
        if not low:
            raise BadInput("Choose the facts with --fact, or the first release of their span with --from.")
        span = [found for found in self._usable.values() if self._key(found.release) >= self._key(low)]
        picked = picked or _less_one_a_release(span)
        if not 0 < len(picked) <= MOST_PROBES:
            raise Refused(
                f"A battery has 1 to {MOST_PROBES} facts, and {len(picked)} were found. Change the span."
            )
        made = self._knowledge.rig().each(self._probe, picked, "running the probes")
        probes = self._without_leaks([probe for probe in made if probe])
        if not probes or (chosen and len(probes) < len(picked)):
            raise Refused(" ".join(self.notes))
        return probes + self._about_releases(span, probes, low, internal)

    def _named(self, fact_id: str) -> Dated:
        if fact_id not in self._usable:
            raise BadInput(
                f"{self._package} has no fact {fact_id!r} that is executed, exactly dated, "
                f"and true of {self._version}."
            )
        return self._usable[fact_id]

    def _key(self, version: str) -> tuple[object]:
        return (order(self._package.ecosystem, version),)

    def _probe(self, found: Dated) -> Probe | None:
        """Of two examples that both flip, either may be shown, so that `fails` is not always the answer."""
        fact = found.fact
        library = library_with(self._knowledge, self._package, fact.id)
        claim, before = library.claim(fact.id), release_before(self._knowledge, self._package, found.release)
        sides = (
            ["current"]
            if fact.kind == "added"
            else sorted(examples.sides(claim), key=lambda s: digest(fact.id, s))
        )
        for side, example in (
            (s, e) for name in sides for s, e in examples.sides(claim).items() if s == name
        ):
            asked = question(self._package, library.settings, claim, side)
            evidence = tuple(execute(self._observer, asked, version) for version in (before, self._version))
            if {seen.outcome for seen in evidence} == {"pass", "fail"}:
                how = examples.harness(library.settings, claim, example)
                if fact.kind == "added":
                    return self._record(
                        found, "capability", wording.capability(fact, claim, how, api_names(fact)), evidence
                    )
                return self._record(
                    found, "behaviour", wording.behaviour(fact, claim, example, how), evidence
                )
        self.notes.append(
            f"{fact.id} is left out: no example of it differs between {before} and {self._version}."
        )
        return None

    def _without_leaks(self, probes: list[Probe]) -> list[Probe]:
        kept = []
        for probe in probes:
            if leak := next((other for other in probes if _gives_away(other.question, probe.names)), None):
                self.notes.append(f"{probe.fact} is left out: the probe for {leak.fact} names its API.")
            else:
                kept.append(probe)
        return kept

    def _about_releases(
        self, span: list[Dated], probes: list[Probe], low: str, internal: str | None
    ) -> list[Probe]:
        asked = {name for p in probes for name in self._usable[p.fact].fact.symbols if is_distinctive(name)}

        def is_apart(found: Dated) -> bool:
            is_asked = any(probe.fact == found.fact.id for probe in probes) or asked & set(found.fact.symbols)
            return not is_asked and not any(_gives_away(found.fact.says, probe.names) for probe in probes)

        older = [found for found in self._usable.values() if self._key(found.release) < self._key(low)]
        control = (
            self._named(internal) if internal else max(filter(is_apart, older), key=self._fame, default=None)
        )
        if control and control not in older:
            raise BadInput(f"The internal control must be older than the span, and {internal} is not.")
        if not control:
            self.notes.append(
                "No fact below the span can be the internal control, so none is asked about releases."
            )
            return []
        placed: Counter[str] = Counter()
        chosen: list[tuple[Dated, ProbeKind]] = [(control, "internal-control")]
        for found in sorted(filter(is_apart, span), key=lambda found: -found.fact.weight):
            placed[found.release] += 1
            chosen += [(found, "attribution")] if placed[found.release] <= _PLACED_A_RELEASE else []
        chosen.sort(key=lambda pair: digest(pair[0].fact.id))
        return [self._record(found, kind, wording.attribution(found.fact), ()) for found, kind in chosen]

    def _fame(self, found: Dated) -> tuple[object, ...]:
        is_major = not any(numbers(self._package.ecosystem, found.release)[1:])
        return is_major, found.fact.weight, found.fact.severity == "S1"

    def _record(self, found: Dated, kind: ProbeKind, text: str, evidence: tuple[Executed, ...]) -> Probe:
        fact = found.fact
        library = library_with(self._knowledge, self._package, fact.id)
        return Probe(
            fact=fact.id,
            kind=kind,
            severity=fact.severity,
            release=found.release,
            month=found.month,
            before=release_before(self._knowledge, self._package, found.release),
            question=text,
            names=api_names(fact) if kind == "capability" else (),
            evidence=evidence,
            claim=library.claim(fact.id),
            library=library.settings,
        )


def _gives_away(text: str, names: Sequence[str]) -> bool:
    code = " ".join(re.findall(r"```.*?```|`[^`]*`", text, re.DOTALL))
    return bool(names) and all(re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", code) for name in names)


def _less_one_a_release(span: list[Dated]) -> list[Dated]:
    """A release with several facts keeps its most central one back, for attribution."""
    sizes = Counter(found.release for found in span)
    kept_back = {found.release: found for found in sorted(span, key=lambda found: found.fact.weight)}
    return [found for found in span if sizes[found.release] == 1 or kept_back[found.release] is not found]
