"""What the tracker is trained on, by which loss, and how an epoch is scored."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor

from slotstream_training.batches import Batcher
from slotstream_training.dialogues import Dialogue
from slotstream_training.fit import DevScore
from slotstream_training.mixture import Mixture, in_batches
from slotstream_training.networks.tracker import TrackerNetwork
from slotstream_training.optimiser import Optimiser
from slotstream_training.recipes import Recipe
from slotstream_training.recursion import loss, unroll

FORCING_ENDS = 0.5
# Some batches skip the loop, so that the local solution is a sound start by itself.
WITHOUT_ENERGY = 0.15


class TrackerLesson:
    def __init__(self, recipe: Recipe, mixture: Mixture, batcher: Batcher, dev: Sequence[Dialogue]) -> None:
        self._recipe, self._mixture, self._batcher, self._dev = recipe, mixture, batcher, dev
        self.epochs, self.learning_rate = recipe.epochs, recipe.learning_rate
        # Early epochs have seen too little made-up phrasing, which dev scores do not show.
        self.first_eligible = recipe.epochs * 2 // 3

    def optimiser(self, network: TrackerNetwork) -> Optimiser:
        return Optimiser(network, self._recipe.weight_decay)

    def batches(self, rng: random.Random) -> list[list[Dialogue]]:
        # A batch takes as many steps as its longest dialogue has turns, so the long ones go together.
        dialogues = sorted(self._mixture.epoch(rng), key=lambda d: len(d.turns) * rng.uniform(0.5, 1.5))
        batches = in_batches(dialogues, self._recipe.batch_turns)
        rng.shuffle(batches)
        return batches

    def loss(
        self, network: TrackerNetwork, group: list[Dialogue], rng: random.Random, progress: float
    ) -> Tensor:
        batch = self._batcher.batch(group, network, rng, help_rate=1 - progress / FORCING_ENDS)
        forcing = max(self._recipe.forcing, 1 - progress / FORCING_ENDS)
        outcome = unroll(network, batch, forcing, energy=rng.random() > WITHOUT_ENERGY)
        return loss(outcome, batch.labels, self._recipe.least_likelihood)

    @torch.no_grad()
    def score(self, network: TrackerNetwork) -> DevScore:
        right, losses = [], []
        for group in in_batches(sorted(self._dev, key=lambda d: len(d.turns)), 256):
            batch = self._batcher.batch(group, network, random.Random(0))
            outcome = unroll(network, batch)
            right.append(outcome.right.all(-1)[batch.labels.scored])
            losses.append(loss(outcome, batch.labels))
        return DevScore(float(torch.cat(right).float().mean()), float(torch.stack(losses).mean()))
