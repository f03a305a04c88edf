"""`check` on real releases: zod from the shipped corpus, and httpx and Flask by running them."""

import json
import sqlite3
import sys
import zlib
from contextlib import closing
from pathlib import Path

import pytest

ZOD = 'import { z } from "zod";\n'
PROXIES = "import httpx\nhttpx.Client(proxies={})\n"


def found(ran, *keys):
    return [tuple(finding[key] for key in keys) for finding in ran.json["findings"]]


@pytest.mark.parametrize(
    ("version", "code", "expected"),
    [
        (
            "4.0.0",
            "const r = z.string().safeParse(1);\nr.error.errors.length;",
            [(3, "error", "removed", "4.0.0")],
        ),
        ("3.25.76", "const r = z.string().safeParse(1);\nr.error.errors.length;", []),
        ("4.3.0", "const A = z.object({}).refine(f);\nA.partial();", [(3, "error", "now-throws", "4.3.0")]),
        ("4.2.1", "const A = z.object({}).refine(f);\nA.partial();", []),
        ("4.3.0", "const A = other.object({}).refine(f);\nA.partial();", []),
        (
            "4.0.0",
            "try {} catch (e) {\nif (e instanceof z.ZodError) f(e.errors);\nelse f(e.errors) }",
            [(3, "error", "removed", "4.0.0")],
        ),
        ("4.5.4", "z.iban();", [(2, "error", "added", "4.6.0")]),
        ("4.6.0", "z.iban();", []),
        ("4.6.0", "z.passport();", [(2, "error", "unknown", None)]),
        ("4.6.0", "z.string().email();", [(2, "warning", "deprecated", "4.0.0")]),
        ("4.6.0", 'z.string({ required_error: "x" });', [(2, "error", "behavior-changed", "4.0.0")]),
        ("4.5.4", "function f(z) { z.iban(); }", []),
        ("4.5.4", 'if (typeof z.iban === "function") z.iban();', []),
        ("4.5.4", "z.iban(); // unstale: ignore", []),
        ("4.5.4", "// unstale: ignore\nz.iban();", []),
        ("4.5.4", "z.iban();\n/* unstale: ignore-file */", []),
        ("4.5.4", "// @generated\nz.iban();", []),
    ],
)
def test_zod(unstale, lock, write, version, code, expected):
    lock(zod=version)
    write("a.ts", ZOD + code)
    ran = unstale("check", "--json", "--offline")
    assert found(ran, "line", "level", "kind", "release") == expected and ran.json["skipped"] == []
    assert ran.status == any(level == "error" for _, level, *_ in expected)


def test_a_rule_is_not_applied_to_a_subpath_with_another_api(unstale, lock, write):
    lock(zod="4.3.0")
    write("a.ts", 'import { z } from "zod/v3";\nz.string().safeParse(1).error.errors.length;')
    assert unstale("check", "--json", "--offline").json["findings"] == []


def test_a_module_that_a_history_does_not_list_is_tried_on_the_release(unstale, lock, write):
    lock(zod="4.6.7")
    write("a.ts", 'import french from "zod/v4/locales/fr.js";')
    assert [unstale("check", *flags).status for flags in (["--offline"], [])] == [0, 0]


def test_each_file_is_judged_by_its_own_workspace(unstale, lock, write):
    for folder, version in (("old", "3.25.76"), ("new", "4.6.7")):
        lock(folder, zod=version)
        write(f"{folder}/src/a.js", ZOD + "z.email();")
    write("broken/package.json", "{")
    assert found(unstale("check", "old", "new", "--json"), "path", "version") == [("old/src/a.js", "3.25.76")]
    lock("old", zod="4.0.0")
    assert unstale("check", "old").status == 0, "a changed lockfile is noticed"


def test_files_that_curated_facts_name(unstale, lock, write):
    lock(tailwindcss="4.0.0", prisma="7.0.0")
    write("app.css", "/* @apply bg-opacity-10; */\r\n.a {\r\n  @apply bg-white bg-opacity-75;\r\n}")
    write("db/schema.prisma", 'model A {\n  url String\n}\ndatasource db {\n  url = env("URL")\n}')
    assert found(unstale("check", "--json", "--offline"), "path", "line", "column", "release") == [
        ("app.css", 3, 19, "4.0.0"),
        ("db/schema.prisma", 5, 3, "7.0.0"),
    ]


