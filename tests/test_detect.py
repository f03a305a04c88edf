"""Which model places the window, and how the block reaches a project that has a CLAUDE.md."""

import json

import pytest

from unstale.advise.block import BEGIN, END
from unstale.models.measured import SUMMARY, read_summary, shipped_runs

CLAUDE, CODEX, COPILOT = ".claude/settings.json", ".codex/config.toml", ".github/copilot/settings.json"
SONNET, GPT = "claude-sonnet-4-5", "gpt-5.5"
SINCE = ("--since", "2026-09-01")


@pytest.fixture(autouse=True)
def project(monkeypatch, empty_cache, lock):
    monkeypatch.setenv("PATH", "")
    lock(valibot="1.0.0")


@pytest.mark.parametrize(
    ("files", "models", "note"),
    [
        ({CLAUDE: '{"model": "us.anthropic.claude-sonnet-4-5-20250929-v1:0"}'}, [SONNET], ""),
        ({COPILOT: '\ufeff// ours\r\n{"model": "claude-sonnet-4.5", /* , */}\r\n'}, [SONNET], ""),
        ({CODEX: f'model = "{GPT}"', ".claude/settings.local.json": {"model": SONNET}}, [SONNET, GPT], ""),
        ({CLAUDE: {"model": "claude-opus-5", "env": {"ANTHROPIC_MODEL": SONNET}}}, [SONNET], ""),
        ({CLAUDE: {"model": "Sonnet[1m]", "env": {"ANTHROPIC_DEFAULT_SONNET_MODEL": SONNET}}}, [SONNET], ""),
        ({CLAUDE: {"model": GPT, "env": {"CLAUDE_CODE_SUBAGENT_MODEL": SONNET}}}, [SONNET, GPT], ""),
        ({CLAUDE: {"model": "opusplan"}, CODEX: f'model = "{GPT}"'}, [GPT], "`opusplan`, which is no fixed"),
        ({CODEX: 'model = "gpt-99"'}, [], "`gpt-99`, which has no known cutoff"),
        ({CLAUDE: '{"model": '}, [], "settings.json:1 is not valid JSON"),
        ({CODEX: "model = ["}, [], "No model was read from .codex/config.toml"),
        ({CLAUDE: {"model": 5, "env": []}}, [], ""),
    ],
)
def test_detection(unstale, write, files, models, note):
    for name, content in files.items():
        write(name, content if isinstance(content, str) else json.dumps(content))
    ran = unstale("sync", "--json", "--dry-run")
    assert (ran.status, ran.json["models"]) == (0, models)
    assert ran.json["origin"] == ("detected" if models else "default")
    assert len(ran.json["notes"]) == bool(note) and note in ran.err


def test_sync_says_where_the_model_came_from_and_a_record_wins_over_detection(unstale, write):
    def synced(*arguments):
        found = unstale("sync", "--json", *arguments).json
        return found["origin"], found["models"], found["since"], found["detected_in"]

    write(CODEX, f'model = "{GPT}"')
    assert f"cutoff of {GPT}. The model is detected from {CODEX}." in unstale("sync").out
    write(CLAUDE, json.dumps({"model": SONNET}))
    assert synced() == ("recorded", [GPT], "2024-10-01", [CODEX])
    ran = unstale("sync", "--check", "--strict")
    assert ran.status == 0 and f"--model {SONNET} --model {GPT}" in ran.err
    both = [SONNET, GPT], "2023-11-01", []
    assert synced("--model", GPT, "--model", "Sonnet 4.5", "--model", SONNET) == ("argument", *both)
    write("unstale.toml", f'model = ["{GPT}", "{SONNET}"]')
    assert synced() == ("settings", *both)


def test_a_workspace_takes_the_model_from_the_top_of_its_repository(unstale, write, lock):
    lock("web", valibot="1.0.0")
    write(".git/HEAD", "")
    write(CODEX, f'model = "{GPT}"')
    assert unstale("sync", "web", "--json").json["detected_in"] == [f"../{CODEX}"]


def test_changes_uses_the_detected_model(unstale, write):
    named = unstale("changes", "valibot", "--model", SONNET, "--json").json["from"]
    assert named != unstale("changes", "valibot", "--json").json["from"]
    write(CLAUDE, json.dumps({"model": SONNET}))
    assert unstale("changes", "valibot", "--json").json["from"] == named


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("CLAUDE.md", b"\xef\xbb\xbf# Caf\xe9\r\nno final line end", b"\r\n@AGENTS.md\r\n"),
        ("CLAUDE.md", b"", b"\n@AGENTS.md\n"),
        ("CLAUDE.md", b"`@AGENTS.md` <!-- @AGENTS.md -->\n```\n@AGENTS.md\n```\n", b"\n\n@AGENTS.md\n"),
        (".claude/CLAUDE.md", b"@AGENTS.md is another file here\n", b"\n@../AGENTS.md\n"),
    ],
)
def test_sync_reaches_a_project_with_only_a_claude_file(unstale, write, tmp_path, name, content, line):
    claude = write(name, content)
    ran = unstale("sync", *SINCE)
    written = claude.read_bytes()
    assert name in ran.out and not ran.err
    assert written.startswith(content) and line in written and b"Library facts" not in written
    assert unstale("sync", "--check", "--strict").status == 0
    claude.write_bytes(content)
    ran = unstale("sync", "--check")
    assert ran.status == 1 and f"{name} does not import AGENTS.md" in ran.out
    assert unstale("sync", "--json").json["changed"] == [name] and claude.read_bytes() == written
    unstale("sync", "--remove")
    assert claude.read_bytes() == content and not (tmp_path / "AGENTS.md").exists()


@pytest.mark.parametrize(
    ("files", "is_noted"),
    [
        ({}, False),
        ({"CLAUDE.md": "See @./AGENTS.md first"}, False),
        ({"CLAUDE.md": "@docs/all.md", "docs/all.md": "@../AGENTS.md @all.md"}, False),
        ({"CLAUDE.md": "Mine", ".claude/CLAUDE.md": "@../AGENTS.md"}, False),
        ({"CLAUDE.md": "Mine", "AGENTS.md": "For other clients"}, True),
        ({"CLAUDE.local.md": "Mine"}, True),
        ({"CLAUDE.md": f"{END}\n{BEGIN}\n"}, True),
    ],
)
def test_sync_leaves_other_claude_files_alone(unstale, write, tmp_path, files, is_noted):
    for name, text in files.items():
        write(name, text)
    ran = unstale("sync", *SINCE, "--json")
    assert not [name for name in ran.json["changed"] if "CLAUDE" in name]
    assert ("unstale install claude" in ran.err) == is_noted and unstale("sync", "--check").status == 0


def test_a_claude_file_that_links_out_of_the_project_is_not_written(unstale, lock, write, tmp_path):
    lock("app", valibot="1.0.0")
    (tmp_path / "app/CLAUDE.md").symlink_to(outside := write("mine.md", "Mine\n"))
    assert unstale("sync", "app", *SINCE).status == 0 and outside.read_text() == "Mine\n"


def test_a_shipped_run_does_not_speak_for_a_whole_family(unstale, lock, write):
    lock(zod="4.6.7")
    assert "claude" in {found.model for found in read_summary().boundaries}
    sync = ("sync", "--offline", "--model", "claude")
    assert unstale(*sync).status == 2
    write(f"runs/{SUMMARY}", (shipped_runs() / SUMMARY).read_bytes())
    assert unstale(*sync).status == 0
