"""A corpus's libraries as the index holds them. All that compares versions is decided here."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from unstale.advise.measured import start_for
from unstale.advise.window import Start
from unstale.base.errors import BadInput
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Ladder, Release
from unstale.facts import examples
from unstale.facts.corpus import Library
from unstale.facts.fact import Fact
from unstale.facts.knowledge import Knowledge
from unstale.lab.libraries import libraries_of, library_with, newest_measured
from unstale.models.measured import Summary
from unstale.publish.index import Entry, Known, Shelf, Sight

_LETTERS = {"holds": "h", "lacks": "l", None: "-"}
_BEFORE_ANY_RELEASE = "0000-01-01"


def starts_of(models: Sequence[Known], summary: Summary) -> dict[str, Start]:
    """A model with no cutoff gets no estimate: `sync`'s default would depend on the day of the build."""
    starts = {m.name: start_for({m.name: m.cutoff.month if m.cutoff else None}, summary) for m in models}
    return {
        name: replace(start, since=_BEFORE_ANY_RELEASE) if start.basis == "default" else start
        for name, start in starts.items()
    }


def shelf_of(knowledge: Knowledge, package: Package, starts: Mapping[str, Start]) -> Shelf:
    libraries = libraries_of(knowledge, package)
    ladder = Ladder.of(
        package, {r.version: r for library in libraries for r in library.ladder.releases}.values()
    )
    facts = sorted(knowledge.curated(package), key=lambda fact: fact.id)
    homes = [library_with(knowledge, package, fact.id) for fact in facts]
    measurements = [home.measured.facts[fact.id] for fact, home in zip(facts, homes, strict=True)]
    firsts = (stretch.first for found in measurements for stretch in (*found.stale, *found.current))
    releases = ladder.between(min(firsts, key=ladder.key), None).releases
    if not releases:
        raise BadInput(f"{homes[0].measured_path} lists no measured release. Run `unstale audit --write`.")
    return Shelf(
        package=package,
        version=newest_measured(knowledge, package),
        is_own=not libraries[0].is_shipped,
        releases=releases,
        facts=tuple(_entry(home, fact, releases) for fact, home in zip(facts, homes, strict=True)),
        sights=tuple(_sights(ladder, facts, starts)),
    )


def _entry(library: Library, fact: Fact, releases: Sequence[Release]) -> Entry:
    claim = library.claim(fact.id)
    checks = (examples.harness(library.settings, claim, e).check for e in examples.sides(claim).values())
    return Entry(
        fact=fact,
        measurement=library.measured.facts[fact.id],
        shipped=claim.shipped,
        checks=tuple(dict.fromkeys(filter(None, checks))),
        stances="".join(_LETTERS[fact.stance(release.version)] for release in releases),
    )


def _sights(ladder: Ladder, facts: Sequence[Fact], starts: Mapping[str, Start]) -> Iterator[Sight]:
    name, is_dated = str(ladder.package), any(release.date for release in ladder.releases)
    for model, start in starts.items():
        known = start.known.get(name)
        if known or (is_dated and start.basis != "default"):
            boundary, charged = start.boundary(ladder), start.charged.get(name, ())
            ages = ((_age(ladder, fact, boundary), fact.id in charged) for fact in facts)
            letters = (age.upper() if is_charged else age for age, is_charged in ages)
            used = known if known and known.release == boundary else None
            yield Sight(
                model=model,
                boundary=boundary,
                measured=bool(used),
                at_least=bool(used and used.at_least),
                facts="".join(letters),
            )


def _age(ladder: Ladder, fact: Fact, boundary: str | None) -> str:
    if not fact.when:
        return "i"
    return "k" if boundary and ladder.key(fact.when.first) <= ladder.key(boundary) else "n"
