"""A kill at the steps by which a command changes files. Steps are counted, so no test depends on a clock."""

import os
import random
import shutil
import signal
import sys
from pathlib import Path

import pytest

from unstale.base.places import cache_dir, tree_size
from unstale.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")

KILLS = int(os.environ.get("UNSTALE_TEST_KILLS", "3"))
"""For each command. A number above its steps tries them all."""
SYNC = ("sync", "--since", "2026-09-01", "--budget", "1000")
INSTALL = ("install", "claude", "--export", "skills")
FACT = """api = "old_thing"
kind = "removed"
severity = "S1"
since = "1.1"
fails_with = "old_thing"
says = "`old_thing` is gone."
sources = ["https://example.test/notes"]
stale = "from acme import old_thing"
current = "import acme"
"""
CHANGING = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod", "os.truncate")


def run_until(step, folder, words):
    """Runs the command in a child that is killed just before that step. Returns the steps that it took."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        taken = []

        def watch(event, details):
            if event in CHANGING or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)):
                # Deleting a tree names each entry relative to its folder.
                path = details[0] if not isinstance(details[0], int) else os.devnull
                is_relative = event in ("os.remove", "os.rmdir") and details[1] != -1
                if folder == cache_dir() if is_relative else Path(path).absolute().is_relative_to(folder):
                    if len(taken) == step:
                        os.kill(os.getpid(), signal.SIGKILL)
                    taken.append(os.write(writing, b"."))

        try:
            sys.addaudithook(watch)
            main(words)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as steps:
        count = len(steps.read())
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1]) == (step is not None)
    return count


def state(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def restore(folder, wanted):
    for path in folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for path, content in sorted(wanted.items()):
        path.mkdir() if content is False else path.write_bytes(content)


def points(steps):
    """The last steps tidy up, which is the easiest to get wrong."""
    return sorted({steps - 1, *random.Random(steps).sample(range(steps), min(KILLS - 1, steps))})


@pytest.fixture
def project(lock, write, registry, empty_cache):
    lock(valibot="1.1.0")
    write("AGENTS.md", "Mine\r\n")
    write(".claude/settings.json", '{\n  // mine\n  "model": "x"\n}\n')
    registry.publish_wheel("acme", "1.0", "2025-01-01", {"acme.py": "def old_thing(): ..."})
    registry.publish_wheel("acme", "1.1", "2025-06-01", {"acme.py": ""})
    write("own/pypi/acme/library.toml", "")
    write("own/pypi/acme/facts/old-thing.toml", FACT)


@pytest.fixture
def stale_code(lock, write):
    lock("fixtures", zod="4.3.0")
    for name in "ab":
        write(f"fixtures/{name}.js", 'import * as z from "zod";\nz.any().safeParse(1).error.errors.map(f);')


@pytest.mark.parametrize(
    ("before", "command"),
    [
        ([], SYNC),
        ([SYNC, INSTALL], ("sync", "--remove")),
        ([SYNC], INSTALL),
        ([SYNC, INSTALL], ("install", "claude", "--undo")),
        ([("install", "copilot")], ("install", "copilot", "--undo")),
        ([], ("check", "fixtures", "--fix")),
        ([], ("fact", "new", "pypi:other", "a-fact", "--corpus", "own")),
        ([], ("audit", "pypi:acme", "--corpus", "own", "--write")),
        ([], ("mine", "pypi:acme", "--corpus", "own", "--write")),
    ],
    ids=lambda words: " ".join(words) if isinstance(words, tuple) else "",
)
def test_each_file_is_old_or_new_and_the_next_run_finishes(
    unstale, project, stale_code, tmp_path, before, command
):
    for words in before:
        assert unstale(*words).status == 0
    old, status = state(tmp_path), unstale(*command).status
    new = state(tmp_path)
    assert status == 0 and new != old
    restore(tmp_path, old)
    for step in points(run_until(None, tmp_path, command)):
        restore(tmp_path, old)
        run_until(step, tmp_path, command)
        now = state(tmp_path)
        assert not [path for path in old | new if now.get(path) not in (old.get(path), new.get(path))], step
        unstale(*command)
        assert state(tmp_path) == new, step


def test_removing_takes_away_the_draft_of_a_killed_sync(unstale, lock, write, tmp_path):
    lock(valibot="1.1.0")
    write("AGENTS.md", "Mine\n").chmod(0o600)
    old = state(tmp_path)
    assert unstale(*SYNC).status == unstale("sync", "--remove").status == 0
    for step in reversed(range(run_until(None, tmp_path, SYNC))):
        unstale("sync", "--remove")
        run_until(step, tmp_path, SYNC)
        if drafts := list(tmp_path.glob(".unstale-draft*")):
            break
    assert drafts[0].stat().st_mode & 0o777 == 0o600
    assert unstale("sync", "--remove").status == 0 and state(tmp_path) == old


def test_a_killed_clearing_leaves_a_usable_cache_and_is_finished_by_the_next(unstale, project, write):
    bisect = ("bisect", "pypi:acme", write("a.py", "from acme import old_thing"), "--json")
    expected = unstale(*bisect).json
    for step in points(run_until(None, cache_dir(), ("cache", "clear")) * 3 // 4):
        assert unstale(*bisect).json == expected
        run_until(step, cache_dir(), ("cache", "clear"))
        assert unstale(*bisect).json == expected
        assert unstale("cache", "clear").status == 0 and tree_size(cache_dir()) == 0
