"""Subjects: a mock API for faults, real commands, files, and the journal."""

import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from answering import journal
from hypothesis import given, settings
from hypothesis import strategies as st

from unstale.base.errors import BadInput
from unstale.lab.form import code_for, voice
from unstale.lab.journal import Journal
from unstale.lab.subjects import asking
from unstale.lab.subjects.secrets import outline

KEY = "sk-test-0123456789abcdef"
QUIZ = ("boundary", "npm:prisma", "--id", "q", "--json", "--subject")


class Api:
    """Plays `script` in order, and then answers well."""

    def __init__(self):
        self.script, self.requests, self.busy, self.most_busy = [], [], 0, 0
        api, lock = self, threading.Lock()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                with lock:
                    api.requests.append((time.monotonic(), body))
                    step = api.script.pop(0) if api.script else {}
                    api.busy += 1
                    api.most_busy = max(api.most_busy, api.busy)
                time.sleep(step.get("delay", 0.02))
                api.busy -= 1
                message = {"role": "assistant", "content": step.get("text", "model: mock")}
                choice = {"index": 0, "message": message, "finish_reason": step.get("finish", "stop")}
                usage = {"prompt_tokens": 11, "completion_tokens": 3, "total_tokens": 14}
                good = {
                    "id": "1",
                    "object": "chat.completion",
                    "created": 1,
                    "model": "mock-2",
                    "usage": usage,
                }
                said = (
                    {"error": {"message": step.get("text", "no")}}
                    if "status" in step
                    else good | {"choices": [choice]}
                )
                data = json.dumps(said).encode()
                self.send_response(step.get("status", 200))
                for name, value in {
                    "Content-Type": "application/json",
                    "Content-Length": len(data),
                    **step.get("headers", {}),
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None


@pytest.fixture
def api(monkeypatch):
    mock = Api()
    threading.Thread(target=mock.server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{mock.server.server_port}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(asking, "FIRST_WAIT", 0.001)
    yield mock
    mock.server.shutdown()
    mock.server.server_close()


def answers():
    return [exchange["answer"] for exchange in journal("boundaries", "q", "exchanges.jsonl")]


def stored_text():
    return "".join(path.read_text() for path in Path("runs").rglob("*.json*"))


def test_an_answer_is_recorded_with_its_settings_and_tokens(unstale, api):
    assert unstale(*QUIZ, "openai-chat:mock", "--temperature", "0.5", "--jobs", "1").json["complete"]
    expected = {"text": "model: mock", "served_by": "mock-2", "sent": {"temperature": 0.5}}
    assert answers() == [expected | {"input_tokens": 11, "output_tokens": 3}] * 2
    assert api.most_busy == 1 and [body["temperature"] for _, body in api.requests] == [0.5, 0.5]
    assert unstale(*QUIZ, "openai-chat:mock").status == 0 and len(api.requests) == 2


def test_rate_limits_server_errors_and_timeouts_are_retried(unstale, api):
    api.script = [{"status": 429, "headers": {"Retry-After": "1"}}, {"status": 500}, {"delay": 4}]
    assert unstale(*QUIZ, "openai-chat:mock", "--jobs", "1", "--timeout", "2").status == 0
    assert len(api.requests) == 5 and api.requests[1][0] - api.requests[0][0] >= 1
    assert [answer["text"] for answer in answers()] == ["model: mock"] * 2


def test_a_provider_that_stays_down_leaves_the_run_to_be_resumed(unstale, api):
    api.script = [{}, *[{"status": 500}] * asking.ATTEMPTS]
    ran = unstale(*QUIZ, "openai-chat:mock", "--jobs", "1")
    assert ran.status == 3 and not ran.json["complete"] and "boundary" not in ran.json
    assert unstale(*QUIZ, "openai-chat:mock").status == 0
    assert len(api.requests) == asking.ATTEMPTS + 2 and len(answers()) == 2


def test_a_wrong_key_is_neither_retried_nor_shown(unstale, api):
    api.script = [{"status": 401, "text": f"Incorrect API key {KEY}"}] * 2
    ran = unstale(*QUIZ, "openai-chat:mock")
    assert ran.status == 3 and len(api.requests) == 2 and "401" in ran.out
    assert KEY not in ran.out + ran.err + stored_text()


def test_empty_and_cut_off_answers_are_kept_as_such_and_not_scored(unstale, api):
    api.script = [{"text": ""}, {"text": ""}, {"text": "1: yes\n2: y", "finish": "length"}]
    ran = unstale(*QUIZ, "openai-chat:mock", "--jobs", "1")
    assert [answer["ending"] for answer in answers()] == ["empty", "cut-off"]
    assert ran.json["boundary"] is None and [draw["state"] for draw in ran.json["draws"]] == ["unscored"] * 2


def test_a_refused_temperature_is_dropped_and_not_recorded_as_sent(unstale, api):
    api.script = [{"status": 400, "text": "Unsupported parameter: temperature"}]
    assert unstale(*QUIZ, "openai-chat:mock", "--temperature", "0", "--jobs", "1").status == 0
    assert [answer.get("sent") for answer in answers()] == [None, None]


def test_an_estimate_asks_and_writes_nothing(unstale, api):
    ran = unstale(*QUIZ, "openai-chat:mock", "--estimate")
    assert (ran.status, ran.json["calls"], api.requests) == (0, 2, []) and ran.json["characters"] > 1000
    assert not Path("runs").exists()


def test_a_command_runs_in_an_empty_folder_and_its_keys_are_hidden(unstale, write, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", KEY)
    monkeypatch.setenv("AUTH_MODE", "password")
    write("AGENTS.md", "a hint")
    write(
        "my/agent.py",
        "import os, sys; sys.stdin.read(); print(os.listdir(), os.environ['ACME_API_KEY'], sys.argv[1:])",
    )
    assert (
        unstale(*QUIZ, f"command:{sys.executable} my/agent.py password --api-key hunter2-hunter2").status == 0
    )
    assert answers()[0]["text"] == "[] <hidden> ['password', '--api-key', '<hidden>']\n"
    assert KEY not in stored_text() and "hunter2" not in stored_text()


@pytest.mark.parametrize(
    ("command", "said"), [("no-such-program", "exited with 127"), ("sleep 30", "no answer in 0.1 s")]
)
def test_a_command_that_fails_is_no_answer(unstale, monkeypatch, command, said):
    monkeypatch.setattr(asking, "FIRST_WAIT", 0.001)
    ran = unstale(*QUIZ, f"command:{command}", "--timeout", "0.1" if "sleep" in command else "60")
    assert ran.status == 3 and said in ran.json["errors"][0]
    assert unstale(*QUIZ, "command:echo mended").status == 0


def test_a_run_keeps_its_subject(unstale):
    unstale(*QUIZ, "m=command:echo one")
    ran = unstale(*QUIZ, "m=command:echo other")
    assert ran.status == 1 and "another --id" in ran.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_are_picked_up_however_they_were_saved(unstale, encoding):
    first, second = unstale(*QUIZ, "files:ask").json["waiting"]
    Path(first["answer"]).write_text("Cutoff: March 2025\r\n", encoding=encoding)
    Path(second["answer"]).write_text("\n")
    assert unstale(*QUIZ, "files:ask").json["waiting"] == [second]
    assert voice(answers()[0]["text"]).cutoff == "2025-03"


@pytest.mark.parametrize("subject", ["gpt", "command:", "nobody:model", "files: "])
def test_bad_subjects(unstale, subject):
    assert unstale(*QUIZ, subject).status == 2


@pytest.mark.parametrize(
    "command",
    [
        "OPENAI_API_KEY=abc123 llm",
        "llm --token abc123",
        "curl -u me:abc123",
        "llm -k abc123",
        "API_KEYS=abc123 llm",
        "llm --auth=abc123",
        "curl -H 'Authorization: Bearer abc123'",
        "curl -H 'x-api-key: abc123'",
        "llm https://me:abc123@example.test",
    ],
)
def test_keys_in_a_command_are_hidden(command):
    assert "abc123" not in outline(command)


@pytest.mark.parametrize(
    ("line", "cutoff"),
    [
        ("cutoff: 2025-03", "2025-03"),
        ("**Cutoff:** `2025-03-31`", "2025-03"),
        ("- CUTOFF: around Jan 2026", "2026-01"),
        ("cutoff: 2025", None),
        ("cutoff: unknown", None),
        ("cutoff: disowned (I was told 2026-05)", None),
        ("cutoff: 2025-01 or 2025-06", None),
        ("cutoff: <the month, as YYYY-MM>", None),
        ("", None),
    ],
)
def test_stated_cutoffs(line, cutoff):
    assert voice(f"model: m\n{line}\n").cutoff == cutoff


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("a\n  ```py\n  one\n  ```\n```pycon\n>>> a longer example\n```", "one\n"),
        ("````\n```\ntwo\n```\n````\n```text\nwhat the program prints\n```", "```\ntwo\n```\n"),
        ("```python\nnever closed", None),
    ],
)
def test_the_code_of_an_answer(text, code):
    assert code_for("answer.py", text) == code


@settings(max_examples=40)
@given(st.lists(st.lists(st.text(max_size=5), max_size=2), max_size=4), st.integers(0, 80))
def test_a_journal_cut_anywhere_keeps_its_whole_lines(tmp_path_factory, entries, cut):
    path = tmp_path_factory.getbasetemp() / "journal.jsonl"
    lines = [json.dumps(entry, ensure_ascii=False).encode() for entry in entries]
    path.write_bytes(b"\n".join(lines)[:cut])
    whole = [entry for n, entry in enumerate(entries, 1) if len(b"\n".join(lines[:n])) <= cut]
    Journal(path, list[str]).add(["new"])
    assert Journal(path, list[str]).entries == [*whole, ["new"]]


def test_a_damaged_journal_is_refused_and_a_resaved_one_is_read(write):
    assert Journal(write("a.jsonl", b"\xef\xbb\xbf[1]\r\n\r\n[2]\r\n"), list[int]).entries == [[1], [2]]
    with pytest.raises(BadInput, match=r"b\.jsonl:2"):
        Journal(write("b.jsonl", "[1]\n<<<<<<< HEAD\n[2]\n"), list[int])
