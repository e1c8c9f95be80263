"""A Rasa action. Needs the `rasa` extra."""

# rasa-sdk ships no types.
# mypy: disable-error-code="import-not-found, import-untyped", allow-subclassing-any

import asyncio
import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any, ClassVar

from rasa_sdk import Action, Tracker
from rasa_sdk.events import SlotSet

from slotstream.client import AsyncClient
from slotstream.errors import IdReused, InvalidInput, SessionNotFound, SlotstreamError, Unsupported
from slotstream.integrations.prompt import prompt_from
from slotstream.replies import Reply

log = logging.getLogger("slotstream")


@dataclass
class _Exchange:
    system: str = ""
    user: str = ""
    # The Rasa slots that were set or cleared between this message and the next.
    slots: dict[str, Any] = field(default_factory=dict)


class TrackSlots(Action, ABC):
    """Sets Rasa's slots from the user's messages. Subclass it, and give it a `name`.

    The nth message is the session's nth turn, so a run sends just those that the tracker lacks: none when it
    is repeated, and several after an outage.
    """

    url = "http://127.0.0.1:8000"
    model: str | None = None
    # Tracker slot -> Rasa slot, where the names differ. Slots that the domain lacks are left out.
    rename: ClassVar[Mapping[str, str]] = {}
    # After this long the action sets nothing, and the conversation goes on.
    seconds = 2.0

    def __init__(self) -> None:
        self._slots: dict[str, list[str]] = {}

    # Abstract, or the action server would register this class too.
    @abstractmethod
    def name(self) -> str: ...

    @cached_property
    def client(self) -> AsyncClient:
        return AsyncClient(self.url, api_key=os.environ.get("SLOTSTREAM_API_KEY"), retries=1)

    def session_id(self, tracker: Tracker) -> str:
        """A restart, a new Rasa session and a rewind each begin a new session."""
        events = _current(tracker.events)
        rewinds = sum(event["event"] in ("rewind", "undo") for event in events)
        identity = (tracker.sender_id, self.model, events[0].get("timestamp") if events else None, rewinds)
        return f"rasa-{sha256(repr(identity).encode()).hexdigest()[:32]}"

    async def run(self, dispatcher: object, tracker: Tracker, domain: object) -> list[dict[str, Any]]:
        try:
            async with asyncio.timeout(self.seconds):
                state, changed = await self._catch_up(tracker)
        except (SlotstreamError, TimeoutError) as error:
            log.error("No slots were set, and the next run will catch up: %r", error)
            return []
        values = {self.rename.get(slot, slot): state.get(slot) for slot in sorted({*state, *changed})}
        held = {name: _as_text(value) for name, value in tracker.slots.items()}
        return [SlotSet(name, value) for name, value in values.items() if held.get(name, value) != value]

    async def _catch_up(self, tracker: Tracker) -> tuple[dict[str, str], set[str]]:
        """The state, and the slots that the user has changed since Rasa last set them."""
        session, exchanges = self.session_id(tracker), _exchanges(tracker)
        try:
            reply = await self.client.get(session)
        except SessionNotFound:
            reply = await self.client.start(session, model=self.model, request_id="start")
        tracked = await self._slots_of(reply.model)
        changed: set[str] = set()
        for number in range(reply.turn, len(exchanges)):
            # The latest stored turn too, since its reply may never have reached Rasa.
            if number:
                reply = await self._turn(session, number, exchanges[number])
                changed.update(reply.changed)
                reply = await self.client.get(session) if exchanges[number].slots else reply
            for slot in tracked:
                if (name := self.rename.get(slot, slot)) in exchanges[number].slots:
                    changed.discard(slot)
                    if (value := _as_text(exchanges[number].slots[name])) != reply.state.get(slot):
                        with suppress(Unsupported):
                            reply = await self._set(session, slot, value)
        return reply.state, changed

    async def _slots_of(self, model: str) -> list[str]:
        if model not in self._slots:
            self._slots = {info.name: list(info.schema_["slots"]) for info in await self.client.models()}
        return self._slots.get(model, [])

    async def _turn(self, session: str, number: int, exchange: _Exchange) -> Reply:
        identity: dict[str, Any] = {"turn": number, "turn_id": f"message-{number}"}
        try:
            return await self.client.turn(session, exchange.user, system=exchange.system, **identity)
        except (InvalidInput, IdReused) as error:
            # It counts as silence, or no later message could be tracked. Sent again, it meets that silence.
            log.error("The tracker refused a message: %s", error)
            return await self.client.turn(session, "", **identity)

    async def _set(self, session: str, slot: str, value: str | None) -> Reply:
        try:
            return await self.client.update(session, state={slot: value})
        except InvalidInput:
            # The tracker cannot hold Rasa's value, and must not bring back its own old one.
            return await self.client.update(session, state={slot: None})


def _current(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    starts = [index for index, event in enumerate(events) if event["event"] in ("restart", "session_started")]
    return events[starts[-1] if starts else 0 :]


def _exchanges(tracker: Tracker) -> list[_Exchange]:
    """What came before the first message, then one for each message."""
    exchanges, said = [_Exchange()], []
    for event in _current(tracker.applied_events()):
        match event["event"]:
            case "bot":
                said.append(event.get("text"))
            case "user":
                # A button's payload, such as /affirm, is not speech.
                text = event.get("text") or ""
                exchanges.append(_Exchange(prompt_from(said), "" if text.startswith("/") else text))
                said = []
            case "slot":
                exchanges[-1].slots[event["name"]] = event["value"]
            case "reset_slots":
                exchanges[-1].slots = dict.fromkeys(tracker.slots)
    return exchanges


def _as_text(value: object) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else str(value)
