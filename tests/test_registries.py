"""Listing and installing: the user's configuration, release days, credentials and faults."""

import socket

import pytest

from unstale.base.places import cache_dir
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Ladder, Release
from unstale.ladder.rig import Rig

TOKEN = "s3cr3t-t0ken"


def outcomes(ran):
    return {seen["version"]: seen["outcome"] for seen in ran.json["observations"]}


@pytest.mark.parametrize(
    ("ecosystem", "listed", "stable"),
    [
        ("npm", "1.10.0 1.2.0 2.0.0-rc.1 nonsense 1.9.0", "1.2.0 1.9.0 1.10.0"),
        ("pypi", "2.0 1.10 2.0rc1 1.9.post1 1.9 2.1.dev0", "1.9 1.9.post1 1.10 2.0"),
    ],
)
def test_a_ladder_is_the_stable_releases_in_version_order(ecosystem, listed, stable):
    ladder = Ladder.of(Package(ecosystem, "a"), map(Release, listed.split()))
    assert [release.version for release in ladder.releases] == stable.split()


def test_a_backport_is_not_the_newest_release_of_its_day():
    listed = [Release("1.0.0", "2024-01-01"), Release("2.0.0", "2024-02-01"), Release("1.0.1", "2024-03-01")]
    ladder = Ladder.of(Package("npm", "a"), listed)
    assert [ladder.newest_on(day) for day in ("2023-12-31", "2024-01-01", "2024-06-01")] == [
        None,
        "1.0.0",
        "2.0.0",
    ]


@pytest.mark.parametrize("installer", ["bun", "npm"])
def test_npm_dependencies_are_as_of_the_release_and_no_script_runs(
    unstale, write, registry, monkeypatch, tmp_path, installer
):
    monkeypatch.setenv("UNSTALE_NPM_INSTALLER", installer)
    for version, day in (("1.0.0", "2024-01-01"), ("1.1.0", "2025-01-01")):
        registry.publish_npm("@acme/base", version, day, {"index.js": f"export default '{version}';"})
    for version, day in (("1.0.0", "2024-06-01"), ("1.0.1", "2025-06-01")):
        files, scripts = (
            {"index.js": "export { default } from '@acme/base';"},
            {"postinstall": f"touch {tmp_path}/ran"},
        )
        registry.publish_npm(
            "@acme/top", version, day, files, dependencies={"@acme/base": "^1"}, scripts=scripts
        )
    script = write("a.mjs", "import base from '@acme/top'; process.exit(base === '1.0.0' ? 0 : 1);")
    assert outcomes(unstale("bisect", "npm:@acme/top", script, "--json")) == {
        "1.0.0": "pass",
        "1.0.1": "fail",
    }
    assert not (tmp_path / "ran").exists()


def test_python_dependencies_are_as_of_the_release_and_nothing_else_is_seen(unstale, write, registry):
    for version, day in (("1.0", "2024-01-01"), ("1.1", "2025-01-01")):
        registry.publish_wheel("base", version, day, {"base.py": f"version = '{version}'"})
    for version, day in (("1.0", "2024-06-01"), ("1.1", "2025-06-01")):
        registry.publish_wheel("top", version, day, {"top.py": "import base"}, requires=["base"])
    code = "import top, importlib.util as u\nassert top.base.version == '1.0' and not u.find_spec('pip')"
    assert outcomes(unstale("bisect", "pypi:top", write("a.py", code), "--json")) == {
        "1.0": "pass",
        "1.1": "fail",
    }


def test_an_index_with_only_html_and_no_dates_works(unstale, write, registry):
    registry.html = True
    for version in ("1.9", "1.10"):
        registry.publish_wheel("acme", version, "2025-01-01", {"acme.py": f"v{version[2:]} = 1"})
    (flip,) = unstale("bisect", "pypi:acme", write("a.py", "from acme import v10"), "--json").json["flips"]
    assert (flip["release"], flip["date"]) == ("1.10", None)


