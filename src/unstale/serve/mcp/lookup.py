"""`lookup_api`: one symbol in one version, and its life in the others."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from unstale.advise.window import statements
from unstale.base.text import one_line, quoted
from unstale.ecosystems.release import Ladder
from unstale.ecosystems.versions import order
from unstale.facts.fact import Fact
from unstale.facts.mined import title
from unstale.project.pins import Pin
from unstale.serve.mcp.answers import Event, Lookup, Status
from unstale.serve.mcp.arguments import LookupApi
from unstale.serve.mcp.call import Call
from unstale.serve.mcp.corrections import correction
from unstale.serve.mcp.desk import Desk
from unstale.serve.mcp.targets import as_text, resolve
from unstale.surface.events import Life, life_of
from unstale.surface.source import Source
from unstale.surface.subject import Subject
from unstale.surface.symbol import Parameter, Symbol, Trial

_MOST_FACTS, _MOST_EVENTS = 3, 6
_STATES: dict[Status, str] = {
    "present": "exists in this version",
    "deprecated": "exists in this version, and is deprecated",
    "throws": "is only a stub that throws in this version",
    "absent": "is not in this version",
    "unknown": "could be neither found nor ruled out in this version",
}


class _Seen(Struct, frozen=True):
    life: Life
    here: Trial
    nearest: tuple[Subject, ...] = ()


def lookup_api(call: Call, asked: LookupApi) -> tuple[Lookup, str]:
    return call.kept(asked, lambda: _answer(call, asked))


def _answer(call: Call, asked: LookupApi) -> tuple[Lookup, str]:
    pin, target = resolve(call, asked.package, asked.version)
    seen, ecosystem = call.run(_look, pin, asked.symbol), pin.package.ecosystem
    subject, symbol = seen.life.subject, seen.here.symbol
    naming = (f for f in call.knowledge.curated(pin.package) if subject and _is_about(f, subject))
    known = statements(naming, pin.version, None)
    answer = Lookup(
        target=target,
        symbol=(title(pin.package, subject) if subject else quoted(asked.symbol)).replace("`", ""),
        status=_status(seen.here),
        signature=_signature(pin, subject, symbol) if subject and symbol else "",
        events=tuple(_events(pin, seen.life))[-_MOST_EVENTS:],
        nearest=tuple(near.code(ecosystem) for near in seen.nearest),
        facts=tuple(map(correction, known[:_MOST_FACTS])),
        notes=("This was read from source or types, and not run.",) * (bool(symbol) and not seen.here.ran),
    )
    return answer, as_text([target], _lines(answer), answer.notes)


def _is_about(fact: Fact, subject: Subject) -> bool:
    """By its title alone: `symbols` also has words that merely show which projects meet the change."""
    return replace(fact, symbols=()).names(subject.leaf)


def _look(desk: Desk, pin: Pin, typed: str) -> _Seen:
    """A sampled ladder may miss a short-lived name, so the version itself always has the last word."""
    source = desk.knowledge.source(pin.package, pin.version, pin.registry)
    is_stored = source is desk.knowledge.stored(pin.package)
    alone = Ladder(pin.package, (source.ladder.release(pin.version),))
    typed = _without_calls(source, alone, typed)
    for ladder in (source.ladder, alone):
        if (life := life_of(source, ladder, typed, thorough=is_stored)).subject:
            return _Seen(life, source.trials(pin.version, [life.subject], True)[life.subject])
    return _Seen(life, Trial(False if life.measured else None), life.nearest)


def _without_calls(source: Source, alone: Ladder, typed: str) -> str:
    """`z.string().email()` asks about a member of the type that `z.string()` gives in this version."""
    head, call, member = typed.strip().rpartition("().")
    if not call or not (owner := life_of(source, alone, _without_calls(source, alone, head), True).subject):
        return typed
    index = source.index(alone.releases[0].version)
    if not isinstance(path := index.find(owner), str):
        return typed
    symbol, word = index.describe(path), member.partition("(")[0]
    named = [given for given in ([path] if symbol.kind == "class" else symbol.gives) if Subject.parse(given)]
    fitting = [given for given in named if word in index.members(given)[0]]
    members, is_open = index.result_members(path)
    if not fitting and not is_open and word not in members:
        fitting = named[-1:]
    return f"{fitting[0]}.{member}" if fitting else typed


def _status(here: Trial) -> Status:
    if not here.present:
        return "unknown" if here.present is None or here.accepted else "absent"
    if here.symbol and here.symbol.throws is not None:
        return "throws"
    return "deprecated" if here.symbol and here.symbol.deprecated is not None else "present"


def _signature(pin: Pin, subject: Subject, symbol: Symbol) -> str:
    """Names only, over all overloads, with `?` on the optional ones. Deprecated ones are left out."""
    if symbol.parameters is None or not subject.names:
        return ""
    parts = [_spelled(p) for p in symbol.parameters if p.passed != "keyword"]
    keys = [p for p in symbol.parameters if p.passed == "keyword" and p.deprecated is None]
    more = ["…"] * symbol.any_keyword
    if pin.package.ecosystem == "pypi":
        parts += ["*"] * bool(keys) + [*map(_spelled, keys), *more]
    else:
        for at in range(len(parts)):
            if own := [_spelled(key) for key in keys if key.of == at]:
                parts[at] += f": {{ {', '.join(own + more)} }}"
    return one_line(f"{'async ' * bool(symbol.asynchronous)}{subject.names[-1]}({', '.join(parts)})", 600)


def _spelled(parameter: Parameter) -> str:
    return parameter.name + "?" * (not parameter.required)


def _events(pin: Pin, life: Life) -> Iterator[Event]:
    package = pin.package
    for event in life.events:
        instead = event.replacement and title(package, event.replacement, life.subject)
        yield Event(
            kind=event.kind,
            release=str(event.when),
            later=order(package.ecosystem, event.when.first) > order(package.ecosystem, pin.version),
            replacement=(instead or "").replace("`", ""),
            note="" if instead else one_line(event.note, 160),
        )


def _lines(answer: Lookup) -> Iterator[str]:
    yield f"{quoted(answer.symbol)} {_STATES[answer.status]}."
    if answer.signature:
        yield f"Parameters: {quoted(answer.signature, 600)}"
    for event in answer.events:
        line = f"- {event.kind}: {event.release}" + ", later than this version" * event.later
        line += f"; the replacement is {quoted(event.replacement)}" * bool(event.replacement)
        yield line + f"; the package says {quoted(event.note)}" * bool(event.note)
    if answer.nearest:
        yield f"The nearest real names: {', '.join(map(quoted, answer.nearest))}."
    yield from (f"- {fact.says}" for fact in answer.facts)
