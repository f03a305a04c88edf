"""`get_corrections`: the best of a pack, or the facts about one topic."""

from msgspec.structs import replace

from unstale.advise.gather import gather
from unstale.advise.pack import build_pack
from unstale.advise.window import Advice, Statement
from unstale.advise.wording import sentence
from unstale.base.text import quoted
from unstale.project.pins import Pin
from unstale.serve.mcp.answers import Correction, Corrections
from unstale.serve.mcp.arguments import GetCorrections
from unstale.serve.mcp.call import Call
from unstale.serve.mcp.mining import documented_additions, pack_for, window_start
from unstale.serve.mcp.targets import as_text, resolve
from unstale.serve.mcp.topics import Topics

_WITH_CODE = 2
_MOST_BENCHMARKS, _ROOM_FOR_BENCHMARKS = 2, 2000
_STEP_DOWN = 1e-3
"""More than any difference that severity makes to a statement's worth."""


def get_corrections(call: Call, asked: GetCorrections) -> tuple[Corrections, str]:
    return call.kept(asked, lambda: _answer(call, asked))


def correction(statement: Statement, with_code: bool = False) -> Correction:
    fact = statement.fact
    return Correction(
        id=fact.id,
        kind=fact.kind if statement.stance == "holds" else "not-yet",
        severity=fact.severity,
        evidence=fact.evidence,
        says=sentence(statement),
        release=str(fact.when or ""),
        write=fact.current if with_code and statement.stance == "holds" else "",
    )


def _answer(call: Call, asked: GetCorrections) -> tuple[Corrections, str]:
    topic, model = asked.topic.strip(), asked.model.strip()
    window_start(call, model)  # An unknown model is an error even where a topic needs no window.
    pin, target = resolve(call, asked.package, asked.version)
    if topic:
        advice, notes = _about(call, pin, model, topic)
    else:
        pack = pack_for(call, pin, model)
        advice = call.kept(("brief", pin, model), lambda: _without_code(pack.advice))
        notes = pack.notes
    benchmarks = call.benchmarks(pin.package)[-_MOST_BENCHMARKS:]
    effects = [str(run) for run in benchmarks if not topic and asked.budget >= _ROOM_FOR_BENCHMARKS]
    text, shown = build_pack(advice, asked.budget - sum(map(len, effects)))
    left_out = len(advice.statements) - len(shown)
    if topic and not advice.statements:
        text = (
            f"No known change is about {quoted(topic)}, which does not prove that nothing changed. "
            "`lookup_api` answers for one name."
        )
    elif left_out and not topic:
        text += "`topic` searches them all, and gives code."
    answer = Corrections(
        target=target,
        known_up_to=advice.boundary or "",
        facts=tuple(correction(one, _has_code(text, one)) for one in shown),
        left_out=left_out,
        benchmarks=benchmarks,
        notes=(*advice.caveats, *notes),
    )
    return answer, as_text([target], [text.rstrip(), *effects], notes)


def _about(call: Call, pin: Pin, model: str, topic: str) -> tuple[Advice, tuple[str, ...]]:
    """Every curated fact is searched, however old. Releases are installed only if none of them fits."""
    package = pin.package
    curated = call.kept(("curated", pin), lambda: gather(call.knowledge, package, pin.version, None, None))
    hits: list[Statement] = []
    notes: tuple[str, ...] = ()
    if curated.statements and not call.knowledge.stored(package):
        hits = call.kept(("topics", pin), lambda: Topics(curated.statements)).search(topic, package.name)
    if not hits:
        pack = pack_for(call, pin, model)
        topics = call.kept(("topics", pin, model), lambda: _all_topics(call, pin, curated, pack.advice))
        hits, notes = topics.search(topic, package.name), pack.notes
    hits[_WITH_CODE:] = map(_brief, hits[_WITH_CODE:])
    weighed = (replace(one, fact=replace(one.fact, weight=_STEP_DOWN**at)) for at, one in enumerate(hits))
    return replace(curated, statements=tuple(weighed)), notes


def _all_topics(call: Call, pin: Pin, curated: Advice, window: Advice) -> Topics:
    mined = [one for one in window.statements if one.fact.mined]
    every = (*curated.statements, *call.run(documented_additions, pin), *mined)
    return Topics(list({one.fact.id: one for one in every}.values()))


def _without_code(advice: Advice) -> Advice:
    """Thirty facts of a line each serve an overview better than six with their examples."""
    return replace(advice, statements=tuple(map(_brief, advice.statements)))


def _brief(statement: Statement) -> Statement:
    said = replace(statement.fact, says_before=sentence(statement), stale="", current="", error="")
    return replace(statement, fact=said)


def _has_code(text: str, statement: Statement) -> bool:
    """Whether the budget had room for its example."""
    return all(line.strip() in text for line in statement.fact.current.splitlines())
