"""The `runs/` folder: one folder a run, whose records are written once and carry a format."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeVar

from msgspec import Struct

from unstale.base.digest import digest
from unstale.base.errors import BadInput, Refused, Unfinished
from unstale.base.files import pretty_json, read_json, write_atomically
from unstale.base.places import cache_dir

T = TypeVar("T")

Kind = Literal["boundaries", "batteries", "benchmarks"]
FORMAT = 1
_ID = re.compile(r"[A-Za-z0-9][\w.+@-]{0,119}(?<!\.)", re.ASCII)


class _Versioned(Struct):
    format: int = FORMAT


class Run:
    def __init__(self, runs: Path, kind: Kind, run_id: str) -> None:
        if not _ID.fullmatch(run_id):
            raise BadInput(f"{run_id!r} cannot be a run's id. Use up to 120 letters, digits and . _ - + @.")
        self.id, self.runs, self.folder = run_id, runs, runs / kind / run_id

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def read(self, name: str, shape: type[T]) -> T:
        path = self.folder / name
        if (version := read_json(path, _Versioned).format) > FORMAT:
            raise BadInput(
                f"{path} has format {version}, from a later unstale than this one. Upgrade unstale."
            )
        return read_json(path, shape)

    def write(self, name: str, record: Struct) -> None:
        write_atomically(self.folder / name, pretty_json(record))

    def hash_of(self, name: str) -> str:
        """Of the record's content, so that neither line ends nor a later unstale change it."""
        return digest(read_json(self.folder / name, object))

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Two runners would ask, and pay for, each prompt twice."""
        from filelock import FileLock, Timeout

        lock = FileLock(cache_dir() / "runs" / f"{digest(str(self.folder.resolve()))}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise Unfinished(f"Another unstale is working on {self.id}. Wait for it to end.") from None
        try:
            yield
        finally:
            lock.release()

    def commit_of(self, name: str) -> str | None:
        """The commit that last wrote the record, if git has it as it now stands."""

        def git(*words: str) -> str:
            command = ["git", "-c", "core.fsmonitor=false", *words, "--", name]
            try:
                return subprocess.run(command, cwd=self.folder, capture_output=True, text=True).stdout.strip()
            except OSError:
                return ""

        is_changed = git("status", "--porcelain", "--ignored")
        return None if is_changed else git("log", "-1", "--format=%H") or None


class Seal(Struct, frozen=True, kw_only=True):
    """A registration as it stood when the first prompt was asked."""

    format: Literal[1] = 1
    time: str
    hash: str
    commit: str | None
    """None if git did not have it."""

    def refuse_if_broken(self, run: Run, name: str) -> None:
        if run.hash_of(name) != self.hash:
            raise Refused(
                f"{run.folder / name} has changed since its first prompt was asked. "
                "Restore it, or register a new run."
            )


def seal(run: Run, name: str) -> Seal:
    return Seal(time=now(), hash=run.hash_of(name), commit=run.commit_of(name))


def runs_of(runs: Path, kind: Kind, first_record: str) -> list[Run]:
    """In the order of their ids, whatever order the file system gives."""
    return [Run(runs, kind, path.parent.name) for path in sorted(runs.glob(f"{kind}/*/{first_record}"))]


def slug(text: str) -> str:
    return re.sub(r"[^\w.+@-]+", "-", text, flags=re.ASCII).strip("-.@+_")[:56].rstrip(".")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
