"""Which of a JavaScript project's bare imports are its own files, though they start with a package's name.

Only the keys of a tsconfig's `paths` and its `baseUrl` are needed, so it is searched and not parsed.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from unstale.base.files import read_bytes
from unstale.project.walk import listing

_CONFIG = re.compile(r"[tj]sconfig.*\.json")
_COMMENT = r"(?m)^\s*//.*|(?<!\S)/\*(?s:.*?)\*/"
_BASE = r'"baseUrl"\s*:\s*"([^"]*)"'
_PATHS = r'"paths"\s*:\s*\{([^}]*)'
_ENTRY = r'"([^"]+)"\s*:\s*\[\s*"([^"]+)"'
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".vue")
_ENDINGS = ("", *_SUFFIXES, *(f"/index{suffix}" for suffix in _SUFFIXES))


class Aliases:
    def __init__(self, folders: Sequence[Path]) -> None:
        """`folders` run from the importing file's up to the top of its project."""
        self._likely = [base for folder in folders for base in (folder, folder / "src")]
        self._bases: list[Path] = []
        self._patterns: list[str] = []
        for folder, text in _configs(folders):
            base = folder / (found[1] if (found := re.search(_BASE, text)) else ".")
            self._bases += [base] * bool(found)
            for pattern, target in re.findall(_ENTRY, "".join(re.findall(_PATHS, text))):
                if pattern == "*":
                    self._bases.append(base / target.removesuffix("*"))
                elif "node_modules" not in target:
                    self._patterns.append(pattern)

    def is_own(self, module: str, root: str) -> bool:
        """A bundler may have roots of its own, so `redux/store` is the project's if such a file is near."""
        bases = self._bases if module == root else [*self._bases, *self._likely]
        if any(fnmatchcase(module, pattern) for pattern in self._patterns):
            return True
        with suppress(OSError, ValueError):
            near = [base for base in bases if module == root or (base / root).is_dir()]
            return any(Path(f"{base}/{module}{end}").is_file() for base in near for end in _ENDINGS)
        return False


def _configs(folders: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    for folder in folders:
        for name, entry in listing(folder).items():
            if _CONFIG.fullmatch(name) and entry.is_file():
                yield folder, re.sub(_COMMENT, "", read_bytes(folder / name).decode(errors="replace"))
