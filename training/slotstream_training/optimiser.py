"""Muon (Jordan et al. 2024) for the hidden layers' matrices, and AdamW for the rest.

torch's own Muon works in bfloat16, which most CPUs emulate very slowly.
"""

from typing import Any

import torch
from torch import Tensor, nn

from slotstream_training.networks.reading import PerSlot

MOMENTUM = 0.95
# A quintic that takes every singular value close to one in a few steps.
_QUINTIC, _STEPS = (3.4445, -4.7750, 2.0315), 5
_NARROWEST = 32


def orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_STEPS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix


class Optimiser:
    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        self._decay = weight_decay
        self._matrices = [
            weight
            for module in network.modules()
            if isinstance(module, nn.Linear | nn.LSTM) and not isinstance(module, PerSlot)
            for weight in module.parameters()
            if weight.ndim == 2 and min(weight.shape) >= _NARROWEST
        ]
        self._momenta = [torch.zeros_like(weight) for weight in self._matrices]
        rest = [weight for weight in network.parameters() if not any(weight is m for m in self._matrices)]
        groups = [
            {"params": [weight for weight in rest if weight.ndim > 1], "weight_decay": weight_decay},
            {"params": [weight for weight in rest if weight.ndim <= 1], "weight_decay": 0.0},
        ]
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for group in self._adam.param_groups:
            group["lr"] = rate
        self._adam.step()
        for weight, momentum in zip(self._matrices, self._momenta, strict=True):
            if weight.grad is not None:
                update = orthogonalised(weight.grad.lerp(momentum.lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM))
                # Scaled to the size of an Adam step, so that one rate serves both.
                weight.mul_(1 - rate * self._decay).add_(update, alpha=-rate * 0.2 * max(weight.shape) ** 0.5)

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "momenta": self._momenta}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        for momentum, saved in zip(self._momenta, state["momenta"], strict=True):
            momentum.copy_(saved)
