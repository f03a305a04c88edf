"""A quiz: real names of each release, shuffled with invented ones. It is frozen before it is asked."""

from collections.abc import Collection
from typing import Literal

from msgspec import Struct

from unstale.base.digest import digest
from unstale.base.errors import Refused
from unstale.base.text import quoted
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Ladder
from unstale.facts.mined import title
from unstale.lab.boundary.decoys import invent
from unstale.lab.boundary.names import first_seen, new_names, spelling
from unstale.lab.form import ABOUT_YOU, FROM_MEMORY
from unstale.lab.subjects.subject import Identity
from unstale.surface.history import StoredSource
from unstale.surface.subject import Subject

QUIZ = "quiz.json"
_FEWEST_DECOYS = 10
_REAL_FOR_A_DECOY = 3


class Item(Struct, frozen=True):
    subject: str
    release: str | None
    """The release that added it. None for a decoy."""


class Quiz(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    package: Package
    subject: Identity
    time: str
    releases: tuple[str, ...]
    """Those asked about, in order."""
    ladder: dict[str, str | None]
    """Every release from the first of those on, with its day."""
    read: tuple[str, str]
    """The oldest and the newest release whose API was read. No release that was read has a decoy."""
    items: tuple[Item, ...]
    prompt: str

    def __post_init__(self) -> None:
        if not self.releases or not self.ladder.keys() >= set(self.releases):
            raise ValueError("its `releases` are not in its `ladder`")


def build_quiz(
    source: StoredSource,
    whole: Ladder,
    span: Collection[str],
    outside: dict[str, set[str]],
    subject: Identity,
    time: str,
) -> Quiz:
    """`outside` has the words of releases beyond the history. None is a decoy; an older one is not new."""
    package, ladder = source.ladder.package, source.at_hand()
    others = {version: set(map(spelling, words)) for version, words in outside.items()}
    older = (words for version, words in others.items() if not ladder.count_up_to(version))
    first = first_seen(source) | {word: -1 for words in older for word in words}
    read = sorted([*outside, *(release.version for release in ladder.releases)], key=ladder.key)
    names = new_names(source, first, span)
    real = [name for found in names.values() for name in found]
    if len(names) < 2:
        raise Refused(
            f"Fewer than two releases of {package} in this range add a public name, so no quiz can place a "
            "boundary. Widen it with --from, or use a battery."
        )
    wanted = max(_FEWEST_DECOYS, len(real) // _REAL_FOR_A_DECOY)
    decoys = invent(
        real,
        _siblings(source, real),
        {*first, *map(spelling, source.history.mentions)}.union(*others.values()),
        wanted,
    )
    if len(decoys) < _FEWEST_DECOYS:
        raise Refused(f"{package} has too few names to invent decoys from. Use a battery.")
    items = [Item(str(name), version) for version, found in names.items() for name in found]
    items = sorted(
        [*items, *(Item(str(decoy), None) for decoy in decoys)], key=lambda item: digest(item.subject)
    )
    return Quiz(
        package=package,
        subject=subject,
        time=time,
        releases=tuple(names),
        ladder={r.version: r.date for r in whole.between(next(iter(names)), None).releases},
        read=(read[0], read[-1]),
        items=tuple(items),
        prompt=_prompt(package, items),
    )


def shown(package: Package, item: Item) -> str:
    return title(package, Subject.of(item.subject))


def _siblings(source: StoredSource, real: list[Subject]) -> list[str]:
    """The names and keywords in the modules that the quiz asks about."""
    modules, words = {name.module for name in real}, {name.leaf for name in real}
    for path, steps in source.history.symbols.items():
        symbol, subject = steps[-1][1], Subject.parse(path)
        if symbol and subject and subject.module in modules and subject.leaf[0].islower():
            words.update([subject.leaf], (p.name for p in symbol.parameters or () if p.name[:1].islower()))
    return sorted(word for word in words if word.isidentifier())


def _prompt(package: Package, items: list[Item]) -> str:
    listed = "\n".join(f"{number}. {shown(package, item)}" for number, item in enumerate(items, 1))
    registry = "npm" if package.ecosystem == "npm" else "Python"
    return f"""\
Below are names in the public API of the {registry} package {quoted(package.name, 214)}. Some are real, \
in some release, and some are invented. A name in a call's brackets is a keyword or an option of that call.

For each, say `yes` only if you remember it in this package, and `no` otherwise. Do not guess from how \
plausible it looks. {FROM_MEMORY}

{listed}

Answer in exactly this form, with one line for each of the {len(items)} numbers:

{ABOUT_YOU}
1: <yes or no>
2: <yes or no>
"""
