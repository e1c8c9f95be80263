"""The one object behind HTTP, the stream, the command line and the Python API."""

import asyncio
from urllib.parse import quote

from slotstream.errors import SessionNotFound, SlotstreamError, StoreUnavailable
from slotstream.inference.batcher import Again, Batcher
from slotstream.inference.engine import Draft
from slotstream.messages import (
    GetRequest,
    Opening,
    SessionRequest,
    TrackRequest,
    TurnRequest,
    check_session_id,
)
from slotstream.metrics import Metrics
from slotstream.replies import Reply, TrackReply
from slotstream.sessions.record import Record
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


class DraftLine:
    """A stream's line to the core. It reads the session once a turn; partials never touch the store."""

    def __init__(self, core: Core, session_id: str, detail: bool, tenant: str = DEFAULT_TENANT) -> None:
        self._core, self._session_id, self._detail, self._tenant = core, session_id, detail, tenant
        self._turn: tuple[Opening, Record, bool, Draft] | None = None

    async def begin(self, opening: Opening) -> None:
        await self._begun(opening)

    async def guess(self, opening: Opening, text: str) -> Reply:
        record, created, draft = await self._begun(opening)
        engine = self._core.catalog.engine(record.model)

        def update() -> Reply:
            prepared = rules.prepare(
                engine, opening.with_user(text), record.now.memory, record, record.values
            )
            memory = draft.update(record.now.memory, prepared)
            answer = rules.Pending(engine, record, prepared, None, created).finish(memory)
            return answer.reply(self._session_id, self._detail, final=False)

        return await asyncio.to_thread(update) if self._core.rounds.needs_thread([len(text)]) else update()

    async def commit(self, request: TurnRequest) -> Reply:
        # As any other turn, so that it lands on top of whatever was written since `begin`.
        reply = await self._core.submit(self._session_id, request, self._detail, self._tenant)
        assert reply is not None
        return reply

    async def close(self) -> None:
        self._turn = None

    async def _begun(self, opening: Opening) -> tuple[Record, bool, Draft]:
        if self._turn is None or self._turn[0] is not opening:
            try:
                answer = await self._core.answer(self._session_id, GetRequest(), self._tenant)
            except SessionNotFound:
                answer = None
            record = rules.record_for(opening.model, answer.record if answer else None, self._core.catalog)
            self._turn = (opening, record, answer is None, self._core.catalog.engine(record.model).draft())
        return self._turn[1:]
