"""Damaged input to the parsers that are this project's own: a result or a clear error, and nothing else."""

import json
import os
import random
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from unstale.advise import markers
from unstale.advise.block import BEGIN, END
from unstale.base import jsonc
from unstale.base.errors import BadInput
from unstale.check.clues import clues, frames
from unstale.lab import form
from unstale.project.read import read_project
from unstale.syntax.notebook import notebook_source

ROUNDS = int(os.environ.get("UNSTALE_TEST_FUZZ", "40"))
SAMPLES = Path(__file__).parent / "project" / "samples"
SPLINTERS = [
    *"\"'`{}[](),:;@#\\/=*-<>.%+~^|$!? \t\r\n\0\x0c\x85\u2028\ufeffé²٣",
    *(
        "",
        "null",
        "true",
        "0",
        "1e999",
        "9" * 5000,
        "[]",
        "{}",
        '""',
        "//",
        "/*",
        "```",
        "\\ud800",
        "\\u0000",
    ),
    *("npm:", "workspace:", "patch:", "git+", "file:", "://[", "${X}", "-r ", "-e ", "../", "\\\n"),
]
NOTEBOOK = {
    "cells": [
        {"cell_type": "code", "source": ["%time x = 1\n", "!ls\n", "import a"], "outputs": [{"text": "]"}]},
        {"cell_type": "markdown", "source": "# A"},
        {"cell_type": "code", "source": "%%bash\necho"},
    ],
    "metadata": {"kernelspec": {"language": "python"}},
}
ERRORS = """File "a.py", line 3
AttributeError: module 'numpy' has no attribute 'NaN'
at file:///a.mjs:12:3 TypeError: z.string(...).ip is not a function
Package subpath './v9' is not defined by "exports" in /p/node_modules/zod/package.json"""
ANSWER = "<think>a</think>\nmodel: m\n**Cutoff:** June 2026\noutcome: passes\n```js\na\n```\n"


def damaged(text, seed):
    """Each has up to three of its tokens replaced, dropped or moved, or is cut short."""
    chance, tokens = random.Random(seed), re.findall(r'"[^"\n]{0,8}"|\w+|\W', text)
    for _ in range(ROUNDS):
        parts = list(tokens)
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(parts))
            end = start + chance.choice([0, 1, 1, 1, 2, 8, len(parts)])
            parts[start:end] = [chance.choice(SPLINTERS if chance.random() < 0.8 else tokens)]
        yield "".join(parts)


@pytest.mark.parametrize(
    ("sample", "name", "text"),
    [
        ("yarn-classic", "yarn.lock", None),
        ("yarn-classic", "package.json", None),
        ("yarn-berry", "yarn.lock", None),
        ("bun", "bun.lock", None),
        ("pip-compile", "requirements.txt", None),
        (
            "pip-freeze",
            "requirements.txt",
            "-i https://a.example.test\n-e git+https://a/b#egg=c\nd[e]>=1 \\\n;os_name=='a'",
        ),
        (
            "npm-3",
            ".npmrc",
            'registry=https://me:a@a.example.test/\n@a:registry = "https://b.example.test"\n',
        ),
    ],
)
def test_project_files(sample, name, text, tmp_path):
    root = shutil.copytree(SAMPLES / sample, tmp_path / "project")
    for content in damaged(text or (root / name).read_text(), name):
        (root / name).write_bytes(content.encode())
        try:
            read_project(root)
        except BadInput as error:
            assert str(root) in str(error) and len(str(error)) < 1500, content


def test_json_with_comments():
    for text in damaged('{\n // a\n "a": ["//", "\\"", 1,], /* b */ "c": {"d": null,},\n}', 1):
        assert len(jsonc.strict(text)) == len(text)
        with suppress(BadInput):
            assert isinstance(jsonc.read_object(text, Path("a.json")), dict)


def test_markers():
    block, path = f"{BEGIN}\nnew\n{END}\n", Path("AGENTS.md")
    for text in damaged(f"# A\n```\n{BEGIN}\n```\nMine\n\n{BEGIN}\nold\n{END}\n~~~\nMore\n~~~\n", 2):
        with suppress(BadInput):
            written = markers.with_block(text.encode(), block, path)
            assert markers.read_block(written, path) == block, text
            assert markers.with_block(written, block, path) == written, text


def test_notebooks():
    for text in damaged(json.dumps(NOTEBOOK, indent=1), 3):
        with suppress(BadInput):
            code, lines = notebook_source(text)
            assert code.count("\n") <= len(lines), text


def test_error_messages():
    for text in damaged(ERRORS, 4):
        assert all((clue.name or "") in text for clue in clues(text))
        assert all(path in text for path, _ in frames(text))


def test_answers():
    for text in damaged(ANSWER, 5):
        said = form.spoken(text)
        assert re.fullmatch(r"(\d{4}-\d\d)?", form.voice(said).cutoff or "")
        assert form.choice(said, "outcome", "passes", "fails") in ("passes", None)
        assert all(line in said for line in (form.code_for("a.js", said) or "").split())
