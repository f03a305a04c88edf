"""An append-only file of JSON lines. A kill can tear only the last line, which then never happened."""

import os
import threading
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from unstale.base.errors import BadInput

T = TypeVar("T")

MAX_BYTES = 2**30


class Journal(Generic[T]):
    def __init__(self, path: Path, shape: type[T]) -> None:
        self._path, self._lock = path, threading.Lock()
        self.entries: list[T] = []
        self._whole = 0
        self._lacks_line_end = False
        if path.exists():
            self._read(msgspec.json.Decoder(shape))

    def add(self, entry: T) -> None:
        """On disk when this returns."""
        line = msgspec.json.encode(entry, order="deterministic") + b"\n"
        with self._lock:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.truncate(self._whole)
                written = file.write(b"\n" * self._lacks_line_end + line)
                file.flush()
                os.fsync(file.fileno())
            self._whole, self._lacks_line_end = self._whole + written, False
            self.entries.append(entry)

    def _read(self, decoder: "msgspec.json.Decoder[T]") -> None:
        if self._path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{self._path} is larger than the limit of {MAX_BYTES // 2**20:,} MB.")
        with self._path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    if text := line.removeprefix(b"\xef\xbb\xbf").strip():
                        self.entries.append(decoder.decode(text))
                except (msgspec.DecodeError, UnicodeDecodeError) as error:
                    if not line.endswith(b"\n"):
                        return
                    raise BadInput(
                        f"{self._path}:{number} cannot be read: {error}. Restore the file."
                    ) from None
                self._whole, self._lacks_line_end = self._whole + len(line), not line.endswith(b"\n")
