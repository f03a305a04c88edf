"""`unstale mcp` as a process: the official clients, the wire, HTTP, and mining."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest
from mcp import Client, StdioServerParameters

COMMAND = [sys.executable, "-m", "unstale", "mcp"]
TYPESCRIPT_CLIENT = "@modelcontextprotocol/client@2.6.0"
PACK = "unstale://packs/npm/valibot"
CALLS = [
    ("get_corrections", {"package": "valibot", "budget": "many"}, None),
    ("get_corrections", {"package": "valibot", "topic": "merge two objects"}, "entries"),
    ("lookup_api", {"package": "valibot", "symbol": "v.coerce"}, "is not in this version"),
    ("check_code", {"code": 'import { coerce } from "valibot";', "language": "typescript"}, "error at"),
    ("explain_error", {"error": "TypeError: v.coerce is not a function"}, "coerce"),
    ("dataset_stats", {"package": "valibot"}, "this project has"),
]
TOOLS = [name for name, _, expected in CALLS if expected]


@pytest.fixture
def anyio_backend():
    return "asyncio"


def started(folder, *options):
    return StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], *options], cwd=folder, env={**os.environ}
    )


def assert_answered(tools, results, pack):
    assert tools == TOOLS and "valibot 1.1.0" in pack
    for result, (_, _, expected) in zip(results, CALLS, strict=True):
        text = result["content"][0]["text"]
        assert bool(result.get("isError")) == (expected is None), text
        if expected:
            assert expected in text and "1.1.0" in text and "1.1.0" in json.dumps(result["structuredContent"])


@pytest.mark.anyio
async def test_the_python_client_calls_every_tool(lock, tmp_path):
    lock(valibot="1.1.0")
    async with Client(started(tmp_path, "--offline")) as client:
        tools = (await client.list_tools()).tools
        results = [(await client.call_tool(*call[:2])).model_dump(by_alias=True) for call in CALLS]
        pack = (await client.read_resource(PACK)).contents[0].text
    assert all(tool.annotations.read_only_hint and tool.output_schema for tool in tools)
    assert_answered([tool.name for tool in tools], results, pack)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["package-lock.json", "package.json"]


def test_the_typescript_client_calls_every_tool(lock, tmp_path):
    lock(valibot="1.1.0")
    home = Path(os.environ["UNSTALE_CACHE_DIR"], TYPESCRIPT_CLIENT.rpartition("/")[2])
    if not (home / "node_modules/.package-lock.json").exists():
        home.mkdir(parents=True, exist_ok=True)
        install = ["npm", "install", "--prefix", home, "--ignore-scripts", "--no-audit", TYPESCRIPT_CLIENT]
        subprocess.run(install, check=True, capture_output=True)
    script = shutil.copy(Path(__file__).with_name("mcp_client.mjs"), home)
    calls = [call[:2] for call in CALLS]
    order = {"command": [*COMMAND, "--offline"], "cwd": str(tmp_path), "calls": calls, "resource": PACK}
    ran = subprocess.run(["node", script, json.dumps(order)], capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    assert_answered(**json.loads(ran.stdout))


@pytest.mark.anyio
async def test_http_serves_loopback_and_refuses_a_foreign_host_or_origin(spawn, lock):
    lock(valibot="1.1.0")
    with spawn("mcp", "--offline", "--http", "--port", "0", "--allow-host", "box.example.test") as server:
        try:
            url = server.stderr.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            async with Client(url) as client:
                assert not (await client.call_tool(*CALLS[-1][:2])).is_error
            statuses = [
                httpx.post(url, json=HELLO, headers={**ACCEPT, **headers}, trust_env=False).status_code
                for headers in (
                    {"Host": "other.example.test"},
                    {"Origin": "https://other.example.test"},
                    {"Origin": "null"},
                    {"Origin": "http://localhost:3000"},
                    {"Host": "box.example.test:80"},
                )
            ]
        finally:
            server.send_signal(signal.SIGTERM)
        assert statuses == [421, 403, 403, 200, 200]
        assert server.wait(30) == 0 and "Traceback" not in server.stderr.read()


ACCEPT = {"Accept": "application/json, text/event-stream"}
HELLO = {
    "jsonrpc": "2.0",
    "id": 0,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "0"},
    },
}


class Wire:
    """Plain JSON-RPC. Every line on stdout has to parse."""

    def __init__(self, server):
        self.server, self.process = server, psutil.Process(server.pid)
        self.send(**HELLO)
        self.until(lambda message: message.get("id") == 0)
        self.send(method="notifications/initialized")

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def call(self, number, tool, **arguments):
        params = {"name": tool, "arguments": arguments, "_meta": {"progressToken": number}}
        self.send(id=number, method="tools/call", params=params)

    def until(self, is_wanted):
        return next(filter(is_wanted, map(json.loads, self.server.stdout)))

    def result(self, number):
        return self.until(lambda message: message.get("id") == number)["result"]


def have_ended(processes):
    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 30
    while any(map(is_running, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not any(map(is_running, processes))


def test_mining_reports_progress_blocks_nothing_and_leaves_no_process(spawn, write, registry, empty_cache):
    write("requirements.txt", "acme==2.0\n")
    write("unstale.toml", 'since = "2024-06-01"')
    registry.publish_wheel(
        "acme", "1.0", "2024-01-01", {"acme/__init__.py": "def fetch(): ...\ndef stay(): ..."}
    )
    registry.publish_wheel("acme", "2.0", "2025-01-01", {"acme/__init__.py": "def stay(): ..."})
    asked, released, answer = threading.Semaphore(0), threading.Event(), registry.answer

    def stalling(path, authorization):
        if path.endswith(".whl") and not released.is_set():
            asked.release()
            released.wait(60)
        return answer(path, authorization)

    def stalled(number):
        """The worker and its installers, once one of them is waiting for a wheel."""
        while asked.acquire(blocking=False):
            pass
        wire.call(number, "get_corrections", package="acme")
        assert asked.acquire(timeout=60)
        return wire.process.children(recursive=True)

    registry.answer = stalling
    with spawn("mcp", stdin=subprocess.PIPE) as server:
        wire = Wire(server)
        mining = stalled(1)
        progress = wire.until(lambda message: "acme" in message.get("params", {}).get("message", ""))
        assert progress["method"] == "notifications/progress" and progress["params"]["progressToken"] == 1
        wire.call(2, "dataset_stats", package="acme")
        assert wire.result(2)["structuredContent"]["libraries"][0]["in_project"] == ["2.0"]
        wire.send(method="notifications/cancelled", params={"requestId": 1})
        assert len(mining) > 1 and have_ended(mining)

        released.set()
        wire.call(3, "get_corrections", package="acme")
        assert [fact["id"] for fact in wire.result(3)["structuredContent"]["facts"]] == ["removed:acme:fetch"]

        released.clear()
        registry.publish_wheel("acme", "3.0", "2025-06-01", {"acme/__init__.py": ""})
        write("requirements.txt", "acme==3.0\n")
        mining = stalled(4)
        server.stdin.close()
        assert server.wait(30) == 0 and have_ended(mining)
        released.set()
        assert all(json.loads(line) for line in server.stdout) and "Traceback" not in server.stderr.read()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--port", "1"], "Add --http"),
        (["--http", "--port", "70000"], "not a port"),
        (["gone"], "not a folder"),
    ],
)
def test_bad_usage(unstale, options, said):
    ran = unstale("mcp", *options)
    assert ran.status == 2 and said in ran.err
