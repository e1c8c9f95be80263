"""A turn that arrives word by word, the same in process, in the server and in its clients."""

from types import TracebackType
from typing import Protocol, Self
from uuid import uuid4

from slotstream.errors import SlotstreamError, Unavailable
from slotstream.inference.features import MAX_CHARACTERS
from slotstream.messages import ActsInput, Hypothesis, Opening, TurnRequest, UserInput, build
from slotstream.replies import Reply


class Line(Protocol):
    """Where a stream's words go."""

    async def begin(self, opening: Opening) -> None: ...

    async def guess(self, opening: Opening, text: str) -> Reply:
        """The state if the turn ended with `text`. It makes up for a `begin` that failed or never came."""

    async def commit(self, request: TurnRequest) -> Reply: ...

    async def close(self) -> None: ...


class AsyncStream:
    """One session's turns, one after another. Nothing is stored until `commit`. Use it from one task."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self._reset()

    async def start(
        self,
        *,
        system: str | None = None,
        system_acts: ActsInput | None = None,
        model: str | None = None,
        turn_id: str | None = None,
        turn: int | None = None,
    ) -> None:
        """Begins a turn, and drops any that is open. A turn with none of these fields needs no `start`."""
        self._reset()
        self._opening = build(
            Opening, system=system, system_acts=system_acts, model=model, turn_id=turn_id, turn=turn
        )
        await self._line.begin(self._opening)

    async def partial(self, text: str) -> Reply:
        """`text` replaces the open segment."""
        self._open = text
        return await self._guess()

    async def segment(self, text: str) -> Reply:
        """`text` is the open segment's final form, and a new segment opens."""
        self._open = text
        self._closed, self._open = self._text(), ""
        return await self._guess()

    async def commit(self, user: UserInput | None = None) -> Reply:
        """Ends the turn and stores it. `user` replaces all its text. After Unavailable, commit again."""
        # With an id, a second commit of this turn is safe whether or not the first one landed.
        self._opening.turn_id = self._opening.turn_id or uuid4().hex
        try:
            request = build(TurnRequest, user=self._text() if user is None else user, **dict(self._opening))
            reply = await self._line.commit(request)
        except SlotstreamError as error:
            if not isinstance(error, Unavailable):
                self._reset()
            raise
        self._reset()
        reply.final = True
        return reply

    async def abort(self) -> None:
        self._reset()

    async def close(self) -> None:
        await self._line.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        await self.close()

    def _reset(self) -> None:
        # A line knows a new turn by its new Opening.
        self._opening = Opening()
        self._closed = self._open = ""

    def _text(self) -> str:
        # One character too many is kept, so that the commit fails too and never stores a cut turn.
        return " ".join(filter(None, (self._closed, self._open)))[: MAX_CHARACTERS + 1]

    async def _guess(self) -> Reply:
        return await self._line.guess(self._opening, build(Hypothesis, text=self._text()).text)
