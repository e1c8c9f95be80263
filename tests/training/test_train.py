"""Real trainings, kept to seconds by tiny networks and corpora."""

import random
from dataclasses import replace

import pytest

from slotstream.bundle import open_bundle
from slotstream.cli import main
from slotstream.inference.engine import Engine
from slotstream.turn import Hypothesis, Turn
from slotstream_training.corpora import open_corpus
from slotstream_training.fit import Fit
from slotstream_training.networks.shape import Sizes
from slotstream_training.recipes import Recipe
from slotstream_training.train import train
from tests.training.layouts import write_own

TINY = Recipe(
    Sizes(word=32, encoder=32, backward=16, attended=16, pooled=16, turn=16, slot=32, key=16),
    epochs=3,
    batch_turns=24,
    learning_rate=0.01,
    dropout=0.0,
    synthetic_turns=0,
    spliced=0.0,
)
DRINKS = ["tee", "kaffee", "saft", "wasser", "bier"]
SCHEMA = {"slots": {"getraenk": {"values": DRINKS}, "gast": {"type": "text"}}, "language": "de"}


def orders(count, seed):
    rng = random.Random(seed)
    for number in range(count):
        first, second = rng.sample(DRINKS, 2)
        name = " ".join("".join(rng.choices("aeilmnorst", k=6)).title() for _ in range(rng.randint(1, 2)))
        turns = [
            {"user": f"einmal {first} bitte", "state": {"getraenk": first}},
            {"user": f"ich heiße {name} danke", "state": {"getraenk": first, "gast": name}},
            {"user": f"lieber {second} statt {first}", "state": {"getraenk": second, "gast": name}},
        ]
        yield {"id": f"{seed}-{number}", "turns": turns}


def corpus_of(folder, dialogues):
    return open_corpus(write_own(folder, SCHEMA, train=orders(dialogues, 0), dev=orders(10, 1)))


def test_it_learns_corrections_and_copies_names_that_it_never_saw(tmp_path):
    report, _ = train(
        corpus_of(tmp_path / "data", 300), TINY, tmp_path / "out", tmp_path / "checkpoint", seed=0
    )
    bundle = open_bundle(tmp_path / "out")
    assert bundle.manifest.scores["joint"] == round(report.joint, 4) >= 0.9
    said = ["einmal tee bitte", "ich heiße Ümit McQuark danke", "lieber saft statt tee"]
    [memories] = Engine(bundle).track([[Turn((Hypothesis(text),)) for text in said]])
    assert memories[-1].state() == {"getraenk": "saft", "gast": "Ümit McQuark"}


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    corpus, epoch, begun = corpus_of(tmp_path / "data", 16), Fit._epoch, []

    def fingerprint(name, recipe=TINY):
        train(corpus, recipe, tmp_path / name, tmp_path / f"{name}.checkpoint", seed=0)
        return open_bundle(tmp_path / name).fingerprint

    def interrupted_once(self, number, *rest):
        begun.append(number)
        if begun == [0, 1]:
            raise KeyboardInterrupt
        return epoch(self, number, *rest)

    unbroken = fingerprint("unbroken")
    monkeypatch.setattr(Fit, "_epoch", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        fingerprint("resumed")
    assert fingerprint("resumed") == unbroken
    assert begun == [0, 1, 1, 2]
    # Other settings start afresh, and replace the bundle.
    assert fingerprint("resumed", replace(TINY, epochs=1)) != unbroken
    assert begun[4:] == [0]


def test_a_folder_that_is_no_bundle_is_not_written_into(tmp_path):
    data = write_own(tmp_path / "data", SCHEMA, train=orders(2, 0))
    with pytest.raises(SystemExit, match="exists and is not a bundle"):
        main(["train", str(data), "--out", str(data)])


def test_a_language_without_a_grammar_needs_dialogues(tmp_path):
    with pytest.raises(SystemExit, match=r"'de'.*train\.jsonl"):
        main(["train", str(write_own(tmp_path / "data", SCHEMA)), "--out", str(tmp_path / "out")])


@pytest.mark.parametrize("content", [None, b"", b"words", b"PK\x03\x04 cut short"])
def test_a_file_that_is_no_table_of_vectors_is_named(tmp_path, content):
    data, table = write_own(tmp_path / "data", SCHEMA, train=orders(2, 0)), tmp_path / "mine.npz"
    if content is not None:
        table.write_bytes(content)
    with pytest.raises(SystemExit, match=r"mine\.npz is no table"):
        main(["train", str(data), "--out", str(tmp_path / "out"), "--vectors", str(table)])
