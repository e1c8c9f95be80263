"""One turn of history, and each slot's score for where its value now comes from: the local energy."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from slotstream.inference.belief import (
    CLOSED,
    EDITED,
    FILLED,
    HAS_HEARD,
    HEARD,
    HOLDS_HEARD,
    INDIFFERENT,
    KEEP,
    SUMMARY,
    TO_DONTCARE,
    TO_UNSET,
)
from slotstream.inference.packing import ABSENT
from slotstream_training.networks.reading import PerSlot, Reading
from slotstream_training.networks.shape import Domain, Sizes

# Bounds the turn-level cell, so that a very long dialogue looks like one that training has seen.
CELL_LIMIT = 3.0
COPY_KEY = 16


class History(NamedTuple):
    # The turn-level LSTM's output and cell [B, 2 * turn], and every slot's own state [B, S, slot_state].
    turn_state: Tensor
    slot_state: Tensor


class SourceScorer(nn.Module):
    value_vectors: Tensor
    closed_offsets: Tensor
    copy_offsets: Tensor

    def __init__(self, domain: Domain, sizes: Sizes, dropout: float) -> None:
        super().__init__()
        self.sizes, self.copies, self.closed = sizes, domain.copies, domain.has_value.numel() > 0
        self.dropout = nn.Dropout(dropout / 2)
        self.filled = PerSlot(sizes, sizes.slot_state)
        self.turn_gates = nn.Linear(2 * sizes.pooled + 2 * sizes.slot_state + sizes.turn, 4 * sizes.turn)
        self.context = nn.Linear(sizes.turn + 2 * sizes.pooled, sizes.slot)
        self.context_gates = PerSlot(sizes, sizes.slot, around=0.5)
        self.recall = nn.Linear(sizes.slot_state + SUMMARY + sizes.key, sizes.slot, bias=False)
        self.refine = nn.Linear(sizes.slot, sizes.slot)

        self.parts = [sizes.slot_state, sizes.slot_state, CLOSED, 1, sizes.key]
        self.parts += [sizes.key] * self.closed + [COPY_KEY, COPY_KEY] * self.copies
        self.heads = nn.Linear(sizes.slot, sum(self.parts), bias=False)
        self.head_biases = PerSlot(sizes, sum(self.parts))
        with torch.no_grad():
            self.head_biases.bias[2 * sizes.slot_state + KEEP] = 4.0

        self.register_buffer("value_vectors", domain.value_vectors)
        self.register_buffer("closed_offsets", ~domain.has_value * ABSENT)
        self.register_buffer("copy_offsets", ~domain.can_copy * ABSENT)
        self.value_keys = nn.Linear(domain.value_vectors.shape[-1], sizes.key, bias=False)
        self.value_extras = nn.Parameter(torch.zeros(*domain.has_value.shape, sizes.key))
        self.value_biases = nn.Parameter(torch.full(domain.has_value.shape, -2.0))

    def own_heads(self, weight: Tensor) -> Tensor:
        """From the head weights of a scorer with closed lists and copying, the rows that this one has."""
        sizes = [len(weight) - self.sizes.key - 2 * COPY_KEY, self.sizes.key, 2 * COPY_KEY]
        common, closed, copying = weight.split(sizes)
        return torch.cat([common, *[closed] * self.closed, *[copying] * self.copies])

    def forward(
        self, reading: Reading, summary: Tensor, held: Tensor, history: History, slots: Tensor
    ) -> tuple[Tensor, Tensor, History]:
        """Scores [B, S, columns] in the order of `slotstream.inference.belief`, the turn's context, and history."""
        filled = summary[..., FILLED]
        slot_state = history.slot_state * (1 - summary[..., EDITED : EDITED + 1])
        output, cell = history.turn_state.split(self.sizes.turn, -1)
        inputs = torch.cat([reading.turn, 0.5 * filled @ self.filled(slots), slot_state.mean(1), output], -1)
        gates, update = self.turn_gates(inputs).split([3 * self.sizes.turn, self.sizes.turn], -1)
        admit, retain, emit = gates.sigmoid().split(self.sizes.turn, -1)
        cell = (retain * cell + admit * update.tanh()).clamp(-CELL_LIMIT, CELL_LIMIT)
        output = emit * cell.tanh()
        context = self.dropout(self.context(torch.cat([output, reading.turn], -1)))

        # How the value that the slot holds was spoken of: confirmed, repeated or rejected.
        weights = held * reading.weights
        about_held = weights @ reading.keys / (1 + weights.sum(-1, keepdim=True))
        hidden = reading.slots + context[:, None] * self.context_gates(slots)
        hidden = (hidden + self.recall(torch.cat([slot_state, summary, about_held], -1))).relu()
        hidden = hidden + self.refine(hidden).relu()
        renew, renewal, fixed, if_held, query, *rest = (self.heads(hidden) + self.head_biases(slots)).split(
            self.parts, -1
        )
        slot_state = slot_state + renew.sigmoid() * (renewal.tanh() - slot_state)

        unheard = (1 - summary[..., HAS_HEARD:HOLDS_HEARD]) * ABSENT
        columns = [fixed[..., :HEARD], fixed[..., HEARD:] + unheard]
        if self.closed:
            keys = (0.3 * self.value_keys(self.value_vectors) + self.value_extras).transpose(1, 2)
            scores = (rest[0].transpose(0, 1) @ keys).transpose(0, 1)
            columns.append(scores + (self.value_biases + self.closed_offsets))
        if self.copies:
            scores = rest[-2] @ rest[-1].transpose(1, 2)
            columns.append(scores + self.copy_offsets + (0.1 * filled + 1e-9).log()[:, None])
        columns.append(query @ reading.keys.transpose(1, 2) + held * if_held + reading.offsets)
        return torch.cat(columns, -1), context, History(torch.cat([output, cell], -1), slot_state)


def kept(sources: Tensor, summary: Tensor, held: Tensor, domain: Domain) -> Tensor:
    """[B, S]: the chance that a slot's value stays, whether it is kept or chosen again."""
    # What each of the first columns' values already has of the belief, as a linear map of the summary.
    weights, offsets = np.zeros((SUMMARY, CLOSED), np.float32), np.zeros(CLOSED, np.float32)
    offsets[[KEEP, TO_UNSET]] = 1
    weights[FILLED, TO_UNSET], weights[INDIFFERENT, TO_DONTCARE] = -1, 1
    weights[HOLDS_HEARD, HEARD] = weights[HOLDS_HEARD + 1, HEARD + 1] = 1
    first = sources[..., :CLOSED] * (summary @ summary.new_tensor(weights) + summary.new_tensor(offsets))
    mentioned = sources[..., CLOSED + domain.has_value.shape[1] + domain.slots * domain.copies :] * held
    return torch.cat([first, mentioned], -1).sum(-1)
