"""`command:CMD`: any agent's command line, with the prompt on stdin and the answer on stdout."""

import re
import shlex
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from unstale.base.text import one_line, plain
from unstale.lab.subjects.secrets import hide, secrets
from unstale.lab.subjects.subject import MAX_ANSWER_CHARACTERS, Answer, ProviderError

_PATH = re.compile(r"""(?<!\S)(?:(["'])(?![-/])([\w./@+ -]+)\1|(?![-/])([\w./@+-]+))(?!\S)""")
_PASSING = re.compile(r"(?i)\b(?:429|5\d\d)\b|rate.?limit|overloaded|too many requests|timed? ?out|try again")


class CommandSubject:
    """It runs in an empty folder: in the user's, an agent would read AGENTS.md and the tasks' checks.

    So that `python my/agent.py` still works, words that name a file here are made absolute. It has a
    session of its own, so that Ctrl-C cannot make it end early with half an answer.
    """

    def __init__(self, command: str, timeout: float) -> None:
        self._command, self._timeout = _PATH.sub(_absolute, command), timeout
        self._running: set[subprocess.Popen[bytes]] = set()

    def ask(self, key: str, prompt: str) -> Answer:
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as err,
            subprocess.Popen(
                self._command,
                shell=True,
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                start_new_session=True,
            ) as process,
        ):
            self._running.add(process)
            try:
                process.communicate(prompt.encode(), self._timeout)
            except subprocess.TimeoutExpired:
                _kill(process)
                raise ProviderError(f"the command gave no answer in {self._timeout:g} s", True) from None
            finally:
                self._running.discard(process)
            out.seek(0)
            err.seek(0)
            text, said = (f.read(8 * MAX_ANSWER_CHARACTERS).decode(errors="replace") for f in (out, err))
        if process.returncode:
            reason = one_line(hide(said.strip() or text, secrets(self._command))[-300:])
            message = f"the command exited with {process.returncode}: {reason or 'it said nothing'}"
            raise ProviderError(message, bool(_PASSING.search(reason)))
        return Answer(text=plain(text) if "\x1b[" in text else text)

    def close(self) -> None:
        for process in [*self._running]:
            _kill(process)


def _absolute(word: re.Match[str]) -> str:
    """A word with no dot or slash is more likely a subcommand."""
    name = word[2] or word[3]
    with suppress(OSError):
        if {".", "/"} & set(name) and Path(name).is_file():
            return shlex.quote(str(Path(name).absolute()))
    return word[0]


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with suppress(psutil.Error):
        for member in [*psutil.Process(process.pid).children(recursive=True), psutil.Process(process.pid)]:
            with suppress(psutil.Error):
                member.kill()