def test_what_is_passed_over(unstale, lock, write):
    lock(zod="4.5.4")
    for name in ("ignored/a.js", "dist/a.js", "node_modules/a/a.js", "a.min.js", "excluded/a.js", "kept.js"):
        write(name, ZOD + "z.iban();")
    write(".gitignore", "ignored/")
    write("unstale.toml", 'exclude = ["excluded"]')
    write("broken.js", ZOD + "function ( {{{")
    write("binary.js", b"\0\1")
    ran = unstale("check", "--json")
    assert found(ran, "path") == [("kept.js",)]
    assert sorted(skip["path"] for skip in ran.json["skipped"]) == ["binary.js", "broken.js"]
    write("unstale.toml", 'allow = ["iban"]')
    assert unstale("check").status == 0 and unstale("check", "nowhere").status == 2


def test_a_patched_or_unlocked_package_gives_only_warnings(unstale, lock, write):
    write("a.js", ZOD + "z.iban();")
    write("package.json", '{"dependencies": {"zod": "~4.5.0"}}')
    assert found(unstale("check", "--json"), "level") == [("warning",)]
    lock(zod="4.5.4")
    write("patches/zod+4.5.4.patch", "")
    ((level, message),) = found(unstale("check", "--json"), "level", "message")
    assert level == "warning" and "patches this package" in message


def test_python(unstale, write):
    write("requirements.txt", "httpx==0.28.1\nflask==2.3.0")
    write("a.py", PROXIES)
    write("b.py", "import flask\ndef f(app: flask.Flask):\n    app.before_first_request(f)\n    app.mine\n")
    write("guarded.py", "try:\n    from httpx import Nothing\nexcept ImportError:\n    pass\n")
    write("script/httpx.py", "")
    write("script/local.py", PROXIES)
    cells = [{"cell_type": "code", "source": ["%time 1\n", line]} for line in PROXIES.splitlines()]
    write("c.ipynb", json.dumps({"cells": cells, "nbformat": 4}, indent=1))
    ran = unstale("check", "--json")
    assert found(ran, "path", "symbol", "release", "replacement") == [
        ("a.py", "httpx.Client(proxies=…)", "0.28.0", "httpx.Client(proxy=…)"),
        ("b.py", "flask.Flask.before_first_request", "2.3.0", None),
        ("c.ipynb", "httpx.Client(proxies=…)", "0.28.0", "httpx.Client(proxy=…)"),
    ]
    assert (ran.json["findings"][2]["cell"], ran.json["findings"][2]["cell_line"]) == (2, 2)


def test_with_no_cache_what_the_project_recorded_still_serves(unstale, write, monkeypatch, tmp_path_factory):
    write("requirements.txt", "httpx==0.28.1")
    write("a.py", PROXIES)
    unstale("sync", "--since", "2024-09-01")
    monkeypatch.setenv("UNSTALE_CACHE_DIR", str(tmp_path_factory.mktemp("other")))
    ran = unstale("check", "--json", "--offline")
    assert (
        found(ran, "line", "release") == [(2, "0.28.0")] and ran.json["skipped"][0]["package"] == "pypi:httpx"
    )


def test_fix_makes_only_proven_rewrites_and_keeps_every_other_byte(unstale, lock, write):
    lock(zod="4.3.0")
    before = b'\xef\xbb\xbf// caf\xe9 \xf0\x9f\x98\x80\r\nimport * as z from "zod";\r\n'
    before += b"z.any().safeParse(1).error.errors.map(f);z.iban()"
    file = write("a.js", before)
    ran = unstale("check", "--fix", "--json")
    assert file.read_bytes() == before.replace(b".errors.", b".issues.")
    assert (ran.status, len(ran.json["fixed"]), found(ran, "symbol")) == (1, 1, [("iban",)])


def test_fix_renames_only_what_was_the_same_object(unstale, write, registry):
    warned = "def {}():\n    import warnings\n    warnings.warn('Use {} instead', DeprecationWarning)\n"
    same = "class Kept:\n    pass\nOldName = Kept\n"
    gone = "class Kept:\n    pass\n"
    gone += "def __getattr__(name):\n    raise AttributeError('Use `Kept` instead' * (name == 'OldName'))\n"
    new = "def new_way():\n    pass\n"
    registry.publish_wheel(
        "acme", "1.0", "2024-01-01", {"acme.py": same + new + warned.format("old_way", "new_way")}
    )
    registry.publish_wheel("acme", "2.0", "2025-01-01", {"acme.py": gone + new})
    write("requirements.txt", f"--index-url {registry.url}/simple\nacme==2.0")
    file = write("a.py", "import acme\nfrom acme import OldName\nacme.OldName()\nacme.old_way()\n")
    ran = unstale("check", "--fix", "--json")
    assert file.read_text() == "import acme\nfrom acme import Kept as OldName\nacme.Kept()\nacme.old_way()\n"
    assert found(ran, "replacement") == [("acme.new_way",)]


