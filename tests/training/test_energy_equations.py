"""The thesis' equations, against values worked out on paper."""

import math

import pytest
import torch

from slotstream_training.energy import objectives
from slotstream_training.energy.objectives import Objective
from slotstream_training.energy.structured import StructuredEnergy
from slotstream_training.papers.energy_lesson import EnergyLesson, Frozen, labels_of
from slotstream_training.papers.energy_network import EnergyNetwork
from slotstream_training.papers.recipes import EnergyRecipe

OUTPUTS, LABELS = torch.tensor([[0.8, 0.4, 0.0, 0.3]]), torch.tensor([[1.0, 0.0, 0.0, 1.0]])


def test_both_f1_scores():
    # 1.1 in common, of 1.5 and 2.
    assert objectives.dice_f1(OUTPUTS, LABELS).item() == pytest.approx(2.2 / 3.5)
    assert objectives.product_f1(OUTPUTS, LABELS).item() == pytest.approx(2.2 / 3.5)


def test_the_f1_scores_are_equal_for_hard_labels_only():
    outputs, soft = torch.rand(2, 50, 9, generator=torch.Generator().manual_seed(0))
    hard = soft.round()
    assert torch.allclose(objectives.dice_f1(outputs, hard), objectives.product_f1(outputs, hard))
    assert (objectives.dice_f1(outputs, soft) > objectives.product_f1(outputs, soft)).all()


def test_value_loss_and_regulariser():
    # The sigmoid of log 3 is 3/4.
    loss = objectives.value_loss(torch.tensor([math.log(3)]), torch.tensor([0.6]))
    assert loss.item() == pytest.approx(-0.6 * math.log(0.75) - 0.4 * math.log(0.25))
    assert objectives.slot_value_penalty(OUTPUTS, LABELS).item() == pytest.approx(1 / 16)


def test_the_path_loss_weighs_later_steps_more():
    loss = objectives.path_loss([torch.tensor([[0.5]]), torch.tensor([[1.0]])], torch.ones(1, 1))
    assert loss.item() == pytest.approx((math.log(2) / 2 - math.log(1 - objectives.MARGIN)) / 2)


def test_energy_and_one_clipped_step():
    energy = StructuredEnergy(features=1, classes=2, hidden=1)
    weights = {"local.weight": [[1.0], [-3.0]], "inner.weight": [[2.0, -4.0]], "outer.weight": [[0.5]]}
    weights |= {"local.bias": [0.0, 0.0], "inner.bias": [0.0], "outer.bias": [0.0]}
    energy.load_state_dict({name: torch.tensor(weight) for name, weight in weights.items()})
    local, outputs = energy.local(torch.tensor([[2.0]])), torch.tensor([[0.5, 0.25]])
    assert energy(local, outputs).item() == pytest.approx(1 - 1.5 + 0.5 * math.log(2))
    # The gradient is (2, -6) + 0.5 * 0.5 * (2, -4).
    assert energy.infer(local, outputs, step=0.1, steps=1)[0].tolist() == pytest.approx([0.75, 0.0])


def test_ascent_follows_the_gradient_that_autograd_finds():
    torch.manual_seed(0)
    energy, local, outputs = StructuredEnergy(3, 7, 5), torch.randn(4, 7), torch.rand(4, 7)
    torch.nn.init.normal_(energy.outer.weight)
    for after in energy.ascent(local, outputs, 0.2, 6):
        before = outputs.detach().requires_grad_()
        [slope] = torch.autograd.grad(energy(local, before).sum(), before)
        assert torch.allclose(after, (before + 0.2 * slope).clamp(0, 1), atol=1e-6)
        outputs = after


def test_labels_have_a_one_for_each_slot_with_a_known_value():
    gold = torch.tensor([[[2], [0]], [[-1], [1]]])
    assert labels_of(gold, [3, 2]).tolist() == [[0, 0, 1, 1, 0], [0, 0, 0, 0, 1]]


def test_the_regulariser_reaches_the_weights():
    def gradient(alpha):
        torch.manual_seed(0)
        recipe = EnergyRecipe(Objective(regulariser=alpha))
        turns = Frozen(torch.randn(9, 4), torch.rand(9, 5), torch.randint(2, (9, 2, 1)), torch.ones(9))
        network = EnergyNetwork(4, [3, 2], recipe)
        EnergyLesson(recipe, turns, turns).loss(network, torch.arange(9), None, 0.0).backward()
        return network.energy.local.weight.grad

    added = gradient(1.0) - gradient(0.0)
    assert added.abs().max() > 1e-3
    assert torch.allclose(gradient(2.0) - gradient(0.0), 2 * added, atol=1e-5)
