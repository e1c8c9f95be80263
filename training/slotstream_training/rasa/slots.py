"""One Rasa slot's type, values and synonyms."""

import re
from collections.abc import Sequence

from slotstream.schema import Schema, Slot, SlotType
from slotstream.text.matcher import Matcher
from slotstream_training.rasa.markup import Mark
from slotstream_training.rasa.project import Filling, Project

_TYPES: dict[str, SlotType] = {"categorical": "list", "bool": "boolean", "float": "number"}
# Entities of Rasa's pretrained extractors, which examples need not mark.
_EXTRACTED: dict[str, SlotType] = {"number": "number", "cardinal": "number", "time": "time", "date": "date"}
# Rasa's one `time` entity serves for both, so only a word of the slot's name tells: start_date, checkIn.
_DATE_NAME = re.compile(r"(\b|_|(?<=[a-z])(?=[A-Z]))(?i:date|day|check[\W_]?(in|out))(?![a-z])")
_QUANTITIES = Schema(slots={"number": Slot(type="number"), "time": Slot(type="time")})


def make_slot(
    project: Project, name: str, fillings: list[Filling], marks: list[Mark], questions: list[str]
) -> Slot:
    declared, notes = project.slots[name], project.notes
    entities = dict.fromkeys(filling.entity for filling in fillings if filling.entity)
    looked_up = [value for key in {**entities, name: None} for value in project.lookups.get(key, ())]
    listed = [value for value in declared.values if value and value != "__other__"]
    kind = _TYPES.get(declared.type)
    if kind is None or (kind == "list" and not listed):
        kind = _guess(name, list(entities), [mark.value for mark in marks] + looked_up)
        if kind != "text":
            notes.guessed.append(f"{name}: a {kind} slot, though Rasa has it as {declared.type}")
    if declared.type == "list":
        notes.lost.append(f"{name}: holding several values at once; the latest one counts")
    if declared.has_initial_value:
        notes.lost.append(f"{name}: its initial value; send it as `state` when you start a session")
    if kind != "boolean" and any(filling.type == "from_intent" for filling in fillings):
        notes.lost.append(f"{name}: values set by an intent; add the words for them as `synonyms`")
    if kind not in ("list", "text"):
        if looked_up:
            notes.lost.append(f"{name}: its lookup, which a {kind} slot does not need")
        return Slot(type=kind, questions=tuple(questions))

    meanings = {word.casefold(): value for value, words in project.synonyms.items() for word in words}
    said = [(mark.words, mark.value) for mark in marks] + [(value, value) for value in looked_up]
    said = [(words, meanings.get(value.casefold(), value)) for words, value in said if value.strip()]
    values: dict[str, str] = {}
    for value in listed if kind == "list" else (value for _, value in said):
        values.setdefault(value.casefold(), value)
    if strays := sorted({value for _, value in said if value.casefold() not in values}):
        notes.lost.append(f"{name}: {', '.join(strays)}, which its `values` lack")
    said += [(word, value) for value, words in project.synonyms.items() for word in words]
    synonyms: dict[str, dict[str, str]] = {}
    for words, value in said:
        if value.casefold() in values and words.casefold() not in values:
            synonyms.setdefault(values[value.casefold()], {}).setdefault(words.casefold(), words)
    if not values:
        notes.guessed.append(f"{name}: a text slot with nothing to learn from; add `examples` that mark it")
    return Slot(
        type=kind,
        values=tuple(values.values()),
        synonyms={value: tuple(words.values()) for value, words in synonyms.items()},
        questions=tuple(questions),
    )


def _guess(name: str, entities: list[str], values: Sequence[str]) -> SlotType:
    """Rasa keeps counts, times and dates in text slots."""
    extracted = next(filter(None, (_EXTRACTED.get(entity.lower()) for entity in entities)), None)
    if extracted == "date" or (extracted == "time" and _DATE_NAME.search(name)):
        return "date"
    if extracted or not values:
        return extracted or "text"
    matcher = Matcher(_QUANTITIES)
    # Longer numbers are codes, whose leading zeros and spelling matter.
    if all(0 < len(matcher.canonical("number", value) or "") <= 3 for value in values):
        return "number"
    if all(not value.isdecimal() and matcher.canonical("time", value) for value in values):
        return "time"
    return "text"
