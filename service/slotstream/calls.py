"""The Python API's methods, written once for the trackers and the clients."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from types import TracebackType
from typing import Any, Self

from slotstream.messages import (
    ActsInput,
    DeleteRequest,
    Dialogue,
    GetRequest,
    PreviewRequest,
    SessionRequest,
    StartRequest,
    TrackRequest,
    TurnRequest,
    UndoRequest,
    UpdateRequest,
    UserInput,
    build,
)
from slotstream.replies import ModelInfo, Reply, TrackedDialogue, TrackReply
from slotstream.stream import AsyncStream, Line


class Calls(ABC):
    async def turn(
        self,
        session_id: str,
        user: UserInput,
        *,
        system: str | None = None,
        system_acts: ActsInput | None = None,
        model: str | None = None,
        turn_id: str | None = None,
        turn: int | None = None,
        detail: bool = False,
    ) -> Reply:
        """Tracks and stores a turn. `user` is text or an n-best list; `system` is what the bot said."""
        request = build(
            TurnRequest,
            user=user,
            system=system,
            system_acts=system_acts,
            model=model,
            turn_id=turn_id,
            turn=turn,
        )
        return await self._ask(session_id, request, detail)

    async def preview(
        self,
        session_id: str,
        user: UserInput,
        *,
        system: str | None = None,
        system_acts: ActsInput | None = None,
        model: str | None = None,
        detail: bool = False,
    ) -> Reply:
        """What `turn` would return, with nothing stored."""
        request = build(PreviewRequest, user=user, system=system, system_acts=system_acts, model=model)
        return await self._ask(session_id, request, detail)

    async def start(
        self,
        session_id: str,
        *,
        model: str | None = None,
        state: Mapping[str, str | None] | None = None,
        values: Mapping[str, Sequence[str]] | None = None,
        ttl_seconds: int | None = None,
        reference_time: date | str | None = None,
        timezone: str | None = None,
        request_id: str | None = None,
    ) -> Reply:
        """Starts or restarts a session. A first turn does so too, with the defaults."""
        request = build(
            StartRequest,
            model=model,
            state=state,
            values=values,
            ttl_seconds=ttl_seconds,
            reference_time=reference_time,
            timezone=timezone,
            request_id=request_id,
        )
        return await self._ask(session_id, request)

    async def get(self, session_id: str, *, detail: bool = False) -> Reply:
        """The current state. Raises SessionNotFound if the session is unknown or has expired."""
        return await self._ask(session_id, GetRequest(), detail)

    async def update(
        self,
        session_id: str,
        *,
        state: Mapping[str, str | None] | None = None,
        values: Mapping[str, Sequence[str]] | None = None,
        request_id: str | None = None,
    ) -> Reply:
        """Sets slots, clears them with None, and adds values to this session's lists."""
        return await self._ask(
            session_id, build(UpdateRequest, state=state, values=values, request_id=request_id)
        )

    async def undo(self, session_id: str, *, request_id: str | None = None) -> Reply:
        """Takes back the latest turn or update."""
        return await self._ask(session_id, build(UndoRequest, request_id=request_id))

    async def delete(self, session_id: str) -> None:
        await self._submit(session_id, DeleteRequest(), False)

    async def track(
        self, dialogues: Iterable[Dialogue | Mapping[str, Any]], *, model: str | None = None
    ) -> list[TrackedDialogue]:
        """Every turn's state for whole dialogues, each `{"id"?, "turns": [...]}`. Nothing is stored."""
        return (await self._track(build(TrackRequest, model=model, dialogues=list(dialogues)))).dialogues

    def stream(self, session_id: str, *, detail: bool = False) -> AsyncStream:
        """Word-by-word tracking of this session's turns."""
        return AsyncStream(self._line(session_id, detail))

    @abstractmethod
    async def models(self) -> list[ModelInfo]: ...

    @abstractmethod
    async def close(self) -> None: ...

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        await self.close()

    async def _ask(self, session_id: str, request: SessionRequest, detail: bool = False) -> Reply:
        reply = await self._submit(session_id, request, detail)
        assert reply is not None
        return reply

    @abstractmethod
    async def _submit(self, session_id: str, request: SessionRequest, detail: bool) -> Reply | None: ...

    @abstractmethod
    async def _track(self, request: TrackRequest) -> TrackReply: ...

    @abstractmethod
    def _line(self, session_id: str, detail: bool) -> Line: ...
