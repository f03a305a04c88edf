"""`install` and its undoing, as a team meets them."""

import json
import os
import re
import shutil
import subprocess
import sys
from itertools import permutations

import pytest
import yaml

from unstale.advise.export import STAMP, export_name, skill_files
from unstale.advise.window import Advice
from unstale.cli.arguments.agents import CLIENTS
from unstale.ecosystems.package import Package
from unstale.serve.clients import CLIENTS as FORMATS
from unstale.serve.install.entries import SETUPS

SINCE = ("--since", "2025-06-01")
OWN = {
    "CLAUDE.md": "# Mine\r\nno final line end",
    "AGENTS.md": "Mine too\n",
    ".claude/settings.json": '\ufeff{\r\n\t"hooks": {"PostToolUse": [ ]}, // mine\r\n\t"model": "opus",\r\n}',
    ".mcp.json": '{"mcpServers":{}}',
    ".codex/config.toml": '# mine\nmodel = "gpt-5.5"\n[mcp_servers.docs]\ncommand = "docs"',
    ".codex/hooks.json": "",
    ".cursor/hooks.json": '{"hooks": {"postToolUse": [{"command": "./format.sh"}]}}\n',
    ".cursor/mcp.json": "{\n}\n",
}


@pytest.fixture(autouse=True)
def cache(empty_cache):
    return empty_cache


@pytest.fixture
def own(write, tmp_path):
    for name, text in OWN.items():
        write(name, text)
    (tmp_path / ".github/hooks").mkdir(parents=True)


