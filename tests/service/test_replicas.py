"""Several servers on one Redis."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from slotstream import AsyncClient, AsyncTracker, Tracker, errors
from tests.servers import Server
from tests.service.topologies import LossyProxy


def test_turns_sent_at_once_to_two_servers_all_land(replicas, session):
    foods, areas = ["thai", "greek", "french", "korean", "indian"], ["north", "south", "east", "west"]
    texts = [text for i in range(20) for text in (f"i want {foods[i % 5]} food", f"in the {areas[i % 4]}")]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda i: replicas[i % 2].turn(session, texts[i]).json(), range(40)))
    assert sorted(reply["turn"] for reply in replies) == list(range(1, 41))
    # The order is up to the race. Each reply must be what that order gives, one turn after another.
    with Tracker() as alone:
        for reply, text in sorted(zip(replies, texts, strict=True), key=lambda pair: pair[0]["turn"]):
            assert reply["state"] == alone.turn("replay", text).state
    last = max(replies, key=lambda reply: reply["turn"])
    assert replicas[0].http.get(f"/v1/sessions/{session}").json()["state"] == last["state"]


def test_one_id_sent_four_times_to_two_servers_applies_once(replicas, session):
    with ThreadPoolExecutor(4) as pool:
        for number in range(1, 21):
            sent = [
                pool.submit(s.turn, session, "i want thai food", turn_id=str(number)) for s in replicas * 2
            ]
            replies = [each.result().json() for each in sent]
            assert replies == [replies[0]] * 4 and replies[0]["turn"] == number


@pytest.mark.anyio
async def test_one_id_applies_once_when_redis_replies_are_lost(redis_server, replicas, tmp_path, session):
    async with LossyProxy(redis_server) as proxy:
        lossy = Server(tmp_path, redis_url=proxy.url)
        try:
            await asyncio.to_thread(lossy.start)
            async with AsyncClient(lossy.url, timeout=60) as one, AsyncClient(replicas[0].url) as two:
                # One loss is mended inside the server; after two it answers 503, and the client retries.
                for number, losses in enumerate((1, 2), 1):
                    proxy.losses = losses
                    first = await one.turn(session, "i want thai food", turn_id=str(number))
                    again = [
                        each.turn(session, "i want thai food", turn_id=str(number))
                        for each in (one, two, two)
                    ]
                    assert await asyncio.gather(*again) == [first] * 3
                    assert (first.turn, proxy.losses) == (number, 0)
                proxy.losses = 2
                assert (await one.turn(session, "with an id of the client's own")).turn == 3
            assert lossy.metric("slotstream_store_errors_total", operation="commit") == 2
        finally:
            lossy.kill()


@pytest.mark.anyio
async def test_a_lost_reply_never_applies_a_turn_twice_even_without_an_id(redis_server, session):
    async with (
        LossyProxy(redis_server) as proxy,
        AsyncTracker(device="cpu", redis_url=proxy.url) as lossy,
        AsyncTracker(device="cpu", redis_url=redis_server.url) as rival,
    ):
        proxy.losses = 1
        assert (await lossy.turn(session, "i want thai food")).turn == 1
        proxy.losses, proxy.meanwhile = 1, lambda: rival.turn(session, "in the north")
        with pytest.raises(errors.StoreUnavailable, match="may or may not"):
            await lossy.turn(session, "something cheap")
        assert (await rival.get(session)).turn == 3

        proxy.losses, proxy.meanwhile = 2, None
        async with lossy.stream(session) as stream:
            await stream.partial("i want indian food")
            with pytest.raises(errors.StoreUnavailable):
                await stream.commit()
            final = await stream.commit()
        assert (final.turn, final.state["food"]) == (4, "indian")


@pytest.mark.parametrize("damage", ["flipped", "foreign", "empty", "list"])
def test_a_corrupt_record_fails_its_own_session_only(redis_server, replicas, session, damage):
    server, redis, key = replicas[0], redis_server.client, f"slotstream:default:{session}"
    server.turn(session, "i want thai food")
    data = redis.getdel(key)
    if damage == "list":
        redis.rpush(key, "x")
    else:
        redis.set(
            key,
            {"flipped": data[:99] + bytes([data[99] ^ 1]) + data[100:], "foreign": "{}", "empty": ""}[damage],
        )
    with ThreadPoolExecutor(4) as pool:
        bad, *good = pool.map(lambda name: server.turn(name, "hello"), [session, *[f"{session}-other"] * 3])
    assert (bad.status_code, bad.json()["code"]) == (500, "corrupt_session") and "DELETE" in bad.text
    assert [response.status_code for response in good] == [200] * 3
    mend = "PUT" if damage == "flipped" else "DELETE"
    assert server.http.request(mend, f"/v1/sessions/{session}").is_success
    assert server.turn(session, "hello").json()["turn"] == 1


def test_each_change_renews_the_ttl(redis_server, replicas, session):
    server, redis, key = replicas[0], redis_server.client, f"slotstream:default:{session}"
    server.turn(session, "hello")
    assert 3500 < redis.ttl(key) <= 3600
    server.http.put(f"/v1/sessions/{session}", json={"ttl_seconds": 500})
    redis.expire(key, 100)
    server.turn(session, "hello")
    assert 400 < redis.ttl(key) <= 500


@pytest.mark.anyio
async def test_5000_idle_turns_change_neither_the_state_nor_the_records_size(redis_server, session):
    key = f"slotstream:default:{session}"
    async with AsyncTracker(device="cpu", redis_url=redis_server.url) as tracker:
        first = await tracker.turn(session, "cheap thai food in the north please")
        assert len(first.state) == 3
        sizes = []
        for hundred in range(50):
            turns = [
                tracker.turn(session, ("ok", "", "thanks")[n % 3], turn_id=f"{hundred}-{n}")
                for n in range(100)
            ]
            assert all(reply.state == first.state for reply in await asyncio.gather(*turns))
            sizes.append(redis_server.client.strlen(key))
        assert (await tracker.get(session)).turn == 5001
    assert max(sizes) <= min(sizes[0] + 200, 8192)
    assert b"please" not in redis_server.client.get(key)
