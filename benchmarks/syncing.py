"""`sync` on packages outside the corpus, against `since-cutoff scan`; then a 40-dependency npm project."""

import json
import sys
import tempfile
from pathlib import Path

from timing import UNSTALE, install_python_peer, machine, median_of, report, timed

PROJECTS = {
    "a web service": """fastapi==0.128.0 sqlalchemy==2.0.45 redis==7.1.0 click==8.3.1 celery==5.6.0
        marshmallow==4.1.2""",
    "a data tool": """scipy==1.16.3 networkx==3.6 httpx==0.28.1 huggingface-hub==1.2.3 flask==3.1.2
        openai==2.14.0""",
    "partly in the corpus": """numpy==2.4.0 pydantic==2.12.5 httpx==0.28.1 huggingface-hub==1.2.3
        flask==3.1.2 langchain==1.2.0""",
    "not used for tuning": """sanic==25.3.0 apscheduler==3.11.1 slack-sdk==3.39.0 gql==4.0.0 kombu==5.6.1
        jsonschema==4.25.1""",
}
NPM = """@hookform/resolvers @radix-ui/react-dialog @radix-ui/react-select @reduxjs/toolkit
    @tanstack/react-query @tanstack/react-table axios bcryptjs chalk clsx commander cookie date-fns dayjs
    dotenv drizzle-orm express fastify hono immer ioredis jose jotai lodash-es marked msw nanoid openai pino
    react react-dom react-hook-form recharts sonner swr tailwind-merge uuid vite ws zustand"""

# The peer takes a file's address as it comes, and fails on an index that gives relative ones.
PEER = """
import sys, urllib.parse
from since_cutoff import cli, net, pypi
fetch = net.request
net.request = lambda url, *a, **k: fetch(urllib.parse.urljoin(pypi.PYPI_JSON, url), *a, **k)
if __name__ == "__main__":
    sys.exit(cli.main())
"""


def against_the_peer(folder: Path) -> None:
    python = install_python_peer(folder / "peer", "since-cutoff==0.5.0") / "python"
    (folder / "peer.py").write_text(PEER)
    for name, pins in PROJECTS.items():
        project = folder / name.replace(" ", "-")
        project.mkdir()
        (project / "requirements.txt").write_text("\n".join(pins.split()))
        env = {"UNSTALE_CACHE_DIR": project / ".ours", "SINCE_CUTOFF_CACHE": project / ".theirs"}
        ours = [UNSTALE, "sync", "--since", "2024-06-30", "--json"]
        theirs = [python, folder / "peer.py", "scan", "--cutoff", "2024-06-30"]
        cold, output = timed(ours, project, env)
        if skipped := json.loads(output)["skipped"]:
            raise SystemExit(f"Not a fair timing: {skipped}")
        report(f"sync, {name}, cold", cold, "since-cutoff", timed(theirs, project, env)[0])
        report(
            f"sync, {name}, warm",
            median_of(9, ours, project, env),
            "since-cutoff",
            median_of(9, theirs, project, env),
        )


def forty_dependencies(folder: Path) -> None:
    project, cache = folder / "npm", folder / "cache"
    project.mkdir()
    (project / "package.json").write_text(json.dumps({"dependencies": dict.fromkeys(NPM.split(), "*")}))
    timed(["npm", "install", "--package-lock-only", "--legacy-peer-deps", "--before=2026-12-01"], project)
    command, env = [UNSTALE, "sync", "--since", "2025-01-01", "--json"], {"UNSTALE_CACHE_DIR": cache}
    cold, output = timed(command, project, env)
    found, on_disk = json.loads(output), int(timed(["du", "-sk", cache], folder)[1].split()[0])
    print(
        f"sync, {len(found['dependencies'])} npm dependencies: cold {cold:.0f} s, "
        f"warm {median_of(9, command, project, env):.3f} s, {len(found['skipped'])} skipped, "
        f"cache {on_disk / 10**6:.1f} GB on disk"
    )


if __name__ == "__main__":
    machine()
    for job in (against_the_peer, forty_dependencies):
        if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as name:
                job(Path(name))
