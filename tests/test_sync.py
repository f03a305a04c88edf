"""`sync` and `changes` from the corpus. None of it needs a network or Node."""

import json

import pytest

from unstale.advise.block import BEGIN, END
from unstale.advise.window import start_from
from unstale.base.dates import parse_day
from unstale.base.errors import BadInput

SINCE = ("--since", "2025-09-01")


@pytest.fixture(autouse=True)
def bare_machine(monkeypatch, empty_cache):
    monkeypatch.setenv("PATH", "")


@pytest.fixture
def agents(tmp_path):
    return tmp_path / "AGENTS.md"


def snapshot(folder):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*") if p.is_file()}


def test_the_block_for_a_new_version(unstale, lock, agents, tmp_path):
    lock(zod="4.6.7")
    ran = unstale("sync", *SINCE, "--json")
    block = agents.read_text()
    assert (ran.status, ran.json["skipped"], ran.json["characters"]) == (0, [], len(block))
    assert block.startswith(BEGIN) and block.endswith(END + "\n") and len(block) <= 6000
    assert "on a refined object they throw. (4.3.0)" in block and "`z.iban()`" in block
    assert "`error.errors` is undefined. (4.0.0)" in block, "an S1 fact from before the window"
    assert "required_error" not in block, "an S2 fact from before the window"
    assert "Span.pick({ from: true });" in (tmp_path / ".unstale/npm/zod@4.6.7.md").read_text()
    before = snapshot(tmp_path)
    assert unstale("sync", "--json").json["changed"] == [] and snapshot(tmp_path) == before


def test_an_old_version_is_told_what_it_lacks_and_nothing_of_later_breaks(unstale, lock, agents):
    lock(zod="3.25.76")
    unstale("sync", *SINCE)
    block = agents.read_text()
    assert "There is no `z.email()`" in block and "Not in this version: `z.toJSONSchema()`" in block
    assert "`error.errors` is undefined" not in block and "they throw" not in block and "New: " not in block


@pytest.mark.parametrize(
    ("version", "stated"),
    [("4.2.1", False), ("4.3.0", True), ("4.99.0", True), ("5.0.0", False), ("4.3.0-beta.1", False)],
)
def test_a_fact_is_stated_only_of_versions_it_is_known_for(unstale, lock, agents, version, stated):
    lock(zod=version)
    assert unstale("sync", *SINCE).status == 0
    assert ("on a refined object they throw" in agents.read_text()) == stated
    assert ("measured up to 4.6.7" in agents.read_text()) == (version == "4.99.0")


@pytest.mark.parametrize("budget", [600, 1000, 2500])
def test_the_budget_holds_with_either_line_end_and_says_what_was_left_out(unstale, lock, agents, budget):
    lock(zod="4.6.7")
    agents.write_bytes(b"Mine\r\n")
    unstale("sync", *SINCE, "--budget", budget)
    block = agents.read_bytes().decode()[8:]
    assert budget * 0.7 < len(block) <= budget and " more: `.unstale/npm/zod@4.6.7.md`" in block


def test_what_the_project_uses_ranks_first(unstale, lock, write):
    lock(zod="4.6.7")
    assert "emoji" not in unstale("sync", *SINCE, "--budget", 2000, "--dry-run").out
    write("src/a.ts", 'import * as z from "zod";\nz.emoji();')
    assert "emoji" in unstale("sync", *SINCE, "--budget", 2000, "--dry-run").out


def test_where_workspaces_differ_each_line_names_its_own(unstale, lock, agents):
    lock("web", zod="4.6.7")
    lock("api", zod="3.25.76")
    unstale("sync", *SINCE)
    lines = [
        line for line in agents.read_text().splitlines() if line.startswith("- ") and ".unstale/" not in line
    ]
    assert {line.split(":")[0] for line in lines} == {"- In `web`", "- In `api`"}


def test_with_no_lockfile_the_range_is_resolved_and_that_is_said(unstale, write, agents):
    write("package.json", '{"dependencies": {"zod": "~4.3.0", "own": "file:../own"}}')
    ran = unstale("sync", *SINCE)
    assert (
        "zod 4.3.6" in ran.out
        and "from the manifest" in ran.out
        and "own: it is a path dependency" in ran.out
    )
    assert "newest that `~4.3.0` allows" in agents.read_text()


