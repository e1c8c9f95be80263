"""Errors as RFC 9457 problem documents."""

from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match

from slotstream.errors import SlotstreamError
from slotstream.replies import Problem

MEDIA_TYPE = "application/problem+json"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


def problem_for(error: SlotstreamError) -> Problem:
    return Problem(
        title=HTTPStatus(error.status).phrase, status=error.status, code=error.code, detail=str(error)
    )


def response_for(error: SlotstreamError) -> Response:
    return Response(
        problem_for(error).model_dump_json(), error.status, _HEADERS.get(error.status), MEDIA_TYPE
    )


async def routing_problem(request: Request, error: Exception) -> Response:
    """An unknown path or method."""
    assert isinstance(error, HTTPException)
    status = HTTPStatus(error.status_code)
    # The router would name only the first route's methods for this path.
    routes = [route for route in request.app.routes if route.matches(request.scope)[0] is Match.PARTIAL]
    allowed = ", ".join(sorted(method for route in routes for method in route.methods))
    problem = Problem(
        title=status.phrase,
        status=status,
        code=status.name.lower(),
        detail=f"No route has this method and path; /docs lists them. {_hint(request.scope['path'], allowed)}",
    )
    return Response(problem.model_dump_json(), status, {"Allow": allowed} if allowed else None, MEDIA_TYPE)


def _hint(path: str, allowed: str) -> str:
    if allowed:
        return f"This path takes {allowed}."
    if path.startswith("/v1/v1/"):
        return "A client adds /v1 itself, so leave it out of the client's URL."
    if path.endswith("/stream"):
        return "A stream is a WebSocket, so any proxy must pass on the Upgrade header."
    return "A `/` in a session id is written %2F."
