"""Labelled dialogues as tensors. They are read once, since the papers alter nothing between epochs."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from slotstream.inference.features import Featuriser, Prepared
from slotstream.inference.packing import pack
from slotstream.schema import Schema
from slotstream.turn import Hypothesis
from slotstream_training.batches import NO_LABEL
from slotstream_training.dialogues import Dialogue, LabelledTurn
from slotstream_training.evaluation.spelling import value_key
from slotstream_training.papers.inputs import PADDING, TurnReader, Turns
from slotstream_training.papers.inventory import Inventory

# A label may accept several values. So many are kept for scoring, and the first is trained on.
ALTERNATIVES = 3
# So many batches are drawn together and then divided by length.
_POOL = 16


class Targets(NamedTuple):
    # Class numbers [..., S, ALTERNATIVES], then [..., requestable], and twice [...]. Each may be NO_LABEL.
    gold: Tensor
    requested: Tensor
    methods: Tensor
    scored: Tensor


class Example(NamedTuple):
    """One dialogue, whose tensors start with [T]; or a batch, with [B, T]."""

    turns: Turns
    targets: Targets


def with_transcripts(dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    """Each call as it was recognised, and once more as it was said."""

    def said(turn: LabelledTurn) -> LabelledTurn:
        if turn.transcript is None:
            return turn
        return replace(turn, turn=turn.turn._replace(user=(Hypothesis(turn.transcript),)))

    spoken = (d for d in dialogues if any(turn.transcript is not None for turn in d.turns))
    return [*dialogues, *(replace(d, turns=tuple(map(said, d.turns))) for d in spoken)]


class ExampleMaker:
    def __init__(self, schema: Schema, inventory: Inventory, featuriser: Featuriser, *, acts: bool) -> None:
        """Without `acts`, their features are left out, for a network that reads the system's words."""
        self._schema, self._featuriser = schema, featuriser
        self._reader = TurnReader(inventory if acts else replace(inventory, grams=()))
        self._numbers = {
            slot: {value_key(slot, value): number for number, value in enumerate(classes)}
            for slot, classes in inventory.classes.items()
        }

    def examples(self, dialogues: Sequence[Dialogue]) -> list[Example]:
        return [Example(self._turns(d), self._targets(d.turns)) for d in dialogues if d.turns]

    def _turns(self, dialogue: Dialogue) -> Turns:
        prepared = [Prepared(self._featuriser.prepare(t.turn, {}).utterances[:2]) for t in dialogue.turns]
        arrays = pack(prepared, self._featuriser).arrays
        system, user, acts = self._reader(torch.from_numpy(arrays["rows"]), torch.from_numpy(arrays["words"]))
        return Turns(system[:, 0], user[:, 0, : (user != PADDING).sum(-1).max()], acts[:, 0].bool())

    def _targets(self, turns: Sequence[LabelledTurn]) -> Targets:
        schema = self._schema

        def gold(slot: str, values: Sequence[str]) -> list[int]:
            numbers = [self._numbers[slot].get(value_key(slot, value), NO_LABEL) for value in values] or [0]
            return (numbers + [NO_LABEL] * ALTERNATIVES)[:ALTERNATIVES]

        def requested(names: Sequence[str] | None) -> list[int]:
            return [NO_LABEL if names is None else int(name in names) for name in schema.requestable]

        return Targets(
            torch.tensor([[gold(slot, t.state.get(slot, ())) for slot in schema.slots] for t in turns]),
            torch.tensor([requested(t.requested) for t in turns], dtype=torch.float32),
            torch.tensor(
                [schema.methods.index(t.method) if t.method in schema.methods else NO_LABEL for t in turns]
            ),
            torch.tensor([int(t.scored) for t in turns]),
        )


def grouped(examples: Sequence[Example], size: int, rng: random.Random) -> list[list[Example]]:
    """Shuffled groups of dialogues of like length."""
    shuffled, groups = rng.sample(examples, len(examples)), []
    for start in range(0, len(shuffled), size * _POOL):
        pool = sorted(shuffled[start : start + size * _POOL], key=_tokens)
        groups += [pool[first : first + size] for first in range(0, len(pool), size)]
    rng.shuffle(groups)
    return groups


def _tokens(example: Example) -> int:
    return len(example.turns.user) + int((example.turns.user != PADDING).sum())


def collated(group: Sequence[Example]) -> Example:
    def words(parts: Sequence[Tensor]) -> Tensor:
        padded = torch.full((len(parts), *(max(part.shape[d] for part in parts) for d in (0, 1))), PADDING)
        for row, part in zip(padded, parts, strict=True):
            row[: len(part), : part.shape[1]] = part
        return padded

    system, user, acts = zip(*(example.turns for example in group), strict=True)
    targets = zip(*(example.targets for example in group), strict=True)
    return Example(
        Turns(words(system), words(user), pad_sequence(list(acts), batch_first=True).float()),
        Targets(*(pad_sequence(list(part), batch_first=True, padding_value=NO_LABEL) for part in targets)),
    )


def joint_accuracy(guesses: Tensor, gold: Tensor, scored: Tensor) -> float:
    """Of class numbers [N, S]."""
    return float((guesses[..., None] == gold).any(-1).all(-1)[scored > 0].float().mean())
