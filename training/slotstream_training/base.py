"""The base model: a trained network whose layers, being tied to no schema, can start another domain.

python -m slotstream_training.base BUNDLE CHECKPOINT OUT.npz
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import normalize

from slotstream.bundle import open_bundle
from slotstream.schema import Schema
from slotstream_training.networks.tracker import TrackerNetwork

# These have a row for each of the base's own slots, values or requests.
_SCHEMA_BOUND = (
    *("descriptions", "slot_extras", "intents."),
    *("scorer.value_vectors", "scorer.value_extras", "scorer.value_biases"),
    *("scorer.closed_offsets", "scorer.copy_offsets"),
)
_EMBEDDING = "encoder.learned.weight"
# Two new slots may take after the same old one, and must still differ.
_SLOT_NOISE = 0.25


class Base:
    def __init__(self, path: Path) -> None:
        with np.load(path, allow_pickle=False) as arrays:
            self.vocabulary: list[str] = arrays["vocabulary"].tobytes().decode().split()
            self._types: list[str] = arrays["types"].tolist()
            names = set(arrays) - {"vocabulary", "types"}
            self._weights = {name: torch.from_numpy(arrays[name]).float() for name in names}

    @torch.no_grad()
    def start(self, network: TrackerNetwork, schema: Schema, vocabulary: Sequence[str]) -> None:
        """Each new slot starts as the base's slot of its type whose description is the most alike."""
        own, weights = network.state_dict(), self._weights
        for name, weight in weights.items():
            if name != _EMBEDDING and not name.startswith(_SCHEMA_BOUND):
                own[name].copy_(
                    network.scorer.own_heads(weight) if name.startswith("scorer.head") else weight
                )
        rows_of = {word: row for row, word in enumerate(self.vocabulary, start=1)}
        for row, word in enumerate(vocabulary, start=1):
            if word in rows_of:
                own[_EMBEDDING][row] = weights[_EMBEDDING][rows_of[word]]

        types = ["list" if slot.type == "text" else slot.type for slot in schema.slots.values()]
        likeness = normalize(network.descriptions) @ normalize(weights["descriptions"]).T
        likeness += torch.tensor([[new == old for old in self._types] for new in types])
        taken = likeness.argmax(1)
        vectors = network.described(weights["descriptions"][taken]) + weights["slot_extras"][taken]
        vectors += _SLOT_NOISE * torch.randn_like(vectors)
        network.slot_extras.copy_(vectors - network.described(network.descriptions))


def save_base(bundle_folder: Path, checkpoint: Path, out: Path) -> None:
    bundle, weights = open_bundle(bundle_folder), torch.load(checkpoint, "cpu", weights_only=True)["best"]
    np.savez_compressed(
        out,
        vocabulary=np.frombuffer(" ".join(bundle.vocabulary).encode(), np.uint8),
        types=np.array([slot.type for slot in bundle.schema.slots.values()]),
        **{name: weight.half().numpy() for name, weight in weights.items()},
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in "bundle", "checkpoint", "out":
        parser.add_argument(argument, type=Path)
    save_base(*vars(parser.parse_args()).values())
