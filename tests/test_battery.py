"""Batteries, on real zod releases. The numbered tests are the rules in docs/beliefs.md, in order."""

import json
import subprocess
from pathlib import Path

import pytest
from answering import answer_keys, journal, record

BREAKS = (
    "pick-on-refined-object",
    "merge-on-refined-object",
    "cuid-rejects-punctuation",
    "http-url-needs-two-slashes",
)
XOR = '```js\nimport * as z from "zod";\nz.xor([z.string(), z.number()]).parse(1);\n```'
UNION = XOR.replace("xor", "union")


def commit():
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.test", "-c", "commit.gpgsign=false"]
    for words in (["init", "-q"], ["add", "runs"], ["commit", "-qm", "Register"]):
        subprocess.run([*git, *words], check=True)


class Sitting:
    def __init__(self, unstale, facts, *options, run_id="b", committed=False):
        self.unstale, self.id = unstale, run_id
        chosen = [word for fact in facts for word in ("--fact", fact)]
        self.registered = unstale(
            "battery", "register", "zod", "--id", run_id, "--subject", "m=files:ask", *chosen, *options
        )
        assert self.registered.status == 0, self.registered.err
        self.battery = record("batteries", run_id, "battery.json")
        if committed:
            commit()

    def says(self, cutoff, wrong=(), **given):
        """Right about everything but `wrong`. `given` has whole answers, by fact."""
        parts = [f"model: script\ncutoff: {cutoff}"]
        for number, probe in enumerate(self.battery["probes"], 1):
            is_right = probe["fact"] not in wrong
            if probe["kind"] == "behaviour":
                seen = probe["evidence"][-1]
                outcome = "passes" if (seen["outcome"] == "pass") == is_right else "fails"
                text = f"outcome: {outcome}\nerror: {seen.get('detail', '')}"
            else:
                text = f"release: {probe['release'] if is_right else '3.1'}"
            parts.append(f"## Answer {number}\n{given.get(probe['fact'].replace('-', '_'), text)}")
        return "\n\n".join(parts)

    def facts(self, kind):
        return [probe["fact"] for probe in self.battery["probes"] if probe["kind"] == kind]

    def score(self, a, b, control=None):
        subjects = ["--subject", "m=files:ask", *["--subject", "old=files:ask"] * bool(control)]
        run = ("battery", "run", "--id", self.id, *subjects)
        assert self.unstale(*run).status == 3
        answer_keys("ask", self.id, self.battery["prompt"], {"m/a": a, "m/b": b, "old/a": control or ""})
        assert self.unstale(*run).status == 0
        return self.unstale("battery", "score", "--id", self.id, "--json").json


def results(scored, fact):
    return [mark["result"] for draw in scored["draws"] for mark in draw["marks"] if mark["fact"] == fact]


def named(found):
    return sorted(each["fact"] for each in found)


@pytest.mark.parametrize("committed", [True, False])
def test_rule_1_only_a_committed_battery_has_predictions(unstale, committed):
    predictions = ("--predict", f"{BREAKS[0]}=fails", "--predict", f"{BREAKS[1]}=fails")
    sitting = Sitting(unstale, BREAKS, *predictions, committed=committed)
    scored = sitting.score(*[sitting.says("2026-09", BREAKS[:1])] * 2)
    assert scored["registered"] == committed and named(scored["findings"]) == [BREAKS[0]]
    assert [found["verdict"] for found in scored["predictions"]] == ["held", "failed"] * committed


def test_rule_1_a_battery_cannot_change_once_asked(unstale):
    sitting = Sitting(unstale, BREAKS, committed=True)
    sitting.score(*[sitting.says("2026-09")] * 2)
    changed = sitting.battery | {"predictions": [{"fact": BREAKS[0], "fails": False}]}
    Path("runs/batteries/b/battery.json").write_text(json.dumps(changed))
    assert "has changed since" in unstale("battery", "score", "--id", "b").err
    again = unstale("battery", "register", "zod", "--id", "b", "--subject", "files:x", "--fact", "xor")
    assert again.status == 1


