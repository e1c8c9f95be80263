"""The Python API from threads and from asyncio."""

import asyncio
import inspect
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import slotstream
from slotstream import AsyncClient, AsyncTracker, Client, Tracker, errors
from slotstream.bundle import SHIPPED
from slotstream.inference.engine import Engine
from slotstream.settings import Settings
from tests.servers import Server

TEXTS = ["i want thai food", "in the north", "something cheap", "i want indian food"]


def test_the_exports_load_and_the_four_faces_have_one_set_of_methods():
    assert all(getattr(slotstream, name).__name__ == name for name in slotstream.__all__)
    faces = [
        {
            name: inspect.signature(method).parameters
            for name, method in inspect.getmembers(face)
            if name[0] != "_"
        }
        for face in (Tracker, AsyncTracker, Client, AsyncClient)
    ]
    assert len(faces[0]) == 11 and all(face == faces[0] for face in faces)


@pytest.mark.parametrize(
    ("face", "options", "cause"),
    [
        (Tracker, {"device": "gpu"}, "`device`: Input should be 'auto', 'cpu' or 'cuda'"),
        (AsyncTracker, {"ttl_seconds": 0}, "`ttl_seconds`"),
        (Client, {"url": "localhost:8000"}, "must start with http"),
        (Client, {"url": "http://localhost:port"}, "no valid host and port"),
        (AsyncClient, {"api_key": "“key”"}, "ASCII"),
    ],
)
def test_a_bad_option_is_refused_at_once(face, options, cause):
    with pytest.raises(errors.InvalidSettings, match=cause):
        face(**options)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").symlink_to(SHIPPED / "restaurant")
    with Tracker("~/mine", data_dir="~/sessions"):
        assert (tmp_path / "sessions/sessions.db").exists()
    assert Settings.load(data_dir="~/sessions").data_dir == tmp_path / "sessions"


def test_threads_can_share_a_tracker_and_a_session(tracker, session):
    with ThreadPoolExecutor(8) as pool:
        numbers = pool.map(lambda n: tracker.turn(session, TEXTS[n % 4]).turn, range(100))
        assert sorted(numbers) == list(range(1, 101))


@pytest.mark.anyio
async def test_one_batch_applies_a_sessions_requests_in_order_and_fails_only_the_bad_one(tracker, session):
    alone = [tracker.turn(session, text).state for text in TEXTS]
    async with AsyncTracker(device="cpu") as batching:
        *replies, too_long, preview, undone, _, fresh = await asyncio.gather(
            *[batching.turn(name, text) for text in TEXTS for name in "ab"],
            batching.turn("a", "a " * 1001),
            batching.preview("a", "in the south"),
            batching.undo("a"),
            batching.delete("b"),
            batching.turn("b", "hello"),
            return_exceptions=True,
        )
        assert [reply.state for reply in replies] == [state for state in alone for _ in "ab"]
        assert isinstance(too_long, errors.TooLarge)
        assert (preview.turn, undone.turn, fresh.turn) == (5, 3, 1)
        assert (await batching.get("a")).state == alone[2]


@pytest.mark.anyio
async def test_a_turn_that_crashes_the_model_fails_alone(monkeypatch):
    def step(engine, batch, real=Engine.step):
        if any(prepared.words == 1 for _, prepared in batch):
            raise RuntimeError
        return real(engine, batch)

    monkeypatch.setattr(Engine, "step", step)
    async with AsyncTracker(device="cpu") as batching:
        turns = batching.turn("a", "crash"), batching.turn("b", "i want thai food")
        bad, good = await asyncio.gather(*turns, return_exceptions=True)
        assert (bad.code, good.state) == ("internal_error", {"food": "thai"})
        assert (await batching.turn("a", "hello again")).created


@pytest.mark.anyio
async def test_live_turns_are_answered_while_a_large_track_call_runs():
    async with AsyncTracker(device="cpu") as batching:
        bulk = asyncio.create_task(batching.track([{"turns": [{"user": text} for text in TEXTS]}] * 500))
        await asyncio.sleep(0)
        assert (await batching.turn("a", "hello")).turn == 1 and not bulk.done()
        assert len(await bulk) == 500


@pytest.mark.anyio
async def test_a_very_long_turn_holds_nobody_up(monkeypatch):
    others_are_done = threading.Event()

    def step(engine, batch, real=Engine.step):
        assert batch[0][1].words < 900 or others_are_done.wait(20)
        return real(engine, batch)

    monkeypatch.setattr(Engine, "step", step)
    async with AsyncTracker(device="cpu") as batching:
        long = asyncio.create_task(batching.turn("a", "hello " * 900))
        await asyncio.sleep(0)
        await batching.turn("b", "hello")
        others_are_done.set()
        assert (await long).turn == 1


@pytest.mark.anyio
async def test_an_async_stream_stays_in_step_after_a_cancelled_partial(server, session):
    async with AsyncClient(server.url, timeout=60) as client, client.stream(session) as stream:
        await stream.partial("i want")
        cancelled = asyncio.create_task(stream.partial("i want thai food"))
        await asyncio.sleep(0)
        cancelled.cancel()
        await asyncio.gather(cancelled, return_exceptions=True)
        assert (await stream.partial("i want indian food")).state == {"food": "indian"}
        await stream.start(model="nope")
        with pytest.raises(errors.UnknownModel):
            await stream.partial("hello")
        await stream.start(turn=1)
        assert (await stream.partial("in the north")).state == {"area": "north"}
        assert (await stream.commit()).final


def test_a_client_rides_out_a_restart_in_the_middle_of_a_spoken_turn(tmp_path):
    with Server(tmp_path) as server, Client(server.url, retries=30) as client, client.stream("a") as stream:
        stream.segment("i want thai food")
        server.kill()
        with pytest.raises(errors.Unavailable):
            stream.partial("in the north")
        with pytest.raises(errors.Unavailable, match=f"{server.url.removeprefix('http://')} did not answer"):
            Client(server.url, retries=1).get("a")
        server.launch()
        final = stream.commit()
        assert (final.turn, final.state) == (1, {"food": "thai", "area": "north"})


@pytest.mark.anyio
@pytest.mark.parametrize("odd", ["..", ".", "a/b?c#d", "%2F é"])
async def test_both_clients_reach_the_same_session_whatever_its_id(server, odd):
    async with AsyncClient(f"{server.url}/") as client:
        await client.start(odd)
        assert (await client.turn(odd, "i want thaï food")).session_id == odd
    with Client(server.url) as blocking:
        assert blocking.get(odd).state == {"food": "thai"}
        blocking.delete(odd)


@pytest.mark.anyio
async def test_an_async_client_gives_up_on_a_silent_server_and_on_an_absent_one():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = AsyncClient(f"http://127.0.0.1:{silent.getsockname()[1]}", timeout=0.05, retries=1)
        with pytest.raises(errors.Unavailable, match="did not answer: Timeout"):
            await client.get("a")
    with pytest.raises(errors.Unavailable, match="did not answer"):
        await client.get("a")
    await client.close()
