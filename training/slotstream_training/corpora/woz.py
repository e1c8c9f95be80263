"""WOZ 2.0 in English, German and Italian, as nmrksic/neural-belief-tracker lays it out."""

from pathlib import Path
from typing import Any

from slotstream.errors import InvalidFile
from slotstream.schema import Schema
from slotstream.turn import Hypothesis, Turn
from slotstream_training.corpora.labels import Speller
from slotstream_training.corpora.published import publishers_layout, read_published
from slotstream_training.corpora.wording import restaurant_slots
from slotstream_training.dialogues import Corpus, Dialogue, LabelledTurn, Split


def open_woz(folder: Path, language: str) -> Corpus:
    if not any(folder.glob(f"woz_*_{language}.json")):
        present = ", ".join(sorted({path.stem.rpartition("_")[2] for path in folder.glob("woz_*_*.json")}))
        raise InvalidFile(f"{folder} has no WOZ files for the language {language!r}; it has: {present}")
    # The publisher's repository keeps the ontologies two levels above the dialogues.
    name = f"ontology_dstc2_{language}.json"
    elsewhere = folder.resolve().parent.parent / "ontologies" / name
    ontology = read_published(
        elsewhere if elsewhere.exists() and not (folder / name).exists() else folder / name
    )
    informable = {_slot(slot): values for slot, values in ontology["informable"].items() if slot != "request"}
    schema = Schema(
        slots=restaurant_slots(informable, language),
        requestable=tuple(map(_slot, ontology["requestable"])),
        language=language,
    )

    @publishers_layout(folder)
    def read(split: Split) -> list[Dialogue]:
        path = folder / f"woz_{'validate' if split == 'dev' else split}_{language}.json"
        speller = Speller(schema, mend=split == "train")
        return [
            Dialogue(f"{split}-{entry['dialogue_idx']}", tuple(_turn(t, speller) for t in entry["dialogue"]))
            for entry in (read_published(path) if path.exists() else ())
        ]

    return Corpus("woz", schema, read)


def _slot(name: str) -> str:
    return name.replace(" ", "")


def _turn(entry: dict[str, Any], speller: Speller) -> LabelledTurn:
    beliefs = [(belief["act"], *belief["slots"][0]) for belief in entry["belief_state"]]
    goals = {_slot(slot): [value] for act, slot, value in beliefs if act == "inform" and slot != "name"}
    requested = {_slot(value): None for act, _, value in beliefs if act == "request"}
    turn = Turn((Hypothesis(entry["transcript"]),), entry["system_transcript"])
    return LabelledTurn(turn, speller.state(goals), tuple(requested))
