"""The streaming protocol: one WebSocket for one session's turns."""

import asyncio
from contextlib import suppress
from time import perf_counter
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from slotstream.api.endpoint import path_name, wants_detail
from slotstream.api.guard import Guard
from slotstream.api.problems import problem_for, response_for
from slotstream.errors import InvalidInput, SlotstreamError, Unauthorized, as_problem
from slotstream.messages import Message, Opening, User, check_session_id, explain
from slotstream.replies import Problem, Reply
from slotstream.stream import AsyncStream
from slotstream.tracking.core import Core
from slotstream.tracking.drafts import DraftLine

# A browser cannot set headers on a socket, so it may offer the subprotocols ["bearer", key].
_BEARER = "bearer"
_SECONDS_FOR_KEY = 5.0
_POLICY_VIOLATION = 1008


class _Start(Opening):
    type: Literal["start"]


class _Words(Message):
    type: Literal["partial", "segment"]
    text: str


class _Commit(Message):
    type: Literal["commit"]
    user: User | None = None


class _Abort(Message):
    type: Literal["abort"]


class _Auth(Message):
    type: Literal["auth"]
    key: str


_Any = _Start | _Words | _Commit | _Abort | _Auth
_MESSAGE: TypeAdapter[_Any] = TypeAdapter(Annotated[_Any, Field(discriminator="type")])


class _Fault(Problem):
    type: Literal["error"] = "error"
    # The type of the message at fault, so that a caller can keep replies and messages in step.
    in_reply_to: str | None


class _Conversation:
    """Turns each message into a call on the stream."""

    def __init__(self, stream: AsyncStream) -> None:
        self._stream = stream
        # A turn whose `start` or `segment` was unreadable must not be stored without it.
        self._spoilt_by: str | None = None

    async def answer(self, data: str | bytes) -> tuple[str | None, Reply | SlotstreamError | None]:
        try:
            message = _MESSAGE.validate_json(data, strict=True)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"].startswith("union_tag"):
                return None, InvalidInput("`type` must be start, partial, segment, commit or abort.")
            kind = next(map(str, first["loc"]), None)
            if kind in ("start", "segment"):
                self._spoilt_by = kind
            return kind, explain(error)
        try:
            return message.type, await self._act(message)
        except Exception as error:
            return message.type, as_problem(error)

    async def _act(self, message: _Any) -> Reply | None:
        stream, spoilt_by = self._stream, self._spoilt_by
        if isinstance(message, _Start):
            self._spoilt_by = None
            await stream.start(**{name: getattr(message, name) for name in Opening.model_fields})
        elif isinstance(message, _Abort) or (spoilt_by and isinstance(message, _Commit)):
            self._spoilt_by = None
            await stream.abort()
        if not isinstance(message, _Words | _Commit):
            return None
        if spoilt_by:
            raise InvalidInput(
                f"This turn is dropped, because a `{spoilt_by}` of it was refused. Send `start`."
            )
        if isinstance(message, _Commit):
            return await stream.commit(message.user)
        return await (stream.partial if message.type == "partial" else stream.segment)(message.text)


class Sockets:
    def __init__(self, core: Core, guard: Guard, idle_seconds: float) -> None:
        self._core, self._guard, self._idle_seconds = core, guard, idle_seconds

    async def serve(self, socket: WebSocket) -> None:
        began = perf_counter()
        with suppress(WebSocketDisconnect), self._core.metrics.streams.track_inprogress():
            try:
                await self._converse(socket, await self._open(socket))
            except SlotstreamError as error:
                self._core.metrics.request("stream_open", error.code, error.status, perf_counter() - began)
                if socket.application_state.name == "CONNECTING":
                    await socket.send_denial_response(response_for(error))
                else:
                    await socket.send_text(_fault("auth", error))
                    await socket.close(_POLICY_VIOLATION, error.code)

    async def _open(self, socket: WebSocket) -> AsyncStream:
        guard, offered = self._guard, socket.scope["subprotocols"]
        bearer = offered[:1] == [_BEARER]
        tenant = None
        if guard.has_keys and bearer:
            tenant = guard.tenant_of("".join(offered[1:2]).encode())
        elif not guard.has_keys or "authorization" in socket.headers:
            tenant = guard.admit(socket.scope)
        session_id, detail = path_name(socket.scope), wants_detail(socket.scope)
        check_session_id(session_id)
        await socket.accept(_BEARER if bearer else None)
        tenant = tenant or guard.tenant_of(await _key_from_first_message(socket))
        return AsyncStream(DraftLine(self._core, session_id, detail, tenant))

    async def _converse(self, socket: WebSocket, stream: AsyncStream) -> None:
        conversation = _Conversation(stream)
        try:
            # No message is read until the last is answered, so a fast sender is held back by TCP.
            while True:
                async with asyncio.timeout(self._idle_seconds):
                    data = await _receive(socket)
                began = perf_counter()
                kind, result = await conversation.answer(data)
                outcome, status = "ok", 200
                async with asyncio.timeout(self._idle_seconds):
                    if isinstance(result, SlotstreamError):
                        outcome, status = result.code, result.status
                        await socket.send_text(_fault(kind, result))
                    elif result is not None:
                        await socket.send_text(result.model_dump_json())
                self._core.metrics.request(
                    f"stream_{kind or 'other'}", outcome, status, perf_counter() - began
                )
                # Messages that are already here are received without suspending, which would starve others.
                await asyncio.sleep(0)
        except TimeoutError:
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await socket.close(reason="idle")


async def _key_from_first_message(socket: WebSocket) -> bytes:
    try:
        async with asyncio.timeout(_SECONDS_FOR_KEY):
            return _Auth.model_validate_json(await _receive(socket)).key.encode()
    except (TimeoutError, ValidationError):
        raise Unauthorized(
            'Send a key: in an Authorization header, as the subprotocols ["bearer", key],'
            ' or in a first message {"type": "auth", "key": ...}.'
        ) from None


async def _receive(socket: WebSocket) -> str | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(message["code"])
    return message.get("text") or message.get("bytes") or ""


def _fault(kind: str | None, error: SlotstreamError) -> str:
    return _Fault(in_reply_to=kind, **dict(problem_for(error))).model_dump_json()