def test_the_end_of_an_old_archives_version_is_no_release(registry):
    registry.publish_wheel("acme", "1.0", "2024-01-01", {"acme.py": ""})
    registry.pypi["acme"] += [{"filename": name} for name in ("acme-0.5-dev-9429.tar.gz", "Acme-0.9.zip")]
    with Rig() as rig:
        assert [release.version for release in rig.ladder(Package("pypi", "acme")).releases] == ["0.9", "1.0"]


def test_an_extra_index_is_asked_first_and_alone(unstale, write, registry, monkeypatch):
    registry.publish_wheel("acme", "1.0", "2025-01-01", {"acme.py": ""})
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"{registry.url}/public")
    write("uv.toml", f'[[index]]\nname = "own"\nurl = "{registry.url}/simple"\n')
    assert outcomes(unstale("bisect", "pypi:acme", write("a.py", "import acme"), "--json")) == {"1.0": "pass"}
    assert not any(path.startswith("/public") for path in registry.asked)


@pytest.mark.parametrize("ecosystem", ["npm", "pypi"])
def test_credentials_are_used_and_neither_printed_nor_stored(
    unstale, write, registry, monkeypatch, ecosystem
):
    registry.publish_npm("@acme/private", "1.0.0", "2025-01-01", {"index.js": ""})
    registry.publish_wheel("private", "1.0.0", "2025-01-01", {"private.py": ""})
    if ecosystem == "npm":
        registry.authorization, asked = (
            f"Bearer {TOKEN}",
            ["npm:@acme/private", write("a.mjs", "import '@acme/private';")],
        )
    else:
        registry.authorization, asked = (
            "Basic bWU6czNjcjN0LXQwa2Vu",
            ["pypi:private", write("a.py", "import private")],
        )
    refused = unstale("bisect", *asked)
    assert refused.status == 3 and "Check your credentials" in refused.err
    write("package.json", "{}")
    write(".npmrc", f"{registry.url.removeprefix('http:')}/:_authToken=${{MY_TOKEN}}\r\n")
    monkeypatch.setenv("MY_TOKEN", TOKEN)
    monkeypatch.setenv("UV_DEFAULT_INDEX", registry.url.replace("//", f"//me:{TOKEN}@") + "/simple")
    ran = unstale("bisect", *asked, "--json")
    assert outcomes(ran) == {"1.0.0": "pass"} and TOKEN not in ran.out + ran.err
    stored = [
        path for path in cache_dir().glob("rungs/*private*/**/*") if path.is_file() and not path.is_symlink()
    ]
    assert stored and not any(TOKEN.encode() in path.read_bytes() for path in stored)


def test_a_bad_download_is_unmeasured_and_is_not_remembered(unstale, write, registry):
    registry.publish_wheel("acme", "1.0", "2025-01-01", {"acme.py": ""})
    ((path, wheel),) = registry.files.items()
    registry.files[path] = wheel[:40]
    ran = unstale("bisect", "pypi:acme", write("a.py", "import acme"), "--json")
    assert (ran.status, outcomes(ran)) == (3, {"1.0": "unmeasured"}) and "127.0.0.1" not in ran.out
    registry.files[path] = wheel
    assert outcomes(unstale("bisect", "pypi:acme", "a.py", "--json")) == {"1.0": "pass"}


@pytest.mark.parametrize(("package", "script"), [("pypi:acme", "a.py"), ("npm:@acme/a", "a.mjs")])
def test_registry_faults(unstale, write, registry, monkeypatch, package, script):
    write(script, "1")
    unknown = unstale("bisect", package, script)
    assert unknown.status == 2 and "has no package named" in unknown.err
    registry.status = 503
    assert "answered 503" in unstale("bisect", package, script).err
    assert "Run this once without --offline" in unstale("bisect", package, script, "--offline").err
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("UV_DEFAULT_INDEX", "npm_config_@acme:registry"):
            monkeypatch.setenv(name, f"http://me:{TOKEN}@127.0.0.1:{closed.getsockname()[1]}/")
        ran = unstale("bisect", package, script)
    assert ran.status == 3 and ran.err.count("\n") == 1 and TOKEN not in ran.err
    assert "Cannot reach the registry at 127.0.0.1" in ran.err
