"""The skim decides whether a file is parsed at all, so it must see every form of import."""

import pytest

from unstale.syntax.skim import likely_modules


@pytest.mark.parametrize(
    "source",
    [
        "import os as a, lib.x as b",
        "import os, \\\r\n  lib.x",
        "x = 1; import lib.x",
        "if x: from lib.x import (\n a)",
        "from \\\n lib . x \\\n import*",
        "x = 1\r\timport lib.x  # why",
    ],
)
def test_python(source):
    assert likely_modules(source, True) - {"os"} == {"lib.x"}


@pytest.mark.parametrize(
    "source",
    [
        "import {\n a }\n from\n 'lib/x'",
        'import"lib/x"',
        "export * from /* why */ 'lib/x'",
        "await import(\n // chunk\n /* a: 'b' */ `lib/x`)",
        "import a = require ( 'lib/x' )",
    ],
)
def test_script(source):
    assert likely_modules(source, False) == {"lib/x"}


def test_relative_imports_are_left_out():
    assert likely_modules("from . import a\nfrom .b import c", True) == set()
    assert likely_modules("import a from './a'", False) == set()
