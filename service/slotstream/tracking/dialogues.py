"""Whole dialogues, with no sessions and no store."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import zip_longest

from slotstream.errors import InvalidInput
from slotstream.inference.engine import Engine, Prepared
from slotstream.inference.memory import Memory
from slotstream.messages import Dialogue
from slotstream.replies import TrackedDialogue, TurnState, describe
from slotstream.sessions.record import changed_slots
from slotstream.tracking.rules import prepare, with_values

_SIDE_BY_SIDE = {"cpu": 64, "cuda": 1024}


def track(engine: Engine, dialogues: Sequence[Dialogue]) -> Iterator[TrackedDialogue]:
    size = _SIDE_BY_SIDE[engine.device]
    for first in range(0, len(dialogues), size):
        group = dialogues[first : first + size]
        memories = [Memory()] * len(group)
        results = [TrackedDialogue(id=dialogue.id, turns=[]) for dialogue in group]
        turns = [
            _prepare(engine, dialogue, first + row + 1, partial(memories.__getitem__, row))
            for row, dialogue in enumerate(group)
        ]
        for number, wave in enumerate(zip_longest(*turns), 1):
            live = {row: (memories[row], turn) for row, turn in enumerate(wave) if turn is not None}
            for row, memory in zip(live, engine.step(list(live.values())), strict=True):
                changed, memories[row] = changed_slots(memories[row], memory), memory
                results[row].turns.append(TurnState(**describe(number, memory, changed, detail=False)))
        yield from results


def _prepare(
    engine: Engine, dialogue: Dialogue, number: int, latest: Callable[[], Memory]
) -> Iterator[Prepared]:
    """A turn at a time, as a prepared turn is a hundred times the size of its text."""
    place = f"Dialogue {number if dialogue.id is None else dialogue.id!r}"
    at = ""
    try:
        values = with_values({}, dialogue.values, engine)
        for turn_number, turn in enumerate(dialogue.turns, 1):
            at = f", turn {turn_number}"
            yield prepare(engine, turn.with_user(turn.user), latest(), dialogue, values)
    except InvalidInput as error:
        raise type(error)(f"{place}{at}: {error}") from None
