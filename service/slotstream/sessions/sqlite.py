"""The embedded store. Its calls block for microseconds and never suspend, so they need no event loop."""

import sqlite3
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from slotstream.errors import StoreStalled, StoreUnavailable
from slotstream.sessions.store import VERSION_SIZE, Write

_SET_UP = """
PRAGMA journal_mode = WAL;
-- A commit reaches the operating system before it is answered, so only a power cut can lose it.
PRAGMA synchronous = NORMAL;
PRAGMA wal_autocheckpoint = 4096;
CREATE TABLE IF NOT EXISTS sessions (key TEXT PRIMARY KEY, expires REAL NOT NULL, data BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS sessions_by_expiry ON sessions (expires);
"""
_READ = "SELECT CAST(data AS BLOB) FROM sessions WHERE key = ? AND expires > ?"
_VERSION = f"SELECT substr(CAST(data AS BLOB), 1, {VERSION_SIZE}) FROM sessions WHERE key = ? AND expires > ?"
_PUT = """
INSERT INTO sessions VALUES (?, ?, ?)
ON CONFLICT (key) DO UPDATE SET expires = excluded.expires, data = excluded.data
"""
_DELETE = "DELETE FROM sessions WHERE key = ?"
_SWEEP = "DELETE FROM sessions WHERE rowid IN (SELECT rowid FROM sessions WHERE expires <= ? LIMIT ?)"


class SqliteStore:
    name = "sqlite"

    def __init__(self, folder: Path | None, timeout: float = 1.0) -> None:
        """Without a folder, sessions live in memory. Several processes may share one folder."""
        self._lock = threading.Lock()
        path = folder / "sessions.db" if folder else ":memory:"
        try:
            if folder:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                (folder / "sessions.db").touch(mode=0o600)
            self._db = sqlite3.connect(path, timeout, isolation_level=None, check_same_thread=False)
            self._set_up()
        except (OSError, sqlite3.Error) as error:
            raise StoreUnavailable(f"Cannot open the session store {path}: {error}") from None

    def _set_up(self) -> None:
        # When workers start together, SQLite refuses all but one's switch to WAL without waiting.
        for attempts_left in reversed(range(50)):
            try:
                self._db.executescript(_SET_UP)
                return
            except sqlite3.OperationalError as error:
                if not (_is_busy(error) and attempts_left):
                    raise
                time.sleep(0.02)

    async def read(self, keys: Sequence[str]) -> Sequence[bytes | StoreUnavailable | None]:
        now = time.time()
        try:
            with self._lock:
                return [self._select(_READ, key, now) for key in keys]
        except sqlite3.Error as error:
            return [_unavailable(error)] * len(keys)

    async def commit(self, writes: Sequence[Write]) -> Sequence[bool | StoreUnavailable]:
        try:
            return self._commit(writes)
        except sqlite3.Error as error:
            return [_unavailable(error)] * len(writes)

    async def check(self) -> None:
        try:
            with self._lock:
                self._db.execute(_PUT, ("ready", time.time(), b""))
                self._db.execute(_SWEEP, (time.time(), 256))
        except sqlite3.Error as error:
            raise _unavailable(error) from None

    async def close(self) -> None:
        with self._lock:
            self._db.close()

    def _commit(self, writes: Sequence[Write]) -> list[bool]:
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            now = time.time()
            # Sweeping faster than sessions can be made needs no timer, and never makes one commit slow.
            self._db.execute(_SWEEP, (now, 2 * len(writes)))
            return [self._write(write, now) for write in writes]

    def _write(self, write: Write, now: float) -> bool:
        if (self._select(_VERSION, write.key, now) or b"") != write.expected:
            return False
        if write.data:
            self._db.execute(_PUT, (write.key, now + write.ttl, write.data))
        else:
            self._db.execute(_DELETE, (write.key,))
        return True

    def _select(self, query: str, key: str, now: float) -> bytes | None:
        row = self._db.execute(query, (key, now)).fetchone()
        return row[0] if row else None


def _unavailable(error: sqlite3.Error) -> StoreUnavailable:
    kind = StoreStalled if _is_busy(error) else StoreUnavailable
    return kind(f"The embedded session store failed: {error}.")


def _is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
