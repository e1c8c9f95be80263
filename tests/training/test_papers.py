"""The papers' recipes, trained for real on a tiny, model-written corpus and served by the engine."""

import random
from dataclasses import replace

import pytest
import torch

from slotstream import Tracker
from slotstream.bundle import SHIPPED, open_bundle
from slotstream.cli import main
from slotstream.errors import InvalidInput, Unsupported
from slotstream.inference.engine import Engine
from slotstream.inference.features import Featuriser
from slotstream.inference.memory import UNSET, Memory
from slotstream.turn import Act, Hypothesis, Turn
from slotstream_training.corpora import open_corpus
from slotstream_training.dialogues import Dialogue, LabelledTurn
from slotstream_training.fit import Fit
from slotstream_training.papers import layers
from slotstream_training.papers import train as training
from slotstream_training.papers.energy_lesson import freeze
from slotstream_training.papers.examples import ExampleMaker, collated, with_transcripts
from slotstream_training.papers.networks import feature_network
from slotstream_training.papers.recipes import PAPER_RECIPES, PaperRecipe
from slotstream_training.papers.trained import TrainedFeatures
from tests.training.layouts import write_own

FOODS, TIMES = ["thai", "greek", "modern european"], ["17:30", "18:15", "19:45"]


def calls(count, seed, food, time, spoken):
    rng = random.Random(seed)
    for _ in range(count):
        first, second = rng.sample(FOODS, 2)
        when = rng.choice(TIMES)
        turns = [
            {"user": f"some {first} please", "state": {food: first}, "method": "search"},
            {"system": "When?", "user": f"at {when}", "state": {food: first, time: when}, "method": "book"},
            {"system": "Or this?", "user": "yes", "state": {food: second, time: when}, "method": "book"},
            {"user": "the phone", "state": {food: second, time: when}, "requested": ["phone"]},
        ]
        turns = [{"requested": []} | turn for turn in turns]
        if spoken:
            turns[0] |= {"user": [{"text": f"sum {first}"}, {"text": "um"}], "transcript": turns[0]["user"]}
            turns[2]["system_acts"] = [{"act": "expl-conf", "slot": food, "value": second}]
        else:
            turns[2]["system"] = f"Or {second}?"
        yield {"turns": turns[: rng.randint(2, 4)]}


def write_corpus(folder, *, spoken=True, dialogues=60):
    """Calls with machine acts, or typed chats in two domains."""
    food, time = ("food", "time") if spoken else ("meal-food", "taxi-time")
    schema = {"slots": {food: {"values": FOODS}, time: {"type": "time"}}}
    schema |= {"requestable": ["phone"], "methods": ["search", "book"]}
    splits = {"train": calls(dialogues, 0, food, time, spoken), "dev": calls(8, 1, food, time, spoken)}
    return write_own(folder, schema, **splits)


def tiny(name, **changes):
    recipe = PAPER_RECIPES[name]
    features = replace(recipe.features, width=16, units=16, dropout=0.0, epochs=10, learning_rate=0.03)
    energy = recipe.energy and replace(recipe.energy, hidden=8, epochs=8, learning_rate=0.03, batch_turns=32)
    return PaperRecipe(replace(features, **changes), energy)


def trained(data, recipe, out, reused=None):
    return training.train_paper(open_corpus(data), recipe, out, out.with_suffix(".checkpoint"), 0, reused)[0]


