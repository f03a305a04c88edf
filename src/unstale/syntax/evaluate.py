"""The value of an expression, worked out on demand from its operand or from the bindings of its name."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from unstale.syntax import classes, kinds, writes
from unstale.syntax.annotations import cast_type, generic_parts, named_type, quoted_name
from unstale.syntax.arguments import call_step, key_of
from unstale.syntax.guards import Guards
from unstale.syntax.imports import Imports
from unstale.syntax.reference import Await, Member, Step, Typed
from unstale.syntax.scopes import Scopes, Variable
from unstale.syntax.tree import Node, Tree, callee_name, end, first, operand, parts, start, string, text
from unstale.syntax.values import MAX_STEPS, Chain, Function, Own, Pending, Unset, Value, agreed

if TYPE_CHECKING:
    from unstale.syntax.members import OwnMembers

_MAX_DEPTH = 60
_KEEP_RESULT = {"staticmethod", "classmethod", "cache", "lru_cache", "override", "abstractmethod"}
_PROPERTIES = {"property", "cached_property"}


class Evaluator:
    def __init__(self, tree: Tree, guards: Guards, imports: Imports) -> None:
        self._tree, self._guards, self._imports = tree, guards, imports
        self._scopes = Scopes(tree, imports.bound, imports.stars)
        self._loaders = set(imports.calls)
        self._known: dict[object, Value] = {}
        self._depth = 0
        self.chains: list[Chain] = []
        """Every chain made here, each after the one that it extends."""

    @cached_property
    def written(self) -> dict[str, list[tuple[Node, Node]]]:
        return writes.written_members(self._tree)

    @cached_property
    def _own(self) -> "OwnMembers":
        from unstale.syntax.members import OwnMembers

        return OwnMembers(self._tree, self._scopes, self)

    def value(self, node: Node | None) -> Value:
        return self.once(node, lambda: self._expression(node)) if node else None

    def bound(self, target: Node) -> Value:
        """What a binding gives to this name, member or pattern."""
        return self.once(("bound", target), lambda: self._target(target))

    def once(self, key: object, compute: Callable[[], Value]) -> Value:
        """A value that depends on itself, or on too long a line of others, is unknown."""
        if key in self._known:
            return self._known[key]
        if self._depth >= _MAX_DEPTH:
            return None
        self._known[key] = None
        self._depth += 1
        value = self._known[key] = compute()
        self._depth -= 1
        return value

    def _extend(self, value: Value, step: Step) -> Chain | None:
        if not isinstance(value, Chain) or len(value.shape) >= MAX_STEPS:
            return None
        self.chains.append(value.then(step))
        return self.chains[-1]

    def _expression(self, node: Node) -> Value:
        kind = node.kind()
        if kind in kinds.VARIABLES:
            return self._proven(node) or self._unless_narrowed(node, self._variable(node.text(), node))
        if kind in kinds.MEMBERS:
            receiver, name = map(node.field, kinds.MEMBERS[kind])
            return self._unless_narrowed(node, self._member(self.value(receiver), name, receiver))
        if annotation := cast_type(node):
            return self._typed(annotation)
        if kind == "super" or (kind == "call" and "super" in self._tree.names and node.text() == "super()"):
            definition = next((e for e in self._tree.ancestors(node) if e.kind() in kinds.CLASSES), None)
            is_receiver = self._tree.parent(node).kind() in kinds.MEMBERS
            base = self.value(classes.only_base(definition)) if definition and is_receiver else None
            return self.instance(base) if isinstance(base, Chain) else None
        if kind in kinds.CALLS:
            return self._call(node)
        if kind in kinds.AWAITS:
            value = self.value(first(node))
            return value if self._tree.parent(node).field("function") == node else self._awaited(value)
        if kind == "this":
            return self._unless_narrowed(node, classes.meant_by_this(self._tree, node))
        if kind in kinds.FUNCTIONS:
            return Function(node)
        if kind == "list_splat":  # The grammar reads `[*a.b]` as `[(*a).b]`.
            return self.value(first(node))
        return Unset() if kind in kinds.NOTHING else self.value(operand(node))

    def _proven(self, use: Node) -> Value:
        """In the branch that `error instanceof lib.Failure` leads to, a name that is never reassigned."""
        if not (test := writes.instance_test(self._tree, use)):
            return None
        variable = self._scopes.variable(use.text(), use)
        if (
            not variable
            or len(variable.bindings) != 1
            or variable is not self._scopes.variable(use.text(), test)
        ):
            return None
        return self.once(("proven", test), lambda: self.instance(self.value(test.field("right"))))

    def _variable(self, name: str, use: Node) -> Value:
        if not (variable := self._scopes.variable(name, use)):
            return None
        if variable.declared:
            return self.bound(variable.declared)
        reaching = self._scopes.reaching(variable, use)
        if len(reaching) < 2:
            return self.bound(reaching[0].target) if reaching else None
        return self.once(variable, lambda: self._common(variable))

    def _common(self, variable: Variable) -> Value:
        return agreed([self.bound(binding.target) for binding in variable.bindings])

    @cached_property
    def _narrowed(self) -> dict[str, dict[Node, int]]:
        """For each tested expression, the scopes that test it and the offset of the first test."""
        found: dict[str, dict[Node, int]] = defaultdict(dict)
        for node in sorted(writes.narrowed(self._tree), key=start):
            choices = [each for each in self._tree.ancestors(node) if each.kind() in kinds.READ_BACKWARDS]
            since = start(choices[-1]) if choices else end(node)
            found[node.text()].setdefault(self._scopes.function_around(node), since)
        return found

    def _unless_narrowed(self, node: Node, value: Value) -> Value:
        if value is None or (isinstance(value, Chain) and value.is_static) or not self._narrowed:
            return value
        tests = self._narrowed.get(node.text())
        for outer in self._tree.ancestors(node) if tests else ():
            if tests and outer in tests and start(node) >= tests[outer]:
                return None
        return value

    def _member(self, value: Value, name: Node | None, receiver: Node | None = None) -> Value:
        """Without a `receiver`, the name is a key in a pattern."""
        if value is None or not name:
            return None
        spelled = string(name) or name.text()
        if isinstance(value, Own):
            if owner := self._own.owner(value.definition, spelled):
                return self.once((owner, spelled), lambda: self._own.field(owner, spelled))
            value = self._own.base(value.definition, spelled)
        if not isinstance(value, Chain):
            return None
        if not value.shape and (module := self._imports.submodules.get(f"{value.origin.module}.{spelled}")):
            return module
        place, guard, tree = self._tree.place(name), self._guards.at(name), self._tree
        holder = "" if tree.python else tree.parent(tree.parent(name)).kind()
        if tree.is_broken(place.start) or holder == "jsx_closing_element":
            return None
        if receiver:
            guarded = guard.steps or bool(guard.fallback and guard.fallback == receiver.text())
        else:
            entry = tree.parent(name)
            guarded = guard.steps or bool((entry.field("value") or entry).field("right"))
        form: Literal["access", "other"] = (
            "access" if receiver and holder != "jsx_opening_element" else "other"
        )
        return self._extend(value, Member(spelled, place, form, guarded))

    def _call(self, node: Node) -> Value:
        callee = operand(node)
        if not callee or (self._tree.broken_at and self._tree.is_broken(start(node))):
            return None
        if node in self._loaders:
            return self._load(node, callee)
        is_element, kind = node.kind().startswith("jsx"), callee.kind()
        if is_element and kind == "identifier" and callee.text()[0].islower():
            return None
        value = self.value(callee)
        if isinstance(value, Chain):
            value = self._extend(value, call_step(self._tree, node, self._guards.at(node).steps))
        elif isinstance(value, Function):
            value = self._result(value.definition, _KEEP_RESULT)
        else:
            is_made = isinstance(value, Own) and not value.instance and not is_element
            value = Own(value.definition, True) if is_made and isinstance(value, Own) else None
        # The grammar reads `await f<T>()` as `(await f)<T>()`.
        return self._awaited(value) if kind == "await_expression" else value

    def _load(self, call: Node, loader: Node) -> Value:
        if loader.kind() == "import":
            in_type = any(outer.kind() in kinds.TYPE_HOLDERS for outer in self._tree.ancestors(call))
            module = self._imports.called(call)
            return module if in_type or not module else Pending(module)
        shadow = self._scopes.variable("require", loader)
        made = [binding.binder.field("value") for binding in shadow.bindings[:2]] if shadow else []
        is_real = all(each and callee_name(each) == "createRequire" for each in made)
        return self._imports.called(call) if is_real else None

    def _awaited(self, value: Value) -> Value:
        if isinstance(value, Pending):
            return value.value
        return self._extend(value, Await())

    def _result(self, function: Node, allowed: set[str]) -> Value:
        """What calling a function of the file gives, unless a decorator may have changed that."""
        annotation = function.field("return_type")
        if not annotation or not classes.decorators(self._tree, function) <= allowed:
            return None
        value = self._typed(annotation)
        return Pending(value) if self._tree.python and text(function.child(0)) == "async" else value

    def _typed(self, annotation: Node) -> Value:
        head, arguments = generic_parts(named_type(annotation))
        if arguments and text(head) in ("Promise", "Awaitable"):
            return self.once(("promised", annotation), lambda: Pending(self._typed(arguments[0])))
        if head and head.kind() == "string":
            return self.instance(self.quoted(head))
        return self.instance(self.value(head))

    def instance(self, value: Value) -> Value:
        if isinstance(value, Own):
            return None if value.instance else Own(value.definition, True)
        is_named = isinstance(value, Chain) and isinstance(value.step, Member | None)
        return self._extend(value, Typed()) if is_named else None

    def quoted(self, literal: Node) -> Value:
        """The type that a string annotation names."""
        return self.once(("quoted", literal), lambda: self._quoted(literal))

    def _quoted(self, literal: Node) -> Value:
        if not (found := quoted_name(literal)) or self._tree.is_broken(start(literal)):
            return None
        head, *names = found[0].split(".")
        value, offset = self._variable(head, literal), start(parts(literal)[1]) + found[1] + len(head)
        for name in names:
            place = self._tree.span(offset + 1, offset := offset + 1 + len(name))
            path = f"{value.origin.module}.{name}" if isinstance(value, Chain) and not value.shape else ""
            step = Member(name, place, "access", self._guards.at(literal).steps)
            value = self._imports.submodules.get(path) or self._extend(value, step)
        return value

    def _target(self, target: Node) -> Value:
        if target in self._imports.bound:
            return self._imports.bound[target]
        tree = self._tree
        parent = tree.parent(target)
        kind = parent.kind()
        if kind in ("object_pattern", "pair_pattern", "assignment_pattern", "object_assignment_pattern"):
            return self._destructured(target, parent)
        if kind in kinds.CLASSES:
            return Own(parent)
        if kind in kinds.FUNCTIONS or kind in ("method_signature", "abstract_method_signature"):
            is_getter = any(part.kind() == "get" for part in parent.children())
            if is_getter or classes.decorators(tree, parent) & _PROPERTIES:
                return self._result(parent, _PROPERTIES | _KEEP_RESULT)
            return Function(parent) if parent.field("name") == target else None
        if kind == "as_pattern_target":
            manager = tree.parent(parent)
            is_entered = tree.parent(manager).kind() == "with_item"
            return self._extend(self.value(first(manager)), Typed()) if is_entered else None
        if kind == "parameters":
            return classes.meant_by_self(tree, target)
        annotation = parent.field("type")
        if annotation and annotation.text().rpartition(".")[2] not in ("Final", "TypeAlias"):
            return self._typed(annotation)
        field = (
            "value" if kind == "public_field_definition" else kinds.BINDERS.get(kind, kinds.Binder()).value
        )
        if not field:
            return None
        given = parent.field(field)
        if given and kind == "type_alias_declaration":
            given = generic_parts(named_type(given))[0] or parent
        return self.value(given) if given else Unset()

    def _destructured(self, target: Node, parent: Node) -> Value:
        """A default guards the key, and leaves the variable unknown."""
        if parent.kind() == "assignment_pattern":
            self.bound(parent)
            return None
        has_default = parent.kind() == "object_assignment_pattern"
        entry = parent if parent.kind() != "object_pattern" else target
        pattern = self._tree.parent(entry)
        if pattern.kind() != "object_pattern":
            return None
        key = key_of(entry) if entry.kind() == "pair_pattern" else target
        value = self._member(self.bound(pattern), key)
        return None if has_default else value
