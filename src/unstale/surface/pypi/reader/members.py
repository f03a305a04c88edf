"""Looks for a member of a class or of a value. What a class lacks, its instances may still have."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from types import GetSetDescriptorType

from .calls import attempts, instance_of
from .classes import Classes, methods
from .layout import Layout
from .live import MISSING, is_refusal
from .rung import Found, Rung, Thing, is_a, layers
from .signatures import signature
from .skim import last_name
from .sources import Sources
from .wording import error_line, mentions, says_gone

_STORE = re.compile(rb"\.(?<!self\.)(\w+) = ")


def find_member(rung: Rung, classes: Classes, owner: Thing, name: str) -> Found:
    member = classes.member(owner, name)
    if not owner.ran:
        if member:
            return Found(True, thing=member, owner=owner)
        return Found(None if classes.is_open(owner) or _is_hinted_at(classes, owner, name) else False)
    outcome = rung.live.step(f"{owner.value.__name__}.{name}", partial(getattr, owner.value, name))
    if member:
        return Found(True, "", member, outcome.warning, owner=owner)
    if not outcome.error:
        return Found(True, "", Thing(outcome.value), outcome.warning)
    error = error_line(outcome.error)
    if not is_refusal(outcome.error) or classes.stores_any(owner) or _is_hinted_at(classes, owner, name):
        return Found(None, error)
    if _is_set_elsewhere(rung, name):
        return Found(None, error)
    return _ask_an_instance(rung, classes, owner, name) if classes.is_open(owner) else Found(False, error)


def find_on_value(rung: Rung, classes: Classes, parent: Found, name: str) -> Found:
    """A member's value is an instance's own, so the one on the class says nothing of it."""
    value = parent.thing.value
    if value is MISSING or value is None or parent.owner:
        return Found(None)
    if is_a(wrapped := layers(value)[-1], type):
        return find_member(rung, classes, rung.of_class(wrapped), name)
    outcome = rung.live.step(f"{type(value).__name__}().{name}", partial(getattr, value, name))
    if not outcome.error:
        return Found(True, "", Thing(outcome.value, rung.locate(outcome.value)), outcome.warning)
    error, cls = error_line(outcome.error), rung.of_class(type(value))
    is_plain = not classes.has_getattr(cls) and not classes.member(cls, name)
    return Found(False if is_refusal(outcome.error) and (says_gone(error) or is_plain) else None, error)


def expired(rung: Rung, classes: Classes, owner: Thing, name: str, member: Thing) -> str | None:
    """The error of a compiled attribute that is kept only to say that it was removed."""
    if not rung.live.runs or not owner.ran or not _may_have_expired(rung, member):
        return None
    return _expired_attributes(rung, classes, member.value.__objclass__).get(name)


def _may_have_expired(rung: Rung, member: Thing) -> bool:
    if type(member.value) is not GetSetDescriptorType or not rung.layout.has_stubs:
        return False
    stub = member.stub
    written = [stub.annotation, *(function.header.returns for function in stub.functions)] if stub else []
    is_promised = bool(stub) and not any(last_name(node) in ("NoReturn", "Never") for node in written)
    return not is_promised and rung.layout.owns(member.value.__objclass__.__module__)


@lru_cache(None)
def _expired_attributes(rung: Rung, classes: Classes, cls: type) -> dict[str, str]:
    members = classes.own_members(rung.of_class(cls))
    names = [name for name in members if name[0] != "_" and _may_have_expired(rung, members[name])]

    def actions() -> Iterator[Callable[[], object]]:
        instance = instance_of(rung.live, cls, None, bare=False)
        yield from (partial(getattr, instance, name) for name in names if instance is not MISSING)

    calls = attempts(rung.live, actions)
    return {names[index]: call.error for index, call in enumerate(calls) if says_gone(call.error)}


def _is_hinted_at(classes: Classes, owner: Thing, name: str) -> bool:
    """Whether the class uses such an attribute or promises it, or its file assigns one to anything."""
    sources = [ancestor.source for ancestor in classes.lineage(owner) if ancestor.source]
    store = re.compile(rf"(?<!self)\.{name} *(:[^=\n]+)?=(?!=)|setattr(__)?\([\w.]+, *[\"']{name}[\"']")
    use = re.compile(rf"\bself\.{name}(?![\w(])")
    return any(
        name in source.inner.names
        or (f".{name}" in source.scope.file.text and any(use.search(m.code) for m in methods(source)))
        or (name in source.scope.file.text and store.search(source.scope.file.text))
        for source in sources
    )


def _is_set_elsewhere(rung: Rung, name: str) -> bool:
    """A function in another file may give it to instances, as scikit-learn's does `n_features_in_`."""
    return "_" in name and name.encode() in _stored_on_others(rung.layout, rung.sources)


@lru_cache(None)
def _stored_on_others(layout: Layout, sources: Sources) -> set[bytes]:
    places = (sources.place(module) for module in layout.modules if "tests" not in module.split("."))
    return {name for place in places if place for name in _STORE.findall(place.read_bytes())}


def _ask_an_instance(rung: Rung, classes: Classes, owner: Thing, name: str) -> Found:
    """An error counts only if it names this class: one that passes attributes on names something else."""
    found = signature(rung, classes, owner, is_method=False)

    def actions() -> Iterator[Callable[[], object]]:
        parameters = found.parameters if found else None
        instance = instance_of(rung.live, owner.value, parameters, bare=not classes.is_opaque(owner))
        if instance is not MISSING:
            yield partial(getattr, instance, "unstale_has_no_such_name")
            yield partial(getattr, instance, name)

    calls = attempts(rung.live, actions)
    if len(calls) != 2 or not calls[0].error:
        return Found(None)
    error, warnings = calls[1]
    if not error:
        return Found(True, warning=warnings[0] if warnings else None)
    is_own = error.startswith("AttributeError") and mentions(error, owner.value.__name__)
    return Found(False if (is_own or says_gone(error)) and mentions(error, name) else None, error)
