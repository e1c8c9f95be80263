"""What each call does to a session, the same in process and through a client."""

import time

import pytest

from slotstream import Client, errors


@pytest.fixture(scope="module", params=["tracker", "client"])
def calls(request):
    if request.param == "tracker":
        yield request.getfixturevalue("tracker")
    else:
        with Client(request.getfixturevalue("server").url, timeout=60) as client:
            yield client


def test_turns_add_up(calls, session):
    first = calls.turn(session, "cheap thai food please")
    assert (first.turn, first.created, first.model) == (1, True, "restaurant")
    assert first.state == {"food": "thai", "pricerange": "cheap"}
    second = calls.turn(session, "in the north", system="Which part of town?")
    assert (second.turn, second.created, second.changed) == (2, False, ["area"])
    assert second.state == {"food": "thai", "pricerange": "cheap", "area": "north"}
    assert second.confidence.keys() == second.state.keys()
    assert calls.get(session) == second
    assert calls.turn(session, "what is the phone number").requested == ["phone"]


@pytest.mark.parametrize("silence", ["", "   ", []])
def test_silence_is_a_turn(calls, session, silence):
    reply = calls.turn(session, silence)
    assert (reply.turn, reply.state) == (1, {})


@pytest.mark.parametrize(
    "confidences", [(None, None, None), (0, 0, 0), (0.9, 0, 0), (80, 15, 5), (-1.5, -4, -9), (1e300, 1, None)]
)
def test_n_best_lists_need_no_tidy_confidences(calls, session, confidences):
    texts = ["i want thai food", "I want Thai food.", "i want the food"]
    user = [{"text": text, "confidence": score} for text, score in zip(texts, confidences, strict=True)]
    assert calls.turn(session, user).state == {"food": "thai"}


def test_unfamiliar_acts_are_accepted(calls, session):
    acts = [{"act": "small_talk"}, {"act": "request", "slot": "shoe_size", "value": "9"}]
    assert calls.turn(session, "i want thai food", system_acts=acts).state == {"food": "thai"}


def test_detail_gives_alternatives_and_source_words(calls, session):
    reply = calls.turn(session, "I want Itallian food", detail=True)
    food = reply.detail["food"]
    assert (food.source, food.alternatives[0].value) == ("Itallian", "italian")
    assert food.alternatives[0].probability == reply.confidence["food"]
    assert calls.get(session).detail is None


def test_a_preview_stores_nothing(calls, session):
    preview = calls.preview(session, "i want thai food")
    with pytest.raises(errors.SessionNotFound):
        calls.get(session)
    assert calls.turn(session, "i want thai food") == preview
    assert calls.preview(session, "in the north").turn == 2
    assert calls.get(session).state == {"food": "thai"}


def test_a_cleared_slot_stays_clear(calls, session):
    calls.turn(session, "cheap thai food please")
    assert calls.update(session, state={"food": None}).changed == ["food"]
    for _ in range(3):
        assert calls.turn(session, "hello").state == {"pricerange": "cheap"}


def test_a_set_value_holds_until_the_user_changes_it(calls, session):
    started = calls.start(session, state={"area": "South"})
    assert (started.turn, started.created, started.state) == (0, True, {"area": "south"})
    assert calls.turn(session, "i want thai food").state == {"area": "south", "food": "thai"}
    assert calls.turn(session, "how about the north part of town").state["area"] == "north"


def test_a_refused_update_changes_nothing(calls, session):
    before = calls.start(session, state={"area": "south"})
    with pytest.raises(errors.UnknownValue, match="uyghur"):
        calls.update(session, state={"area": "north", "food": "uyghur"})
    with pytest.raises(errors.UnknownSlot, match="colour"):
        calls.update(session, values={"colour": ["red"]})
    assert calls.get(session).state == before.state


