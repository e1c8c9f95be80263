import random

import pytest
import torch

from slotstream.bundle import open_bundle
from slotstream.errors import BundleError
from slotstream.inference import belief
from slotstream.inference.belief import HEARD
from slotstream.inference.engine import Engine
from slotstream.inference.memory import Memory
from slotstream_training.batches import Batcher
from slotstream_training.dialogues import Dialogue, LabelledTurn
from slotstream_training.export import check, export
from slotstream_training.optimiser import orthogonalised
from slotstream_training.recursion import unroll
from tests.bundles import TRAVEL, VECTORS, VOCABULARY, random_turn, untrained_network


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    network, featuriser = untrained_network(TRAVEL, seed=3)
    folder = tmp_path_factory.mktemp("models") / "travel"
    export(network, TRAVEL, featuriser, VOCABULARY, VECTORS, folder, {})
    return network, featuriser, open_bundle(folder)


def energy_inputs(network):
    return torch.randn(4, len(TRAVEL.slots), 20), torch.randn(4, network.sizes.slot), network.slot_vectors()


def test_the_energys_gradient_is_autograds():
    network, _ = untrained_network(TRAVEL)
    local, context, slots = energy_inputs(network)
    choices, energy = local.softmax(-1).requires_grad_(), network.energy
    (wanted,) = torch.autograd.grad(energy.energy(choices, context, slots).sum(), choices)
    first, shared = energy.gradient(choices, *energy._weights(context, slots))
    torch.testing.assert_close(first, wanted[..., :HEARD])
    torch.testing.assert_close(shared, wanted[..., energy.shared_from :])
    assert not wanted[..., HEARD : energy.shared_from].any()


def test_the_loop_climbs_local_plus_global_energy():
    network, _ = untrained_network(TRAVEL)
    local, context, slots = energy_inputs(network)

    def objective(logits):
        choices = logits.softmax(-1)
        return (choices * (local - choices.log())).sum((1, 2)) + network.energy.energy(
            choices, context, slots
        )

    assert (objective(network.energy(local, context, slots, torch.ones(1))) > objective(local)).all()


def test_the_engine_holds_the_beliefs_that_training_computes(exported, monkeypatch):
    network, featuriser, bundle = exported
    for name, value in ("LEAST_SOURCE", 1e-9), ("LEAST_VALUE", 0), ("MOST_VALUES", 99):
        monkeypatch.setattr(belief, name, value)
    rng, engine = random.Random(0), Engine(bundle, "cpu")
    edits = [{}, {}, {"from": None}, {"to": "hull", "seats": "4"}]
    dialogues = [
        Dialogue("", tuple(LabelledTurn(random_turn(rng), {}, edits=rng.choice(edits)) for _ in range(6)))
        for _ in range(8)
    ]
    with torch.no_grad():
        outcome = unroll(network, Batcher(TRAVEL, featuriser, network.domain).batch(dialogues, network, rng))

    memories, unset = [Memory()] * len(dialogues), []
    for turns in zip(*(dialogue.turns for dialogue in dialogues), strict=True):
        batch = [
            (engine.edit(m, t.edits), engine.prepare(t.turn)) for m, t in zip(memories, turns, strict=True)
        ]
        memories = engine.step(batch)
        unset += [[m.belief.get(slot, {"": 1}).get("", 0) for slot in TRAVEL.slots] for m in memories]
    assert outcome.likelihood.std() > 0.1
    torch.testing.assert_close(torch.tensor(unset), outcome.likelihood, atol=5e-3, rtol=0)


def test_the_export_check_notices_other_weights(exported):
    with pytest.raises(BundleError, match="ONNX and torch differ"):
        check(*untrained_network(TRAVEL, seed=4), exported[2])


@pytest.mark.parametrize("shape", [(40, 90), (90, 40)])
def test_orthogonalising_evens_out_singular_values(shape):
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalised(torch.randn(shape) * 50))
    assert values.min() > 0.6 and values.max() < 1.25
