"""Each feature through each interface: cold and warm, small and ten times larger, with peak memory.

Cold is the command line with an empty cache. Warm is a median: of whole processes for the command line, the
hook and the API, and of calls to a running server for MCP. None of the packages was used to build unstale.
"""

import asyncio
import json
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from timing import UNSTALE, machine, measured

RUNS = 5
PINS = [
    "cachetools==6.2.0",
    "tenacity==9.1.2",
    "toolz==1.0.0",
    "humanize==4.13.0",
    "tabulate==0.9.0",
    "structlog==25.4.0",
    "isodate==0.7.2",
    "semver==3.0.4",
    "cattrs==25.2.0",
    "python-slugify==8.0.4",
]
CODE = "\n\ndef cache_NUMBER(n):\n    return cachetools.MRUCache(maxsize=n), cachetools.TTLCache(n, ttl=9)\n"
ERROR = "AttributeError: module 'cachetools' has no attribute 'MRUCache'"
PACKAGE, VERSION = "pypi:cachetools", "6.2.0"


@dataclass
class Job:
    words: list[str]
    api: str = ""
    mcp: tuple[str, dict] | None = None
    hook: dict | None = None
    files: dict[str, str] = field(default_factory=dict)
    stdin: str = ""


def jobs(scale: int) -> dict[str, Job]:
    """A range has 2 releases or 20; a file 50 lines or 500; a log 100 lines or 1,000."""
    low = {1: "6.1.0", 10: "4.2.2"}[scale]
    span, keywords = ["--from", low, "--to", VERSION], f"low={low!r}, high={VERSION!r}"
    code = "import cachetools\n" + "".join(CODE.replace("NUMBER", str(n)) for n in range(12 * scale))
    log = "collecting tests\n" * 100 * scale + ERROR
    pins = {"requirements.txt": "\n".join(PINS[:scale])}
    edit = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Write",
        "tool_input": {"file_path": "app.py", "content": code},
    }
    return {
        "sync": Job(["sync", "--since", "2024-06-30"], files=pins),
        "check": Job(
            ["check", "app.py"],
            "check(['app.py'])",
            ("check_code", {"path": "app.py"}),
            edit,
            {"app.py": code},
        ),
        "explain": Job(["explain"], "explain(open(0).read())", ("explain_error", {"error": log}), stdin=log),
        "changes": Job(
            ["changes", PACKAGE, *span],
            f"changes({PACKAGE!r}, {keywords})",
            ("get_corrections", {"package": PACKAGE}),
        ),
        "when": Job(
            ["when", PACKAGE, "MRUCache", *span],
            f"when({PACKAGE!r}, 'MRUCache', {keywords})",
            ("lookup_api", {"package": PACKAGE, "symbol": "MRUCache"}),
        ),
        "bisect": Job(
            ["bisect", PACKAGE, "probe.py", "--all", *span],
            f"bisect({PACKAGE!r}, 'probe.py', every=True, {keywords})",
            files={"probe.py": "from cachetools import MRUCache"},
        ),
        "mine": Job(["mine", PACKAGE, *span]),
    }


def process(command: list[object], project: Path, stdin: str = "", runs: int = RUNS) -> str:
    env = {"UNSTALE_CACHE_DIR": project.parent / "cache"}
    results = [measured(command, project, env, (0, 1), stdin) for _ in range(runs)]
    return f"{statistics.median(r[0] for r in results):.2f} s, {max(r[2] for r in results):.0f} MB"


def served(project: Path, tool: str, arguments: dict) -> str:
    """The client gets a process of its own: a child's peak memory starts from that of its parent."""
    with ProcessPoolExecutor(1) as apart:
        return apart.submit(_serve, project, tool, arguments).result()


def _serve(*call) -> str:
    return asyncio.run(_call(*call))


async def _call(project: Path, tool: str, arguments: dict) -> str:
    import psutil
    from mcp import Client, StdioServerParameters

    env = {**os.environ, "UNSTALE_CACHE_DIR": str(project.parent / "cache")}
    async with Client(
        StdioServerParameters(command=str(UNSTALE), args=["mcp"], cwd=project, env=env)
    ) as client:
        seconds = []
        for _ in range(RUNS + 1):
            started = time.perf_counter()
            if (result := await client.call_tool(tool, arguments)).is_error:
                raise SystemExit(result.content[0].text)
            seconds.append(time.perf_counter() - started)
        memory = max(child.memory_info().rss for child in psutil.Process().children())
    return f"{statistics.median(seconds[1:]):.3f} s, {memory / 2**20:.0f} MB"


def row(job: Job, project: Path) -> list[str]:
    (project / ".git").mkdir(parents=True)
    for name, text in {"requirements.txt": PINS[0], **job.files}.items():
        (project / name).write_text(text)
    command, event = [UNSTALE, *job.words], json.dumps({**(job.hook or {}), "cwd": str(project)})
    return [
        process(command, project, job.stdin, runs=1),
        process(command, project, job.stdin),
        process([UNSTALE, "hook", "claude"], project, event) if job.hook else "",
        process([sys.executable, "-c", f"import unstale; unstale.{job.api}"], project, job.stdin)
        if job.api
        else "",
        served(project, *job.mcp) if job.mcp else "",
    ]


if __name__ == "__main__":
    machine()
    print("| Feature | Size | Cold | Command line | Hook | API | MCP |\n|---|--:|--:|--:|--:|--:|--:|")
    for name in jobs(1):
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                cells = row(jobs(scale)[name], Path(folder, "project"))
            print(f"| `{name}` | {scale} | {' | '.join(cells)} |", flush=True)
