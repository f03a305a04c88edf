"""What each MCP tool answers, asked through the official client within this process."""

import json
from contextlib import closing

import pytest
from mcp import Client, MCPError

from unstale.serve.mcp.server import build_server
from unstale.serve.mcp.workers import Workers

pytestmark = pytest.mark.anyio

STALE = 'import * as z from "zod";\nz.iban();\n'


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def client(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(Workers()) as workers:
        async with Client(build_server(tmp_path, True, workers)) as connected:
            yield connected


@pytest.fixture
def ask(client):
    async def call(tool, **arguments):
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content | {"text": result.content[0].text}

    return call


async def test_the_version_and_its_source_are_named_and_follow_the_project(ask, lock, write):
    async def target(**more):
        answer = await ask("lookup_api", package="valibot", symbol="pipe", **more)
        assert answer["target"]["version"] in answer["text"].splitlines()[0]
        return [answer["target"].get(key) for key in ("version", "basis", "file", "others")]

    assert (await target())[1] == "newest"
    write("package.json", json.dumps({"dependencies": {"valibot": "~0.31.0"}}))
    assert await target() == ["0.31.1", "range", "package.json", None]
    lock(valibot="1.0.0")
    assert await target() == ["1.0.0", "lockfile", "package-lock.json", None]
    lock(valibot="1.1.0")
    assert await target(version=None) == ["1.1.0", "lockfile", "package-lock.json", None]
    lock("apps/old", valibot="0.30.0")
    assert await target() == ["1.1.0", "lockfile", "package-lock.json", ["0.30.0 in apps/old"]]
    assert await target(version="v0.30") == ["0.30.0", "argument", None, ["1.1.0"]]


async def test_answers_carry_a_runs_status_and_only_a_complete_runs_effect(ask, write):
    run = {"id": "r", "package": {"ecosystem": "npm", "name": "valibot"}, "model": "m"}
    arm = {"arm": "BARE", "first_try": 5, "passed": 7, "graded": 8, "context_characters": 0}
    about = {"version": "1.0.0", "day": "2026-12-01", "pool": "after-cutoff", "self_test": False}
    states = {"3 of 40 cells": {"status": "in-progress", "stored": 3, "cells": 40}}
    states["BARE 5/8"] = {"status": "complete", "arms": [arm], **about}
    assert "benchmarks" not in await ask("dataset_stats", package="valibot")
    for said, state in states.items():
        write("runs/unstale-summary.json", json.dumps({"benchmarks": [run | state]}))
        for tool in ("dataset_stats", "get_corrections"):
            answer = await ask(tool, package="valibot")
            assert answer["benchmarks"] == [run | state] and said in answer["text"]


async def test_a_broken_lockfile_is_an_error_until_it_is_mended(client, ask, lock, write):
    lock(valibot="1.1.0")
    await ask("dataset_stats", package="valibot")
    write("package-lock.json", "{")
    for _ in range(2):
        assert "package-lock.json" in (await client.call_tool("dataset_stats", {})).content[0].text
    lock(valibot="1.0.0")
    assert (await ask("dataset_stats", package="valibot"))["libraries"][0]["in_project"] == ["1.0.0"]


async def test_corrections_keep_to_the_budget_the_window_and_the_topic(ask, client, lock, write):
    lock(zod="4.3.0")
    brief = await ask("get_corrections", package="zod", budget=900)
    assert len(brief["text"]) < 1100 and brief["left_out"] and brief["facts"][0]["severity"] == "S1"
    assert all(fact["says"] in brief["text"] for fact in brief["facts"])

    write("unstale.toml", 'since = "2025-06-01"')
    later = await ask("get_corrections", package="zod", budget=900)
    assert later["known_up_to"].startswith("3.25.")
    found = await ask("get_corrections", package="zod", topic="exactly one of two schemas")
    assert "xor" in found["facts"][0]["id"] and found["facts"][0]["release"] == "4.2.0"
    found = await ask("get_corrections", package="zod", topic="exactly one of two schemas", version="4.1.0")
    assert "xor" in found["facts"][0]["id"] and found["facts"][0]["kind"] == "not-yet"
    found = await ask("get_corrections", package="zod", topic="convert to JSON Schema")
    assert "z.toJSONSchema(" in found["facts"][0]["write"]

    for topic in (
        "launch a rocket",
        'rocket" OR "*',
        "NEAR(rocket moon)",
        "rocket:",
        "^ - ()",
        "\0",
        "日本語",
    ):
        facts = (await ask("get_corrections", package="zod", topic=topic))["facts"]
        assert facts == [], topic

    listed = [resource.uri for resource in (await client.list_resources()).resources]
    templates = (await client.list_resource_templates()).resource_templates
    assert listed[0] == "unstale://packs/npm/zod" and templates[1].uri_template.endswith("/{version}")
    pack = (await client.read_resource(f"{listed[0]}/4.3.0")).contents[0].text
    assert pack.startswith("For npm:zod 4.3.0 (as asked)") and len(pack) > 10_000
    for address in ("unstale://packs/npm", "unstale://packs/gem/rails", "file:///package.json"):
        with pytest.raises(MCPError, match="Write"):
            await client.read_resource(address)


async def test_what_sync_recorded_is_served_without_mining(ask, write):
    write("requirements.txt", "acme==2.0\n")
    change = {"subject": "acme:fetch", "kind": "removed", "evidence": "executed", "weight": 1}
    change["when"] = {"type": "exact", "release": "2.0", "date": None}
    mined = {"version": "2.0", "boundary": "1.0", "changes": [change]}
    write(".unstale/pypi/acme@2.0.json", json.dumps({"since": "2024-06-01", "mined": mined}))
    write("unstale.toml", 'since = "2024-06-01"')
    assert "`acme.fetch` is removed. (2.0)" in (await ask("get_corrections", package="acme"))["text"]


async def test_lookup(ask, lock):
    lock(zod="4.3.0")
    for symbol, status, said in [
        ("z.iban", "absent", "added: 4.6.0, later than this version"),
        ("z.xor", "present", "xor(options, params?: {"),
        ("z.string().email()", "deprecated", "the replacement is `z.email`"),
        ("z.emial", "absent", "The nearest real names: `z.email`"),
    ]:
        answer = await ask("lookup_api", package="zod", symbol=symbol)
        assert answer["status"] == status and said in answer["text"]


async def test_check_takes_text_or_files_and_says_what_it_did_not_judge(ask, lock, write):
    unlisted = await ask("check_code", code=STALE, language="typescript")
    assert "Nothing was checked" in unlisted["text"] and "does not list npm:zod" in unlisted["text"]
    old = await ask("check_code", code=STALE, language="typescript", package="zod", version="4.3.0")
    assert "this is for 4.3.0" in old["text"] and "this project has" not in old["text"]

    lock(zod="4.3.0")
    lock("new", zod="4.6.0")
    write("src/a.ts", "\ufeff" + STALE.replace("\n", "\r\n"))
    for arguments in ({"path": "src/a.ts"}, {"path": "src"}, {"path": "src/a.ts", "code": STALE}):
        (found,) = (await ask("check_code", **arguments))["findings"]
        assert (found["path"], found["line"], found["release"]) == ("src/a.ts", 2, "4.6.0")
    clean = await ask("check_code", code=STALE, path="new/unwritten.ts")
    assert not clean["findings"] and clean["targets"][0]["file"] == "new/package-lock.json"

    many = await ask("check_code", code=STALE + "z.iban();\n" * 29, path="b.ts")
    assert (len(many["findings"]), many["left_out"]) == (20, 10)
    write("unstale.toml", 'allow = ["iban"]')
    assert not (await ask("check_code", path="src"))["findings"]


async def test_no_path_leads_out_of_the_project(client, ask, lock, tmp_path, tmp_path_factory):
    lock(zod="4.3.0")
    (outside := tmp_path_factory.mktemp("outside") / "a.ts").write_text(STALE)
    (tmp_path / "link.ts").symlink_to(outside)
    for path in (str(outside), "..", "link.ts"):
        result = await client.call_tool("check_code", {"path": path})
        assert result.is_error and "outside the project" in result.content[0].text
    assert not (await ask("check_code", path="."))["findings"]


async def test_explain(ask, lock):
    lock(zod="4.3.0")
    error = "Error: .pick() cannot be used on object schemas containing refinements"
    assert (await ask("explain_error", error=error))["matches"][0]["release"] == "4.3.0"
    before = await ask("explain_error", error=error, package="zod", version="4.2.0")
    assert not before["matches"] and before["targets"][0]["version"] == "4.2.0"
    assert "npm:zod 4.3.0" in (await ask("explain_error", error="Out of coffee"))["text"]


async def test_bad_arguments_are_tool_errors(client, write):
    write("package.json", json.dumps({"dependencies": {"own": "file:../own"}}))
    for tool, arguments, said in [
        ("get_corrections", {}, "missing required field `package`"),
        ("get_corrections", {"package": "zod", "libary": "x"}, "The arguments of get_corrections are"),
        ("get_corrections", {"package": "zod", "budget": 5}, ">= 600"),
        ("get_corrections", {"package": "zod", "topic": "x" * 501}, "<= 500"),
        ("get_corrections", {"package": "zod", "model": "gpt-none"}, "No training cutoff"),
        ("get_corrections", {"package": "zod", "version": "latest"}, "not an npm version"),
        ("get_corrections", {"package": "valibot", "version": "99.0.0"}, "99.0.0"),
        ("get_corrections", {"package": "left-out"}, "Write npm:left-out or pypi:left-out"),
        ("get_corrections", {"package": "own"}, "not looked up by name"),
        ("lookup_api", {"package": "valibot", "symbol": "two words"}, "not a symbol"),
        ("check_code", {}, "nothing to check"),
        ("check_code", {"code": "x"}, "pass `language`"),
        ("check_code", {"code": "x", "language": "cobol"}, "language"),
        ("check_code", {"code": "x" * 200_001, "language": "python"}, "<= 200000"),
        ("check_code", {"code": "x\0", "language": "python"}, "cannot be checked"),
        ("check_code", {"path": "gone.py"}, "does not exist"),
        ("check_code", {"path": "a\0.py"}, "not a path"),
        ("explain_error", {"error": " "}, "no text"),
        ("explain_error", {"error": "x", "version": "1.0.0"}, "needs `package`"),
        ("dataset_stats", {"package": ["zod"]}, "Expected `str`"),
    ]:
        result = await client.call_tool(tool, arguments)
        assert result.is_error and said in result.content[0].text, arguments
    with pytest.raises(MCPError, match="There is no tool"):
        await client.call_tool("sync", {})
