"""The chains that Python source gives, and those that it must not."""

import pytest
from syntax.notation import chains

IMPORTS = [
    ("import other, lib", "lib"),
    ("import lib.a as c\nc.x()", "lib.a lib.a.x()"),
    ("import lib.a.b\nlib.a.b.x\nlib.y\nlib.a.z", "lib.a.b lib.a.b.x lib.y lib.a.z"),
    ("import lib.a\nimport lib.b\nlib.b.x", "lib.a lib.b lib.b.x"),
    ("from lib import (a as b,  # why\n c)\nb.x", "lib.a lib.c lib.a.x"),
    ("from lib import *\nx.y", "lib"),
    ("from .lib import a\nfrom . import lib\nlib.x", ""),
    ("import lib\nfrom other import *\nlib.x", "lib"),
    ("from other import *\nimport lib\ndef f(): lib.x", "lib lib.x"),
    ("try:\n import lib\nexcept ImportError:\n lib = None\nlib.x", "lib? lib?.x"),
    ("try:\n from lib import a\nexcept ImportError:\n from other import a\na.x", "lib?.a?"),
    ("with suppress(ImportError):\n import lib", "lib?"),
    ("if V.__version__ > '2':\n pass\nelse:\n import lib", "lib?"),
    ("def f():\n if PYDANTIC_V2:\n  return\n import lib", "lib?"),
    ("if sys.version_info < (3, 9):\n raise SystemExit\nimport lib", "lib"),
    ("if not NEW_API:\n from lib import a\nelse:\n import lib", "lib?.a lib?"),
    ("if TYPE_CHECKING:\n import lib\nx: lib.A", "lib lib.A"),
]

FOLLOWED = [
    ("a = lib.A()\nb = a\nb.x", "lib.A().x"),
    ("a = b = (lib.A())\na.x\nb.y", "lib.A().x lib.A().y"),
    ("a = lib.A()\na = a.b()\na.c", "lib.A().b().c"),
    ("a = lib.A()\na = a.b()\ndef f(): a.c", "lib.A().b().c"),
    ("a = 1\nif c:\n a = lib.A()\n a.x", "lib.A().x"),
    ("if c:\n a = lib.A(1)\nelse:\n a = lib.A(2)\na.x", "lib.A() lib.A().x"),
    ("if (a := lib.A()): a.x", "lib.A().x"),
    ("async def f():\n (await lib.a()).x", "lib.a()~.x"),
    ("async def f():\n r = await lib.a().b()\n r.x", "lib.a().b()~.x"),
    ("with lib.A() as a:\n a.x", "lib.A():.x"),
    ("@lib.a\n@lib.b(1)\ndef f(): ...", "lib.a lib.b()"),
    ("f'{lib.a}'", "lib.a"),
    ("[*lib.a()]", "lib.a()>unpacked"),
    ("for x in lib.a(): x.y\nb, c = lib.d()\nb.x", "lib.a()>unpacked lib.d()>unpacked"),
    ("def f(a: lib.A, b: Optional[lib.B] = None): a.x, b.y", "lib.A:.x lib.B:.y"),
    ("def f(a: lib.A[int] | None, b: Annotated[lib.B, 1]): a.x, b.y", "lib.A>unpacked lib.A:.x lib.B:.y"),
    ("def f(a: 'lib.A | None', b: Optional['lib.B']): a.x, b.y", "lib.A:.x lib.B:.y"),
    ("a: lib.A = make()\na.x", "lib.A:.x"),
    ("a = cast(lib.A, b)\na.x\ncast('lib.B', b).y", "lib.A:.x lib.B:.y"),
    ("def f() -> lib.A: ...\nf().x", "lib.A:.x"),
    ("async def f() -> lib.A: ...\nasync def g(): f().no, (await f()).x", "lib.A:.x"),
    ("class C:\n def __init__(self): self.a = lib.A()\n def f(self): self.a.x", "lib.A().x"),
    ("class C:\n a: lib.A\n def f(self): self.a.x\nC().a.y", "lib.A:.x lib.A:.y"),
    ("class C:\n def __init__(self, a: lib.A): self.a = a\n def f(self): self.a.x", "lib.A:.x"),
    ("class C:\n @property\n def a(self) -> lib.A: ...\n def f(self): self.a.x", "lib.A:.x"),
    (
        "class C(lib.A):\n b: int\n def f(self): self.x, self.b, self.f\nC.y\nC().z",
        "lib.A:.x lib.A:.y lib.A:.z",
    ),
    ("class C(lib.A, Generic[T]): ...\nclass D(C): ...\ndef f(d: D): d.x", "lib.A:.x"),
    ("class C:\n lib = 1\n def f(self): lib.x", "lib.x"),
    ("class C:\n lib = lib.x", "lib.x"),
    ("def f(lib=lib.x): lib.y", "lib.x"),
    ("[lib.y for lib in lib.x]\nlib.z", "lib.x>unpacked lib.z"),
    ("def f():\n global a\n a = lib.A()\ndef g(): a.x", "lib.A().x"),
    ("f(lib=1)\nother.lib.x\nlib.y", "lib.y"),
]

