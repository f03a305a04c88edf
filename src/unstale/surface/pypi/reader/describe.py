"""One thing as a symbol: its kind, parameters, deprecation, and whether it is only a stub that raises."""

from __future__ import annotations

import ast
import re
from functools import partial
from types import FunctionType

from .classes import Classes
from .gives import asynchronous
from .live import deprecates_module, is_refusal
from .marks import body_note, decorator_note, first_warning, only_raises, parameter_notes, raised_message
from .members import expired
from .records import Parameter, Symbol, warned
from .rung import Rung, Thing, attribute, is_a, layers, namespace
from .signatures import constructor, signature
from .skim import last_name
from .wording import documented_deprecation, error_line, is_about_the_whole, one_line, says_gone, summary


def describe(rung: Rung, classes: Classes, thing: Thing, name: str, owner: Thing | None) -> Symbol:
    kind, is_member = thing.kind, owner is not None
    symbol: Symbol = {"kind": kind}
    if thing.ran and rung.live.runs:
        symbol["ran"] = True
    acting = _own_constructor(classes, thing) if kind == "class" else thing
    note = _note(thing, name)
    if note is None and acting and acting is not thing:
        note = _note(acting, name)
    if note is not None:
        symbol["deprecated"] = note
    message = _throws(rung, classes, acting or Thing(), name)
    if message := message or (expired(rung, classes, owner, name, thing) if owner else None):
        symbol["throws"] = message
    if kind in ("class", "function") and (found := signature(rung, classes, thing, is_member)):
        maker = constructor(classes, thing) if kind == "class" else thing
        symbol["parameters"] = _with_notes(found.parameters, maker or Thing())
        if maker and _keeps_old_positions(maker):
            at = sum(parameter.get("passed") != "keyword" for parameter in symbol["parameters"])
            symbol["parameters"].insert(at, {"name": "...more", "passed": "position"})
        if found.any_keyword:
            symbol["any_keyword"] = True
    if kind == "function" and (awaited := asynchronous(thing)) is not None:
        symbol["asynchronous"] = awaited
    if kind == "class" and (classes.is_open(thing) or _may_make_another(classes, thing)):
        symbol["open"] = True
    if not is_member and (text := summary(_doc(thing), name)):
        symbol["summary"] = text
    return symbol


def describe_module(rung: Rung, module: str, imported: bool) -> Symbol:
    symbol: Symbol = {"kind": "module"}
    outcome, file = rung.live.module(module) if imported else None, rung.sources.file(module)
    if outcome and not outcome.error:
        symbol["ran"] = True
    elif outcome and outcome.error and is_refusal(outcome.error, module):
        symbol["throws"] = error_line(outcome.error)
    if file:
        scope, name = file.scope, module.rpartition(".")[2]
        if not symbol.get("ran") and says_gone(message := only_raises(scope.body, scope) or ""):
            symbol.setdefault("throws", message)
        note = first_warning([node for node in scope.body if _may_warn_on_import(node)], scope, set())
        if note is None or not deprecates_module(note, module):
            note = documented_deprecation(scope.doc, name)
        if note is not None:
            symbol["deprecated"] = note
        if text := summary(scope.doc, module):
            symbol["summary"] = text
    symbol.update(warned(rung.live.module_warnings.get(module)))
    return symbol


def _may_warn_on_import(node: ast.stmt) -> bool:
    """At a module's top, a helper such as `deprecated(Name, __name__, …)` marks one member for later."""
    is_warning = isinstance(node, ast.Expr) and "warn" in last_name(node.value).lower()
    return is_warning or isinstance(node, ast.Assign)


def _own_constructor(classes: Classes, thing: Thing) -> Thing | None:
    """An inherited constructor's warning is about the class that wrote it."""
    members = classes.own_members(thing)
    return members.get("__init__") or members.get("__new__")


def _may_make_another(classes: Classes, thing: Thing) -> bool:
    """A `__new__` of its own may choose a subclass, as that of `pandas.Index` does."""
    maker = classes.own_members(thing).get("__new__")
    return bool(maker and maker.implementation)


def _note(thing: Thing, name: str) -> str | None:
    for layer in layers(thing.value) if thing.ran else ():
        marked = namespace(layer).get("__deprecated__")
        if type(marked) is str and is_about_the_whole(marked, name):
            return one_line(marked)
    notes = []
    function, source = thing.implementation, thing.source
    if function and source:
        notes.append(body_note(function, source.scope))
    for binding in filter(None, (source, thing.stub)):
        if binding.node:
            notes.append(decorator_note(binding.node.decorator_list, binding.scope, name))
        elif isinstance(binding.value, ast.Call):
            notes.append(decorator_note([binding.value], binding.scope, name))
        elif binding.functions:
            chosen = [function] if function and binding is source else binding.functions
            each = [decorator_note(f.decorators, binding.scope, name) for f in chosen]
            notes.append(None if None in each else each[0])
    notes.append(documented_deprecation(_doc(thing), name))
    found = [note for note in notes if note is not None]
    return next(filter(None, found), "") if found else None


def _doc(thing: Thing) -> str:
    """An instance has its class's docstring, which does not describe it."""
    if thing.ran and (thing.kind != "value" or is_a(thing.value, property)):
        value = layers(thing.value)[is_a(thing.value, (classmethod, staticmethod))]
        doc = namespace(value).get("__doc__") if is_a(value, type) else attribute(value, "__doc__")
        return doc if type(doc) is str else ""
    source = thing.source
    if source and source.functions:
        return source.functions[-1].doc
    return source.inner.doc if source and source.node else ""


def _with_notes(parameters: list[Parameter], maker: Thing) -> list[Parameter]:
    function = maker.implementation
    notes = parameter_notes(function, maker.source.scope) if function and maker.source else {}
    for parameter in parameters:
        if parameter["name"] in notes:
            parameter["deprecated"] = notes.pop(parameter["name"])
    unlisted: list[Parameter] = [{"name": n, "passed": "keyword", "deprecated": notes[n]} for n in notes]
    return [*parameters, *unlisted]


def _keeps_old_positions(maker: Thing) -> bool:
    """Whether a decorator still takes by position what the signature says is for keywords only."""
    names = maker.implementation.decorated_by if maker.implementation else ()
    return any(re.search("positional|non_?keyword", name) for name in names)


def _throws(rung: Rung, classes: Classes, thing: Thing, name: str) -> str | None:
    """Only an error that speaks of removal counts: abstract and read-only methods always raise too."""
    function, cls = thing.implementation, type(thing.value)
    if function and thing.source:
        message = raised_message(function, thing.source.scope)
        if message and not says_gone(message) and thing.ran and not thing.source.scope.outer:
            # The words may be put together by another function.
            error = rung.live.step(f"{name}()", thing.value).error
            message = error_line(error) if error else None
        return message if message and says_gone(message) else None
    if not thing.ran or thing.kind != "value" or not rung.layout.owns(str(attribute(cls, "__module__"))):
        return None
    hooks = {
        hook: f
        for base in cls.__mro__[::-1]
        for hook, f in namespace(base).items()
        if type(f) is FunctionType
    }
    probes = [partial(getattr, thing.value, "unstale")] if "__getattr__" in hooks else []
    called = classes.member(rung.of_class(cls), "__call__") if "__call__" in hooks else None
    if called and called.source and called.implementation:
        probes += [thing.value] if raised_message(called.implementation, called.source.scope) else []
    for probe in probes:
        error = rung.live.step(f"{cls.__name__}:{name}", probe).error
        if error and not isinstance(error, AttributeError) and is_refusal(error):
            return error_line(error)
    return None
