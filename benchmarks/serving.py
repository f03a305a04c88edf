"""How fast `unstale mcp` starts and answers, through the official client, and what topics find.

Start-up runs from the spawn to the list of tools, in turns with an empty server on the same SDK.
A warm call comes after one of its kind. `repeated` asks the same again, and `new` never does.
"""

import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import anyio
import psutil
from mcp import Client, StdioServerParameters
from timing import UNSTALE, machine

STARTS, CALLS, SOURCE_FILES = 11, 40, 200
EMPTY = "from mcp.server import MCPServer; MCPServer('empty').run()"
NPM = {"zod": "4.3.0", "react-router": "7.9.0"}
MODULE = "import numpy as np\n\n\ndef area_{0}(xs):\n    return np.{1}(np.asarray(xs) * {0})\n"
SCHEMA = 'import * as z from "zod";\nexport const User{0} = z.object({{ name: z.string(), mail: z.{1} }});\n'
NAMES = (
    "abs add all any append arange argmax argmin argsort array asarray ceil clip concatenate cos cross "
    "cumsum diag diff dot empty exp eye floor full in1d isin linspace log matmul mean median ones prod "
    "round sort stack sum trapz where zeros"
)
TOPICS = itertools.product(
    ("validate", "convert", "extend", "merge", "describe", "parse", "refine"),
    ("an object", "an email address", "a record of enum keys", "a union", "a date", "an error message"),
)
WORK = {
    "get_corrections": [{"package": "zod", "budget": 4000 + n} for n in range(CALLS + 1)],
    "get_corrections, topic": [{"package": "zod", "topic": " ".join(words)} for words in TOPICS],
    "lookup_api": [{"package": "numpy", "symbol": f"np.{name}"} for name in ("trapz", *NAMES.split())],
    "check_code, sound": [
        {"code": SCHEMA.format(n, "email()"), "language": "typescript"} for n in range(CALLS + 1)
    ],
    "check_code, deprecated": [
        {"code": SCHEMA.format(n, "string().email()"), "language": "typescript"} for n in range(CALLS + 1)
    ],
    "check_code, removed": [{"code": MODULE.format(n, "trapz"), "path": "a.py"} for n in range(CALLS + 1)],
    "explain_error": [
        {"error": f"run {n}\nAttributeError: module 'numpy' has no attribute 'trapz'"}
        for n in range(CALLS + 1)
    ],
    "dataset_stats": [{}],
}
# A package, a question, and part of the id of the fact that answers it. The search was not tuned on these.
QUESTIONS = [
    ("zod", "make every field of a nested object optional", "deep-partial"),
    ("zod", "print a validation error in a readable way", "error-formatters"),
    ("zod", "attach a title and description to a schema", "meta"),
    ("valibot", "convert a string from a form into a number", "to-number"),
    ("valibot", "reject extra keys in an object", "object-rest-argument"),
    ("ai", "send an image to the model", "file-media-type"),
    ("ai", "get a typed JSON object back from the model", "output-option"),
    ("next", "run code before every request to redirect users", "middleware-is-proxy"),
    ("next", "get the slug from the URL in a dynamic page", "await-params"),
    ("react-router", "show a spinner while the first data loads", "fallback-element"),
    ("tailwindcss", "add my own brand colour", "theme-in-css"),
    ("better-auth", "sign in with a passkey", "passkey-package"),
    ("npm:langchain", "split a long document into chunks", "text-splitters"),
    ("pypi:langchain", "build an agent that calls tools", "create-agent"),
    ("pandas", "resample by month", "period-end-aliases"),
    ("pydantic", "turn a model into a dictionary", "model-methods"),
]


def make_project(folder: Path) -> None:
    installed = {f"node_modules/{name}": {"version": version} for name, version in NPM.items()}
    lockfile = {"lockfileVersion": 3, "packages": {"": {"dependencies": NPM}, **installed}}
    (folder / "package.json").write_text(json.dumps({"dependencies": NPM}))
    (folder / "package-lock.json").write_text(json.dumps(lockfile))
    (folder / "requirements.txt").write_text("numpy==2.4.0\npydantic==2.12.5\n")
    for n in range(SOURCE_FILES):
        (part := folder / "src" / f"part{n % 20}").mkdir(parents=True, exist_ok=True)
        ending, text = ("py", MODULE.format(n, "sum")) if n % 2 else ("ts", SCHEMA.format(n, "email()"))
        (part / f"file{n}.{ending}").write_text(text)


async def start_up(server: StdioServerParameters) -> float:
    started = time.perf_counter()
    async with Client(server) as client:
        await client.list_tools()
        return time.perf_counter() - started


def cpu_seconds() -> float:
    """Of this client and its server together. Unlike the wall clock, it says much on a busy machine."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


async def timing(client: Client, tool: str, calls: Iterable[dict[str, object]]) -> str:
    """The median wall time, and the mean CPU time. A call that fails is not a timing."""
    times, spent = [], cpu_seconds()
    for arguments in calls:
        started = time.perf_counter()
        result = await client.call_tool(tool, arguments)
        times.append(time.perf_counter() - started)
        if result.is_error:
            raise SystemExit(f"{tool} {arguments}: {result.content}")
    return f"{1000 * statistics.median(times):.1f} ms (CPU {1000 * (cpu_seconds() - spent) / len(times):.1f})"


async def search(server: StdioServerParameters) -> None:
    places = []
    async with Client(server) as client:
        for package, topic, wanted in QUESTIONS:
            result = await client.call_tool("get_corrections", {"package": package, "topic": topic})
            ids = [fact["id"] for fact in (result.structured_content or {}).get("facts", ())]
            places.append(next((at for at, found in enumerate(ids, 1) if wanted in found), 0))
    print(f"topics: of {len(places)}, {places.count(1)} come first and {sum(map(bool, places))} are found")


async def measure(project: Path, cache: str) -> None:
    env = {**os.environ, "UNSTALE_CACHE_DIR": cache}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    ours = StdioServerParameters(command=str(UNSTALE), args=["mcp", "--offline"], cwd=project, env=env)
    empty = StdioServerParameters(command=sys.executable, args=["-c", EMPTY], cwd=project, env=env)
    pairs = [(await start_up(ours), await start_up(empty)) for _ in range(STARTS + 1)][1:]
    own, bare = map(statistics.median, zip(*pairs, strict=True))
    print(f"start-up: unstale {own:.3f} s, an empty server {bare:.3f} s, {own / bare:.2f} times as long")
    async with Client(ours) as client:
        await client.list_tools()
        for job, (first, *rest) in WORK.items():
            tool = job.partition(",")[0]
            sets = {"first": [first], "repeated": [first] * CALLS, "new": rest}
            timings = [f"{name} {await timing(client, tool, calls)}" for name, calls in sets.items() if calls]
            print(f"{job}: {', '.join(timings)}", flush=True)
    await search(ours.model_copy(update={"cwd": cache}))


if __name__ == "__main__":
    machine()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        make_project(Path(folder))
        anyio.run(measure, Path(folder), cache)
