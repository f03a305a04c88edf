"""Finds a subject in a surface the way code would reach it: through aliases, bases and types."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from msgspec.structs import replace

from unstale.surface.subject import Subject
from unstale.surface.symbol import Surface, Symbol, Trial

_MOST_HOPS = 8


def split_path(path: str) -> tuple[str, str]:
    """The path of its holder, and its own name. A module and a hidden type have no holder."""
    module, colon, names = path.rpartition(":")
    above, dot, name = names.rpartition(".")
    return (module + colon + above, name) if name and (dot or colon) else ("", path)


class Index:
    def __init__(self, surface: Surface) -> None:
        self.symbols: Mapping[str, Symbol] = surface.symbols
        self.roots = surface.roots
        self._canonical: dict[str, str] = {}
        self._members: dict[str, tuple[dict[str, str], bool]] = {}

    @cached_property
    def modules(self) -> list[str]:
        """The main ones first, then the shallowest."""
        found = [path[:-1] for path in self.symbols if path.endswith(":")]
        return sorted(
            found, key=lambda name: (name not in self.roots[:1], name.count(".") + name.count("/"), name)
        )

    @cached_property
    def names(self) -> set[str]:
        """The last word of every path."""
        return {name for children in self._children.values() for name in children}

    @cached_property
    def _children(self) -> dict[str, dict[str, str]]:
        children: dict[str, dict[str, str]] = defaultdict(dict)
        for path in self.symbols:
            holder, name = split_path(path)
            if holder:
                children[holder][name] = path
        return children

    @cached_property
    def _foreign_bases(self) -> set[str]:
        return {base for symbol in self.symbols.values() for base in symbol.bases if base.startswith("#")}

    def canonical(self, path: str) -> str:
        if path not in self._canonical:
            self._canonical[path] = self._unaliased(path)
        return self._canonical[path]

    def _unaliased(self, path: str) -> str:
        for _ in range(_MOST_HOPS):
            symbol = self.symbols.get(path)
            if not symbol or symbol.kind != "alias" or symbol.target not in self.symbols:
                break
            path = symbol.target
        return path

    def describe(self, path: str) -> Symbol:
        """The symbol that a path leads to. An alias has its own say on what concerns only its name."""
        named = self.symbols[path]
        if named.kind != "alias" or (symbol := self.symbols[self.canonical(path)]) is named:
            return named
        deprecated = symbol.deprecated if named.deprecated is None else named.deprecated
        return replace(symbol, ran=named.ran, deprecated=deprecated, declared_public=named.declared_public)

    def members(self, path: str) -> tuple[dict[str, str], bool]:
        """The path of each member, inherited ones included, and whether there may be others."""
        path = self.canonical(path)
        if path not in self._members:
            self._members[path] = ({}, True)  # what a cycle of bases sees
            self._members[path] = self._collect(path)
        return self._members[path]

    def result_members(self, path: str) -> tuple[dict[str, str], bool]:
        """Those of what a call gives, which for a class is an instance."""
        symbol = self.symbols[self.canonical(path)]
        return self.members(path) if symbol.kind == "class" else self._merged(symbol.gives, not symbol.gives)

    def withheld(self, path: str, called: bool = False) -> set[str]:
        """The names that are not among its members, or its result's, but may be there all the same."""
        names: set[str] = set()
        symbol = self.symbols[self.canonical(path)]
        waiting, seen = list(symbol.gives) if called and symbol.kind != "class" else [path], set()
        while waiting:
            if (path := self.canonical(waiting.pop())) not in seen and path in self.symbols:
                seen.add(path)
                symbol = self.symbols[path]
                names.update(symbol.withheld)
                waiting += [*symbol.bases, *(symbol.gives if symbol.kind == "value" else ())]
        return names

    def is_foreign(self, member: str) -> bool:
        """Whether a member's path is that of a base from a third party or the standard library."""
        return member.rpartition(".")[0] in self._foreign_bases

    def find(self, subject: Subject) -> str | bool | None:
        """Its path in the surface; False if it is not there, and None if that cannot be told."""
        path, called = f"{subject.module}:", False
        if path not in self.symbols:
            return False
        for name in subject.names:
            members, is_open = self.result_members(path) if called else self.members(path)
            if (bare := name.removesuffix("()")) not in members:
                return None if is_open or bare in self.withheld(path, called) else False
            path, called = members[bare], name.endswith("()")
        return path

    def overriders(self, subject: Subject) -> set[str]:
        """The classes that derive from a member's owner and declare that name themselves."""
        owner = self.find(subject.parent)
        if subject.keyword or len(subject.names) < 2 or not isinstance(owner, str):
            return set()
        base = self.canonical(owner)
        derived = (path for path, symbol in self.symbols.items() if base in symbol.bases)
        return {
            path for path in derived if self.symbols[path].kind == "class" and subject.leaf in self._own(path)
        }

    def trial(self, subject: Subject) -> Trial:
        """What reading alone says. Only running the subject itself proves that it is absent."""
        path = self.find(subject)
        if not isinstance(path, str):
            return Trial(path)
        symbol = self.describe(path)
        if not subject.keyword:
            return Trial(True, symbol.ran, symbol=symbol)
        for parameter in symbol.parameters or ():
            if parameter.name == subject.keyword and parameter.passed != "position":
                return Trial(True, symbol=replace(symbol, deprecated=parameter.deprecated, warns=False))
        return Trial(None if symbol.parameters is None or symbol.any_keyword else False)

    def is_current(self, subject: Subject) -> bool:
        """Whether it is there, and neither deprecated nor a stub."""
        symbol = self.trial(subject).symbol if Subject.parse(str(subject)) else None
        return symbol is not None and symbol.deprecated is None and symbol.throws is None

    def _own(self, path: str) -> dict[str, str]:
        return self._children.get(path, {})

    def _collect(self, path: str) -> tuple[dict[str, str], bool]:
        if not (symbol := self.symbols.get(path)):
            return {}, True
        own = self._own(path)
        types = symbol.gives if symbol.kind == "value" else ()
        is_untyped = symbol.kind in ("value", "function", "alias") and not types and not own
        inherited, is_open = self._merged((*symbol.bases, *types), symbol.open or is_untyped)
        return {**inherited, **own} if inherited else own, is_open

    def _merged(self, paths: tuple[str, ...], is_open: bool) -> tuple[dict[str, str], bool]:
        merged: dict[str, str] = {}
        for path in reversed(paths):
            members, has_more = self.members(path)
            merged, is_open = merged | members, is_open or has_more
        return merged, is_open
