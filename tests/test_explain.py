import pytest

from unstale import api
from unstale.check.clues import Clue, clues


def answers(ran):
    assert ran.status == 0
    return [(match["package"], match["release"]) for match in ran.json["matches"]]


@pytest.mark.parametrize(
    ("text", "clue"),
    [
        ("ModuleNotFoundError: No module named 'a.b'", Clue("pypi", "a.b")),
        ("ImportError: cannot import name 'X' from 'a.b' (/x/a/b.py)", Clue("pypi", "a.b", name="X")),
        ("AttributeError: module 'a' has no attribute 'x'. Did you mean: 'y'?", Clue("pypi", "a", name="x")),
        ("AttributeError: 'Frame' object has no attribute 'x'", Clue("pypi", owner="Frame", name="x")),
        ("AttributeError: type object 'Frame' has no attribute 'x'", Clue("pypi", owner="Frame", name="x")),
        (
            "AttributeError: `np.float_` was removed in the 2.0 release.",
            Clue("pypi", owner="np", name="float_"),
        ),
        (
            "TypeError: A.__init__() got an unexpected keyword argument 'k'",
            Clue("pypi", owner="A", keyword="k"),
        ),
        ('error: "x" is not a known attribute of module "a"', Clue("pypi", "a", name="x")),
        ('error: Cannot access attribute "x" for class "Frame"', Clue("pypi", owner="Frame", name="x")),
        ('error: Unexpected keyword argument "k" for "A"  [call-arg]', Clue("pypi", owner="A", keyword="k")),
        ("error[unresolved-attribute] Module `a` has no member `x`", Clue("pypi", "a", name="x")),
        ("The requested module '@a/b' does not provide an export named 'x'", Clue("npm", "@a/b", name="x")),
        ("Error: Cannot find module 'a/b'", Clue("npm", "a/b")),
        ("Module not found: Can't resolve 'a/b'", Clue("npm", "a/b")),
        (
            "Package subpath './b' is not defined by \"exports\" in /p/node_modules/@s/a/package.json",
            Clue("npm", "@s/a/b"),
        ),
        ("error TS2305: Module '\"a\"' has no exported member 'x'.", Clue("npm", "a", name="x")),
        (
            "error TS2339: Property 'x' does not exist on type 'Kind<string>'.",
            Clue("npm", owner="Kind", name="x"),
        ),
        ("TypeError: (0 , import_a.x) is not a function", Clue("npm", owner="import_a", name="x")),
        ("Export x doesn't exist in target module", Clue("npm", name="x")),
    ],
)
def test_clues(text, clue):
    assert clue in clues(f"some noise\n{text}\nmore noise")


@pytest.mark.parametrize(
    ("version", "text", "release"),
    [
        ("4.3.0", "Error: .partial() cannot be used on object schemas containing refinements", "4.3.0"),
        ("4.5.4", "\x1b[31mTypeError: z.iban is not a function\x1b[0m", "4.6.0"),
        ("4.6.7", "a.ts(1,10): error TS2305: Module '\"zod\"' has no exported member 'ZodEffects'.", "4.0.0"),
        (
            "4.6.7",
            "a.ts(4,9): error TS2339: Property 'errors' does not exist on type 'ZodError<string>'.",
            "4.0.0",
        ),
        ("4.6.7", "TypeError: z.iban is not a function", None),
        ("4.6.7", "TypeError: Cannot read properties of undefined (reading 'map')", None),
        ("4.6.7", "TypeError: Invalid URL", None),
        ("4.6.7", "Error: Cannot find module './mine'", None),
    ],
)
def test_zod(unstale, lock, version, text, release):
    lock(zod=version)
    assert answers(unstale("explain", text, "--json", "--offline")) == [("npm:zod", release)] * bool(release)


def test_an_error_that_names_no_api_is_explained_by_its_line(unstale, lock, write):
    lock(zod="4.6.7")
    file = write(
        "a.mjs", 'import * as z from "zod";\nconst { error } = z.any().safeParse(1);\nerror.errors.map(f);'
    )
    text = f"TypeError: Cannot read properties of undefined (reading 'length')\n    at file://{file}:3:14"
    assert answers(unstale("explain", text, "--json")) == [("npm:zod", "4.0.0")]


def test_a_traceback_on_stdin(spawn, write):
    write("requirements.txt", "httpx==0.28.1")
    process = spawn("explain", stdin=-1)
    out, _ = process.communicate(
        "Traceback…\nTypeError: Client.__init__() got an unexpected keyword argument 'proxies'"
    )
    assert "removed in httpx 0.28.0" in out and "`httpx.Client(proxy=…)`" in out


def test_with_no_project_only_the_corpus_or_a_named_package_is_asked(unstale, registry):
    assert answers(unstale("explain", "Cannot apply unknown utility class: bg-opacity-75", "--json")) == [
        ("npm:tailwindcss", "4.0.0")
    ]
    registry.publish_wheel("acme", "1.0", "2024-01-01", {"acme.py": "def old(): ..."})
    registry.publish_wheel("acme", "2.0", "2025-01-01", {"acme.py": "def new(): ..."})
    text = "AttributeError: module 'acme' has no attribute 'old'"
    assert "No known change" in unstale("explain", text).out and registry.asked == []
    assert answers(unstale("explain", text, "--package", "pypi:acme", "--json")) == [("pypi:acme", "2.0")]
    assert unstale("explain", " ").status == 2


@pytest.mark.parametrize("shop", ["examples/shop", "packages/shop"])
@pytest.mark.parametrize("is_locked", [True, False])
@pytest.mark.parametrize(
    ("text", "releases"),
    [
        ("Error: .partial() cannot be used on object schemas containing refinements", ["4.3.0"]),
        ("TypeError: Cannot read properties of undefined (reading 'map')\n    at src/a.mjs:3:14", ["4.0.0"]),
        ("TypeError: z.iban is not a function", []),
    ],
)
def test_a_project_inside_a_repository_answers_for_itself(
    lock, write, tmp_path, shop, is_locked, text, releases
):
    write(".git/HEAD", "")
    lock(zod="3.25.76")
    lock(shop, zod="4.6.7")
    if not is_locked:
        (tmp_path / shop / "package-lock.json").unlink()
    code = 'import * as z from "zod";\nconst { error } = z.any().safeParse(1);\nerror.errors.map(f);'
    write(f"{shop}/src/a.mjs", code)
    for folder in (shop, f"{shop}/src"):
        causes, _ = api.explain(text, folder=tmp_path / folder, offline=True)
        assert [(cause.version, str(cause.when)) for cause in causes] == [("4.6.7", r) for r in releases]


@pytest.mark.parametrize(
    ("code", "releases"),
    [
        ('import * as rr from "react-router";\nrr.json();', ["7.0.0"]),
        ('import { Link } from "react-router";\nconst rr = {}; rr.json();', []),
    ],
)
def test_a_short_variable_is_the_package_only_if_it_is_imported_as_that(unstale, lock, write, code, releases):
    lock(**{"react-router": "7.9.0"})
    text = f"TypeError: rr.json is not a function\n    at file://{write('a.mjs', code)}:2:4"
    assert [release for _, release in answers(unstale("explain", text, "--json", "--offline"))] == releases
