"""A class's ancestors and members: methods, fields, and the attributes that only its instances have."""

from __future__ import annotations

import ast
import builtins
import re
from functools import lru_cache
from types import FunctionType

from .live import MISSING
from .outline import Binding
from .rung import Rung, Thing, attribute, namespace
from .skim import Function, last_name

_EMPTY_BASES = {"object", "Generic", "Protocol", "ABC"}
_SETS_UP = ("__init__", "__new__", "__post_init__", "__attrs_post_init__")
_TARGETS = re.compile(
    r"\n[ \t]*(self\.\w+(?= *[:=][^=])(?: = self\.\w+(?= = ))*|\(?(?:[\w.]+(?:, | = ))+[\w.]+\)?(?= = ))"
)
_ATTRIBUTE = re.compile(r"\bself\.(\w+)(?![\w.])")
_NAMED_STORE = re.compile(r"""(?:setattr(?:__)?\(\s*self,\s*|self\.__dict__\[(?=\S+ = ))["'](\w+)["']""")
_STORES_ANY = re.compile(
    r"setattr(__)?\(\s*self,\s*[^\"'\s]|(__dict__|vars\(self\))(\.update| *=[^=]|\[\w+\] *=)"
)
_FIELD_TABLES = (
    "__annotations__",
    "__dataclass_fields__",
    "__pydantic_fields__",
    "model_fields",
    "__fields__",
)
_HEAP_TYPE = 1 << 9


class Classes:
    def __init__(self, rung: Rung) -> None:
        self._rung = rung
        self._lineages: dict[int, list[Thing]] = {}
        self._members: dict[int, dict[str, Thing]] = {}
        self._real: dict[int, Thing] = {}

    def lineage(self, thing: Thing) -> list[Thing]:
        """The class and its ancestors in lookup order. One that cannot be found is an empty `Thing`."""
        key = identity(thing)
        if key not in self._lineages:
            self._lineages[key] = [thing]
            if thing.ran:
                above = [self._of(base) for base in thing.value.__mro__[1:]]
                above = [base for base in above if not _is_empty(base.value)]
            else:
                every = [ancestor for base in self._written_bases(thing) for ancestor in self.lineage(base)]
                above = list({identity(base): base for base in reversed(every)}.values())[::-1]
            self._lineages[key] = [thing, *above]
        return self._lineages[key]

    def own_members(self, thing: Thing) -> dict[str, Thing]:
        key = identity(thing)
        if key not in self._members:
            self._members[key] = self._read_members(thing)
        return self._members[key]

    def member(self, thing: Thing, name: str) -> Thing | None:
        """What is really on a class wins over what an instance is given, wherever in the lineage it is."""
        found = [members[name] for members in map(self.own_members, self.lineage(thing)) if name in members]
        on_class = (member for member in found if member.ran or not thing.ran)
        return next(on_class, found[0] if found else None)

    def has_getattr(self, thing: Thing) -> bool:
        hook = self.member(thing, "__getattribute__")
        overridden = hook is not None and (not hook.ran or type(hook.value) is FunctionType)
        return overridden or self.member(thing, "__getattr__") is not None

    def is_open(self, thing: Thing) -> bool:
        """Whether instances may have attributes that no source shows."""
        if self.has_getattr(thing) or self.stores_any(thing) or self.is_opaque(thing):
            return True
        return any(_is_extensible(ancestor.source) for ancestor in self.lineage(thing) if ancestor.source)

    def is_opaque(self, thing: Thing) -> bool:
        return any(map(_is_opaque, self.lineage(thing)))

    def stores_any(self, thing: Thing) -> bool:
        """Whether a constructor sets attributes whose names it computes, as from its keywords."""
        sources = [ancestor.source for ancestor in self.lineage(thing) if ancestor.source]
        return any(map(_stores_any, sources))

    def _of(self, value: type) -> Thing:
        if id(value) not in self._real:
            self._real[id(value)] = self._rung.of_class(value)
        return self._real[id(value)]

    def _written_bases(self, thing: Thing) -> list[Thing]:
        written, bases = thing.source if thing.source and thing.source.node else thing.stub, []
        for node in written.node.bases if written and written.node else ():
            assert written
            found, name = self._rung.sources.named(node, written.scope), last_name(node)
            if found and found.kind == "class":
                bases.append(self._rung.of_binding(found))
            elif name not in _EMPTY_BASES:
                builtin = None if found else getattr(builtins, name, None)
                bases.append(Thing(builtin) if isinstance(builtin, type) else Thing())
        return bases

    def _read_members(self, thing: Thing) -> dict[str, Thing]:
        source, stub = (b.inner.names if b and b.node else {} for b in (thing.source, thing.stub))
        real = namespace(thing.value) if thing.ran else {}
        names = list(real)
        if thing.ran:
            tables = [real.get(table) for table in _FIELD_TABLES]
            names += [name for table in tables if type(table) is dict for name in table]
            written = (*source.values(), *(stub.values() if thing.value.__dictoffset__ else ()))
            names += [binding.name for binding in written if binding.annotation and not binding.nested]
        else:
            names += [name for name, binding in (*source.items(), *stub.items()) if binding.kind != "scratch"]
        members = {}
        for name in names:
            if type(name) is str:
                value, binding = real.get(name, MISSING), source.get(name)
                members[name] = Thing(
                    value, self._definition(binding, value), self._inherited_stub(thing, name)
                )
        if thing.source and thing.source.node:
            for name, binding in _instance_attributes(thing.source).items():
                members.setdefault(name, Thing(MISSING, binding, stub.get(name)))
        return members

    def _definition(self, binding: Binding | None, value: object) -> Binding | None:
        if binding:
            return self._rung.sources.follow(binding)
        is_own = type(value) is FunctionType and self._rung.layout.owns(str(attribute(value, "__module__")))
        return self._rung.locate(value) if is_own else None

    def _inherited_stub(self, thing: Thing, name: str) -> Binding | None:
        """Stubs often put a compiled class's members in bases that exist only for type checkers."""
        if not thing.stub or not thing.stub.node:
            return None
        for ancestor in self.lineage(Thing(MISSING, thing.stub)):
            if ancestor.declared and name in ancestor.declared.inner.names:
                return ancestor.declared.inner.names[name]
        return None


