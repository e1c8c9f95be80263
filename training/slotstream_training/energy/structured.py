"""The thesis' energy over whole dialogue states, and projected gradient ascent on it.

An output [B, M] has a number in [0, 1] for every class of every slot. Higher energy is better.
"""

from collections import deque
from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional


class StructuredEnergy(nn.Module):
    def __init__(self, features: int, classes: int, hidden: int) -> None:
        super().__init__()
        # W of eq. 5.2, then W1 and W2 of eq. 5.3.
        self.local = nn.Linear(features, classes)
        self.inner = nn.Linear(classes, hidden)
        self.outer = nn.Linear(hidden, 1)
        # The energy is flat at first. A random one would lead inference astray, and take long to unlearn.
        for weight in self.local.weight, self.local.bias, self.outer.weight:
            nn.init.zeros_(weight)

    def forward(self, local: Tensor, outputs: Tensor) -> Tensor:
        """Eq. 5.1, before any sigmoid. `local` is `self.local(features)`, which no inference step changes."""
        together: Tensor = self.outer(functional.softplus(self.inner(outputs)))[:, 0]
        return (local * outputs).sum(-1) + together

    def ascent(self, local: Tensor, outputs: Tensor, step: float, steps: int) -> Iterator[Tensor]:
        """Eq. 5.13: the output after each step. The gradient is derived by hand, as autograd does not export."""
        local, slopes = step * local, step * self.outer.weight.T * self.inner.weight
        for _ in range(steps):
            outputs = torch.addmm(outputs + local, self.inner(outputs).sigmoid(), slopes).clamp(0, 1)
            yield outputs

    def infer(self, local: Tensor, outputs: Tensor, step: float, steps: int) -> Tensor:
        return deque(self.ascent(local, outputs, step, steps), maxlen=1)[0]
