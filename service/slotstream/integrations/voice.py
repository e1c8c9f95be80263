"""One voice call's tracking, kept off the audio path. The Pipecat and LiveKit plugs are built on it."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple
from uuid import uuid4

from slotstream.calls import Calls
from slotstream.errors import SlotstreamError, Unavailable
from slotstream.integrations.prompt import prompt_from
from slotstream.replies import Reply

log = logging.getLogger("slotstream")
_RETRY_SECONDS = 0.5


class _Turn(NamedTuple):
    id: str
    system: str
    user: str


class VoiceCall:
    """Takes a call's events without ever waiting. Ended turns are stored in order, each once.

    `on_state` gets each partial's reply, and with `final` set, each stored turn's.
    """

    def __init__(
        self,
        tracker: Calls,
        session_id: str,
        *,
        model: str | None = None,
        on_state: Callable[[Reply], Awaitable[None]] | None = None,
    ) -> None:
        # The latest reply of either kind. During an outage it falls behind the call.
        self.latest: Reply | None = None
        self._tracker, self._session_id, self._model, self._on_state = tracker, session_id, model, on_state
        self._stream = tracker.stream(session_id)
        self._turn = _Turn(uuid4().hex, "", "")
        self._segments: list[str] = []
        self._backlog: deque[_Turn] = deque()
        self._stored: Reply | None = None
        self._opened: tuple[str, str] | None = None
        self._storing: asyncio.Task[None] | None = None
        self._guessing: asyncio.Task[None] | None = None
        self._caught_up = asyncio.Event()
        self._caught_up.set()

    def bot_said(self, text: str) -> None:
        self._turn = self._turn._replace(system=prompt_from([self._turn.system, text]))

    def partial(self, text: str) -> None:
        """`text` replaces the open segment."""
        self._turn = self._turn._replace(user=" ".join([*self._segments, text]))
        if not self._guessing or self._guessing.done():
            self._guessing = asyncio.create_task(self._guess())

    def segment(self, text: str) -> None:
        """`text` is the open segment's final form."""
        self.partial(text)
        self._segments.append(text)

    def end_turn(self, text: str) -> None:
        """`text` is all that the user said in this turn."""
        self._backlog.append(self._turn._replace(user=text))
        self._turn, self._segments = _Turn(uuid4().hex, "", ""), []
        self._caught_up.clear()
        if not self._storing or self._storing.done():
            self._storing = asyncio.create_task(self._store())

    async def settled(self, seconds: float = 0.25) -> Reply | None:
        """The state after the last ended turn. None if there is none, it was refused, or `seconds` pass."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._caught_up.wait()
        return None if self._backlog else self._stored

    async def close(self, seconds: float = 2.0) -> None:
        """Gives the last turns `seconds` to be stored. The tracker stays open, as other calls may share it."""
        await self.settled(seconds)
        tasks = [task for task in (self._storing, self._guessing) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._stream.close()
        if self._backlog:
            log.error("A call ended before the tracker had confirmed %d of its turns.", len(self._backlog))

    async def _store(self) -> None:
        while self._backlog:
            turn = self._backlog[0]
            try:
                reply = await self._tracker.turn(
                    self._session_id, turn.user, system=turn.system, model=self._model, turn_id=turn.id
                )
                reply.final, self._stored = True, reply
            except Unavailable as error:
                log.warning("The tracker is away, and %d turns wait for it: %s", len(self._backlog), error)
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            except SlotstreamError as error:
                log.error("The tracker refused a turn: %s", error)
                self._stored = None
            self._backlog.popleft()
            if not self._backlog:
                self._caught_up.set()
            if self._stored:
                await self._report(self._stored)

    async def _guess(self) -> None:
        """One request at a time, always for the newest words, so that a slow tracker builds no queue."""
        sent = None
        # A guess goes on from the stored state, which must have the turns before it.
        while await self._caught_up.wait() and (turn := self._turn) != sent and turn.user:
            sent = turn
            # A lost guess costs nothing, and the turn's end reports any lasting fault.
            with suppress(SlotstreamError):
                if self._opened != (turn.id, turn.system):
                    await self._stream.start(system=turn.system, model=self._model)
                    self._opened = turn.id, turn.system
                reply = await self._stream.partial(turn.user)
                if turn.id == self._turn.id:
                    await self._report(reply)

    async def _report(self, reply: Reply) -> None:
        self.latest = reply
        try:
            if self._on_state:
                await self._on_state(reply)
        except Exception:
            log.exception("on_state failed.")
