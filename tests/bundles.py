"""Real bundles with random weights, for tests that need a model of some other shape."""

import pytest
import torch

from slotstream.bundle import SHIPPED
from slotstream.inference.features import Featuriser
from slotstream.schema import Schema, Slot
from slotstream.text.vectors import Vectors
from slotstream.turn import Hypothesis, Turn
from slotstream_training.export import export
from slotstream_training.networks.shape import Domain, Sizes
from slotstream_training.networks.tracker import TrackerNetwork

VECTORS = SHIPPED / "english.npz"
VOCABULARY = ["i", "want", "no", "please", "<time>"]
_WORDS = "i want to go from leeds york hull new town at five past 7 pm two seats, no bike? hello yrok"
_TOWNS = Slot(values=("leeds", "york", "hull", "new york", "new town"))
# Every type of slot, and two that can copy from each other.
TRAVEL = Schema(
    slots={
        "from": _TOWNS,
        "to": _TOWNS,
        "seats": Slot(type="number"),
        "leave": Slot(type="time"),
        "bike": Slot(type="boolean"),
        "passenger": Slot(type="text"),
    },
    requestable=("price", "platform"),
    methods=("search", "book"),
)


def untrained_network(schema, width=16, seed=0):
    torch.manual_seed(seed)
    vectors = Vectors.load(VECTORS)
    sizes = Sizes(word=width, encoder=width, backward=width, turn=width, slot=width, slot_state=width)
    network = TrackerNetwork(Domain.of(schema, vectors, len(VOCABULARY), sizes), sizes)
    if network.tagger:
        torch.nn.init.constant_(network.tagger.biases, -1.2)
    return network.eval(), Featuriser(schema, vectors, VOCABULARY)


def untrained_bundle(folder, schema, width=16, seed=0, *, restless=False):
    """It keeps every slot as it is, like a model that hears nothing new, unless it is `restless`."""
    network, featuriser = untrained_network(schema, width, seed)
    with torch.no_grad():
        network.scorer.head_biases.bias[2 * width] = 1.0 if restless else 30.0
    export(network, schema, featuriser, VOCABULARY, VECTORS, folder, {})
    return folder


def random_text(rng, most=12):
    return " ".join(rng.choices(_WORDS.split(), k=rng.randint(0, most)))


def random_turn(rng):
    user = tuple(Hypothesis(random_text(rng), rng.random()) for _ in range(rng.choice([1, 1, 1, 2, 6])))
    return Turn(user, random_text(rng))


def assert_alike(one, other):
    assert one.belief.keys() == other.belief.keys()
    for slot, values in one.belief.items():
        assert list(values.values()) == pytest.approx(list(other.belief[slot].values()), abs=3e-3)
    assert (one.state(), one.heard) == (other.state(), other.heard)
    assert one.requests == pytest.approx(other.requests, abs=1e-3)
