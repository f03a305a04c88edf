"""A small corpus, and runs in every state, written from the lab's own record types."""

import hashlib
import random
from pathlib import Path

import msgspec
import tomlkit

from unstale.base.files import pretty_json
from unstale.ecosystems.package import Package
from unstale.facts.claim import LibraryFile
from unstale.facts.corpus import Library
from unstale.facts.curated import proof_digest
from unstale.facts.measured import Measured, Measurement, Stretch
from unstale.lab.battery import records as battery
from unstale.lab.bench.cells import cell_keys
from unstale.lab.bench.draw import DRAW, Draw
from unstale.lab.bench.gate import GATE, Gate, Gated, Refill
from unstale.lab.bench.pool import Cutoff, Eligible, Pool, Terms, Top
from unstale.lab.bench.predictions import parse_prediction
from unstale.lab.bench.records import (
    ARMS,
    EXCLUSIONS,
    REGISTRATION,
    ROUNDS,
    START,
    Candidate,
    Context,
    Registration,
    Round,
    Start,
)
from unstale.lab.bench.seats import Seating
from unstale.lab.bench.task import Task
from unstale.lab.boundary.quiz import QUIZ, Item, Quiz
from unstale.lab.execute import Executed
from unstale.lab.form import Voice
from unstale.lab.store import Run, Seal
from unstale.lab.subjects.asking import Exchange
from unstale.lab.subjects.subject import Answer, Identity
from unstale.ladder.dating import Between, Exact
from unstale.surface.subject import Subject

PACKAGE, MODEL, TIME = Package("npm", "acme"), "scripted", "2026-03-04T05:06:07Z"
RELEASES = {
    "1.8.0": "2024-01-01",
    "1.9.0": "2024-03-01",
    "1.10.0": "2024-06-01",
    "2.0.0": "2025-01-01",
    "2.1.0": "2025-03-01",
    "2.1.1": "2025-04-01",
    "2.2.0": "2025-06-01",
    "2.3.0": "2025-09-01",
    "3.0.0": "2026-01-01",
}
CONTEXT = "A long context, to be shown once. " * 30
BEGIN, END = "<!-- unstale:figures:begin -->", "<!-- unstale:figures:end -->"
COMMAND = "/home/someone/ask.sh"
PREDICTIONS = ("final-higher", "harms", "fewer-rounds", "rising-gains-more")
HOSTILE = (
    '</script></pre></title>"\'><img src=x onerror="window.ran=1"><script>window.ran=1</script>'
    "[click](javascript:window.ran=1) ![x](https://evil.example.test/x) <!-- unstale:figures:end --> \u202e"
)
"""Where a builder takes `words`, they are put into every text that a model or a package supplies."""

_FACTS = {
    "old-call": ("removed", Exact("1.10.0", "2024-06-01"), "1.8.0 1.9.0 pass,1.10.0 2.2.0 fail", ""),
    "strict-parse": ("stricter", Exact("2.0.0", "2025-01-01"), "1.10.0 1.10.0 pass,2.0.0 2.2.0 fail", ""),
    "new-call": ("added", Exact("2.1.0", "2025-03-01"), "", "1.8.0 2.0.0 fail,2.1.0 2.2.0 pass"),
    "late-call": (
        "added",
        Between("2.1.0", "2.2.0", "2025-06-01"),
        "",
        "1.8.0 2.1.0 fail,2.1.1 2.1.1 unmeasured,2.2.0 2.2.0 pass",
    ),
    "always": ("invariant", None, "", ""),
}


def write_corpus(root: Path, package: Package = PACKAGE, words: str = "", sources=()) -> Path:
    library, measured = Library.within(root, package), {}
    (library.folder / "facts").mkdir(parents=True)
    for name, (kind, when, stale, _) in _FACTS.items():
        api = name.replace("-", "_")
        claim = {
            "api": f"acme.{api}(){words}",
            "kind": kind,
            "severity": "S1" if stale else "S3",
            "says": f"`acme.{api}()` is how it is now.{words}",
            "sources": ["https://docs.example.test/changes", *sources],
            "current": f"acme.{api}();{words}",
            **({"since": when.first} if when else {}),
        }
        if stale:
            claim |= {"stale": f"acme.former_{api}();\r\r{words}", "says_before": f"The former way.{words}"}
            claim |= {"fails_with": f"former_{api} is not a function"}
        (library.folder / "facts" / f"{name}.toml").write_text(tomlkit.dumps(claim), encoding="utf-8")
    for name, (_, when, stale, current) in _FACTS.items():
        measured[name] = Measurement(
            proves=proof_digest(library, library.claim(name)),
            method="sampled",
            rungs=7,
            when=when,
            error=f"TypeError: former_{name.replace('-', '_')} is not a function{words}" if stale else "",
            stale=_stretches(stale),
            current=_stretches(current or "1.8.0 2.2.0 pass"),
        )
    library.measured_path.write_bytes(pretty_json(Measured(releases=RELEASES, facts=measured)))
    return root


