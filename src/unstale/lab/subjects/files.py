"""`files:DIR`: writes each prompt to a file, and picks up the answer beside it on a later run."""

from pathlib import Path

from unstale.base.digest import digest
from unstale.base.files import read_text, write_atomically
from unstale.lab.subjects.subject import Answer, Waiting


class FilesSubject:
    def __init__(self, folder: str) -> None:
        self._folder = Path(folder).expanduser()

    def ask(self, key: str, prompt: str) -> Answer:
        """The names are opaque, so that whoever answers cannot see the arm or the task's fact."""
        name = digest(key, prompt)[:12]
        asked, answered = (self._folder / f"{name}.{part}.md" for part in ("prompt", "answer"))
        if answered.exists() and (text := read_text(answered)).strip():
            return Answer(text=text)
        if not asked.exists():
            write_atomically(asked, prompt.encode())
        raise Waiting(str(asked), str(answered))

    def close(self) -> None:
        pass
