"""A cache that is damaged, full or read-only, and a registry that fails: nothing false is said or kept."""

import base64
import os
import random
import resource
import shutil
from contextlib import closing, contextmanager, nullcontext

import pytest

from unstale.base.errors import SETBACK, BadInput
from unstale.base.memo import Memo
from unstale.base.places import cache_dir
from unstale.ecosystems.package import Package
from unstale.ecosystems.toolchain import toolchain
from unstale.ladder.rig import Rig
from unstale.project.read import read_project

TOKEN = "s3cr3t-t0ken-0123456"
LOGIN = base64.b64encode(f"me:{TOKEN}".encode()).decode()
TOOLS = cache_dir() / "tools"
DOWNLOAD = {"pypi": "/files/acme-1.1.0-py3-none-any.whl", "npm": "/@acme/a/-/1.1.0.tgz"}


@pytest.fixture
def bisect(unstale, registry, write, empty_cache, monkeypatch):
    """Two releases in each ecosystem. A script is run on the second, in a cache that has only bun."""
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    registry.headers["Cache-Control"] = "max-age=600, public"
    cache_dir().mkdir()
    TOOLS.mkdir(parents=True, exist_ok=True)
    (cache_dir() / "tools").symlink_to(TOOLS)
    for version in ("1.0.0", "1.1.0"):
        registry.publish_wheel("acme", version, "2025-01-01", {"acme.py": f"name = '{version}'"})
        registry.publish_npm("@acme/a", version, "2025-01-01", {"index.js": f"export default '{version}'"})

    def run(ecosystem="pypi", code=""):
        if ecosystem == "pypi":
            asked = "pypi:acme", write("a.py", f"from acme import name\n{code}")
        else:
            asked = "npm:@acme/a", write("a.mjs", "import name from '@acme/a';")
        ran = unstale("bisect", *asked, "--from", "1.1.0", "--json")
        assert TOKEN not in ran.out + ran.err and LOGIN not in ran.out + ran.err
        return ran.json["observations"][0] if "observations" in ran.json else ran.json

    return run


def holding_a_secret():
    files = (path for path in cache_dir().rglob("*") if path.is_file())
    return [path for path in files if any(secret.encode() in path.read_bytes() for secret in (TOKEN, LOGIN))]


