"""Recognition, and what `sync` and `windows` make of a measured boundary."""

import re
import shutil
from functools import partial
from pathlib import Path

import pytest
from answering import answer_all, answer_keys, record

from unstale.base.progress import silent
from unstale.ecosystems.package import Package
from unstale.facts.corpus import Corpus
from unstale.facts.knowledge import Knowledge
from unstale.lab.edge import Edge, Tally, edge
from unstale.surface.subject import Subject


def remembering(package, version, run_id, cutoff="2026-06"):
    """The answer of a subject that knows exactly what one release has."""
    items = record("boundaries", run_id, "quiz.json")["items"]
    with Knowledge(Path(), Corpus(), False, silent) as knowledge:
        index = knowledge.source(Package.parse(package), version).index(version)
    said = ("yes" if index.trial(Subject.of(item["subject"])).present else "no" for item in items)
    return f"model: script\ncutoff: {cutoff}\n" + "".join(f"{n}: {word}\n" for n, word in enumerate(said, 1))


@pytest.fixture
def plant(unstale):
    def measure(package, a, b=None, *span, name="script", run_id="q", cutoff="2026-06"):
        command = ("boundary", package, "--subject", f"{name}=files:ask", "--id", run_id, "--json", *span)
        waiting = unstale(*command)
        assert waiting.status == 3 and "boundary" not in waiting.json, waiting.err
        answers = {
            "a": remembering(package, a, run_id, cutoff),
            "b": remembering(package, b or a, run_id, cutoff),
        }
        answer_keys("ask", run_id, record("boundaries", run_id, "quiz.json")["prompt"], answers)
        return unstale(*command).json

    return measure


@pytest.mark.parametrize(
    ("package", "planted", "unknown", "span"),
    [
        ("npm:zod", "4.1.13", "4.2.0", ()),
        ("npm:zod", "3.24.0", "3.25.1", ()),
        ("pypi:pydantic", "2.9.0", "2.10.0", ()),
        ("pypi:more-itertools", "10.3.0", "10.4.0", ("--from", "10.1.0", "--to", "10.4.0")),
    ],
)
def test_a_planted_boundary_is_recovered(plant, package, planted, unknown, span):
    found = plant(package, planted, None, *span)
    assert (found["boundary"], found["first_unknown"], found["spread"]) == (planted, unknown, [planted] * 2)
    assert [draw["accepted"] for draw in found["draws"]] == [0, 0]


@pytest.mark.parametrize(
    ("line", "reason"),
    [("{}: yes", "invented names"), ("{}. **No**", "oldest releases"), ("{}: <yes or no>", "could be read")],
)
def test_subjects_with_no_boundary(unstale, line, reason):
    command = ("boundary", "zod", "--subject", "files:ask", "--json")
    answer_all(unstale(*command), lambda _: "\n".join(line.format(number) for number in range(1, 200)))
    found = unstale(*command).json
    assert found["complete"] and found["boundary"] is None and reason in found["reason"]


@pytest.mark.parametrize("package", ["npm:zod", "pypi:numpy", "npm:valibot"])
def test_no_release_has_a_decoy(unstale, package):
    unstale("boundary", package, "--subject", "files:ask", "--id", "q")
    decoys = [
        Subject.of(i["subject"]).leaf
        for i in record("boundaries", "q", "quiz.json")["items"]
        if not i["release"]
    ]
    with Knowledge(Path(), Corpus(), True, silent) as knowledge:
        symbols = knowledge.stored(Package.parse(package)).history.symbols
    words = {path.replace(":", ".").rpartition(".")[2] for path in symbols}
    words |= {
        p.name for steps in symbols.values() for _, symbol in steps if symbol for p in symbol.parameters or ()
    }
    assert len(decoys) >= 10 and words.isdisjoint(decoys)


