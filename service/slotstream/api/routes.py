"""The `/v1` routes: one table for both the router and the OpenAPI document."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from pydantic import BaseModel

from slotstream.api.endpoint import MAX_BODY, Call
from slotstream.errors import Overloaded, TooLarge
from slotstream.messages import (
    DeleteRequest,
    Dialogue,
    DialogueTurn,
    GetRequest,
    PreviewRequest,
    SessionRequest,
    StartRequest,
    TrackRequest,
    TurnRequest,
    UndoRequest,
    UpdateRequest,
    parse,
)
from slotstream.replies import ModelInfo, ModelList, Reply, TrackReply
from slotstream.tracking.core import Core

SESSION = "/v1/sessions/{session_id}"
MAX_DIALOGUES = 1_000
MAX_TRACKED_TURNS = 20_000
_MAX_TRACK_BODY = 4 << 20
_MAX_TRACK_CALLS = 8

_TURN = {"system": "Which part of town?", "user": "somewhere cheap up north", "turn_id": "msg-81"}
_N_BEST = {"user": [{"text": "thai food", "confidence": 0.7}, {"text": "the food", "confidence": 0.2}]}
_START = {"state": {"area": "north"}, "values": {"food": ["uyghur"]}, "ttl_seconds": 600}
_UPDATE = {"state": {"area": "south", "food": None}}
_TRACK = {"dialogues": [{"id": "d1", "turns": [{"user": "cheap thai food"}, {"user": "in the north"}]}]}


class Route(NamedTuple):
    # The OpenAPI operation's id, and the `route` label of its metrics.
    name: str
    method: str
    path: str
    summary: str
    handle: Callable[[Call], Awaitable[BaseModel | None]]
    reply: type[BaseModel] | None
    request: type[BaseModel] | None = None
    examples: tuple[dict[str, Any], ...] = ()
    max_body: int = MAX_BODY


class Routes:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._tracking, self._track_calls = asyncio.Lock(), 0

    def table(self) -> list[Route]:
        """The router tries these in order, so turns come first."""
        return [
            self._session("turn", "POST /turns", "Track and store a turn", TurnRequest, _TURN, _N_BEST),
            self._session("preview", "POST /preview", "Track a turn, store nothing", PreviewRequest, _TURN),
            self._session("get", "GET", "Read the current state", GetRequest),
            self._session("start", "PUT", "Start or restart a session", StartRequest, _START),
            self._session("update", "PATCH", "Set or clear slots, add values", UpdateRequest, _UPDATE),
            self._session("undo", "POST /undo", "Take back the last turn or PATCH", UndoRequest, {}),
            self._session("delete", "DELETE", "Forget a session", DeleteRequest)._replace(reply=None),
            Route(
                "track",
                "POST",
                "/v1/track",
                "Track whole dialogues",
                self._track,
                TrackReply,
                TrackRequest,
                (_TRACK,),
                _MAX_TRACK_BODY,
            ),
            Route("models", "GET", "/v1/models", "List the models", self._models, ModelList),
            Route("model", "GET", "/v1/models/{name}", "Describe a model", self._model, ModelInfo),
        ]

    def _session(
        self, name: str, line: str, summary: str, kind: type[SessionRequest], *examples: dict[str, Any]
    ) -> Route:
        def handle(call: Call) -> Awaitable[Reply | None]:
            return self._core.submit(call.name, parse(kind, call.body), call.detail, call.tenant)

        method, _, ending = line.partition(" ")
        return Route(
            name, method, SESSION + ending, summary, handle, Reply, kind if examples else None, examples
        )

    async def _track(self, call: Call) -> TrackReply:
        if self._track_calls >= _MAX_TRACK_CALLS:
            raise Overloaded(f"{_MAX_TRACK_CALLS} calls to /v1/track are already running or waiting. Retry.")
        self._track_calls += 1
        try:
            # One thread at a time, so that bulk work leaves live turns their share of the interpreter.
            async with self._tracking:
                return await self._core.track(await asyncio.to_thread(_parse_dialogues, call.body))
        finally:
            self._track_calls -= 1

    async def _models(self, call: Call) -> ModelList:
        return ModelList(models=[self._core.catalog.info(name) for name in self._core.catalog.names])

    async def _model(self, call: Call) -> ModelInfo:
        return self._core.catalog.info(call.name)


def _parse_dialogues(body: bytes) -> TrackRequest:
    left = {Dialogue: MAX_DIALOGUES, DialogueTurn: MAX_TRACKED_TURNS}

    def count(part: Dialogue | DialogueTurn) -> None:
        left[type(part)] -= 1
        if left[type(part)] < 0:
            raise TooLarge(f"One call may have {MAX_DIALOGUES} dialogues and {MAX_TRACKED_TURNS} turns.")

    return parse(TrackRequest, body, count)