def test_types_dates_what_only_the_projects_checker_can_see(unstale, write, tmp_path, monkeypatch):
    from unstale.ecosystems.package import Package
    from unstale.ladder.rig import Rig

    write("requirements.txt", "flask==2.3.0")
    write("make.py", "import flask\ndef apps() -> list[flask.Flask]: ...\n")
    write("a.py", "from make import apps\napps()[0].before_first_request(print)\nx: int = ''\n")
    with Rig() as rig:
        flask = Package("pypi", "flask")
        with rig.rung(rig.order(flask, rig.ladder(flask).release("2.3.0"))) as rung:
            write(
                "mypy.ini", f"[mypy]\npython_executable = {rung.folder}/bin/python\nfollow_imports = silent"
            )
    assert unstale("check").status == 0
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/mypy").symlink_to(Path(sys.executable).with_name("mypy"))
    assert found(unstale("check", "--types", "--json"), "path", "line", "release") == [("a.py", 2, "2.3.0")]


def test_what_was_judged_with_no_sandbox_is_said_and_not_kept(
    unstale, write, registry, empty_cache, monkeypatch
):
    registry.publish_wheel("acme", "1.0", "2025-01-01", {"acme.py": "kept = 1"})
    write("requirements.txt", "acme==1.0")
    write("a.py", "import acme\nacme.never_was()")
    monkeypatch.setenv("UNSTALE_SANDBOX", "none")
    weak = unstale("check", "--json").json
    assert weak["findings"] == [] and "no sandbox" in weak["skipped"][0]["reason"]
    monkeypatch.delenv("UNSTALE_SANDBOX")
    assert found(unstale("check", "--json"), "kind") == [("unknown",)]


def test_a_project_file_named_as_a_standard_module_is_not_run(spawn, write, lock):
    lock(zod="4.6.7")
    write("argparse.py", "raise SystemExit(42)")
    process = spawn("check", "--offline")
    process.communicate()
    assert process.returncode == 0


def test_a_second_check_of_a_project_sees_edits_and_new_pins(unstale, write, lock):
    def flagged():
        return [found["path"] for found in unstale("check", "--offline", "--json").json["findings"]]

    stale = 'import * as z from "zod";\nz.any().safeParse(1).error.errors;'
    for number in range(7):
        write(f"{number}.ts", stale if number == 1 else 'import * as z from "zod";\nz.any();')
    lock(valibot="1.0.0")
    assert flagged() == []
    lock(zod="3.25.76")
    assert flagged() == []
    lock(zod="4.6.7")
    assert flagged() == flagged() == ["1.ts"]
    write("1.ts", stale.replace("errors", "issues"))
    write("2.ts", stale)
    assert flagged() == ["2.ts"]


def test_no_value_from_the_source_is_kept(unstale, write, lock, empty_cache):
    lock(zod="4.6.7")
    for number in range(7):
        write(f"{number}.ts", 'import * as z from "zod";\nz.literal("hunter2", { error: "hunter2" });')
    assert unstale("check", "--offline").status == 0
    with closing(sqlite3.connect(next(empty_cache.glob("*/memo.sqlite")))) as memo:
        kept = [
            zlib.decompress(row[0]) for row in memo.execute("SELECT value FROM memo WHERE key LIKE '%scan%'")
        ]
    assert len(kept) == 7 and all(b"literal" in value and b"hunter2" not in value for value in kept)


@pytest.mark.parametrize(
    ("pin", "code", "lines"),
    [
        ("numpy==2.4.0", "import numpy as np\nnp.arange(start=0, stop=3)", []),
        ("pandas==3.0.0", "import pandas as pd\ns = pd.Series({})\ns.view\ns.ravel()", [4]),
        ("pandas==3.0.0", "import pandas as pd\npd.Index(dates).strftime('%Y')", []),
    ],
)
def test_what_works_despite_the_surface_is_left_alone(unstale, write, pin, code, lines):
    write("requirements.txt", pin)
    write("a.py", code)
    assert [found["line"] for found in unstale("check", "--offline", "--json").json["findings"]] == lines
