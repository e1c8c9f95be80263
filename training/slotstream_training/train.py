"""From a corpus to a bundle."""

import hashlib
import random
from dataclasses import asdict
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import torch

from slotstream.bundle import SHIPPED, open_bundle
from slotstream.errors import InvalidFile
from slotstream.inference.engine import Engine
from slotstream.inference.features import Featuriser
from slotstream.schema import Schema
from slotstream.text.vectors import Vectors
from slotstream_training.base import Base
from slotstream_training.batches import Batcher
from slotstream_training.calibration import fit_temperature
from slotstream_training.corpora.repair import repair_labels
from slotstream_training.dialogues import Corpus, Dialogue
from slotstream_training.evaluation import Report, evaluate
from slotstream_training.evaluation.outcomes import run
from slotstream_training.export import export, write_manifest
from slotstream_training.fit import Fit
from slotstream_training.lesson import TrackerLesson
from slotstream_training.mixture import Mixture
from slotstream_training.networks.shape import Domain
from slotstream_training.networks.tracker import TrackerNetwork
from slotstream_training.recipes import Recipe
from slotstream_training.synonyms import with_learned_synonyms
from slotstream_training.synthesis.phrasebook import has_grammar
from slotstream_training.vocabulary import build_vocabulary

VECTORS = SHIPPED / "english.npz"
BASE = SHIPPED / "base.npz"
# With no dev split, every so-manyth dialogue is held back; with too few for that, dev is made up.
HOLD_BACK, FEWEST_TO_SPLIT, MADE_UP_DEV_TURNS = 8, 40, 1500


def train(corpus: Corpus, recipe: Recipe, out: Path, checkpoint: Path, seed: int) -> tuple[Report, str]:
    """Writes the bundle. Returns its scores, and what they were measured on."""
    schema, (real, dev, dev_name) = corpus.schema, train_and_dev(corpus)
    chosen_on = dev
    if recipe.repair:
        real, chosen_on = repair_labels(real, schema), repair_labels(dev, schema)
    if not real and not has_grammar(schema.language):
        raise InvalidFile(f"dialogues cannot be made up in {schema.language!r}, so train.jsonl is needed")
    if recipe.learn_synonyms:
        schema = with_learned_synonyms(schema, real)
    mixture, rng = Mixture(schema, real, recipe), random.Random(seed)
    if not dev and not has_grammar(schema.language):
        dev = chosen_on = real
        dev_name = "the training dialogues themselves, which flatters it"
    elif not dev:
        dev = chosen_on = list(mixture.made_up(MADE_UP_DEV_TURNS, rng))
        dev_name = "synthetic dialogues, which say little about real users"

    table = Path(recipe.vectors or VECTORS)
    vectors = _load_vectors(table)
    sample = [*real, *mixture.made_up(2 * mixture.synthetic_turns, rng)]
    vocabulary = build_vocabulary(schema, vectors, sample)
    base = Base(BASE) if recipe.from_base and schema.language == "en" and table == VECTORS else None
    if base:
        vocabulary = list(dict.fromkeys([*vocabulary, *base.vocabulary]))
    featuriser = Featuriser(_half_listed(schema), vectors, vocabulary)
    domain = Domain.of(schema, vectors, len(vocabulary), recipe.sizes)

    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    batcher = Batcher(schema, featuriser, domain, recipe.word_noise)
    # A checkpoint of a run with other data or settings is not resumed.
    run_id = hashlib.sha256(repr((schema, recipe, seed, vocabulary, real, dev)).encode()).hexdigest()
    network = TrackerNetwork(domain, recipe.sizes, recipe.dropout)
    if base:
        base.start(network, schema, vocabulary)
    fit = Fit(network.to(device), TrackerLesson(recipe, mixture, batcher, chosen_on), seed)
    fit.run(checkpoint, run_id)
    details = {"corpus": corpus.kind, "dialogues": len(real), "seed": seed, "recipe": asdict(recipe)}
    export(fit.best, schema, featuriser, vocabulary, table, out, details)
    torch.set_flush_denormal(False)

    bundle = open_bundle(out)
    temperature = fit_temperature(run(Engine(bundle), chosen_on))
    write_manifest(msgspec.structs.replace(bundle.manifest, temperature=temperature), out)
    return record_scores(out, dev, dev_name), dev_name


def train_and_dev(corpus: Corpus) -> tuple[list[Dialogue], list[Dialogue], str]:
    """And what to call the second. Either may be empty."""
    real, dev = corpus.read("train"), corpus.read("dev")
    if not real and corpus.kind != "jsonl":
        raise InvalidFile("this corpus has no train split")
    if not dev and len(real) >= FEWEST_TO_SPLIT:
        kept = [dialogue for number, dialogue in enumerate(real) if number % HOLD_BACK]
        return kept, real[::HOLD_BACK], "dialogues held back from train"
    return real, dev, "the dev split"


def record_scores(out: Path, dev: list[Dialogue], dev_name: str) -> Report:
    """Scores the bundle through the serving engine, and notes the result in its manifest."""
    bundle = open_bundle(out)
    report = evaluate(Engine(bundle), dev)
    write_manifest(msgspec.structs.replace(bundle.manifest, scores=report.summary() | {"on": dev_name}), out)
    return report


def _load_vectors(table: Path) -> Vectors:
    try:
        return Vectors.load(table)
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise InvalidFile(f"{table} is no table from `slotstream_training.pretrained`: {error}") from error


def _half_listed(schema: Schema) -> Schema:
    """Every other known value of a text slot goes unmatched in training, and so stands for the unknown ones."""
    texts = {name: slot for name, slot in schema.slots.items() if slot.type == "text"}
    halved = {name: slot.model_copy(update={"values": slot.values[1::2]}) for name, slot in texts.items()}
    return schema.model_copy(update={"slots": schema.slots | halved})
