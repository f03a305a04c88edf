"""Puts a package's curated and mined facts together into the advice for one version."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from unstale.advise.window import Advice, statements
from unstale.base.text import quoted
from unstale.ecosystems.package import Package
from unstale.ecosystems.versions import order
from unstale.facts.fact import Fact
from unstale.facts.knowledge import Knowledge
from unstale.facts.mined import Mined, mined_facts
from unstale.ladder.dating import Between


def gather(
    knowledge: Knowledge,
    package: Package,
    version: str,
    boundary: str | None,
    mined: Mined | None,
    habits: bool = True,
    charged: Collection[str] = (),
) -> Advice:
    """A curated fact takes the place of its mined twin."""
    curated = knowledge.curated(package)
    found, imports = statements(curated, version, boundary, habits, charged), knowledge.imports(package)
    if mined:
        twins = [fact for fact in curated if fact.stance(version)]
        own = [fact for fact in mined_facts(package, mined) if not _has_twin(fact, twins)]
        older = {change.id for change in mined.changes if change.habit}
        for statement in statements(own, version, mined.boundary):
            if statement.fact.id not in older:
                found.append(statement)
            elif statement.fact.severity == "S1":
                found.append(replace(statement, in_window=False))
        imports += mined.imports
    caveats = []
    if mined and mined.is_cut:
        caveats.append(
            f"Changes up to {quoted(mined.boundary or '')} are missing: no earlier release installs."
        )
    if measured := [span.last for fact in curated for span in fact.holds]:
        newest = max(measured, key=lambda last: order(package.ecosystem, last))
        if order(package.ecosystem, version) > order(package.ecosystem, newest):
            caveats.append(f"Its curated facts were measured up to {newest}, and not on this version.")
    return Advice(package, version, boundary, tuple(found), imports, tuple(caveats))


def _has_twin(mined: Fact, curated: Iterable[Fact]) -> bool:
    """Whether a curated fact names the same symbol, and dates from within the mined fact's interval."""
    assert mined.when
    ecosystem, last = mined.package.ecosystem, order(mined.package.ecosystem, mined.when.first)
    for fact in curated:
        if fact.when and fact.names(mined.symbols[0]):
            day = order(ecosystem, fact.when.first)
            if day == last or (
                isinstance(mined.when, Between) and order(ecosystem, mined.when.before) < day < last
            ):
                return True
    return False
