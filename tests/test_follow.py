"""What `check` suspects of a reference, and what in a project makes it hold its tongue."""

import json

import pytest

from unstale.check.follow import Follower
from unstale.ecosystems.imports import likely_imports, possible_import
from unstale.ecosystems.package import Package
from unstale.surface.lookup import Index
from unstale.surface.symbol import Parameter, Surface, Symbol
from unstale.syntax.references import references

SYMBOLS = {
    "lib:": Symbol("module"),
    "lib:Base": Symbol("class", parameters=()),
    "lib:Base.load": Symbol("function", parameters=(Parameter("data"),)),
    "lib:Made": Symbol("class", deprecated="The __init__() method is deprecated."),
    "lib:Frame": Symbol("class", open=True),
    "lib:later": Symbol("function", asynchronous=True),
    "lib:old": Symbol("function", deprecated=""),
    "lib:stub": Symbol("function", throws="It was removed."),
}


def suspicions(name, code, **more):
    index = Index(Surface(SYMBOLS | {f"lib:{key}": more[key] for key in more}, ("lib",)))
    ecosystem = "pypi" if name.endswith(".py") else "npm"
    found = (s for r in references(name, code, bool).references for s in Follower(ecosystem, index).follow(r))
    return "; ".join(sorted({f"{s.place.line} {s.subject} {s.kind} {s.surety}" for s in found}))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import lib\nlib.Base().load(extra=1)", "2 lib:Base.load(extra) removed certain"),
        ("import lib\ndef f(a: lib.Base): a.load(extra=1)", "2 lib:Base.load(extra) removed if-dated"),
        ("import lib\nlib.outbox[0]", "2 lib:outbox removed if-dated"),
        ("import lib\nlib.Frame().column", "2 lib:Frame.column removed faint"),
        ("import lib\nlib.send()", "2 lib:send removed certain"),
        ("import lib\nlib.Error", "2 lib:Error removed certain"),
        ("from lib import _stack", "1 lib:_stack removed if-dated"),
        ("from lib._inner import A", "1 lib._inner:A removed if-dated"),
        ("import lib\nlib.__version__", ""),
        ("from lib import Made\nMade.build()", "2 lib:Made.build removed certain"),
        ("import lib\nlib.Made()", "2 lib:Made deprecated certain"),
        ("import lib\nlib.later()", "2 lib:later now-async if-dated"),
        ("import lib\nrun(lib.later())", ""),
        (
            "from lib import old\nold()",
            "1 lib:old deprecated certain; 1 lib:old deprecated doubtful; 2 lib:old deprecated certain",
        ),
        ("from lib import gone\ngone()", "1 lib:gone removed certain"),
    ],
)
def test_python(code, expected):
    assert suspicions("a.py", code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import a from 'lib';", "1 lib:default removed if-dated"),
        (
            "import { stub } from 'lib';\nstub();",
            "1 lib:stub now-throws if-dated; 2 lib:stub now-throws if-dated",
        ),
        ("const { a } = require('lib');\na.b();", "1 lib:a removed certain; 2 lib:a removed certain"),
        ("import { later } from 'lib';\nif (later()) a();", "2 lib:later now-async if-dated"),
        ("import { later } from 'lib';\nlater();", ""),
    ],
)
def test_javascript(code, expected):
    assert suspicions("a.js", code) == expected


def test_a_default_export_that_gathers_the_names_is_judged_by_them():
    more = {"default": Symbol("value"), "default.later": Symbol("function")}
    assert (
        suspicions("a.js", "import a from 'lib';\na.later().trim();", **more)
        == "2 lib:later now-async if-dated"
    )


def errors(unstale):
    findings = unstale("check", "--json").json["findings"]
    return [(found["symbol"], found["release"]) for found in findings if found["level"] == "error"]


def config(**options):
    return "// A comment\n" + json.dumps({"compilerOptions": options})


