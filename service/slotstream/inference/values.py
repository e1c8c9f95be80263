"""Checks the values that come from a backend or an operator, and not from a user's words."""

import re
from collections.abc import Mapping, Sequence

from rapidfuzz.process import extractOne

from slotstream.errors import InvalidInput, UnknownSlot, UnknownValue
from slotstream.inference.spans import LONGEST_TEXT
from slotstream.schema import DONTCARE, ExtraValues, Schema, Slot
from slotstream.text.calendar import iso_date
from slotstream.text.language import language_for
from slotstream.text.lexicon import phrase_words
from slotstream.text.matcher import Matcher
from slotstream.text.tokens import fold

# Slot -> value -> its synonyms.
AddedValues = Mapping[str, Mapping[str, Sequence[str]]]

_FORMS = {
    "number": "a number in digits",
    "time": "a time as HH:MM",
    "date": "a real date as YYYY-MM-DD",
    "text": f"1 to {LONGEST_TEXT} characters",
}
_CLOCK = re.compile(r"[0-9]:[0-9]{2}")


def _slot(schema: Schema, name: str) -> Slot:
    if name not in schema.slots:
        raise UnknownSlot(f"the model has no slot {name[:80]!r}; its slots are {', '.join(schema.slots)}")
    return schema.slots[name]


def check_values(schema: Schema, values: ExtraValues) -> None:
    language = language_for(schema.language)
    for name, extra in values.items():
        if (kind := _slot(schema, name).type) not in ("list", "text") and extra:
            raise InvalidInput(f"{name!r} is a {kind} slot, and only list and text slots take new values")
        for value in extra:
            if "".join(phrase_words(value, language)) in ("", DONTCARE):
                raise InvalidInput(
                    f"{value[:80]!r} cannot be a value of {name!r}: it is reserved or has no words"
                )


def extend(schema: Schema, added: AddedValues) -> Schema:
    """A value that the slot has already, however it is spelt, only gains the synonyms."""
    slots, matcher = dict(schema.slots), Matcher(schema)
    for name, entries in added.items():
        slot = _slot(schema, name)
        values, synonyms = list(slot.values), dict(slot.synonyms)
        for text, words in entries.items():
            value = text if text in slot.choices else matcher.listed(matcher.slots[name], text)
            if value is None:
                check_values(schema, {name: [text]})
                values.append(value := text)
            synonyms[value] = (*synonyms.get(value, ()), *words)
        slots[name] = slot.model_copy(update={"values": tuple(values), "synonyms": synonyms})
    return schema.model_copy(update={"slots": slots})


def checked_value(schema: Schema, matcher: Matcher, name: str, text: str | None, values: ExtraValues) -> str:
    """The slot's own spelling of a value that a backend sets."""
    slot, text = _slot(schema, name), (text or "").strip()
    if fold(text) == DONTCARE:
        return DONTCARE
    if slot.type == "boolean":
        value = next((choice for choice in slot.choices if fold(choice) == fold(text)), None)
    elif slot.type == "date":
        value = text if iso_date(text) else None
    elif slot.type == "time":
        # A backend's times are on the 24-hour clock, and a bare number is no time.
        value = (
            None
            if text.isdigit()
            else matcher.canonical(name, f"0{text}" if _CLOCK.fullmatch(text) else text)
        )
    else:
        value = matcher.canonical(name, text, matcher.added(values))
    if value or (slot.type == "text" and 0 < len(text) <= LONGEST_TEXT):
        return value or text
    if slot.type != "list":
        mend = f"send {_FORMS.get(slot.type) or ' or '.join(slot.choices)}"
    elif near := extractOne(text[:80], [*slot.values, *values.get(name, ())], score_cutoff=80):
        mend = f"send {near[0]!r}, or add it under `values`"
    else:
        mend = "add it under `values`"
    raise UnknownValue(f"{text[:80]!r} is not a value of {name!r}; {mend}")
