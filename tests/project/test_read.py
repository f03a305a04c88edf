"""Small projects written out in full: layouts, fallbacks, private indexes and refusals."""

import json

import pytest

from unstale.base.errors import BadInput
from unstale.project.npm.specifier import parse
from unstale.project.pypi.poetry_range import to_specifiers
from unstale.project.read import read_project

PRIVATE = "https://private.example.test/x"
SECRET = "https://user:secret@private.example.test/x"
YARN = '# yarn lockfile v1\n\nzod@^4:\n  version "4.1.0"\n'
NPM = {"lockfileVersion": 3, "packages": {"node_modules/zod": {"version": "4.2.0"}}}
ZOD = {"dependencies": {"zod": "^4"}}
HTTPX = '[project]\nname = "app"\ndependencies = ["HTTPX[http2] >= 0.27"]\n'
POETRY = '[[package]]\nname = "httpx"\nversion = "0.28.1"\n{}\n[metadata]\ncontent-hash = "0"\n'
PNPM = "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n      zod:\n        specifier: {0}\n"
PNPM += "        version: {1}\npackages:\n  zod@{1}:\n    resolution: {{{2}}}\nsnapshots:\n  zod@{1}: {{}}\n"
BERRY = '__metadata:\n  version: 8\n\n"app@workspace:.":\n  version: 0.0.0-use.local\n'
BERRY += '  resolution: "app@workspace:."\n  linkType: soft\n\n{}\n  version: 4.1.0\n'
BERRY += '  resolution: "zod@npm:4.1.0{}"\n  linkType: hard\n'


@pytest.fixture
def read(tmp_path):
    def written(files, exclude=()):
        (tmp_path / ".git").mkdir(exist_ok=True)
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return read_project(tmp_path, exclude)

    return written


