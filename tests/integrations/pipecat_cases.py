"""A real Pipecat pipeline with its real aggregators. Only the recogniser and the LLM are scripted."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.turns.user_turn_strategies import ExternalUserTurnStrategies
from pipecat.workers.runner import WorkerRunner

from slotstream.integrations.pipecat import SlotProcessor
from tests.integrations.waiting import until

pytestmark = pytest.mark.anyio
QUESTION = "Which part of town?"
TURNS = [("", "I want thai food"), (QUESTION, "I don't care")]


class AskingLLM(FrameProcessor):
    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if not isinstance(frame, frames.LLMContextFrame):
            return await self.push_frame(frame, direction)
        await self.push_frame(frames.LLMFullResponseStartFrame())
        await self.push_frame(frames.LLMTextFrame(QUESTION))
        return await self.push_frame(frames.LLMFullResponseEndFrame())


class Caller:
    def __init__(self, slots):
        self.context = LLMContext()
        strategies = LLMUserAggregatorParams(user_turn_strategies=ExternalUserTurnStrategies())
        self.user, assistant = LLMContextAggregatorPair(self.context, user_params=strategies)
        pipeline = Pipeline([slots, self.user, AskingLLM(), assistant])
        self.worker = PipelineWorker(pipeline, cancel_on_idle_timeout=False, enable_rtvi=False)
        self.answers = 0
        slots.add_event_handler("on_after_process_frame", self._count)

    async def _count(self, processor, frame):
        self.answers += isinstance(frame, frames.LLMContextAssistantTurnFrame)

    async def begins(self, interim):
        await self.worker.queue_frame(frames.UserStartedSpeakingFrame())
        await self.worker.queue_frame(frames.InterimTranscriptionFrame(interim, "user", ""))

    async def ends(self, text):
        """Returns once the bot has answered."""
        answers = self.answers
        await self.worker.queue_frame(frames.TranscriptionFrame(text, "user", "", finalized=True))
        await self.worker.queue_frame(frames.UserStoppedSpeakingFrame())
        await until(lambda: self.answers > answers)


@asynccontextmanager
async def calling(slots):
    caller, runner, started = Caller(slots), WorkerRunner(handle_sigint=False), asyncio.Event()
    caller.worker.add_event_handler("on_pipeline_started", lambda *_: started.set())
    await runner.add_workers(caller.worker)
    running = asyncio.create_task(runner.run())
    await until(started.is_set)
    try:
        yield caller
    finally:
        await caller.worker.queue_frame(frames.EndFrame())
        await asyncio.wait_for(running, 60)


async def test_interims_stream_and_turns_are_stored_with_what_the_bot_said(client, session, holds):
    slots, seen = SlotProcessor(client, session), []

    @slots.event_handler("on_state")
    async def on_state(processor, reply):
        seen.append((reply.final, reply.state))

    async with calling(slots) as caller:
        await caller.begins("I want indian food")
        await until(lambda: (False, {"food": "indian"}) in seen)
        await caller.ends("I want thai food")
        await caller.begins("I don't")
        await caller.ends("I don't care")
        assert (await slots.call.settled(60)).state == {"food": "thai", "area": "dontcare"}
    assert [state for final, state in seen if final] == [
        {"food": "thai"},
        {"food": "thai", "area": "dontcare"},
    ]
    holds(session, *TURNS)


async def test_speculation_and_muted_speech_are_not_tracked(client, session, holds):
    slots, seen = SlotProcessor(client, session), []
    slots.add_event_handler("on_state", lambda _, reply: seen.append(reply.state))
    async with calling(slots) as caller:
        await caller.user.broadcast_frame(
            frames.LLMContextUserTurnFrame, text="cheap", timestamp="", speculation=True
        )
        await caller.user.broadcast_frame(frames.UserMuteStartedFrame)
        await slots.queue_frame(frames.InterimTranscriptionFrame("in the north", "user", ""))
        await caller.user.broadcast_frame(frames.UserMuteStoppedFrame)
        await asyncio.sleep(0.2)
        await caller.begins("I want thai food")
        await caller.ends("I want thai food")
        await slots.call.settled(60)
    assert seen and all(state == {"food": "thai"} for state in seen)
    holds(session, TURNS[0])


async def test_the_bot_answers_while_the_tracker_is_stalled_and_no_turn_is_lost(
    client, session, stalled, holds
):
    slots = SlotProcessor(client, session)
    async with calling(slots) as caller:
        with stalled():
            for _, text in TURNS:
                await caller.begins(text)
                await caller.ends(text)
            assert await slots.call.settled() is None
        await slots.call.settled(60)
    holds(session, *TURNS)