def test_an_added_value_belongs_to_its_session(calls, session):
    calls.start(session, values={"food": ["uyghur"]})
    assert calls.turn(session, "i want uyghur food").state == {"food": "uyghur"}
    assert calls.turn(f"{session}-other", "i want uyghur food").state.get("food") != "uyghur"
    added = calls.update(f"{session}-other", state={"food": "sami"}, values={"food": ["sami"]})
    assert added.state["food"] == "sami"


def test_added_values_have_a_limit(calls, session):
    calls.start(session, values={"food": [f"dish {number}" for number in range(2000)]})
    with pytest.raises(errors.TooLarge, match="2000 values"):
        calls.update(session, values={"area": ["one more"]})


def test_undo_takes_back_one_turn_or_update(calls, session):
    calls.turn(session, "i want thai food")
    expected = calls.preview(session, "in the south")
    calls.turn(session, "in the north")
    undone = calls.undo(session)
    assert (undone.turn, undone.state, undone.changed) == (1, {"food": "thai"}, ["area"])
    with pytest.raises(errors.NothingToUndo):
        calls.undo(session)
    calls.update(session, state={"food": "uyghur"}, values={"food": ["uyghur"]})
    assert calls.undo(session).state == {"food": "thai"}
    with pytest.raises(errors.UnknownValue):
        calls.update(session, state={"food": "uyghur"})
    assert calls.turn(session, "in the south") == expected


def test_start_and_delete_forget_the_dialogue(calls, session):
    calls.turn(session, "i want thai food")
    restarted = calls.start(session)
    assert (restarted.turn, restarted.state, restarted.created) == (0, {}, False)
    with pytest.raises(errors.NothingToUndo):
        calls.undo(session)
    calls.delete(session)
    calls.delete(session)
    for call in (calls.get, calls.undo, calls.update):
        with pytest.raises(errors.SessionNotFound):
            call(session)


def test_expiry_is_explicit(calls, session):
    calls.start(session, state={"food": "thai"}, ttl_seconds=1)
    time.sleep(1.1)
    with pytest.raises(errors.SessionNotFound, match="expired"):
        calls.turn(session, "hello", turn=2)
    reply = calls.turn(session, "hello")
    assert (reply.created, reply.state) == (True, {})


def test_the_turn_number_is_checked_after_the_id(calls, session):
    first = calls.turn(session, "i want thai food", turn=1, turn_id="a")
    assert calls.turn(session, "i want thai food", turn=1, turn_id="a") == first
    for wrong in (1, 3):
        with pytest.raises(errors.TurnMismatch, match="turn 2"):
            calls.turn(session, "hello", turn=wrong)
    assert calls.turn(session, "hello", turn=2).turn == 2


def test_the_latest_turns_repeat_gets_the_same_reply_even_after_updates(calls, session):
    first = calls.turn(session, "i want thai food", turn_id="a", detail=True)
    for area in ("north", "south"):
        calls.update(session, state={"area": area})
    assert calls.turn(session, "i want thai food", turn_id="a", detail=True) == first
    assert calls.get(session).state == {"food": "thai", "area": "south"}


def test_the_last_32_ids_are_remembered(calls, session):
    for number in range(32):
        calls.turn(session, "hello", turn_id=str(number))
    replayed = calls.turn(session, "hello", turn_id="0")
    assert (replayed.turn, replayed.replay) == (32, True)
    with pytest.raises(errors.IdReused):
        calls.turn(session, "goodbye", turn_id="0")
    assert calls.turn(session, "hello", turn_id="32").turn == 33


def test_request_ids_make_every_edit_safe_to_repeat(calls, session):
    calls.start(session, request_id="put")
    calls.update(session, state={"area": "north"}, request_id="m1")
    calls.turn(session, "i want thai food", turn_id="m1")
    assert calls.start(session, request_id="put").replay
    calls.update(session, state={"area": "south"})
    assert calls.update(session, state={"area": "north"}, request_id="m1").state["area"] == "south"
    with pytest.raises(errors.IdReused):
        calls.update(session, state={"area": None}, request_id="m1")
    assert calls.undo(session, request_id="undo") == calls.undo(session, request_id="undo")
    assert calls.get(session).state == {"food": "thai", "area": "north"}


