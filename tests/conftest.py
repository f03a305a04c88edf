import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from registry import Registry

from unstale.cli import main

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")

# One cache for all tests and for later runs, apart from the user's own.
os.environ["UNSTALE_CACHE_DIR"] = os.environ.get(
    "UNSTALE_TEST_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "unstale")
)
USED_PORTS = Path(os.environ["UNSTALE_CACHE_DIR"], "ports")


class Ran:
    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def unstale(capsys, tmp_path, monkeypatch):
    """Runs the command line in this process, from the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as usage:
            status = usage.code
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture
def spawn(tmp_path):
    """Starts the command line as a process of its own."""

    def start(*arguments, **options):
        command = [sys.executable, "-m", "unstale", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=tmp_path, text=True, **pipes, **options)

    return start


@pytest.fixture
def write(tmp_path):
    def put(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return put


@pytest.fixture
def lock(write):
    """Pins npm packages, as `name="1.0.0"`, in a folder of the test's project."""

    def pin(folder=".", **versions):
        installed = {f"node_modules/{name}": {"version": version} for name, version in versions.items()}
        lockfile = {"lockfileVersion": 3, "packages": {"": {"dependencies": versions}, **installed}}
        write(f"{folder}/package.json", json.dumps({"dependencies": versions}))
        write(f"{folder}/package-lock.json", json.dumps(lockfile))

    return pin


@pytest.fixture
def empty_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("UNSTALE_CACHE_DIR", str(folder))
    return folder


def at_a_new_port():
    """The shared cache keeps listings by address, so a port that comes round again would serve old ones."""
    USED_PORTS.mkdir(parents=True, exist_ok=True)
    while True:
        server = Registry()
        try:
            (USED_PORTS / str(server.server.server_port)).touch(exist_ok=False)
        except FileExistsError:
            server.server.server_close()
        else:
            return server


@pytest.fixture
def registry(monkeypatch):
    """A registry on loopback for faults and private packages: Python's index, and npm's for `@acme`."""
    with at_a_new_port() as server:
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"{server.url}/simple")
        monkeypatch.setenv("npm_config_@acme:registry", server.url)
        yield server
