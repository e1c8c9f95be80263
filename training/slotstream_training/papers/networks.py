"""The feature networks: the two multi-task trackers, the hierarchical one, and an ensemble of any of them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from slotstream.schema import Schema
from slotstream.text.vectors import Vectors
from slotstream_training.papers.examples import Example
from slotstream_training.papers.inputs import PADDING, Turns
from slotstream_training.papers.inventory import Inventory
from slotstream_training.papers.layers import ActAutoencoder, Cells, SentenceEncoder, Words, at_steps, linear
from slotstream_training.papers.recipes import FeatureRecipe

TURN_CELLS, MULTI_DOMAIN_TURN_CELLS = 3, 5


class Prediction(NamedTuple):
    # F(X) [B, T, width]
    features: Tensor
    # Logits [B, T, classes]: of each slot; and of the requests and of the methods, where the schema has them.
    slots: list[Tensor]
    requests: Tensor | None
    methods: Tensor | None
    # [B, cells, 2, units], after the last turn.
    state: Tensor


class FeatureNetwork(nn.Module):
    # The LSTMs whose state goes from turn to turn, and the width of F(X).
    cells: int
    width: int

    def __init__(self, inventory: Inventory, recipe: FeatureRecipe, vectors: Vectors) -> None:
        super().__init__()
        self.units, self.act_features = recipe.units, max(len(inventory.grams), 1)
        self.words = Words(inventory, recipe, vectors)

    def prepare(self, train: Sequence[Example]) -> None:
        """Whatever is fitted to the data before training proper."""
        raise NotImplementedError

    def from_start(self, turns: Turns) -> Prediction:
        prediction: Prediction = self(turns, torch.zeros(len(turns.user), self.cells, 2, self.units))
        return prediction


class MultiTask(FeatureNetwork):
    """A dialogue is one sequence, <mact> words <eos> <mact> ..., read by two layers with an LSTM for each task.

    In model b, every second-layer LSTM reads all of the first layer. In model a, it reads its own task's only.
    """

    def __init__(self, schema: Schema, inventory: Inventory, recipe: FeatureRecipe, vectors: Vectors) -> None:
        super().__init__(inventory, recipe, vectors)
        self.shared, self.opening = recipe.kind == "mtl-b", inventory.end_of_turn + 1
        self.slots, self.has_requests = len(schema.slots), bool(schema.requestable)
        self.has_methods = bool(schema.methods)
        sizes = [len(c) for c in (*inventory.classes.values(), schema.requestable, schema.methods) if c]
        # The code is added to <mact> as it is. A trained projection grows until it saturates the gates.
        self.acts = ActAutoencoder(self.act_features, self.words.width)
        self.cells, self.width = 2 * len(sizes), len(sizes) * self.units
        self.first = Cells(len(sizes), self.words.width, self.units, recipe.dropout)
        self.second = Cells(len(sizes), self.width if self.shared else self.units, self.units, recipe.dropout)
        self.heads = nn.ModuleList(linear(self.units, size) for size in sizes)

    def prepare(self, train: Sequence[Example]) -> None:
        self.acts.pretrain(torch.cat([example.turns.acts for example in train]))

    def forward(self, turns: Turns, state: Tensor) -> Prediction:
        sequence, ends = self._sequence(turns.user)
        opens, there = (sequence == self.opening).long(), sequence != PADDING
        acts = at_steps(self.acts(turns.acts).transpose(0, 1), opens.cumsum(1) - 1)
        inputs = self.words(sequence.T) + (acts * opens[..., None]).transpose(0, 1)
        lower, first = self.first(inputs, there.T, state[:, : self.cells // 2])
        upper, second = self.second(
            torch.cat(lower, -1) if self.shared else lower, there.T, state[:, self.cells // 2 :]
        )
        features = [at_steps(outputs, ends) for outputs in upper]
        logits = [head(own) for head, own in zip(self.heads, features, strict=True)]
        return Prediction(
            torch.cat(features, -1),
            logits[: self.slots],
            logits[self.slots] if self.has_requests else None,
            logits[-1] if self.has_methods else None,
            torch.cat([first, second], 1),
        )

    def _sequence(self, user: Tensor) -> tuple[Tensor, Tensor]:
        """Each dialogue's tokens [B, steps], with no padding between turns, and where each turn ends [B, T]."""
        tokens = torch.cat([torch.where(user[..., :1] == PADDING, PADDING, self.opening), user], -1)
        there = (tokens != PADDING).long()
        # Padding is all sent to place 0, which is dropped.
        places = there.flatten(1).cumsum(1) * there.flatten(1)
        blank = torch.full_like(torch.cat([places[:, :1], places], 1), PADDING)
        sequence = blank.scatter(1, places, tokens.flatten(1))[:, 1 : places.max() + 1]
        return sequence, there.sum(-1).cumsum(1) - 1