def test_a_late_retry_does_not_enter_a_restarted_session(calls, session):
    calls.turn(session, "i want thai food", turn_id="a")
    calls.start(session)
    late = calls.turn(session, "i want thai food", turn_id="a")
    assert (late.turn, late.state, late.replay) == (0, {}, True)


def test_any_printable_id_is_a_session_of_its_own(calls, session):
    ids = [f"{session}{end}" for end in ("", "/undo", "%2Fundo", " +44", "?a#b", "{x}:*", "é👩‍👧")] + [
        ".",
        "..",
    ]
    for each in ids:
        reply = calls.turn(each, "hello")
        assert (reply.session_id, reply.turn) == (each, 1)
    for bad in ("", "a\nb", "a" * 257, "\ud800"):
        with pytest.raises(errors.InvalidInput, match="session id"):
            calls.turn(bad, "hello")


def test_whole_dialogues_equal_their_turns(calls, session):
    turns = [
        {"user": "i want uyghur food", "state": {"label": "ignored"}},
        {"system": "Where?", "user": "north"},
    ]
    values = {"food": ["uyghur"]}
    tracked = calls.track(
        [{"id": "d1", "values": values, "turns": turns}, {"turns": []}, {"turns": turns[1:]}]
    )
    assert [(each.id, len(each.turns)) for each in tracked] == [("d1", 2), (None, 0), (None, 1)]
    calls.start(session, values=values)
    for turn, result in zip(turns, tracked[0].turns, strict=True):
        reply = calls.turn(session, turn["user"], system=turn.get("system"))
        assert (result.turn, result.state, result.changed) == (reply.turn, reply.state, reply.changed)
    with pytest.raises(errors.TooLarge, match="Dialogue 'long', turn 2"):
        calls.track([{"id": "long", "turns": [{"user": ""}, {"user": "word " * 1001}]}])


def test_a_training_files_line_is_tracked_as_it_is(calls):
    first = {"user": "thai food in the north", "transcript": "thai food up north", "meta": {"by": "ASR"}}
    second = {"user": "cheap please", "edits": {"food": "indian", "area": None}}
    [dialogue] = calls.track([{"meta": "a note", "turns": [first, second]}])
    assert dialogue.turns[1].state == {"food": "indian", "pricerange": "cheap"}
    assert dialogue.turns[1].changed == ["pricerange"]
    with pytest.raises(errors.UnknownSlot, match="Dialogue 1, turn 1"):
        calls.track([{"turns": [{"user": "", "edits": {"colour": "red"}}]}])


def test_a_stream_equals_a_turn(calls, session):
    with calls.stream(session) as stream:
        stream.start(system="Can I help?")
        assert stream.partial("i want thai food").state == {"food": "thai"}
        stream.segment("I want Indian food")
        assert stream.partial("in the north").final is False
        with pytest.raises(errors.SessionNotFound):
            calls.get(session)
        final = stream.commit()
        stream.partial("cheap")
        stream.abort()
        assert stream.commit().changed == []
    whole = calls.turn(f"{session}-whole", "I want Indian food in the north", system="Can I help?")
    assert (final.final, final.state, final.confidence) == (True, whole.state, whole.confidence)


def test_a_lone_surrogate_is_refused_and_the_stream_goes_on(calls, session):
    with calls.stream(session) as stream:
        for call in (stream.partial, lambda text: calls.turn(session, text)):
            with pytest.raises(errors.InvalidInput, match="unicode"):
                call("thai \ud83d")
        assert stream.partial("i want thai food").state == {"food": "thai"}


def test_models_are_described(calls):
    [default] = [model for model in calls.models() if model.default]
    assert (default.name, default.device) == ("restaurant", "cpu")
    assert set(default.schema_["slots"]) == {"food", "area", "pricerange"}
