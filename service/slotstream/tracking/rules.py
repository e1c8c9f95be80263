"""What each request does to a session's record. No I/O, so a request can be run again on a newer record."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from slotstream.clock import local_day
from slotstream.errors import ModelMismatch, NothingToUndo, SessionNotFound, TooLarge, TurnMismatch
from slotstream.inference.engine import Engine, Prepared
from slotstream.inference.memory import Memory
from slotstream.messages import (
    MAX_VALUES,
    DeleteRequest,
    Dialogue,
    GetRequest,
    SessionRequest,
    StartRequest,
    TurnRequest,
    UndoRequest,
    UpdateRequest,
)
from slotstream.replies import Reply, describe
from slotstream.schema import ExtraValues
from slotstream.sessions.receipts import Receipt, is_repeat
from slotstream.sessions.record import Record, Step
from slotstream.tracking.catalog import Catalog
from slotstream.turn import Occasion, Turn


class Answer(NamedTuple):
    """The session from now on, and the step to reply with."""

    record: Record
    step: Step
    replay: bool = False

    def reply(self, session_id: str, detail: bool, final: bool | None = None) -> Reply:
        step = self.step
        return Reply(
            session_id=session_id,
            model=self.record.model,
            created=step.created,
            replay=self.replay,
            final=final,
            **describe(step.turn, step.memory, step.changed, detail),
        )


class Pending(NamedTuple):
    """A turn that has passed its checks and now needs the model."""

    engine: Engine
    record: Record
    prepared: Prepared
    receipt: Receipt | None
    created: bool

    def finish(self, memory: Memory) -> Answer:
        return _moved(self.record.after(self.record.now.turn + 1, memory, self.receipt, self.created))


def apply(request: SessionRequest, record: Record | None, catalog: Catalog) -> Answer | Pending | None:
    """None: the session is gone."""
    if isinstance(request, TurnRequest):
        return _turn(request, record, catalog)
    if isinstance(request, DeleteRequest):
        return None
    if isinstance(request, GetRequest):
        record = _existing(record)
        return Answer(record, replace(record.now, created=False))

    content = (type(request).__name__, request.model_dump(exclude={"request_id"}, exclude_none=True))
    receipt = Receipt.of(request.request_id, content)
    if repeat := _repeat(record, receipt):
        return repeat
    if isinstance(request, StartRequest):
        return _moved(_start(request, record, receipt, catalog))
    if isinstance(request, UndoRequest):
        return _moved(_undo(_existing(record), receipt))
    return _moved(_update(request, _existing(record), receipt, catalog))


def record_for(model: str | None, record: Record | None, catalog: Catalog) -> Record:
    """The record that a turn goes on from."""
    if record is None:
        return Record(model or catalog.default)
    if model is not None and model != record.model:
        catalog.engine(model)  # An unknown name is the plainer cause.
        raise ModelMismatch(
            f"This session uses the model {record.model!r}. Leave `model` out, or PUT to restart the session."
        )
    return record


def usable(values: ExtraValues, engine: Engine) -> ExtraValues:
    """A session's values, less those for slots that only an earlier model had."""
    return {slot: added for slot, added in values.items() if slot in engine.schema.slots}


def prepare(
    engine: Engine, turn: Turn, memory: Memory, clock: Record | Dialogue, values: ExtraValues
) -> Prepared:
    """`memory` is the one that the turn follows."""
    if engine.schema.date_slots:
        today = local_day(clock.reference_time, clock.timezone)
        turn = turn._replace(occasion=occasion_after(memory, today, engine))
    return engine.prepare(turn, usable(values, engine))


def occasion_after(memory: Memory, today: date, engine: Engine) -> Occasion:
    dates = engine.schema.date_slots
    return Occasion(today, tuple((slot, value) for slot, value in memory.state().items() if slot in dates))


def with_values(
    held: Mapping[str, tuple[str, ...]], new: Mapping[str, Sequence[str]] | None, engine: Engine
) -> dict[str, tuple[str, ...]]:
    values = dict(held)
    for slot, added in (new or {}).items():
        values[slot] = tuple(dict.fromkeys((*values.get(slot, ()), *added)))
    if (count := sum(map(len, values.values()))) > MAX_VALUES:
        raise TooLarge(
            f"A session may add {MAX_VALUES} values, and this one would have {count}."
            " Put long lists in the model's schema or the server's values file."
        )
    if new:
        engine.check_values(new)
    return values


def _turn(request: TurnRequest, stored: Record | None, catalog: Catalog) -> Answer | Pending:
    record = record_for(request.model, stored, catalog)
    turn = request.with_user(request.user)
    # Only what the caller sent, so that a repeat after midnight is still a repeat.
    receipt = Receipt.of(request.turn_id, (turn.user, turn.system, turn.system_acts), turn=True)
    if repeat := _repeat(stored, receipt):
        return repeat
    engine = catalog.engine(record.model)
    if request.turn is not None and request.turn != _next_turn(stored, request.turn):
        raise TurnMismatch(
            f"This would be turn {record.now.turn + 1}, not {request.turn}. GET the session to catch up."
        )
    prepared = prepare(engine, turn, record.now.memory, record, record.values)
    return Pending(engine, record, prepared, receipt, not stored)


def _next_turn(record: Record | None, expected: int) -> int:
    return 1 if record is None and expected == 1 else _existing(record).now.turn + 1


def _start(request: StartRequest, old: Record | None, receipt: Receipt | None, catalog: Catalog) -> Record:
    model = request.model or (old.model if old else catalog.default)
    engine = catalog.engine(model)
    values = with_values({}, request.values, engine)
    memory = engine.edit(Memory(), request.state, values) if request.state else Memory()
    # Ids outlive a restart, so that a late retry from before it changes nothing.
    fresh = Record(model, ttl=request.ttl_seconds, values=values, receipts=old.receipts if old else b"")
    fresh = replace(fresh, reference_time=request.reference_time, timezone=request.timezone)
    return replace(fresh.after(0, memory, receipt, created=old is None), before=None, value_counts={})


def _update(request: UpdateRequest, record: Record, receipt: Receipt | None, catalog: Catalog) -> Record:
    engine = catalog.engine(record.model)
    values = with_values(record.values, request.values, engine)
    memory = record.now.memory
    if request.state:
        memory = engine.edit(memory, request.state, usable(values, engine))
    return replace(record.after(record.now.turn, memory, receipt), values=values)


def _undo(record: Record, receipt: Receipt | None) -> Record:
    if record.before is None:
        raise NothingToUndo("There is nothing to undo: only the latest turn or PATCH can be taken back.")
    values = {slot: record.values[slot][:count] for slot, count in record.value_counts.items()}
    undone = record.after(record.before.turn, record.before.memory, receipt)
    return replace(undone, values=values, before=None, value_counts={})


def _repeat(record: Record | None, receipt: Receipt | None) -> Answer | None:
    if record is None or receipt is None or not is_repeat(record.receipts, receipt):
        return None
    for step in (record.now, record.last_turn):
        if step and step.request == receipt.id:
            return Answer(record, step)
    return Answer(record, replace(record.now, changed=(), created=False), replay=True)


def _existing(record: Record | None) -> Record:
    if record is None:
        raise SessionNotFound("This session has expired or never existed. Start it with PUT or with turn 1.")
    return record


def _moved(record: Record) -> Answer:
    return Answer(record, record.now)