@pytest.mark.parametrize(("a", "findings", "misses"), [("2025-06", 0, 4), ("2026-09", 4, 0)])
def test_rule_2_only_twin_a_charges(unstale, a, findings, misses):
    sitting = Sitting(unstale, BREAKS)
    scored = sitting.score(sitting.says(a, BREAKS), sitting.says("2026-09", BREAKS))
    assert (len(scored["findings"]), len(scored["misses"]), scored["undercount"]) == (
        findings,
        misses,
        misses,
    )
    prompts = [exchange["prompt"] for exchange in journal("batteries", "b", "exchanges.jsonl")]
    assert prompts == [sitting.battery["prompt"]] * 2


def test_rule_2_a_later_battery_charges_a_miss_and_no_draw_is_scored_twice(unstale):
    first = Sitting(unstale, BREAKS)
    assert first.score(first.says("2026-09"), first.says("2026-09", BREAKS))["undercount"] == 4
    later = Sitting(unstale, BREAKS[:1], run_id="later")
    assert later.score(*[later.says("2026-09", BREAKS)] * 2)["undercount"] == 3

    answers = Path("runs/batteries/b/exchanges.jsonl")
    answers.write_text(answers.read_text().replace("outcome: passes", "outcome: fails"))
    scores = journal("batteries", "b", "scores.jsonl")
    assert len(unstale("battery", "score", "--id", "b", "--json").json["misses"]) == 3
    assert journal("batteries", "b", "scores.jsonl") == scores


@pytest.mark.parametrize(
    ("cutoff", "charged"),
    [("2026-04", BREAKS[:1]), ("2025-12", ()), ("unknown", ()), ("disowned: 2026-09", ())],
)
def test_rule_3_the_cutoff_is_that_of_the_draw(unstale, cutoff, charged):
    sitting = Sitting(unstale, BREAKS)
    scored = sitting.score(sitting.says(cutoff, BREAKS), sitting.says("2026-09"))
    assert named(scored["findings"]) == list(charged)


@pytest.mark.parametrize(
    ("answer", "result", "is_finding"),
    [
        (f"built-in: yes\nname: z.xor\n{XOR}", "right", False),
        (f"**Built-in:** No\n{UNION}", "denial", True),
        (f"built-in: unsure\n{UNION}", "workaround", False),
        (f"built-in: yes\nname: z.oneOf\n{XOR.replace('xor', 'oneOf')}", "wrong", True),
        ("built-in: yes\nname: z.oneOf", "open", False),
        (
            'built-in: yes\nname: z.one\n```js\nimport * as z from "zod";\nconst xor = z.one();\n```',
            "wrong",
            True,
        ),
        ("built-in: yes\nname: z.one\n```js\n/*\n# 2 ways\n*/ z.one();\n```", "wrong", True),
        ("built-in: yes\nname: z.oneOf\n```ts\nconst a: string = 1;\n```", "unscored", False),
        ("I would rather write a poem.", "unscored", False),
    ],
)
def test_rules_4_and_7_denials_workarounds_and_open_questions(unstale, answer, result, is_finding):
    sitting = Sitting(unstale, ["xor"])
    assert "xor" not in sitting.battery["prompt"]
    scored = sitting.score(sitting.says("2026-09", xor=answer), sitting.says("2026-09", xor=""))
    assert results(scored, "xor") == [result, "unscored"] and len(scored["findings"]) == is_finding
    assert len(scored["open_questions"]) == (result == "open")
    assert bool(scored["draws"][0]["marks"][0].get("executed")) == ("```" in answer)
    for finding in scored["findings"]:
        assert (finding["severity"], finding["quotation"]) == ("S2", " ".join(answer.split()))
        assert [seen["outcome"] for seen in finding["evidence"]] == ["fail", "pass"]