LAYOUTS = {
    "two ecosystems and nothing at the top": (
        {
            "web/package.json": ZOD,
            "web/yarn.lock": YARN,
            "api/pyproject.toml": HTTPX,
            "api/poetry.lock": POETRY.format(""),
        },
        ["web zod 4.1.0 web/yarn.lock", "api httpx 0.28.1 api/poetry.lock"],
    ),
    "folders that are not the project's": (
        {"package.json": {}, ".gitignore": "out/", "env/pyvenv.cfg": ""}
        | {
            f"{name}/package.json": "broken"
            for name in (
                "node_modules/a",
                ".cache",
                "out",
                "env",
                "vendor/a",
                "examples/a",
                "tests/a",
                "a/fixtures",
            )
        },
        [],
    ),
    "a declared workspace among the examples": (
        {
            "package.json": {"workspaces": ["{examples,apps}/**", "!**/old"]},
            "yarn.lock": YARN,
            "examples/a/package.json": ZOD,
            "examples/old/package.json": ZOD,
            "examples/a/node_modules/b/package.json": ZOD,
        },
        ["examples/a zod 4.1.0 yarn.lock"],
    ),
    "an ignored lockfile beside a manifest": (
        {".gitignore": "*.lock", "a/package.json": ZOD, "a/yarn.lock": YARN},
        ["a zod 4.1.0 a/yarn.lock"],
    ),
    "a lockfile for each member": (
        {
            "pnpm-workspace.yaml": "packages: [a]",
            "a/package.json": ZOD,
            "a/pnpm-lock.yaml": PNPM.format("^4", "4.3.0", ""),
        },
        ["a zod 4.3.0 a/pnpm-lock.yaml"],
    ),
    "an override with a range in its selector": (
        {
            "package.json": ZOD | {"pnpm": {"overrides": {"zod@<5": "5.0.0"}}},
            "pnpm-lock.yaml": PNPM.format("5.0.0", "5.0.0", ""),
        },
        [". zod 5.0.0 pnpm-lock.yaml"],
    ),
    "a document marker and a long key in a Yarn lockfile": (
        {"package.json": ZOD, "yarn.lock": "---\n" + BERRY.format('? "zod@npm:^4, zod@npm:^4.1"\n:', "")},
        [". zod 4.1.0 yarn.lock"],
    ),
    "comments in a Bun lockfile": (
        {
            "package.json": ZOD,
            "bun.lock": '{"workspaces": {"": {},}, /* , */ "packages": '
            '{"zod": ["zod@4.1.0", "", {}, "a//b,]"], // c\n}}',
        },
        [". zod 4.1.0 bun.lock"],
    ),
    "node_modules": (
        {
            "package.json": ZOD,
            "bun.lockb": "\0",
            "node_modules/zod/package.json": {"name": "zod", "version": "4.0.5"},
        },
        [". zod 4.0.5 node_modules/zod/package.json"],
    ),
    "a virtual environment": (
        {"pyproject.toml": HTTPX, "venv/Lib/site-packages/httpx-0.28.0.dist-info/METADATA": ""},
        [". httpx 0.28.0 venv/Lib/site-packages/httpx-0.28.0.dist-info"],
    ),
    "catalogs and overrides with no lockfile": (
        {
            "package.json": {"dependencies": {"a": "catalog:", "b": "catalog:x", "c": "^1", "../d": "1"}},
            "pnpm-workspace.yaml": "catalog:\n  a: &v 1.10\n"
            "catalogs:\n  x: {b: *v}\noverrides:\n  c: 2.0.0\n",
        },
        [". a 1.10? package.json", ". b 1.10? package.json", ". c 2.0.0 package.json"],
    ),
    "a version that is not one": (
        {"package.json": ZOD, "yarn.lock": YARN.replace("4.1.0", "four")},
        [". zod ^4? yarn.lock"],
    ),
    "pyproject alone": (
        {
            "pyproject.toml": HTTPX + '[dependency-groups]\na = ["six==1.16", "app[x]", '
            '{include-group = "b"}]\nb = ["idna==3.*"]'
        },
        [
            ". httpx >=0.27? pyproject.toml",
            ". idna ==3.*? pyproject.toml dev",
            ". six 1.16 pyproject.toml dev",
        ],
    ),
    "a Python manifest that has moved on": (
        {"pyproject.toml": HTTPX.replace("0.27", "1"), "poetry.lock": POETRY.format("")},
        [". httpx >=1? pyproject.toml"],
    ),
    "a freeze beside a pyproject": (
        {
            "pyproject.toml": HTTPX,
            "requirements.txt": "httpx==0.28.1\nidna==3.6",
            "requirements-dev.txt": "six==1.16.0",
        },
        [". httpx 0.28.1 requirements.txt", ". six 1.16.0 requirements-dev.txt dev"],
    ),
    "includes, constraints and a cycle": (
        {
            "requirements/base.txt": "-c pins.txt\nidna  # why\n-e .\n./lib\n--require-hashes\n-r base.txt",
            "requirements/dev.txt": "--requirement=base.txt\n"
            "six==1.16.0 \\\n  --hash=sha256:0 \\\n  --hash=sha256:1",
            "requirements/pins.txt": "idna==3.6\nzipp==3.0",
        },
        [". idna 3.6 requirements/pins.txt", ". six 1.16.0 requirements/dev.txt dev"],
    ),
    "layered compiled files": (
        {
            "requirements.txt": "httpx==0.28.1\n  # via app (setup.py)\nidna==3.6"
            "\n  # via\n  #   -c c.txt\n  #   httpx",
            "dev-requirements.txt": "idna==3.6  # via -r requirements.txt\n"
            "six==1.0\n  # via\n  #   idna\n  #   -r dev.in",
        },
        [". httpx 0.28.1 requirements.txt", ". six 1.0 dev-requirements.txt dev"],
    ),
    "addresses in requirements": (
        {
            "requirements.txt": "-e git+https://git.example.test/a.git@v1#egg=A_b\nwheels/c-1.0-py3-none-any.whl"
        },
        [". a-b ? requirements.txt git", ". c ? requirements.txt path"],
    ),
    "several pylock files": (
        {
            f"pylock{part}.toml": f'lock-version = "1.0"\n[[packages]]\n'
            f'name = "{name}"\nversion = "1.0"\nsdist = {{}}'
            for part, name in (("", "a"), (".web", "b"))
        },
        [". a 1.0 pylock.toml", ". b 1.0 pylock.web.toml"],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(layout, read):
    files, expected = LAYOUTS[layout]
    assert [
        f"{one.workspace} {one.package.name} {one.version or one.range + '?'} {one.file}"
        + " dev" * one.dev
        + f" {one.source}" * (one.source != "registry")
        for one in read(files).dependencies
    ] == expected


@pytest.mark.parametrize(
    ("manager", "version", "note"),
    [
        (None, "4.1.0", "package-lock.json was not read: yarn.lock takes precedence."),
        ("npm@11.0.0", "4.2.0", "yarn.lock was not read: package.json names npm."),
    ],
)
def test_several_lockfiles(manager, version, note, read):
    files = {"package.json": ZOD | {"packageManager": manager}, "yarn.lock": YARN, "package-lock.json": NPM}
    project = read(files)
    assert ([one.version for one in project.dependencies], project.notes) == ([version], (note,))


def test_a_binary_bun_lockfile_gets_a_note(read):
    assert "--save-text-lockfile" in read({"package.json": ZOD, "bun.lockb": "\0"}).notes[0]


def test_exclude_also_takes_out_workspaces(read):
    files = {"package.json": {"workspaces": ["*"]} | ZOD, "a/package.json": "{", "b/package.json": ZOD}
    assert [one.workspace for one in read(files, ["/a"]).dependencies] == [".", "b"]


def test_patch_package(read):
    files = {
        "package.json": {"dependencies": {"@a/b": "1", "c": "1"}},
        "patches/@a+b+1.0.0+001+fix.patch": "",
    }
    assert [one.patched for one in read(files | {"patches/c++d+1.0.0.patch": ""}).dependencies] == [
        True,
        False,
    ]


SCOPED = {"package.json": {"dependencies": {"@acme/a": "1"}}}
ADDRESSES = [
    SCOPED
    | {".npmrc": f"registry=https://other.example.test\n@acme:registry = {SECRET}\n//a/:_authToken=secret"},
    SCOPED | {".yarnrc": f'"@acme:registry" "{SECRET}"'},
    SCOPED | {".yarnrc.yml": f"npmScopes:\n  acme:\n    npmRegistryServer: {SECRET}"},
    SCOPED | {"bunfig.toml": f'[install.scopes]\n"@acme" = {{ url = "{SECRET}", token = "secret" }}'},
    SCOPED | {"pnpm-workspace.yaml": f"registries:\n  default: {SECRET}"},
    {"package.json": ZOD, "pnpm-lock.yaml": PNPM.format("^4", "4.1.0", f"tarball: {SECRET}")},
    {"package.json": ZOD, "yarn.lock": YARN + f'  resolved "{SECRET}?token=secret#abc"'},
    {
        "package.json": ZOD,
        "yarn.lock": BERRY.format('"zod@npm:^4":', "::__archiveUrl=https%3A%2F%2Fprivate.example.test%2Fx"),
    },
    {
        "package-lock.json": {
            "lockfileVersion": 1,
            "dependencies": {"a": {"version": "1.0.0", "resolved": SECRET}},
        }
    },
    {"bun.lock": {"workspaces": {"": ZOD}, "packages": {"zod": ["zod@4.1.0", SECRET, {}, ""]}}},
    {"requirements.txt": f"-i {SECRET}\n-r more.txt", "more.txt": "a==1"},
    {"requirements.txt": f"-i {SECRET.replace('secret', 'a/secret')}\na"},
    {"requirements.txt": f"--extra-index-url={SECRET}\na"},
    {"requirements.txt": f"--index-url {SECRET}\na==1", "requirements.in": "a"},
    {"requirements.txt": f"-i {SECRET}\n--extra-index-url https://a.example.test/whl/cpu\na==1"},
    {"pyproject.toml": HTTPX + f'[[tool.uv.index]]\nurl = "{SECRET}"'},
    {"pyproject.toml": HTTPX, "uv.toml": f'[[index]]\nurl = "{SECRET}"'},
    {
        "pyproject.toml": HTTPX
        + '[tool.uv]\nsources.httpx.index = "p"\n'
        + f'index = [{{name = "p", url = "{SECRET}", explicit = true}}]'
    },
    {"pyproject.toml": HTTPX + f'[[tool.pdm.source]]\nname = "p"\nurl = "{SECRET}"'},
    {"poetry.lock": POETRY.format(f'source = {{ type = "legacy", url = "{SECRET}" }}')},
    {
        "Pipfile": f'source = [{{name = "o", url = "o"}}, {{name = "p", url = "{SECRET}"}}]\n'
        'packages.a.index = "p"'
    },
]


@pytest.mark.parametrize("files", ADDRESSES)
def test_a_private_address_is_kept_without_its_credentials(files, read):
    project = read(files)
    assert [(one.source, one.registry) for one in project.dependencies] == [("registry", PRIVATE)]
    assert "secret" not in repr((project.dependencies, project.notes))


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": ""}, "no lockfile or manifest"),
        ({"package.json": {"dependencies": {"a": 1}}}, "package.json"),
        ({"pnpm-lock.yaml": BOMB}, "aliases expand"),
        ({"pnpm-workspace.yaml": "a: " + "[" * 100_000}, "nest"),
        ({"pnpm-workspace.yaml": "a: " + "[" * 40 + "]" * 40}, "nests deeper"),
        ({"pnpm-workspace.yaml": "packages:\n - a\nb"}, r"pnpm-workspace.yaml:\d"),
        ({"requirements.txt": "a==1\n\nb=2=py311"}, "requirements.txt:3"),
        ({"requirements.txt": "-r gone.txt"}, "gone.txt, which is missing"),
        ({"requirements.txt": "a==1 \\\n"}, "middle of a line"),
        ({"pylock.toml": 'lock-version = "2.0"\npackages = []'}, "only 1.x"),
    ],
)
def test_refusals(files, message, read):
    with pytest.raises(BadInput, match=message):
        read(files)


