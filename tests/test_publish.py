"""`unstale publish`: what it reads, what it writes and leaves alone, and `--check`."""

import json
import os
import shutil
from pathlib import Path

import jsonschema
import msgspec
import pytest
from published import BEGIN, COMMAND, END, write_benchmark, write_corpus, write_everything, write_quiz

from unstale.api.publish import publish
from unstale.ecosystems.package import Package
from unstale.facts.corpus import Corpus
from unstale.facts.curated import curated_facts
from unstale.publish.dangling import dangling_links
from unstale.publish.folder import MANIFEST
from unstale.publish.index import Index
from unstale.publish.outputs import outputs
from unstale.publish.places import segment
from unstale.publish.readme import with_figures

README = f"# Ours\n\n{BEGIN}\n{END}\n\nThe rest.\n"


@pytest.fixture
def project(unstale, write, tmp_path):
    write("unstale.toml", 'corpus = ["corpus"]')
    write_corpus(tmp_path / "corpus")
    return tmp_path


def tree(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def test_the_shipped_corpus_and_runs_are_published_whole(unstale, empty_cache):
    ran = unstale("publish", "--json")
    facts = [fact for library in Corpus().libraries for fact in curated_facts(library)[0]]
    assert (ran.status, ran.json["problems"], ran.json["facts"]) == (0, [], len(facts))
    assert len(list(Path("site/facts").glob("*/*.html"))) == len(facts)
    for name in ("corrections/zod.md", "rules/zod.md", "rules/npm-langchain.md", "rules/pypi-langchain.md"):
        assert Path("site", name).is_file()
    assert os.listdir() == ["site"] and not os.listdir(empty_cache)  # noqa: PTH208


def test_two_builds_give_the_same_bytes_and_the_index_holds_all_of_them(spawn, tmp_path, monkeypatch):
    write_everything(tmp_path)
    other = spawn("publish", "--corpus", "corpus", "--out", "two", env={**os.environ, "PYTHONHASHSEED": "7"})
    assert other.communicate() and other.returncode == 0
    monkeypatch.chdir(tmp_path / "corpus")
    publish(tmp_path / "one", corpus=tmp_path / "corpus", runs=tmp_path / "runs")
    files = tree(tmp_path / "one")
    assert files == tree(tmp_path / "two")
    assert not [n for n, data in files.items() if str(tmp_path).encode() in data or COMMAND.encode() in data]
    del files[MANIFEST]
    assert outputs(msgspec.json.decode(files["index.json"], type=Index)) == files


def test_the_published_schemas_accept_the_records_and_refuse_an_early_result(unstale, tmp_path):
    write_everything(tmp_path)
    assert unstale("publish", "--corpus", "corpus").status == 0

    def validator(name):
        return jsonschema.Draft202012Validator(
            json.loads(Path(f"site/schemas/{name}.schema.json").read_text())
        )

    for path in Path("runs").rglob("*.json*"):
        for text in path.read_text().splitlines()[:2] if path.suffix == ".jsonl" else [path.read_text()]:
            validator(path.stem).validate(json.loads(text))
    index = json.loads(Path("site/index.json").read_text())
    validator("index").validate(index)
    complete, _, partial = index["benchmarks"]
    assert not validator("index").is_valid(
        index | {"benchmarks": [partial | {"figures": complete["figures"]}]}
    )


def test_check_writes_nothing_and_needs_no_site(project, unstale, write):
    write("README.md", README)
    write_quiz(project / "runs")
    before = tree(project)
    ran = unstale("publish", "--check", "--json")
    assert (ran.status, ran.json["changed"]) == (1, ["README.md", "runs/unstale-summary.json"])
    assert tree(project) == before
    assert unstale("publish").status == 0
    assert unstale("publish", "--json").json["changed"] == []
    for path in [project / "README.md", *project.glob("site/**/*.*"), *project.glob("runs/*.json")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert unstale("publish", "--check").status == 0
    (project / "site/llms.txt").write_text("edited")
    ran = unstale("publish", "--check")
    assert ran.status == 1 and "Out of date: site/llms.txt\nRun" in ran.out
    shutil.rmtree("site")
    assert unstale("publish", "--check").status == 0


def test_schemas_are_committed_only_in_unstales_own_repository(project, unstale, write):
    theirs = write("docs/index.schema.json", "{}")
    assert unstale("publish").status == 0 and theirs.read_text() == "{}"
    write("src/unstale/publish/__init__.py", "")
    assert unstale("publish", "--check", "--json").json["changed"] == [
        "docs/index.schema.json",
        "docs/fact.schema.json",
    ]


@pytest.mark.parametrize(
    ("path", "content", "said", "status_of_a_build"),
    [
        ("runs/benchmarks/bench/draw.json", '{"seats": "many"}', "Expected `int`", 2),
        ("runs/benchmarks/bench/rounds.jsonl", '{"outcome": "won"}\n', "rounds.jsonl:1 cannot be read", 2),
        ("corpus/npm/acme/facts/always.toml", "api = 1", "always.toml", 2),
        ("corpus/npm/acme/facts/new-call.toml", None, "names the fact 'new-call' of npm:acme", 1),
        ("runs/benchmarks/bench/exchanges.jsonl", None, "no answer in exchanges.jsonl", 1),
        ("corpus/npm/acme/tasks/t.toml", 'prompt="p"\ncheck="c"\ncorrect="c"\nnear="gone"', "'gone'", 1),
        ("README.md", f"{END}\n{BEGIN}\n", "markers in README.md are damaged", 2),
    ],
)
def test_a_damaged_record_or_a_dangling_id_fails(
    project, unstale, write, path, content, said, status_of_a_build
):
    write_benchmark(project / "runs")
    write(path, content) if content else (project / path).unlink()
    ran = unstale("publish", "--check", "--json")
    assert ran.status == 1 and said in ran.json["problems"][0]
    assert unstale("publish").status == status_of_a_build


@pytest.mark.parametrize(
    ("path", "emptied", "said"),
    [
        ("corpus/npm/acme/measured.json", {"releases": {}}, "lists no measured release"),
        ("runs/boundaries/quiz/quiz.json", {"releases": []}, "not in its `ladder`"),
    ],
)
def test_a_record_that_fits_its_schema_and_makes_no_sense_is_refused(project, unstale, path, emptied, said):
    write_quiz(project / "runs")
    Path(path).write_text(json.dumps(json.loads(Path(path).read_text()) | emptied))
    ran = unstale("publish")
    assert ran.status == 2 and said in ran.err


@pytest.mark.parametrize(
    ("link", "dangles"),
    [
        ("../b.html", False),
        ("../b.html?model=m#there", False),
        ("https://example.test/", False),
        ("b.html", True),
        ("/b.html", True),
        ("../b.html#elsewhere", True),
        ("#there", True),
        ("", True),
    ],
)
def test_links_are_followed(link, dangles):
    files = {"in/a.html": f'<a href="{link}">'.encode(), "b.html": b'<p id="there">'}
    assert bool(list(dangling_links(files))) == dangles


def test_only_its_own_files_are_replaced_or_removed(project, unstale, write):
    write_quiz(project / "runs")
    write("site/CNAME", "theirs")
    assert unstale("publish").status == 0
    write("site/boundaries/quiz/a.html", "rewritten by its owner")
    write("site/index.html", "an edit to a generated file")
    shutil.rmtree("runs/boundaries")
    assert unstale("publish").status == 0
    files = tree("site")
    assert [name for name in files if name.startswith("boundaries/")] == ["boundaries/quiz/a.html"]
    assert files["CNAME"] == b"theirs" and files["index.html"].startswith(b"<!doctype")
    assert not Path("site/models/scripted.html").exists()


@pytest.mark.parametrize("obstacle", ["file", "folder", "file for a folder", "link", "list that leads out"])
def test_nothing_is_written_over_or_through_what_it_did_not_make(project, unstale, write, obstacle):
    write("elsewhere/kept.txt", "kept")
    write("site/notes.txt", "")
    {
        "file": lambda: write("site/index.html", "theirs"),
        "folder": lambda: write("site/llms.txt/inside", ""),
        "file for a folder": lambda: write("site/facts", ""),
        "link": lambda: (project / "site/assets").symlink_to(project / "elsewhere"),
        "list that leads out": lambda: write(f"site/{MANIFEST}", '{"files": {"../elsewhere/kept.txt": ""}}'),
    }[obstacle]()
    before = tree(project)
    ran = unstale("publish")
    assert ran.status == (2 if obstacle.startswith("list") else 1) and "site/" in ran.err
    assert tree(project) == before


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--corpus", "missing"], "does not exist"),
        (["--corpus", "."], "holds no library"),
        (["--runs", "missing"], "is not a folder"),
        (["--out", "unstale.toml"], "is a file"),
    ],
)
def test_bad_arguments(project, unstale, arguments, said):
    ran = unstale("publish", *arguments)
    assert ran.status == 2 and said in ran.err