@pytest.fixture(scope="module", autouse=True)
def weights_for_narrow_layers():
    """The paper's initial spread suits 128 units. With 16, hardly any signal would get through."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layers, "WEIGHT_SPREAD", 0.25)
        yield


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("calls"))


@pytest.fixture(scope="module")
def hierarchical(data, tmp_path_factory):
    trained(data, tiny("hierarchical"), out := tmp_path_factory.mktemp("models") / "hierarchical")
    return out


def maker_for(folder):
    bundle, features = open_bundle(folder), TrainedFeatures.load(folder)
    featuriser = Featuriser(bundle.schema, bundle.vectors, bundle.vocabulary)
    return features, ExampleMaker(bundle.schema, features.inventory, featuriser, acts=True)


def assert_beliefs(memory, classes, slots):
    for (slot, values), probabilities in zip(classes.items(), slots, strict=True):
        belief = memory.belief.get(slot, {UNSET: 1.0})
        assert [belief.get(value, 0) for value in values] == pytest.approx(probabilities.tolist(), abs=0.01)


@torch.no_grad()
def assert_served_as_trained(folder, data, **options):
    """Torch reads whole dialogues in a padded batch; the engine goes turn by turn, through the stored state."""
    (features, maker), dialogues = maker_for(folder), open_corpus(data).read("dev")
    silent = LabelledTurn(Turn((), "unheard of", (Act("repeat"),)), {})
    dialogues.append(Dialogue("odd", (silent, *dialogues[0].turns, silent)))
    turns = collated(maker.examples(dialogues)).turns
    wanted = features.network(turns, torch.zeros(len(dialogues), *features.network.state_shape))
    served = Engine(open_bundle(folder), **options).track([t.turn for t in d.turns] for d in dialogues)
    for row, memories in enumerate(served):
        for at, memory in enumerate(memories):
            assert_beliefs(memory, features.inventory.classes, [slot[row, at] for slot in wanted.slots])
            if wanted.requests is not None:
                got = [memory.requests.get("phone", 0), memory.methods.get("book", 0)]
                intents = [float(wanted.requests[row, at, 0]), float(wanted.methods[row, at, 1])]
                assert got == pytest.approx(intents, abs=0.01)


def test_the_hierarchical_network_learns_times_and_machine_acts(hierarchical, data):
    bundle = open_bundle(hierarchical)
    assert bundle.manifest.scores["joint"] >= 0.9
    assert bundle.manifest.closed_values == {"food": tuple(FOODS), "time": tuple(TIMES)}
    assert bundle.schema.requestable == () and bundle.manifest.scores.get("requested") is None
    assert_served_as_trained(hierarchical, data)


@pytest.mark.parametrize(
    ("recipe", "spoken", "cells"),
    [
        (tiny("mtl-a", embedding="pretrained"), True, 8),
        (tiny("mtl-b", embedding="combined", ensemble=2, epochs=15), False, 16),
        (tiny("hierarchical", epochs=15), False, 5 + 2),
    ],
)
def test_a_feature_network_learns_and_is_served_as_trained(tmp_path, recipe, spoken, cells):
    data, out = write_corpus(tmp_path / "data", spoken=spoken), tmp_path / "out"
    assert trained(data, recipe, out).joint >= 0.8
    assert open_bundle(out).manifest.state == {"turn_state": (cells, 2, 16)}
    assert_served_as_trained(out, data)
    members = TrainedFeatures.load(out).network.members
    assert len({member.heads[0].weight.sum().item() for member in members}) == recipe.features.ensemble
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "out", "out.checkpoint"]


@pytest.mark.parametrize("name", ["energy-value", "energy-end-to-end", "energy-regularised"])
def test_an_energy_network_learns_on_frozen_features(hierarchical, data, tmp_path, monkeypatch, name):
    exported, graphs_of = [], training.graphs_of
    monkeypatch.setattr(training, "graphs_of", lambda *parts: exported.extend(parts) or graphs_of(*parts))
    # From zeros, the answer owes nothing to the feature network's classifiers.
    choose = training.EnergyLesson.choose_inference

    def from_zeros(lesson, network):
        scores = choose(lesson, network)
        network.start, network.step = "zeros", 0.01
        return scores

    monkeypatch.setattr(training.EnergyLesson, "choose_inference", from_zeros)
    out = tmp_path / "out"
    assert trained(data, tiny(name), out, hierarchical).joint >= 0.9
    assert (out / "features.npz").read_bytes() == (hierarchical / "features.npz").read_bytes()
    assert_served_as_trained(out, data, energy=False)

    (features, energy), dialogue = exported, open_corpus(data).read("dev")[0]
    frozen = freeze(features.network, maker_for(out)[1].examples([dialogue]))
    wanted = energy.beliefs(energy(frozen.features, frozen.guess))
    once, again = Engine(open_bundle(out)).track([[turn.turn for turn in dialogue.turns]] * 2)
    assert once == again
    for at, memory in enumerate(once):
        assert_beliefs(memory, features.inventory.classes, [slot[at] for slot in wanted])


@pytest.mark.parametrize(("name", "reached"), [("mtl-a", [True, False]), ("mtl-b", [True, True])])
def test_only_model_b_shares_its_first_layer_between_tasks(hierarchical, data, name, reached):
    (features, maker), vectors = maker_for(hierarchical), open_bundle(hierarchical).vectors
    network = feature_network(features.schema, features.inventory, tiny(name).features, vectors)
    turns = collated(maker.examples(open_corpus(data).read("dev"))).turns
    network.from_start(turns).slots[0].sum().backward()
    assert [cell.weight_hh_l0.grad is not None for cell in network.first.cells] == reached


def test_act_features_come_from_the_acts_and_not_from_the_text(hierarchical):
    features, maker = maker_for(hierarchical)
    turn = Turn((), "Thai food, or greek?", (Act("expl-conf", "food", "greek"),))
    [example] = maker.examples([Dialogue("", (LabelledTurn(turn, {}),))])
    found = {" ".join(features.inventory.grams[at]) for at in example.turns.acts[0].nonzero()}
    runs = "expl,conf,food,greek,expl conf,conf food,food greek,expl conf food,conf food greek"
    assert found == set(runs.split(","))


def test_calls_are_trained_on_as_heard_and_as_said(data):
    heard, said = with_transcripts(open_corpus(data).read("train")[:1])
    assert heard.turns[0].turn.user[0].text.startswith("sum ")
    assert said.turns[0].turn.user == (Hypothesis(heard.turns[0].transcript),)


def test_what_the_papers_systems_cannot_do_is_refused_by_name(hierarchical):
    with Tracker(hierarchical) as tracker:
        before = tracker.turn("call", "some thai please")
        for change in (
            {"state": {"food": "greek"}},
            {"state": {"food": None}},
            {"values": {"food": ["welsh"]}},
        ):
            with pytest.raises(Unsupported, match="'hierarchical' cannot") as refusal:
                tracker.update("call", **change)
            assert refusal.value.code == "unsupported_by_model"
        assert tracker.get("call").state == before.state == {"food": "thai"}


def test_a_partial_gives_what_the_whole_turn_would(hierarchical):
    engine = Engine(open_bundle(hierarchical))
    draft = engine.draft()
    for text in "some", "some greek", "some thai please":
        prepared = engine.prepare(Turn((Hypothesis(text),)))
        assert [draft.update(Memory(), prepared)] == engine.step([(Memory(), prepared)])


def test_a_run_resumes_in_its_energy_stage(data, tmp_path, monkeypatch):
    recipe = tiny("energy-regularised", epochs=1)
    recipe, epoch, begun = replace(recipe, energy=replace(recipe.energy, epochs=2, steps=3)), Fit._epoch, []
    trained(data, recipe, tmp_path / "unbroken")

    def interrupted_once(self, number):
        begun.append(number)
        if begun == [0, 0, 1]:
            raise KeyboardInterrupt
        return epoch(self, number)

    monkeypatch.setattr(Fit, "_epoch", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        trained(data, recipe, tmp_path / "resumed")
    trained(data, recipe, tmp_path / "resumed")
    assert begun == [0, 0, 1, 1]
    assert open_bundle(tmp_path / "resumed").fingerprint == open_bundle(tmp_path / "unbroken").fingerprint


def test_the_command_switches_parts_off_and_reuses_features(hierarchical, data, tmp_path, capsys):
    options = ["--recipe", "energy-regularised", "--no-product-f1", "--no-regulariser", "--epochs", "1"]
    main(["train", str(data), "--out", str(tmp_path / "out"), "--features", str(hierarchical), *options])
    recipe = open_bundle(tmp_path / "out").manifest.training["recipe"]
    assert recipe["energy"]["objective"] == {"end_to_end": False, "product_f1": False, "regulariser": 0}
    assert (recipe["energy"]["epochs"], recipe["features"]["epochs"]) == (1, 10)
    assert "Joint goal accuracy" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--ensemble 2", "--ensemble is for the papers' recipes"),
        ("--recipe mtl-a --vectors x", "--vectors is not for"),
        ("--recipe mtl-a --features x", "--features is for the energy recipes"),
        ("--recipe energy-value --no-regulariser", "is for --recipe energy-regularised"),
        ("--recipe energy-value --features x --embedding combined", "--embedding cannot change"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(data, tmp_path, options, message):
    with pytest.raises(SystemExit, match=message):
        main(["train", str(data), "--out", str(tmp_path / "out"), *options.split()])


def test_data_that_does_not_suit_is_refused_before_training(hierarchical, data, tmp_path):
    foods, edited = {"slots": {"food": {"values": FOODS}}}, {"user": "hi", "edits": {"food": "thai"}}
    edits = [{"turns": [edited | {"state": {"food": "thai"}}]}]
    for folder, reused, message in (
        (write_own(tmp_path / "a", {"slots": {"guest": {"type": "text"}}}), None, "the text slot 'guest'"),
        (write_own(tmp_path / "b", foods), None, "need a train and a dev split"),
        (write_own(tmp_path / "c", foods, train=edits, dev=edits), None, "sets slots or adds values"),
        (write_corpus(tmp_path / "d", spoken=False), hierarchical, "other slots or values"),
        (data, SHIPPED / "restaurant", "holds no feature network"),
    ):
        with pytest.raises(InvalidInput, match=message):
            trained(folder, tiny("energy-value"), tmp_path / "out", reused)
