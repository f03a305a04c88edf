"""The draw, the figures and the prediction rules, against values worked by hand."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from unstale.base.errors import BadInput, Refused
from unstale.ecosystems.package import Package
from unstale.facts.claim import LibraryFile
from unstale.lab.bench.contexts import placebos
from unstale.lab.bench.figures import figures
from unstale.lab.bench.gate import Gate, Gated
from unstale.lab.bench.predictions import RULES, decide, parse_prediction
from unstale.lab.bench.records import Cell, CellKey, Round
from unstale.lab.bench.seats import quotas
from unstale.lab.bench.task import Task

POOL = {"S1": (1, 3, 4), "S2": (6, 7, 8, 9, 10, 14, 15, 17, 20), "S3": (12, 18, 19, 21)}


@pytest.mark.parametrize(("added", "reserve"), [((), (14, 6)), ((26,), (14, 26, 6))])
def test_a_published_draw_is_reproduced(unstale, write, added, reserve):
    pool = [
        {"id": f"LF{n}", "severity": s} for s, numbers in POOL.items() for n in numbers + added * (s == "S2")
    ]
    file = write("pool.json", json.dumps(pool))
    drawn = unstale(
        "bench", "draw", "--pool", file, "--id", "zod--claude-opus-5--bm1--2026-09-07", "--json"
    ).json
    assert drawn["quotas"] == {"S1": 2, "S2": 7, "S3": 3}
    assert drawn["drawn"] == [f"LF{n}" for n in (3, 4, 10, 15, 9, 17, 8, 7, 20, 18, 19, 21)]
    assert drawn["reserve"] == {"S1": ["LF1"], "S2": [f"LF{n}" for n in reserve], "S3": ["LF12"]}


@pytest.mark.parametrize(
    ("sizes", "seats", "expected"),
    [
        ((19, 5, 1, 1), 12, (9, 2, 1, 0)),
        ((16, 4, 1), 12, (9, 2, 1)),
        ((1, 1), 1, (1, 0)),
        ((2, 1), 12, (2, 1)),
    ],
)
def test_quotas(sizes, seats, expected):
    assert tuple(quotas({f"S{n}": size for n, size in enumerate(sizes, 1)}, seats).values()) == expected


@given(st.dictionaries(st.sampled_from(["S1", "S2", "S3", "S4"]), st.integers(1, 40)), st.integers(1, 30))
def test_quotas_fill_the_seats_within_each_stratum(sizes, seats):
    found = quotas(sizes, seats)
    assert sum(found.values()) == min(seats, sum(sizes.values())) and all(found[s] <= sizes[s] for s in sizes)


TASKS = {"up": "rising", "twin": "rising", "down": "falling", "calm": "flat"}
CONTEXTS = {"PACK": 3000, "PLACEBO": 2900, "RULES": 300}
OUTCOMES = {"P": "pass", "f": "fail", "s": "stale", "x": "excluded"}


def run(**arms):
    """Each arm is its cells' rounds, in the order of TASKS. A round costs 100 characters and the context."""
    tasks = tuple(
        Gated(
            id=name,
            kind="N" if shape == "flat" else "A",
            fact=name,
            shape=shape,
            correct=(),
            task=Task(prompt="p", check=shape, correct="c"),
        )
        for name, shape in TASKS.items()
    )
    cells = {}
    for arm, row in arms.items():
        for task, signs in zip(TASKS, row.split(), strict=True):
            key, size = CellKey(task, arm, 1), 100 + CONTEXTS.get(arm, 0)
            rounds = (
                Round(
                    cell=key,
                    number=n,
                    outcome=OUTCOMES[sign],
                    exclusion="empty" if sign == "x" else None,
                    is_last=False,
                    characters=size,
                    words=size // 5,
                    tokens=7 if arm == "BARE" else None,
                )
                for n, sign in enumerate(signs)
            )
            cells[key] = Cell(key, tuple(rounds))
    gate = Gate(time="", library=LibraryFile(), tasks=tasks, refills=())
    return figures(gate, cells, list(arms), CONTEXTS, ["down"])


HELPS = run(BARE="ffP sP sfff P", PACK="P P P fP", PLACEBO="fP P sP P", RULES="P x P P", CHECK="fP sP sP P")
IDLE = run(BARE="P P fP P", PACK="P P fP P", PLACEBO="P P P P")
BACKFIRES = run(BARE="P P ffP P", PACK="fP P P P", PLACEBO="fP fP P P")


