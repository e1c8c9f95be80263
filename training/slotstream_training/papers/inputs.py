"""What the papers' networks see of a turn: word ids, and a bag of machine-act features."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from slotstream.inference.features import MARKS
from slotstream_training.papers.inventory import LONGEST_GRAM, Inventory

PADDING = -1


class Turns(NamedTuple):
    """B dialogues of T turns. In serving, T is one."""

    # [B, T, L]: the words and then <eos>. A turn past its dialogue's end is all padding.
    system: Tensor
    user: Tensor
    # [B, T, features]
    acts: Tensor


class TurnReader(nn.Module):
    """Reads `Turns` out of the engine's arrays, in training and inside the served graph alike.

    It takes the words' ids and punctuation, and the top hypothesis only; the match flags are not looked at.
    """

    keys: Tensor
    opens_act: Tensor

    def __init__(self, inventory: Inventory) -> None:
        super().__init__()
        self.end, self.has_acts = inventory.end_of_turn, bool(inventory.act_words)
        # A run of words is a number whose digits are their ids. No run is -1, which stands in for an empty list.
        keys = [
            sum(inventory.ids[word] * self.end**place for place, word in enumerate(gram))
            for gram in inventory.grams
        ]
        self.register_buffer("keys", torch.tensor(keys or [-1]))
        self.register_buffer("opens_act", torch.zeros(self.end, dtype=torch.long))
        self.opens_act[[inventory.ids[word] for word in inventory.act_words]] = 1

    def forward(self, rows: Tensor, words: Tensor) -> Turns:
        # One more column, for <eos>. Padding points at row 0, whose id is 0.
        words = functional.pad(words[:, :2], (0, 1))
        ids, there = rows[..., 0].flatten()[words].long(), (words > 0).long()
        ends = (1 - there) * ((1 - there).cumsum(-1) == 1)
        spoken = ids + ends * self.end + (1 - there - ends) * PADDING
        marked = (rows[..., MARKS] + rows[..., MARKS + 1]).flatten()[words[:, 0]].long()
        return Turns(spoken[:, :1], spoken[:, 1:], self._features(ids[:, 0], marked)[:, None])

    def _features(self, ids: Tensor, marked: Tensor) -> Tensor:
        """The engine spells out acts as clauses before the system's text. An act's clause opens with its name."""
        if self.has_acts:
            clauses = marked.cumsum(1) - marked
            openings = self.opens_act[ids] * functional.pad(marked, (1, 0), value=1)[:, :-1]
            ids = ids * torch.zeros_like(ids).scatter_add(1, clauses, openings).gather(1, clauses)
        # No run goes on into the next act.
        runs, going_on = [ids], 1 - marked * int(self.has_acts)
        for _ in range(LONGEST_GRAM - 1):
            runs.append(ids + self.end * going_on * functional.pad(runs[-1], (0, 1))[:, 1:])
        return (torch.cat(runs, 1)[..., None] == self.keys).float().amax(1)
