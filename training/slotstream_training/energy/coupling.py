"""The global energy, which couples the slots' choices, and mirror ascent on local plus global energy.

Higher is better. `choices` [B, S, columns] holds each slot's distribution over its sources.
"""

import torch
from torch import Tensor, nn

from slotstream.inference.belief import HEARD
from slotstream_training.networks.reading import PerSlot
from slotstream_training.networks.shape import Sizes

STEP = 0.6
PAIR_KEY = 16


class GlobalEnergy(nn.Module):
    """A softplus network over which slots are kept, cleared or waived, and a term for two that share a source."""

    def __init__(self, sizes: Sizes, shared_from: int) -> None:
        """Columns from `shared_from` on mean the same for every slot: another slot's value, or a mention."""
        super().__init__()
        self.steps, self.shared_from = sizes.energy_steps, shared_from
        self.inputs = PerSlot(sizes, HEARD * sizes.energy)
        self.context = nn.Linear(sizes.slot, sizes.energy)
        self.outputs = nn.Parameter(torch.randn(sizes.energy) * 0.1)
        self.pairs = PerSlot(sizes, 2 * PAIR_KEY)
        self.rivalry = nn.Parameter(torch.tensor(-0.5))

    def energy(self, choices: Tensor, context: Tensor, slots: Tensor) -> Tensor:
        inputs, pairs, offset = self._weights(context, slots)
        together = nn.functional.softplus(choices[..., :HEARD].flatten(1) @ inputs + offset) @ self.outputs
        shared = choices[..., self.shared_from :]
        return together + 0.5 * (shared * (pairs @ shared)).sum((1, 2))

    def gradient(
        self, choices: Tensor, inputs: Tensor, pairs: Tensor, offset: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Of `energy`, for the first columns and the shared ones. Derived by hand: autograd does not export."""
        slopes = torch.addmm(offset, choices[..., :HEARD].flatten(1), inputs).sigmoid()
        first = (slopes @ (inputs * self.outputs).T).reshape(-1, pairs.shape[0], HEARD)
        return first, pairs @ choices[..., self.shared_from :]

    def forward(self, local: Tensor, context: Tensor, slots: Tensor, strength: Tensor) -> Tensor:
        """The logits after a few steps from the local solution. Every step stays on the slots' simplices."""
        weights = self._weights(context, slots)
        step = STEP * strength
        # With an entropy term, a step moves the logits part of the way to local + gradient.
        logits, between = local, 0 * local[..., HEARD : self.shared_from].detach()
        anchor = STEP * local
        for _ in range(self.steps):
            first, shared = self.gradient(logits.softmax(-1), *weights)
            logits = (1 - STEP) * logits + anchor + step * torch.cat([first, between, shared], -1)
        return logits

    def _weights(self, context: Tensor, slots: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        inputs = self.inputs(slots).reshape(len(slots) * HEARD, -1)
        left, right = self.pairs(slots).split(PAIR_KEY, -1)
        pairs = 0.5 * (left @ right.T + right @ left.T) + self.rivalry
        # Measured from "every slot keeps its value", which is what most turns do.
        offset = self.context(context) - inputs[::HEARD].sum(0)
        return inputs, pairs * (1 - torch.eye(len(slots), device=slots.device)), offset
