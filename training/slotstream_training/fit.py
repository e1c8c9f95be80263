"""The training loop: averaged weights, selection on dev, and a checkpoint after every epoch."""

import copy
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import torch
from torch import Tensor, nn
from tqdm import tqdm

WARM_UP, COOL_DOWN = 0.03, 0.7

Network = TypeVar("Network", bound=nn.Module)
Taught_contra = TypeVar("Taught_contra", bound=nn.Module, contravariant=True)
Group = TypeVar("Group")


class DevScore(NamedTuple):
    joint: float
    loss: float


class Stepper(Protocol):
    def step(self, rate: float) -> None: ...
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: dict[str, Any]) -> None: ...


class Lesson(Protocol[Taught_contra, Group]):
    """All that differs between one kind of network's training and another's."""

    epochs: int
    learning_rate: float
    # An epoch before this one, counted from zero, is never chosen over a later one.
    first_eligible: int

    def optimiser(self, network: Taught_contra) -> Stepper: ...
    def batches(self, rng: random.Random) -> Sequence[Group]: ...
    def loss(self, network: Taught_contra, group: Group, rng: random.Random, progress: float) -> Tensor: ...
    def score(self, network: Taught_contra) -> DevScore: ...


class Fit(Generic[Network]):
    """Each epoch is seeded by its number, so a resumed run ends exactly where an unbroken one would."""

    def __init__(self, network: Network, lesson: Lesson[Network, Any], seed: int) -> None:
        self._network, self._lesson, self._seed = network, lesson, seed
        self._averaged = copy.deepcopy(network)
        self.best = copy.deepcopy(network)
        self._optimiser = lesson.optimiser(network)
        self.history: list[DevScore] = []

    def run(self, checkpoint: Path, run_id: str) -> None:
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
        for epoch in range(len(self.history), self._lesson.epochs):
            train_loss = self._epoch(epoch)
            self.history.append(result := self._lesson.score(self._averaged.eval()))
            rivals = self.history[min(epoch, self._lesson.first_eligible) :]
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

    def _epoch(self, epoch: int) -> float:
        network, lesson = self._network.train(), self._lesson
        rng = random.Random(f"{self._seed} {epoch}")
        torch.manual_seed(rng.getrandbits(63))
        groups = lesson.batches(rng)
        total = 0.0
        for number, group in enumerate(
            tqdm(groups, f"epoch {epoch + 1}/{lesson.epochs}", leave=False, disable=None)
        ):
            steps = epoch * len(groups) + number + 1
            progress = steps / (lesson.epochs * len(groups))
            value = lesson.loss(network, group, rng, progress)
            network.zero_grad()
            value.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
            self._optimiser.step(
                lesson.learning_rate * min(progress / WARM_UP, 1, (1.02 - progress) / COOL_DOWN)
            )
            with torch.no_grad():
                # An average over roughly the last tenth of the steps so far.
                for average, weight in zip(self._averaged.parameters(), network.parameters(), strict=True):
                    average.lerp_(weight, min(1.0, 10 / steps))
            total += value.item()
        return total / len(groups)
