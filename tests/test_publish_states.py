"""Every output in each state of a run, and with hostile text in every place that takes another's words."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import msgspec
import pytest
from jinja2 import UndefinedError
from markdown_it import MarkdownIt
from published import (
    BEGIN,
    CONTEXT,
    END,
    HOSTILE,
    usual,
    write_battery,
    write_benchmark,
    write_corpus,
    write_everything,
    write_quiz,
)

from unstale.api.publish import publish
from unstale.publish.index import Index
from unstale.publish.markup import markdown, prose, web_address
from unstale.publish.places import Places
from unstale.publish.site import environment

HEADLINE = "first try passed 0 of 2 with no help, 2 of 2 with the full pack"
RESULT = re.compile(
    r"at the first try|try passed|\d+ of 2 with|4,?321|Held|Failed|[Bb]reak-even|resolved|times as much"
)
TELLERS = ("README.md", "llms.txt", "index.html", "benchmarks/index.html", "assets/search-data.js")
AGENT_FILES = ("corrections/acme.md", "rules/acme.md", "rules/cursor/acme.mdc")


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Publishes the test's folder, and gives every output that is made from records."""
    monkeypatch.chdir(tmp_path)
    Path("README.md").write_text(f"{BEGIN}\n{END}\n")

    def run(runs="runs"):
        Path(runs).mkdir(exist_ok=True)
        if not Path("corpus").exists():
            write_corpus(Path("corpus"))
        assert publish(corpus="corpus", runs=runs).problems == ()
        paths = (p for p in Path("site").rglob("[!.]*.*") if p.parent.name not in ("assets", "schemas"))
        found = {p.relative_to("site").as_posix(): p for p in (*paths, Path("site/assets/search-data.js"))}
        texts = {name: path.read_text() for name, path in (found | {"README.md": Path("README.md")}).items()}
        for name, text in texts.items():
            assert not re.search(r"\b(None|NaN|nan|inf|Undefined|undefined)\b|\b0 of 0\b|\b0/0\b", text), name
        return texts

    return run


