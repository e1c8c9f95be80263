"""The sizes of a tracker, and what its layers need to know of a schema."""

import re
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from slotstream.schema import Schema, Slot
from slotstream.text.language import language_for
from slotstream.text.tokens import tokenise
from slotstream.text.vectors import Vectors


@dataclass(frozen=True)
class Sizes:
    word: int = 96
    encoder: int = 128
    backward: int = 64
    # What a slot reads from an utterance, and what the turn-level LSTM does.
    attended: int = 48
    pooled: int = 64
    turn: int = 64
    slot: int = 96
    slot_state: int = 32
    slot_vector: int = 48
    key: int = 48
    energy: int = 48
    energy_steps: int = 3
    # A slot with a longer list only points at its values.
    closed_list: int = 12


@dataclass(frozen=True)
class Domain:
    slots: int
    words: int
    requestable: int
    methods: int
    text_slots: list[int]
    closed_values: dict[str, tuple[str, ...]]
    # [S, vector] for the slots' names and descriptions; [S, C, vector] and [S, C] for the closed values.
    descriptions: Tensor
    value_vectors: Tensor
    has_value: Tensor
    # [S, S]: whether the row's slot can take the column's value.
    can_copy: Tensor

    @property
    def copies(self) -> bool:
        return bool(self.can_copy.any())

    @classmethod
    def of(cls, schema: Schema, vectors: Vectors, words: int, sizes: Sizes) -> "Domain":
        language = language_for(schema.language)

        def vector(text: str) -> Tensor:
            spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
            return torch.from_numpy(np.array(vectors.mean(*tokenise(spaced, language).words)))

        slots = schema.slots
        closed = {n: s.choices if len(s.choices) <= sizes.closed_list else () for n, s in slots.items()}
        value_vectors = torch.zeros(len(slots), max(1, *map(len, closed.values())), vectors.width)
        has_value = torch.zeros(value_vectors.shape[:2], dtype=torch.bool)
        for row, values in enumerate(closed.values()):
            for column, value in enumerate(values):
                value_vectors[row, column], has_value[row, column] = vector(value), True
        columns = max(map(len, closed.values()))
        return cls(
            slots=len(slots),
            words=words,
            requestable=len(schema.requestable),
            methods=len(schema.methods),
            text_slots=schema.of_type("text"),
            closed_values=closed,
            descriptions=torch.stack(
                [vector(name) + vector(slot.description) for name, slot in slots.items()]
            ),
            value_vectors=value_vectors[:, :columns],
            has_value=has_value[:, :columns],
            can_copy=torch.tensor([[a != b and _fits(slots[b], slots[a]) for b in slots] for a in slots]),
        )


def _fits(source: Slot, target: Slot) -> bool:
    if source.type != target.type or source.type == "boolean":
        return False
    shared = len(set(source.values) & set(target.values))
    return source.type != "list" or 2 * shared > min(len(source.values), len(target.values))
