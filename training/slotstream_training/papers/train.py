"""From a corpus to a bundle, by one of the papers' recipes."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from slotstream.errors import InvalidInput
from slotstream.inference.features import Featuriser
from slotstream.schema import Schema
from slotstream.text.vectors import Vectors
from slotstream_training.dialogues import Corpus, Dialogue
from slotstream_training.evaluation import Report
from slotstream_training.export import export
from slotstream_training.fit import Fit, Lesson, Network
from slotstream_training.papers.energy_lesson import EnergyLesson, freeze
from slotstream_training.papers.energy_network import STARTS, STEPS, EnergyNetwork
from slotstream_training.papers.examples import Example, ExampleMaker, with_transcripts
from slotstream_training.papers.feature_lesson import FeatureLesson
from slotstream_training.papers.graphs import graphs_of
from slotstream_training.papers.inventory import Inventory, take_inventory
from slotstream_training.papers.networks import Ensemble, feature_network
from slotstream_training.papers.recipes import EnergyRecipe, FeatureRecipe, PaperRecipe
from slotstream_training.papers.trained import TrainedFeatures
from slotstream_training.tables import Cell, Table
from slotstream_training.train import FEWEST_TO_SPLIT, VECTORS, record_scores, train_and_dev


class _Stages:
    """Networks that are trained one after another. Each has a checkpoint, and the last has the one asked for."""

    def __init__(self, count: int, checkpoint: Path, run: object, seed: int) -> None:
        self.earlier = [checkpoint.with_name(f"{checkpoint.name}.{number}") for number in range(1, count)]
        self._checkpoints = iter([*self.earlier, checkpoint])
        self._run_id = hashlib.sha256(repr((run, seed)).encode()).hexdigest()
        # Apart from those of every other run's stages, so that two ensembles share no member.
        self._seed = seed * 1000

    def begin(self, title: str) -> None:
        tqdm.write(title)
        self._seed += 1
        torch.manual_seed(self._seed)

    def fit(self, network: Network, lesson: Lesson[Network, Any]) -> Network:
        fit = Fit(network, lesson, self._seed)
        fit.run(next(self._checkpoints), self._run_id)
        return fit.best.eval()


def train_paper(
    corpus: Corpus, recipe: PaperRecipe, out: Path, checkpoint: Path, seed: int, reused: Path | None = None
) -> tuple[Report, str]:
    """As `train`. `reused` is a bundle whose feature network is taken in place of the recipe's."""
    real, dev, dev_name = train_and_dev(corpus)
    _refuse_unsuited(corpus.schema, real, dev)
    features = TrainedFeatures.load(reused) if reused else None
    if features and _choices(features.schema) != _choices(corpus.schema):
        raise InvalidInput(f"{reused} was trained for other slots or values than this data has")
    settings = features.recipe if features else recipe.features
    schema = features.schema if features else corpus.schema
    if settings.kind == "hierarchical":
        schema = schema.model_copy(update={"requestable": (), "methods": ()})

    vectors, inventory = (
        Vectors.load(VECTORS),
        features.inventory if features else take_inventory(schema, real),
    )
    featuriser = Featuriser(schema, vectors, inventory.vocabulary)
    acts = settings.kind != "hierarchical" or bool(inventory.act_words)
    maker = ExampleMaker(schema, inventory, featuriser, acts=acts)
    examples = maker.examples(with_transcripts(real)), maker.examples(dev)
    count = (0 if features else settings.ensemble) + bool(recipe.energy)
    stages = _Stages(count, checkpoint, (schema, recipe, features and features.saved(), real, dev), seed)

    torch.set_flush_denormal(True)
    features = features or _train_features(schema, inventory, settings, vectors, stages, *examples)
    details: dict[str, Any] = {"corpus": corpus.kind, "dialogues": len(real), "seed": seed}
    details["recipe"], energy = asdict(PaperRecipe(settings, recipe.energy)), None
    if recipe.energy:
        energy = _train_energy(features, recipe.energy, stages, *examples)
        details["inference"] = {"start": energy.start, "step": energy.step}
    export(graphs_of(features, energy), schema, featuriser, inventory.vocabulary, VECTORS, out, details)
    torch.set_flush_denormal(False)
    report = record_scores(out, dev, dev_name)
    for path in stages.earlier:
        path.unlink()
    return report, dev_name


def _choices(schema: Schema) -> list[tuple[str, tuple[str, ...]]]:
    return [(name, slot.choices) for name, slot in schema.slots.items()]


def _refuse_unsuited(schema: Schema, real: Sequence[Dialogue], dev: Sequence[Dialogue]) -> None:
    for name, slot in schema.slots.items():
        if slot.type in ("text", "date"):
            raise InvalidInput(
                f"the papers' systems choose from fixed lists, so they cannot track the {slot.type} slot"
                f" {name!r}; leave out --recipe"
            )
    if not any(d.turns for d in real) or not any(d.turns for d in dev):
        raise InvalidInput(
            "the papers' systems learn from labelled dialogues alone: they need a train and a dev split,"
            f" or {FEWEST_TO_SPLIT} dialogues in train"
        )
    for dialogue in *real, *dev:
        if dialogue.values or any(turn.edits for turn in dialogue.turns):
            raise InvalidInput(
                f"the dialogue {dialogue.id!r} sets slots or adds values, which the papers' systems cannot follow"
            )


def _train_features(
    schema: Schema,
    inventory: Inventory,
    recipe: FeatureRecipe,
    vectors: Vectors,
    stages: _Stages,
    train: list[Example],
    dev: list[Example],
) -> TrainedFeatures:
    members = []
    for number in range(recipe.ensemble):
        stages.begin(f"Training {recipe.kind} network {number + 1} of {recipe.ensemble}")
        network = feature_network(schema, inventory, recipe, vectors)
        network.prepare(train)
        members.append(stages.fit(network, FeatureLesson(recipe, train, dev)))
    return TrainedFeatures(schema, inventory, recipe, Ensemble(members).eval())


def _train_energy(
    features: TrainedFeatures, recipe: EnergyRecipe, stages: _Stages, train: list[Example], dev: list[Example]
) -> EnergyNetwork:
    stages.begin("Training the energy network")
    lesson = EnergyLesson(recipe, freeze(features.network, train), freeze(features.network, dev))
    sizes = [len(classes) for classes in features.inventory.classes.values()]
    network = stages.fit(EnergyNetwork(features.network.width, sizes, recipe), lesson)
    scores = lesson.choose_inference(network)
    rows: list[list[Cell]] = [[start, *(scores[start, step] for step in STEPS)] for start in STARTS]
    tqdm.write(str(Table("Dev joint accuracy by start and step", ["", *map(str, STEPS)], rows)))
    return network