def identity(thing: Thing) -> int:
    return id(thing.value if thing.ran else thing.source or thing.stub)


def methods(binding: Binding) -> list[Function]:
    plain = [function for member in binding.inner.names.values() for function in member.functions]
    return sorted([*plain, *binding.inner.setters], key=lambda function: function.name not in _SETS_UP)


def _instance_attributes(owner: Binding) -> dict[str, Binding]:
    found: dict[str, Binding] = {}
    for method in methods(owner):
        code = f"\n{method.code}"
        stored = _ATTRIBUTE.findall(" ".join(_TARGETS.findall(code)))
        for name in [*stored, *_NAMED_STORE.findall(code)]:
            if name not in found:
                found[name] = Binding(owner.inner, name, "value")
                found[name].set_in = method
    return found


@lru_cache(None)
def _stored_types(method: Function) -> dict[str, ast.expr | None]:
    given = method.whole.args
    annotations = {argument.arg: argument.annotation for argument in (*given.args, *given.kwonlyargs)}
    types: dict[str, ast.expr | None] = {}
    for node in reversed(method.whole.body):
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Attribute):
            types[node.target.attr] = node.annotation
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Attribute):
            value = node.value
            passed = annotations.get(value.id) if isinstance(value, ast.Name) else None
            types[node.targets[0].attr] = value.func if isinstance(value, ast.Call) else passed
    return types


def stored_type(binding: Binding) -> ast.expr | None:
    """The type of an instance attribute, from its annotation, its constructor or the parameter it copies."""
    method = binding.set_in
    return _stored_types(method).get(binding.name) if method and method.name in _SETS_UP else None


@lru_cache(None)
def _stores_any(owner: Binding) -> bool:
    return any(_STORES_ANY.search(method.code) for method in methods(owner) if method.name in _SETS_UP)


@lru_cache(None)
def _is_extensible(owner: Binding) -> bool:
    """Whether a public method sets the attributes that it is given, as Jinja's extensions have it do."""
    return any(_STORES_ANY.search(method.code) for method in methods(owner) if method.name[0] != "_")


def _is_empty(cls: type) -> bool:
    """A package may have a `Protocol` of its own."""
    home = str(getattr(cls, "__module__", ""))
    return cls.__name__ in _EMPTY_BASES and home in ("builtins", "abc", "typing", "typing_extensions")


def _is_opaque(thing: Thing) -> bool:
    """Whether it has a constructor that cannot be read."""
    source = thing.source
    if source and source.node and not source.scope.file.is_stub:
        return False
    if not thing.ran:
        return not (thing.declared and thing.declared.node)
    if thing.value.__module__ == "builtins" and not thing.value.__flags__ & _HEAP_TYPE:
        return False
    return bool(thing.value.__dictoffset__) and any(name in namespace(thing.value) for name in _SETS_UP)
