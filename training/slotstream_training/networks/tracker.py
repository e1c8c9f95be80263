"""The whole tracker: encoder, reader, source scores and energy loop."""

import torch
from torch import Tensor, nn

from slotstream.inference.belief import CLOSED
from slotstream_training.energy.coupling import GlobalEnergy
from slotstream_training.networks.reading import Reader, Reading
from slotstream_training.networks.shape import Domain, Sizes
from slotstream_training.networks.sources import History, SourceScorer
from slotstream_training.networks.tagger import Tagger
from slotstream_training.networks.words import WordEncoder


class TrackerNetwork(nn.Module):
    descriptions: Tensor

    def __init__(self, domain: Domain, sizes: Sizes, dropout: float = 0.0) -> None:
        super().__init__()
        self.domain, self.sizes = domain, sizes
        self.register_buffer("descriptions", domain.descriptions)
        self.described = nn.Linear(domain.descriptions.shape[1], sizes.slot_vector)
        self.slot_extras = nn.Parameter(torch.randn(domain.slots, sizes.slot_vector) * 0.5)
        self.encoder = WordEncoder(domain, sizes, dropout)
        self.reader = Reader(domain, sizes, dropout)
        self.tagger = Tagger(domain, sizes) if domain.text_slots else None
        self.scorer = SourceScorer(domain, sizes, dropout)
        self.energy = GlobalEnergy(sizes, shared_from=CLOSED + domain.has_value.shape[1])
        # One output more than is needed, so that a schema with neither has no empty layer.
        self.intents = nn.Linear(sizes.slot, domain.requestable + domain.methods + 1)

    def slot_vectors(self) -> Tensor:
        vectors: Tensor = self.described(self.descriptions) + self.slot_extras
        return vectors

    def blank_carry(self, lanes: int) -> Tensor:
        return self.descriptions.new_zeros(4, lanes, self.sizes.encoder)

    def blank_history(self, count: int) -> History:
        zeros = self.descriptions.new_zeros
        return History(
            zeros(count, 2 * self.sizes.turn), zeros(count, self.domain.slots, self.sizes.slot_state)
        )

    def words(self, rows: Tensor, slots: Tensor) -> Tensor:
        return self.reader.in_context(rows, self.encoder(rows, self.blank_carry(rows.shape[1]), slots)[0])

    def step(
        self,
        reading: Reading,
        summary: Tensor,
        held: Tensor,
        history: History,
        slots: Tensor,
        energy: Tensor | None,
    ) -> tuple[Tensor, Tensor, History]:
        """The sources' probabilities [B, S, columns], the logits of requests then methods, and the new history."""
        logits, context, history = self.scorer(reading, summary, held, history, slots)
        if energy is not None:
            logits = self.energy(logits, context, slots, energy)
        return logits.softmax(-1), self.intents(context.relu()), history
