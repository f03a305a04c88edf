"""Warm `check` and `hook` on one file, against apidrift and tsc 7; then on many files.

The written files call a library on nearly every line. The real ones are httpx's command line, and
sanic's source with its own pins.
"""

import json
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from timing import UNSTALE, install_python_peer, machine, median_of, report, timed

PYTHON_PINS = ("httpx==0.28.1", "sqlalchemy==2.0.45", "click==8.3.1", "rich==14.2.0")
PYTHON = "import click, httpx\nfrom rich.table import Table\nfrom sqlalchemy import create_engine, text\n"
PYTHON_PART = """

@click.command()
@click.option("--limit", default=10)
def report_NUMBER(limit: int) -> Table:
    table = Table(title="Orders", show_lines=True)
    table.add_column("id", justify="right")
    with httpx.Client(timeout=httpx.Timeout(5, connect=1)) as client:
        response = client.get("https://example.test/orders", params={"limit": limit})
        response.raise_for_status()
    engine = create_engine("sqlite://", echo=False)
    for row in engine.connect().execute(text("select 1")):
        table.add_row(str(row))
    return table
"""
NPM_PINS = {"zod": "4.6.7", "hono": "4.10.0", "date-fns": "4.1.0"}
SCRIPT = """import { addDays, format } from "date-fns";
import { Hono } from "hono";
import * as z from "zod";
"""
SCRIPT_PART = """
const Order_NUMBER = z.object({ email: z.email(), days: z.number().int().min(1) });
export const app_NUMBER = new Hono({ strict: false });
app_NUMBER.post("/orders", async (context) => {
  const result = Order_NUMBER.safeParse(await context.req.json());
  if (!result.success) return context.json(result.error.issues, 400);
  const due = addDays(new Date(), result.data.days);
  return context.text(format(due, "yyyy-MM-dd", { weekStartsOn: 1 }));
});
"""


def source(head: str, part: str, lines: int) -> str:
    return head + "".join(part.replace("NUMBER", str(number)) for number in range(lines // part.count("\n")))


def own_cache(project: Path) -> dict[str, object]:
    """Found as a user's is, since that takes a library which UNSTALE_CACHE_DIR would spare."""
    return {"UNSTALE_CACHE_DIR": "", "XDG_CACHE_HOME": project.parent / "cache"}


def compare(project: Path, name: str, text: str, peer_name: str, peer: Sequence[object]) -> None:
    (project / name).write_text(text)
    env, lines = own_cache(project), text.count("\n")
    first, output = timed([UNSTALE, "check", name, "--json"], project, env)
    if skipped := json.loads(output)["skipped"]:
        raise SystemExit(f"Not a fair timing: {skipped}")
    print(f"check {name}, {lines:,} lines, first run: {first:.1f} s")
    theirs = median_of(21, [*peer, name], project)
    report(f"check {name}, warm", median_of(21, [UNSTALE, "check", name], project, env), peer_name, theirs)
    edit = {"file_path": str(project / name), "content": text}
    event = {"session_id": "s", "cwd": str(project), "hook_event_name": "PostToolUse", "tool_name": "Write"}
    hook = median_of(
        21, [UNSTALE, "hook", "claude"], project, env, stdin=json.dumps({**event, "tool_input": edit})
    )
    report(f"hook {name}, warm", hook, peer_name, theirs)


def copies(project: Path, name: str) -> None:
    for files in (10, 100, 1000):
        (folder := project / f"copies{files}").mkdir()
        for number in range(files):
            shutil.copyfile(project / name, folder / f"{number}{name}")
        first, again = (timed([UNSTALE, "check", folder], project, own_cache(project))[0] for _ in range(2))
        print(f"check {files} copies of {name}: {first:.2f} s, and again {again:.2f} s")


def whole_project(folder: Path) -> None:
    """Once with every file new to unstale but its packages known, and then again."""
    programs = install_python_peer(folder / "sanic-peer", "apidrift==0.0.2", "sanic==25.3.0")
    (project := folder / "sanic").mkdir()
    pins = timed([sys.executable, "-m", "uv", "pip", "freeze", "--python", programs / "python"], folder)[1]
    (project / "requirements.txt").write_text(re.sub(r"(?m)^sanic==.*", "", pins))
    source, env = next(programs.parent.glob("lib/*/site-packages/sanic")), own_cache(project)
    for name in ("seen", "new"):
        shutil.copytree(source, project / name)
        first = timed([UNSTALE, "check", name], project, env, ok=(0, 1))[0]
    files = len(list(source.rglob("*.py")))
    theirs = median_of(5, [programs / "apidrift", "new"], project, ok=(0, 1))
    report(f"check sanic, {files} new files", first, "apidrift", theirs)
    report(
        "check sanic again", median_of(5, [UNSTALE, "check", "new"], project, env, (0, 1)), "apidrift", theirs
    )
    compare(project, "app.py", (source / "app.py").read_text(), "apidrift", [programs / "apidrift"])


def main() -> None:
    machine()
    with tempfile.TemporaryDirectory() as name:
        python, npm = Path(name, "python"), Path(name, "npm")
        python.mkdir()
        npm.mkdir()
        apidrift = [install_python_peer(Path(name, "peer"), "apidrift==0.0.2", *PYTHON_PINS) / "apidrift"]
        (python / "requirements.txt").write_text("\n".join(PYTHON_PINS))
        (npm / "package.json").write_text(json.dumps({"dependencies": {**NPM_PINS, "typescript": "7"}}))
        timed(["npm", "install", "--ignore-scripts"], npm)
        tsc = [npm / "node_modules/.bin/tsc", "--noEmit", "--skipLibCheck", "--module", "preserve"]
        for stem, lines in (("app", 200), ("large", 2000)):
            compare(python, f"{stem}.py", source(PYTHON, PYTHON_PART, lines), "apidrift", apidrift)
            compare(npm, f"{stem}.ts", source(SCRIPT, SCRIPT_PART, lines), "tsc 7", tsc)
        real = next(Path(name, "peer").glob("lib/*/site-packages/httpx/_main.py"))
        compare(python, "real.py", real.read_text(), "apidrift", apidrift)
        whole_project(Path(name))
        copies(python, "app.py")
        copies(npm, "app.ts")


if __name__ == "__main__":
    main()
