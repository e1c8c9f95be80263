"""MultiWOZ's 30 slots, with clean value lists: its own ontology is full of typos and fragments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from slotstream.schema import DONTCARE, Schema
from slotstream_training.corpora.aliases import learn_aliases
from slotstream_training.corpora.published import read_published
from slotstream_training.corpora.wording import described_slot, wording
from slotstream_training.dialogues import Dialogue
from slotstream_training.evaluation.spelling import value_key

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_VENUES = ("attraction", "hotel", "restaurant")
_TAXI_PLACES = ("taxi-departure", "taxi-destination")
# A food that no restaurant serves is real once this many dialogues ask for it.
_MIN_DIALOGUES = 4


def build_schema(folder: Path, dialogues: Sequence[Dialogue], learn: bool) -> Schema:
    used: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for dialogue in dialogues:
        for slot, value in {(s, v) for turn in dialogue.turns for s, vs in turn.state.items() for v in vs}:
            used[slot][value.strip().lower()] += 1
    listed = _database_values(folder)
    aliases = {label: [spelling] for spelling, label in wording("multiwoz-spellings").items()}
    if learn:
        others = [
            value for slot in wording("multiwoz") if not slot.endswith("-name") for value in listed[slot]
        ]
        others += [phrase for phrases in wording("synonyms").values() for phrase in phrases]
        others += wording("multiwoz-aliases")["refused"]
        places = listed[_TAXI_PLACES[0]]
        for place, learned in learn_aliases(dict.fromkeys(places), dialogues, others).items():
            aliases.setdefault(place, []).extend(learned)
    slots = {}
    for name, fields in wording("multiwoz").items():
        values: list[str] = []
        if "type" not in fields:
            values = list(_DAYS) if name.endswith("day") else _distinct(name, listed[name])
            if not values or name == "restaurant-food":
                values = _with_labelled(name, values, used[name])
        # A small folder may never mention a slot.
        slots[name] = described_slot(fields, values or ([] if "type" in fields else [DONTCARE]), aliases)
    return Schema(slots=slots)


def _database_values(folder: Path) -> defaultdict[str, list[str]]:
    respelt = wording("multiwoz-spellings")
    values: defaultdict[str, list[str]] = defaultdict(list)
    for domain in (*_VENUES, "train"):
        path = folder / f"{domain}_db.json"
        for row in read_published(path) if path.exists() else ():
            for column, cell in row.items():
                if isinstance(cell, str):
                    values[f"{domain}-{column}"].append(respelt.get(cell.lower(), cell.lower()))
    # Users ask for it, but some releases' labels fold it into "australian".
    values["restaurant-food"] += ["australasian"] if values["restaurant-food"] else []
    if places := [name for domain in _VENUES for name in values[f"{domain}-name"]]:
        places += [f"{town} train station" for town in values["train-departure"]]
        places += ["addenbrookes hospital", "parkside police station"]
        values |= dict.fromkeys(_TAXI_PLACES, places)
    return values


def _distinct(slot: str, values: Iterable[str]) -> list[str]:
    return sorted({value_key(slot, value): value for value in values}.values())


def _with_labelled(slot: str, values: Sequence[str], used: Counter[str]) -> list[str]:
    """Adds the labels that are common, and no synonym or other spelling of a value already there."""
    kept = list(values)
    taken = {value_key(slot, v) for value in values for v in (value, *wording("synonyms").get(value, ()))}
    # A folder too small for any label to be common keeps them all.
    least = _MIN_DIALOGUES if values or max(used.values(), default=0) >= _MIN_DIALOGUES else 1
    for label, count in sorted(used.items(), key=lambda item: (-item[1], item[0])):
        key = value_key(slot, label)
        if count >= least and key not in ("", DONTCARE, *taken):
            kept.append(label)
            taken.add(key)
    return sorted(kept)
