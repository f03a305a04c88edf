"""Fills the block's budget with the statements that are worth most, and writes it as Markdown."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from unstale.advise.rank import ranked
from unstale.advise.window import Advice, Statement
from unstale.advise.wording import FOLDS, NEW, REPLACED, fold, folded, label, sentence
from unstale.base.errors import BadInput
from unstale.base.text import count, quoted
from unstale.facts.fact import Fact
from unstale.project.usage import Use

BEGIN = "<!-- unstale:begin -->"
END = "<!-- unstale:end -->"
DEFAULT_BUDGET = 6000
SMALLEST_BUDGET = 600

_HEAD = f"""{BEGIN}

## Library facts

These hold for the versions named, and may differ from what a model remembers. Each was found by running \
the releases, unless marked typed or declared. A version in parentheses made the change. \
`unstale sync` rewrites this section.
"""
_FOOT = f"\n{END}\n"
_NOTHING = "\nNo corrections are recorded for this project's dependencies.\n"
_NOT_IMPORTED = 0.5
_DEV_ONLY = 0.5
_NEXT_IN_PACKAGE = 0.92
_WELL_CURATED = 8
_NEXT_MINED = 0.97
_WORTH_A_LINE, _WORTH_SPARE_ROOM = 18, 4
_MOST_MINED_IN_A_LINE = {REPLACED: 20, NEW: 6, "": 4}
_MOST_MINED_OTHERWISE = 12
_PLACES, _PLACES_IN_USE = 2, 4
_LISTED_WORKSPACES = 3


class Section(Struct, frozen=True):
    """One version of one package, as the project uses it."""

    advice: Advice
    use: Use
    pack: str
    """The path of its full pack."""
    workspaces: tuple[str, ...] = ()
    """Given only where the project has the package at another version too."""
    dev: bool = False
    aliases: tuple[str, ...] = ()


class Block(Struct, frozen=True):
    text: str
    shown: tuple[tuple[Statement, ...], ...]
    """For each section, in the order given."""


def check_budget(budget: int) -> None:
    if budget < SMALLEST_BUDGET:
        raise BadInput(
            f"A budget of {budget} leaves no room for a fact. Give at least {SMALLEST_BUDGET} characters."
        )


def build_block(sections: Sequence[Section], budget: int) -> Block:
    """The text, markers included, is within `budget` characters with either kind of line end."""
    shown: list[list[Statement]] = [[] for _ in sections]
    sizes = [0] * len(sections)
    room = budget - _size(_HEAD + _FOOT + _left_out(len(sections)))
    for index, statement in _best_first(sections):
        section = sections[index]
        if len(statement.fact.title) < room:
            size = _size(_section(section, [*shown[index], statement]))
            if size - sizes[index] <= room:
                room, sizes[index] = room - size + sizes[index], size
                shown[index].append(statement)
    body = "".join(
        _section(section, chosen) for section, chosen in zip(sections, shown, strict=True) if chosen
    )
    unseen = sum(
        1 for section, chosen in zip(sections, shown, strict=True) if section.advice.statements and not chosen
    )
    return Block(_HEAD + (body + _left_out(unseen) or _NOTHING) + _FOOT, tuple(map(tuple, shown)))


def _best_first(sections: Sequence[Section]) -> list[tuple[int, Statement]]:
    """Each package's best statement, then the rest, each worth a little less than the one before it.

    A package with nothing that is worth a line gets its best one only if room is left.
    """
    queue = []
    for index, section in enumerate(sections):
        weight = 1 if section.use.files else _NOT_IMPORTED * (_DEV_ONLY if section.dev else 1)
        valued = ranked(section.advice, section.use)
        chosen = _worth_a_line(
            _varied(valued, section.use), _DEV_ONLY if section.dev and not section.use.files else 1
        )
        for place, (value, statement) in enumerate(chosen):
            queue.append((min(place, 1), -value * weight * _NEXT_IN_PACKAGE**place, index, place, statement))
        if not chosen and valued and valued[0][0] >= _WORTH_SPARE_ROOM:
            queue.append((2, -valued[0][0] * weight, index, 0, valued[0][1]))
    return [(index, statement) for _, _, index, _, statement in sorted(queue, key=lambda item: item[:4])]


def _varied(valued: Sequence[tuple[float, Statement]], use: Use) -> list[tuple[float, Statement]]:
    """A word that changed in many places is named in few, and the package is quoted on it only once."""
    said: Counter[object] = Counter()
    varied = []
    for value, statement in valued:
        if (fact := statement.fact).mined:
            said[word := (fact.kind, fact.symbols)] += 1
            if said[word] > _places(fact, use):
                continue
            statement = replace(statement, terse=said[word] > 1 and bool(fact.brief))
        varied.append((value, statement))
    return varied


def _places(fact: Fact, use: Use) -> int:
    if not fact.owner or fact.owner == "default":
        return 1
    return _PLACES_IN_USE if fact.kind != "added" and use.mentions(fact.owner) else _PLACES


def _worth_a_line(valued: Sequence[tuple[float, Statement]], weight: float) -> list[tuple[float, Statement]]:
    """Most of what mining finds, nobody meets. A long list of names reads as a diff, and is skipped."""
    curated = sum(not statement.fact.mined for _, statement in valued)
    least = _WORTH_A_LINE * (2 if curated >= _WELL_CURATED else 1) / weight
    listed: Counter[str] = Counter()
    chosen = []
    for place, (value, statement) in enumerate(valued):
        if statement.fact.mined:
            if listed[""] >= _MOST_MINED_IN_A_LINE[""] and statement.fact.brief:
                statement = replace(statement, terse=True)
            line = fold(statement) or ""
            most = _MOST_MINED_IN_A_LINE.get(line, _MOST_MINED_OTHERWISE)
            if value * _NEXT_MINED**place < least or (line and listed[line] >= most):
                continue
            listed[line] += 1
        chosen.append((value, statement))
    return chosen


def _section(section: Section, chosen: Sequence[Statement]) -> str:
    advice = section.advice
    places = [quoted(name, 80) if name != "." else "the root" for name in section.workspaces]
    where = f", in {_some(places, _LISTED_WORKSPACES)}" if places else ""
    where += f", imported as {', '.join(map(quoted, section.aliases))}" if section.aliases else ""
    prefix = f"- In {_some(places, 1)}: " if places else "- "
    lines = [f"\n### {quoted(advice.package.name, 214)} {advice.version}{where}\n"]
    lines += [prefix + sentence(one) + label(one, brief=True) for one in chosen if not fold(one)]
    for opening in FOLDS:
        if named := [statement for statement in chosen if fold(statement) == opening]:
            lines.append(prefix + opening + folded(named))
    rest = len(advice.statements) - len(chosen)
    pointer = f"{rest} more: `{section.pack}`" if rest else f"In full: `{section.pack}`"
    return "\n".join([*lines, " ".join(["-", *advice.caveats, pointer])]) + "\n"


def _some(places: Sequence[str], most: int) -> str:
    return ", ".join(places[:most]) + (f" and {len(places) - most} more" if len(places) > most else "")


def _left_out(packages: int) -> str:
    return f"\nLeft out: facts on {count(packages, 'more package')}, in `.unstale/`.\n" if packages else ""


def _size(text: str) -> int:
    return len(text) + text.count("\n")
