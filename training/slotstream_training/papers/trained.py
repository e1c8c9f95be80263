"""A trained feature network, which its bundle keeps so that energy recipes can build on it."""

import io
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import torch

from slotstream.bundle import open_bundle
from slotstream.errors import InvalidInput
from slotstream.schema import Schema
from slotstream_training.papers.inventory import Inventory
from slotstream_training.papers.networks import Ensemble, feature_network
from slotstream_training.papers.recipes import FeatureRecipe

FILE = "features.npz"


@dataclass(frozen=True)
class TrainedFeatures:
    schema: Schema
    inventory: Inventory
    recipe: FeatureRecipe
    network: Ensemble

    def saved(self) -> bytes:
        file = io.BytesIO()
        settings = np.frombuffer(msgspec.json.encode((self.inventory, self.recipe)), np.uint8)
        weights = {name: weight.numpy() for name, weight in self.network.state_dict().items()}
        np.savez(file, settings=settings, **weights)
        return file.getvalue()

    @classmethod
    def load(cls, folder: Path) -> "TrainedFeatures":
        bundle = open_bundle(folder)
        if FILE not in bundle.manifest.files:
            raise InvalidInput(f"{folder} holds no feature network; train one with --recipe hierarchical")
        with np.load(bundle.folder / FILE, allow_pickle=False) as arrays:
            saved = dict(arrays)
        settings = saved.pop("settings").tobytes()
        inventory, recipe = msgspec.json.decode(settings, type=tuple[Inventory, FeatureRecipe])
        network = Ensemble(
            [
                feature_network(bundle.schema, inventory, recipe, bundle.vectors)
                for _ in range(recipe.ensemble)
            ]
        )
        network.load_state_dict({name: torch.from_numpy(array) for name, array in saved.items()})
        return cls(bundle.schema, inventory, recipe, network.eval())
