"""The training loop: averaged weights, selection on dev, and a checkpoint after every epoch."""

import copy
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from tqdm import tqdm

from slotstream_training.batches import Batcher
from slotstream_training.dialogues import Dialogue
from slotstream_training.mixture import Mixture, in_batches
from slotstream_training.networks.tracker import TrackerNetwork
from slotstream_training.optimiser import Optimiser
from slotstream_training.recipes import Recipe
from slotstream_training.recursion import loss, unroll

WARM_UP, COOL_DOWN, FORCING_ENDS = 0.03, 0.7, 0.5
# Some batches skip the loop, so that the local solution is a sound start by itself.
WITHOUT_ENERGY = 0.15


class DevScore(NamedTuple):
    joint: float
    loss: float


@torch.no_grad()
def score(network: TrackerNetwork, batcher: Batcher, dev: Sequence[Dialogue]) -> DevScore:
    right, losses = [], []
    for group in in_batches(dev, 256):
        batch = batcher.batch(group, network.eval(), random.Random(0))
        outcome = unroll(network, batch)
        right.append(outcome.right.all(-1)[batch.labels.scored])
        losses.append(loss(outcome, batch.labels))
    return DevScore(float(torch.cat(right).float().mean()), float(torch.stack(losses).mean()))


class Fit:
    """Each epoch is seeded by its number, so a resumed run ends exactly where an unbroken one would."""

    def __init__(self, network: TrackerNetwork, recipe: Recipe, seed: int) -> None:
        self._network, self._recipe, self._seed = network, recipe, seed
        self._averaged = copy.deepcopy(network)
        self.best = copy.deepcopy(network)
        self._optimiser = Optimiser(network, recipe.weight_decay)
        self.history: list[DevScore] = []

    def run(
        self, mixture: Mixture, batcher: Batcher, dev: Sequence[Dialogue], checkpoint: Path, run_id: str
    ) -> None:
        parts: dict[str, Any] = {
            "network": self._network,
            "averaged": self._averaged,
            "best": self.best,
            "optimiser": self._optimiser,
        }
        if (
            checkpoint.exists()
            and (saved := torch.load(checkpoint, "cpu", weights_only=True))["run"] == run_id
        ):
            for name, part in parts.items():
                part.load_state_dict(saved[name])
            self.history = [DevScore(*scores) for scores in saved["history"]]
            tqdm.write(f"Resuming from {checkpoint}, after epoch {len(self.history)}")
        for epoch in range(len(self.history), self._recipe.epochs):
            train_loss = self._epoch(epoch, mixture, batcher)
            self.history.append(result := score(self._averaged, batcher, dev))
            # Early epochs have seen too little made-up phrasing, which dev scores do not show.
            rivals = self.history[min(epoch, self._recipe.epochs * 2 // 3) :]
            if result is max(rivals, key=lambda rival: (rival.joint, -rival.loss)):
                self.best.load_state_dict(self._averaged.state_dict())
            state = {name: part.state_dict() for name, part in parts.items()}
            unfinished = checkpoint.with_name(f"{checkpoint.name}.part")
            torch.save(
                state | {"run": run_id, "history": [list(scores) for scores in self.history]}, unfinished
            )
            unfinished.replace(checkpoint)
            tqdm.write(
                f"epoch {epoch + 1}: loss {train_loss:.3f}, dev loss {result.loss:.3f}, dev joint {result.joint:.4f}"
            )

    def _epoch(self, epoch: int, mixture: Mixture, batcher: Batcher) -> float:
        network, recipe = self._network.train(), self._recipe
        rng = random.Random(f"{self._seed} {epoch}")
        torch.manual_seed(rng.getrandbits(63))
        groups = in_batches(mixture.epoch(rng), recipe.batch_turns)
        total = 0.0
        for number, group in enumerate(
            tqdm(groups, f"epoch {epoch + 1}/{recipe.epochs}", leave=False, disable=None)
        ):
            steps = epoch * len(groups) + number + 1
            progress = steps / (recipe.epochs * len(groups))
            batch = batcher.batch(group, network, rng, help_rate=1 - progress / FORCING_ENDS)
            forcing = max(recipe.forcing, 1 - progress / FORCING_ENDS)
            value = loss(unroll(network, batch, forcing, energy=rng.random() > WITHOUT_ENERGY), batch.labels)
            network.zero_grad()
            value.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
            self._optimiser.step(
                recipe.learning_rate * min(progress / WARM_UP, 1, (1.02 - progress) / COOL_DOWN)
            )
            with torch.no_grad():
                # An average over roughly the last tenth of the steps so far.
                for average, weight in zip(self._averaged.parameters(), network.parameters(), strict=True):
                    average.lerp_(weight, min(1.0, 10 / steps))
            total += value.item()
        return total / len(groups)
