"""Follows a reference through the pinned surface, and notes each step that looks wrong. Pure.

It infers nothing that the surface does not state, and stops wherever a type is unknown.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from unstale.ecosystems.package import Ecosystem
from unstale.surface.change import ChangeKind
from unstale.surface.lookup import Index
from unstale.surface.subject import Subject
from unstale.surface.symbol import Symbol
from unstale.syntax.reference import Await, Call, Member, Place, Reference, Step

_OF_ANY_VALUE = {
    *("apply", "bind", "call", "constructor", "hasOwnProperty", "length", "name", "prototype", "toString"),
    *("valueOf", "then", "catch", "finally", "default"),
}
_OF_ANY_ELEMENT = {"key", "ref", "children"}


class Suspicion(Struct, frozen=True):
    subject: Subject
    kind: ChangeKind
    """`removed` stands for any absence."""
    place: Place
    surety: Literal["certain", "if-dated", "doubtful", "faint"] = "certain"
    """`if-dated` is reported only if another release differs, and `doubtful` then only as a warning.
    `faint` is like `if-dated`, but is looked into only briefly."""
    member: Member | None = None


class _Value(Struct, frozen=True, cache_hash=True):
    """What a chain has reached."""

    subject: Subject
    """Its name, under which its members are looked for in other releases."""
    paths: tuple[str, ...]
    """Where the surface describes it: several for a union."""
    is_instance: bool = False
    is_exact: bool = True
    """False where it may be of a derived class, with members of its own."""
    pending: Suspicion | None = None
    """Set while it is a promise or a coroutine."""
    may_be_overridden: bool = False
    """For a method, whether a derived class's may be the one that is called."""


def _deprecates_only_making(symbol: Symbol) -> bool:
    return symbol.kind == "class" and "__init__" in (symbol.deprecated or "")


def _without_places(step: Step) -> object:
    if isinstance(step, Member):
        return step.name, step.form, step.guarded
    if isinstance(step, Call):
        return step.guarded, *[(each.keyword, each.position) for each in step.arguments if each.keyword]
    return step


