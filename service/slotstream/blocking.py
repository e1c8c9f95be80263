"""The blocking face of the Python API.

Its objects wrap async ones whose I/O blocks and so never suspends. One `send` then runs a whole call, in the
caller's thread, with no event loop and no second copy of the logic.
"""

from collections.abc import Callable, Coroutine
from functools import wraps
from types import TracebackType
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, cast

from slotstream.calls import Calls
from slotstream.stream import AsyncStream

P = ParamSpec("P")
T = TypeVar("T")
Inner = TypeVar("Inner", Calls, AsyncStream)


def _finish(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return cast(T, stop.value)
    coroutine.close()
    raise RuntimeError("A blocking call tried to suspend.")


def _blocking(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Any, P], T]:
    @wraps(method, assigned=("__name__", "__doc__"), updated=())
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return cast(T, _finish(getattr(self._inner, method.__name__)(*args, **kwargs)))

    return call


class _Wrapper(Generic[Inner]):
    def __init__(self, inner: Inner) -> None:
        self._inner: Inner = inner

    def close(self) -> None:
        _finish(self._inner.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()


class Stream(_Wrapper[AsyncStream]):
    """One session's turns, one after another. Nothing is stored until `commit`. Use it from one thread."""

    start = _blocking(AsyncStream.start)
    partial = _blocking(AsyncStream.partial)
    segment = _blocking(AsyncStream.segment)
    commit = _blocking(AsyncStream.commit)
    abort = _blocking(AsyncStream.abort)


class BlockingCalls(_Wrapper[Calls]):
    turn = _blocking(Calls.turn)
    preview = _blocking(Calls.preview)
    start = _blocking(Calls.start)
    get = _blocking(Calls.get)
    update = _blocking(Calls.update)
    undo = _blocking(Calls.undo)
    delete = _blocking(Calls.delete)
    track = _blocking(Calls.track)
    models = _blocking(Calls.models)

    def stream(self, session_id: str, *, detail: bool = False) -> Stream:
        """Word-by-word tracking of this session's turns."""
        return Stream(self._inner.stream(session_id, detail=detail))
