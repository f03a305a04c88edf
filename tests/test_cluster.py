"""`--scheduler`, with a real Dask scheduler and worker processes that each have their own cache."""

import asyncio
import base64
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest
from distributed import Client, LocalCluster
from msgspec import msgpack
from msgspec.structs import replace
from registry import Registry

from unstale.base.errors import Unfinished
from unstale.base.progress import silent
from unstale.ecosystems.package import Package
from unstale.ladder.attempt import Attempt
from unstale.ladder.cluster import link, placing, wire, worker
from unstale.ladder.cluster.placing import PATIENCE, Waiting, choose_runtime, place
from unstale.ladder.cluster.rig import ClusterRig
from unstale.ladder.cluster.roster import Roster, Worker
from unstale.ladder.snippet import script

CODE = {"1.0.0": "def old(): ...", "1.1.0": "def old(): ...\ndef new(): ...", "2.0.0": "def new(): ..."}
FACT = """api = "old()"
kind = "removed"
severity = "S1"
since = "2.0.0"
fails_with = "has no attribute"
says = "Call `new()`."
sources = ["https://example.test/notes"]
setup = "import {name}"
stale = "{name}.old()"
current = "{current}"
applies_from = "1.1.0"
"""
WRITTEN = {"mine": "history.json.gz", "audit": "measured.json"}
HUNG = 120


class Index(Registry):
    """Tells its callers apart by the name in their credentials."""

    def __init__(self):
        super().__init__()
        self.downloads, self.on_download = [], lambda user: None

    def answer(self, path, authorization):
        if not authorization:
            return 401, "text/plain", b"no"
        if path in self.files:
            user = base64.b64decode(authorization.split()[1]).decode().partition(":")[0]
            self.downloads.append((user, path))
            self.on_download(user)
        return super().answer(path, authorization)

    def address_for(self, user):
        return f"{self.url}/simple".replace("//", f"//{user}:secret-of-{user}@")

    def publish(self, name):
        for number, (version, code) in enumerate(CODE.items(), 1):
            self.publish_wheel(name, version, f"2025-0{number}-01", {f"{name}.py": code})


def until(condition):
    deadline = time.monotonic() + HUNG
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def start_scheduler():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    return LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **loopback)


@contextmanager
def start_worker(cluster, index, name, folder):
    env = {**os.environ, "UNSTALE_CACHE_DIR": str(folder), "UV_DEFAULT_INDEX": index.address_for(name)}
    loopback = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    options = ["--no-nanny", "--nthreads=1", f"--name={name}", f"--local-directory={folder}", *loopback]
    command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, *options]
    with subprocess.Popen(command, env=env, cwd=folder) as process:
        try:
            until(lambda: name in cluster.scheduler.aliases)
            yield process
        finally:
            process.kill()
    until(lambda: name not in cluster.scheduler.aliases)


@pytest.fixture(scope="module")
def shared_index():
    with Index() as server:
        yield server


@pytest.fixture
def index(shared_index, monkeypatch, empty_cache):
    monkeypatch.setenv("UV_DEFAULT_INDEX", shared_index.address_for("client"))
    monkeypatch.setattr(shared_index, "downloads", [])
    return shared_index


@pytest.fixture(scope="module")
def cluster(shared_index, tmp_path_factory):
    with start_scheduler() as started, ExitStack() as stack:
        started.processes = [
            stack.enter_context(start_worker(started, shared_index, name, tmp_path_factory.mktemp(name)))
            for name in ("one", "two")
        ]
        yield started


@pytest.fixture
def library(index, write):
    def put(name, current=None):
        index.publish(name)
        for corpus in ("here", "there"):
            fact = FACT.format(name=name, current=current or f"{name}.new()")
            write(f"{corpus}/pypi/{name}/facts/old-removed.toml", fact)
        return f"pypi:{name}"

    return put


@pytest.fixture
def as_local(unstale, tmp_path):
    """Runs a command here, and expects the output and the files of its run on the cluster."""

    def compare(ran, command, *packages):
        local = unstale(command, *packages, "--write", "--json", "--corpus", "here")
        assert (ran.status, ran.out.replace("there", "here")) == (local.status, local.out), ran.err
        for package in packages:
            path = f"{package.replace(':', '/')}/{WRITTEN[command]}"
            assert (tmp_path / "there" / path).read_bytes() == (tmp_path / "here" / path).read_bytes()

    return compare


