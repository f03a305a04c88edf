"""A callable's parameters: the real signature where there is one, and what overloads and stubs add."""

from __future__ import annotations

import ast
import inspect
import re
import sys
from types import CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

from .classes import Classes
from .live import MISSING
from .outline import Binding
from .records import Parameter
from .rung import Rung, Thing, attribute, is_a, layers, namespace
from .skim import Function, last_name
from .sources import type_arguments, unquoted

_PASSED: dict[object, str] = {
    inspect.Parameter.POSITIONAL_ONLY: "position",
    inspect.Parameter.KEYWORD_ONLY: "keyword",
}
_EDITS_KEYWORDS = re.compile(r"^pop$|deprecat|legacy|renam|alias", re.I)
_UNEVALUATED: dict[str, Any] = {}
if sys.version_info >= (3, 14):
    from annotationlib import Format

    _UNEVALUATED["annotation_format"] = Format.FORWARDREF


class Signature(NamedTuple):
    parameters: list[Parameter]
    any_keyword: bool
    is_real: bool = False
    """Whether it comes from Python code that was loaded, and not from a description of compiled code."""


def constructor(classes: Classes, thing: Thing) -> Thing | None:
    for ancestor in classes.lineage(thing):
        members = classes.own_members(ancestor)
        found = [members[name] for name in ("__init__", "__new__") if name in members]
        if found or not (ancestor.ran or _inherits_constructor(ancestor)):
            written = (member for member in found if member.declared or _is_python(member.value))
            return next(written, found[0] if found else None)
    return None


def signature(rung: Rung, classes: Classes, thing: Thing, is_method: bool) -> Signature | None:
    if thing.kind == "class":
        return _of_class(rung, classes, thing)
    value, declared = thing.value, thing.declared
    functions = declared.functions if declared else []
    overloads = [function for function in functions if "overload" in function.decorated_by] or functions
    is_static = is_a(value, staticmethod) or any("staticmethod" in f.decorated_by for f in functions)
    in_class = bool(declared and declared.scope.outer) and not is_static
    in_class |= bool(functions) and functions[0].name == "__new__"
    if _is_python(value):
        bound = is_a(value, MethodType) or (is_method and not is_a(value, staticmethod))
        real = _inspected(layers(value)[is_a(value, (MethodType, classmethod, staticmethod))], bound)
        if real and declared and overloads and not real.parameters and _takes_any_position(value):
            # A decorator that does not keep the signature, or the body behind overloads.
            written = _merged([_written(rung, classes, f, declared, in_class or bound) for f in overloads])
            return Signature(written.parameters, real.any_keyword)
        if real and real.any_keyword and declared:
            named = [p for f in overloads for p in _written(rung, classes, f, declared, in_class).parameters]
            known = {parameter["name"] for parameter in real.parameters}
            extra = {p["name"]: p for p in named if p["name"] not in known and p.get("passed") != "position"}
            real.parameters.extend({"name": name, "passed": "keyword"} for name in extra)
        return real and Signature(real.parameters, real.any_keyword or _wrapper_edits(value), True)
    if declared and overloads:
        only = thing.implementation if overloads is functions and not thing.stub else None
        chosen = [only] if only else overloads if thing.stub else [*functions[-1:], *overloads]
        return _merged([_written(rung, classes, f, declared, in_class) for f in chosen])
    found = _inspected(layers(value)[-1], False) if thing.ran else None
    if found and found.parameters and found.parameters[0]["name"] in ("self", "cls", "type") and is_method:
        del found.parameters[0]
    return found


def _of_class(rung: Rung, classes: Classes, thing: Thing) -> Signature | None:
    if thing.ran and any(base.__name__ == "Enum" for base in thing.value.__mro__):
        return None
    maker = constructor(classes, thing)
    if thing.stub and not (maker and _is_python(maker.value)):
        maker = constructor(classes, Thing(MISSING, thing.stub)) or maker
    if not maker or not (maker.declared or _is_python(maker.value)):
        return _inspected(thing.value, False) if thing.ran else None
    value = layers(maker.value)[1] if is_a(maker.value, staticmethod) else maker.value
    found = signature(rung, classes, maker._replace(value=value), is_method=True)
    if not found or not thing.ran:
        return found
    intercepted = any(_is_python(namespace(meta).get("__call__")) for meta in type(thing.value).__mro__)
    if found.any_keyword and "__signature__" in namespace(thing.value):
        fields = _inspected(thing.value, False)
        found = found._replace(parameters=fields.parameters) if fields else found
    return found._replace(any_keyword=found.any_keyword or intercepted)