def test_settings_are_recorded_and_arguments_win(unstale, lock, write):
    def settings(*arguments):
        found = unstale("sync", "--json", *arguments).json
        return found["since"], found["model"], found["characters"] <= 900

    lock(zod="4.6.7")
    assert settings("--model", "Claude Sonnet 4.5", "--budget", 900) == (
        "2023-11-01",
        "claude-sonnet-4-5",
        True,
    )
    assert settings() == ("2023-11-01", "claude-sonnet-4-5", True)
    write("pyproject.toml", "[tool.unstale]\nsince = 2026-01-01\nbudget = 6000\n")
    assert settings() == ("2026-01-01", None, False)
    assert settings(*SINCE)[0] == "2025-09-01"
    write("unstale.toml", 'ignore = ["z*"]')
    assert unstale("sync", "--json").json["dependencies"] == []


def test_check(unstale, lock, agents, tmp_path):
    def checked(*arguments):
        before = snapshot(tmp_path)
        ran = unstale("sync", "--check", *arguments)
        assert snapshot(tmp_path) == before
        return ran.status, ran.out

    lock(zod="4.2.0")
    assert checked()[0] == 1
    unstale("sync", *SINCE)
    assert checked("--strict")[0] == 0
    lock(zod="4.2.1")
    assert (checked()[0], checked("--strict")[0]) == (0, 1), "a routine bump"
    lock(zod="4.3.0")
    status, out = checked()
    assert status == 1 and "is missing" in out and "not known to hold" in out
    lock(zod="4.2.0")
    agents.write_bytes(agents.read_bytes().replace(b"\n", b"\r\n"))
    assert checked("--strict")[0] == 0, "a checkout with other line ends"
    agents.write_bytes(agents.read_bytes().replace(b"undefined", b"fine"))
    assert checked()[0] == 1 and unstale("sync").status == checked()[0] == 0


def test_dry_run_and_remove_leave_the_project_as_it_was(unstale, lock, agents, tmp_path):
    lock(zod="4.6.7")
    agents.write_bytes(b"\xef\xbb\xbf# Caf\xe9\r\nno final line end")
    agents.chmod(0o640)
    before = {path: data for path, (data, _) in snapshot(tmp_path).items()}
    assert unstale("sync", "--dry-run").out.startswith(BEGIN) and set(snapshot(tmp_path)) == set(before)
    unstale("sync")
    assert BEGIN.encode() in agents.read_bytes() and agents.stat().st_mode & 0o777 == 0o640
    assert unstale("sync", "--remove").status == 0
    assert {path: data for path, (data, _) in snapshot(tmp_path).items()} == before
    assert not (tmp_path / ".unstale").exists()


def test_records_that_a_merge_damaged_are_written_anew_and_a_later_format_is_kept(
    unstale, lock, write, tmp_path
):
    lock(zod="4.6.7")
    unstale("sync", *SINCE)
    written = {path: data for path, (data, _) in snapshot(tmp_path).items()}
    for name in ("block.json", "npm/zod@4.6.7.json", "npm/zod@4.6.7.md"):
        write(f".unstale/{name}", "<<<<<<< ours\n{}\n=======\n>>>>>>> theirs\n")
    unstale("sync")
    assert {path: data for path, (data, _) in snapshot(tmp_path).items()} == written
    write(".unstale/settings.json", json.dumps({"format": 2}))
    ran = unstale("sync", *SINCE)
    assert ran.status == 2 and "later unstale" in ran.err


