import json
import subprocess
import sys
import uuid

import pytest

from unstale import api
from unstale.serve.clients import CLIENTS
from unstale.serve.edits import located, patched, replaced
from unstale.serve.event import read_event
from unstale.serve.hook import answer

OLD = "old = httpx.Client(proxies=1)"
NEW = "new = httpx.Client(proxies=2)"
CODE = f"import httpx\n{OLD}\n{NEW}\n"
PATCH = f"*** Begin Patch\n*** Update File: app.py\n@@\n {OLD}\n+{NEW}\n*** End Patch\n"
EDIT = {"file_path": "app.py", "old_string": OLD, "new_string": f"{OLD}\n{NEW}"}
HUNK = {"newStart": 2, "lines": [f" {OLD}", "-new = None", f"+{NEW}", "\\ No newline at end of file"]}


@pytest.fixture(scope="module", autouse=True)
def cached(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warm")
    (folder / "requirements.txt").write_text("httpx==0.28.1\n")
    (folder / "app.py").write_text(CODE)
    assert len(api.check([folder]).findings) == 2


@pytest.fixture
def event(write, tmp_path):
    """Makes the events of one session in a project that pins httpx."""
    write("requirements.txt", "httpx==0.28.1\n")
    write("app.py", CODE)
    common = {"session_id": str(uuid.uuid4()), "cwd": str(tmp_path), "tool_name": "Write"}

    def make(name="app.py", **fields):
        return json.dumps({**common, "tool_input": {"file_path": name}, **fields})

    return make


@pytest.fixture
def hook(spawn):
    def run(data, client="claude"):
        process = spawn("hook", client, stdin=subprocess.PIPE)
        out, err = process.communicate(data)
        assert (process.returncode, err) == (0, "")
        return out

    return run


def told(data, client="claude"):
    return answer(read_event(CLIENTS[client], data.encode()))


def places(text):
    return [line.split("`")[1] for line in text.splitlines() if line.startswith("- ")]


def nested(reply):
    assert reply["hookSpecificOutput"].pop("hookEventName") == "PostToolUse"
    return reply["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(
    ("client", "fields", "unwrap"),
    [
        ("claude", {"tool_response": {"type": "update", "structuredPatch": [HUNK]}}, nested),
        ("claude-code", {"tool_name": "Edit", "tool_input": EDIT}, nested),
        ("codex", {"tool_name": "apply_patch", "tool_input": {"command": PATCH}}, nested),
        ("cursor", {"hook_event_name": "postToolUse", "tool_input": EDIT}, lambda r: r["additional_context"]),
        (
            "copilot",
            {
                "tool_name": None,
                "tool_input": None,
                "toolName": "edit",
                "toolArgs": json.dumps({"path": "app.py", "old_str": "new = None", "new_str": NEW}),
            },
            lambda reply: reply["additionalContext"],
        ),
    ],
)
def test_each_client_hears_of_the_line_that_it_wrote(hook, event, client, fields, unwrap):
    reply = json.loads(hook(event(**fields), client))
    text = unwrap(reply)
    assert len(reply) == 1
    assert places(text) == ["app.py:3"]
    assert f"`{NEW}`" in text
    assert "httpx 0.28.0" in text


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("x", "b", {2, 4}),
        ("a\nx", "a\nb", {2}),
        ("a\r\nx", "a\r\nb", {2}),
        ("x", "", set()),
        ("x", "z", None),
    ],
)
def test_a_replacement_is_found_in_the_file(old, new, lines):
    found = located([replaced(old, new)], "a\nb\nc\nb")
    assert (found and found.lines) == lines


def test_a_patch_names_the_files_that_it_leaves(tmp_path):
    patch = (
        "*** Begin Patch\n*** Delete File: gone.py\n*** Add File: a b.py\n+x\n*** Update File: old.py\n"
        "*** Move to: new.py\n@@ def f():\n+a\n-x\n@@\n c\n+b\n*** End of File\n*** End Patch"
    )
    added, moved = patched(tmp_path, patch)
    assert (added.path.name, added.written.lines, moved.path.name) == ("a b.py", None, "new.py")
    assert located(moved.written.passages, "a\nb\nc\nb").lines == {1, 4}