def domains_of(slots: Sequence[str]) -> list[int] | None:
    """Each slot's domain, where all are named like `hotel-area` and there are several."""
    names = [slot.partition("-")[0] for slot in slots]
    distinct = list(dict.fromkeys(names))
    if len(distinct) > 1 and all("-" in slot for slot in slots):
        return [distinct.index(name) for name in names]
    return None


class Hierarchical(FeatureNetwork):
    """Sentences become vectors, and LSTMs go over the turns. With several domains, each has an LSTM on top."""

    def __init__(self, schema: Schema, inventory: Inventory, recipe: FeatureRecipe, vectors: Vectors) -> None:
        super().__init__(inventory, recipe, vectors)
        self.domains, self.dropout = domains_of(list(schema.slots)), nn.Dropout(recipe.dropout)
        self.user = SentenceEncoder(self.words.width, self.units)
        self.has_acts, self.system = bool(inventory.act_words), nn.Module()
        if self.has_acts:
            self.system = nn.Sequential(
                linear(self.act_features, recipe.width),
                nn.Tanh(),
                linear(recipe.width, recipe.width),
                nn.Tanh(),
            )
        else:
            self.system = SentenceEncoder(self.words.width, self.units)
        inputs = 2 * self.units + (recipe.width if self.has_acts else 2 * self.units)
        self.cells = self.turn_cells = MULTI_DOMAIN_TURN_CELLS if self.domains else TURN_CELLS
        self.turns = Cells(self.turn_cells, inputs, self.units, recipe.dropout)
        self.width = read = self.turn_cells * self.units
        if self.domains:
            count = max(self.domains) + 1
            self.by_domain = Cells(count, self.width, self.units, recipe.dropout)
            self.cells, self.width, read = self.cells + count, count * self.units, self.units
        self.heads = nn.ModuleList(linear(read, len(classes)) for classes in inventory.classes.values())

    def prepare(self, train: Sequence[Example]) -> None:
        """The biases start at the classes' frequencies. With many slots, the LSTMs else saturate to supply them."""
        gold = torch.cat([example.targets.gold[..., 0] for example in train]).clamp(min=0)
        for head, classes in zip(self.heads, gold.T, strict=True):
            bias = head.get_parameter("bias")
            bias.data = ((classes.bincount(minlength=len(bias)) + 1) / len(classes)).log()

    def forward(self, turns: Turns, state: Tensor) -> Prediction:
        user = self.user(turns.user.flatten(0, 1), self.words)
        if self.has_acts:
            system = self.system(turns.acts.flatten(0, 1))
        else:
            system = self.system(turns.system.flatten(0, 1), self.words)
        inputs = self.dropout(torch.cat([system, user], -1))
        inputs = inputs.reshape(turns.user.shape[0], turns.user.shape[1], inputs.shape[1]).transpose(0, 1)
        there = (turns.user[..., 0] != PADDING).T
        outputs, after = self.turns(inputs, there, state[:, : self.turn_cells])
        features = torch.cat(outputs, -1)
        read = [features] * len(self.heads)
        if self.domains:
            outputs, more = self.by_domain(features, there, state[:, self.turn_cells :])
            features, after = torch.cat(outputs, -1), torch.cat([after, more], 1)
            read = [outputs[domain] for domain in self.domains]
        slots = [head(own).transpose(0, 1) for head, own in zip(self.heads, read, strict=True)]
        return Prediction(features.transpose(0, 1), slots, None, None, after)


class Ensemble(nn.Module):
    """Gives probabilities where its members give logits: their mean. Their features lie side by side."""

    def __init__(self, members: Sequence[FeatureNetwork]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.each, self.width = members[0].cells, members[0].width * len(members)
        self.state_shape = (self.each * len(members), 2, members[0].units)

    def forward(self, turns: Turns, state: Tensor) -> Prediction:
        features, slots, requests, methods, states = zip(
            *(
                member(turns, state[:, number * self.each : (number + 1) * self.each])
                for number, member in enumerate(self.members)
            ),
            strict=True,
        )
        return Prediction(
            torch.cat(features, -1),
            [torch.stack(logits).softmax(-1).mean(0) for logits in zip(*slots, strict=True)],
            None if requests[0] is None else torch.stack(requests).sigmoid().mean(0),
            None if methods[0] is None else torch.stack(methods).softmax(-1).mean(0),
            torch.cat(states, 1),
        )


def feature_network(
    schema: Schema, inventory: Inventory, recipe: FeatureRecipe, vectors: Vectors
) -> FeatureNetwork:
    return (Hierarchical if recipe.kind == "hierarchical" else MultiTask)(schema, inventory, recipe, vectors)
