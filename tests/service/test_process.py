"""Kills, signals and workers."""

import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.servers import Server, wait_for


def test_the_embedded_store_keeps_answered_turns_through_a_kill(tmp_path):
    with Server(tmp_path) as server:
        answered = server.turn("a", "i want thai food", turn_id="1").json()
        server.kill()
        server.start()
        assert server.turn("a", "i want thai food", turn_id="1").json() == answered
        assert server.turn("a", "in the north").json()["state"] == {"food": "thai", "area": "north"}


def test_sigterm_lets_waiting_turns_finish(own_redis, tmp_path):
    with Server(tmp_path, redis_url=own_redis.url) as server, ThreadPoolExecutor(1) as pool:
        own_redis.client.client_pause(60_000, all=False)
        held = pool.submit(server.turn, "a", "i want thai food")
        wait_for(lambda: own_redis.client.info("clients")["blocked_clients"])
        server.process.terminate()
        wait_for(lambda: "Waiting for connections to close" in server.log())
        assert not server.answers()
        own_redis.client.client_unpause()
        assert held.result().json()["state"] == {"food": "thai"}
        assert server.process.wait(60) in (0, -signal.SIGTERM)
        assert "ERROR" not in server.log()


def test_during_a_drain_delay_the_server_is_not_ready_but_still_serves(tmp_path):
    with Server(tmp_path, drain_delay=60) as server:
        server.process.terminate()
        wait_for(lambda: server.http.get("/readyz").status_code == 503)
        assert server.turn("a", "hello").status_code == 200


def test_a_caller_that_leaves_mid_body_changes_nothing(server, session):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        head = f"PUT /v1/sessions/{session} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 50\r\n\r\n"
        connection.sendall(head.encode() + b"{}")
    wait_for(lambda: server.metric("slotstream_requests_total", outcome="caller_left"))
    assert server.http.get(f"/v1/sessions/{session}").status_code == 404


@pytest.mark.parametrize("store", ["sqlite", "redis"])
def test_workers_share_sessions_and_add_up_their_metrics(request, tmp_path, session, store):
    settings = {"redis_url": request.getfixturevalue("redis_server").url} if store == "redis" else {}
    with Server(tmp_path, workers=2, **settings) as server:
        wait_for(lambda: server.log().count("startup complete") == 2)
        pids = [int(pid) for pid in re.findall(r"Started server process \[(\d+)\]", server.log())]

        # While one worker is stopped, a new connection can only reach the other.
        connections = [httpx.Client(base_url=server.url, timeout=60, trust_env=False) for _ in pids]
        for connection, pid in zip(connections, pids, strict=True):
            os.kill(pid, signal.SIGSTOP)
            connection.get("/healthz")
            os.kill(pid, signal.SIGCONT)

        def send(connection):
            return [connection.post(f"/v1/sessions/{session}/turns", json={"user": "hi"}) for _ in range(25)]

        with ThreadPoolExecutor(2) as pool:
            numbers = [response.json()["turn"] for sent in pool.map(send, connections) for response in sent]
        assert sorted(numbers) == list(range(1, 51))
        wait_for(lambda: server.metric("slotstream_requests_total", route="turn", outcome="ok") == 50)
        assert server.metric("slotstream_model_info", model="restaurant") == 1

        server.http.close()
        server.http = connections[0]
        os.kill(pids[0], signal.SIGKILL)
        assert server.metric("slotstream_turns_total") == 50
        server.process.terminate()
        assert server.process.wait(60) == 0
    assert not list(tmp_path.glob("slotstream-metrics-*"))
