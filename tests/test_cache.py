import os
import random
import signal
import time

import pytest

from unstale.base.places import cache_dir, tree_size
from unstale.ecosystems.package import Package
from unstale.ecosystems.toolchain import Installed
from unstale.ladder.rig import Rig
from unstale.ladder.snippet import script
from unstale.ladder.store import RungRecord, RungStore


def filler(size, installs=None):
    def install(folder):
        (folder / "file").write_bytes(b"x" * size)
        if installs is not None:
            installs.append(folder)
        return RungRecord("npm:a", "1.0.0", Installed((), ""))

    return install


@pytest.fixture
def releases(registry, write, empty_cache):
    for minor in range(8):
        files = {"acme.py": f"minor = {minor}", "ballast.txt": "x" * 100_000}
        registry.publish_wheel("acme", f"1.{minor}", "2025-01-01", files)
    return "bisect", "pypi:acme", write("a.py", "import acme\nassert acme.minor < 5"), "--json"


def test_the_least_recently_used_rungs_go_and_one_in_use_stays(tmp_path):
    store = RungStore(tmp_path, limit=450)
    with store.use("held", filler(100)) as held:
        for age, key in enumerate("abcd"):
            with store.use(key, filler(100)) as rung:
                os.utime(rung.folder / "rung.json", (time.time() + age,) * 2)
        assert (held.folder / "file").exists()
    assert sorted(rung.folder.name for rung in store.rungs()) == ["c", "d", "held"]


def test_a_damaged_or_failed_rung_is_installed_again(tmp_path):
    store, installs = RungStore(tmp_path, limit=1000), []
    with pytest.raises(ZeroDivisionError), store.use("a", lambda folder: 1 / 0):
        pass
    for damage in (b"", b"{", None):
        with store.use("a", filler(1, installs)) as rung:
            if damage is not None:
                (rung.folder / "rung.json").write_bytes(damage)
    with store.use("a", filler(1, installs)):
        assert len(installs) == 3 and not any(store.tmp.iterdir())


def test_observations_are_cached_by_content(unstale, releases, registry):
    first = unstale(*releases)
    registry.status = 500
    assert unstale(*releases, "--offline").json == first.json
    assert unstale("cache", "--json").json["rungs"] == {"pypi:acme": 8}
    assert unstale("cache", "clear", "--json").json["bytes"] == 0
    assert tree_size(cache_dir()) == 0


def test_processes_share_a_cache_that_is_too_small(spawn, releases, monkeypatch, unstale):
    monkeypatch.setenv("UNSTALE_CACHE_LIMIT", "400kB")
    for process in [spawn(*releases) for _ in range(3)]:
        out, err = process.communicate()
        assert process.returncode == 0 and '"release": "1.5"' in out and "unmeasured" not in out, err
    assert sum(unstale("cache", "prune", "--json").json["rungs"].values()) <= 3


def test_a_kill_at_any_point_leaves_a_usable_cache(spawn, releases, unstale):
    moments = random.Random(7)
    for _ in range(5):
        process = spawn(*releases, start_new_session=True)
        time.sleep(moments.uniform(0.2, 0.8))
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    ran = unstale(*releases)
    assert [seen["outcome"] for seen in ran.json["observations"]] == ["pass"] * 5 + ["fail"] * 3


def test_a_corrupt_memo_is_begun_anew(unstale, releases):
    cache_dir().mkdir()
    (cache_dir() / "memo.sqlite").write_bytes(b"not a database" * 100)
    assert unstale(*releases).status == unstale(*releases, "--offline").status == 0


def test_doctor_says_what_is_missing(unstale, monkeypatch):
    assert all(check["ok"] for check in unstale("doctor", "--json").json["checks"])
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("UNSTALE_SANDBOX", "none")
    checks = unstale("doctor", "--json", "--offline").json["checks"]
    assert [check["name"] for check in checks if not check["ok"]] == ["sandbox", "node"]


def test_a_python_rung_that_is_run_often_is_compiled_and_counted(empty_cache):
    package = Package("pypi", "itsdangerous")
    snippet = script(
        "pypi", "a.py", "import itsdangerous, os; print(os.path.exists(itsdangerous.__cached__))"
    )
    with Rig() as rig:
        order, seen = rig.order(package, rig.ladder(package).release("2.2.0")), []
        for _ in range(3):
            seen.append((rig.run(snippet, order).stdout.strip(), rig.store.rungs()[0].record.size))
    assert [is_compiled for is_compiled, _ in seen] == ["False", "False", "True"] and seen[2][1] > seen[1][1]
