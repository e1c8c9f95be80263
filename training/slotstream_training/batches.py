"""Dialogues as tensors. Turns are ordered by their number, so each step of the recursion is one slice."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from slotstream.inference.features import Featuriser
from slotstream.inference.memory import UNSET
from slotstream.inference.packing import pack
from slotstream.schema import DONTCARE, Schema
from slotstream_training.dialogues import Dialogue
from slotstream_training.networks.reading import PackedTurns
from slotstream_training.networks.shape import Domain

# Values are numbered within each dialogue: first these, then the closed values, then whatever else turns up.
UNSET_ID, DONTCARE_ID, NOTHING_ID = 0, 1, 2
NO_LABEL = -1


class Labels(NamedTuple):
    # Value numbers for N turns: mentions [N, M], heard [N, S, 2], gold [N, S, G], edits [N, S].
    mentions: Tensor
    heard: Tensor
    gold: Tensor
    edits: Tensor
    # [N]: whether the recurrent state restarts here, as it does after a change of model.
    restarts: Tensor
    requested: Tensor
    methods: Tensor
    scored: Tensor


class Batch(NamedTuple):
    turns: PackedTurns
    labels: Labels
    # [S, C], the number of values, and how many dialogues reach each turn.
    closed: Tensor
    values: int
    counts: list[int]


class Batcher:
    def __init__(self, schema: Schema, featuriser: Featuriser, domain: Domain, device: torch.device) -> None:
        self._schema, self._featuriser, self._device = schema, featuriser, device
        self._slots = {name: index for index, name in enumerate(schema.slots)}
        self._ids = {UNSET: UNSET_ID, DONTCARE: DONTCARE_ID, "\0": NOTHING_ID}
        self._closed = torch.full(domain.has_value.shape, NOTHING_ID)
        for slot, values in enumerate(domain.closed_values.values()):
            for column, value in enumerate(values):
                self._closed[slot, column] = self._ids.setdefault(value, len(self._ids))

    def batch(self, dialogues: Sequence[Dialogue], rng: random.Random, restart_rate: float = 0.0) -> Batch:
        dialogues = sorted(dialogues, key=lambda dialogue: -len(dialogue.turns))
        counts = [sum(len(d.turns) > number for d in dialogues) for number in range(len(dialogues[0].turns))]
        order = [
            (row, dialogues[row].turns[number]) for number, count in enumerate(counts) for row in range(count)
        ]
        prepared = [self._featuriser.prepare(turn.turn, dialogues[row].values) for row, turn in order]
        packed = pack(prepared, self._featuriser)

        slots, schema, size = self._slots, self._schema, len(order)
        most_gold = max((len(values) for _, turn in order for values in turn.state.values()), default=1)
        mentions = np.full(packed.arrays["kinds"].shape, NOTHING_ID)
        heard = np.full((size, len(slots), 2), NOTHING_ID)
        gold = np.full((size, len(slots), most_gold), NOTHING_ID)
        gold[..., 0] = UNSET_ID
        edits = np.full((size, len(slots)), NO_LABEL)
        restarts = np.array([rng.random() < restart_rate for _ in order])
        requested = np.full((size, len(schema.requestable)), NO_LABEL, np.float32)

        numbering = [dict(self._ids) for _ in dialogues]
        last_heard: list[list[dict[str, str]]] = [[{}, {}] for _ in dialogues]
        for at, (row, turn) in enumerate(order):
            ids = numbering[row]
            for column, (mention, _) in enumerate(packed.mentions[at]):
                mentions[at, column] = ids.setdefault(mention.value, len(ids))
            for speaker, before in enumerate(last_heard[row]):
                if restarts[at] or turn.edits:
                    before = {} if restarts[at] else {s: v for s, v in before.items() if s not in turn.edits}
                for slot, value in before.items():
                    heard[at, slots[slot], speaker] = ids[value]
                last_heard[row][speaker] = self._featuriser.heard(before, prepared[at].utterances[speaker])
            for slot, values in turn.state.items():
                for column, value in enumerate(dict.fromkeys(values)):
                    gold[at, slots[slot], column] = ids.setdefault(value, len(ids))
            for slot, edit in turn.edits.items():
                edits[at, slots[slot]] = ids.setdefault(edit or UNSET, len(ids))
            if turn.requested is not None:
                requested[at] = [name in turn.requested for name in schema.requestable]

        methods = np.array([schema.methods.index(t.method) if t.method else NO_LABEL for _, t in order])
        scored = np.array([turn.scored for _, turn in order])
        labels = (mentions, heard, gold, edits, restarts, requested, methods, scored)
        return Batch(
            PackedTurns(**{name: torch.from_numpy(a).to(self._device) for name, a in packed.arrays.items()}),
            Labels(*(torch.from_numpy(array).to(self._device) for array in labels)),
            self._closed.to(self._device),
            max(map(len, numbering)),
            counts,
        )