@pytest.fixture
def remotely(unstale, cluster):
    options = ("--write", "--json", "--corpus", "there", "--scheduler", cluster.scheduler_address)
    return lambda *words: unstale(*words, *options)


def test_results_equal_the_local_ones(remotely, as_local, library, index, empty_cache, monkeypatch):
    packages, sent, submit = (library("alpha"), library("beta")), [], Client.submit
    index.publish_wheel("beta", "2.1.0", "2025-05-01", {"beta.py": ""}, requires=["absent"])
    with monkeypatch.context() as patch:
        patch.setenv("UNSTALE_SANDBOX", "none")
        patch.setattr(
            Client, "submit", lambda *args, **named: sent.append(args[2:]) or submit(*args, **named)
        )
        mined, audited = remotely("mine", *packages), remotely("audit", packages[0])

    assert (mined.status, audited.status, mined.json["packages"][1]["unread"]) == (0, 0, ["2.1.0"])
    assert [fact["measured"] for fact in audited.json["facts"]] == ["2.0.0"]
    assert {user for user, _ in index.downloads} == {"one", "two"}
    assert not list(empty_cache.glob("*/rungs/*"))
    assert sent and not any(text in repr(sent) for text in ("secret-of", index.url, str(empty_cache)))
    as_local(mined, "mine", *packages)
    as_local(audited, "audit", packages[0])


@pytest.mark.parametrize("command", WRITTEN)
def test_a_worker_killed_midway(remotely, as_local, library, index, cluster, tmp_path, monkeypatch, command):
    package, killed = library(f"killed{command}"), threading.Event()
    with start_worker(cluster, index, "victim", tmp_path) as victim:

        def on_download(user):
            """The others stay busy, so the victim is sure to be given a rung."""
            if user == "victim":
                victim.send_signal(signal.SIGKILL)
                killed.set()
            killed.wait(HUNG)

        monkeypatch.setattr(index, "on_download", on_download)
        monkeypatch.setattr(placing, "PATIENCE", 0)
        ran = remotely(command, package)
        assert (ran.status, victim.wait(HUNG)) == (0, -signal.SIGKILL)
    assert "was lost" in ran.err
    as_local(ran, command, package)


def test_a_run_is_cached_by_the_worker_that_has_its_rung_unless_it_is_fresh(cluster, index):
    index.publish("dice")
    package, snippet = Package("pypi", "dice"), script("pypi", "a.py", "import os; print(os.urandom(9))")
    outputs = []
    for fresh in (False, False, True):
        with ClusterRig(cluster.scheduler_address, silent, print) as rig:
            attempt = Attempt(package, rig.ladder(package).release("1.0.0"), (), snippet, fresh)
            outputs.append(rig.send(attempt).output)
    assert outputs[0] == outputs[1] != outputs[2]
    assert len({user for user, _ in index.downloads}) == 1


def test_a_worker_whose_registry_has_other_files_installs_nothing(cluster, index):
    index.publish("twin")
    package, notes = Package("pypi", "twin"), []
    with ClusterRig(cluster.scheduler_address, silent, notes.append) as rig:
        release = replace(rig.ladder(package).release("1.0.0"), digest="0" * 40)
        with pytest.raises(Unfinished, match=r"No worker can work on pypi:twin.*other files"):
            rig.send(Attempt(package, release, (), script("pypi", "a.py", "pass"), False))
    assert (len(notes), index.downloads) == (2, [])


def test_ctrl_c_stops_the_snippets_on_the_workers(spawn, cluster, library):
    def sleepers():
        found = []
        for process in cluster.processes:
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    if any("asleep" in file.path for file in child.open_files()):
                        found.append(child)
        return found

    package = library("sleepy", current="import time; mark = open('asleep', 'w'); time.sleep(170)")
    client = spawn("audit", package, "--corpus", "there", "--scheduler", cluster.scheduler_address)
    try:
        until(sleepers)
    finally:
        client.send_signal(signal.SIGINT)
    _, said = client.communicate(timeout=HUNG)
    assert (client.returncode, "Interrupted" in said, "Traceback" in said) == (130, True, False)
    until(lambda: not sleepers() and not cluster.scheduler.tasks)