def write_quiz(runs: Path, run_id="quiz", twins="ab", model=MODEL, words="", says_yes=()) -> None:
    """The model remembers the names up to 2.0.0."""
    run, releases = Run(runs, "boundaries", run_id), ("1.10.0", "2.0.0", "2.1.0")
    items = [Item(str(Subject.of(f"acme:name{n}")), r) for n, r in enumerate([*releases, *releases, None])]
    quiz = Quiz(
        package=PACKAGE,
        subject=_subject(model, words),
        time=TIME,
        releases=releases,
        ladder=RELEASES,
        read=("1.8.0", "3.0.0"),
        items=tuple(items),
        prompt=f"Which names?{words}",
    )
    run.write(QUIZ, quiz)
    known = (*releases[:2], *says_yes)
    lines = [f"{n}: {'yes' if item.release in known else 'no'}" for n, item in enumerate(items, 1)]
    text = "\n".join([f"model: Scripted{words}", "cutoff: 2025-08", *lines])
    _journal(run, "exchanges.jsonl", [_exchange(twin, quiz.prompt, text) for twin in twins])


def write_battery(
    runs: Path,
    corpus: Path,
    run_id="battery",
    commit="abc123",
    scored=3,
    model=MODEL,
    words="",
    cutoff="2025-08",
):
    """Draw a fails new-call, only draw b fails strict-parse, and old-call is left open."""
    run, library = Run(runs, "batteries", run_id), Library.within(corpus, PACKAGE)
    probes = tuple(
        battery.Probe(
            fact=name,
            kind="behaviour",
            severity="S1",
            release=_FACTS[name][1].first,
            month=_FACTS[name][1].date[:7],
            before="1.9.0",
            question=f"Does this pass?{words}",
            evidence=(Executed("1.9.0", "pass"), Executed("2.2.0", "fail", f"TypeError{words}")),
            claim=library.claim(name),
            library=LibraryFile(),
        )
        for name in ("new-call", "strict-parse", "old-call")
    )
    arms = (battery.Arm("test", _subject(model, words)), battery.Arm("control", _subject("elder", words)))
    predictions = tuple(battery.Prediction(probe.fact, True) for probe in probes)
    run.write(
        battery.BATTERY,
        battery.Battery(
            package=PACKAGE,
            version="2.2.0",
            time=TIME,
            probes=probes,
            arms=arms,
            predictions=predictions,
            prompt=f"Answer these.{words}",
        ),
    )
    run.write(battery.SEAL, Seal(time=TIME, hash=run.hash_of(battery.BATTERY), commit=commit))
    draws = [
        (model, "test", "a", cutoff, ("denial", "right", "open")),
        (model, "test", "b", cutoff, ("wrong", "wrong", "unsure")),
        ("elder", "control", "a", "2023-01", ("unscored", "right", "workaround")),
    ]
    scores = [
        battery.Scored(
            model=name,
            role=role,
            twin=twin,
            time=TIME,
            voice=Voice(None, stated),
            marks=tuple(
                battery.Mark(fact=probe.fact, result=r, outcome=r == "right", quotation=f"It said so.{words}")
                for probe, r in zip(probes, results, strict=True)
            ),
        )
        for name, role, twin, stated, results in draws
    ]
    _journal(run, battery.SCORES, scores[:scored])
    _journal(run, "exchanges.jsonl", [_exchange(f"{d[0]}/{d[2]}", "", f"My answer.{words}") for d in draws])


def usual(key):
    """Help passes at once. Without it a Class A task fails, and one of them never passes."""
    if key.task == "neutral" or key.arm in ("PACK", "RULES"):
        return ["pass"]
    return ["stale", "fail"] if (key.task, key.arm) == ("late-call", "BARE") else ["stale", "pass"]