@pytest.mark.parametrize(
    ("known", "expected"),
    [
        ([4, 4, 0, 0], Edge("2", "3")),
        ([4, 0, 4, 0], Edge("3", "4")),
        ([4, 0, 0, 1], Edge("1", "2")),
        ([4, 4, 4, 2], Edge("4", None)),
        ([0, 1, 0, 0], None),
    ],
)
def test_the_edge_bears_noise(known, expected):
    assert edge([Tally(str(place), 4, right) for place, right in enumerate(known, 1)]) == expected


def test_rule_8_spread_and_charge_window(unstale, plant):
    assert plant("npm:zod", "4.2.0", "4.1.13")["spread"] == ["4.1.13", "4.2.0"]
    plant("npm:zod", "4.3.0", run_id="again")
    plant("npm:zod", "4.4.2", name="fresh", run_id="fresh", cutoff="2026-05")
    ran = unstale("windows", "--json")
    window = next(window for window in ran.json["windows"] if window["model"] == "script")
    (boundary,) = window["boundaries"]
    assert [boundary[key] for key in ("known", "unknown", "highest", "draws")] == [
        "4.1.13",
        "4.2.0",
        "4.3.0",
        4,
    ]
    assert (window["releases"][0], window["releases"][-1]) == ("4.3.1", "4.4.3")
    assert "fresh" in ran.json["controls"] and "script" not in ran.json["controls"]


def test_a_run_in_which_all_was_known_lowers_no_boundary(unstale, plant, write):
    plant("npm:zod", "4.3.0")
    write("runs/boundaries/broken/quiz.json", "{")
    assert plant("npm:zod", "4.3.0", None, "--to", "4.1.13", run_id="narrow")["first_unknown"] is None
    ran = unstale("windows", "--json")
    (window,) = (window for window in ran.json["windows"] if window["model"] == "script")
    assert window["boundaries"][0]["known"] == "4.3.0" and "broken is left out" in ran.err


def test_an_answer_may_repeat_each_name_in_a_table(unstale):
    command = ("boundary", "numpy", "--subject", "files:ask", "--json")
    rows = partial(re.findall, r"(?m)^(\d+)\. `(.*)`")
    answer_all(
        unstale(*command), lambda prompt: "\n".join(f"| {n} | {name} | No |" for n, name in rows(prompt))
    )
    assert [draw["state"] for draw in unstale(*command).json["draws"]] == ["read"] * 2


def test_sync_starts_from_the_boundary_and_keeps_older_breaks_lower(unstale, plant, lock, write):
    lock(zod="4.6.7")
    sync = ("sync", "--offline", "--json", "--budget", "30000", "--model", "claude-sonnet-4-5")
    before = unstale(*sync, "--dry-run").json
    plant("npm:zod", "4.5.0", name="claude-sonnet-4-5")
    after = unstale(*sync).json
    block = after["block"]
    assert (
        after["dependencies"][0]["boundary"] == "4.5.0" and after["characters"] < before["characters"] * 0.7
    )
    assert (
        "z.xor" in before["block"] and "z.xor" not in block and "z.iban" in block and "error.issues" in block
    )

    shutil.rmtree("runs")
    assert unstale(*sync).json["changed"] == []


def test_with_several_models_the_one_that_knows_least_counts(unstale, plant, lock):
    lock(zod="4.6.7")
    plant("npm:zod", "4.5.0")

    def boundary(*models):
        options = [word for model in models for word in ("--model", model)]
        return unstale("sync", "--offline", "--dry-run", "--json", *options).json["dependencies"][0][
            "boundary"
        ]

    assert boundary("script") == "4.5.0"
    assert boundary("script", "claude-sonnet-5") == boundary("claude-sonnet-5") == "3.23.8"


def test_mined_breaks_below_the_boundary_stay(unstale, plant):
    plant("pypi:numpy", "2.3.0", cutoff="2025-06")
    ran = unstale("changes", "numpy", "--to", "2.4.0", "--model", "script", "--offline", "--json")
    apis = [fact["api"] for fact in ran.json["facts"]]
    assert ran.json["from"] == "2.3.0" and "numpy.alltrue" in apis and "numpy.unstack" not in apis