def test_workers_with_another_version_are_refused(remotely, monkeypatch):
    monkeypatch.setattr(link, "__version__", "99.0")
    ran = remotely("mine", "pypi:alpha")
    assert (ran.status, ran.err.count("is left out")) == (3, 2)
    assert "and this is 99.0" in ran.json["error"]


def test_a_worker_with_no_sandbox_takes_no_errand(monkeypatch):
    monkeypatch.setenv("UNSTALE_SANDBOX", "none")
    assert "No sandbox holds" in asyncio.run(worker.greet("client", worker.__version__))
    assert msgpack.decode(worker.run_errand("client", "", b""), type=wire.Reply) == wire.Forgotten()


def test_a_worker_with_another_runtime_is_left_out():
    async def chosen():
        roster = Roster(notes.append)
        for name, threads, node in (("a", 1, "Node 20"), ("b", 2, "Node 22")):
            roster.workers[name] = Worker(
                name, threads, wire.Offer({"npm": node}, (("npm:x", "1"),) * (name == "a"))
            )
        roster.settle_runtime("npm", "Node 24")
        async with roster.worker_for(Package("npm", "x"), "1") as given:
            return given.address

    notes = []
    assert asyncio.run(chosen()) == "b"
    assert notes == [
        "The results are those of the workers' Node 22. This machine has Node 24.",
        "The worker a is left out for npm: it has Node 20, and not Node 22.",
    ]
    assert choose_runtime("Node 20", {"Node 20": 1, "Node 22": 2}) == "Node 20"


@pytest.mark.parametrize(
    ("rungs", "waited", "room", "placed"),
    [
        ("x", 0, {"a": 1, "b": 4}, {0: "a"}),
        ("yz", 0, {"a": 1, "b": 1}, {0: "a", 1: "b"}),
        ("yy", 0, {"a": 1, "b": 1}, {0: "a"}),
        ("yx", 0, {"a": 1, "b": 0}, {1: "a"}),
        ("x", 0, {"a": 0, "b": 1}, {}),
        ("x", PATIENCE + 1, {"a": 0, "b": 1}, {0: "b"}),
        ("xy", PATIENCE + 1, {"a": 0, "b": 1}, {1: "b"}),
        ("y", PATIENCE + 1, {"a": 0, "b": 0, "unable": 1}, {}),
    ],
)
def test_errands_go_to_the_worker_that_has_the_rung(rungs, waited, room, placed):
    waiting = [Waiting((rung, "1"), {"a", "b"}, waited) for rung in rungs]
    assert dict(place(waiting, room, {"a": {("x", "1")}, "b": set()})) == placed


def test_a_scheduler_with_no_workers_and_one_that_does_not_answer(unstale, monkeypatch):
    with start_scheduler() as empty:
        ran = unstale("mine", "pypi:alpha", "--scheduler", empty.scheduler_address)
    assert (ran.status, "dask worker" in ran.err) == (3, True)
    monkeypatch.setattr(link, "CONNECT_SECONDS", 0.1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        ran = unstale(
            "mine", "pypi:alpha", "--scheduler", f"tcp://me:secret@127.0.0.1:{deaf.getsockname()[1]}"
        )
    assert (ran.status, "Cannot reach the scheduler" in ran.err, "secret" in ran.err) == (3, True, False)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("--scheduler", ""), "tcp://HOST:PORT"),
        (("--scheduler", "127.0.0.1"), "tcp://HOST:PORT"),
        (("--scheduler", "ftp://127.0.0.1:1"), "tcp://HOST:PORT"),
        (("--scheduler", "", "--offline"), "--offline"),
        (("pypi:beta", "--from", "1.0.0"), "library.toml"),
    ],
)
def test_bad_usage(unstale, words, said):
    ran = unstale("mine", "pypi:alpha", *words)
    assert (ran.status, said in ran.err) == (2, True)


def test_dask_is_needed_only_with_a_scheduler(unstale, index, monkeypatch):
    for name in list(sys.modules):
        if name.startswith("unstale.ladder.cluster"):
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "distributed", None)
    ran = unstale("mine", "pypi:alpha", "--scheduler", "")
    assert (ran.status, "unstale[cluster]" in ran.err) == (2, True)

    index.publish_wheel("lone", "1.0.0", "2025-01-01", {"lone.py": "def f(): ..."})
    ran = unstale("mine", "pypi:absent", "pypi:lone", "--json")
    assert (ran.status, ["error" in package for package in ran.json["packages"]]) == (2, [True, False])
