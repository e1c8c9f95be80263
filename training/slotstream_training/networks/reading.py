"""What a turn's words say to each slot, before any history is looked at."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from slotstream.inference.features import GAP, MARKS, SPEAKER
from slotstream.inference.packing import ABSENT
from slotstream.text.lexicon import KINDS
from slotstream_training.networks.shape import Domain, Sizes
from slotstream_training.networks.words import GapLSTM, lane_dropout


class PackedTurns(NamedTuple):
    """`slotstream.inference.packing.Packed.arrays`, as tensors."""

    rows: Tensor
    words: Tensor
    doubts: Tensor
    spans: Tensor
    kinds: Tensor
    mention_doubts: Tensor
    eligible: Tensor


class Reading(NamedTuple):
    # [B, 2 * pooled] and [B, S, slot]
    turn: Tensor
    slots: Tensor
    # Each mention's key [B, M, key], its hypothesis' weight [B, 1, M], and its score's offset [B, S, M].
    keys: Tensor
    weights: Tensor
    offsets: Tensor


class PerSlot(nn.Linear):
    """Weights that differ by slot are functions of the slots' vectors, so no layer is tied to one schema."""

    def __init__(self, sizes: Sizes, width: int, around: float = 0.0) -> None:
        super().__init__(sizes.slot_vector, width)
        with torch.no_grad():
            self.weight *= 0.5
            self.bias.fill_(around)


class Reader(nn.Module):
    def __init__(self, domain: Domain, sizes: Sizes, dropout: float) -> None:
        super().__init__()
        self.dropout, self.sizes, self.slots = dropout, sizes, domain.slots
        # Right to left over the encoder's outputs: "4 *nights*", "Chinese, *sorry*, Japanese".
        self.backward_lstm = GapLSTM(sizes.encoder + 2, sizes.backward)
        width = sizes.encoder + sizes.backward
        self.queries = PerSlot(sizes, width)
        self.flag_biases = nn.Parameter(torch.ones(2))
        self.values = nn.Linear(width, sizes.pooled + sizes.attended)
        self.power = nn.Parameter(torch.tensor([0.5]))
        # How flat the n-best list is tells how well the recogniser heard.
        self.noisiness = nn.Parameter(torch.randn(sizes.pooled) * 0.2)

        self.kinds = nn.Embedding(KINDS, sizes.slot)
        nn.init.normal_(self.kinds.weight, std=0.1)
        self.doubt = nn.Parameter(torch.zeros(sizes.slot))
        self.mention = nn.Linear(2 * width, sizes.slot)
        self.key = nn.Linear(sizes.slot, sizes.key)
        self.mention_queries = PerSlot(sizes, sizes.key)

        features = 2 * sizes.attended + 4 + sizes.key
        self.gates = PerSlot(sizes, features, around=1.0)
        self.combine = nn.Linear(features, sizes.slot, bias=False)
        self.biases = PerSlot(sizes, sizes.slot)

    def in_context(self, rows: Tensor, encoded: Tensor) -> Tensor:
        """Every word, seen from both sides: [steps, lanes, encoder + backward]."""
        backward = torch.cat([encoded, rows[..., MARKS:]], -1).flip(0)
        backward = self.backward_lstm(backward, rows[..., GAP:MARKS].flip(0))[0].flip(0)
        return lane_dropout(torch.cat([encoded, backward], -1), self.dropout, self.training)

    def forward(self, turns: PackedTurns, words: Tensor, slots: Tensor) -> Reading:
        rows, words, count = turns.rows, words.flatten(0, 1), self.slots
        cues = rows[..., SPEAKER - 2 * count : MARKS].flatten(0, 1)
        matched, named, _, gaps = cues.split([count, count, 1, 1], -1)

        # Per word: each slot's attention score, its "named" flag, then what is pooled and what is attended to.
        absent = gaps * ABSENT
        scores = words @ self.queries(slots).T + matched * self.flag_biases[0] + named * self.flag_biases[1]
        pooled, attended = self.values(words).split([self.sizes.pooled, self.sizes.attended], -1)
        peaks = _take(torch.cat([scores, named, pooled], -1) + absent, turns.words)
        attention = peaks[..., :count].transpose(2, 3).softmax(-1)
        read = attention @ _take(attended, turns.words)  # [B, U, S, attended]
        strongest, is_named, pooled = peaks.max(2)[0].relu().split([count, count, self.sizes.pooled], -1)
        read = torch.cat([read, 0.25 * strongest[..., None], is_named[..., None]], -1)

        # The system's utterance stands alone; the user's hypotheses are pooled.
        shares = (turns.doubts * self.power).softmax(-1)[:, None]
        user = (shares.transpose(1, 2)[..., None] * read[:, 1:]).sum(1)
        spoken = shares @ pooled[:, 1:] + turns.doubts[:, :1, None] * self.noisiness
        turn = torch.cat([pooled[:, :1], spoken], -1).flatten(1)

        ends = _take(words, turns.spans)
        mentions = self.mention(torch.cat([ends[:, :, 0], ends[:, :, 1]], -1)) + self.kinds(turns.kinds)
        keys = self.key((mentions + turns.mention_doubts * self.doubt).relu())
        doubts = (turns.mention_doubts * self.power).transpose(1, 2)
        offsets = doubts + (1 - turns.eligible) * ABSENT
        # Sigmoids, not a softmax: a slot may have no mention, or several that matter.
        relevance = (self.mention_queries(slots) @ keys.transpose(1, 2) + offsets).sigmoid()
        mentioned = relevance @ keys / (1 + relevance.sum(-1, keepdim=True))

        features = torch.cat([read[:, 0], user, mentioned], -1) * self.gates(slots)
        return Reading(turn, self.combine(features) + self.biases(slots), keys, doubts.exp(), offsets)


def _take(rows: Tensor, indexes: Tensor) -> Tensor:
    # The same as `rows[indexes]`, with a far quicker backward pass.
    return nn.functional.embedding(indexes, rows)
