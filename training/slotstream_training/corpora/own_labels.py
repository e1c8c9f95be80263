"""Checks the labels in a user's dialogues against their schema, and spells them as it does."""

import re

from slotstream.schema import DONTCARE, ExtraValues, Schema, Slot
from slotstream.text.calendar import iso_date
from slotstream_training.corpora.mistakes import Mistake, Names, as_mapping, as_texts
from slotstream_training.dialogues import State
from slotstream_training.evaluation.spelling import value_key

_TIME = re.compile(r"(\d\d?)(?::([0-5]\d)(?::00)?)?\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_YES_NO = (("yes", "true"), ("no", "false"))


class LabelChecker:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._values = {name: _choices(name, slot) for name, slot in schema.slots.items()}
        self.date_slots = schema.date_slots
        self.slots = Names("a slot of the schema", schema.slots)
        self.requestable = Names("in the schema's `requestable`", schema.requestable)
        self.methods = Names("in the schema's `methods`", schema.methods)

    def state(self, entry: object, added: ExtraValues, key: str) -> State:
        """Null and "" give a slot no values. `added` are the dialogue's own additions to the lists."""
        state: State = {}
        for written, labels in as_mapping(entry, key).items():
            slot = self.slots.require(written, key)
            if slot in state:
                raise Mistake(f"the slot {slot!r} appears twice", key)
            texts = as_texts(labels, key, slot)
            if isinstance(labels, str) and "|" in labels and not self._values[slot].find(labels):
                texts = as_texts(labels.split("|"))
            own = Names("", added.get(slot, ()))
            values = (own.find(text) or self._value(slot, text, key) for text in texts if text)
            state[slot] = tuple(dict.fromkeys(values))
        return state

    def _value(self, slot: str, text: str, key: str) -> str:
        kind, listed = self._schema.slots[slot].type, self._values[slot]
        if kind in ("list", "boolean"):
            return listed.require(text, key, slot)
        if kind == "number" and _NUMBER.fullmatch(text):
            return text
        if found := listed.find(text):
            return found
        if kind == "date" and not iso_date(text):
            raise Mistake(f"{text!r} is not a date; write it as YYYY-MM-DD, such as 2027-03-08", key, slot)
        if kind == "time":
            return _time(text, key, slot)
        if kind == "number":
            if text.isalpha() and (digits := value_key(slot, text)).isdecimal():
                return digits
            raise Mistake(f"{text!r} is not a number; write it in plain digits", key, slot)
        return text


def _choices(name: str, slot: Slot) -> Names:
    synonyms = {other: value for value, others in slot.synonyms.items() for other in others}
    for index, words in enumerate(_YES_NO):
        meant = (
            [slot.choices[index]]
            if slot.type == "boolean"
            else [v for v in slot.choices if v.lower() in words]
        )
        if len(meant) == 1:
            synonyms |= dict.fromkeys(words, meant[0])
    return Names(f"a value of {name!r}", (*slot.choices, DONTCARE), synonyms)


def _time(text: str, *keys: str) -> str:
    clock = _TIME.fullmatch(text)
    # A bare "7" could be morning or evening.
    if not clock or not (clock[2] or clock[3]) or int(clock[1]) > (12 if clock[3] else 24):
        raise Mistake(f"{text!r} is not a time; write it as HH:MM, such as 19:30", *keys)
    hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "p") if clock[3] else int(clock[1]) % 24
    return f"{hour:02}:{clock[2] or '00'}"
