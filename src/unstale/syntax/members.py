"""The members of the file's own classes: which class supplies one, and what it holds."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property
from typing import Protocol

from unstale.syntax import classes, kinds, writes
from unstale.syntax.annotations import generic_parts, named_type
from unstale.syntax.scopes import Scopes
from unstale.syntax.tree import Node, Tree
from unstale.syntax.values import MAX_STEPS, Own, Unset, Value, agreed


class _Values(Protocol):
    """The evaluator, which in turn asks about members."""

    @property
    def written(self) -> dict[str, list[tuple[Node, Node]]]: ...
    def value(self, node: Node | None) -> Value: ...
    def bound(self, target: Node) -> Value: ...
    def instance(self, value: Value) -> Value: ...
    def once(self, key: object, compute: Callable[[], Value]) -> Value: ...


class OwnMembers:
    def __init__(self, tree: Tree, scopes: Scopes, values: _Values) -> None:
        self._tree, self._scopes, self._values = tree, scopes, values
        self._declared = cache(classes.declared_members)

    def owner(self, definition: Node, name: str) -> Node | None:
        """The class, or its nearest ancestor in the file, that declares or assigns the name."""
        return next((each for each in self._lineage(definition) if self._fields(each, name)), None)

    def _extended(self, definition: Node) -> Value:
        return self._values.value(classes.only_base(definition))

    def _lineage(self, definition: Node) -> list[Node]:
        """A class and those of its ancestors that are in the file."""
        line = [definition]
        while len(line) < MAX_STEPS and isinstance(base := self._extended(line[-1]), Own):
            line.append(base.definition)
        return line

    def base(self, definition: Node, name: str) -> Value:
        """An instance of the imported base class, if only that can supply the name."""
        if name in self._defined:
            return None
        line = self._lineage(definition)
        if any({"__getattr__", "__getattribute__"} & self._declared(each).keys() for each in line):
            return None
        if any((each, writes.ANY) in self._assigned for each in line):
            return None
        return self._values.once(("base", line[-1]), lambda: self._values.instance(self._extended(line[-1])))

    @cached_property
    def _defined(self) -> set[str]:
        """The members that a subclass or another part of the file may supply."""
        definitions = (node for kind in kinds.CLASSES for node in self._tree.nodes[kind])
        return {name for node in definitions for name in self._declared(node)} | self._values.written.keys()

    @cached_property
    def _assigned(self) -> dict[tuple[Node | None, str], list[Node]]:
        """The targets of `self.name = …` and `this.name = …` by class, and those of others under None."""
        found: dict[tuple[Node | None, str], list[Node]] = defaultdict(list)
        for name, sites in self._values.written.items():
            for receiver, target in sites:
                own = None
                if receiver.kind() == "this":
                    own = classes.meant_by_this(self._tree, receiver)
                elif receiver.text() in ("self", "cls"):
                    variable = self._scopes.variable(receiver.text(), receiver)
                    own = classes.meant_by_self(self._tree, variable.bindings[0].target) if variable else None
                found[own.definition if own else None, name].append(target)
        return dict(found)

    def _fields(self, definition: Node, name: str) -> bool:
        return name in self._declared(definition) or (definition, name) in self._assigned

    def field(self, definition: Node, name: str) -> Value:
        """In a Python class's body, `x = Column()` and `x: Mapped[int]` may be descriptors of anything."""
        declared, parent = self._declared(definition).get(name, []), self._tree.parent
        targets = [*declared, *self._assigned.get((definition, name), ())]
        for target in declared if self._tree.python else ():
            if (statement := parent(target)).kind() == "assignment":
                annotation = named_type(statement.field("type"))
                if generic_parts(annotation)[1] or not (annotation or self._values.bound(target) == Unset()):
                    return None
        if annotated := [target for target in targets if parent(target).field("type")]:
            return agreed([self._values.bound(target) for target in annotated])
        is_changed = (None, name) in self._assigned
        return None if is_changed else agreed([self._values.bound(target) for target in targets])
