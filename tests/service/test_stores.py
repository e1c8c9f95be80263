"""The contract that every store keeps."""

import asyncio
import os
import sqlite3

import pytest

from slotstream.errors import InvalidSettings, StoreStalled, StoreUnavailable
from slotstream.sessions import open_store
from slotstream.sessions.store import VERSION_SIZE, Write

pytestmark = pytest.mark.anyio


@pytest.fixture(params=["sqlite", "redis_server", "cluster"])
def url(request):
    return None if request.param == "sqlite" else request.getfixturevalue(request.param).url


@pytest.fixture
async def store(url, tmp_path):
    opened = open_store(url, tmp_path, timeout=10)
    yield opened
    await opened.close()


def write(key, over=None, ttl=60):
    return Write(key, over.data[:VERSION_SIZE] if over else b"", os.urandom(200), ttl)


async def test_a_batch_reads_back_in_order(store, session):
    writes = [write(f"{session}{number}") for number in range(20)]
    assert await store.commit(writes) == [True] * 20
    assert await store.read([session] + [each.key for each in writes]) == [None] + [
        each.data for each in writes
    ]
    await store.check()


async def test_a_stale_write_fails_alone(store, session):
    first = write(session)
    second = write(session, over=first)
    await store.commit([first])
    await store.commit([second])
    assert await store.commit([write(session, over=first), write(f"{session}-other")]) == [False, True]
    assert await store.commit([write(session)]) == [False]
    assert await store.read([session]) == [second.data]


async def test_a_stale_write_cannot_enter_a_deleted_or_recreated_session(store, session):
    first = write(session)
    await store.commit([first])
    assert await store.commit([Write(session, first.data[:VERSION_SIZE], b"", 0)]) == [True]
    assert await store.read([session]) == [None]
    assert await store.commit([write(session, over=first)]) == [False]
    assert await store.commit([write(session)]) == [True]
    assert await store.commit([write(session, over=first)]) == [False]


async def test_one_of_many_rival_writes_wins(store, url, tmp_path, session):
    other = open_store(url, tmp_path, timeout=10)
    results = await asyncio.gather(*[each.commit([write(session)]) for each in [store, other] * 5])
    await other.close()
    assert sorted(won for [won] in results) == [False] * 9 + [True]


async def test_a_key_expires_unless_a_write_renews_it(store, session):
    brief, renewed = write(session, ttl=2), write(f"{session}-renewed", ttl=2)
    await store.commit([renewed, brief])
    later = write(renewed.key, over=renewed)
    await store.commit([later])
    await asyncio.sleep(2.1)
    assert await store.read([brief.key, renewed.key]) == [None, later.data]
    assert await store.commit([write(session, over=brief)]) == [False]
    assert await store.commit([write(session)]) == [True]


async def test_sqlite_sweeps_expired_rows_and_keeps_its_file_private(tmp_path):
    store = open_store(None, tmp_path)
    await store.commit([write(str(number), ttl=0) for number in range(10)])
    await store.commit([write(f"live{number}") for number in range(5)])
    file = tmp_path / "sessions.db"
    assert sqlite3.connect(file).execute("SELECT count(*) FROM sessions").fetchone() == (5,)
    assert file.stat().st_mode & 0o077 == 0


async def test_a_locked_sqlite_file_is_a_passing_fault(tmp_path):
    store = open_store(None, tmp_path, timeout=0.05)
    rival = sqlite3.connect(tmp_path / "sessions.db")
    rival.execute("BEGIN IMMEDIATE")
    [result] = await store.commit([write("a")])
    assert isinstance(result, StoreStalled)
    with pytest.raises(StoreUnavailable, match="locked"):
        await store.check()
    rival.rollback()
    assert await store.commit([write("a")]) == [True]


def test_a_damaged_sqlite_file_is_named_and_left_alone(tmp_path):
    (tmp_path / "sessions.db").write_text("something else" * 100)
    with pytest.raises(StoreUnavailable, match=r"sessions\.db: file is not a database"):
        open_store(None, tmp_path)
    assert (tmp_path / "sessions.db").read_text() == "something else" * 100


@pytest.mark.parametrize(
    "url",
    [
        "http://:hunter2@localhost",
        "redis://:hunter2@localhost:port",
        "redis://:hunter2@localhost?colour=red",
        "redis+sentinel://:hunter2@localhost",
        "redis+cluster://:hunter2@localhost/3",
    ],
)
def test_a_bad_redis_url_is_refused_without_quoting_its_password(url):
    with pytest.raises(InvalidSettings, match="Redis URL") as refusal:
        open_store(url, None)
    assert "hunter2" not in str(refusal.value)
