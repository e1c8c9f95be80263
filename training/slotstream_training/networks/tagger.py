"""Scores spans of words as the values of text slots, in the form that `slotstream.inference.spans` reads."""

import torch
from torch import Tensor, nn

from slotstream.inference.features import GAP
from slotstream.inference.packing import ABSENT
from slotstream.inference.spans import LONGEST_SPAN
from slotstream_training.networks.reading import PerSlot
from slotstream_training.networks.shape import Domain, Sizes


class Tagger(nn.Module):
    def __init__(self, domain: Domain, sizes: Sizes) -> None:
        super().__init__()
        self.text_slots = domain.text_slots
        self.hidden = nn.Linear(sizes.encoder + sizes.backward, sizes.slot)
        self.queries = PerSlot(sizes, 3 * sizes.slot)
        self.biases = nn.Parameter(torch.tensor([-3.0, -0.5, -3.0]))

    def forward(self, words: Tensor, slots: Tensor) -> Tensor:
        queries = self.queries(slots[self.text_slots]).reshape(3 * len(self.text_slots), -1)
        tags: Tensor = self.hidden(words).relu() @ queries.T
        return tags + self.biases.repeat(len(self.text_slots))


def tagging_loss(tags: Tensor, rows: Tensor, spans: Tensor) -> Tensor:
    """Every span is a yes or a no. `spans` [count, 4] are the yeses: words less one, step, lane, text slot."""
    steps, tags = len(tags), tags.unflatten(-1, (-1, 3))
    inner = nn.functional.pad(
        tags[..., 1] + rows[..., GAP, None] * ABSENT, (0, 0, 0, 0, 0, LONGEST_SPAN), value=ABSENT
    )
    last = nn.functional.pad(tags[..., 2], (0, 0, 0, 0, 0, LONGEST_SPAN))
    running, by_length = tags[..., 0], []
    for extra in range(LONGEST_SPAN):
        running = running + inner[extra : extra + steps]
        by_length.append(running + last[extra : extra + steps])
    scores = torch.stack(by_length)
    return nn.functional.softplus(scores).sum() - scores[tuple(spans.T)].sum()