class Follower:
    """Code repeats itself, so a step that raised no suspicion is not taken again, wherever it stands."""

    def __init__(self, ecosystem: Ecosystem, index: Index) -> None:
        self.index, self.is_python = index, ecosystem == "pypi"
        self.found: list[Suspicion] = []
        self._taken: dict[tuple[object, ...], _Value | None] = {}

    def follow(self, reference: Reference) -> list[Suspicion]:
        if reference.guarded:
            return []
        self.found = []
        value, steps = self._module(reference), reference.steps
        for step, following in zip_longest(steps, steps[1:]):
            if not value:
                break
            is_used = following is not None or reference.ending == "unpacked"
            value = self._take(value, step, is_used, isinstance(following, Call))
            if isinstance(step, Member) and step.form != "access" and following is not None:
                self._repeat_at_use(step, following)
        if value and value.pending and reference.ending != "other":
            is_stored = reference.ending == "property"
            self.found.append(replace(value.pending, surety="doubtful" if is_stored else "if-dated"))
        return [suspicion for suspicion in self.found if Subject.parse(str(suspicion.subject))]

    def _repeat_at_use(self, name: Member, use: Step) -> None:
        """A stub, a deprecated name or a destructured `undefined` does no harm until it is used."""
        found = self.found[-1] if self.found and self.found[-1].member == name else None
        if (
            not found
            or not isinstance(use, Call | Member)
            or use.guarded
            or use.place.line == name.place.line
        ):
            return
        fails_there = found.kind == "removed" and name.form == "other" and name.name != "default"
        if (
            fails_there
            or found.kind == "now-throws"
            or (found.kind == "deprecated" and isinstance(use, Call))
        ):
            self.found.append(replace(found, place=use.place, member=None))

    def _module(self, reference: Reference) -> _Value | None:
        subject = Subject(reference.module)
        if subject.path in self.index.symbols:
            self._look_at(subject, [self.index.describe(subject.path)], reference.place, None, is_used=True)
            return _Value(subject, (subject.path,))
        if any(part.startswith("_") for part in reference.module.split(".")):
            # No surface lists a private module, so its names are tried one by one.
            return _Value(subject, (subject.path,), is_exact=False) if self.is_python else None
        # A Python package that went is named once, whichever of its modules is imported.
        while self.is_python and "." in subject.module:
            above = Subject(subject.module.rpartition(".")[0])
            if above.path in self.index.symbols:
                break
            subject = above
        self.found.append(Suspicion(subject, "removed", reference.place))
        return None

    def _take(self, value: _Value, step: Step, is_used: bool, is_called: bool) -> _Value | None:
        if (key := (value, _without_places(step), is_used, is_called)) in self._taken:
            return self._taken[key]
        earlier = len(self.found)
        reached = self._step(value, step, is_used, is_called)
        if len(self.found) == earlier and not (reached and reached.pending):
            self._taken[key] = reached
        return reached

    def _step(self, value: _Value, step: Step, is_used: bool, is_called: bool) -> _Value | None:
        if isinstance(step, Await):
            return _Value(value.subject, value.paths, value.is_instance, value.is_exact)
        if value.pending:
            if isinstance(step, Member) and not self._is_universal(step.name) and not step.guarded:
                self.found.append(value.pending)
            return None
        if isinstance(step, Member):
            return self._member(value, step, is_used, is_called)
        if isinstance(step, Call):
            return self._call(value, step)
        is_type = all(symbol.kind in ("class", "type") for symbol in self._symbols(value.paths))
        return _Value(value.subject, value.paths, True, False) if is_type else None

    def _member(self, value: _Value, step: Member, is_used: bool, is_called: bool) -> _Value | None:
        index, holder = self.index, value.subject
        subject = Subject(holder.module, (*holder.names, step.name))
        if (
            self.is_python
            and not holder.names
            and (inner := f"{holder.module}.{step.name}:") in index.symbols
        ):
            paths = [path for path in (subject.path, inner) if path in index.symbols][:1]
        else:
            paths = [path for owner in value.paths if (path := index.members(owner)[0].get(step.name))]
        if (
            not self.is_python
            and self._is_namespace(value)
            and f"{holder.module}:{step.name}" in index.symbols
        ):
            subject = Subject(holder.module, (step.name,))
            paths = [subject.path]
        if not paths and not self.is_python and holder.names in ((), ("default",)):
            # To an importer, a CommonJS module and its default export are one object.
            others = (f"{holder.module}:", f"{holder.module}:default")
            if step.name == "default" and not holder.names:
                if not step.guarded:
                    self.found.append(Suspicion(subject, "removed", step.place, "if-dated", step))
                return _Value(holder, value.paths, is_exact=False)
            paths = [p for o in others if o in index.symbols and (p := index.members(o)[0].get(step.name))]
        if not paths:
            self._missing(value, subject, step, is_called)
            return None
        symbols = [index.describe(path) for path in paths]
        if not is_called:
            symbols = [replace(s, deprecated=None) if _deprecates_only_making(s) else s for s in symbols]
        if not step.guarded:
            self._look_at(subject, symbols, step.place, step, is_used)
        paths = list(dict.fromkeys(map(index.canonical, paths)))
        if paths[0].endswith(":"):
            return _Value(Subject(paths[0][:-1]), (paths[0],))
        types = tuple(path for symbol in symbols if symbol.kind == "value" for path in symbol.gives)
        if types and subject.owner:
            return self._instance(subject, types)
        return _Value(subject, tuple(paths), may_be_overridden=not value.is_exact)

    def _is_namespace(self, value: _Value) -> bool:
        """Whether it is a default export that only gathers the module's names, which are better described."""
        is_default = value.subject.names == ("default",) and not value.is_instance
        return is_default and all(s.kind == "value" and not s.gives for s in self._symbols(value.paths))

    def _missing(self, value: _Value, subject: Subject, step: Member, is_called: bool) -> None:
        is_open = any(self.index.members(path)[1] for path in value.paths)
        is_private = step.name.startswith("_")
        if step.guarded or (subject.owner and self._is_universal(step.name)):
            return
        if is_private and (subject.owner or not self.is_python or step.name.startswith("__")):
            return
        if not subject.owner and self.is_python:
            # A module may be given a variable while it is in use, as Django's tests give `mail.outbox`.
            is_variable = step.form == "access" and not is_called and step.name.islower()
            is_certain = value.is_exact and not is_private and not is_variable
        elif not subject.owner:
            # `require` may give a function, to which plug-ins, mixins and mocks add members.
            whole = self._symbols([f"{subject.module}:default"])
            is_open |= any(symbol.kind in ("function", "class") for symbol in whole)
            is_certain = value.is_exact and (step.form != "access" or not is_open)
        elif is_open and self.is_python and not is_called:
            # Such as a data frame's column.
            self.found.append(Suspicion(subject, "removed", step.place, "faint", step))
            return
        else:
            # Other code may add to any JavaScript object, and set any attribute of a Python one.
            is_certain = self.is_python and value.is_exact and is_called and not is_open
        self.found.append(
            Suspicion(subject, "removed", step.place, "certain" if is_certain else "if-dated", step)
        )

    def _call(self, value: _Value, call: Call) -> _Value | None:
        if value.is_instance:
            # An instance of the file's own subclass, whose constructor is unknown.
            return value if not value.is_exact and len(value.subject.names) == 1 else None
        subject, paths = value.subject, value.paths
        if not subject.names and f"{subject.module}:default" in self.index.symbols:
            subject, paths = Subject(subject.module, ("default",)), (f"{subject.module}:default",)
        if not subject.names or len(symbols := self._symbols(paths)) != 1:
            return None
        (symbol,) = symbols
        if not call.guarded:
            self._keywords(subject, symbol, call, symbol.any_keyword or value.may_be_overridden)
        if symbol.kind == "class":
            return _Value(subject, paths, is_instance=True)
        if symbol.kind != "function":
            return None
        called = Subject(subject.module, (*subject.names[:-1], f"{subject.names[-1]}()"))
        result = self._instance(called, symbol.gives)
        if symbol.asynchronous and not call.guarded:
            pending = Suspicion(subject, "now-async", call.place, "if-dated")
            return _Value(result.subject, result.paths, True, False, pending)
        return result if symbol.gives and symbol.asynchronous is False else None

    def _instance(self, written: Subject, types: Sequence[str]) -> _Value:
        """A public type goes by its own name, which other releases are likely to share."""
        paths = tuple(dict.fromkeys(map(self.index.canonical, types)))
        named = Subject.parse(paths[0]) if len(paths) == 1 else None
        return _Value(named or written, paths, is_instance=True, is_exact=False)

    def _keywords(self, subject: Subject, symbol: Symbol, call: Call, is_open: bool) -> None:
        given = [(argument.keyword, argument) for argument in call.arguments if argument.keyword]
        if symbol.parameters is None or not given:
            return
        listed = {
            parameter.name: parameter for parameter in symbol.parameters if parameter.passed != "position"
        }
        takes_options = {parameter.of for parameter in listed.values()}
        for name, argument in given:
            keyword = Subject(subject.module, subject.names, name)
            if name in listed:
                is_its_own = self.is_python or listed[name].of == argument.position
                if listed[name].deprecated is not None and is_its_own:
                    self.found.append(Suspicion(keyword, "deprecated", argument.place))
            elif self.is_python:
                self.found.append(
                    Suspicion(keyword, "removed", argument.place, "if-dated" if is_open else "certain")
                )
            elif argument.position in takes_options and name not in _OF_ANY_ELEMENT and "-" not in name:
                self.found.append(Suspicion(keyword, "removed", argument.place, "if-dated"))

    def _look_at(
        self, subject: Subject, symbols: Sequence[Symbol], place: Place, step: Member | None, is_used: bool
    ) -> None:
        if is_used and None not in [symbol.throws for symbol in symbols]:
            self.found.append(Suspicion(subject, "now-throws", place, "if-dated", step))
        elif None not in [symbol.deprecated for symbol in symbols]:
            self.found.append(
                Suspicion(subject, "deprecated", place, "certain" if is_used else "doubtful", step)
            )

    def _symbols(self, paths: Sequence[str]) -> list[Symbol]:
        return [self.index.describe(path) for path in paths if path in self.index.symbols]

    def _is_universal(self, name: str) -> bool:
        return not self.is_python and name in _OF_ANY_VALUE
