"""The figures of a complete run. Pure. Every count keeps its denominator, and no ratio divides by zero."""

from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from unstale.lab.bench.gate import Gate
from unstale.lab.bench.records import Arm, Cell, CellKey

Ratio = float | Literal["never"]


class Count(Struct, frozen=True):
    count: int
    of: int
    groups: tuple[str, ...] = ()
    """The groups of tasks that share a check, among those counted."""

    @property
    def share(self) -> Fraction | None:
        return Fraction(self.count, self.of) if self.of else None

    def __str__(self) -> str:
        return f"{self.count}/{self.of}" + (f" [groups: {', '.join(self.groups)}]" if self.groups else "")


class Total(Struct, frozen=True):
    """A sum over cells, from which a mean follows."""

    sum: int
    cells: int

    @property
    def mean(self) -> Fraction | None:
        return Fraction(self.sum, self.cells) if self.cells else None

    def __str__(self) -> str:
        return (
            f"{self.sum / self.cells:,.{0 if self.sum > 100 * self.cells else 2}f}"
            if self.cells
            else "no cells"
        )


class Passes(Struct, frozen=True):
    first: Count
    """At round 0."""
    final: Count


class ArmFigures(Struct, frozen=True, kw_only=True):
    arm: Arm
    context_characters: int
    class_a: Passes
    class_n: Passes
    charged: Passes
    """Class A tasks whose facts were charged before."""
    rising: Passes
    falling: Passes
    stale_failures: Count
    """Of the cells that failed at round 0."""
    rounds_to_pass: Total
    characters: Total
    words: Total
    tokens: Total
    """Over the cells whose provider reported them."""
    retry_characters: Total
    """Over Class A cells."""
    harm: Passes
    """Of the Class N tasks and draws that are graded both here and bare, those that pass only bare."""
    break_even: Ratio
    net_break_even: Ratio
    both_passed: tuple[Total, Total]
    """Rounds here and bare, over the tasks and draws that both passed."""
    excluded: Count


def figures(
    gate: Gate,
    cells: Mapping[CellKey, Cell],
    arms: Sequence[Arm],
    contexts: Mapping[Arm, int],
    charged: Collection[str],
) -> dict[Arm, ArmFigures]:
    tasks, groups = {found.id: found for found in gate.admitted}, gate.groups()
    graded = {key: cell for key, cell in cells.items() if not cell.exclusion}

    def count(among: Sequence[Cell], holds: Callable[[Cell], object]) -> Count:
        named = sorted({groups[cell.key.task] for cell in among if cell.key.task in groups})
        return Count(sum(bool(holds(cell)) for cell in among), len(among), tuple(named))

    def passes(among: Sequence[Cell]) -> Passes:
        return Passes(count(among, lambda cell: cell.first_try), count(among, lambda cell: cell.passed))

    def total(among: Sequence[Cell], amount: Callable[[Cell], int]) -> Total:
        return Total(sum(map(amount, among)), len(among))

    def bare(cell: Cell) -> Cell:
        return graded[CellKey(cell.key.task, "BARE", cell.key.draw)]

    def retries(arm: Arm) -> Total:
        own = [cell for key, cell in graded.items() if key.arm == arm and tasks[key.task].kind == "A"]
        return total(own, lambda cell: cell.retry_characters)

    def of_arm(arm: Arm) -> ArmFigures:
        own = [cell for key, cell in graded.items() if key.arm == arm]
        class_a = [cell for cell in own if tasks[cell.key.task].kind == "A"]
        paired = [cell for cell in own if CellKey(cell.key.task, "BARE", cell.key.draw) in graded]
        neutral = [cell for cell in paired if tasks[cell.key.task].kind == "N"]
        both = [cell for cell in paired if cell.passed and bare(cell).passed]
        context, bare_retries, own_retries = contexts.get(arm, 0), retries("BARE").mean, retries(arm).mean
        saved = None if bare_retries is None or own_retries is None else bare_retries - own_retries
        counted = [cell for cell in own if all(one.tokens is not None for one in cell.rounds)]
        return ArmFigures(
            arm=arm,
            context_characters=context,
            class_a=passes(class_a),
            class_n=passes([cell for cell in own if tasks[cell.key.task].kind == "N"]),
            charged=passes([cell for cell in class_a if cell.key.task in charged]),
            rising=passes([cell for cell in class_a if tasks[cell.key.task].shape == "rising"]),
            falling=passes([cell for cell in class_a if tasks[cell.key.task].shape == "falling"]),
            stale_failures=count(
                [c for c in own if not c.first_try], lambda c: c.rounds[0].outcome == "stale"
            ),
            rounds_to_pass=total([cell for cell in own if cell.passed], lambda cell: len(cell.rounds)),
            characters=total(own, lambda cell: sum(one.characters for one in cell.rounds)),
            words=total(own, lambda cell: sum(one.words for one in cell.rounds)),
            tokens=total(counted, lambda cell: sum(one.tokens or 0 for one in cell.rounds)),
            retry_characters=retries(arm),
            harm=Passes(
                count(neutral, lambda cell: bare(cell).first_try and not cell.first_try),
                count(neutral, lambda cell: bare(cell).passed and not cell.passed),
            ),
            break_even=_ratio(context, bare_retries),
            net_break_even=_ratio(context, saved),
            both_passed=(total(both, lambda c: len(c.rounds)), total(both, lambda c: len(bare(c).rounds))),
            excluded=count(
                [cell for key, cell in cells.items() if key.arm == arm], lambda cell: cell.exclusion
            ),
        )

    return {arm: of_arm(arm) for arm in arms}


def ratio_text(ratio: Ratio) -> str:
    return ratio if ratio == "never" else f"{ratio:,.2f}"


def _ratio(cost: int, saving: Fraction | None) -> Ratio:
    return float(cost / saving) if saving and saving > 0 else "never"
