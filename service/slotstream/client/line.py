"""A stream's line to a server.

Each partial carries the turn's whole text, so a new socket can take over at any word. The commit goes by
HTTP, where it is retried like any other turn.
"""

import json
from collections.abc import Awaitable, Callable

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from slotstream.client.problems import error_from
from slotstream.client.transports import Socket, Transport
from slotstream.errors import Unavailable
from slotstream.messages import Opening, TurnRequest
from slotstream.replies import Reply


class SocketLine:
    def __init__(
        self, transport: Transport, path: str, commit: Callable[[TurnRequest], Awaitable[Reply]]
    ) -> None:
        self._transport, self._path, self._commit = transport, path, commit
        self._socket: Socket | None = None
        self._sent: Opening | None = None
        # A call that was cancelled or timed out leaves its reply on the socket.
        self._in_step = True

    async def begin(self, opening: Opening) -> None:
        """`start` goes with the first partial, so it can neither fail nor wait."""

    async def guess(self, opening: Opening, text: str) -> Reply:
        try:
            try:
                return await self._guess(opening, text)
            except ConnectionClosed:
                # The server closes idle sockets, and all of them when it stops.
                return await self._guess(opening, text)
        except InvalidStatus as refusal:
            raise error_from(refusal.response.status_code, bytes(refusal.response.body)) from None
        except (OSError, WebSocketException) as cause:
            raise Unavailable(f"The server's stream did not answer: {cause!r}.") from cause

    async def commit(self, request: TurnRequest) -> Reply:
        return await self._commit(request)

    async def close(self) -> None:
        socket, self._socket, self._sent = self._socket, None, None
        if socket:
            await socket.close()

    async def _guess(self, opening: Opening, text: str) -> Reply:
        if not self._in_step:
            await self.close()
        self._in_step = False
        socket = self._socket = self._socket or await self._transport.connect(self._path)
        if self._sent is not opening:
            await socket.send(json.dumps({"type": "start", **opening.model_dump(exclude_none=True)}))
            self._sent = opening
        await socket.send(json.dumps({"type": "partial", "text": text}))
        # Whatever failed `start` fails the partial as well, unless it has passed since.
        while (message := json.loads(data := await socket.receive())).get("in_reply_to") == "start":
            pass
        if message.get("type") != "error":
            self._in_step = True
            return Reply.model_validate(message)
        self._in_step = message["in_reply_to"] == "partial"
        raise error_from(message["status"], data)
