"""A user's own domain: a schema file, and dialogues as JSON Lines."""

from pathlib import Path
from typing import Any, cast

from slotstream.files import read_document, read_json_lines
from slotstream.schema import Schema
from slotstream.turn import Hypothesis, Turn
from slotstream_training.corpora.labels import Speller
from slotstream_training.dialogues import Corpus, Dialogue, LabelledTurn, Split


def open_own(schema_file: Path) -> Corpus:
    schema = Schema.model_validate(read_document(schema_file))
    speller = Speller(schema)

    def turn(entry: dict[str, Any]) -> LabelledTurn:
        labels = {slot: v if isinstance(v, list) else [v] for slot, v in entry["state"].items()}
        requested = tuple(entry["requested"]) if "requested" in entry else None
        return LabelledTurn(
            Turn((Hypothesis(entry["user"]),), entry.get("system", "")), speller.state(labels), requested
        )

    def read(split: Split) -> list[Dialogue]:
        path = schema_file.with_name(f"{split}.jsonl")
        entries = [
            cast(dict[str, Any], entry) for _, entry in (read_json_lines(path) if path.exists() else ())
        ]
        return [Dialogue(entry["id"], tuple(map(turn, entry["turns"]))) for entry in entries]

    return Corpus("jsonl", schema, read)
