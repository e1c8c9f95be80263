"""Dialogues as tensors. Turns are ordered by their number, so each step of the recursion is one slice."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from slotstream.inference.features import GAP, SPEAKER, Featuriser, Prepared
from slotstream.inference.memory import UNSET, Heard
from slotstream.inference.packing import Packed, lay_out, pack
from slotstream.schema import DONTCARE, Schema
from slotstream.text.tokens import fold
from slotstream_training.dialogues import Dialogue, LabelledTurn
from slotstream_training.networks.reading import PackedTurns
from slotstream_training.networks.shape import Domain
from slotstream_training.networks.tagger import tagging_loss
from slotstream_training.networks.tracker import TrackerNetwork
from slotstream_training.tagging import Tagging

# Values are numbered within each dialogue: first these, then the closed values, then whatever else turns up.
UNSET_ID, DONTCARE_ID, NOTHING_ID = 0, 1, 2
NO_LABEL = -1
# Hiding a matched value's words teaches pointing; hiding learned vectors teaches reading unseen words.
HIDDEN_VALUES, HIDDEN_IDS = 0.2, 0.2
RESTARTS = 0.01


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
    # Every word in its context, and the tagger's loss summed over the turns.
    words: Tensor
    tagging_loss: Tensor
    labels: Labels
    # [S, C], the number of values, and how many dialogues reach each turn.
    closed: Tensor
    values: int
    counts: list[int]


class Numbering(dict[str, int]):
    """Numbers values as they turn up. Spellings that differ only in case or punctuation share a number."""

    def __missing__(self, value: str) -> int:
        plain = "".join(filter(str.isalnum, fold(value))) or value
        self[value] = self.setdefault(plain, len(self))
        return self[value]


def hide_words(rows: Tensor, slots: int, noise: float) -> Tensor:
    """A share `noise` of the words that are no value give way to others: most new words mean nothing special."""
    flags = SPEAKER - 2 * slots
    chance = torch.rand(rows.shape[:2], device=rows.device)
    matched, gaps = rows[..., flags : flags + slots].any(-1), rows[..., GAP] > 0
    words = rows[..., :flags]
    plain, replaced = words[~matched & ~gaps], (chance < noise) & ~matched & ~gaps
    # Each distinct word is as likely as any other, so most stand-ins are rare words.
    distinct = plain[torch.from_numpy(np.unique(plain[:, 1].cpu().numpy(), return_index=True)[1])]
    words[replaced] = distinct[torch.randint(max(len(distinct), 1), (int(replaced.sum()),))]
    words[matched & (chance < HIDDEN_VALUES)] = 0
    rows[..., 0] *= chance < 1 - HIDDEN_IDS
    return rows


class Batcher:
    def __init__(self, schema: Schema, featuriser: Featuriser, domain: Domain, noise: float = 0.0) -> None:
        self._noise = noise
        self._schema, self._featuriser = schema, featuriser
        self._tagging = Tagging(featuriser, domain.text_slots)
        self._slots = {name: index for index, name in enumerate(schema.slots)}
        self._ids = Numbering({UNSET: UNSET_ID, DONTCARE: DONTCARE_ID, "\0": NOTHING_ID})
        self._closed = torch.full(domain.has_value.shape, NOTHING_ID)
        for slot, values in enumerate(domain.closed_values.values()):
            for column, value in enumerate(values):
                self._closed[slot, column] = self._ids[value]

    def batch(
        self,
        dialogues: Sequence[Dialogue],
        network: TrackerNetwork,
        rng: random.Random,
        help_rate: float = 0.0,
    ) -> Batch:
        """For a network in training, some words are hidden and some turns restart."""
        dialogues = sorted(dialogues, key=lambda dialogue: -len(dialogue.turns))
        counts = [sum(len(d.turns) > number for d in dialogues) for number in range(len(dialogues[0].turns))]
        order = [
            (row, dialogues[row].turns[number]) for number, count in enumerate(counts) for row in range(count)
        ]
        prepared = [self._featuriser.prepare(turn.turn, dialogues[row].values) for row, turn in order]

        def tensor(array: NDArray[Any]) -> Tensor:
            return torch.from_numpy(array).to(network.descriptions.device)

        layout, slots = lay_out(prepared, self._featuriser), network.slot_vectors()
        rows = tensor(layout.rows)
        if network.training:
            rows = hide_words(rows, len(self._slots), self._noise)
        # The words are read here, since what the tagger makes of them decides the mentions.
        words, tagging = network.words(rows, slots), rows.new_zeros(())
        if network.tagger:
            tags = network.tagger(words, slots)
            phrases = [self._tagging.phrases(dialogue) for dialogue in dialogues]
            prepared, spans = self._tagging.propose(
                prepared, [phrases[row] for row, _ in order], layout, tags.numpy(force=True), rng, help_rate
            )
            tagging = tagging_loss(tags, rows, tensor(spans))
        packed = pack(prepared, self._featuriser, layout=layout)
        restarts = np.array([network.training and rng.random() < RESTARTS for _ in order])
        numberings = [Numbering(self._ids) for _ in dialogues]
        arrays = {name: tensor(array) for name, array in packed.arrays.items()} | {"rows": rows}
        labels = Labels(*map(tensor, self._labels(order, prepared, packed, restarts, numberings)))
        closed = self._closed.to(labels.gold.device)
        return Batch(PackedTurns(**arrays), words, tagging, labels, closed, max(map(len, numberings)), counts)

    def _labels(
        self,
        order: list[tuple[int, LabelledTurn]],
        prepared: list[Prepared],
        packed: Packed,
        restarts: NDArray[np.bool_],
        numberings: list[Numbering],
    ) -> tuple[NDArray[Any], ...]:
        slots, schema, size = self._slots, self._schema, len(order)
        most_gold = max((len(values) for _, turn in order for values in turn.state.values()), default=1)
        mentions = np.full(packed.arrays["kinds"].shape, NOTHING_ID)
        heard = np.full((size, len(slots), 2), NOTHING_ID)
        gold = np.full((size, len(slots), most_gold), NOTHING_ID)
        gold[..., 0] = UNSET_ID
        edits = np.full((size, len(slots)), NO_LABEL)
        requested = np.full((size, len(schema.requestable)), NO_LABEL, np.float32)

        last_heard: list[Heard] = [({}, {}) for _ in numberings]
        for at, (row, turn) in enumerate(order):
            ids = numberings[row]
            for column, (mention, _) in enumerate(packed.mentions[at]):
                mentions[at, column] = ids[mention.value]
            system, user = (
                {}
                if restarts[at]
                else {slot: value for slot, value in table.items() if slot not in turn.edits}
                for table in last_heard[row]
            )
            for speaker, table in enumerate((system, user)):
                for slot, value in table.items():
                    heard[at, slots[slot], speaker] = ids[value]
            last_heard[row] = self._featuriser.heard((system, user), prepared[at])
            for slot, values in turn.state.items():
                for column, number in enumerate(dict.fromkeys(ids[value] for value in values)):
                    gold[at, slots[slot], column] = number
            for slot, edit in turn.edits.items():
                edits[at, slots[slot]] = ids[edit or UNSET]
            if turn.requested is not None:
                requested[at] = [name in turn.requested for name in schema.requestable]

        methods = np.array([schema.methods.index(t.method) if t.method else NO_LABEL for _, t in order])
        return (
            mentions,
            heard,
            gold,
            edits,
            restarts,
            requested,
            methods,
            np.array([t.scored for _, t in order]),
        )
