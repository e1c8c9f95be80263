"""A real AgentSession. Only the recogniser and the LLM are scripted."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from livekit import rtc
from livekit.agents import Agent, AgentSession, llm, stt
from livekit.agents.voice.io import AudioInput

from slotstream.integrations.livekit import SlotListener
from tests.integrations.waiting import until

pytestmark = pytest.mark.anyio
QUESTION = "Which part of town?"
TURNS = [("", "I want thai food"), (QUESTION, "I don't care")]
Kind = stt.SpeechEventType


class Silence(AudioInput):
    async def __anext__(self):
        await asyncio.sleep(0.02)
        return rtc.AudioFrame.create(16_000, 1, 320)


# The session insists on these two, and the agent's nodes then stand in for them.
class UnusedSTT(stt.STT):
    _recognize_impl = None


class UnusedLLM(llm.LLM):
    chat = None


class Host(Agent):
    def __init__(self, hooked):
        super().__init__(instructions="Find a restaurant.")
        self.hooked, self.slots, self.speech, self.before_llm = hooked, None, asyncio.Queue(), []

    async def stt_node(self, audio, model_settings):
        while True:
            kind, text = await self.speech.get()
            yield stt.SpeechEvent(
                kind, alternatives=[stt.SpeechData("en", text, confidence=1)] if text else []
            )

    async def llm_node(self, chat_ctx, tools, model_settings):
        yield QUESTION

    async def on_user_turn_completed(self, turn_ctx, new_message):
        if self.hooked:
            self.before_llm.append(await self.slots.user_turn_completed(new_message, self.hooked))

    def answers(self):
        return sum(getattr(item, "role", "") == "assistant" for item in self.session.history.items)

    def hears(self, interim):
        self.speech.put_nowait((Kind.START_OF_SPEECH, ""))
        self.speech.put_nowait((Kind.INTERIM_TRANSCRIPT, interim))

    async def answers_to(self, text):
        answers = self.answers()
        self.speech.put_nowait((Kind.FINAL_TRANSCRIPT, text))
        self.speech.put_nowait((Kind.END_OF_SPEECH, ""))
        await until(lambda: self.answers() > answers)


@asynccontextmanager
async def calling(client, session_id, *, hooked=None, preemptive=True, on_state=None):
    """`hooked` is how long the agent's hook waits for the state, if it has one."""
    handling = {
        "turn_detection": "stt",
        "endpointing": {"min_delay": 0.05},
        "interruption": {"mode": "vad"},
        "preemptive_generation": {"enabled": preemptive},
    }
    recogniser = UnusedSTT(capabilities=stt.STTCapabilities(streaming=True, interim_results=True))
    session = AgentSession(stt=recogniser, llm=UnusedLLM(), vad=None, turn_handling=handling)
    session.input.audio = Silence(label="silence")
    host = Host(hooked)
    host.slots = SlotListener(session, client, session_id, on_state=on_state)
    await session.start(host, record=False)
    try:
        yield host
    finally:
        await session.aclose()
        await host.slots.aclose()


@pytest.mark.parametrize("preemptive", [True, False])
@pytest.mark.parametrize("hooked", [60, None])
async def test_interims_stream_and_each_turn_is_stored_once(client, session, holds, hooked, preemptive):
    seen = []

    async def on_state(reply):
        seen.append((reply.final, reply.state))

    async with calling(client, session, hooked=hooked, preemptive=preemptive, on_state=on_state) as host:
        host.hears("I want indian food")
        await until(lambda: (False, {"food": "indian"}) in seen)
        await host.answers_to("I want thai food")
        host.hears("I don't")
        await host.answers_to("I don't care")
        await host.session.run(user_input="something cheap")
        await host.slots.call.settled(60)
    states = [{"food": "thai"}, {"food": "thai", "area": "dontcare"}]
    assert [reply.state for reply in host.before_llm] == (states if hooked else [])
    holds(session, *TURNS, (QUESTION, "something cheap"))


async def test_the_agent_answers_while_the_tracker_is_stalled_and_no_turn_is_lost(
    client, session, stalled, holds
):
    async with calling(client, session, hooked=0.05) as host:
        with stalled():
            for _, text in TURNS:
                host.hears(text)
                await host.answers_to(text)
        assert host.before_llm == [None, None]
        await host.slots.call.settled(60)
    holds(session, *TURNS)
