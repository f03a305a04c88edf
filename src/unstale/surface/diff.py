"""Nominates the subjects that seem to differ between two surfaces. Trials then decide."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unstale.surface.change import classify
from unstale.surface.lookup import Index
from unstale.surface.subject import Subject
from unstale.surface.symbol import Parameter, Symbol, Trial

_MOST_NAMES = 3
_FEW_KEYS = 3


def nominate(old: Index, new: Index) -> list[Subject]:
    """Each change once, under its shortest path. A module stands for all that came or went with it."""
    return [subject for subject in _Walk(old, new).subjects() if Subject.parse(str(subject))]


class _Side(NamedTuple):
    surface: Index
    path: str
    members: dict[str, str]
    is_open: bool


class _Walk:
    """Breadth first over both surfaces at once, so that the best name for a thing is met first."""

    def __init__(self, old: Index, new: Index) -> None:
        self.old, self.new = old, new
        self.compared: set[tuple[str, str]] = set()
        self.reported: set[str] = set()
        self.queue: deque[tuple[Subject, str, str]] = deque()

    def subjects(self) -> Iterator[Subject]:
        for one, other in ((self.old, self.new), (self.new, self.old)):
            lone = {module for module in one.modules if f"{module}:" not in other.symbols}
            for module in one.modules:
                # `numpy.char` was an attribute before it was a module, which is all the same to its users.
                above, name = _above(module), Subject(module).leaf
                if module in lone and above not in lone and f"{above}:{name}" not in other.symbols:
                    yield Subject(module)
        shared = [module for module in self.old.modules if f"{module}:" in self.new.symbols]
        self.queue.extend((Subject(module), f"{module}:", f"{module}:") for module in shared)
        while self.queue:
            yield from self._compare(*self.queue.popleft())

    def _compare(self, subject: Subject, old_path: str, new_path: str) -> Iterator[Subject]:
        pair = (self.old.canonical(old_path), self.new.canonical(new_path))
        before, after = self.old.describe(old_path), self.new.describe(new_path)
        is_first = pair not in self.compared
        marked_here = (
            self.new.symbols[new_path].kind == "alias" and self.new.symbols[new_path].deprecated is not None
        )
        kind = classify(subject, Trial(True, symbol=before), Trial(True, symbol=after))
        if kind and (is_first or marked_here):
            yield subject
        if not is_first or kind == "now-throws":
            return
        self.compared.add(pair)
        if before.parameters != after.parameters:
            yield from _keywords(subject, before, after)
        if len(subject.names) >= _MOST_NAMES:
            return
        yield from self._members(subject, old_path, new_path, called=False)
        # An exported type is compared under its own name; a nameless one only shows as a result.
        is_function = (
            before.kind == after.kind == "function" and not before.asynchronous and not after.asynchronous
        )
        if is_function and before.gives and after.gives and before.gives[0].startswith("#"):
            called = Subject(subject.module, (*subject.names[:-1], f"{subject.names[-1]}()"))
            yield from self._members(called, old_path, new_path, called=True)

    def _members(self, owner: Subject, old_path: str, new_path: str, called: bool) -> Iterator[Subject]:
        old, new = (
            _Side(index, path, *(index.result_members(path) if called else index.members(path)))
            for index, path in ((self.old, old_path), (self.new, new_path))
        )
        for name, path in old.members.items():
            if name not in new.members or self.old.is_foreign(path) or self.new.is_foreign(new.members[name]):
                continue
            if path == new.members[name] and (
                self._is_a_part(old, path) or self._is_next_door(owner, old, path)
            ):
                continue
            if owner.names or self.old.symbols[self.old.canonical(path)].kind != "module":
                self.queue.append((Subject(owner.module, (*owner.names, name)), path, new.members[name]))
        for one, other in ((old, new), (new, old)):
            lone, index = one.members.keys() - other.members.keys(), one.surface
            if not lone or (other.is_open and not other.members):
                continue  # The other side may not have been read.
            for name in sorted(lone - other.surface.withheld(other.path, called)):
                if index.is_foreign(path := one.members[name]):
                    continue
                is_submodule = index.canonical(path) == f"{owner.module}.{name}:"
                if path not in self.reported and not is_submodule and not self._inherited(index, owner, path):
                    self.reported.add(path)
                    yield Subject(owner.module, (*owner.names, name))

    def _is_a_part(self, side: _Side, member: str) -> bool:
        """Whether a type has it from an exported one: what one of a union says is not true of them all."""
        owner = self.old.canonical(side.path)
        return self.old.symbols[owner].kind == "type" and not member.startswith((f"{owner}.", "#"))

    def _is_next_door(self, owner: Subject, side: _Side, member: str) -> bool:
        """Whether a class has it from a base in the same module, which is the better name for it."""
        base = member.rpartition(".")[0]
        is_inherited = base.startswith(f"{owner.module}:") and base != self.old.canonical(side.path)
        return is_inherited and self.old.describe(side.path).kind == "class" and base in self.old.symbols

    def _inherited(self, index: Index, owner: Subject, path: str) -> bool:
        """Whether the class that declares the member shows the same change under its own name."""
        declared = Subject.parse(path)
        if not declared or len(declared.names) < 2 or declared.names[:-1] == owner.names:
            return False
        other = self.new if index is self.old else self.old
        base = declared.parent
        return isinstance(other.find(base), str) and not isinstance(other.find(declared), str)


def _keywords(subject: Subject, before: Symbol, after: Symbol) -> Iterator[Subject]:
    if before.parameters is None or after.parameters is None:
        return
    old, new = (
        {p.name: p.deprecated is not None for p in parameters if p.passed != "position"}
        for parameters in (before.parameters, after.parameters)
    )
    retyped = _retyped(before.parameters, after.parameters) | _retyped(after.parameters, before.parameters)
    for name in old | new:
        if name not in retyped and (name not in new or name not in old or new[name] > old[name]):
            yield Subject(subject.module, subject.names, name)


def _retyped(parameters: Sequence[Parameter], others: Sequence[Parameter]) -> set[str]:
    """The keys of an argument that is of another type on the other side, so that no option came or went.

    It lacks most of its keys there, or it was required and has none.
    """
    if any(parameter.passed == "either" for parameter in (*parameters, *others)):
        return set()
    keys: dict[int, list[str]] = defaultdict(list)
    for parameter in parameters:
        keys[parameter.of] += [parameter.name] * (parameter.passed == "keyword")
    kept = [other for other in others if other.passed == "keyword"]
    placed = (other for other in others if other.passed == "position")
    plain = {place for place, other in enumerate(placed) if other.required} - {key.of for key in kept}
    kept_names, retyped = {key.name for key in kept}, set()
    for place, names in keys.items():
        gone = set(names) - kept_names
        if place in plain or len(gone) > max(_FEW_KEYS, len(names) / 2):
            retyped |= gone
    return retyped


def _above(module: str) -> str:
    return module.rpartition("/" if "/" in module else ".")[0]
