"""Which modules a project imports, and which words stand in the files that import them.

This only ranks facts, so it is a fast scan and not a parse: a wrong guess costs a line's place.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from unstale.base.text import words
from unstale.ecosystems.imports import import_root, is_within
from unstale.ecosystems.package import Ecosystem
from unstale.project.walk import walk
from unstale.syntax.skim import likely_modules

MAX_SOURCE_BYTES = 2**20

_SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte", ".astro", ".css")


class Use(Struct):
    """How a project uses one package."""

    files: int = 0
    modules: set[str] = set()
    words: set[bytes] = set()

    def mentions(self, word: str) -> bool:
        return word.encode() in self.words

    def reaches(self, module: str) -> bool:
        """By its own name, or through its parent's, as in `from PIL import Image`."""
        parent, _, name = module.rpartition(".")
        return module in self.modules or (parent in self.modules and self.mentions(name))

    def imports_within(self, module: str) -> bool:
        return any(is_within(name, module) for name in self.modules)


class Usage(Struct, frozen=True):
    by_root: dict[tuple[Ecosystem, str], Use] = {}
    """By the first part of the imported name: `zod`, `@prisma/client`, `numpy`."""

    def of(self, ecosystem: Ecosystem, roots: Iterable[str]) -> Use:
        uses = [use for root in set(roots) if (use := self.by_root.get((ecosystem, root)))]
        modules, words = (
            set().union(*(use.modules for use in uses)),
            set().union(*(use.words for use in uses)),
        )
        return Use(sum(use.files for use in uses), modules, words)


def scan_usage(root: Path, exclude: Sequence[str] = ()) -> Usage:
    found: dict[tuple[Ecosystem, str], Use] = defaultdict(Use)
    for name in walk(root, exclude):
        ecosystem: Ecosystem = "pypi" if name.endswith(".py") else "npm"
        if ecosystem == "npm" and not name.endswith(_SCRIPTS):
            continue
        with suppress(OSError):
            if (path := root / name).is_file() and path.stat().st_size <= MAX_SOURCE_BYTES:
                source = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
                modules = likely_modules(source.decode(errors="replace"), ecosystem == "pypi")
                used = words(source) if modules else set()
                for top in {import_root(ecosystem, module) for module in modules}:
                    found[ecosystem, top].files += 1
                    found[ecosystem, top].words |= used
                for module in modules:
                    found[ecosystem, import_root(ecosystem, module)].modules.add(module)
    return Usage(dict(found))