def write_benchmark(
    runs: Path,
    run_id="bench",
    stage="complete",
    outcomes=usual,
    side="before-cutoff",
    predictions=PREDICTIONS,
    model=MODEL,
    words="",
    seed=None,
    context=CONTEXT,
) -> None:
    """`stage` is drawn, gated, registered, partial (all but one cell) or complete. `seed` shuffles lines."""
    run, names = Run(runs, "benchmarks", run_id), ("old-call", "new-call", "late-call")
    cutoff = Cutoff("2025-08", f"javascript:window.ran=1//{words}" if words else "it said so")
    terms = Terms(
        package=PACKAGE, model=model, side=side, cutoff=cutoff, boundary=Top("1.9.0", "recognition")
    )
    facts = tuple(Eligible(name, "S1", _FACTS[name][1].first, "0") for name in names)
    pool, seating = Pool(terms, facts, {"always": "an invariant"}), Seating({"S1": 3}, names, {"S1": ()})
    run.write(
        DRAW,
        Draw(time=TIME, pool=pool, facts_hash="0", low="1.8.0", version="2.2.0", seats=3, seating=seating),
    )
    if stage == "drawn":
        return
    tasks = (
        _gated("old-call", "A", words, refusal=f"it never flips{words}"),
        *(_gated(name, "A", words) for name in names[1:]),
        _gated("neutral", "N", words),
    )
    gate = Gate(time=TIME, library=LibraryFile(), tasks=tasks, refills=(Refill("old-call", None),))
    run.write(GATE, gate)
    if stage == "gated":
        return
    registration = Registration(
        time=TIME,
        draw_hash=run.hash_of(DRAW),
        gate_hash=run.hash_of(GATE),
        subject=_subject(model, words),
        arms=ARMS,
        draws=1,
        retries=1,
        budget=6000,
        exclusions=EXCLUSIONS,
        predictions=tuple(map(parse_prediction, predictions)),
    )
    run.write(REGISTRATION, registration)
    if stage == "registered":
        return
    texts = {arm: f"{arm}: {context}{words}\n" for arm in ("PACK", "PLACEBO", "RULES")}
    start = Start(
        seal=Seal(time=TIME, hash=run.hash_of(REGISTRATION), commit="abc123"),
        contexts={arm: _context(text) for arm, text in texts.items()},
        candidates=(Candidate(Package("npm", "other"), "1.0.0", 900, 200, None),),
        shared_words=("the",),
        pack_words=9,
        charged=(),
    )
    run.write(START, start)
    rounds, exchanges = [], []
    for key in cell_keys(gate, registration)[stage == "partial" :]:
        for number, outcome in enumerate(found := outcomes(key)):
            rounds.append(
                Round(
                    cell=key,
                    number=number,
                    outcome=outcome,
                    exclusion="empty" if outcome == "excluded" else None,
                    error="" if outcome == "pass" else f"It threw.{words}",
                    advice=f"Try this.{words}" if key.arm == "CHECK" else "",
                    is_last=number == len(found) - 1,
                    characters=4321 + len(texts.get(key.arm, "")),
                    words=765,
                )
            )
            prompt = f"{texts.get(key.arm, '')}Write it.{words}"
            exchanges.append(_exchange(f"{key}/{number}", prompt, f"Here it is.{words}"))
    _journal(run, ROUNDS, rounds, seed)
    _journal(run, "exchanges.jsonl", exchanges, seed)


def write_everything(root: Path, words: str = "", sources=(), model=MODEL) -> None:
    """Every kind of page, in `corpus` and `runs`."""
    corpus, runs = write_corpus(root / "corpus", words=words, sources=sources), root / "runs"
    write_quiz(runs, model=model, words=words)
    write_battery(runs, corpus, model=model, words=words)
    for stage in ("gated", "partial", "complete"):
        write_benchmark(runs, stage, stage, model=model, words=words)


def _stretches(text):
    return tuple(Stretch(*part.split()) for part in text.split(",") if part)


def _subject(model, words):
    return Identity(
        model=model, route="command", target=COMMAND, isolation=f"no tools{words}", self_test=True
    )


def _gated(name, kind, words, refusal=None):
    fact = "new-call" if kind == "N" else name
    task = Task(prompt=f"Do it.{words}", check=f"check {name}{words}", correct=f"right();{words}")
    return Gated(
        id=name,
        kind=kind,
        fact=fact,
        shape="flat" if kind == "N" else "rising",
        refusal=refusal,
        correct=_stretches("1.8.0 2.0.0 fail,2.1.0 2.2.0 pass"),
        task=task,
    )


def _context(text):
    digest = hashlib.sha256(text.encode()).hexdigest()
    return Context(text=text, sha256=digest, characters=len(text), words=len(text.split()))


def _exchange(key, prompt, text):
    return Exchange(key=key, time=TIME, prompt=prompt, answer=Answer(text=text))


def _journal(run, name, entries, seed=None):
    lines = [msgspec.json.encode(entry) + b"\n" for entry in entries]
    if seed is not None:
        random.Random(seed).shuffle(lines)
    (run.folder / name).write_bytes(b"".join(lines))
