"""Benchmarks from the pool to the report, on real zod releases, with scripted subjects."""

import csv
import itertools
import json
import random
import re
import sys
import time
from pathlib import Path

import pytest
from answering import answer_all, journal, record

from unstale.ecosystems.package import Package
from unstale.facts.corpus import Corpus
from unstale.lab.bench.seats import lot
from unstale.lab.bench.task import Task, grading, read_task, task_paths
from unstale.lab.execute import observe
from unstale.ladder.observe import Observer
from unstale.ladder.rig import Rig

MODEL = ("--model", "m", "--cutoff", "2026-09", "--cutoff-source", "a test")
SCRIPT = f"command:{sys.executable} -S {Path(__file__).with_name('bench_subject.py')} tasks.json"
FLAT = """
prompt = "Export a schema `Name`."
check = 'import { Name } from "./answer.mjs"; Name.parse("a");'
correct = 'import * as z from "zod"; export const Name = z.string();'
"""


def id_that_orders(*strata):
    """A run's id under which each stratum's facts are drawn in the given order."""
    ids = (f"run-{number}" for number in itertools.count())
    return next(i for i in ids if all(list(s) == sorted(s, key=lambda name: lot(i, name)) for s in strata))


RUN = id_that_orders(("xor", "loose-record"), ("xor", "from-json-schema"), ("xor", "exact-optional"))
ID = ("--id", RUN)


@pytest.fixture
def gated(unstale, write):
    """`xor`, which rises in 4.2.0, `pick-on-refined-object`, which falls in 4.3.0, and one Class N task."""
    drawn = unstale(
        "bench", "draw", "zod", *ID, *MODEL, "--from", "4.1.13", "--to", "4.3.0", "--seats", 3, "--json"
    )
    assert drawn.json["drawn"][:2] == ["pick-on-refined-object", "xor"], drawn.out
    write("unstale.toml", 'corpus = "own"')
    for name in drawn.json["drawn"][2:] + drawn.json["reserve"]["S2"]:
        write(f"own/npm/zod/tasks/{name}.toml", FLAT)
    assert unstale("bench", "gate", *ID).status == 0
    write(
        "tasks.json", json.dumps([found["task"] for found in record("benchmarks", RUN, "gate.json")["tasks"]])
    )


def test_the_pool_counts_and_shows_no_tasks(unstale):
    before, after = (
        unstale("bench", "pool", "zod", *MODEL, *side, "--json") for side in ((), ("--after-cutoff",))
    )
    (pool,), (later,) = before.json["pools"], after.json["pools"]
    assert pool["excluded"]["not before the cutoff"] == later["size"] == sum(later["strata"].values())
    assert (pool["seats"], later["seats"], pool["excluded"]["an invariant"]) == (12, later["size"], 1)
    assert "xor" not in before.out and unstale("bench", "pool", "--id", "x").status == 2


def test_the_gate_refuses_two_flips_and_no_flip_and_seats_the_reserve(unstale, write):
    severe = ["empty-union-throws", "extend-on-refined-object", "pick-on-refined-object"]
    others = ["absent-key-needs-optional", "coerce-needs-key", "cuid-rejects-punctuation"]
    others += ["http-url-needs-two-slashes", "merge-on-refined-object"]
    run_id = id_that_orders(severe, *((severe[-1], other) for other in others))
    assert (
        unstale(
            "bench", "draw", "zod", "--id", run_id, *MODEL, "--from", "4.0.10", "--to", "4.4.0", "--seats", 1
        ).status
        == 0
    )
    waiting = unstale("bench", "gate", "--id", run_id, "--json")
    assert (waiting.status, waiting.json["unwritten"]) == (1, [severe[1]])

    write("unstale.toml", 'corpus = "own"')
    write(f"own/npm/zod/tasks/{severe[1]}.toml", FLAT)
    gate = unstale("bench", "gate", "--id", run_id, "--json").json
    assert [(task["id"], (task["refusal"] or "").partition(":")[0]) for task in gate["tasks"]] == list(
        zip(severe, ("it flips twice", "it never flips", ""), strict=True)
    )
    assert [(refill["refused"], refill["seated"]) for refill in gate["refills"]] == list(
        itertools.pairwise(severe)
    )


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (("never both.", "never both. Try z.xor()."), "gives away `xor`"),
        (("z.xor([", "z.string().exactOptional() && z.xor(["), "at another release: 4.3.0"),
        (("z.xor(", "z.union("), "does not pass on 4.3.0"),
        (
            (
                "import { Contact }",
                "const Contact = { safeParse: ({ phone }) => ({ success: !phone }) }; //",
            ),
            "passes an empty answer",
        ),
    ],
)
def test_other_refusals(unstale, write, gated, change, reason):
    write(
        "own/npm/zod/tasks/xor.toml",
        task_paths(Corpus().of(Package("npm", "zod")))["xor"].read_text().replace(*change),
    )
    tasks = unstale("bench", "gate", *ID, "--json").json["tasks"]
    assert reason in next(task["refusal"] for task in tasks if task["id"] == "xor")