def test_own_facts_stand_alone_and_another_tools_runs_are_left(project, unstale, write):
    write("runs/events.out", "")
    write_corpus(project / "corpus", Package("npm", "@Scope/Acme"))
    claim = project / "corpus/npm/acme/facts/always.toml"
    claim.write_text(claim.read_text().replace("acme.always();", "edited();"))
    ran = unstale("publish", "--json")
    assert (ran.json["libraries"], ran.json["facts"], ran.json["problems"]) == (2, 9, [])
    assert "npm:acme always" in ran.err and list(tree("runs")) == ["events.out"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("No markers.\n", None),
        (f"Write `{BEGIN}`:\n\n```\n{BEGIN}\n```\n", None),
        (f"a\n{BEGIN}\nold\n{END}\nb", f"a\n{BEGIN}\n\n- new\n\n{END}\nb"),
        (f"\ufeff{BEGIN.upper()}\r\n{END}", f"\ufeff{BEGIN.upper()}\r\n\r\n- new\r\n\r\n{END}"),
        (f"```\n{END}\n```\n{BEGIN}\n{END}\n", f"```\n{END}\n```\n{BEGIN}\n\n- new\n\n{END}\n"),
    ],
)
def test_the_readme_changes_only_between_its_markers(before, after):
    assert with_figures(before.encode(), "- new\n", Path("README.md")) == (after and after.encode())


def test_any_name_has_a_path_of_its_own():
    names = ["a-b", "A-b", "a b", "a/b", "../a-b", "..", "index", "con", "é", "a#b", "x" * 300, "x" * 301]
    paths = list(map(segment, names))
    assert paths[0] == "a-b" and len({path.lower() for path in paths}) == len(names)
    assert all(path.replace("-", "").isalnum() and path.isascii() and len(path) < 100 for path in paths)