def words(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


@pytest.mark.parametrize(
    ("stage", "status"),
    [
        (None, None),
        ("drawn", "Drawn, and not gated."),
        ("gated", "the gate admitted 3 of 4 tasks"),
        ("registered", "0 of 15 cells are stored"),
        ("partial", "14 of 15 cells are stored"),
    ],
)
def test_a_run_that_is_not_complete_has_a_status_and_no_result(build, stage, status):
    if stage:
        write_benchmark(Path("runs"), stage=stage)
    files = build()
    assert [name for name, text in files.items() if RESULT.search(text)] == []
    assert "has not been measured" in files["README.md"] and "has not been measured" in files["index.html"]
    assert all("was not itself measured" in files[name] for name in AGENT_FILES)
    for run in json.loads(files["index.json"])["benchmarks"]:
        assert not {"figures", "verdicts", "costs"} & run.keys()
        assert status in files["benchmarks/bench.html"] and status in files["llms.txt"]
    if stage in ("registered", "partial"):
        assert all(status in files[name] for name in (*TELLERS, *AGENT_FILES, "libraries/acme.html"))
    assert sum("/cells/" in name for name in files) == (14 if stage == "partial" else 0)


def test_a_template_that_asks_for_a_missing_result_fails(build):
    write_benchmark(Path("runs"), stage="partial")
    index = msgspec.json.decode(build()["index.json"], type=Index)
    given = {"run": index.benchmarks[0], "index": index, "to": Places.of(index)}
    for source in (
        '{% include "results.html" %}',
        "{{ run.verdicts }}",
        "{{ run.registration.subject.temperature }}",
    ):
        with pytest.raises(UndefinedError):
            environment().from_string(source).render(given)


def test_a_complete_run_gives_one_headline_everywhere_with_its_labels_and_limits(build):
    write_benchmark(Path("runs"), side="after-cutoff")
    files = build()
    for name in (*TELLERS, "benchmarks/bench.html", "libraries/acme.html", "models/scripted.html"):
        for part in (
            HEADLINE,
            "2 held and 1 failed",
            "self-test",
            "after-cutoff pool",
            "short set",
            "no tools",
        ):
            assert part in files[name], (name, part)
        assert "not an effect size" in files[name] or name.endswith(".js")
    for name in AGENT_FILES:
        assert "was not itself measured" in files[name] and "With a related form" in files[name]
    page = words(files["benchmarks/bench.html"])
    for part in (
        "it passed 1 of 2 with no help and 2 of 2 in every other arm",
        "✓ Held The final Class A pass rate is higher under PACK than BARE. 2/2 - 1/2 = 0.5000",
        "✕ Failed Harm under PACK is above 0. 0/1 at round 0",
        "Of 3 resolved predictions, 2 held and 1 failed. Another 1 could not be decided.",
        "counted neither way ? Unresolved The round-0 margin",
        "refused : it never flips. The reserve had run out.",
        "Isolation no tools",
    ):
        assert part in page
    sent = [name for name, text in files.items() if f"PACK: {CONTEXT}" in text]
    assert sorted(sent) == ["benchmarks/bench/contexts/pack.html", "index.json"]
    assert files["index.json"].count(f"PACK: {CONTEXT}") == 1
    assert "contexts/pack.html" in files["benchmarks/bench/cells/new-call--pack-1.html"]


def test_a_text_is_called_measured_only_if_a_run_sent_it(build):
    write_benchmark(Path("runs"), context=build()["corrections/acme.md"])
    files = build()
    assert "This text was itself measured in a benchmark. With it, " in files["corrections/acme.md"]


@pytest.mark.parametrize(
    ("outcomes", "said"),
    [
        (
            lambda key: ["pass"],
            ["cannot show a gain", "The same share", "never: no retries to save", "none failed"],
        ),
        (lambda key: ["excluded"], ["there is no pass rate", "No prediction is resolved", "none passed"]),
        (
            lambda key: ["excluded"] if key.arm == "BARE" else usual(key),
            ["no graded cells with no help", "cannot be compared"],
        ),
        (
            lambda key: ["fail", "fail"] if key.arm == "PACK" else ["pass"],
            ["A smaller share passed at the first try: 0 of 2, against 2 of 2", "harmed 1 of 1"],
        ),
    ],
    ids=["nothing to gain", "all excluded", "bare excluded", "the pack harms"],
)
def test_sentences_follow_the_figures(build, outcomes, said):
    write_benchmark(Path("runs"), outcomes=outcomes)
    page = build()["benchmarks/bench.html"]
    assert [part for part in said if part not in page] == []


def test_several_runs_give_the_same_outputs_in_any_file_order(build):
    later = ("margin-above:first", "break-even-above:first")
    runs = [("first", "complete", ()), ("second", "complete", later), ("third", "partial", ())]
    for seed, order in enumerate((runs, runs[::-1])):
        for name, stage, predictions in order:
            write_benchmark(Path(f"runs{seed}"), name, stage, predictions=predictions, seed=seed)
    files = build("runs0")
    assert files == build("runs1")
    assert all(files[name].count(HEADLINE) == 2 and "14 of 15" in files[name] for name in TELLERS)
    assert not RESULT.search(files["benchmarks/third.html"])
    assert "0 held and 2 failed" in files["benchmarks/second.html"]


def test_quizzes_and_batteries_in_each_state(build):
    runs, corpus = Path("runs"), write_corpus(Path("corpus"))
    write_quiz(runs)
    write_quiz(runs, "half", twins="a")
    write_quiz(runs, "credulous", model="eager", says_yes=[None])
    write_quiz(runs, "ceiling", model="wise", says_yes=["2.1.0"])
    write_battery(runs, corpus)
    write_battery(runs, corpus, "loose", commit=None, scored=1, model="other")
    write_battery(runs, corpus, "early", model="early", cutoff=None)
    pages = {name: words(text) for name, text in build().items()}
    for name, part in [
        (
            "boundaries/quiz.html",
            "knows up to acme 2.0.0, by recognition. The first unknown release is 2.1.0",
        ),
        ("boundaries/half.html", "1 of 2 draws are stored"),
        ("boundaries/half/a.html", "cutoff: 2025-08"),
        ("boundaries/credulous.html", "No boundary can be read: it accepts invented names"),
        ("libraries/acme.html", "wise knows at least up to 2.1.0"),
        ("models/scripted.html", "recognition 2.0.0 2.1.0 2 2.1.0 to 2.2.0"),
        ("findings.html", "2 findings 1 only in a twin 2 not chargeable 3 open questions"),
        ("findings.html", "2 of 5 draws stated no cutoff"),
        ("batteries/battery.html", "Of 2 resolved predictions, 1 held and 1 failed. Another 1"),
        ("batteries/battery.html", "17 months below the span"),
        ("batteries/battery.html", "derivable in outcome"),
        ("batteries/early.html", "0 findings , since no first draw stated a cutoff"),
        ("batteries/loose.html", "In progress: 1 of 3 draws scored"),
        ("batteries/loose.html", "unregistered Git did not have it"),
        ("batteries/loose/other--b.html", "It has not been scored yet"),
        ("facts/acme/new-call.html", "scripted, in battery"),
        ("facts/acme/late-call.html", "added after 2.1.0, by 2.2.0"),
    ]:
        assert part in pages[name], (name, part)
    assert "knows" not in pages["boundaries/half.html"] and "Predictions" not in pages["batteries/loose.html"]


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def test_other_peoples_text_stays_text(build):
    sources = ["javascript:window.ran=1", " JaVaScRiPt:1", "//evil.example.test", "data:text/html,x", HOSTILE]
    write_everything(Path(), HOSTILE, sources, model=f"../{HOSTILE}".lower())
    files = build()
    assert "onerror" in files["facts/acme/old-call.html"] and "onerror" in files["corrections/acme.md"]
    assert "<" not in files["assets/search-data.js"] and files["README.md"].count(END) == 1
    for name, text in files.items():
        if name.endswith((".md", ".mdc", ".txt")):
            renderer = MarkdownIt("commonmark").enable("table")
            renderer.validateLink = lambda _: True
            text = renderer.render(text)
        for tag, attributes in Elements(text).found if not name.endswith((".js", ".json")) else ():
            target = attributes.get("href") or attributes.get("src") or ""
            assert tag != "img" and not any(key.startswith("on") for key in attributes), name
            assert tag != "script" or re.fullmatch(r"[./]*assets/[a-z-]+\.js", target), name
            assert not re.match(r"(?i)\s*(javascript:|data:|/|https://evil)", target), name
        assert "\u202e" not in text or name == "index.json", name


@pytest.mark.parametrize(
    "sentence",
    [
        "# a",
        "> a",
        "1. a",
        "- a",
        "*a* __b__ a_b",
        "a ` <b> `` c",
        "\\`<b>`",
        "`a`<b>`",
        "&lt; ~~a~~",
        "``a`b``",
    ],
)
def test_a_sentence_reads_the_same_in_markdown_and_in_html(sentence):
    rendered = MarkdownIt("commonmark").enable("strikethrough").render(markdown(sentence))
    assert rendered == f"<p>{prose(sentence)}</p>\n"


@pytest.mark.parametrize(
    ("source", "address"),
    [
        ("https://example.test/a?b=c#d", "https://example.test/a?b=c#d"),
        ("https://user:secret@example.test/", "https://example.test/"),
        ("npm:zod@4.0.0/src/a.ts", ""),
        ('https://example.test/"onclick="', ""),
        ("https://example.test/ and more", ""),
    ],
)
def test_only_a_web_address_is_linked(source, address):
    assert web_address(source) == address


def test_llms_txt_has_a_title_a_summary_and_then_lists_of_links(build):
    write_benchmark(Path("runs"))
    top, *sections = build()["llms.txt"].split("\n## ")
    assert re.match(r"# unstale\n\n> .+\n\n[^#]+$", top) and len(sections) == 4
    for section in sections:
        assert all(re.fullmatch(r"- \[[^\]]+\]\([^):]+\): .+", line) for line in section.splitlines()[2:])
