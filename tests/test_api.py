"""The public API is what docs/api.md says it is."""

import doctest
import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

import unstale as public

TOP = Path(__file__).parents[1]
PAGE = (TOP / "docs/api.md").read_text()


def test_the_examples_run(monkeypatch, tmp_path):
    shutil.copytree(TOP / "examples/shop", tmp_path / "shop")
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(TOP / "docs/api.md"), module_relative=False)
    assert not failed and attempted == PAGE.count(">>> ")


def test_the_documented_names_are_the_public_ones():
    functions = dict(re.findall(r"^### `(\w+)\((.*)\)`", PAGE, re.MULTILINE))
    classes = dict(re.findall(r"^\| `([A-Z]\w+)` \| (.*?) \|", PAGE, re.MULTILINE))
    assert {*functions, *classes} == set(public.__all__) < set(dir(public))
    assert set(re.findall(r" as (\w+)", Path(public.__file__ + "i").read_text())) == set(public.__all__)
    for name, listed in functions.items():
        parameters = [*re.findall(r"\w+", listed), "project", "offline", "progress"]
        assert list(inspect.signature(getattr(public, name)).parameters) == parameters
    for name, listed in classes.items():
        if not issubclass(record := getattr(public, name), public.UnstaleError):
            assert set(record.__struct_fields__) == set(re.findall(r"\w+", listed))


@pytest.mark.parametrize("first", ["import unstale.check.finding", "from unstale import check"])
def test_importing_is_lazy_and_check_is_the_function_in_any_order(first):
    code = f"""
import sys, unstale
assert [name for name in sys.modules if name.startswith(("unstale.", "msgspec"))] == ["unstale.check"]
{first}
from unstale.check import fix
print(unstale.check.__name__, callable(unstale.check))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "check True\n"


def test_a_named_project_answers_as_the_command_does_inside_it(unstale, lock, write, tmp_path, monkeypatch):
    def plain(records):
        rows = msgspec.json.decode(msgspec.json.encode(records, enc_hook=lambda path: path.name))
        optional = ("between", "cell", "cell_line")
        return [{key: value for key, value in row.items() if value or key not in optional} for row in rows]

    lock("app", zod="4.3.0")
    write("app/a.ts", 'import * as z from "zod";\nz.string().ip();\n')
    error = "TypeError: z.string(...).ip is not a function"
    report, found = public.check(project="app"), public.changes("zod", low="4.2.1", project=Path("app"))
    explained = public.explain(error, project="app")
    assert [finding.path for finding in report.findings] == [tmp_path / "app/a.ts"]
    monkeypatch.chdir("app")
    assert plain(report.findings) == unstale("check", "--json").json["findings"]
    assert plain(found.facts) == unstale("changes", "zod", "--from", "4.2.1", "--json").json["facts"] != []
    assert plain(explained.matches) == unstale("explain", error, "--json").json["matches"] != []


def test_errors(write, tmp_path):
    with pytest.raises(public.BadInput, match="is not a folder"):
        public.when("zod", "iban", project=tmp_path / "nowhere")
    write("a.py", "import numpy")
    with pytest.raises(public.Unfinished, match="Nothing was checked"):
        public.check(project=tmp_path)
