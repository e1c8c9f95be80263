"""The Python API's calls as HTTP requests, with retries."""

import random
from urllib.parse import quote
from uuid import uuid4

from slotstream.calls import Calls
from slotstream.client.line import SocketLine
from slotstream.client.problems import error_from
from slotstream.client.transports import NO_ANSWER, Transport
from slotstream.errors import Unavailable
from slotstream.messages import (
    DeleteRequest,
    GetRequest,
    PreviewRequest,
    SessionRequest,
    StartRequest,
    TrackRequest,
    TurnRequest,
    UndoRequest,
    UpdateRequest,
    check_session_id,
)
from slotstream.replies import ModelInfo, ModelList, Reply, TrackReply
from slotstream.stream import Line

# Each request's method, the end of its path, and the field that makes a repeat harmless.
_ROUTES: dict[type, tuple[str, str, str | None]] = {
    TurnRequest: ("POST", "/turns", "turn_id"),
    PreviewRequest: ("POST", "/preview", None),
    StartRequest: ("PUT", "", "request_id"),
    UpdateRequest: ("PATCH", "", "request_id"),
    UndoRequest: ("POST", "/undo", "request_id"),
    GetRequest: ("GET", "", None),
    DeleteRequest: ("DELETE", "", None),
}
_TRACK_SECONDS = 120.0
_LONGEST_PAUSE = 5.0


class Remote(Calls):
    def __init__(self, transport: Transport, retries: int) -> None:
        self._transport, self._retries = transport, retries

    async def models(self) -> list[ModelInfo]:
        return ModelList.model_validate_json(await self._call("GET", "/v1/models")).models

    async def close(self) -> None:
        await self._transport.close()

    async def _submit(self, session_id: str, request: SessionRequest, detail: bool) -> Reply | None:
        method, ending, id_field = _ROUTES[type(request)]
        if id_field and getattr(request, id_field) is None:
            request = request.model_copy(update={id_field: uuid4().hex})
        body = None if method in ("GET", "DELETE") else request.model_dump_json(exclude_none=True)
        reply = await self._call(method, _path(session_id, ending, detail), body)
        return Reply.model_validate_json(reply) if reply else None

    async def _track(self, request: TrackRequest) -> TrackReply:
        body = request.model_dump_json(exclude_none=True)
        return TrackReply.model_validate_json(await self._call("POST", "/v1/track", body, _TRACK_SECONDS))

    def _line(self, session_id: str, detail: bool) -> Line:
        path = _path(session_id, "/stream", detail)
        return SocketLine(self._transport, path, lambda request: self._ask(session_id, request, detail))

    async def _call(self, method: str, path: str, body: str | None = None, seconds: float = 0) -> bytes:
        transport, attempt = self._transport, 0
        while True:
            pause = 0.1 * 2**attempt
            try:
                response = await transport.request(method, path, body, max(seconds, transport.timeout))
            except NO_ANSWER as cause:
                if attempt >= self._retries:
                    raise Unavailable(
                        f"The server at {transport.address} did not answer: {cause!r}."
                    ) from cause
            else:
                if 200 <= response.status < 300:
                    return response.content
                error = error_from(response.status, response.content)
                if attempt >= self._retries or not isinstance(error, Unavailable):
                    raise error
                if response.retry_after.isdigit():
                    pause = int(response.retry_after)
            # Spread out, or every caller would come back at the same moment.
            await transport.sleep(min(pause, _LONGEST_PAUSE) * random.uniform(1, 1.3))
            attempt += 1


def _path(session_id: str, ending: str, detail: bool) -> str:
    check_session_id(session_id)
    # Dots too, or the ids "." and ".." would be read as steps in the path.
    segment = quote(session_id, safe="").replace(".", "%2E")
    return f"/v1/sessions/{segment}{ending}{'?detail=true' if detail else ''}"
