"""The papers' systems and their settings."""

from dataclasses import dataclass
from typing import Literal

from slotstream_training.energy.objectives import Objective

Embedding = Literal["learned", "pretrained", "combined"]


@dataclass(frozen=True)
class FeatureRecipe:
    """A network that reads dialogues and classifies each slot."""

    kind: Literal["mtl-a", "mtl-b", "hierarchical"]
    embedding: Embedding = "learned"
    # Networks trained from different seeds, whose probabilities are averaged.
    ensemble: int = 1
    # Of a learned word vector and of the encoded acts, and of every LSTM.
    width: int = 300
    units: int = 128
    dropout: float = 0.2
    batch_dialogues: int = 10
    epochs: int = 10
    learning_rate: float = 6e-3


@dataclass(frozen=True)
class EnergyRecipe:
    """An energy network over a frozen feature network."""

    objective: Objective
    hidden: int = 64
    steps: int = 50
    # The step in training. The one that is served is chosen on dev afterwards.
    step: float = 0.01
    dropout: float = 0.2
    batch_turns: int = 64
    epochs: int = 10
    learning_rate: float = 1e-3


@dataclass(frozen=True)
class PaperRecipe:
    features: FeatureRecipe
    energy: EnergyRecipe | None = None


_HIERARCHICAL = FeatureRecipe("hierarchical", learning_rate=3e-3)

PAPER_RECIPES = {
    "mtl-a": PaperRecipe(FeatureRecipe("mtl-a")),
    "mtl-b": PaperRecipe(FeatureRecipe("mtl-b")),
    "hierarchical": PaperRecipe(_HIERARCHICAL),
    "energy-value": PaperRecipe(_HIERARCHICAL, EnergyRecipe(Objective())),
    "energy-end-to-end": PaperRecipe(_HIERARCHICAL, EnergyRecipe(Objective(end_to_end=True))),
    "energy-regularised": PaperRecipe(
        _HIERARCHICAL, EnergyRecipe(Objective(product_f1=True, regulariser=0.01))
    ),
}
