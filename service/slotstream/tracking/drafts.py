"""A stream's line to the core."""

import asyncio

from slotstream.errors import SessionNotFound
from slotstream.inference.engine import Draft
from slotstream.messages import GetRequest, Opening, TurnRequest
from slotstream.replies import Reply
from slotstream.sessions.record import Record
from slotstream.tracking import rules
from slotstream.tracking.core import DEFAULT_TENANT, Core


class DraftLine:
    """It reads the session once a turn; partials never touch the store."""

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
