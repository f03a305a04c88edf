"""How many curated facts could be found from exports alone, by the shipped histories. It runs no release."""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from unstale.base.text import is_distinctive
from unstale.facts.corpus import Corpus, Library
from unstale.facts.curated import curated_facts
from unstale.facts.fact import Fact
from unstale.surface.confirm import Confirmed, confirm
from unstale.surface.diff import nominate
from unstale.surface.history import StoredSource, load_history
from unstale.surface.subject import Subject

COLUMNS = ("Facts", "No history", "Shares a word", "Has a twin", "Has none")


def alike(library: Library) -> Iterator[tuple[Fact, list[Confirmed] | None]]:
    """Each fact, with its release's changes that share a word with it. None where there is no history.

    Every difference counts, however obscure: `sync` would drop most of them. The direction must agree,
    since a new name does not show that an old one broke.
    """
    facts, _ = curated_facts(library)
    if not library.history_path.exists():
        yield from ((fact, None) for fact in facts)
        return
    source = StoredSource(library.package, load_history(library.history_path))
    versions, key = [release.version for release in source.at_hand().releases], source.ladder.key

    @cache
    def differences(low: str, high: str) -> list[Subject]:
        return list(nominate(source.index(low), source.index(high)))

    for fact in facts:
        if not fact.when:
            yield fact, []
        elif 0 < (below := sum(key(version) < key(fact.when.first) for version in versions)) < len(versions):
            step, words = versions[below - 1 : below + 1], words_of(fact)
            found = confirm(source, [one for one in differences(*step) if one.leaf in words], *step)
            yield fact, [change for change in found if (change.kind == "added") == (fact.kind == "added")]
        else:
            yield fact, None


def words_of(fact: Fact) -> set[str]:
    """Its names, and every word of the example that dates it."""
    example = fact.current if fact.kind == "added" else fact.stale or fact.current
    text = " ".join((fact.api, *fact.symbols, fact.setup, example))
    return {*re.findall(r"[\w$]+", text), *re.findall(r"[\w$-]+", text)}


def is_twin(subject: Subject, fact: Fact) -> bool:
    """A plain word must be in the right place: `numpy.char.array` is not the example's `np.array`."""
    is_python = fact.package.ecosystem == "pypi"
    place = subject.module.split(".")[1:] if is_python else []
    place += [subject.owner] if subject.owner and (subject.keyword or is_python) else []
    return is_distinctive(subject.leaf) or words_of(fact).issuperset(place)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, help="a folder to read in place of the shipped one")
    parser.add_argument("--pairs", action="store_true", help="list each fact that shares a word")
    args = parser.parse_args()
    rows: dict[str, Counter[str]] = {}
    for library in (Corpus([args.corpus], shipped=False) if args.corpus else Corpus()).libraries:
        row = rows[f"`{library.package}`"] = Counter()
        for fact, changes in alike(library):
            twins = [change for change in changes or () if is_twin(change.subject, fact)]
            row.update(["Facts", "No history" if changes is None else "Has a twin" if twins else "Has none"])
            row["Shares a word"] += bool(changes)
            if changes and args.pairs:
                listed = ", ".join(f"{change.subject} {change.kind}" for change in (twins or changes)[:3])
                print(f"{'twin' if twins else 'word'} {library.package} {fact.id}: {listed}")
    rows["All"] = sum(rows.values(), Counter())
    print(f"| Library | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(str(row[column]) for column in COLUMNS)} |")


if __name__ == "__main__":
    main()
