"""What the voice plugs share."""

import asyncio
import random

import pytest

from slotstream import AsyncClient, AsyncTracker
from slotstream.integrations.voice import VoiceCall
from tests.integrations.waiting import until
from tests.servers import Server

pytestmark = pytest.mark.anyio
TURNS = [("Hello!", "I want thai food"), ("Which part of town?", "I don't care"), ("", "make it indian food")]


async def test_partials_are_revised_and_segments_add_up(client, server, session):
    call = VoiceCall(client, session)

    async def reaches(**state):
        await until(lambda: call.latest and call.latest.state == state)

    call.partial("I want thai food")
    await reaches(food="thai")
    call.segment("I want indian food")
    call.partial("in the north")
    await reaches(food="indian", area="north")
    assert call.latest.final is False and server.http.get(f"/v1/sessions/{session}").status_code == 404
    await call.close()


@pytest.mark.parametrize("seed", range(5))
async def test_any_pace_of_events_stores_the_same_turns_and_reports_them_in_order(
    client, session, holds, seed
):
    rng, reports = random.Random(seed), []

    async def on_state(reply):
        reports.append((reply.turn, reply.final))
        raise RuntimeError("A faulty handler must not stop the tracking.")

    call = VoiceCall(client, session, on_state=on_state)
    for system, user in TURNS:
        call.bot_said(system)
        for _ in range(rng.randrange(6)):
            rng.choice([call.partial, call.segment])(rng.choice(["greek", "", "in the west"]))
            await asyncio.sleep(rng.choice([0, 0.001, 0.02]))
        call.end_turn(user)
    await call.close(60)
    holds(session, *TURNS)
    assert reports == sorted(reports) and [turn for turn, final in reports if final] == [1, 2, 3]


async def test_turns_whose_replies_timed_out_are_stored_once(server, session, stalled, holds, caplog):
    async with AsyncClient(server.url, timeout=0.2, retries=0) as impatient:
        call = VoiceCall(impatient, session)
        with stalled():
            for system, user in TURNS:
                call.bot_said(system)
                call.partial(user)
                call.end_turn(user)
                assert await call.settled(0.01) is None
            await until(lambda: "3 turns wait" in caplog.text)
        assert (await call.settled(60)).turn == 3
        await call.close()
    holds(session, *TURNS)


async def test_a_call_ends_without_its_tracker_and_says_what_is_lost(tmp_path, caplog):
    async with AsyncClient(Server(tmp_path).url) as absent:
        call = VoiceCall(absent, "a")
        call.partial("thai")
        call.end_turn("thai food")
        await call.close(0.05)
    assert "confirmed 1 of its turns" in caplog.text and "thai" not in caplog.text


async def test_a_refused_turn_blocks_no_other_and_a_monologue_loses_none(caplog):
    async with AsyncTracker(device="cpu") as tracker:
        call = VoiceCall(tracker, "a")
        call.end_turn("word " * 2000)
        assert await call.settled(60) is None and "refused a turn" in caplog.text
        call.bot_said("and so on, " * 5000 + "What food would you like?")
        call.end_turn("thai food")
        assert (await call.settled(60)).state == {"food": "thai"}
        await call.close()
