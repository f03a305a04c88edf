"""Lint and audit, on real zod releases. Each rule of dating has a claim that breaks it."""

import json
import tomllib
from pathlib import Path

import jsonschema
import pytest

from unstale.facts.corpus import shipped_root

PICK = {
    "api": ".pick()",
    "kind": "now-throws",
    "severity": "S1",
    "since": "4.3.0",
    "fails_with": "containing refinements",
    "says": "Pick first.",
    "sources": ["https://example.test/notes"],
    "setup": 'import * as z from "zod"; const A = z.object({ a: z.string() });',
    "stale": "A.refine(() => true).pick({ a: true });",
    "current": "A.pick({ a: true });",
}
ADDED = {
    "kind": "added",
    "since": "4.3.0",
    "stale": None,
    "fails_with": None,
    "current": "z.string().exactOptional();",
}


@pytest.fixture
def fact(write):
    def put(library='from = "4.2.0"\nto = "4.3.0"', package="npm/zod", **changes):
        keys = {key: value for key, value in {**PICK, **changes}.items() if value is not None}
        write(f"own/{package}/library.toml", library)
        return write(
            f"own/{package}/facts/a-fact.toml", "".join(f"{k} = {toml(v)}\n" for k, v in keys.items())
        )

    return put


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value)


@pytest.mark.parametrize(
    ("changes", "verdict", "measured"),
    [
        ({}, "confirmed", "4.3.0"),
        (ADDED, "confirmed", "4.3.0"),
        ({**ADDED, "stale": "z.string().optional();"}, "confirmed", "4.3.0"),
        ({**ADDED, "kind": "invariant", "since": None, "current": "z.string();"}, "confirmed", None),
        (
            {**ADDED, "kind": "behavior-changed", "current": "const s = z.string();", "check": "s.with();"},
            "confirmed",
            "4.3.0",
        ),
        ({"since": "4.2.1"}, "wrong-date", "4.3.0"),
        ({"fails_with": "is not a function"}, "wrong-failure", "4.3.0"),
        ({"current": "A.refine(() => true).omit({ a: true });"}, "contradicted", "4.3.0"),
        ({"stale": "A.omit({ a: true });"}, "contradicted", None),
        ({**ADDED, "stale": "z.nothing();"}, "contradicted", "4.3.0"),
        ({**ADDED, "kind": "invariant", "since": None}, "contradicted", None),
        ({"applies_from": "4.3.0"}, "unproven", None),
        ({"applies_from": "3.25.76"}, "mixed", None),
        ({"setup": "throw new Error('containing refinements');"}, "unmeasured", None),
        ({"fails_with": None}, "invalid", None),
    ],
)
def test_verdicts(unstale, fact, changes, verdict, measured):
    fact(**changes)
    ran = unstale("audit", "--corpus", "own", "--json")
    (result,) = ran.json["facts"]
    assert (result["id"], result["verdict"], result["measured"]) == ("a-fact", verdict, measured)
    assert ran.status == {"confirmed": 0, "unmeasured": 3}.get(verdict, 1)


def test_a_deprecation_is_dated_by_its_warning(unstale, fact):
    examples = {
        "setup": "import httpx\nURL = 'http://localhost:1'",
        "stale": "httpx.Client(proxies=URL)",
        "current": "httpx.Client(proxy=URL)",
    }
    claim = {"kind": "deprecated", "since": "0.26.0", "fails_with": None, "warns_with": "is now deprecated"}
    fact('from = "0.25.2"\nto = "0.26.0"', "pypi/httpx", **examples, **claim)
    assert unstale("audit", "--corpus", "own", "--json").json["facts"][0]["verdict"] == "confirmed"


def test_a_deprecation_that_only_types_show(unstale, fact, write):
    examples = {"stale": "z.string().email();", "current": "z.email();", "fails_with": None}
    fact('from = "3.25.76"\nto = "4.0.0"', kind="deprecated", since="4.0.0", typed=True, **examples)
    assert unstale("audit", "--corpus", "own", "--write").status == 0
    write("unstale.toml", 'corpus = "own"')
    listed = unstale("changes", "zod", "--from", "3.25.76", "--to", "4.0.0", "--json").json["facts"]
    assert [found["evidence"] for found in listed if found["id"] == "a-fact"] == ["typed"]


def test_several_files_a_command_its_output_and_companions(unstale, fact, registry):
    for version, flag in (("1.0.0", "--old"), ("2.0.0", "--new")):
        program = f"""#!/usr/bin/env node
import {{ readFileSync }} from "node:fs";
import word from "@acme/word{version[0]}";
if (process.argv[2] === "{flag}") console.log(word + readFileSync("conf/name", "utf8") + process.env.MARK);"""
        registry.publish_npm(
            f"@acme/word{version[0]}", version, "2025-01-01", {"index.js": "export default 'hello ';"}
        )
        registry.publish_npm(
            "@acme/tool", version, "2025-01-01", {"index.js": "", "cli.js": program}, bin={"tool": "cli.js"}
        )
    library = "".join(
        f'[[companions]]\nrange = "{n}.x"\nwith = ["@acme/word{n}@{{version}}"]\n' for n in (1, 2)
    )
    shared = {"files": {"conf/name": "you"}, "env": {"MARK": "!"}, "prints": "hello you!", "setup": None}
    examples = {"stale": {"command": "tool --old"}, "current": {"command": "tool --new"}}
    fact(
        library,
        "npm/@acme+tool",
        kind="renamed",
        since="2.0.0",
        fails_with="did not print",
        **shared,
        **examples,
    )
    (result,) = unstale("audit", "--corpus", "own", "--json").json["facts"]
    assert result["verdict"] == "confirmed", result


