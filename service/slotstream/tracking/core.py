"""The one object behind HTTP, the stream, the command line and the Python API."""

import asyncio
from urllib.parse import quote

from slotstream.errors import SlotstreamError, StoreUnavailable
from slotstream.inference.batcher import Again, Batcher
from slotstream.messages import SessionRequest, TrackRequest, check_session_id
from slotstream.metrics import Metrics
from slotstream.replies import Reply, TrackReply
from slotstream.sessions.store import Store
from slotstream.tracking import dialogues, rules
from slotstream.tracking.catalog import Catalog
from slotstream.tracking.rounds import LONG_TURN, Job, Rounds, characters

DEFAULT_TENANT = "default"
DEFAULT_TTL = 3600

_Batcher = Batcher[Job, rules.Answer | None]


class Core:
    def __init__(
        self,
        catalog: Catalog,
        store: Store,
        ttl: int = DEFAULT_TTL,
        *,
        on_loop: bool = True,
        max_batch: int = 64,
        max_queue: int = 1024,
    ) -> None:
        """Unless `on_loop`, a call runs alone in its caller's thread, and only a store can suspend it."""
        self.catalog, self.store, self.metrics = catalog, store, Metrics()
        self.rounds = Rounds(catalog, store, self.metrics, ttl, on_loop)
        self._on_loop = on_loop
        self._usual: _Batcher = Batcher(self.rounds.run, max_batch, max_queue, observe=self.metrics.queue)
        # Very long turns queue apart, so that nobody else waits for them.
        self._long: _Batcher = Batcher(self.rounds.run, max_batch=1, max_queue=64)

    async def submit(
        self, session_id: str, request: SessionRequest, detail: bool = False, tenant: str = DEFAULT_TENANT
    ) -> Reply | None:
        """None is the reply to a delete."""
        answer = await self.answer(session_id, request, tenant)
        return answer.reply(session_id, detail) if answer else None

    async def answer(self, session_id: str, request: SessionRequest, tenant: str) -> rules.Answer | None:
        check_session_id(session_id)
        # Quoted, since braces would choose the shard of a Redis cluster.
        job = (f"{tenant}:{quote(session_id, safe='')}", request)
        if self._on_loop:
            return await (self._long if characters(request) > LONG_TURN else self._usual).submit(job)
        while True:
            [outcome] = await self.rounds.run([job])
            if isinstance(outcome, SlotstreamError):
                raise outcome
            if not isinstance(outcome, Again):
                return outcome

    async def track(self, request: TrackRequest) -> TrackReply:
        model = request.model or self.catalog.default
        tracked = dialogues.track(self.catalog.engine(model), request.dialogues)
        results = await asyncio.to_thread(list, tracked) if self._on_loop else list(tracked)
        return TrackReply(model=model, dialogues=results)

    async def check(self) -> None:
        """Raises StoreUnavailable unless a turn could be stored now."""
        try:
            await self.store.check()
        except StoreUnavailable as error:
            self.metrics.store_failed("check", error)
            raise

    async def close(self) -> None:
        await self._usual.drain()
        await self._long.drain()
        await self.store.close()
