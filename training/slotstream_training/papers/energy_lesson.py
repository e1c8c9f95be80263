"""Trains an energy network on a frozen feature network's outputs, which are computed once."""

import random
from collections.abc import Sequence
from itertools import accumulate, product
from typing import NamedTuple

import torch
from torch import Tensor

from slotstream_training.batches import NO_LABEL
from slotstream_training.energy import objectives
from slotstream_training.fit import DevScore
from slotstream_training.papers.energy_network import STARTS, STEPS, EnergyNetwork
from slotstream_training.papers.examples import Example, collated, grouped, joint_accuracy
from slotstream_training.papers.feature_lesson import SCORED_TOGETHER, Adam
from slotstream_training.papers.networks import Ensemble
from slotstream_training.papers.recipes import EnergyRecipe

# Inference in training goes as far as in serving, in fewer and longer steps.
TRAINING_STEPS = 10
ADVERSARIAL_STEP = 0.5
_SCORED_TURNS = 128


class Frozen(NamedTuple):
    # N turns: F(X) [N, width], the feature network's probabilities [N, M], and as in `Targets`.
    features: Tensor
    guess: Tensor
    gold: Tensor
    scored: Tensor


@torch.no_grad()
def freeze(network: Ensemble, examples: Sequence[Example]) -> Frozen:
    parts = []
    for turns, targets in map(collated, grouped(examples, SCORED_TOGETHER, random.Random(0))):
        prediction = network.eval()(turns, torch.zeros(len(turns.user), *network.state_shape))
        whole = prediction.features, torch.cat(prediction.slots, -1), targets.gold, targets.scored
        parts.append([part[targets.scored != NO_LABEL] for part in whole])
    return Frozen(*map(torch.cat, zip(*parts, strict=True)))


def labels_of(gold: Tensor, sizes: Sequence[int]) -> Tensor:
    """Y* [B, M]. A slot whose value is not among its classes has no 1."""
    offsets, first = torch.tensor([0, *accumulate(sizes)][:-1]), gold[..., 0]
    return torch.zeros(len(gold), sum(sizes)).scatter(1, first.clamp(min=0) + offsets, (first >= 0).float())


class EnergyLesson:
    first_eligible = 0

    def __init__(self, recipe: EnergyRecipe, train: Frozen, dev: Frozen) -> None:
        self._recipe, self._train, self._dev = recipe, train, dev
        self.epochs, self.learning_rate = recipe.epochs, recipe.learning_rate
        self._f1 = objectives.product_f1 if recipe.objective.product_f1 else objectives.dice_f1

    def optimiser(self, network: EnergyNetwork) -> Adam:
        return Adam(network)

    def batches(self, rng: random.Random) -> Sequence[Tensor]:
        return torch.split(torch.randperm(len(self._train.gold)), self._recipe.batch_turns)

    def loss(self, network: EnergyNetwork, group: Tensor, rng: random.Random, progress: float) -> Tensor:
        local, guess = network.local(self._train.features[group]), self._train.guess[group]
        labels = labels_of(self._train.gold[group], network.sizes)
        # Every start is trained for, so that dev can choose fairly among them.
        parts = zip(STARTS, guess.tensor_split(len(STARTS)), strict=True)
        first = torch.cat([network.first_output(start, part) for start, part in parts])
        step = self._recipe.step * network.steps / TRAINING_STEPS
        if self._recipe.objective.end_to_end:
            path = list(network.energy.ascent(local, first, step, TRAINING_STEPS))
            return objectives.path_loss(path, labels).mean()

        # Eq. 6.5 reaches the weights only through the inference steps.
        alpha = self._recipe.objective.regulariser
        with torch.set_grad_enabled(alpha > 0):
            inferred = network.energy.infer(local, first, step, TRAINING_STEPS)
        # The three kinds of output that Deep Value Networks train on.
        kinds = inferred.detach(), self._adversarial(network, local.detach(), first, labels), labels
        losses = [self._value_loss(network, local, outputs, labels) for outputs in kinds]
        return torch.stack(losses).mean() + alpha * objectives.slot_value_penalty(inferred, labels).mean()

    def _value_loss(self, network: EnergyNetwork, local: Tensor, outputs: Tensor, labels: Tensor) -> Tensor:
        return objectives.value_loss(network.energy(local, outputs), self._f1(outputs, labels))

    def _adversarial(self, network: EnergyNetwork, local: Tensor, first: Tensor, labels: Tensor) -> Tensor:
        """One step, of a fixed length, toward outputs whose F1 the energy misjudges."""
        outputs = first.clone().requires_grad_()
        [slope] = torch.autograd.grad(self._value_loss(network, local, outputs, labels).sum(), outputs)
        return (first + ADVERSARIAL_STEP * torch.nn.functional.normalize(slope)).clamp(0, 1)

    @torch.no_grad()
    def score(self, network: EnergyNetwork) -> DevScore:
        """The loss is one less the mean F1 of the inferred outputs."""
        guesses, f1 = [], []
        for features, guess, gold in zip(*(p.split(_SCORED_TURNS) for p in self._dev[:3]), strict=True):
            outputs = network(features, guess)
            guesses.append(torch.stack([own.argmax(-1) for own in network.beliefs(outputs)], -1))
            f1.append(self._f1(outputs, labels_of(gold, network.sizes)))
        joint = joint_accuracy(torch.cat(guesses), self._dev.gold, self._dev.scored)
        return DevScore(joint, 1 - float(torch.cat(f1).nanmean()))

    def choose_inference(self, network: EnergyNetwork) -> dict[tuple[str, float], float]:
        """Sets the start and step that do best on dev, the first among equals. Returns every pair's accuracy."""
        scores = {}
        for network.start, network.step in product(STARTS, STEPS):
            scores[network.start, network.step] = self.score(network.eval()).joint
        network.start, network.step = max(scores, key=scores.__getitem__)
        return scores
