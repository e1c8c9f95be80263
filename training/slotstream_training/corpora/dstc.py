"""DSTC2 and DSTC3: phone calls with live speech recognition, in the challenge's own layout."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from slotstream.errors import InvalidFile
from slotstream.files import read_text
from slotstream.schema import Schema
from slotstream.turn import Act, Hypothesis, Turn
from slotstream_training.corpora.labels import Speller
from slotstream_training.corpora.published import publishers_layout, read_published
from slotstream_training.corpora.wording import restaurant_slots
from slotstream_training.dialogues import Corpus, Dialogue, LabelledTurn, Split

CONFIG = "scripts/config"
Record = dict[str, Any]


def open_dstc(folder: Path) -> Corpus:
    path = min((folder / CONFIG).glob("ontology_*.json"), default=None)
    if path is None:
        raise InvalidFile(f"{folder / CONFIG} has no ontology_*.json")
    ontology = read_published(path)
    informable = ontology["informable"]
    # Goals first, in the order that people name them.
    ordered = {slot: informable[slot] for slot in ("food", "area", "pricerange") if slot in informable}
    schema = Schema(
        slots=restaurant_slots(ordered | informable),
        requestable=tuple(ontology["requestable"]),
        methods=tuple(ontology["method"]),
    )

    @publishers_layout(folder)
    def read(split: Split) -> list[Dialogue]:
        speller = Speller(schema, mend=split == "train")
        return [
            Dialogue(log["session-id"], tuple(_turns(log, label, schema, speller)))
            for log, label in read_calls(folder, split)
        ]

    return Corpus("dstc", schema, read)


def call_list(folder: Path, split: Split) -> Path | None:
    """DSTC3's only training data is its `seed` calls."""
    names = (split, "seed") if split == "train" else (split,)
    return next((path for name in names for path in sorted((folder / CONFIG).glob(f"*_{name}.flist"))), None)


def read_calls(folder: Path, split: Split) -> Iterator[tuple[Record, Record]]:
    """Each call's log.json and label.json, in the order of the split's list."""
    path = call_list(folder, split)
    for call in read_text(path).split() if path else ():
        log, label = (read_published(folder / "data" / call / name) for name in ("log.json", "label.json"))
        if len(log["turns"]) != len(label["turns"]):
            raise InvalidFile(f"{folder / 'data' / call}: log.json and label.json differ in number of turns")
        yield log, label


def system_acts(logged: Record) -> tuple[Act, ...]:
    """One act per slot. The challenge writes a request for food as the pair ("slot", "food")."""
    flat = []
    for act in logged["output"]["dialog-acts"]:
        name = act["act"]
        flat += [Act(name, v) if s == "slot" else Act(name, s, str(v)) for s, v in act["slots"]] or [
            Act(name)
        ]
    return tuple(flat)


def heard_acts(logged: Record) -> Iterator[tuple[float, list[Record]]]:
    """The live system's own guesses at the user's acts, with their probabilities."""
    return ((guess["score"], guess["slu-hyp"]) for guess in logged["input"]["live"]["slu-hyps"])


def _turns(log: Record, label: Record, schema: Schema, speller: Speller) -> Iterator[LabelledTurn]:
    scored = False
    for logged, labelled in zip(log["turns"], label["turns"], strict=True):
        turn = Turn(_hypotheses(logged), logged["output"]["transcript"], system_acts(logged))
        scored = scored or _raises_a_goal(logged, turn, schema)
        yield LabelledTurn(
            turn,
            speller.state({slot: [str(value)] for slot, value in labelled["goal-labels"].items()}),
            requested=tuple(labelled["requested-slots"]),
            method=labelled["method-label"],
            transcript=labelled["transcription"],
            scored=scored,
        )


def _hypotheses(logged: Record) -> tuple[Hypothesis, ...]:
    guesses = logged["input"]["live"]["asr-hyps"]
    best = max((guess["score"] for guess in guesses), default=0.0)
    weights = [math.exp(guess["score"] - best) for guess in guesses]
    total = sum(weights)
    return tuple(Hypothesis(g["asr-hyp"], weight / total) for g, weight in zip(guesses, weights, strict=True))


def _raises_a_goal(logged: Record, turn: Turn, schema: Schema) -> bool:
    """The challenge's schedule 2 counts turns from the first for which this holds."""
    heard = {slot for _, acts in heard_acts(logged) for act in acts for slot, _ in act["slots"]}
    confirmed = {act.slot for act in turn.system_acts if "conf" in act.act}
    # "I don't care" is logged as this=dontcare, and means whichever slot was asked about.
    asked = any(act.act in ("request", "expl-conf", "select") for act in turn.system_acts)
    return any(slot in heard or slot in confirmed for slot in schema.slots) or (asked and "this" in heard)
