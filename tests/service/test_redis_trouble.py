"""Redis down, full, stalled and restarted, under one server that is never restarted."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.servers import RedisServer, Server, wait_for


@pytest.fixture(scope="module")
def pair(needs_redis, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trouble")
    redis = RedisServer(folder / "redis", "appendonly yes", "appendfsync always")
    with Server(folder, redis_url=redis.url, store_timeout=1, max_queue=4, max_batch=1) as server:
        assert server.http.get("/readyz").status_code == 503, "it starts without Redis, and says so"
        with redis:
            yield server, redis
    assert not (folder / "data").exists(), "no quiet switch to the embedded store"


def assert_unavailable(server, session, cause):
    for response in (server.turn(session, "in the north", turn_id="second"), server.http.get("/readyz")):
        assert (response.status_code, response.headers["retry-after"]) == (503, "1")
        assert response.json()["code"] == "store_unavailable" and cause in response.json()["detail"]
    assert server.http.get("/healthz").status_code == 200


def assert_recovers(server, session):
    wait_for(lambda: server.http.get("/readyz").is_success)
    reply = server.turn(session, "in the north", turn_id="second").json()
    assert (reply["turn"], reply["state"]) == (2, {"food": "thai", "area": "north"})


def test_down_and_restarted(pair, session):
    server, redis = pair
    server.turn(session, "i want thai food")
    redis.kill()
    assert_unavailable(server, session, "cannot be reached")
    redis.start()
    assert_recovers(server, session)
    assert "cannot be reached" in server.log()


def test_a_restart_between_requests_goes_unnoticed(pair, session):
    server, redis = pair
    server.turn(session, "i want thai food")
    redis.kill()
    redis.start()
    assert server.turn(session, "hello").json()["turn"] == 2


def test_full(pair, session):
    server, redis = pair
    server.turn(session, "i want thai food")
    server.turn(f"{session}-old", "hello")
    redis.client.config_set("maxmemory", 1)
    assert_unavailable(server, session, "full")
    assert server.http.get(f"/v1/sessions/{session}").json()["turn"] == 1
    assert server.http.delete(f"/v1/sessions/{session}-old").status_code == 204
    redis.client.config_set("maxmemory", 0)
    assert_recovers(server, session)


def test_stalled_and_then_overloaded(pair, session):
    server, redis = pair
    server.turn(session, "i want thai food")
    redis.process.send_signal(signal.SIGSTOP)
    try:
        assert_unavailable(server, session, "in time")
        with ThreadPoolExecutor(16) as pool:
            responses = list(pool.map(lambda n: server.turn(f"{session}{n}", "hello"), range(16)))
    finally:
        redis.process.send_signal(signal.SIGCONT)
    assert {(each.status_code, each.headers["retry-after"]) for each in responses} == {(503, "1")}
    assert {each.json()["code"] for each in responses} == {"overloaded", "store_unavailable"}
    assert_recovers(server, session)


def test_stalled_in_the_middle_of_a_commit(pair, session):
    server, redis = pair
    server.turn(session, "i want thai food")
    redis.client.client_pause(60_000, all=False)
    try:
        assert_unavailable(server, session, "in time")
    finally:
        redis.client.client_unpause()
    assert_recovers(server, session)