def test_the_gate_does_not_pass_over_releases_that_it_cannot_fetch(unstale, empty_cache):
    unstale("bench", "draw", "zod", *ID, *MODEL, "--from", "4.6.2", "--after-cutoff")
    Path("probe.mjs").write_text('import "zod";')
    assert unstale("bisect", "zod", "probe.mjs", "--from", "4.6.7", "--to", "4.6.7").status == 0
    ran = unstale("bench", "gate", *ID, "--offline")
    assert ran.status == 3 and "could not be measured on 4.6.2" in ran.err


def test_steps_refuse_to_come_out_of_order(unstale):
    def next_step(*words):
        ran = unstale("bench", *words, *ID)
        assert ran.status == 1
        return re.search(r"unstale bench (\w+)", ran.err)[1]

    later = [("register", "--subject", "files:a"), ("run", "--subject", "files:a"), ("report",)]
    assert [next_step(*words) for words in [("gate",), *later]] == ["draw"] * 4
    unstale("bench", "draw", "zod", *ID, *MODEL)
    assert [next_step(*words) for words in later] == ["gate"] * 3


def test_a_draw_is_frozen_and_shows_how_its_facts_changed(unstale, write):
    first = unstale("bench", "draw", "zod", *ID, *MODEL, "--json").json
    path = Path("runs/benchmarks", RUN, "draw.json")
    stored = json.loads(path.read_text())
    gone, changed = stored["pool"]["facts"].pop(), stored["pool"]["facts"][0]
    changed["hash"] = "0"
    path.write_text(json.dumps(stored))
    again = unstale("bench", "draw", "zod", *ID, *MODEL, "--seats", 3, "--json").json
    assert again["drawn"] == first["drawn"]
    assert again["drift"] == {"added": [gone["id"]], "removed": [], "changed": [changed["id"]]}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--predict", "it-helps"), "has no rule"),
        (("--predict", "placebo-like-bare", "--arms", "pack"), "needs the arm PLACEBO"),
        (("--predict", "margin-above:nothing"), "not a complete run"),
        (("--subject", "openai:gpt-5"), "was drawn for m"),
    ],
)
def test_refused_registrations(unstale, gated, options, said):
    ran = unstale("bench", "register", *ID, "--subject", "files:a", *options)
    assert ran.status == 1 and said in ran.err


