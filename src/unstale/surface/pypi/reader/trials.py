"""Tries one subject: whether it is there, and what a real call says of a keyword or a deprecation."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial

from .calls import Call, attempts, dummy_calls, instance_of
from .classes import Classes
from .describe import describe, describe_module
from .live import MISSING, Live
from .lookup import look_up
from .marks import deprecates_keyword
from .records import Parameter, Symbol, Trial, warned
from .rung import Found, Rung, Thing, is_a, layers
from .signatures import constructor, signature
from .wording import error_line, is_about_the_whole, mentions, says_going, says_gone

_SUBJECT = re.compile(r"(\w+(?:\.\w+)*):(\w+(?:\.\w+)*)?(?:\((\w+)\))?")
_REJECTS = (
    r"(?i)(unexpected|invalid|unknown|unsupported|unrecognized) (keyword|argument|parameter|option|kwarg)s?"
    r"( arguments?)?(\(s\))?\W+{0}(?!\w)|passed as keyword arguments.*\b{0}\b|\b{0}\W+is an invalid keyword"
    r"|\b{0} extra (inputs|fields) (are )?not permitted|takes no keyword arguments"
)
_NAMES_IT = r"(?<!\w){0}[`'\"()]* (\w+ )?(is|are|was|has been) (now )?deprecated"


def try_subjects(rung: Rung, subjects: list[str]) -> dict[str, Trial]:
    """A module that cannot be imported here, as for a missing dependency, is read from source instead."""
    classes, unrun = Classes(rung), rung._replace(live=Live(None))
    written = Classes(unrun)
    trials: dict[str, Trial] = {}
    for subject in subjects:
        try:
            trial = _try(rung, classes, subject)
            if trial["present"] is None and rung.live.module(subject.partition(":")[0]).error:
                trial = {**_try(unrun, written, subject), "error": trial.get("error", "")}
            trials[subject] = trial
        except Exception as error:
            # Looking at an object can run its code, and one odd object must not cost the other answers.
            trials[subject] = {"present": None, "error": f"it could not be inspected: {error_line(error)}"}
    return trials


def _try(rung: Rung, classes: Classes, subject: str) -> Trial:
    match = _SUBJECT.fullmatch(subject)
    if not match:
        return {"present": None}
    module, names, keyword = match[1], match[2].split(".") if match[2] else [], match[3]
    found = look_up(rung, classes, module, names)
    trial: Trial = {"present": found.present, "ran": rung.live.runs, "error": found.error}
    if not found.present:
        if found.present is False and len(names) == 1 and not keyword:
            trial["accepted"] = _is_for_type_checkers(rung, module, names[0])
        return trial
    if not found.thing.ran and found.thing.source and found.thing.source.set_in:
        trial["ran"] = False
    if found.module:
        symbol = describe_module(rung, found.module, rung.live.runs)
    else:
        symbol = describe(rung, classes, found.thing, names[-1], found.owner)
    symbol.update(warned(found.warning))
    trial["symbol"] = symbol
    if keyword:
        symbol.pop("warns", None)
        trial.update(_try_keyword(rung, classes, found, names[-1] if names else "", symbol, keyword))
        _speak_of_keyword(symbol, keyword)
    elif not found.module and not symbol.get("warns") and _may_speak(classes, found, symbol):
        _confirm(_call(rung, classes, found, names[-1], symbol), names[-1], symbol)
    if "throws" in symbol and not keyword:
        trial["error"] = symbol["throws"]
    return trial


def _is_for_type_checkers(rung: Rung, module: str, name: str) -> bool:
    """Whether a stub, or a branch under `TYPE_CHECKING`, has a name that no import gives."""
    stub, source = rung.sources.file(module, stub=True), rung.sources.file(module)
    written = source.scope.names.get(name) if source else None
    return bool((stub and stub.is_stub and name in stub.scope.names) or (written and written.typing_only))


def _may_speak(classes: Classes, found: Found, symbol: Symbol) -> bool:
    """Whether a call may give a warning. An older release often gave it before its source was marked."""
    if "throws" in symbol or "deprecated" in symbol:
        return True
    acting = _acting(classes, found, symbol)
    function = acting.implementation
    if not function:
        return symbol["kind"] == "function"
    return len(layers(acting.value)) > 1 or bool(re.search("[wW]arn|[dD]eprecat", function.code))


def _acting(classes: Classes, found: Found, symbol: Symbol) -> Thing:
    return (constructor(classes, found.thing) if symbol["kind"] == "class" else found.thing) or Thing()


def _shelves(acting: Thing, keyword: str) -> bool:
    """Whether `**extra` is only put away as `self.extra`, in a file that reads neither it nor the keyword."""
    function, source = acting.implementation, acting.source
    if not (function and source and (rest := function.header.args.kwarg)) or function.decorators:
        return False
    kept = re.search(rf"\bself(\.\w+)(?::[^=\n]+)? = {rest.arg}$", function.code, re.M)
    uses, text = re.findall(rf"(?<![.\w]){rest.arg}\b", function.code), source.scope.file.text
    if not kept or len(uses) > 1:
        return False
    return len(re.findall(rf"\{kept[1]}\b", text)) == 1 and not re.search(rf"\b{keyword}\b", text)


def _confirm(calls: list[Call], name: str, symbol: Symbol) -> None:
    """A warning that source did not foretell must name the subject, and come from every call that worked."""
    foretold = symbol.get("deprecated", "")[:20]
    for warning in (warning for call in calls for warning in call.warnings):
        names_it = (
            mentions(warning, name) if "deprecated" in symbol else re.search(_NAMES_IT.format(name), warning)
        )
        is_general = is_about_the_whole(warning, name) and _always(calls, warning)
        if (names_it and is_general) or (foretold and foretold in warning):
            symbol.update(warned(warning))
            return
    if calls and all(says_gone(call.error) for call in calls):
        # A helper that reads like a warning may raise.
        error = calls[0].error
        is_its_end = "deprecated" in symbol and mentions(error, name) and is_about_the_whole(error, name)
        if "throws" in symbol or is_its_end:
            symbol["throws"] = error


def _always(calls: list[Call], warning: str) -> bool:
    return all(call.error or warning in call.warnings for call in calls)


def _try_keyword(
    rung: Rung, classes: Classes, found: Found, name: str, symbol: Symbol, keyword: str
) -> Trial:
    parameters = symbol.get("parameters")
    listed = next(
        (p for p in parameters or () if p["name"] == keyword and p.get("passed") != "position"), None
    )
    is_ignored = not listed and _shelves(_acting(classes, found, symbol), keyword)
    if is_ignored or not (found.thing.ran and rung.live.runs):
        is_closed = parameters is not None and not symbol.get("any_keyword") and not _is_decorated(found)
        is_closed |= is_ignored
        return {"present": True if listed else False if is_closed else None, "ran": False}
    known = signature(rung, classes, found.thing, found.owner is not None) if parameters is not None else None
    is_sure = bool(listed and known and known.is_real)
    if is_sure and not _may_speak(classes, found, symbol):
        return {"present": True}
    calls = _call(rung, classes, found, name, symbol, keyword)
    if refusal := _refusal(calls, keyword, is_sure):
        return {"present": False, "error": refusal}
    heard = [text for call in calls for text in call.warnings if deprecates_keyword(text, keyword)]
    if not listed:
        heard = [text for text in heard if says_going(text, keyword)]
    elif "deprecated" not in listed:
        heard = [text for text in heard if all(text in call.warnings for call in calls)]
    warning = heard[0] if heard else None
    if warning is not None:
        added: Parameter = {"name": keyword, "passed": "keyword"}
        if not listed:
            symbol["parameters"] = [*(parameters or ()), added]
        (listed or added)["deprecated"] = warning
        symbol["warns"] = True
    if listed or warning:
        return {"present": True}
    return {"present": None, "accepted": any(not call.error for call in calls)}


def _speak_of_keyword(symbol: Symbol, keyword: str) -> None:
    """In the trial of a keyword, the symbol's deprecation is that keyword's and not the function's."""
    symbol.pop("deprecated", None)
    for parameter in symbol.get("parameters") or ():
        if parameter["name"] == keyword and "deprecated" in parameter:
            symbol["deprecated"] = parameter["deprecated"]


