"""A library's curated facts as the lab needs them: each with its claim, and with an exact date or none."""

import re
from collections.abc import Iterator

from msgspec import Struct

from unstale.base.errors import BadInput
from unstale.ecosystems.package import Package
from unstale.facts.corpus import Library
from unstale.facts.fact import Fact
from unstale.facts.knowledge import Knowledge
from unstale.ladder.dating import Exact


class Dated(Struct, frozen=True):
    fact: Fact
    release: str
    month: str


def dated(fact: Fact) -> Dated | None:
    is_dated = isinstance(fact.when, Exact) and fact.when.date
    return (
        Dated(fact, fact.when.first, fact.when.date[:7])
        if fact.when and fact.when.date and is_dated
        else None
    )


def libraries_of(knowledge: Knowledge, package: Package) -> list[Library]:
    """The user's own come first."""
    if not knowledge.curated(package):
        raise BadInput(
            f"The corpus has no confirmed facts about {package}. docs/facts.md says how to add some."
        )
    return knowledge.corpus.of(package)


def library_with(knowledge: Knowledge, package: Package, fact_id: str) -> Library:
    return next(library for library in libraries_of(knowledge, package) if fact_id in library.paths)


def newest_measured(knowledge: Knowledge, package: Package) -> str:
    library = libraries_of(knowledge, package)[0]
    lasts = (span.last for fact in knowledge.curated(package) for span in fact.holds)
    return max(lasts, key=library.ladder.key)


def release_before(knowledge: Knowledge, package: Package, version: str) -> str:
    ladder = knowledge.audited_ladder(package)
    assert ladder
    return ladder.releases[max(ladder.count_up_to(version) - 2, 0)].version


def curated_packages(knowledge: Knowledge) -> Iterator[Package]:
    packages = dict.fromkeys(library.package for library in knowledge.corpus.libraries)
    return (package for package in packages if knowledge.curated(package))


def api_names(fact: Fact) -> tuple[str, ...]:
    """The words of `api` that the new form has and the old one does not, less those that only lead to it."""
    words = re.findall(r"[A-Za-z_$][\w$]+(?![\w$]*\.[\w$])", fact.api)
    used, old = (set(re.findall(r"[\w$]+", code)) for code in (fact.current, fact.stale))
    return tuple(dict.fromkeys([word for word in words if word in used - old] or words))