def tree(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


@pytest.mark.parametrize("has_files", [False, True])
@pytest.mark.parametrize("client", CLIENTS)
def test_preview_install_twice_and_undo(unstale, tmp_path, request, client, has_files):
    if has_files:
        request.getfixturevalue("own")
    before = tree(tmp_path)
    previewed = unstale("install", client, "--dry-run", "--json").json["changes"]
    assert (
        f"unstale hook {client}" in unstale("install", client, "--dry-run").out and tree(tmp_path) == before
    )
    assert unstale("install", client, "--json").json["changes"] == previewed
    installed = tree(tmp_path)
    assert ("CLAUDE.md" in installed) == has_files
    for text in (data.decode() for data in installed.values() if data):
        assert str(tmp_path) not in text and sys.prefix not in text
    assert "Already" in unstale("install", client.upper()).out and tree(tmp_path) == installed
    assert unstale("install", client, "--undo", "--dry-run").status == 0 and tree(tmp_path) == installed
    assert unstale("install", client, "--undo").status == 0 and tree(tmp_path) == before
    assert "nothing to undo" in unstale("install", client, "--undo").out and tree(tmp_path) == before


@pytest.mark.parametrize("has_files", [False, True])
@pytest.mark.parametrize("order", list(permutations(["claude", "copilot"])))
def test_clients_that_share_a_file(unstale, tmp_path, request, order, has_files):
    if has_files:
        request.getfixturevalue("own")
    before = tree(tmp_path)
    for client in CLIENTS:
        unstale("install", client)
    for client in ("codex", order[0], "cursor"):
        unstale("install", client, "--undo")
    assert "Already" in unstale("install", order[1]).out
    unstale("install", order[1], "--undo")
    assert tree(tmp_path) == before


def test_undo_in_a_clone_with_other_line_ends(unstale, write, tmp_path):
    write("a/.cursor/mcp.json", '{\n  "mcpServers": {\n  }\n}\n')
    unstale("install", "cursor", "a")
    for name, data in tree(tmp_path / "a").items():
        if data:
            write(f"b/{name}", data.replace(b"\n", b"\r\n"))
    unstale("install", "cursor", "b", "--undo")
    assert tree(tmp_path / "b") == {
        ".cursor": False,
        ".cursor/mcp.json": b'{\r\n  "mcpServers": {\r\n  }\r\n}\r\n',
    }


def test_undo_with_no_record(unstale, tmp_path):
    for client in CLIENTS:
        unstale("install", client)
    shutil.rmtree(tmp_path / ".unstale")
    for client in CLIENTS:
        assert (tmp_path / ".mcp.json").exists()
        unstale("install", client, "--undo")
    assert tree(tmp_path) == {}


def test_undo_keeps_what_people_wrote_or_changed(unstale, write, tmp_path):
    def edit(name, change):
        change(data := json.loads((tmp_path / name).read_text()))
        write(name, json.dumps(data))

    by_hand = write(".cursor/mcp.json", '{"mcpServers": {"unstale": {"command": "uvx"}}}').read_bytes()
    unstale("install", "claude")
    unstale("install", "cursor")
    edit(
        ".claude/settings.json",
        lambda data: data["hooks"]["PostToolUse"][0]["hooks"].append({"command": "x"}),
    )
    edit(".mcp.json", lambda data: data["mcpServers"]["unstale"].update(env={"A": "1"}))
    edit(".cursor/hooks.json", lambda data: data["hooks"].update(stop=[]))
    assert "entry in .mcp.json is not as" in unstale("install", "claude", "--undo").err
    unstale("install", "cursor", "--undo")
    left = tree(tmp_path)
    assert json.loads(left[".claude/settings.json"])["hooks"]["PostToolUse"][0]["hooks"] == [{"command": "x"}]
    assert json.loads(left[".cursor/hooks.json"]) == {"version": 1, "hooks": {"stop": []}}
    assert left[".cursor/mcp.json"] == by_hand and b'"env"' in left[".mcp.json"]


@pytest.mark.parametrize(
    ("arguments", "name", "content", "message"),
    [
        (["claude"], ".mcp.json", '{\n"mcpServers": {', ".mcp.json:2 is not valid JSON"),
        (["claude"], ".mcp.json", "{}".encode("utf-16"), "not UTF-8"),
        (["claude"], ".mcp.json/a", "", "is not a file"),
        (["claude"], ".claude/settings.json", '{"hooks": []}', "`hooks` in"),
        (["claude"], ".claude/settings.json", '{"hooks": {"PostToolUse": null}}', "is not a list"),
        (["copilot"], ".mcp.json", '{"docs": {"command": "docs"}}', "would hide them"),
        (["cursor"], ".cursor/hooks.json", "<<<<<<< ours\n{}\n=======\n", "hooks.json:1"),
        (["codex"], ".codex/config.toml", "model = ", "not valid TOML"),
        (["codex"], ".codex/config.toml", "mcp_servers = {}", "inline table"),
        (["codex"], ".codex", "", "is not a folder"),
        (["codex"], ".unstale/installed.json", "{", "is damaged"),
        (["codex", "--undo"], ".codex/hooks.json", "{", "not valid JSON"),
        (["codex", "--export", "rules"], "a", "", "Use --export skills"),
        (["emacs"], "a", "", "Use one of: claude, codex"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(
    unstale, write, tmp_path, arguments, name, content, message
):
    write(name, content)
    before = tree(tmp_path)
    ran = unstale("install", *arguments)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1) and message in ran.err
    assert tree(tmp_path) == before


@pytest.mark.parametrize("name", [".mcp.json", ".claude", ".unstale"])
def test_a_link_is_followed_only_inside_the_project(unstale, write, tmp_path, name):
    for folder in ("app/shared", "home"):
        write(f"{folder}/.mcp.json", "{}")
        write(f"{folder}/.claude/keep", "")
        write(f"{folder}/.unstale/keep", "")
    for folder, status in (("home", 2), ("app/shared", 0)):
        (link := tmp_path / "app" / name).symlink_to(tmp_path / folder / name)
        before = tree(tmp_path)
        assert unstale("install", "claude", "app").status == status
        assert (tree(tmp_path) == before) == bool(status)
        unstale("install", "claude", "app", "--undo")
        assert tree(tmp_path) == before and link.is_symlink()
        link.unlink()


def test_a_skills_folder_that_links_out_is_neither_written_nor_in_the_way(unstale, lock, write, tmp_path):
    lock("app", valibot="1.0.0")
    write("app/.claude/keep", "")
    write("home/unstale-npm-zod/SKILL.md", STAMP)
    (tmp_path / "app/.claude/skills").symlink_to(tmp_path / "home")
    before = tree(tmp_path)
    assert unstale("install", "claude", "app", "--export", "skills", "--offline").status == 2
    assert (
        unstale("install", "claude", "app").status
        == unstale("install", "claude", "app", "--undo").status
        == 0
    )
    assert tree(tmp_path) == before


def test_claudes_hook_answers_copilot_in_its_own_form(monkeypatch):
    monkeypatch.delenv("COPILOT_CLI", raising=False)
    assert list(FORMATS["claude"].wrap("text")) == ["hookSpecificOutput"]
    monkeypatch.setenv("COPILOT_CLI", "1")
    assert FORMATS["claude"].wrap("text").items() > FORMATS["copilot"].wrap("text").items()


def test_the_import_is_there_once_and_only_claude_follows_it_beside_copilot(unstale, lock, write):
    lock(valibot="1.0.0")
    claude = write("CLAUDE.md", "Mine\n")
    unstale("install", "claude")
    unstale("sync", *SINCE, "--offline")
    synced = claude.read_text()
    assert synced.count("@AGENTS.md\n") == 1
    unstale("install", "copilot")
    assert claude.read_text() == synced.replace("@AGENTS.md", "@AGENTS.md#library-facts")
    assert unstale("sync", "--check", "--strict", "--offline").status == 0
    unstale("install", "copilot", "--undo")
    unstale("install", "claude", "--undo")
    assert claude.read_text() == synced
    write("CLAUDE.md", "@AGENTS.md\n")
    assert "gets the block twice" in unstale("install", "copilot").err


def test_below_another_claude_file_one_is_made_with_the_import(unstale, write, tmp_path):
    for name in (".git/HEAD", "CLAUDE.md", "web/a"):
        write(name, "")
    before = tree(tmp_path)
    unstale("install", "claude", "web")
    unstale("install", "codex", "web")
    unstale("install", "codex", "web", "--undo")
    assert "\n@AGENTS.md\n" in (tmp_path / "web/CLAUDE.md").read_text()
    unstale("install", "claude", "web", "--undo")
    assert tree(tmp_path) == before


def hook_commands():
    """Each command, in the shells that its client may give it to, and with what it puts around it."""
    posix = ["sh", "bash", "zsh", "fish"]
    for client, setup in SETUPS.items():
        hook = setup.hook[-1].value.get("hooks", [setup.hook[-1].value])[0]
        command = hook.get("bash") or hook["command"]
        yield from ((client, shell, command) for shell in (posix if client == "codex" else posix[:3]))
        windows = hook.get("powershell") or hook.get("commandWindows") or command
        yield client, "pwsh", f"$input | {windows}" if client == "cursor" else windows
    yield "cursor", "sh", SETUPS["cursor"].hook[-1].value["command"] + " <<'END'\nevent\nEND"


@pytest.mark.parametrize(("client", "shell", "command"), list(hook_commands()))
def test_the_hook_runs_once_with_the_tool_and_is_quiet_without(write, tmp_path, client, shell, command):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")

    def run():
        env = {"PATH": f"{tmp_path}/bin:{os.defpath}", "HOME": str(tmp_path)}
        return subprocess.run(
            [program, "-c", command], input="event\n", text=True, capture_output=True, env=env
        )

    without = run()
    assert (without.returncode, without.stdout) == (0, "")
    assert not without.stderr or (client, shell) == ("claude", "pwsh")
    write("bin/unstale", '#!/bin/sh\necho "$@" $(cat)\n').chmod(0o755)
    assert run().stdout == f"hook {client} event\n"


def front_matter(path):
    return yaml.safe_load(path.read_text().split("---\n")[1])


def test_exports_follow_the_lockfile_and_go_with_undo(unstale, lock, write, tmp_path):
    lock(valibot="1.0.0")
    write(".agents/skills/unstale-mine/SKILL.md", "Mine")
    unstale("sync", *SINCE, "--budget", 900, "--offline")
    before = tree(tmp_path)
    for client in CLIENTS:
        kinds = [word for kind in SETUPS[client].exports for word in ("--export", kind)]
        assert unstale("install", client, *kinds, "--offline").status == 0
    assert unstale("sync", "--check", "--strict", "--offline").status == 0
    name, skill = "unstale-npm-valibot", tmp_path / ".agents/skills/unstale-npm-valibot/SKILL.md"
    assert front_matter(skill)["name"] == name and "valibot 1.0.0" in front_matter(skill)["description"]
    assert "**/*.ts" in front_matter(rule := tmp_path / f".claude/rules/{name}.md")["paths"]
    assert "**/*.ts," in front_matter(tmp_path / f".github/instructions/{name}.instructions.md")["applyTo"]
    assert front_matter(tmp_path / f".cursor/rules/{name}.mdc")["alwaysApply"] is False
    said = [line for line in (tmp_path / "AGENTS.md").read_text().splitlines() if line.startswith("- ")]
    repeated = [line for line in said if line in skill.read_text()]
    assert repeated and not any(line in rule.read_text() for line in repeated)
    lock(valibot="1.1.0")
    unstale("sync", "--offline")
    assert "valibot 1.1.0" in skill.read_text()
    unstale("sync", "--remove")
    assert not skill.parent.exists() and not rule.exists()
    lock(valibot="1.0.0")
    unstale("sync", *SINCE, "--budget", 900, "--offline")
    for client in CLIENTS:
        assert skill.exists()
        unstale("install", client, "--undo")
    assert tree(tmp_path) == before


def test_each_workspace_gets_the_rules_of_its_own_version(unstale, lock, write, tmp_path):
    lock("web", valibot="1.0.0")
    lock("api", valibot="1.1.0")
    write("unstale.toml", "since = 2025-01-01\nbudget = 900")
    unstale("install", "claude", "--export", "rules", "--no-hook", "--no-mcp", "--offline")
    rules = {front_matter(path)["paths"][0]: path.read_text() for path in tmp_path.glob(".claude/*/*")}
    assert "`valibot` 1.0.0" in rules["web/**/*.js"] and "`valibot` 1.1.0" in rules["api/**/*.js"]
    assert not (tmp_path / ".mcp.json").exists() and not (tmp_path / ".claude/settings.json").exists()


@pytest.mark.parametrize("package", ["npm:@Scope/a._b-", "pypi:" + "a-" * 60 + "b", "npm:" + "a" * 214])
def test_a_skill_is_valid_for_any_package(package):
    advice = Advice(Package.parse(package), "1.0.0", None, (), caveats=("It says `Stop!` and `go`.",))
    text = skill_files(advice, export_name(advice))["SKILL.md"]
    head = yaml.safe_load(text.split("---\n")[1])
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", head["name"]) and len(head["name"]) <= 64
    assert len(head["description"]) <= 1024 and "!`" not in text
