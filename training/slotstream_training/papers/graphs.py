"""A paper's system as the graphs that the engine runs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from slotstream.bundle import Capabilities
from slotstream.inference.belief import CLOSED, HEARD, KEEP, TO_UNSET
from slotstream_training.export import Graphs
from slotstream_training.networks.reading import PackedTurns
from slotstream_training.papers.energy_network import EnergyNetwork
from slotstream_training.papers.inputs import TurnReader
from slotstream_training.papers.trained import FILE, TrainedFeatures

# An LSTM's cell can grow with every word, and is stored in half precision.
_LARGEST_STATE = 6e4


class _NoEncoder(nn.Module):
    """These networks read backward, or go on from the last turn's state, so no word can be encoded ahead."""

    def forward(self, rows: Tensor, carry: Tensor) -> tuple[Tensor, Tensor]:
        return rows[..., :1], carry + 0


class _Tracker(nn.Module):
    """Classifies afresh in every turn: all of a slot's probability goes to unset, dontcare and its closed values."""

    def __init__(self, features: TrainedFeatures, energy: EnergyNetwork | None) -> None:
        super().__init__()
        self.reader, self.network, self.energy = TurnReader(features.inventory), features.network, energy
        self.widest = max(map(len, features.inventory.classes.values()))

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        *packed, _encoded, _summary, _held, strength, state = inputs
        turns = PackedTurns(*packed)
        prediction = self.network(self.reader(turns.rows, turns.words), state.float())
        slots = [own[:, 0] for own in prediction.slots]
        classes = self._side_by_side(slots)
        if self.energy:
            outputs = self.energy(prediction.features[:, 0], torch.cat(slots, -1))
            classes = strength * self._side_by_side(self.energy.beliefs(outputs)) + (1 - strength) * classes
        special = HEARD - TO_UNSET
        sources = torch.cat(
            [functional.pad(classes[..., :special], (TO_UNSET, CLOSED - HEARD)), classes[..., special:]], -1
        )
        # One output more than is needed, so that a schema with neither has no empty one.
        intents = [own[:, 0] for own in (prediction.requests, prediction.methods) if own is not None]
        return (
            sources,
            sources[..., KEEP],
            torch.cat([*intents, sources[:, :1, KEEP]], -1),
            prediction.state.clamp(-_LARGEST_STATE, _LARGEST_STATE).half(),
        )

    def _side_by_side(self, slots: list[Tensor]) -> Tensor:
        return torch.stack([functional.pad(own, (0, self.widest - int(own.shape[1]))) for own in slots], 1)


def graphs_of(features: TrainedFeatures, energy: EnergyNetwork | None) -> Graphs:
    return Graphs(
        _NoEncoder().eval(),
        _Tracker(features, energy).eval(),
        tagger=None,
        carry=(1, 1),
        state={"turn_state": features.network.state_shape},
        closed_values=features.inventory.values,
        copies=False,
        capabilities=Capabilities(extend_prefix=False, edit_belief=False, new_values=False),
        other_files={FILE: features.saved()},
    )