def test_a_link_is_followed_only_inside_the_project(unstale, lock, write, tmp_path):
    lock("app", zod="4.6.7")
    target = write("app/CLAUDE.md", "Mine\n")
    (tmp_path / "app/AGENTS.md").symlink_to(target)
    assert unstale("sync", "app").status == 0 and BEGIN in (tmp_path / "app/CLAUDE.md").read_text()
    (tmp_path / "app/AGENTS.md").unlink()
    (tmp_path / "app/AGENTS.md").symlink_to(outside := write(".bashrc", "Mine\n"))
    assert unstale("sync", "app").status == 2 and outside.read_text() == "Mine\n"


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"package-lock.json": '{"packages": {'}, [], "package-lock.json"),
        (
            {"package-lock.json": "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> b\n"},
            [],
            "package-lock.json:1 has an unresolved",
        ),
        ({"AGENTS.md": f"Mine\n{BEGIN}\nMine too\n"}, [], "begin on line 2"),
        ({"AGENTS.md": "Mine".encode("utf-16")}, [], "not UTF-8"),
        ({"unstale.toml": "bugdet = 1"}, [], "unknown field `bugdet`"),
        ({}, ["--model", "gpt-99"], "--since"),
        ({}, ["--since", "01/02/2025"], "which number is the month"),
        ({}, ["--since", "2999-01-01"], "in the future"),
        ({}, ["--budget", "0"], "at least 600"),
        ({}, ["--strict"], "goes with --check"),
        ({}, ["nowhere"], "is not a folder"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(
    unstale, lock, write, tmp_path, files, arguments, message
):
    lock(zod="4.6.7")
    for name, text in files.items():
        write(name, text)
    before = snapshot(tmp_path)
    ran = unstale("sync", *arguments)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1) and message in ran.err
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "text",
    [
        "2025-09-01",
        "2025-9",
        "2025/09/01",
        "20250901",
        "1 Sep 2025",
        "September 1, 2025",
        "2025-09-01T08:00:00Z",
    ],
)
def test_date_spellings(text):
    assert parse_day(text).isoformat() == "2025-09-01"


def test_a_model_and_a_date_exclude_each_other():
    with pytest.raises(BadInput):
        start_from("gpt-5", "2025-01-01")


def test_changes_lists_exactly_a_range_in_either_direction(unstale, lock):
    def listed(*arguments):
        return unstale("changes", *arguments, "--json").json["facts"]

    forward = listed("npm:zod", "--from", "4.2.1", "--to", "4.3.0")
    assert {fact["release"] for fact in forward} == {"4.3.0"} and {
        "id",
        "api",
        "kind",
        "severity",
        "says",
        "evidence",
    } < set(forward[0])
    backward = listed("zod", "--from", "4.3.0", "--to", "4.2.1")
    assert {fact["stance"] for fact in backward} == {"lacks"} and ".exactOptional()" in [
        fact["api"] for fact in backward
    ]
    lock(zod="4.3.0")
    assert listed("zod", "--from", "4.2.1") == forward
    text = unstale("changes", "zod", "--from", "4.0.0", "--budget", 900).out
    assert len(text) <= 900 and "Left out for length" in text
    unknown = unstale("changes", "zod", "--to", "4.2.9")
    assert unknown.status == 2 and "The nearest: 4.2.1, 4.3.0" in unknown.err


def test_when_answers_from_the_shipped_history(unstale):
    def events(symbol):
        return [
            (event["kind"], event["release"], event["date"])
            for event in unstale("when", "zod", symbol, "--json").json["events"]
        ]

    assert events("z.iban") == events("iban") == [("added", "4.6.0", "2026-09-09")]
    assert events("ZodProperties") == [("added", "4.6.0", "2026-09-09"), ("removed", "4.6.3", "2026-09-12")]
    assert events("ZodError.errors") == [("removed", "4.0.0", "2025-07-09")]
    nowhere = unstale("when", "zod", "z.ibam")
    assert "in no release" in nowhere.out and "iban" in nowhere.out


def test_a_stray_lock_does_not_make_a_folder_a_project(unstale, write):
    write("editor.lock", "")
    write("other/package-lock.json", "")
    assert unstale("when", "npm:zod", "iban", "--offline").status == 0


def test_an_override_in_one_subclass_does_not_excuse_a_removal(unstale):
    facts = unstale("changes", "numpy", "--from", "1.26.4", "--offline", "--json").json["facts"]
    assert "removed:numpy:ndarray.ptp" in {fact["id"] for fact in facts}
