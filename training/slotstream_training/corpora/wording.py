"""Turns a public corpus' bare value lists into slots with descriptions, names and synonyms."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, cast

from slotstream.files import read_document
from slotstream.schema import Slot


@cache
def wording(section: str) -> dict[str, Any]:
    """One section of wording.yaml, or nothing."""
    sections = cast(dict[str, dict[str, Any]], read_document(Path(__file__).with_suffix(".yaml")))
    return sections.get(section, {})


def described_slot(
    fields: Mapping[str, Any], values: Iterable[str], aliases: Mapping[str, Sequence[str]] = {}
) -> Slot:
    """`fields` is the slot's entry in wording.yaml; values listed there win over the corpus' own."""
    listed = tuple(fields.get("values", values))
    synonyms = {}
    for value in listed:
        others = dict.fromkeys([*wording("synonyms").get(value, ()), *aliases.get(value, ())])
        # "american" stands for "north american" only where it is no value itself.
        if kept := tuple(other for other in others if other not in listed):
            synonyms[value] = kept
    return Slot.model_validate({**fields, "values": listed, "synonyms": synonyms})


def restaurant_slots(informable: Mapping[str, Sequence[str]], language: str = "en") -> dict[str, Slot]:
    entries = wording("restaurants") | wording(f"restaurants-{language}")
    return {name: described_slot(entries.get(name, {}), values) for name, values in informable.items()}
