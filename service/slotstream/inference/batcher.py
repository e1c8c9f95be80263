"""Runs whatever is waiting as one batch. It never waits for more, so a lone request pays nothing."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from enum import Enum
from typing import Generic, NamedTuple, TypeVar

from slotstream.errors import Overloaded, SlotstreamError, StoreStalled, as_problem

Item = TypeVar("Item")
Result = TypeVar("Result")


class Again(Enum):
    """An outcome that puts its item back at the head of the queue."""

    AGAIN = 0


class _Entry(NamedTuple, Generic[Item, Result]):
    item: Item
    future: asyncio.Future[Result]
    since: float


class Batcher(Generic[Item, Result]):
    """One batch runs at a time, so items are handled in the order in which they came."""

    def __init__(
        self,
        run: Callable[[list[Item]], Awaitable[Sequence[Result | SlotstreamError | Again]]],
        max_batch: int = 64,
        max_queue: int = 1024,
        max_wait: float = 5.0,
        observe: Callable[[int, float], None] = lambda depth, wait: None,
    ) -> None:
        self._run, self._observe = run, observe
        self._max_batch, self._max_queue, self._max_wait = max_batch, max_queue, max_wait
        self._queue: deque[_Entry[Item, Result]] = deque()
        self._worker: asyncio.Task[None] | None = None

    def submit(self, item: Item) -> asyncio.Future[Result]:
        if len(self._queue) >= self._max_queue:
            raise Overloaded(f"{self._max_queue} requests are already waiting. Retry, or add replicas.")
        loop = asyncio.get_running_loop()
        future: asyncio.Future[Result] = loop.create_future()
        self._queue.append(_Entry(item, future, time.monotonic()))
        # A task of its own: a caller that is cancelled must not take its neighbours' batch with it.
        if self._worker is None or self._worker.done():
            self._worker = loop.create_task(self._work())
        return future

    async def drain(self) -> None:
        if self._worker and not self._worker.done():
            await asyncio.shield(self._worker)

    async def _work(self) -> None:
        while self._queue:
            if batch := self._take():
                await self._settle(batch)
            if self._queue:
                # A batch need not suspend at all. Let its replies out before the next one starts.
                await asyncio.sleep(0)
        self._observe(0, 0.0)

    def _take(self) -> list[_Entry[Item, Result]]:
        now, depth = time.monotonic(), len(self._queue)
        batch: list[_Entry[Item, Result]] = []
        while self._queue and len(batch) < self._max_batch:
            entry = self._queue.popleft()
            if now - entry.since > self._max_wait:
                _fail(entry, Overloaded(f"The request waited {self._max_wait:g} s. Retry, or add replicas."))
            elif not entry.future.done():
                batch.append(entry)
        if batch:
            self._observe(depth, now - batch[0].since)
        return batch

    async def _settle(self, batch: list[_Entry[Item, Result]]) -> None:
        try:
            outcomes = await self._run([entry.item for entry in batch])
        except Exception as error:
            outcomes = [as_problem(error)] * len(batch)
        again = []
        for entry, outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, Again):
                again.append(entry)
            elif isinstance(outcome, SlotstreamError):
                _fail(entry, outcome)
            elif not entry.future.done():
                entry.future.set_result(outcome)
        self._queue.extendleft(reversed(again))
        if isinstance(outcomes[0], StoreStalled) and all(isinstance(o, StoreStalled) for o in outcomes):
            # Those who queued behind a stalled store would each wait out its time limit once more.
            while self._queue:
                _fail(self._queue.popleft(), outcomes[0])


def _fail(entry: _Entry[Item, Result], error: SlotstreamError) -> None:
    if not entry.future.done():
        # A copy each, or one traceback would grow with every caller that raises it.
        copy = type(error)(*error.args)
        copy.__cause__ = error.__cause__
        entry.future.set_exception(copy)