@contextmanager
def files_limited_to(size):
    """Writing past it fails as it does on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("ecosystem", ["pypi", "npm"])
@pytest.mark.parametrize("fault", ["cut", "hash"])
def test_a_failed_download_is_a_setback_and_the_next_run_succeeds(bisect, registry, ecosystem, fault):
    hashes, dist = registry.pypi["acme"][1]["hashes"], registry.npm["@acme/a"]["versions"]["1.1.0"]["dist"]
    right = hashes["sha256"], dist["integrity"]
    if fault == "cut":
        registry.cut.add(DOWNLOAD[ecosystem])
    else:
        hashes["sha256"], dist["integrity"] = "0" * 64, f"sha512-{'A' * 86}=="
    seen = bisect(ecosystem)
    assert seen["outcome"] == "unmeasured" and SETBACK in seen["detail"]
    registry.cut.clear()
    hashes["sha256"], dist["integrity"] = right
    assert bisect(ecosystem)["outcome"] == "pass"


def test_a_release_that_can_never_install_is_no_setback(bisect, registry):
    del registry.files[DOWNLOAD["pypi"]]
    seen = bisect()
    assert seen["outcome"] == "unmeasured" and SETBACK not in seen["detail"]


def test_a_setback_does_not_weaken_a_recorded_fact(unstale, bisect, registry, write, tmp_path):
    registry.publish_wheel("acme", "1.2.0", "2025-02-01", {"acme.py": ""})
    write("own/pypi/acme/library.toml", "")
    write(
        "own/pypi/acme/facts/name.toml",
        'api = "name"\nkind = "removed"\nseverity = "S1"\nsince = "1.2.0"\nfails_with = "import name"\n'
        'says = "`name` is gone."\nsources = ["https://example.test/notes"]\n'
        'stale = "from acme import name"\ncurrent = "import acme"\n',
    )
    audit, measured = ("audit", "--corpus", "own", "--write"), tmp_path / "own/pypi/acme/measured.json"
    assert unstale(*audit).status == 0 and unstale("cache", "clear").status == 0
    before = measured.read_bytes()
    registry.cut.add(DOWNLOAD["pypi"])
    assert unstale(*audit).status == 3 and measured.read_bytes() == before


@pytest.mark.parametrize("installer", ["bun", "npm"])
def test_a_password_in_the_address_is_used_and_stored_nowhere(bisect, registry, monkeypatch, installer):
    registry.authorization = f"Basic {LOGIN}"
    monkeypatch.setenv("UNSTALE_NPM_INSTALLER", installer)
    monkeypatch.setenv("npm_config_@acme:registry", registry.url.replace("//", f"//me:{TOKEN}@"))
    assert bisect("npm")["outcome"] == "pass" and not holding_a_secret()


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        (f"_authToken={TOKEN} # for CI", None),
        (f'_authToken="{TOKEN}" ; for CI', None),
        (f"_authToken={TOKEN}\u200b", "stray character"),
        ("username=me\n{place}_password=a", "base64"),
    ],
)
def test_credentials_as_people_write_them(bisect, registry, write, setting, said):
    place, registry.authorization = f"{registry.url.removeprefix('http:')}/:", f"Bearer {TOKEN}"
    write(".npmrc", place + setting.format(place=place))
    with Rig() as rig, pytest.raises(BadInput, match=said) if said else nullcontext():
        assert rig.ladder(Package("npm", "@acme/a")).newest() == "1.1.0"


@pytest.mark.parametrize("ecosystem", ["pypi", "npm"])
def test_a_token_in_the_path_is_neither_printed_nor_stored(bisect, registry, monkeypatch, ecosystem):
    answer, address = registry.answer, f"{registry.url}/{TOKEN}"
    registry.answer = lambda path, login: answer(path.removeprefix(f"/{TOKEN}"), login)
    registry.npm["@acme/a"]["versions"]["1.1.0"]["dist"]["tarball"] = address + DOWNLOAD["npm"]
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"{address}/simple")
    monkeypatch.setenv("npm_config_@acme:registry", address)
    content = registry.files.pop(DOWNLOAD[ecosystem])
    assert "<registry>/" in bisect(ecosystem)["detail"]
    registry.files[DOWNLOAD[ecosystem]] = content
    assert bisect(ecosystem)["outcome"] == "pass" and not holding_a_secret()


@pytest.mark.parametrize("damage", [lambda path: path.write_text(""), os.remove], ids=["emptied", "removed"])
def test_a_rung_with_a_damaged_file_is_installed_again(bisect, damage):
    assert bisect()["outcome"] == "pass"
    damage(next(cache_dir().glob("rungs/*/lib/*/*/acme.py")))
    assert bisect(code="# not yet asked")["outcome"] == "pass"


@pytest.mark.parametrize("ecosystem", ["pypi", "npm"])
def test_eviction_keeps_the_downloads_that_other_rungs_use(bisect, registry, ecosystem):
    package = Package(ecosystem, "acme" if ecosystem == "pypi" else "@acme/a")
    with Rig() as rig:
        old, new = (rig.order(package, release) for release in rig.ladder(package).releases)
        with rig.rung(old), rig.rung(new):
            pass
        with rig.rung(new) as kept:
            rig.store.shrink(1)
        shutil.rmtree(kept.folder)
        registry.asked.clear()
        with rig.rung(old), rig.rung(new):
            fetched = {path for path in registry.asked if path in registry.files}
    assert fetched == {DOWNLOAD[ecosystem].replace("1.1.0", "1.0.0")}


def test_a_memo_with_any_damage_gives_a_right_value_or_none_and_recovers(tmp_path):
    chance, keys = random.Random(3), [f"key {number}" for number in range(40)]
    for _ in range(int(os.environ.get("UNSTALE_TEST_FUZZ", "20"))):
        with closing(Memo(tmp_path)) as memo:
            for key in keys:
                memo.put(key, key * 30, compress=False)
            assert memo.get(keys[-1], str) == keys[-1] * 30
        data = memo.path.read_bytes()
        start, size = chance.randrange(len(data) // 512) * 512, chance.choice([512, 4096])
        filling = chance.choice([b"", bytes(size), chance.randbytes(size)])
        memo.path.write_bytes(data[:start] + (filling and filling + data[start + size :]))
        with closing(Memo(tmp_path)) as memo:
            assert all(memo.get(key, str) in (None, key * 30) for key in keys)


@pytest.mark.parametrize("trouble", ["corrupt", "unwritable", "full"])
def test_the_corpus_serves_whatever_the_state_of_the_cache(unstale, lock, write, empty_cache, trouble):
    lock(valibot="1.1.0")
    write("a.js", 'import * as v from "valibot";\nv.coerce(v.number(), Number);')
    if trouble == "unwritable":
        cache_dir().write_text("")
    elif trouble == "corrupt":
        cache_dir().mkdir()
        (cache_dir() / "memo.sqlite").write_bytes(b"not a database" * 100)
    with files_limited_to(0 if trouble == "full" else resource.RLIM_INFINITY):
        ran = unstale("check", "--json")
    assert (ran.status, len(ran.json["findings"])) == (1, 1)


def test_an_install_into_an_unwritable_cache_names_the_remedy(bisect):
    (cache_dir() / "locks").write_text("")
    seen = bisect()
    assert seen["outcome"] == "unmeasured" and "UNSTALE_CACHE_DIR" in seen["detail"]


def test_a_full_disk_leaves_a_users_file_as_it_was(unstale, lock, write, tmp_path):
    lock(valibot="1.1.0")
    agents, sync = write("AGENTS.md", "Mine\n" * 20_000), ("sync", "--since", "2026-09-01")
    with files_limited_to(100_100):
        ran = unstale(*sync)
    assert ran.status == 3 and "AGENTS.md: File too large" in ran.err
    assert agents.read_text() == "Mine\n" * 20_000 and not list(tmp_path.rglob("*.tmp*"))
    assert unstale(*sync).status == unstale("sync", "--check", "--strict").status == 0


OWN, OTHER = "https://own.example.test/simple", "https://other.example.test/simple"
BUILDS = "https://builds.example.test/whl/cu128"


@pytest.mark.parametrize(
    ("text", "is_looked_up"),
    [
        (f"--extra-index-url {OWN}\na==1", True),
        ("--extra-index-url ${OWN_INDEX}\na==1", True),
        ("--extra-index-url ${NOT_SET}\na==1", False),
        (f"--extra-index-url {OTHER}\na==1", False),
        (f"--extra-index-url {OWN}\n--extra-index-url {OTHER}\na==1", False),
        (f"-i {OTHER}\n--extra-index-url https://default.example.test/simple\na==1", False),
        (f"--extra-index-url {OTHER}\na==1\n    # from https://default.example.test/simple", True),
        (f"--extra-index-url {OTHER}\na==1\n# from https://default.example.test/blog", False),
        (f"a==1\n    # via -r requirements.in\n    # from {OTHER}", False),
        (f"--extra-index-url {BUILDS}\na==1", True),
        (f"--extra-index-url {BUILDS}\na==1+cu128", False),
        (f"--extra-index-url {BUILDS.replace('//', '//me:${TOKEN}@')}\na==1", False),
        (f"-i {BUILDS}\na==1", False),
    ],
)
def test_which_requirements_are_looked_up(write, tmp_path, monkeypatch, text, is_looked_up):
    monkeypatch.setenv("UV_DEFAULT_INDEX", "https://default.example.test/simple")
    monkeypatch.setenv("UV_INDEX", "https://team.example.test/simple")
    for name in ("PIP_EXTRA_INDEX_URL", "OWN_INDEX"):
        monkeypatch.setenv(name, OWN)
    write("requirements.txt", text)
    (found,) = read_project(tmp_path).dependencies
    assert toolchain("pypi", tmp_path, tmp_path).serves(found.package, found.registry or "") == is_looked_up
