"""Whole dialogues, with no sessions and no store."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from slotstream.errors import InvalidInput
from slotstream.inference.engine import Engine, Prepared
from slotstream.inference.memory import Memory
from slotstream.messages import Dialogue
from slotstream.replies import TrackedDialogue, TurnState, describe
from slotstream.schema import ExtraValues
from slotstream.sessions.record import changed_slots
from slotstream.tracking.rules import prepare, with_values


class _Place(NamedTuple):
    name: str
    dialogue: Dialogue
    values: ExtraValues
    turn: int


def track(engine: Engine, dialogues: Sequence[Dialogue]) -> Iterator[TrackedDialogue]:
    places = (_places(engine, dialogue, number) for number, dialogue in enumerate(dialogues, 1))
    for dialogue, turns in zip(dialogues, engine.walk(places, partial(_ready, engine), _state), strict=True):
        yield TrackedDialogue(id=dialogue.id, turns=turns)


def _places(engine: Engine, dialogue: Dialogue, number: int) -> list[_Place]:
    name = f"Dialogue {number if dialogue.id is None else dialogue.id!r}"
    try:
        values = with_values({}, dialogue.values, engine)
    except InvalidInput as error:
        raise type(error)(f"{name}: {error}") from None
    return [_Place(name, dialogue, values, turn) for turn in range(1, len(dialogue.turns) + 1)]


def _ready(engine: Engine, place: _Place, memory: Memory) -> tuple[Memory, Prepared]:
    turn = place.dialogue.turns[place.turn - 1]
    try:
        memory = engine.edit(memory, turn.edits or {}, place.values)
        return memory, prepare(engine, turn.with_user(turn.user), memory, place.dialogue, place.values)
    except InvalidInput as error:
        raise type(error)(f"{place.name}, turn {place.turn}: {error}") from None


def _state(place: _Place, before: Memory, after: Memory) -> TurnState:
    return TurnState(**describe(place.turn, after, changed_slots(before, after), detail=False))
