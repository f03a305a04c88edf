"""What an expression may be known to be, on the way to a reference."""

from collections.abc import Hashable, Sequence

from msgspec import Struct

from unstale.syntax.reference import Member, Reference, Step
from unstale.syntax.tree import Node

MAX_STEPS = 24


class Chain(Struct, eq=False):
    """A reference under construction. Chains that share their first steps share these links."""

    origin: Reference
    before: "Chain | None" = None
    step: Step | None = None
    shape: tuple[str, ...] = ()
    """Each step without its place: a member's name, or the kind of step in brackets."""
    is_static: bool = True
    """Whether every step is a member."""

    def then(self, step: Step) -> "Chain":
        label = step.name if isinstance(step, Member) else f"({type(step).__name__})"
        return Chain(self.origin, self, step, (*self.shape, label), self.is_static and label[:1] != "(")

    @property
    def steps(self) -> tuple[Step, ...]:
        return (*self.before.steps, self.step) if self.before and self.step else ()

    @property
    def path(self) -> str:
        """The module and the members alone, which is the same for a class and for its instances."""
        names = (name for name in self.shape if name[:1] != "(" and name not in ("default", "prototype"))
        return ".".join((self.origin.module, *names))


class Own(Struct, frozen=True):
    """A class of the file, or one of its instances."""

    definition: Node
    instance: bool = False


class Function(Struct, frozen=True):
    """A function of the file."""

    definition: Node


class Pending(Struct, frozen=True):
    """What gives this value when it is awaited."""

    value: "Value"


class Unset(Struct, frozen=True):
    """None, null or no value yet. It has no members, so it never disagrees with another binding."""


Value = Chain | Own | Function | Pending | Unset | None


def agreed(values: Sequence[Value]) -> Value:
    """The value that all of these are, if there is one; of equal chains, the most guarded."""
    known = [value for value in values if not isinstance(value, Unset)]
    if len(known) == 1:
        return known[0]
    return max(known, key=_caution) if len(set(map(_identity, known))) == 1 else None


def _identity(value: Value) -> Hashable:
    return (value.origin.module, value.shape) if isinstance(value, Chain) else value


def _caution(value: Value) -> tuple[bool, int]:
    if not isinstance(value, Chain):
        return False, 0
    return value.origin.guarded, sum(getattr(step, "guarded", False) for step in value.steps)
