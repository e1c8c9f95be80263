"""MultiWOZ 2.0, 2.1 and 2.4, in the `data.json` layout."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from slotstream.errors import InvalidFile
from slotstream.files import read_text
from slotstream.turn import Hypothesis, Turn
from slotstream_training.corpora.labels import Speller
from slotstream_training.corpora.multiwoz_schema import build_schema
from slotstream_training.corpora.published import read_published
from slotstream_training.corpora.wording import wording
from slotstream_training.dialogues import Corpus, Dialogue, LabelledTurn, Split, State

_UNSET = ("", "none", "not mentioned")


class _Domain(msgspec.Struct, gc=False):
    semi: dict[str, str]
    book: dict[str, Any]


class _Entry(msgspec.Struct, gc=False):
    text: str
    # Decoded one turn at a time: all at once, the empty slots alone take a gigabyte.
    metadata: msgspec.Raw = msgspec.Raw(b"{}")


class _Record(msgspec.Struct, gc=False):
    log: list[_Entry]


def open_multiwoz(folder: Path) -> Corpus:
    records = read_published(folder / "data.json", dict[str, _Record])
    names: dict[Split, list[str]] = {"dev": _listed(folder, "val"), "test": _listed(folder, "test")}
    held_out = {*names["dev"], *names["test"]}
    if missing := held_out - records.keys():
        raise InvalidFile(f"{folder / 'data.json'} lacks the listed dialogue {min(missing)}")
    names["train"] = [name for name in records if name not in held_out]
    try:
        raw = {split: [Dialogue(n, tuple(_turns(records[n]))) for n in names[split]] for split in names}
    except msgspec.ValidationError as error:
        raise InvalidFile(f"{folder / 'data.json'}: a turn's metadata is not MultiWOZ's: {error}") from None
    # A folder of held-out labels alone serves for scoring, where the schema only respells labels.
    schema = build_schema(folder, raw["train"] or raw["dev"] or raw["test"], learn=bool(raw["train"]))

    def read(split: Split) -> list[Dialogue]:
        speller = Speller(schema, mend=split == "train")
        return [
            Dialogue(dialogue.id, tuple(LabelledTurn(t.turn, speller.state(t.state)) for t in dialogue.turns))
            for dialogue in raw[split]
        ]

    return Corpus("multiwoz", schema, read)


def _listed(folder: Path, prefix: str) -> list[str]:
    # Releases 2.0 and 2.4 name their lists .json, though they are plain lines too.
    paths = [folder / f"{prefix}ListFile{suffix}" for suffix in (".txt", ".json")]
    if found := [path for path in paths if path.exists()]:
        return read_text(found[0]).split()
    raise InvalidFile(f"{paths[0]} is missing; without it, held-out dialogues would be trained on")


def _turns(record: _Record) -> Iterator[LabelledTurn]:
    """Users speak in the even entries; the state after each is on the reply that follows it."""
    system = ""
    for user, reply in zip(record.log[::2], record.log[1::2], strict=False):
        yield LabelledTurn(Turn((Hypothesis(user.text),), system), _state(reply))
        system = reply.text


def _state(reply: _Entry) -> State:
    slots, state = wording("multiwoz"), {}
    for name, domain in msgspec.json.decode(reply.metadata, type=dict[str, _Domain]).items():
        for prefix, part in (("", domain.semi), ("book", domain.book)):
            for key, label in part.items():
                if label and label not in _UNSET and (slot := f"{name}-{prefix}{key.lower()}") in slots:
                    state[slot] = tuple(label.split("|"))
    return state
