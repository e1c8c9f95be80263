"""Sessions at rest: the stored record, and the stores that hold it."""

from pathlib import Path

from slotstream.sessions.sqlite import SqliteStore
from slotstream.sessions.store import Store


def open_store(redis_url: str | None, data_dir: Path | None, timeout: float = 1.0) -> Store:
    if redis_url is None:
        return SqliteStore(data_dir, timeout)
    # Imported here, since it is slow to load and the embedded store does without it.
    from slotstream.sessions.redis import RedisStore

    return RedisStore(redis_url, timeout)
