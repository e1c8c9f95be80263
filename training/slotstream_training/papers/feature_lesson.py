"""Trains a feature network: the sum of its tasks' cross-entropies, with Adam."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from slotstream_training.batches import NO_LABEL
from slotstream_training.fit import DevScore
from slotstream_training.papers.examples import Example, Targets, collated, grouped, joint_accuracy
from slotstream_training.papers.networks import FeatureNetwork, Prediction
from slotstream_training.papers.recipes import FeatureRecipe

SCORED_TOGETHER = 32


class Adam:
    def __init__(self, network: nn.Module) -> None:
        self._adam = torch.optim.Adam(network.parameters(), fused=True)

    def step(self, rate: float) -> None:
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()

    def state_dict(self) -> dict[str, Any]:
        return self._adam.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state)


def joint_loss(prediction: Prediction, targets: Targets) -> Tensor:
    """Eq. 4.1, with all tasks weighted alike, for the average turn."""
    tasks = list(zip(prediction.slots, targets.gold[..., 0].unbind(-1), strict=True))
    if prediction.methods is not None:
        tasks.append((prediction.methods, targets.methods))
    losses = [
        functional.cross_entropy(logits.flatten(0, 1), gold.flatten(), ignore_index=NO_LABEL, reduction="sum")
        for logits, gold in tasks
    ]
    if prediction.requests is not None:
        wanted, known = targets.requested.clamp(min=0), targets.requested >= 0
        losses.append(
            functional.binary_cross_entropy_with_logits(prediction.requests, wanted, known, reduction="sum")
        )
    return torch.stack(losses).sum() / (targets.scored != NO_LABEL).sum()


class FeatureLesson:
    first_eligible = 0

    def __init__(self, recipe: FeatureRecipe, train: Sequence[Example], dev: Sequence[Example]) -> None:
        self._recipe, self._train, self._dev = recipe, train, dev
        self.epochs, self.learning_rate = recipe.epochs, recipe.learning_rate

    def optimiser(self, network: FeatureNetwork) -> Adam:
        return Adam(network)

    def batches(self, rng: random.Random) -> list[list[Example]]:
        return grouped(self._train, self._recipe.batch_dialogues, rng)

    def loss(
        self, network: FeatureNetwork, group: list[Example], rng: random.Random, progress: float
    ) -> Tensor:
        turns, targets = collated(group)
        return joint_loss(network.from_start(turns), targets)

    @torch.no_grad()
    def score(self, network: FeatureNetwork) -> DevScore:
        guessed, losses = [], []
        for turns, targets in map(collated, grouped(self._dev, SCORED_TOGETHER, random.Random(0))):
            prediction = network.from_start(turns)
            guesses = torch.stack([logits.argmax(-1) for logits in prediction.slots], -1)
            guessed.append([part.flatten(0, 1) for part in (guesses, targets.gold, targets.scored)])
            losses.append(joint_loss(prediction, targets))
        joint = joint_accuracy(*map(torch.cat, zip(*guessed, strict=True)))
        return DevScore(joint, float(torch.stack(losses).mean()))