def _refusal(calls: list[Call], keyword: str, is_listed: bool) -> str:
    """An error that is about the keyword itself, and not about the made-up value."""
    errors = [call.error for call in calls]
    if not errors or not all(errors):
        return ""
    openings = [re.split(r"\.\s|\b[Uu]se\b", error, maxsplit=1)[0] for error in errors]
    if all(mentions(opening, keyword) and says_gone(opening) for opening in openings):
        return errors[0]
    return (
        ""
        if is_listed
        else next((error for error in errors if re.search(_REJECTS.format(keyword), error)), "")
    )


def _is_decorated(found: Found) -> bool:
    function = found.thing.implementation
    return bool(function and function.decorated_by - {"classmethod", "staticmethod"})


def _call(
    rung: Rung, classes: Classes, found: Found, name: str, symbol: Symbol, keyword: str = ""
) -> list[Call]:
    thing, owner = found.thing, found.owner
    if not (thing.ran and rung.live.runs):
        return []

    def actions() -> Iterator[Callable[[], object]]:
        target = thing.value
        if owner and is_a(target, (classmethod, staticmethod)):
            target = getattr(owner.value, name)
        elif owner and hasattr(type(target), "__get__"):
            known = signature(rung, classes, owner, is_method=False)
            instance = instance_of(rung.live, owner.value, known.parameters if known else None)
            if symbol["kind"] == "value":
                yield partial(getattr, instance, name)
                return
            target = partial(target, None) if instance is MISSING else target.__get__(instance, owner.value)
        if callable(target):
            yield from dummy_calls(target, symbol.get("parameters"), keyword)

    return attempts(rung.live, actions)
