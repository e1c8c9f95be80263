import asyncio

import pytest

from slotstream.errors import InvalidInput, Overloaded, SlotstreamError, StoreStalled
from slotstream.inference.batcher import Again, Batcher

pytestmark = pytest.mark.anyio


class Work:
    """Doubles numbers, once it is let go."""

    def __init__(self, outcome=lambda number: 2 * number):
        self.batches, self.go, self.outcome = [], asyncio.Event(), outcome

    async def __call__(self, batch):
        self.batches.append(batch)
        await self.go.wait()
        return [self.outcome(number) for number in batch]


async def busy(work, **limits):
    """A batcher that is held up in a first batch, and that batch's future."""
    batcher = Batcher(work, **limits)
    first = batcher.submit(0)
    await asyncio.sleep(0)
    assert work.batches == [[0]]
    return batcher, first


async def test_a_lone_item_starts_at_once_and_those_behind_it_share_batches():
    batcher, first = await busy(work := Work(), max_batch=3)
    rest = [batcher.submit(number) for number in range(1, 6)]
    work.go.set()
    assert await asyncio.gather(first, *rest) == [0, 2, 4, 6, 8, 10]
    assert work.batches == [[0], [1, 2, 3], [4, 5]]


async def test_a_full_queue_refuses_at_once_and_recovers():
    batcher, _ = await busy(work := Work(), max_queue=2)
    waiting = [batcher.submit(1), batcher.submit(2)]
    with pytest.raises(Overloaded):
        batcher.submit(3)
    work.go.set()
    assert await asyncio.gather(*waiting) == [2, 4]
    assert await batcher.submit(4) == 8


async def test_cancelled_and_bad_items_harm_no_others():
    work = Work(lambda number: InvalidInput("no") if number == 2 else number)
    batcher, running = await busy(work)
    cancelled, bad, good = (batcher.submit(number) for number in (1, 2, 3))
    running.cancel()
    cancelled.cancel()
    work.go.set()
    assert await good == 3
    assert isinstance(bad.exception(), InvalidInput)
    assert work.batches == [[0], [2, 3]]


async def test_an_item_that_must_run_again_keeps_its_place():
    work = Work(lambda number: Again.AGAIN if len(work.batches) == 1 else number)
    batcher, first = await busy(work)
    second = batcher.submit(1)
    work.go.set()
    assert await asyncio.gather(first, second) == [0, 1]
    assert work.batches == [[0], [0, 1]]


async def test_an_item_that_never_settles_gives_up():
    work = Work(lambda number: Again.AGAIN)
    work.go.set()
    with pytest.raises(Overloaded, match="waited"):
        await Batcher(work, max_wait=0.02).submit(1)


async def test_a_stalled_store_is_not_waited_for_twice():
    batcher, first = await busy(work := Work(lambda number: StoreStalled("stalled")))
    behind = batcher.submit(1)
    work.go.set()
    await batcher.drain()
    assert isinstance(first.exception(), StoreStalled) and isinstance(behind.exception(), StoreStalled)
    assert work.batches == [[0]]


async def test_a_bug_is_logged_without_its_message_and_the_batcher_goes_on(caplog):
    work = Work(lambda number: {1: "fine"}[number])
    work.go.set()
    batcher, said = Batcher(work), "my private words"
    with pytest.raises(SlotstreamError, match="KeyError"):
        await batcher.submit(said)
    assert "KeyError" in caplog.text and said not in caplog.text
    assert await batcher.submit(1) == "fine"