def test_the_recorded_error_is_the_claimed_one(unstale, fact):
    usage = "if (z.exactOptional) { console.log('no such flag\\nUsage:\\n-a\\n-b'); process.exit(1); }"
    path = fact(stale=usage, fails_with="no such flag")
    assert unstale("audit", "--corpus", "own", "--write").status == 0
    measured = json.loads((path.parents[1] / "measured.json").read_text())
    assert measured["facts"]["a-fact"]["error"] == "no such flag"


def test_a_rule_is_tried_only_on_the_files_that_it_names(unstale, fact):
    stale = {"code": PICK["stale"], "files": {"notes.txt": "no grammar"}}
    fact(stale=stale, detect={"rule": {"pattern": "$A.refine($$$)"}, "files": ["*.mjs"]})
    assert unstale("audit", "--corpus", "own").status == 0


def test_a_fact_is_served_only_as_it_was_audited(unstale, fact, write):
    def served():
        ran = unstale("changes", "zod", "--from", "4.2.0", "--to", "4.3.0", "--json", "--offline")
        return "a-fact" in [found["id"] for found in ran.json["facts"]]

    write("unstale.toml", 'corpus = ["own"]')
    fact()
    assert not served() and unstale("fact", "lint", "--corpus", "own").status == 1
    unstale("audit", "--corpus", "own", "--write")
    fact(says="Other words.")
    assert served() and unstale("fact", "lint", "--corpus", "own").status == 0
    write("package.json", '{"dependencies": {"zod": "4.3.0"}}')
    write("a.js", 'import * as z from "zod"; z.object({}).pick({}); z.object({}).refine(f).omit({});')
    fact(detect={"chain": r"\.pick\b", "fix": "nope"})
    assert "a-fact" not in unstale("check", "a.js", "--json").out, "a rule that flags `current` too"
    fact(current="A.omit({ a: true });")
    assert not served()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sinse": "4.3.0"}, "unknown field `sinse`"),
        ({"severity": "high"}, "Invalid enum value 'high'"),
        ({"since": None}, "needs `since`"),
        ({"since": "4.3"}, "not an npm version"),
        ({"until": "4.2.0"}, "must be in version order"),
        ({"stale": None}, "needs a `stale` example"),
        ({"stale": PICK["current"]}, "are the same"),
        ({"sources": []}, "`sources` needs"),
        ({"says": "See @notes.md"}, "in closed backticks"),
        ({"kind": "behavior-changed"}, "needs an assertion"),
        ({"files": {"../up": ""}}, "cannot be a snippet's file"),
        ({"harness": "none"}, "no harness named"),
        ({"detect": "$A.pick($$$)"}, "flags the `current`"),
        ({"detect": "$A.omit($$$)"}, "does not flag the `stale`"),
        ({"detect": {"rule": {"pattern": "$A.refine($$$)"}, "files": ["*.ts"]}}, "does not read snippet.mjs"),
        ({"detect": {"rule": {"knid": "x"}}}, "not a valid rule"),
    ],
)
def test_lint(unstale, fact, changes, message):
    fact(**changes)
    ran = unstale("fact", "lint", "--corpus", "own")
    assert ran.status == 1 and message in ran.out


@pytest.mark.parametrize("kind", ["removed", "added", "deprecated", "behavior-changed", "invariant"])
def test_a_new_fact_starts_red_and_is_never_overwritten(unstale, kind):
    assert unstale("fact", "new", "npm:@acme/a", "my-fact", "--kind", kind).status == 0
    linted = unstale("fact", "lint", "--corpus", "corpus")
    assert linted.status == 1 and "`says` is still to be written" in linted.out
    assert unstale("fact", "new", "npm:@acme/a", "my-fact").status == 1


def test_the_shipped_corpus_is_sound_and_fits_the_published_schema(unstale):
    schema = json.loads((Path(__file__).parents[1] / "docs" / "fact.schema.json").read_text())
    assert schema == unstale("fact", "schema").json, "run: unstale fact schema > docs/fact.schema.json"
    assert unstale("fact", "lint", "--json").json["problems"] == []
    validator = jsonschema.Draft202012Validator(schema)
    for path in shipped_root().glob("*/*/facts/*.toml"):
        validator.validate(tomllib.loads(path.read_text()))
    assert not validator.is_valid({**PICK, "kind": "gone"})
