"""A `/v1` route as a bare ASGI call.

FastAPI routes the request. Its general handler costs a good part of a model run, so this one takes its place:
it checks the key, hands over the body as bytes, and writes the reply.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple
from urllib.parse import parse_qs, unquote

from pydantic import BaseModel
from starlette.types import Receive, Scope, Send

from slotstream.api.guard import Guard
from slotstream.api.problems import response_for
from slotstream.errors import InvalidInput, SlotstreamError, TooLarge, as_problem
from slotstream.metrics import Metrics

MAX_BODY = 1 << 20
_FLAGS = {"true": True, "1": True, "false": False, "0": False}


class Call(NamedTuple):
    tenant: str
    # The path's one parameter: a session id or a model's name.
    name: str
    detail: bool
    body: bytes


class _CallerLeft(SlotstreamError):
    code = "caller_left"
    status = 400


@dataclass(frozen=True, slots=True)
class Endpoint:
    route: str
    handle: Callable[[Call], Awaitable[BaseModel | None]]
    max_body: int
    guard: Guard
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = perf_counter()
        try:
            tenant = self.guard.admit(scope)
            body = await self._body(receive) or b"{}"
            reply = await self.handle(Call(tenant, path_name(scope), wants_detail(scope), body))
        except Exception as error:
            problem = as_problem(error)
            outcome, status = problem.code, problem.status
            await response_for(problem)(scope, receive, send)
        else:
            outcome, status, body, headers = "ok", 204, b"", []
            if reply is not None:
                status, body = 200, reply.__pydantic_serializer__.to_json(reply)
                headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
            await send({"type": "http.response.start", "status": status, "headers": headers})
            await send({"type": "http.response.body", "body": body})
        self.metrics.request(self.route, outcome, status, perf_counter() - began)

    async def _body(self, receive: Receive) -> bytes:
        chunks, size = [], 0
        while True:
            message = await receive()
            if message["type"] != "http.request":
                raise _CallerLeft("The connection closed before the body ended.")
            chunks.append(message.get("body", b""))
            size += len(chunks[-1])
            if size > self.max_body:
                raise TooLarge(f"This request's body may have {self.max_body >> 20} MiB.")
            if not message.get("more_body"):
                # Windows editors start a file with a byte-order mark, and `curl -d @file` sends it.
                return b"".join(chunks).removeprefix(b"\xef\xbb\xbf")


def path_name(scope: Scope) -> str:
    try:
        return unquote(next(iter(scope["path_params"].values()), ""), errors="strict")
    except UnicodeDecodeError:
        raise InvalidInput("The path is not percent-encoded UTF-8.") from None


def wants_detail(scope: Scope) -> bool:
    if not scope["query_string"]:
        return False
    flag = parse_qs(scope["query_string"].decode("latin-1")).get("detail", ["false"])[-1].lower()
    if flag not in _FLAGS:
        raise InvalidInput("`detail` must be true or false.")
    return _FLAGS[flag]
