"""The parts that the papers' networks are built from."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from slotstream.text.vectors import Vectors
from slotstream_training.networks.words import lane_dropout
from slotstream_training.papers.inputs import PADDING
from slotstream_training.papers.inventory import Inventory
from slotstream_training.papers.recipes import FeatureRecipe

WEIGHT_SPREAD, BIAS = 0.05, 0.001
# Word vectors as small as the other weights take several more epochs to learn from.
WORD_SPREAD = 0.5
_AUTOENCODER_STEPS, _AUTOENCODER_BATCH, _AUTOENCODER_RATE = 300, 64, 2e-3


def initialise(module: nn.Module) -> nn.Module:
    for name, weight in module.named_parameters():
        if "bias" in name:
            nn.init.constant_(weight, BIAS)
        else:
            nn.init.trunc_normal_(weight, std=WEIGHT_SPREAD, a=-2 * WEIGHT_SPREAD, b=2 * WEIGHT_SPREAD)
    return module


def linear(inputs: int, outputs: int) -> nn.Module:
    return initialise(nn.Linear(inputs, outputs))


def lstm(inputs: int, units: int) -> nn.Module:
    layer = initialise(nn.LSTM(inputs, units))
    # As in TensorFlow, which the papers used, the forget gate starts open.
    layer.get_parameter("bias_ih_l0").data[units : 2 * units] += 1
    return layer


class Words(nn.Module):
    """Learned vectors, frozen pretrained ones, or both side by side."""

    pretrained: Tensor

    def __init__(self, inventory: Inventory, recipe: FeatureRecipe, vectors: Vectors) -> None:
        super().__init__()
        words = ["unknown", *inventory.vocabulary, "end", "machine"]
        self.learned = nn.Embedding(len(words), recipe.width) if recipe.embedding != "pretrained" else None
        if self.learned:
            nn.init.normal_(self.learned.weight, std=WORD_SPREAD)
        self.uses_pretrained, self.dropout = recipe.embedding != "learned", recipe.dropout
        if self.uses_pretrained:
            self.register_buffer("pretrained", torch.from_numpy(np.stack([vectors.mean(w) for w in words])))
        self.width = recipe.width * bool(self.learned) + vectors.width * self.uses_pretrained

    def forward(self, ids: Tensor) -> Tensor:
        """[steps, B] gives [steps, B, width]."""
        ids = ids.clamp(min=0)
        parts = [self.learned(ids)] if self.learned else []
        if self.uses_pretrained:
            parts.append(functional.embedding(ids, self.pretrained))
        return lane_dropout(torch.cat(parts, -1), self.dropout, self.training)


class ActAutoencoder(nn.Module):
    """Trained once, to give back the acts' features, and frozen from then on."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.encoder = linear(features, width).requires_grad_(False)
        self.width = width

    def forward(self, acts: Tensor) -> Tensor:
        return torch.tanh(self.encoder(acts))

    def pretrain(self, acts: Tensor) -> None:
        """On `acts` [N, features]."""
        decoder = linear(self.width, acts.shape[1])
        # Nearly all features are off. The biases say so from the start, so that the code need not.
        decoder.get_parameter("bias").data = ((acts.sum(0) + 0.5) / (len(acts) + 1)).logit()
        weights = [*self.encoder.requires_grad_(True).parameters(), *decoder.parameters()]
        optimiser = torch.optim.Adam(weights, _AUTOENCODER_RATE, fused=True)
        for _ in range(_AUTOENCODER_STEPS):
            batch = acts[torch.randint(len(acts), (_AUTOENCODER_BATCH,))].float()
            functional.binary_cross_entropy_with_logits(
                decoder(self(batch)), batch, reduction="sum"
            ).backward()
            optimiser.step()
            optimiser.zero_grad()
        self.encoder.requires_grad_(False)


class SentenceEncoder(nn.Module):
    """The largest of each of a bidirectional LSTM's outputs."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.onward, self.backward = lstm(inputs, units), lstm(inputs, units)

    def forward(self, ids: Tensor, words: Words) -> Tensor:
        """[N, L] gives [N, 2 * units]."""
        last = ((ids != PADDING).sum(1) - 1).clamp(min=0)
        if torch.jit.is_tracing():  # type: ignore[attr-defined,no-untyped-call]
            return self._read(ids, last, words)
        # Sentences of like length run together, so that little time goes on padding.
        order = last.argsort()
        parts = [
            self._read(ids[part, : int(last[part[-1]]) + 1], last[part], words) for part in order.chunk(3)
        ]
        return torch.cat(parts)[order.argsort()]

    def _read(self, ids: Tensor, last: Tensor, words: Words) -> Tensor:
        turned = ids.gather(1, (last[:, None] - torch.arange(ids.shape[1])).clamp(min=0))
        outputs = torch.cat([self.onward(words(ids.T))[0], self.backward(words(turned.T))[0]], -1)
        past = (torch.arange(ids.shape[1])[:, None] > last).float()
        # An output is above -1, so padding never wins.
        return (outputs - 2 * past[..., None]).max(0)[0]


def at_steps(outputs: Tensor, steps: Tensor) -> Tensor:
    """From `outputs` [steps, B, width], each row's `steps` [B, T]: [B, T, width]."""
    count = outputs.shape[1]
    return functional.embedding(steps * count + torch.arange(count)[:, None], outputs.flatten(0, 1))


class Cells(nn.Module):
    """LSTMs side by side, whose state passes unchanged through the padding at the end of a sequence.

    Padding is one more input, strong enough to shut the input gate and open the forget gate. So these export as
    plain ONNX LSTMs, and training leaves that input's weights alone.
    """

    def __init__(self, count: int, inputs: int, units: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.cells = nn.ModuleList(lstm(inputs + 1, units) for _ in range(count))
        holding = torch.tensor([-1.0, 1.0, 0.0, 0.0]).repeat_interleave(units)
        for cell in self.cells:
            cell.get_parameter("weight_ih_l0").data[:, -1] = holding

    def forward(
        self, inputs: Tensor | Sequence[Tensor], there: Tensor, state: Tensor
    ) -> tuple[list[Tensor], Tensor]:
        """`inputs` [steps, B, width], shared or one a cell; `there` [steps, B]; `state` [B, cells, 2, units]."""
        padding, last = (1 - there.float())[..., None] * 1e5, (there.sum(0) - 1)[:, None]
        if isinstance(inputs, Tensor):
            inputs = [torch.cat([inputs, padding], -1)] * len(self.cells)
        else:
            inputs = [torch.cat([own, padding], -1) for own in inputs]
        outputs, states = [], []
        for number, (cell, own) in enumerate(zip(self.cells, inputs, strict=True)):
            before = state[:, number].transpose(0, 1).contiguous()
            output, (_, memory) = cell(own, (before[:1], before[1:]))
            outputs.append(self.dropout(output))
            states.append(torch.stack([at_steps(output, last)[:, 0], memory[0]], 1))
        return outputs, torch.stack(states, 1)