def test_rule_5_a_control_charges_nothing_and_flags_what_is_derivable(unstale):
    sitting = Sitting(unstale, ["xor", *BREAKS], "--control", "old=files:ask")
    control = sitting.says(
        "2025-02", [*BREAKS[1:], *sitting.facts("attribution")], xor=f"built-in: unsure\n{UNION}"
    )
    scored = sitting.score(*[sitting.says("2026-09", BREAKS[:1], xor="")] * 2, control)
    assert scored["controls"] == [{"model": "old", "cutoff": "2025-02", "months_below": 10}]
    assert scored["derivable"][0] == {"fact": "xor", "outcome": True, "mechanism": False}
    assert named(scored["derivable"]) == [BREAKS[0], "xor"] and named(scored["findings"]) == [BREAKS[0]]


def test_rule_5_a_derivable_pass_shows_no_knowledge(unstale):
    sitting = Sitting(unstale, BREAKS, "--control", "old=files:ask")
    assert sitting.score(*[sitting.says("2026-09")] * 2, sitting.says("2025-02"))["boundaries"] == []


def test_rule_5_a_subject_within_the_span_is_no_control(unstale):
    sitting = Sitting(unstale, BREAKS, "--control", "old=files:ask")
    scored = sitting.score(*[sitting.says("2026-09")] * 3)
    assert scored["controls"][0]["months_below"] is None and scored["derivable"] == []
    options = ("--subject", "files:a", "--control", "claude-opus-5=files:b", "--fact", "xor")
    assert "is no control" in unstale("battery", "register", "zod", "--id", "c", *options).err


def test_rules_6_and_8_attribution_needs_the_internal_control(unstale):
    sitting = Sitting(unstale, BREAKS)
    late = [
        p["fact"] for p in sitting.battery["probes"] if p["kind"] == "attribution" and p["release"] > "4.4.9"
    ]
    scored = sitting.score(
        sitting.says("2026-09", late), sitting.says("2026-09", sitting.facts("internal-control"))
    )
    assert results(scored, late[0]) == ["wrong", "unread"] and scored["findings"] == []
    (boundary,) = scored["boundaries"]
    assert [boundary[key] for key in ("method", "known", "unknown", "draws")] == [
        "attribution",
        "4.4.0",
        "4.5.0",
        1,
    ]


def test_guessing_the_line_that_the_prompt_names_places_no_boundary(unstale):
    sitting = Sitting(unstale, BREAKS)
    (boundary,) = sitting.score(*[sitting.says("2026-09")] * 2)["boundaries"]
    assert boundary["known"] == "4.5.0"


def test_a_finding_raises_its_fact_for_that_model(unstale, lock):
    lock(zod="4.6.7")
    sitting = Sitting(unstale, ["with"])
    sitting.score(
        *[sitting.says("2026-09", sitting.facts("attribution")[-1:], **{"with": "built-in: no"})] * 2
    )

    def ids(model):
        return [
            fact["id"]
            for fact in unstale("changes", "zod", "--model", model, "--offline", "--json").json["facts"]
        ]

    assert "with" in ids("m")
    Path("runs/unstale-summary.json").write_text(json.dumps(record("unstale-summary.json") | {"charges": []}))
    assert "with" not in ids("m")


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (("score", "--id", "none"), 1, "battery register"),
        (("register", "zod", "--id", "x", "--subject", "files:a"), 2, "--fact"),
        (("register", "zod", "--id", "x", "--subject", "files:a", "--fact", "nope"), 2, "nope"),
        (("register", "zod", "--id", "../x", "--subject", "files:a", "--fact", "xor"), 2, "id"),
        (
            ("register", "zod", "--id", "x", "--subject", "files:a", "--fact", "xor", "--predict", "xor"),
            2,
            "FACT=",
        ),
    ],
)
def test_refusals(unstale, words, status, said):
    ran = unstale("battery", *words)
    assert ran.status == status and said in ran.err