def test_figures():
    bare, pack, rules, check = (HELPS[arm] for arm in ("BARE", "PACK", "RULES", "CHECK"))
    assert [str(count) for count in (bare.class_a.first, bare.class_a.final)] == [
        "0/3 [groups: up]",
        "2/3 [groups: up]",
    ]
    assert [str(count) for count in (bare.charged.final, pack.charged.first, pack.class_n.first)] == [
        "0/1",
        "1/1",
        "0/1",
    ]
    assert (rules.class_a.first.of, rules.excluded.count, bare.stale_failures.count) == (2, 1, 2)
    assert (bare.rounds_to_pass.mean, bare.characters.mean, bare.words.mean) == (2, 250, 50)
    assert (bare.tokens.sum, pack.tokens.cells, pack.characters.sum) == (70, 0, 5 * 3100)
    assert (str(pack.harm.first), str(pack.harm.final), str(rules.harm.first)) == ("1/1", "0/1", "0/1")
    # BARE retries 2, 1 and 3 times, or 200 characters a task. CHECK retries once on each.
    assert (bare.retry_characters.mean, check.retry_characters.mean) == (200, 100)
    assert [(own.break_even, own.net_break_even) for own in (pack, rules, check)] == [
        (15, 15),
        (1.5, 1.5),
        (0, 0),
    ]
    assert (HELPS["PLACEBO"].break_even, HELPS["PLACEBO"].net_break_even) == (14.5, "never")
    assert run(BARE="P P P P", PACK="P P P P")["PACK"].break_even == "never"


VERDICTS = [
    ("final-higher", HELPS, "held"),
    ("final-higher", IDLE, "failed"),
    ("all-pass", IDLE, "held"),
    ("all-pass", HELPS, "failed"),
    ("costs-more", HELPS, "held"),
    ("costs-more:RULES", HELPS, "failed"),
    ("costs-more:check", HELPS, "failed"),
    ("placebo-like-bare", HELPS, "held"),
    ("placebo-like-bare", run(BARE="fP fP fP P", PACK="P P P P", PLACEBO="P P fP P"), "failed"),
    ("harms", HELPS, "held"),
    ("harms:RULES", HELPS, "failed"),
    ("fewer-rounds", HELPS, "held"),
    ("fewer-rounds", IDLE, "failed"),
    ("margin-above:idle", HELPS, "held"),
    ("margin-above:idle", BACKFIRES, "failed"),
    ("break-even-above:idle", run(BARE="P P P P", PACK="P P P P"), "held"),
    ("break-even-above:idle", HELPS, "failed"),
    ("net-break-even-below:RULES:3", HELPS, "held"),
    ("net-break-even-below:3", HELPS, "failed"),
    ("net-break-even-below:1000000", IDLE, "failed"),
    ("rising-gains-more", run(BARE="fP fP P P", PACK="P P P P"), "held"),
    ("rising-gains-more", BACKFIRES, "failed"),
    ("rising-gains-more", run(BARE="P P x P", PACK="P P P P"), "unresolved"),
    ("final-higher", run(BARE="P P P P", PACK="x x x P"), "unresolved"),
]


@pytest.mark.parametrize(("text", "arms", "verdict"), VERDICTS)
def test_rules(text, arms, verdict):
    assert decide(parse_prediction(text), arms, IDLE).verdict == verdict


def test_every_rule_is_seen_to_hold_and_to_fail():
    seen = {(text.partition(":")[0], verdict) for text, _, verdict in VERDICTS}
    assert seen >= {(rule, verdict) for rule in RULES for verdict in ("held", "failed")}


def test_a_verdict_shows_its_arithmetic():
    verdict = decide(parse_prediction("net-break-even-below:RULES:3"), HELPS, {})
    assert (verdict.says, verdict.arithmetic) == (
        "The net break-even of RULES is below 3.",
        "300 / (200 - 0.00): 1.50",
    )


@pytest.mark.parametrize(
    "text", ["harms:BARE", "harms:PACK:1", "net-break-even-below", "net-break-even-below:nan"]
)
def test_malformed_predictions(text):
    with pytest.raises(BadInput):
        parse_prediction(text)


@pytest.mark.parametrize("change", [{"version": 2}, {"threshold": 10}, {"rule": "gone"}])
def test_a_rule_that_differs_from_the_registered_one_is_refused(change):
    with pytest.raises(Refused, match="not this unstale's rule"):
        decide(replace(parse_prediction("costs-more"), **change), HELPS, {})


def test_the_placebo_is_the_closest_pack_that_is_apart():
    packs = {"named": "a b c d", "mentions": "ZodError", "far": "a", "wordy": "a b c d ", "close": "zodiac a"}
    found = placebos(
        Package("npm", "zod"),
        "12345 78",
        {(Package("npm", n), "1"): t for n, t in packs.items()},
        ["Use Named."],
    )
    assert [(c.package.name, bool(c.excluded)) for c in found] == [
        ("close", False),
        ("wordy", False),
        ("far", False),
        ("mentions", True),
        ("named", True),
    ]
