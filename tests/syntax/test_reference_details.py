"""Places, forms and arguments, and files that are broken or extreme."""

import pytest
from syntax.notation import chains, read

from unstale.syntax.reference import Member
from unstale.syntax.references import references


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "\ufeff# é😀\nimport lib\nb = '😀'; lib.target\n"),
        ("a.py", "# é😀\nimport lib\ndef f(a: 'lib.target'): ...\n"),
        ("a.ts", "\ufeff// é😀\nimport * as lib from 'lib'\nb = '😀'; lib.target\n"),
        ("a.vue", "<p>é😀</p>\n<script>import * as lib from 'lib'\nb = '😀'; lib.target</script>"),
    ],
)
def test_places_index_the_source_as_given(name, source, newline):
    given = source.replace("\n", newline)
    reference = read(name, given)[-1]
    place = reference.steps[0].place
    assert given[reference.place.start : reference.place.end] == "lib"
    assert given[place.start : place.end] == "target"
    assert (place.line, place.column) == (3, source.split("\n")[2].index("target") + 1)


@pytest.mark.parametrize(
    ("name", "source", "forms", "sole"),
    [
        ("a.py", "from lib import a\na.b", ["import", "access"], True),
        ("a.py", "from lib import a as b, c as d", ["import-as"], False),
        ("a.py", "import lib.a as b", [], True),
        ("a.py", "import lib.a", [], False),
        ("a.js", "import { a as b } from 'lib'", ["import-as"], True),
        ("a.js", "import a, { b } from 'lib'; a.c", ["other", "access"], False),
        ("a.js", "export { a } from 'lib'", ["other"], True),
        ("a.js", "const { a } = require('lib')", ["other"], False),
        ("a.js", "import { A } from 'lib'; <A.B></A.B>", ["import", "other"], True),
    ],
)
def test_forms(name, source, forms, sole):
    reference = read(name, source)[-1]
    assert [step.form for step in reference.steps if isinstance(step, Member)] == forms
    assert reference.sole == sole


@pytest.mark.parametrize(
    ("name", "call", "arguments", "spread"),
    [
        ("a.py", "F(-1, 'b', k=None, j=f'{x}')", '0::-1 1::"b" :k:null :j:', False),
        ("a.py", "F(b'a', *b, c, k=True, **d)", "0:: :k:true", True),
        ("a.py", "F(a for a in b)", "0::", False),
        ("a.js", "F(1, { a: 'x', 'b-c': { no: 1 }, d, e() {} })", '0::1 1:: 1:a:"x" 1:b-c: 1:d: 1:e:', False),
        ("a.js", "F({ ...a, [b]: 1, c: 0x1 })", "0:: 0:c:", True),
        ("a.jsx", "<F a='x' b c={2} {...d} />", '0:: 0:a:"x" 0:b:true 0:c:2', True),
    ],
)
def test_arguments(name, call, arguments, spread):
    header = "from lib import F\n" if name == "a.py" else "import { F } from 'lib';\n"
    step = read(name, header + call)[-1].steps[-1]
    fields = [(each.position, each.keyword, each.literal) for each in step.arguments]
    assert " ".join(":".join("" if f is None else str(f) for f in each) for each in fields) == arguments
    assert step.spread == spread


@pytest.mark.parametrize(
    ("name", "source", "line"),
    [
        ("a.py", "", None),
        ("a.py", "a = 1\nb = = 2\n", 2),
        ("a.ts", "a;\nif (b) {\n  f(c;\n}\n", 3),
        ("a.py", "a = '\udc80'\ntype B[T] = list[T]\n", None),
        ("a.css", "a {", None),
        pytest.param("a.js", "\n" + "a.b();" * 6000, 2, id="minified"),
        pytest.param("a.js", f"a = '{'b' * 40_000}'", None, id="data"),
    ],
)
def test_broken_at(name, source, line):
    imports = "import lib; " if name == "a.py" else "import 'lib'; "
    assert references(name, imports + source, bool).broken_at == line


@pytest.mark.parametrize(("name", "header"), [("a.py", "import lib\n"), ("a.js", "lib = require('lib');\n")])
@pytest.mark.parametrize(
    ("body", "last"),
    [
        ("lib" + ".a" * 3000, "lib" + ".a" * 24),
        ("f(" * 2000 + "lib.a" + ")" * 2000, "lib.a"),
        ("(" * 2000 + "lib.a" + ")" * 2000 + ".b", "lib.a.b"),
        ("v0 = lib\n" + "".join(f"v{n + 1} = v{n}\n" for n in range(1500)) + "v1500.a", "lib.a"),
    ],
    ids=["chain", "calls", "parentheses", "aliases"],
)
def test_extreme_shapes(name, header, body, last):
    assert chains(name, header + body).split()[-1] == last


@pytest.mark.parametrize(
    ("name", "code", "ending"),
    [
        ("a.py", "lib.f()", "dropped"),
        ("a.py", "if lib.f(): pass", "tested"),
        ("a.py", "a = f'{lib.f()}'", "tested"),
        ("a.py", "run(lib.f())", "other"),
        ("a.ts", "lib.f();", "other"),
        ("a.ts", "if (!lib.f()) a();", "tested"),
        ("a.ts", "a = `${lib.f()}`;", "tested"),
        ("a.ts", "const a = lib.f(); if (a) b();", "other"),
        ("a.ts", "a = b ? lib.f() : c;", "other"),
    ],
)
def test_what_is_done_with_a_result(name, code, ending):
    head = "import lib\n" if name == "a.py" else "import * as lib from 'lib';\n"
    assert read(name, head + code)[-1].ending == ending


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.py", "import lib\nclass A(lib.B):\n  def f(self): return super().f(a=1)", "lib lib.B:.f()"),
        ("a.py", "import lib\nclass A(C, lib.B):\n  def f(self): return super().f(a=1)", "lib lib.B"),
        ("a.ts", "import { B } from 'lib'; class A extends B { f() { super.f(); } }", "lib.B lib.B:.f()"),
    ],
)
def test_super_reaches_the_only_base(name, source, expected):
    assert chains(name, source) == expected


def test_an_ampersand_in_jsx_text_parses():
    source = "import { A } from 'lib';\nconst a = <A>name & password, R&D &amp; {b && c}</A>;"
    parsed = references("a.tsx", source, bool)
    assert parsed.broken_at is None and chains("a.tsx", source) == "lib.A lib.A()"


@pytest.mark.parametrize("types", ["<Props>", "<{ a: number; $b?: () => void }>", "<{\n  a: Set<B>;\n}>"])
def test_type_arguments_on_a_tag_parse(types):
    source = f"import s from 'lib';\nconst A = s.div{types}`\n  top: ${{s.unit}};\n`;"
    assert references("a.tsx", source, bool).broken_at is None
    assert chains("a.tsx", source) == "lib.default lib.default.div() lib.default.unit"


@pytest.mark.parametrize(
    ("test", "expected"),
    [("sys.platform == 'win32'", "lib lib.a?"), ("IS_WINDOWS", "lib lib.a?"), ("windows", "lib lib.a")],
)
def test_a_platform_test_guards(test, expected):
    assert chains("a.py", f"import lib\nif {test}:\n    lib.a") == expected
