"""A LiveKit Agents helper. Needs the `livekit` extra."""

# The tests check this file again where LiveKit Agents is installed.
# mypy: disable-error-code="import-not-found"

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from livekit.agents import AgentSession, ConversationItemAddedEvent, UserInputTranscribedEvent
from livekit.agents.llm import ChatMessage

from slotstream.calls import Calls
from slotstream.integrations.voice import VoiceCall
from slotstream.replies import Reply


class SlotListener:
    """Tracks an AgentSession's spoken and typed turns from its events, until it closes."""

    def __init__(
        self,
        session: AgentSession[Any],
        tracker: Calls,
        session_id: str,
        *,
        model: str | None = None,
        on_state: Callable[[Reply], Awaitable[None]] | None = None,
    ) -> None:
        self.call = VoiceCall(tracker, session_id, model=model, on_state=on_state)
        # Turns that `user_turn_completed` has stored, and that the session has yet to announce.
        self._early: list[ChatMessage] = []
        self._closing: asyncio.Task[None] | None = None
        session.on("user_input_transcribed", self._transcribed)
        session.on("conversation_item_added", self._added)
        session.on("close", lambda _: self._close())

    async def user_turn_completed(self, message: ChatMessage, seconds: float = 0.25) -> Reply | None:
        """For `Agent.on_user_turn_completed`: the state before the LLM runs, or None after `seconds`."""
        self._early.append(message)
        self.call.end_turn(message.text_content or "")
        return await self.call.settled(seconds)

    async def aclose(self) -> None:
        """Waits until the last turn is stored, for a job's shutdown callback."""
        await self._close()

    def _transcribed(self, event: UserInputTranscribedEvent) -> None:
        (self.call.segment if event.is_final else self.call.partial)(event.transcript)

    def _added(self, event: ConversationItemAddedEvent) -> None:
        if not isinstance(item := event.item, ChatMessage) or not (text := item.text_content):
            return
        if item.role == "assistant":
            self.call.bot_said(text)
        elif item.role == "user":
            # By text, since a pre-emptive reply announces the same turn under another id.
            early = [message.text_content for message in self._early]
            if text in early:
                del self._early[: early.index(text) + 1]
            else:
                self.call.end_turn(text)

    def _close(self) -> asyncio.Task[None]:
        self._closing = self._closing or asyncio.create_task(self.call.close())
        return self._closing
