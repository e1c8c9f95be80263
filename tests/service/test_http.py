"""The wire format, its limits and its problem documents."""

import json

import pytest


def test_a_turn_has_the_documented_shape(server, session):
    reply = server.turn(session, "cheap thai food please").json()
    confidence = reply.pop("confidence")
    assert reply == {
        "session_id": session,
        "model": "restaurant",
        "turn": 1,
        "created": True,
        "state": {"food": "thai", "pricerange": "cheap"},
        "changed": ["food", "pricerange"],
        "requested": [],
    }
    assert confidence.keys() == {"food", "pricerange"} and all(0.5 < p <= 1 for p in confidence.values())


BAD_TURNS = {
    "cut JSON": ('{"user": "thai', 400, "invalid_json", "column"),
    "not UTF-8": (b'{"user": "caf\xe9"}', 400, "invalid_json", "unicode"),
    "deep JSON": ('{"user":' + "[" * 100_000, 400, "invalid_json", "recursion"),
    "lone surrogate": (r'{"user": "\ud83d"}', 400, "invalid_json", "surrogate"),
    "lone low surrogate": (r'{"user": "a", "turn_id": "\ude00"}', 400, "invalid_json", "surrogate"),
    "no body": ("", 422, "invalid_input", "`user`: Field required"),
    "not an object": ("[]", 422, "invalid_input", "object"),
    "NaN": ('{"user": [{"text": "a", "confidence": NaN}]}', 422, "invalid_input", "user.0.confidence"),
    "unknown field": ({"user": "a", "sytem": "b"}, 422, "invalid_input", "`sytem`: Unknown field"),
    "wrong type": ({"user": "a", "turn": "2"}, 422, "invalid_input", "`turn`"),
    "unknown model": ({"user": "a", "model": "../nope"}, 404, "unknown_model", "restaurant"),
    "many words": ({"user": "word " * 1001}, 413, "too_large", "1000"),
    "many characters": ({"user": "a" * 20_001}, 413, "too_large", "20000"),
    "many hypotheses": ({"user": [{"text": "a"}] * 33}, 413, "too_large", "32"),
    "many acts": ({"user": "a", "system_acts": [{"act": "a"}] * 101}, 413, "too_large", "100"),
    "large body": (" " * (2**20 + 1), 413, "too_large", "1 MiB"),
}


@pytest.mark.parametrize("name", BAD_TURNS)
def test_a_bad_turn_names_its_cause_and_leaves_the_session_alone(server, session, name):
    body, status, code, cause = BAD_TURNS[name]
    before = server.turn(session, "i want thai food").json()
    content = json.dumps(body) if isinstance(body, dict) else body
    response = server.http.post(f"/v1/sessions/{session}/turns", content=content)
    problem = response.json()
    assert response.headers["content-type"] == "application/problem+json"
    assert (response.status_code, problem["status"], problem["code"]) == (status, status, code)
    assert cause in problem["detail"]
    assert server.http.get(f"/v1/sessions/{session}").json() == before | {"created": False}


def test_bodies_as_people_send_them(server, session):
    path = f"/v1/sessions/{session}"
    assert server.http.put(path).json()["created"]
    with_nulls = '\ufeff{"user": "i want thai food", "system": null, "system_acts": null, "model": null}\r\n'
    assert server.http.post(f"{path}/turns", content=with_nulls).json()["state"] == {"food": "thai"}
    assert server.http.post(f"{path}/undo").json()["turn"] == 0
    assert server.http.delete(path).status_code == 204


@pytest.mark.parametrize(
    ("method", "path", "status", "code"),
    [
        ("GET", "/v1/sessions/never-seen", 404, "session_not_found"),
        ("GET", "/v1/sessions/%FF", 422, "invalid_input"),
        ("GET", "/v1/sessions/a%00", 422, "invalid_input"),
        ("GET", "/v1/sessions/a?detail=perhaps", 422, "invalid_input"),
        ("GET", "/v1/models/nope", 404, "unknown_model"),
        ("GET", "/v2", 404, "not_found"),
        ("POST", "/v1/sessions/a", 405, "method_not_allowed"),
    ],
)
def test_a_bad_path_gets_a_problem_document(server, method, path, status, code):
    response = server.http.request(method, path)
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert response.headers.get("allow") == ("DELETE, GET, HEAD, PATCH, PUT" if status == 405 else None)


@pytest.mark.parametrize(
    ("path", "hint"),
    [
        ("/v1/sessions/a/turns", "takes POST"),
        ("/v1/v1/models", "adds /v1 itself"),
        ("/v1/sessions/a/stream", "WebSocket"),
        ("/v1/sessions/a/b", "%2F"),
    ],
)
def test_a_missed_route_gets_the_hint_that_fits(server, path, hint):
    assert hint in server.http.get(path).json()["detail"]


@pytest.mark.parametrize("dialogues", [[{"turns": []}] * 1001, [{"turns": [{"user": ""}] * 20_001}]])
def test_track_has_limits(server, dialogues):
    response = server.http.post("/v1/track", json={"dialogues": dialogues})
    assert response.status_code == 413 and "1000 dialogues and 20000 turns" in response.json()["detail"]


def test_every_openapi_example_works(server, session):
    ran = 0
    for path, operations in server.http.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            if "requestBody" in operation:
                for example in operation["requestBody"]["content"]["application/json"]["examples"].values():
                    response = server.http.request(
                        method, path.format(session_id=session), json=example["value"]
                    )
                    assert response.status_code == 200, response.text
                    ran += 1
    assert ran >= 6
    assert "openapi.json" in server.http.get("/docs").text


def test_metrics_count_what_happened(server, session):
    watched = {
        "ok": ("slotstream_requests_total", {"route": "turn", "outcome": "ok"}),
        "refused": ("slotstream_requests_total", {"route": "turn", "outcome": "turn_mismatch"}),
        "turns": ("slotstream_turns_total", {"model": "restaurant"}),
        "words": ("slotstream_words_total", {}),
        "unknown": ("slotstream_unknown_words_total", {}),
        "batched": ("slotstream_batch_size_sum", {}),
        "commits": ("slotstream_stage_seconds_count", {"stage": "commit"}),
    }
    before = {key: server.metric(name, **labels) for key, (name, labels) in watched.items()}
    server.turn(session, "thai food zxqvkj", turn_id="a")
    server.turn(session, "thai food zxqvkj", turn_id="a")
    server.turn(session, "hello", turn=7)
    grown = {key: server.metric(name, **labels) - before[key] for key, (name, labels) in watched.items()}
    assert grown == {"ok": 2, "refused": 1, "turns": 1, "words": 3, "unknown": 1, "batched": 1, "commits": 1}
    assert server.metric("slotstream_model_info", model="restaurant", device="cpu") == 1
    assert server.metric("slotstream_queue_depth") == 0
    assert server.http.get("/readyz").json() == {"status": "ready", "store": "sqlite"}
