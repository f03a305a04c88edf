"""Invents names that look like a package's own, and that none of its releases has. Pure and seeded."""

import random
import re
from collections.abc import Container, Sequence

from msgspec.structs import replace

from unstale.lab.boundary.names import spelling
from unstale.surface.subject import Subject

_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_TRIES = 60


def invent(
    real: Sequence[Subject], siblings: Sequence[str], taken: Container[str], wanted: int
) -> list[Subject]:
    """Each is a real name of the quiz, in its own place, with one word swapped for one that the package uses.

    A word comes from the same position in another name, so verbs stay verbs.
    """
    chance = random.Random(" ".join(map(str, real)))
    split = [parts for name in sorted({*siblings}) if len(parts := _PART.findall(name)) in (2, 3)]
    firsts, lasts = ([parts[end].lower() for parts in split if len(parts[end]) > 2] for end in (0, -1))
    decoys: dict[str, Subject] = {}
    for _ in range(wanted * _TRIES if firsts and lasts else 0):
        model = chance.choice(real)
        parts = _PART.findall(model.leaf) or [model.leaf]
        if chance.random() < 0.5:
            parts = [chance.choice(firsts), *(parts[1:] or parts)]
        else:
            parts = [*(parts[:-1] or parts), chance.choice(lasts)]
        name = _spelled_like(model.leaf, parts, siblings)
        is_varied = len({part.lower() for part in parts}) == len(parts)
        if is_varied and spelling(name) not in taken and spelling(name).removesuffix("s") not in taken:
            moved = (
                replace(model, keyword=name)
                if model.keyword
                else replace(model, names=(*model.names[:-1], name))
            )
            decoys.setdefault(spelling(name), moved)
        if len(decoys) == wanted:
            break
    return list(decoys.values())


def _spelled_like(leaf: str, parts: list[str], siblings: Sequence[str]) -> str:
    if leaf.isupper():
        return "_".join(parts).upper()
    is_snake = "_" in leaf or (
        leaf.islower() and 2 * sum("_" in name for name in siblings) > _camels(siblings)
    )
    if is_snake:
        return "_".join(parts).lower()
    joined = "".join(part[0].upper() + part[1:] for part in parts)
    return joined if leaf[0].isupper() else parts[0].lower() + joined[len(parts[0]) :]


def _camels(names: Sequence[str]) -> int:
    return sum(name[0].islower() and not name.islower() for name in names)