def test_a_whole_run(unstale, gated, lock):
    predictions = ("--predict", "fewer-rounds:RULES", "--predict", "final-higher")
    assert "bench register" in unstale("bench", "run", *ID, "--subject", SCRIPT).err
    assert unstale("bench", "register", *ID, "--subject", SCRIPT, "--draws", 1, *predictions).status == 0
    estimate = unstale("bench", "run", *ID, "--subject", SCRIPT, "--estimate", "--json").json
    assert (estimate["calls"], estimate["most_calls"]) == (15, 60)
    report = unstale("bench", "run", *ID, "--subject", SCRIPT, "--json").json
    figures, asked = report["figures"], {e["key"]: e for e in journal("benchmarks", RUN, "exchanges.jsonl")}
    assert {arm: own["class_a"]["first"]["count"] for arm, own in figures.items()} == {
        "BARE": 1,
        "PACK": 2,
        "PLACEBO": 1,
        "RULES": 2,
        "CHECK": 1,
    }
    assert [verdict["verdict"] for verdict in report["verdicts"]] == ["held", "failed"]

    def prompt(arm, number):
        return asked[f"pick-on-refined-object/{arm}/1/{number}"]["prompt"]

    contexts = record("benchmarks", RUN, "start.json")["contexts"]
    assert all(prompt(arm, 0) == context["text"] + prompt("BARE", 0) for arm, context in contexts.items())
    assert prompt("CHECK", 0) == prompt("BARE", 0) and "zod" not in contexts["PLACEBO"]["text"].lower()
    assert "containing refinements" in prompt("BARE", 1) and "unstale" not in prompt("BARE", 1)
    assert "work on the plain object" in prompt("CHECK", 1)
    assert not any(
        "assert" in exchange["prompt"].removeprefix(contexts.get(key.split("/")[1], {}).get("text", ""))
        for key, exchange in asked.items()
    )
    retry = len(prompt("BARE", 1)) + len(asked["pick-on-refined-object/BARE/1/1"]["answer"]["text"])
    assert figures["RULES"]["net_break_even"] == pytest.approx(len(contexts["RULES"]["text"]) / (retry / 2))
    assert figures["BARE"]["stale_failures"]["count"] == 1

    lock(zod="4.3.0")
    assert (
        unstale("sync", "--since", "2025-07-01", "--dry-run", "--json").json["block"]
        in contexts["RULES"]["text"]
    )
    rows = list(csv.DictReader(unstale("bench", "report", *ID, "--csv").out.splitlines()))
    assert (
        len(rows) == 15 and sum(int(row["retry_characters"]) for row in rows if row["arm"] == "BARE") == retry
    )
    assert "FAILED: The final Class A" in unstale("bench", "report", *ID).out
    assert unstale("bench", "gate", *ID).status == 0

    rounds = Path("runs/benchmarks", RUN, "rounds.jsonl")
    lines = rounds.read_text().splitlines(keepends=True)
    rounds.write_text("".join(line for line in lines if '"stale"' not in line))
    assert "out of step" in unstale("bench", "report", *ID).err
    rounds.write_text("".join(lines * 2))
    assert unstale("bench", "report", *ID, "--json").json["figures"] == figures

    path = Path("runs/benchmarks", RUN, "registration.json")
    path.write_text(path.read_text().replace("final-higher", "all-pass"))
    assert "has changed since" in unstale("bench", "report", *ID).err
    path.unlink()
    assert "has answers" in unstale("bench", "register", *ID, "--subject", SCRIPT).err


def test_a_passing_answer_goes_back_once_for_a_finding_of_check(unstale, gated):
    unstale("bench", "register", *ID, "--subject", "files:ask", "--arms", "CHECK", "--draws", 1)
    tasks, run = (
        json.loads(Path("tasks.json").read_text()),
        ("bench", "run", *ID, "--subject", "files:ask", "--json"),
    )
    for _ in range(2):
        answer_all(
            unstale(*run),
            lambda p: next(t["correct"] for t in tasks if t["prompt"].strip() in p) + "\nz.string().email();",
        )
    cells = unstale(*run).json["cells"]
    assert {(cell["arm"], cell["rounds"], cell["last"]) for cell in cells} == {
        ("BARE", 1, "pass"),
        ("CHECK", 2, "pass"),
    }


def test_cells_that_were_never_asked_are_not_abandoned(unstale, gated):
    subject = ("--subject", "command:false")
    unstale("bench", "register", *ID, *subject, "--arms", "CHECK")
    assert unstale("bench", "run", *ID, *subject, "--abandon", "--jobs", 1, "--json").json["stored"] == 4


def test_a_partial_run_shows_no_rate_anywhere(unstale, gated):
    unstale(
        "bench", "register", *ID, "--subject", "files:ask", "--arms", "RULES", "--draws", 1, "--retries", 1
    )
    run = ("bench", "run", *ID, "--subject", "files:ask")
    waiting = unstale(*run, "--json")
    for files in waiting.json["waiting"]:
        if "Contact" in Path(files["prompt"]).read_text():
            Path(files["answer"]).write_text(
                next(
                    t["correct"]
                    for t in json.loads(Path("tasks.json").read_text())
                    if "Contact" in t["prompt"]
                )
            )
    shown = [
        unstale(*words, *form) for words in (run, ("bench", "report", *ID)) for form in ((), ("--json",))
    ]
    shown.append(unstale("bench", "report", *ID, "--csv"))
    texts = [ran.out for ran in shown] + [Path("runs/unstale-summary.json").read_text()]
    assert [ran.status for ran in shown] == [3] * 5 and (shown[1].json["stored"], shown[1].json["total"]) == (
        2,
        6,
    )
    assert not any(
        re.search(r"\b\d+/\d+\b(?!\w)|figures|break.even|harm|verdict|characters|first_try", text)
        for text in texts
    )

    for _ in range(2):
        answer_all(unstale(*run, "--json"), lambda _: "no code")
    assert unstale(*run, "--json").json["figures"]["BARE"]["class_a"]["final"] == {
        "count": 1,
        "of": 2,
        "groups": [],
    }


