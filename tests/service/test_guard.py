"""Keys, tenants, other sites' pages, and what the logs may hold."""

import json

import httpx
import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from slotstream import Client, errors
from slotstream.api.app import create_app
from slotstream.api.guard import Guard
from slotstream.settings import Settings
from tests.servers import Server

PARTIAL = json.dumps({"type": "partial", "text": ""})


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    keys = "acme:old-secret, acme:new-secret,globex:other:secret=,plain-secret,"
    with Server(tmp_path_factory.mktemp("guarded"), api_keys=keys) as server:
        yield server


@pytest.mark.parametrize(
    "header", [None, "Bearer", "Bearer old", "Basic old-secret", "Bearer acme:old-secret"]
)
def test_every_v1_route_needs_a_right_key(guarded, header):
    paths = guarded.http.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths if path.startswith("/v1") for method in paths[path]]
    assert len(routes) == 10
    for method, path in routes:
        response = guarded.http.request(method, path, headers={"Authorization": header} if header else {})
        assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


def test_probes_need_no_key(guarded):
    assert all(guarded.http.get(path).is_success for path in ("/healthz", "/readyz", "/metrics", "/docs"))


def test_a_tenants_keys_share_its_sessions_and_nobody_elses_do(guarded, session):
    Client(guarded.url, api_key="old-secret").start(session, state={"food": "thai"})
    for key in ("other:secret=", "plain-secret"):
        with Client(guarded.url, api_key=key) as stranger, stranger.stream(session) as stream:
            for guess in (session, f"acme:{session}"):
                with pytest.raises(errors.SessionNotFound):
                    stranger.get(guess)
            assert stream.partial("").state == {}
            stranger.delete(session)
    assert Client(guarded.url, api_key="new-secret\n").get(session).state == {"food": "thai"}


@pytest.mark.parametrize(
    ("options", "first"),
    [
        ({"additional_headers": {"Authorization": "bearer new-secret"}}, []),
        ({"subprotocols": ["bearer", "new-secret"]}, []),
        ({}, [json.dumps({"type": "auth", "key": "new-secret"})]),
    ],
)
def test_a_socket_takes_its_key_in_three_ways(guarded, session, options, first):
    Client(guarded.url, api_key="old-secret").start(session, state={"food": "thai"})
    with connect(guarded.socket_url(session), proxy=None, **options) as socket:
        for message in [*first, PARTIAL]:
            socket.send(message)
        assert json.loads(socket.recv(60))["state"] == {"food": "thai"}


def test_a_socket_with_a_wrong_key_is_refused(guarded):
    with (
        pytest.raises(InvalidStatus, match="401"),
        connect(guarded.socket_url("a"), subprotocols=["bearer", "x"]),
    ):
        pass
    with Client(guarded.url, api_key="wrong").stream("a") as stream, pytest.raises(errors.Unauthorized):
        stream.partial("hello")
    for first in (PARTIAL, json.dumps({"type": "auth", "key": "wrong"})):
        with connect(guarded.socket_url("a") + "?key=new-secret", proxy=None) as socket:
            socket.send(first)
            assert json.loads(socket.recv(60))["code"] == "unauthorized"
            with pytest.raises(ConnectionClosedError, match="1008"):
                socket.recv(60)


def test_logs_and_metrics_hold_no_words_values_ids_or_keys(guarded):
    with Client(guarded.url, api_key="old-secret") as client, client.stream("secret-id") as stream:
        client.start("secret-id", state={"food": "secret-value"}, values={"food": ["secret-value"]})
        stream.partial("secret words")
        stream.commit()
        with pytest.raises(errors.UnknownModel):
            client.turn("secret-id", "secret words", model="secret-model")
    with connect(
        guarded.socket_url("secret-id"), subprotocols=["bearer", "old-secret"], proxy=None
    ) as socket:
        for message in ({"type": "secret"}, {"secret": 1}, {"type": "start", "secret": 1}):
            socket.send(json.dumps(message))
            socket.recv(60)
    guarded.http.get("/secret-path")
    assert "secret" not in guarded.log() + guarded.http.get("/metrics").text
    assert "ERROR" not in guarded.log()


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Host": "rebound.example"},
    ],
)
def test_without_keys_another_sites_page_cannot_drive_the_server(server, session, headers):
    response = server.http.post(f"/v1/sessions/{session}/turns", content='{"user": ""}', headers=headers)
    assert (response.status_code, response.json()["code"]) == (403, "forbidden_origin")
    own = server.http.post(f"/v1/sessions/{session}/turns", json={"user": ""}, headers={"Origin": server.url})
    assert own.json()["turn"] == 1


def test_without_keys_another_sites_page_cannot_open_a_socket(server):
    with (
        pytest.raises(InvalidStatus, match="403"),
        connect(server.socket_url("a"), origin="https://other.example"),
    ):
        pass
    with connect(server.socket_url("a"), origin=server.url, subprotocols=["bearer", "unneeded"]) as socket:
        socket.send(PARTIAL)
        assert json.loads(socket.recv(60))["final"] is False


@pytest.mark.anyio
async def test_an_open_server_answers_programs_by_any_name_and_pages_by_allowed_names(tmp_path):
    settings = Settings(host="0.0.0.0", allow_no_keys=True, allowed_hosts="bots.example", data_dir=tmp_path)
    async with httpx.AsyncClient(transport=httpx.ASGITransport(create_app(settings))) as http:
        for host, from_page, status in [("any", False, 200), ("any", True, 403), ("bots.example", True, 200)]:
            headers = {"Origin": f"http://{host}"} if from_page else {}
            assert (await http.get(f"http://{host}/v1/models", headers=headers)).status_code == status


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "bots.example"])
def test_listening_beyond_loopback_needs_keys_or_a_flag(host):
    with pytest.raises(errors.InvalidSettings, match="--allow-no-keys"):
        Guard(Settings(host=host))
    assert Guard(Settings(host=host, api_keys="a")).has_keys


@pytest.mark.parametrize(
    "keys", ["acme:", ":hunter2", "a b:hunter2", "a:hunter2,b:hunter2", " , ", "hunter2é"]
)
def test_malformed_keys_are_refused_without_quoting_them(keys):
    with pytest.raises(errors.InvalidSettings, match="SLOTSTREAM_API_KEYS") as refusal:
        Guard(Settings(api_keys=keys))
    assert "hunter2" not in str(refusal.value)
