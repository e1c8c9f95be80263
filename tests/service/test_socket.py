"""The streaming protocol, over real sockets."""

import json
import socket
import uuid
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosedError, ConnectionClosedOK
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

from slotstream import Client
from tests.servers import Server, wait_for


class Talk:
    def __init__(self, connection):
        self.connection = connection

    def tell(self, type, **fields):
        self.connection.send(json.dumps({"type": type, **fields}))

    def hear(self):
        return json.loads(self.connection.recv(60))

    def ask(self, type, **fields):
        self.tell(type, **fields)
        return self.hear()


@contextmanager
def talking(server, session, query=""):
    with connect(server.socket_url(session) + query, proxy=None) as connection:
        yield Talk(connection)


WORDS = [
    "i",
    "want",
    "cheap",
    "Thai",
    "thai",
    "modern",
    "european",
    "food",
    "north,",
    "no",
    "two",
    "2",
    "um?",
]
texts = st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join)
spoken_turns = st.lists(st.tuples(st.sampled_from(["partial", "partial", "segment"]), texts), max_size=6)


@settings(max_examples=40)
@given(st.lists(st.tuples(texts, spoken_turns), min_size=1, max_size=3))
def test_any_revisions_then_a_commit_equal_one_post(server, turns):
    streamed, posted = uuid.uuid4().hex, uuid.uuid4().hex
    with talking(server, streamed, "?detail=true") as talk:
        for system, messages in turns:
            talk.tell("start", system=system)
            closed, text = [], ""
            for kind, words in messages:
                text = " ".join(filter(None, [*closed, words]))
                closed += [words] if kind == "segment" else []
                partial = talk.ask(kind, text=words)
                body = {"system": system, "user": text}
                preview = server.http.post(f"/v1/sessions/{posted}/preview", json=body).json()
                assert (partial["final"], partial["state"]) == (False, preview["state"])
                assert partial["confidence"] == pytest.approx(preview["confidence"], abs=2e-3)
            whole = server.http.post(
                f"/v1/sessions/{posted}/turns?detail=true", json={"system": system, "user": text}
            )
            assert talk.ask("commit") == whole.json() | {"session_id": streamed, "final": True}


def test_a_commit_may_replace_the_text_and_shares_ids_with_http(server, session):
    user = [{"text": "i want indian food", "confidence": 0.9}]
    with talking(server, session) as talk:
        talk.tell("start", turn_id="a", turn=1)
        talk.ask("segment", text="in the north")
        assert talk.ask("commit", user=user)["state"] == {"food": "indian"}
    assert server.turn(session, user, turn_id="a").json()["turn"] == 1


def test_partials_do_not_touch_the_store_and_a_dropped_socket_stores_nothing(server, session):
    with talking(server, session) as talk:
        talk.ask("partial", text="i")
        reads = server.metric("slotstream_stage_seconds_count", stage="read")
        talk.ask("segment", text="i want thai food")
        talk.ask("partial", text="please")
        assert server.metric("slotstream_stage_seconds_count", stage="read") == reads
        talk.connection.socket.shutdown(socket.SHUT_RDWR)
    wait_for(lambda: server.metric("slotstream_open_streams") == 0)
    assert server.http.get(f"/v1/sessions/{session}").status_code == 404


def test_a_commit_lands_on_top_of_another_writers_change(replicas, session):
    with talking(replicas[0], session) as talk:
        talk.ask("partial", text="i want thai food")
        replicas[1].turn(session, "in the north")
        final = talk.ask("commit")
    assert (final["turn"], final["state"]) == (2, {"food": "thai", "area": "north"})


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ("not JSON", "invalid_json"),
        (b"\xff\x00", "invalid_json"),
        ('{"type": "shout"}', "invalid_input"),
        ('{"text": "no type"}', "invalid_input"),
        ('{"type": "partial"}', "invalid_input"),
        (json.dumps({"type": "partial", "text": "word " * 1001}), "too_large"),
    ],
    ids=range(6),
)
def test_a_bad_message_gets_an_error_and_the_turn_goes_on(server, session, data, code):
    with talking(server, session) as talk:
        talk.ask("segment", text="i want thai food")
        talk.connection.send(data)
        error = talk.hear()
        assert (error["type"], error["code"]) == ("error", code)
        assert "shout" not in error["detail"] and "discriminator" not in error["detail"]
        talk.ask("partial", text="in the north")
        assert talk.ask("commit")["state"] == {"food": "thai", "area": "north"}


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("start", {"turn_idd": "a"}),
        ("start", {"model": "nope"}),
        ("segment", {"text": None}),
        ("segment", {"text": "a" * 20_001}),
    ],
)
def test_a_turn_that_lost_a_part_is_never_stored(server, session, kind, fields):
    with talking(server, session) as talk:
        assert talk.ask(kind, **fields)["in_reply_to"] == kind
        assert talk.ask("partial", text="thai")["type"] == "error"
        assert talk.ask("commit")["in_reply_to"] == "commit"
        assert talk.ask("commit", user="hello")["turn"] == 1


def test_a_message_over_the_limit_closes_the_socket(server, session):
    with talking(server, session) as talk, pytest.raises(ConnectionClosedError):
        talk.ask("partial", text="a" * 2**20)


def test_a_sender_that_never_reads_is_held_back_and_others_are_served(server, session):
    # Each of these gets an error that is larger than itself, so the replies back up soon.
    frames = Frame(Opcode.TEXT, b'{"type": "?"}'.ljust(200)).serialize(mask=True) * 1000
    with connect(server.socket_url(session), proxy=None, max_queue=1, close_timeout=0.1) as connection:
        raw = connection.socket.dup()
        raw.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, (1).to_bytes(8, "little") + bytes(8))
        with raw, pytest.raises(BlockingIOError):
            try:
                for _ in range(2000):
                    raw.sendall(frames)
            finally:
                assert server.turn(session, "hello").status_code == 200
                raw.shutdown(socket.SHUT_RDWR)
    wait_for(lambda: server.metric("slotstream_open_streams") == 0)


def test_an_idle_socket_is_closed_and_a_client_carries_on_mid_turn(tmp_path):
    with Server(tmp_path, stream_idle_seconds=0.5) as server, Client(server.url) as client:
        with client.stream("a") as stream:
            stream.segment("i want thai food")
            with talking(server, "b") as talk, pytest.raises(ConnectionClosedOK, match="idle"):
                talk.hear()
            assert stream.partial("in the north").state == {"food": "thai", "area": "north"}
            assert stream.commit().turn == 1
        assert "ERROR" not in server.log()
