"""Small results kept by content key, in one SQLite file that several processes share.

All of it can be worked out again, so no command fails for its sake: a damaged file is begun anew,
and one that cannot be written is only read.
"""

import sqlite3
import threading
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

_OF_THE_MACHINE = ("BUSY", "LOCKED", "READONLY", "IOERR", "FULL", "CANTOPEN", "PERM", "PROTOCOL")


class Memo:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "memo.sqlite"
        self.fault: str | None = None
        """Why results are not being kept, once that has shown."""
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str, shape: type[T], max_age: float = float("inf")) -> T | None:
        row = self._execute("SELECT stored, value FROM memo WHERE key = ?", key)
        with suppress(zlib.error, msgspec.DecodeError, TypeError):
            if row and time.time() - row[0] <= max_age:
                return msgspec.msgpack.decode(zlib.decompress(row[1]), type=shape)
        return None

    def put(self, key: str, value: object, compress: bool = True) -> None:
        """Left uncompressed, a large value is read several times faster. Its checksum is still kept."""
        packed = zlib.compress(msgspec.msgpack.encode(value), int(compress))
        self._execute("INSERT OR REPLACE INTO memo VALUES (?, ?, ?)", key, time.time(), packed)

    def size(self) -> int:
        with suppress(OSError):
            return self.path.stat().st_size
        return 0

    def shrink(self, limit: int) -> None:
        """Drop the oldest results until what is left is at most half of `limit`."""
        self._execute(
            "DELETE FROM memo WHERE key IN (SELECT key FROM (SELECT key, "
            "SUM(length(value) + 100) OVER (ORDER BY stored DESC) AS kept FROM memo) WHERE kept > ?)",
            limit // 2,
        )
        self._execute("VACUUM")
        self._execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def files(self) -> list[Path]:
        """The logs come first: one that outlived its database could be replayed into the next."""
        return sorted(self.path.parent.glob(f"{self.path.name}*"), reverse=True)

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _execute(self, statement: str, *values: object) -> Any:
        """The first row, or None if there is none or the file cannot be used."""
        with self._lock:
            for may_renew in (True, False):
                try:
                    return (self._connection or self._connect()).execute(statement, values).fetchone()
                except (sqlite3.Error, OSError, UnicodeDecodeError, MemoryError) as error:
                    if not (may_renew and _is_damage(error)):
                        self.fault = str(error)
                        break
                    self._disconnect()
                    with suppress(OSError):
                        for path in self.files():
                            path.unlink(missing_ok=True)
        return None

    def _connect(self) -> sqlite3.Connection:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            connection = self._open("rwc")
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                from filelock import FileLock

                # SQLite does not wait for a busy database while it changes the journal mode.
                with FileLock(self.path.with_suffix(".lock")):
                    connection.execute("PRAGMA journal_mode = WAL")
                    connection.execute(
                        "CREATE TABLE IF NOT EXISTS memo (key TEXT PRIMARY KEY, stored, value)"
                    )
            connection.execute("PRAGMA synchronous = NORMAL")
            return connection
        except (sqlite3.Error, OSError) as error:
            if _is_damage(error):
                raise
            self._disconnect()
            # Even a reader makes files beside the database, unless it is told that nobody writes.
            return self._open("ro&immutable=1")

    def _open(self, mode: str) -> sqlite3.Connection:
        escaped = self.path.as_posix().replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        self._connection = sqlite3.connect(
            f"file:{escaped}?mode={mode}", timeout=60, isolation_level=None, check_same_thread=False, uri=True
        )
        return self._connection

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


def _is_damage(error: Exception) -> bool:
    name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
    return not isinstance(error, OSError) and not name.startswith(_OF_THE_MACHINE)
