"""The chains that JavaScript, TypeScript and JSX give, and those that they must not."""

import pytest
from syntax.notation import chains

IMPORTS = [
    ("import d, { a as b, type C } from 'lib'; d.x; b.y", "lib.default lib.a lib.C lib.default.x lib.a.y"),
    ("import 'lib/a'; import './lib'; import x from 'other'; x.y", "lib/a"),
    ("export { a, b as c } from 'lib'; export * from 'lib/d'; a.x", "lib.a lib.b lib/d"),
    ("import a = require('lib'); a.x", "lib lib.x"),
    (
        "const { a, b: { c }, d = 1, e: f = 2, ...r } = require('lib'); a.x; d.x; r.x",
        "lib lib.a.x lib.b.c lib.d? lib.e?",
    ),
    ("const { a } = await import('lib'); a()", "lib lib.a()"),
    ("import('lib').then(f); import(`lib/${a}`)", "lib"),
    ("import('lib').then(f).catch(g)", "lib?"),
    ("type A = import('lib').B", "lib lib.B"),
    ("function f(require) { require('lib').x }", ""),
    ("const require = createRequire(u); require('lib').x", "lib lib.x"),
    ("let a; try { a = require('lib') } catch {} a.x", "lib? lib?.x"),
    ("function f() { if (semver.lt(v, '2')) return; require('lib') }", "lib?"),
    ("// @ts-expect-error\nimport { a } from 'lib'", "lib?.a?"),
    ("import { a } from 'lib'; if (a) f({ a })", "lib.a lib.a>property"),
    ("import { a } from 'lib'; <a />", "lib.a"),
    ("import { A } from 'lib'; function f<A>(a: A) { a.x }", "lib.A"),
]

FOLLOWED = [
    ("const a = new lib.A; (a!)?.b().c", "lib.A().b().c"),
    ("let a = lib.a(); a = a.b(); a.c", "lib.a().b().c"),
    ("const r = await lib.a<T>(); r.x", "lib.a()~.x"),
    ("const { data } = await lib.a(); data.x", "lib.a()~.data.x"),
    ("lib.a`b`.c", "lib.a().c"),
    ("<lib.A b='1'>x</lib.A>", "lib.A()"),
    ("@lib.a() class C { @lib.b x }", "lib.a() lib.b"),
    ("let a: Map<string, lib.b.C>; type D = typeof lib.e", "lib.b.C lib.e"),
    ("function f(a: lib.A<T> | undefined, { b }: lib.B) { a.x }", "lib.A:.x lib.B:.b"),
    ("(a as lib.A).x; const b = c as unknown as lib.B; b.y", "lib.A:.x lib.B:.y"),
    ("let a: lib.A; a = f(); a.x", "lib.A:.x"),
    ("type A = lib.A; function f(a: A) { a.x }", "lib.A:.x"),
    ("const A = lib.a(); type A = B; A.x", "lib.a().x"),
    ("const f = async (): Promise<lib.A> => g(); f().then; (await f()).x", "lib.A:.x"),
    ("class C { #a = new lib.A(); f() { return () => this.#a.x } }", "lib.A().x"),
    ("class C { constructor(private a: lib.A, b: lib.B) {} f() { this.a.x; this.b.x } }", "lib.A:.x lib.B"),
    ("class C { constructor() { this.a = lib.a() } f() { this.a.x } }", "lib.a().x"),
    ("class C extends lib.A<T> { b() { this.b(); this.x } } new C().y", "lib.A:.x lib.A:.y"),
    ("{ const lib = 1 } lib.x", "lib.x"),
    (
        "[...lib.a()]; const [b] = lib.b(); for (c of lib.c()) c.x",
        "lib.a()>unpacked lib.b()>unpacked lib.c()>unpacked",
    ),
]