@pytest.mark.parametrize(
    ("module", "files", "is_error"),
    [
        ("zod", {}, True),
        ("zod", {"src/zod.ts": ""}, True),
        ("zod", {"src/zod.ts": "", "tsconfig.json": config(baseUrl="src")}, False),
        ("zod", {"lib/zod/index.ts": "", "jsconfig.json": config(paths={"*": ["./lib/*"]})}, False),
        ("zod", {"tsconfig.base.json": config(paths={"@/*": ["./*"], "zod": ["./ours.ts"]})}, False),
        ("zod", {"tsconfig.json": config(paths={"zod": ["./node_modules/zod"]})}, True),
        ("zod/ours", {}, True),
        ("zod/ours", {"src/zod/ours.ts": ""}, False),
        ("zod", {"types/a.d.ts": 'declare module "zod" {\n  export interface Passport {}\n}'}, False),
        ("zod", {"types/a.d.ts": 'declare module "other" {\n  export interface Passport {}\n}'}, True),
    ],
)
def test_what_a_project_supplies_itself(unstale, lock, write, module, files, is_error):
    lock(zod="4.6.0")
    for name, text in {**files, "src/app/a.ts": f'import {{ Passport }} from "{module}";'}.items():
        write(name, text)
    assert bool(errors(unstale)) == is_error


@pytest.mark.parametrize(
    ("other", "is_error"),
    [
        ("", True),
        ("settings.LegacyVersion = str", True),
        ("oldest: version.LegacyVersion = None", True),
        ("import packaging.version as v\nv.LegacyVersion = str", False),
        ("from packaging import version\nsetattr(version, 'LegacyVersion', str)", False),
    ],
)
def test_a_name_that_another_file_puts_back(unstale, write, other, is_error):
    write("requirements.txt", "packaging==22.0")
    write("a.py", "from packaging.version import LegacyVersion")
    write("conftest.py", other)
    assert errors(unstale) == [("packaging.version.LegacyVersion", "22.0")] * is_error


@pytest.mark.parametrize(
    ("locked", "is_error"), [("", True), ("packaging_ext_menus @ file:///plugin", False)]
)
def test_a_module_that_a_plugin_adds(unstale, write, locked, is_error):
    write("requirements.txt", f"packaging==22.0\n{locked}")
    write("a.py", "import packaging.ext.menus")
    assert errors(unstale) == [("packaging.ext", None)] * is_error


def test_a_member_is_dated_under_the_name_that_its_class_had_then(unstale, write):
    write("requirements.txt", "sqlalchemy==2.0.0")
    write("a.py", "from sqlalchemy import create_engine\ncreate_engine('sqlite://').execute('')")
    assert errors(unstale) == [("sqlalchemy.Engine.execute", "2.0.0")]


@pytest.mark.parametrize(
    ("pin", "code", "expected"),
    [
        (
            "urllib3==2.0.0",
            "import urllib3\nr = urllib3.HTTPResponse()\nr.strict, r.ours",
            "urllib3.HTTPResponse.strict",
        ),
        (
            "marshmallow==4.0.0",
            "from marshmallow import fields\nfields.Email(description='')",
            "marshmallow.fields.Email(description=…)",
        ),
    ],
)
def test_what_an_open_class_or_signature_lost(unstale, write, pin, code, expected):
    write("requirements.txt", pin)
    write("a.py", code)
    assert errors(unstale) == [(expected, pin.partition("==")[2])]


@pytest.mark.parametrize(("version", "expected"), [("11.1.0", []), ("12.0.0", [("option", "12.0.0")])])
def test_require_may_get_more_than_import(unstale, lock, write, version, expected):
    lock(commander=version)
    write("a.cjs", 'require("commander").option("-a");')
    assert errors(unstale) == expected


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("python-telegram-bot", "telegram"),
        ("pinecone-client", "pinecone"),
        ("django-ninja", "ninja"),
        ("pymongo", "gridfs"),
    ],
)
def test_import_names(name, module):
    package = Package("pypi", name)
    assert module in (*likely_imports(package), possible_import(package))
