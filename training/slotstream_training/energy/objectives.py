"""The thesis' losses for a `StructuredEnergy`. Outputs and labels are [B, M], and the labels are 0 or 1."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

# Keeps the logarithm of an output that was clipped to 0 or 1 finite.
MARGIN = 0.01


@dataclass(frozen=True)
class Objective:
    # Train through the inference steps (5.3.3), and not to predict F1 (5.3.1).
    end_to_end: bool = False
    # Eq. 6.2 in place of eq. 5.6.
    product_f1: bool = False
    # Alpha in eq. 6.6.
    regulariser: float = 0.0


def dice_f1(outputs: Tensor, labels: Tensor) -> Tensor:
    """Eq. 5.6 and 6.1."""
    both, either = torch.minimum(outputs, labels).sum(-1), torch.maximum(outputs, labels).sum(-1)
    return 2 * both / (both + either)


def product_f1(outputs: Tensor, labels: Tensor) -> Tensor:
    """Eq. 6.2."""
    return 2 * (outputs * labels).sum(-1) / (outputs.sum(-1) + labels.sum(-1))


def value_loss(energy: Tensor, f1: Tensor) -> Tensor:
    """Eq. 5.5, on the sigmoid of `energy` [B]."""
    return -f1 * functional.logsigmoid(energy) - (1 - f1) * functional.logsigmoid(-energy)


def slot_value_penalty(outputs: Tensor, labels: Tensor) -> Tensor:
    """Eq. 6.5."""
    return ((outputs.sum(-1) - labels.sum(-1)) / labels.sum(-1)) ** 2


def path_loss(path: Sequence[Tensor], labels: Tensor) -> Tensor:
    """Eq. 5.16, over the cross-entropies of the outputs after each inference step."""
    outputs = MARGIN + (1 - 2 * MARGIN) * torch.stack(list(path))
    losses = functional.binary_cross_entropy(outputs, labels.expand_as(outputs), reduction="none").sum(-1)
    return (losses / torch.arange(len(path), 0, -1)[:, None]).mean(0)