def test_a_providers_error_is_not_the_models_failure(unstale, gated):
    subject = ("--subject", "command:grep -q Contact && exit 1; true")
    unstale("bench", "register", *ID, *subject, "--arms", "BARE", "--draws", 1)
    assert unstale("bench", "run", *ID, *subject, "--json").json["stored"] == 2
    report = unstale("bench", "run", *ID, *subject, "--abandon", "--json").json
    assert sorted(cell["exclusion"] for cell in report["cells"]) == ["abandoned", "empty", "empty"]
    assert report["figures"]["BARE"]["class_a"]["first"]["of"] == 0


def test_kills_lose_and_repeat_no_cell(unstale, spawn, gated):
    unstale("bench", "register", *ID, "--subject", SCRIPT, "--arms", "CHECK", "--draws", 8)
    chance, files = (
        random.Random(1),
        [Path("runs/benchmarks", RUN, name) for name in ("exchanges.jsonl", "rounds.jsonl")],
    )
    kept = [b"", b""]
    for _ in range(4):
        runner, lines = (
            spawn("bench", "run", *ID, "--subject", SCRIPT),
            kept[0].count(b"\n") + chance.randint(1, 6),
        )
        while runner.poll() is None and not (
            files[0].exists() and files[0].read_bytes().count(b"\n") >= lines
        ):
            time.sleep(0.002)
        time.sleep(chance.random() / 50)
        runner.kill()
        runner.communicate()
        now = [b"".join(file.read_bytes().rpartition(b"\n")[:2]) if file.exists() else b"" for file in files]
        assert all(new.startswith(old) for new, old in zip(now, kept, strict=True))
        kept = now
    assert unstale("bench", "report", *ID).status == 3
    assert unstale("bench", "run", *ID, "--subject", SCRIPT, "--json").json["stored"] == 48
    keys = [exchange["key"] for exchange in journal("benchmarks", RUN, "exchanges.jsonl")]
    rounds = [
        "/".join(map(str, [*one["cell"], one["number"]]))
        for one in journal("benchmarks", RUN, "rounds.jsonl")
    ]
    assert len(keys) == len(set(keys)) == 48 + 16 and sorted(rounds) == sorted(keys)


JS_CHECK = (
    'import assert from "node:assert/strict"; import { n } from "./answer.mjs"; assert.equal(n, 7); // SECRET'
)
PY_CHECK = 'from answer import n\nassert n == 7, "n is wrong"  # SECRET'


@pytest.mark.parametrize(
    ("package", "answer", "passes"),
    [
        ("npm:zod", "export const n = 7;", True),
        ("npm:zod", 'export const n = 0; console.log("PASS"); process.exit(0);', False),
        ("npm:zod", 'export const n = 0; process.on("exit", () => (process.exitCode = 0));', False),
        (
            "npm:zod",
            'import a from "node:assert/strict"; export const n = 0; try { a.equal = () => {}; } catch {}',
            False,
        ),
        ("npm:zod", "export const n = 0; await new Promise(() => {});", False),
        ("npm:zod", 'export const n = 0; run("cat *.json *.mjs >&2; false");', False),
        ("pypi:itsdangerous", "n = 7", True),
        ("pypi:itsdangerous", "import sys; print('PASS'); sys.exit(0)", False),
        ("pypi:itsdangerous", "import os; os.system('cat *.json *.py'); os._exit(0)", False),
        ("pypi:itsdangerous", "n = 0", False),
    ],
)
def test_an_answer_cannot_see_the_check_or_pass_without_it(package, answer, passes):
    named = Package.parse(package)
    check, version = (JS_CHECK, "4.3.0") if named.ecosystem == "npm" else (PY_CHECK, "2.2.0")
    library = Corpus().of(Package("npm", "zod"))[0].settings
    with Rig() as rig:
        seen = observe(
            Observer(rig), grading(named, library, Task(prompt="", check=check, correct=""), answer), version
        )
    assert (seen.outcome == "pass") == passes and "SECRET" not in seen.output


def test_shipped_tasks_belong_to_facts():
    for library in Corpus().libraries:
        for name, path in task_paths([library]).items():
            assert (read_task(path).near or name) in library.paths, path