SILENT = [
    ("def f(lib): lib.x", ""),
    ("def f(*lib: int): lib.x\nlambda lib: lib.x", ""),
    ("def f():\n lib.x\n lib = 1", ""),
    ("def f():\n for a, (b, lib) in c: lib.x", ""),
    ("def f():\n try: g()\n except E as lib: lib.x", ""),
    ("def f():\n with a as (b, lib): lib.x", ""),
    ("def f():\n match a:\n  case [lib]: lib.x", ""),
    ("def f():\n match a:\n  case B() as lib: lib.x", ""),
    ("def f():\n import other as lib\n lib.x", ""),
    ("def f():\n def lib(): ...\n def g(): lib.x", ""),
    ("def f():\n global lib\n lib = 1\nlib.x", ""),
    ("class C:\n lib = {}\n b = [k for k in lib.keys()]", ""),
    ("type lib = int\nlib.x", ""),
    ("def f():\n a = lib.A()\n def g():\n  nonlocal a\n  a = 1\n a.x", "lib.A()"),
    ("a = lib.A()\nif c: a = 1\na.x", "lib.A()"),
    ("a = lib.A()\nwhile c:\n a.x\n a = 1", "lib.A()"),
    ("a = lib.A()\ndef f(): a.x\na = 1", "lib.A()"),
    ("a = lib.A()\na += 1\na.x", "lib.A()"),
    ("def f(a=lib.A()): a.x", "lib.A()"),
    ("def f(a: list[lib.A], b: lib.B | int, *c: lib.C): a.x, b.x, c.x", "lib.A lib.B lib.C"),
    ("a: Any = lib.A()\na.x", "lib.A()"),
    ("@contextmanager\ndef f() -> lib.A: ...\nf().x", "lib.A"),
    ("def f(a: lib.A):\n if isinstance(a, B): a.x", "lib.A"),
    ("def f(a: lib.A): return a.x if isinstance(a, B) else 1", "lib.A"),
    ("def ok(v) -> TypeGuard[B]: ...\na = lib.A()\nif ok(a.b): a.b.x", "lib.A().b lib.A().b"),
    ("lib.x\nlib.x = 1", ""),
    ("setattr(lib, 'x', 1)\nlib.x()\nlib.y", "lib.y"),
    ("mock.patch('lib.x', create=True)\nlib.x", ""),
    ("lib.A.x = 1\nlib.make().x", "lib.A lib.make()"),
    ("a = lib.A()\nsetattr(a, name, 1)\na.x", "lib.A()"),
    ("del lib.x", ""),
    ("class C(lib.A, Mixin):\n def f(self): self.x", "lib.A"),
    ("class C(lib.A):\n def __getattr__(self, n): ...\nC().x", "lib.A"),
    ("class C(lib.A):\n @staticmethod\n def f(self): self.x", "lib.A"),
    (
        "class C:\n a = lib.Column()\n b: lib.Mapped[int]\n def f(self): self.a.x, self.b.x",
        "lib.Column() lib.Mapped>unpacked",
    ),
    ("class C:\n def f(self): self.a = lib.A()\n def g(self): self.a = 1; self.a.x", "lib.A()"),
    ("def f(lib, :\n    lib.x\n", ""),
]

GUARDED = [
    ("if lib.__version__ > '2': lib.a()\nelse: lib.b", "lib.__version__? lib.a?()? lib.b?"),
    ("if c: lib.a\nelif is_x_available(): lib.b\nelse: lib.c", "lib.a lib.b? lib.c?"),
    ("lib.a if hasattr(lib, 'a') else lib.b", "lib.a? lib.b?"),
    ("hasattr(lib, 'a') and lib.a", "lib.a?"),
    ("new = hasattr(lib, 'a')\nif new: lib.a", "lib.a?"),
    ("try: lib.a()\nexcept (TypeError, E): lib.b()\nexcept E: lib.c()", "lib.a?()? lib.b?()? lib.c()"),
    ("try: lib.a()\nexcept Exception: pass", "lib.a()"),
    ("try: a = lib.a\nexcept: pass", "lib.a?"),
    ("with pytest.raises(E) as e: lib.a\nlib.b", "lib.a? lib.b"),
    ("self.assertRaises(E, lambda: lib.a)", "lib.a?"),
    ("@pytest.mark.skipif(VERSION < 2)\ndef f(): lib.a", "lib.a?"),
    ("if 'a' in conversion: lib.a", "lib.a"),
]


@pytest.mark.parametrize(("source", "expected"), IMPORTS)
def test_imports(source, expected):
    assert sorted(chains("a.py", source).split()) == sorted(expected.split())


@pytest.mark.parametrize(("source", "expected"), FOLLOWED + SILENT + GUARDED)
def test_uses(source, expected):
    assert sorted(chains("a.py", f"import lib\n{source}\n").split()) == sorted(["lib", *expected.split()])