SILENT = [
    ("(lib => lib.x); ({ a: [lib] }) => lib.x; (...lib) => lib.x", ""),
    ("function f() { lib.x; { var lib } }", ""),
    ("function f() { lib.x; function lib() {} }", ""),
    ("try {} catch (lib) { lib.x } for (const lib of a) lib.x", ""),
    ("(function lib() { lib.x }); { class lib {} lib.x }", ""),
    ("namespace N { enum lib {} lib.x }", ""),
    ("let a = lib.a(); function f() { a = 1 } a.x", "lib.a()"),
    ("let a = lib.a(); c && (a = 1); a.x", "lib.a()"),
    ("let a = lib.a(); for (;;) { a.x; [a] = b }", "lib.a()"),
    ("function f(a: lib.A[], b: lib.B | C) { a.x; b.x }", "lib.A lib.B"),
    ("(lib as any).x; const a: any = lib.a(); a.x", "lib.a()"),
    ("const a = lib.a(); if (a instanceof B) a.x", "lib.a()"),
    ("const ok = (v): v is B => true, a = lib.a(); if (ok(a)) a.x", "lib.a()"),
    ("(lib as any).x = 1; lib.x; lib['y'] = 1; lib.y", "lib>unpacked"),
    ("lib.A.prototype.x = f; new lib.A().x", "lib.A.prototype lib.A()"),
    ("Object.assign(lib, { x }); lib.x; lib.y", "lib.y"),
    ("declare module 'lib' { interface A { x: 1 } } function f(a: lib.A) { a.x }", "lib.A"),
    ("class C extends lib.A { f() { return function () { this.x }, { g() { this.x } } } }", "lib.A"),
    ("function f() { lib.x(; }\nlib.y", "lib.y"),
]

GUARDED = [
    ("if (lib.a) lib.a(); else lib.b()", "lib.a? lib.a?() lib.b?()"),
    ("lib.a ?? lib.b; lib.c || d; lib.e?.()", "lib.a? lib.b? lib.c? lib.e?()"),
    ("const { a } = lib; if (a) a()", "lib.a?()"),
    ("vi.mock('lib', () => ({ sent: [] })); lib.sent", ""),
    ("const m = lib.a(); if (m.isIdle) f()", "lib.a().isIdle"),
    ("const m = lib.a(); m.isIdle ?? f()", "lib.a().isIdle?"),
    ("const m = lib.a(); if (m.isIdle) m.isIdle()", "lib.a().isIdle? lib.a().isIdle?()"),
    ("if (typeof lib.a === 'function') lib.b", "lib.a? lib.b?"),
    ("'a' in lib ? lib.a : lib.b", "lib.a? lib.b?"),
    ("if (lib.a.b) lib.c", "lib.a.b? lib.c"),
    ("if (typeof window !== 'undefined') lib.a", "lib.a"),
    ("try { lib.a() } catch {}", "lib.a()"),
    ("expect(() => lib.a).toThrow(); expect(() => lib.b).not.toThrow()", "lib.a? lib.b"),
    ("// @ts-ignore\nlib.a()\nlib.b()", "lib.a?()? lib.b()"),
]


@pytest.mark.parametrize(("source", "expected"), IMPORTS)
def test_imports(source, expected):
    assert sorted(chains("a.tsx", source).split()) == sorted(expected.split())


@pytest.mark.parametrize(("source", "expected"), FOLLOWED + SILENT + GUARDED)
def test_uses(source, expected):
    found = chains("a.tsx", f"import * as lib from 'lib';\n{source}\n")
    assert sorted(found.split()) == sorted(["lib", *expected.split()])


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.vue", "<template>a.no</template>\n<script setup lang='ts'>\nimport a from 'lib'\na.x\n</script>"),
        (
            "A.Svelte",
            "<!--\n<script>import 'lib/no'</script>\n-->\n<script>import a from 'lib'; a.x</script>",
        ),
        ("a.astro", "---\r\nimport a from 'lib'\r\na.x\r\n---\r\n<p>a.no</p>"),
        ("a.cts", "import a from 'lib'; (<any>b).no; a.x"),
    ],
)
def test_other_kinds_of_file(name, source):
    assert chains(name, source) == "lib.default lib.default.x"
