"""An energy over a feature network's classes, with the start and the step of its inference."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from slotstream_training.energy.structured import StructuredEnergy
from slotstream_training.papers.recipes import EnergyRecipe

# The feature network's probabilities; zeros; or one random output, the same for every turn.
STARTS = ("features", "zeros", "random")
# The thesis' step is the first.
STEPS = (0.001, 0.01, 0.1, 1.0)
# A slot whose outputs all end at zero is unset.
_UNSET_FLOOR = 1e-3


class EnergyNetwork(nn.Module):
    noise: Tensor
    floor: Tensor

    def __init__(self, width: int, sizes: Sequence[int], recipe: EnergyRecipe) -> None:
        """`sizes` holds each slot's number of classes, of which the first is unset."""
        super().__init__()
        self.sizes, self.steps = list(sizes), recipe.steps
        self.start, self.step = STARTS[0], recipe.step
        self.dropout = nn.Dropout(recipe.dropout)
        self.energy = StructuredEnergy(width, sum(sizes), recipe.hidden)
        self.register_buffer("noise", torch.rand(sum(sizes)))
        self.register_buffer("floor", torch.cat([torch.eye(1, size)[0] for size in sizes]) * _UNSET_FLOOR)

    def local(self, features: Tensor) -> Tensor:
        scores: Tensor = self.energy.local(self.dropout(features))
        return scores

    def first_output(self, start: str, guess: Tensor) -> Tensor:
        if start == "random":
            return torch.rand_like(guess) if self.training else 0 * guess + self.noise
        return guess if start == "features" else 0 * guess

    def forward(self, features: Tensor, guess: Tensor) -> Tensor:
        """From F(X) and the feature network's probabilities [B, M], the output after the last step."""
        first = self.first_output(self.start, guess)
        return self.energy.infer(self.local(features), first, self.step, self.steps)

    def beliefs(self, outputs: Tensor) -> list[Tensor]:
        """Each slot's outputs, scaled to sum to one."""
        return [own / own.sum(-1, keepdim=True) for own in torch.split(outputs + self.floor, self.sizes, -1)]
