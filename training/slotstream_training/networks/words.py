"""The word-level layers. They read rows packed as `slotstream.inference.packing` describes."""

import torch
from torch import Tensor, nn

from slotstream.inference.features import GAP, MARKS, SPEAKER
from slotstream_training.networks.shape import Domain, Sizes


def lane_dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """One mask for all the steps of a lane, which also costs far fewer random numbers."""
    if not training or not rate:
        return values
    return values * nn.functional.dropout(values.new_ones(1, *values.shape[1:]), rate)


class GapLSTM(nn.Module):
    """An LSTM whose state is zero after every gap, so that many utterances can share a lane.

    The gap flag is one more input, strong enough to shut the input, forget and output gates. Shut gates pass
    no gradient, so training leaves its weights alone, and it exports as a plain ONNX LSTM.
    """

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs + 1, width)
        with torch.no_grad():
            gates = dict(self.lstm.named_parameters())
            gates["weight_ih_l0"][:, -1] = torch.tensor([-1.0, -1.0, 0.0, -1.0]).repeat_interleave(width)
            gates["bias_ih_l0"][width : 2 * width] += 1

    def forward(
        self, inputs: Tensor, gaps: Tensor, carry: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        outputs, carry = self.lstm(torch.cat([inputs, gaps * 1e5], -1), carry)
        assert carry is not None
        return outputs, carry


class WordEncoder(nn.Module):
    """Causal, so that it can go on from a prefix's state."""

    def __init__(self, domain: Domain, sizes: Sizes, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.learned = nn.Embedding(domain.words + 1, sizes.word, padding_idx=0)
        nn.init.normal_(self.learned.weight[1:], std=0.05)
        self.pretrained = nn.Linear(domain.descriptions.shape[1], sizes.word)
        # What a matched value and a slot's name add to a word.
        self.flags = nn.ModuleList(nn.Linear(sizes.slot_vector, sizes.word) for _ in range(2))
        self.speaker = nn.Parameter(torch.randn(1, sizes.word) * 0.3)
        self.first = GapLSTM(sizes.word, sizes.encoder)
        self.second = GapLSTM(sizes.encoder, sizes.encoder)

    def forward(self, rows: Tensor, carry: Tensor, slots: Tensor) -> tuple[Tensor, Tensor]:
        """`rows` [steps, lanes, width] and `carry` [4, lanes, encoder] give [steps, lanes, encoder] and a carry."""
        weights = torch.cat(
            [self.pretrained.weight.T, *(0.5 * flag(slots) for flag in self.flags), self.speaker]
        )
        words = (
            rows[..., 1 : SPEAKER + 1] @ weights + self.pretrained.bias + self.learned(rows[..., 0].long())
        )
        gaps, carried = rows[..., GAP:MARKS], carry.split(1)
        lower, first = self.first(lane_dropout(words, self.dropout, self.training), gaps, carried[:2])
        upper, second = self.second(lane_dropout(lower, self.dropout, self.training), gaps, carried[2:])
        return lower + upper, torch.cat([*first, *second])
