"""The manual against the product: its commands, its links, and the README's picture."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from unstale.cli.parser import build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NEEDS_NOTHING = (
    "changes zod",
    "changes npm:zod",
    "bench pool",
    "bench draw",
    "sync",
    "install",
    "completion",
    "check",
)


def commands():
    for page in PAGES:
        for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
            for words in re.findall(r"\bunstale ([^\n#&|>)]+)", block.replace("\\\n", "")):
                yield pytest.param(shlex.split(words), id=f"{page.name}: {words.strip()[:40]}")


@pytest.mark.parametrize("words", list(commands()))
def test_each_command_parses_and_those_that_need_nothing_run(words, unstale, lock):
    build_parser(words).parse_args(words)
    if " ".join(words).startswith(NEEDS_NOTHING) and "examples/shop" not in words:
        lock(zod="4.6.7")
        ran = unstale(*words, "--offline")
        assert ran.status == 0, ran.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text(encoding="utf-8")
    ] == []


def test_the_picture_shows_todays_output():
    drawn = runpy.run_path(str(ROOT / "docs/terminal.py"))["picture"]()
    assert drawn == (ROOT / "docs/terminal.svg").read_text(encoding="utf-8"), "Run: python docs/terminal.py"