@pytest.mark.parametrize(
    ("constraint", "specifiers"),
    [
        ("^1.2.3", ">=1.2.3,<2"),
        ("^0.2.3", ">=0.2.3,<0.3"),
        ("^0.0.3", ">=0.0.3,<0.0.4"),
        ("^0.0", ">=0.0,<0.1"),
        ("^0", ">=0,<1"),
        ("^2.1.0.post1", ">=2.1.0.post1,<3"),
        ("~1.2.3", ">=1.2.3,<1.3"),
        ("~1", ">=1,<2"),
        ("~=1.2", "~=1.2"),
        ("1.2.*", "==1.2.*"),
        (">= 1.2 < 1.5, != 1.3", ">=1.2,<1.5,!=1.3"),
        ("*", ""),
        ("^1 || ^2", ""),
    ],
)
def test_poetry_constraints(constraint, specifiers):
    assert to_specifiers(constraint) == specifiers


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("=v1.2.3", ("a", "1.2.3", "registry", "=v1.2.3")),
        ("latest", ("a", None, "registry", "")),
        ("npm:^1", ("a", None, "registry", "^1")),
        ("npm:@s/b", ("@s/b", None, "registry", "")),
        ("npm:@s/b@1.0.0", ("@s/b", "1.0.0", "registry", "1.0.0")),
        ("user/repo#v1", ("a", None, "git", "")),
        ("git@git.example.test:a/b.git", ("a", None, "git", "")),
        ("../b", ("a", None, "path", "")),
        ("packs/b.tgz", ("a", None, "path", "")),
        ("workspace:^", ("a", None, "workspace", "")),
        ("https://files.example.test/a.tgz", ("a", None, "url", "")),
    ],
)
def test_npm_specifiers(spec, expected):
    pin, allowed = parse("a", spec)
    assert (pin.name, pin.version, pin.source, allowed) == expected
