"""Runs three commands on a terminal, and draws what they print as terminal.svg, for the README."""

import os
import pty
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from html import escape
from itertools import groupby
from pathlib import Path

DOCS = Path(__file__).parent
STALE = """import * as z from "zod";

const Host = z.object({ address: z.string().ip() });
export const problems = (input: unknown) => Host.safeParse(input).error?.errors;
"""
COMMANDS = ("sync --since 2025-09-01", "check", "when zod iban")
COLOURS = {"31": "#ff7b72", "32": "#7ee787", "33": "#e3b341", "2": "#8b949e", "1": "#ffffff"}
COLUMNS, WIDTH, HEIGHT = 112, 7.8, 19


def printed(command: str, project: Path) -> str:
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    words = [sys.executable, "-m", "unstale", *command.split(), "--offline"]
    chunks = []
    with subprocess.Popen(words, cwd=project, env=env, stdout=theirs, stderr=subprocess.DEVNULL):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                chunks.append(chunk)
    os.close(ours)
    return b"".join(chunks).decode().replace("\r\n", "\n")


def rows(text: str) -> list[list[tuple[str, str]]]:
    """Each character with its colour, wrapped as a terminal wraps."""
    found, colour = [[]], ""
    for code, character in re.findall(r"\x1b\[(\d+)m|(.)", text.rstrip(), re.DOTALL):
        if code:
            colour = COLOURS.get(code, "")
            continue
        if character == "\n" or len(found[-1]) == COLUMNS:
            found.append([])
        found[-1] += [(character, colour)] * (character != "\n")
    return found


def picture() -> str:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        for name in ("package.json", "package-lock.json"):
            shutil.copy(DOCS.parent / "examples/shop" / name, project)
        (project / "host.ts").write_text(STALE)
        lines = rows(
            "\n".join(f"\x1b[32m$ \x1b[1munstale {c}\x1b[0m\n{printed(c, project)}" for c in COMMANDS)
        )
    texts = []
    for number, line in enumerate(lines, 1):
        spans = (
            (colour, escape("".join(c for c, _ in run)))
            for colour, run in groupby(line, lambda cell: cell[1])
        )
        body = "".join(f'<tspan fill="{colour}">{text}</tspan>' if colour else text for colour, text in spans)
        texts.append(f'<text x="16" y="{8 + number * HEIGHT}" xml:space="preserve">{body}</text>\n')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" '
        f'viewBox="0 0 {32 + COLUMNS * WIDTH:.0f} {26 + len(lines) * HEIGHT}" '
        'font-family="Menlo, Consolas, monospace" font-size="13" fill="#c9d1d9">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n{"".join(texts)}</svg>\n'
    )


if __name__ == "__main__":
    (DOCS / "terminal.svg").write_text(picture(), encoding="utf-8")