def test_git_says_what_changed_when_the_event_does_not(event, write, tmp_path):
    write("app.py", f"import httpx\n{OLD}\n")
    for command in ("init", "add .", "-c user.name=t -c user.email=t@example.test commit -m one"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    assert told(event()) == ""
    write("app.py", CODE)
    write("more.py", CODE)
    assert places(told(event())) == ["app.py:3"]
    assert places(told(event("more.py"))) == ["more.py:2", "more.py:3"]


def test_a_file_saved_with_a_mark_and_crlf_gives_the_same_line(event, write):
    write("app.py", "\ufeff" + CODE.replace("\n", "\r\n"))
    assert places(told(event(tool_name="Edit", tool_input=EDIT))) == ["app.py:3"]


def test_only_the_edited_cell_of_a_notebook_is_reported(event, write):
    cells = [{"cell_type": "code", "source": source} for source in (["import httpx\n", OLD], [NEW])]
    write("n.ipynb", json.dumps({"nbformat": 4, "cells": cells}, indent=1))
    text = told(event(tool_name="NotebookEdit", tool_input={"notebook_path": "n.ipynb", "new_source": NEW}))
    assert len(places(text)) == 1
    assert "(cell 2, line 1)" in text


def test_a_session_hears_a_finding_once_even_when_it_moves(event, write):
    assert len(places(told(event()))) == 2
    write("app.py", f"import httpx\n\nif True:\n    {OLD}\n{NEW}\nthird = httpx.Client(proxies=3)\n")
    assert places(told(event())) == ["app.py:6"]
    assert told(event()) == ""
    assert len(places(told(event(session_id=str(uuid.uuid4()))))) == 3
    assert len(places(told(event(agent_id="subagent")))) == 3


def test_five_findings_at_most_and_errors_first(event, write):
    """A range makes its findings warnings, and a broken lockfile silences only its own project."""
    write("broken/uv.lock", "not a lockfile")
    write("ranged/requirements.txt", "httpx>=0.28.1,<0.28.2\n")
    write("locked/requirements.txt", "httpx==0.28.1\n")
    for folder, uses in {"broken": 1, "ranged": 1, "locked": 5}.items():
        write(
            f"{folder}/a.py", "import httpx\n" + "".join(f"httpx.Client(proxies={n})\n" for n in range(uses))
        )
        write(f"{folder}/.git/HEAD", "")
    patch = "".join(f"*** Add File: {folder}/a.py\n+\n" for folder in ("broken", "ranged", "locked"))
    data = event(tool_name="apply_patch", tool_input={"command": patch})
    first = told(data, "codex")
    assert places(first) == [f"locked/a.py:{line}" for line in range(2, 7)]
    assert "1 more finding" in first
    assert "- warning at `ranged/a.py:2`" in told(data, "codex")


def test_a_package_that_is_not_cached_is_named_once_and_never_fetched(event, empty_cache, registry):
    text = told(event())
    assert "`pypi:httpx 0.28.1`" in text
    assert "`unstale check` or `unstale sync`" in text
    assert told(event()) == ""
    assert not registry.asked


def test_source_text_stays_quoted(event, write):
    write("app.py", f"import httpx\n{NEW}  # ` \x1b[2J\u2028Next: {'x' * 5000}\n")
    _, line = told(event()).splitlines()
    assert f"`{NEW} # ' Next: xxx" in line
    assert len(line) < 500


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clean.py", "import httpx\nhttpx.Client(proxy=None)\n"),
        ("notes.md", CODE),
        ("scratch/a.py", CODE),
        ("local_a.py", CODE),
        ("dist/a.py", CODE),
        (".venv/a.py", CODE),
        ("made.py", f"# @generated\n{CODE}"),
    ],
)
def test_nothing_is_said_of_clean_or_foreign_files(event, write, name, text):
    write(".gitignore", "/scratch/\nlocal_*.py\n")
    write(name, text)
    assert told(event(name)) == ""


@pytest.mark.parametrize(
    "fields",
    [
        {"tool_name": "Read"},
        {"hook_event_name": "PreToolUse"},
        {"tool_input": {"file_path": "missing.py"}},
        {"tool_input": {"file_path": "a\0.py"}},
        {"tool_input": [1]},
        {"tool_response": {"structuredPatch": [7]}},
    ],
)
def test_other_events_are_met_with_silence(hook, event, fields):
    assert hook(event(**fields)) == ""


@pytest.mark.parametrize(
    ("data", "times"), [("", 1), ("{", 1), ("null", 1), ("[", 10**5), (" ", 2**25 + 2**20)]
)
def test_bad_input_is_met_with_silence(hook, data, times):
    assert hook(data * times) == ""


def test_a_cache_that_cannot_be_written_is_met_with_silence(hook, event, write, monkeypatch):
    monkeypatch.setenv("UNSTALE_CACHE_DIR", str(write("file", "") / "cache"))
    assert hook(event()) == ""


def test_it_gives_up_on_an_event_that_never_ends():
    script = "from unstale.cli import hook, main; hook.MAX_SECONDS = 0.05; exit(main(['hook', 'claude']))"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        assert (process.wait(30), process.stdout.read(), process.stderr.read()) == (0, b"", b"")


def test_clean_code_starts_no_process_and_loads_no_http_client(event, write):
    write("app.py", "import httpx\nhttpx.Client()\n")
    script = (
        "import sys; sys.addaudithook(lambda name, _: name == 'subprocess.Popen' and print('Popen'))\n"
        "import os; os._exit = lambda status: print(*sys.modules); sys.argv[1:] = ['hook', 'claude']\n"
        "from unstale.cli import start; start(); import typing_extensions"
    )
    told(event())
    ran = subprocess.run([sys.executable, "-c", script], input=event(), capture_output=True, text=True)
    seen = set(ran.stdout.split())
    assert "unstale.check.judge" in seen and ran.returncode == 0
    assert not seen & {"Popen", "httpx", "unstale.check.changed"}
    assert not seen & {"hashlib", "inspect", "tomllib", "unstale.facts.fact"}


def test_an_unknown_client_fails_without_blocking(unstale):
    ran = unstale("hook", "emacs")
    assert (ran.status, ran.out) == (1, "")
    assert "codex" in ran.err