def _inherits_constructor(thing: Thing) -> bool:
    """A decorator such as `dataclass` writes one that source does not show."""
    return bool(thing.declared and thing.declared.node and not thing.declared.node.decorator_list)


def _is_python(value: Any) -> bool:
    """Cython's functions count where they keep their signature."""
    inner = layers(value)[-1]
    if type(inner).__name__ == "cython_function_or_method":
        return _inspected(inner, False) is not None
    return type(inner) is FunctionType


def _takes_any_position(value: Any) -> bool:
    code = attribute(layers(value)[-1], "__code__")
    return isinstance(code, CodeType) and bool(code.co_flags & inspect.CO_VARARGS)


def _wrapper_edits(value: Any) -> bool:
    """Whether a decorator may take keywords out before the function sees them."""
    codes = (attribute(layer, "__code__") for layer in layers(value)[:-1])
    return any(
        code.co_flags & inspect.CO_VARKEYWORDS and any(map(_EDITS_KEYWORDS.search, code.co_names))
        for code in codes
        if isinstance(code, CodeType)
    )


def _inspected(value: Any, drop_first: bool) -> Signature | None:
    try:
        given = list(inspect.signature(value, **_UNEVALUATED).parameters.values())
    except Exception:
        return None
    listed = [p for p in given[drop_first:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    parameters = [_parameter(p.name, _PASSED.get(p.kind, ""), p.default is p.empty) for p in listed]
    return Signature(parameters, any(p.kind is p.VAR_KEYWORD for p in given))


def _written(rung: Rung, classes: Classes, function: Function, where: Binding, drop_first: bool) -> Signature:
    given = function.header.args
    ordered = [*given.posonlyargs, *given.args]
    parameters = []
    for index, argument in list(enumerate(ordered))[drop_first:]:
        by_position = index < len(given.posonlyargs)
        required = index < len(ordered) - len(given.defaults)
        parameters.append(_parameter(argument.arg, "position" if by_position else "", required))
    for index, argument in enumerate(given.kwonlyargs):
        parameters.append(_parameter(argument.arg, "keyword", given.kw_defaults[index] is None))
    rest = unquoted(given.kwarg.annotation) if given.kwarg else None
    if isinstance(rest, ast.Subscript) and last_name(rest) == "Unpack":
        options = rung.sources.named(unquoted(type_arguments(rest)[0]), where.scope)
        for table in classes.lineage(Thing(MISSING, options)) if options and options.node else ():
            fields = table.declared.inner.names.values() if table.declared else ()
            parameters += [_parameter(field.name, "keyword", False) for field in fields if field.annotation]
    return Signature(parameters, given.kwarg is not None)


def _merged(overloads: list[Signature]) -> Signature:
    """The overload with the most positions gives the order. Only what all of them require is required."""
    overloads.sort(key=lambda overload: -sum(p.get("passed") != "keyword" for p in overload.parameters))
    uses: dict[str, list[Parameter]] = {}
    for overload in overloads:
        for parameter in overload.parameters:
            uses.setdefault(parameter["name"], []).append(parameter)
    parameters = []
    for name, each in uses.items():
        ways = {parameter.get("passed", "") for parameter in each}
        required = sum(parameter.get("required", False) for parameter in each) == len(overloads)
        parameters.append(_parameter(name, ways.pop() if len(ways) == 1 else "", required))
    return Signature(parameters, any(overload.any_keyword for overload in overloads))


def _parameter(name: str, passed: str, required: bool) -> Parameter:
    """A name that starts with two underscores, mangled or not, is by convention passed by position."""
    if passed != "keyword" and (match := re.fullmatch(r"(?:_[A-Z]\w*?)?(__\w*[^_])", name)):
        name, passed = match[1], "position"
    parameter: Parameter = {"name": name}
    if passed:
        parameter["passed"] = passed
    if required:
        parameter["required"] = True
    return parameter
