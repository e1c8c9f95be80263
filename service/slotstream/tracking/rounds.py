"""One batch of requests: read their sessions, run the model, commit what is still unchanged."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from time import perf_counter

from slotstream.errors import CorruptSession, SlotstreamError, as_problem
from slotstream.inference.batcher import Again
from slotstream.inference.engine import Engine, Prepared
from slotstream.inference.memory import Memory
from slotstream.messages import DeleteRequest, PreviewRequest, SessionRequest, StartRequest, TurnRequest
from slotstream.metrics import Metrics
from slotstream.sessions.record import Record, decode, encode
from slotstream.sessions.store import VERSION_SIZE, Store, Write
from slotstream.tracking import rules
from slotstream.tracking.catalog import Catalog

Job = tuple[str, SessionRequest]
Outcome = rules.Answer | SlotstreamError | Again | None

# Characters in one turn, and in one batch, that would hold the event loop for tens of milliseconds.
LONG_TURN = 4_000
_LONG_BATCH = 50_000


@dataclass(slots=True)
class _Lane:
    """One session's share of a batch. Its requests apply in order, and are committed as one write."""

    requests: list[SessionRequest] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    version: bytes = b""
    record: Record | None = None
    fault: SlotstreamError | None = None
    changed: bool = False
    turns: list[tuple[str, Prepared, Memory]] = field(default_factory=list)

    def load(self, data: bytes | SlotstreamError | None) -> None:
        if isinstance(data, SlotstreamError):
            self.fault = data
        elif data is not None:
            self.version = data[:VERSION_SIZE]
            try:
                self.record = decode(data)
            except CorruptSession as error:
                self.fault = error

    def apply(self, request: SessionRequest, catalog: Catalog) -> rules.Pending | None:
        """Answers the request, unless it needs the model."""
        mends = isinstance(self.fault, CorruptSession) and isinstance(request, StartRequest | DeleteRequest)
        if self.fault and not mends:
            self.outcomes.append(self.fault)
            return None
        try:
            result = rules.apply(request, self.record, catalog)
        except Exception as error:
            self.outcomes.append(as_problem(error))
            return None
        if isinstance(result, rules.Pending):
            return result
        self.answer(result)
        return None

    def answer(self, answer: rules.Answer | None) -> None:
        self.outcomes.append(answer)
        if answer is None or answer.record is not self.record:
            self.record, self.fault, self.changed = answer.record if answer else None, None, True

    def finish(self, pending: rules.Pending, memory: Memory | SlotstreamError) -> None:
        if isinstance(memory, SlotstreamError):
            self.outcomes.append(memory)
        elif isinstance(self.requests[len(self.outcomes)], PreviewRequest):
            self.outcomes.append(pending.finish(memory))
        else:
            self.answer(pending.finish(memory))
            self.turns.append((pending.record.model, pending.prepared, memory))


class Rounds:
    def __init__(self, catalog: Catalog, store: Store, metrics: Metrics, ttl: int, on_loop: bool) -> None:
        """`on_loop`: other work shares the caller's event loop, so slow work must go to a thread."""
        self._catalog, self._store, self._metrics, self._ttl = catalog, store, metrics, ttl
        self._on_loop = on_loop
        self._on_gpu = catalog.engine(catalog.default).device == "cuda"

    async def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        lanes: dict[str, _Lane] = defaultdict(_Lane)
        for key, request in jobs:
            lanes[key].requests.append(request)
        await self._read(lanes)
        if self.needs_thread([characters(request) for _, request in jobs]):
            await asyncio.to_thread(self._advance, list(lanes.values()))
        else:
            self._advance(list(lanes.values()))
        if changed := {key: lane for key, lane in lanes.items() if lane.changed}:
            await self._commit(changed)
        return [lanes[key].outcomes.pop(0) for key, _ in jobs]

    def needs_thread(self, lengths: list[int]) -> bool:
        return self._on_loop and (self._on_gpu or max(lengths) > LONG_TURN or sum(lengths) > _LONG_BATCH)

    async def _read(self, lanes: dict[str, _Lane]) -> None:
        began = perf_counter()
        for lane, data in zip(lanes.values(), await self._store.read(list(lanes)), strict=True):
            lane.load(data)
            if lane.fault:
                self._metrics.store_failed("read", lane.fault)
        self._metrics.read.observe(perf_counter() - began)

    def _advance(self, lanes: list[_Lane]) -> None:
        # Each session's first request, then each one's second, and so on.
        for wave in zip_longest(*[lane.requests for lane in lanes]):
            began = perf_counter()
            by_engine: dict[Engine, list[tuple[_Lane, rules.Pending]]] = defaultdict(list)
            for lane, request in zip(lanes, wave, strict=True):
                if request is not None and (pending := lane.apply(request, self._catalog)):
                    by_engine[pending.engine].append((lane, pending))
            self._metrics.prepare.observe(perf_counter() - began)
            for engine, waiting in by_engine.items():
                began = perf_counter()
                memories = _step(engine, [(each.record.now.memory, each.prepared) for _, each in waiting])
                self._metrics.infer.observe(perf_counter() - began)
                self._metrics.batch_size.observe(len(waiting))
                for (lane, pending), memory in zip(waiting, memories, strict=True):
                    lane.finish(pending, memory)

    async def _commit(self, lanes: dict[str, _Lane]) -> None:
        began = perf_counter()
        writes = [
            Write(key, lane.version, encode(lane.record), lane.record.ttl or self._ttl)
            if lane.record
            else Write(key, lane.version, b"", 0)
            for key, lane in lanes.items()
        ]
        stored: dict[str, list[tuple[Prepared, Memory]]] = defaultdict(list)
        for lane, result in zip(lanes.values(), await self._store.commit(writes), strict=True):
            if result is True:
                for model, prepared, memory in lane.turns:
                    stored[model].append((prepared, memory))
                continue
            if result is False:
                self._metrics.conflicts.inc()
            else:
                self._metrics.store_failed("commit", result)
            # Every answer of this lane may rest on what was not written, so none of them stands.
            lane.outcomes = [result or Again.AGAIN] * len(lane.requests)
        self._metrics.commit.observe(perf_counter() - began)
        for model, turns in stored.items():
            self._metrics.turns(model, turns)


def _step(engine: Engine, batch: list[tuple[Memory, Prepared]]) -> Sequence[Memory | SlotstreamError]:
    try:
        return engine.step(batch)
    except Exception as error:
        # Run each alone, so that only the one at fault fails.
        return [as_problem(error)] if len(batch) == 1 else [_step(engine, [row])[0] for row in batch]


def characters(request: SessionRequest) -> int:
    if not isinstance(request, TurnRequest):
        return 0
    user = request.user
    return len(request.system or "") + (
        len(user) if isinstance(user, str) else sum([len(h.text) for h in user])
    )
