"""Labelled dialogues, as readers and the synthesiser produce them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from slotstream.schema import Schema
from slotstream.turn import Occasion, Turn

Split = Literal["train", "dev", "test"]
# Slot -> the values of which any is right. An unset slot is absent.
State = dict[str, tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class LabelledTurn:
    turn: Turn
    state: State
    # None where the data has no such label.
    requested: tuple[str, ...] | None = None
    method: str | None = None
    # What was really said, where `turn.user` is a recogniser's guess.
    transcript: str | None = None
    # Whether the corpus' own protocol counts this turn in joint accuracy.
    scored: bool = True
    # Slots that the backend set, or cleared with None, just before this turn.
    edits: dict[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Dialogue:
    id: str
    turns: tuple[LabelledTurn, ...]
    # Values that this session adds to the schema's lists.
    values: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Corpus:
    kind: Literal["woz", "dstc", "multiwoz", "jsonl"]
    schema: Schema
    # Reads one split; a split that the folder lacks is empty.
    read: Callable[[Split], list[Dialogue]]


def changed(state: State, changes: Mapping[str, str | None]) -> State:
    merged = state | {slot: () if value is None else (value,) for slot, value in changes.items()}
    return {slot: values for slot, values in merged.items() if values}


def occasion_of(today: date, state: State, date_slots: Sequence[str]) -> Occasion:
    """For the turn that follows `state`."""
    return Occasion(today, tuple((slot, state[slot][0]) for slot in date_slots if slot in state))
