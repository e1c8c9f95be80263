"""Turns a server's problem documents back into the exceptions that they came from."""

from pydantic import ValidationError

from slotstream.errors import SlotstreamError, Unavailable, error_for
from slotstream.replies import Problem

_WORTH_RETRYING = (429, 502, 503, 504)


def error_from(status: int, body: bytes | str) -> SlotstreamError:
    """A proxy's error page, or a code of a newer server, is judged by its status."""
    fallback = Unavailable if status in _WORTH_RETRYING else SlotstreamError
    try:
        problem = Problem.model_validate_json(body)
    except ValidationError:
        return fallback(f"The server answered {status} with no problem document. Is the URL slotstream's?")
    return (error_for(problem.code) or fallback)(problem.detail)
