"""Spells a corpus' labels as its schema does."""

import re
from collections.abc import Iterable, Mapping

from rapidfuzz import fuzz, process

from slotstream.schema import DONTCARE, Schema
from slotstream_training.dialogues import State
from slotstream_training.evaluation.spelling import value_key

_CLOCK = re.compile(r"(\d\d?):?(\d\d)")
_LOOSE_CLOCK = re.compile(r"(?<![\d:])(\d\d?)(?:[:. ]?([0-5]\d))?(?![\d:])\s*([ap](?=\.?m))?")


class Speller:
    """Respelling never changes a score. With `mend`, for training data, evident typos are corrected too."""

    def __init__(self, schema: Schema, mend: bool = False) -> None:
        self._schema = schema
        self._mend = mend
        self._values = {
            name: {value_key(name, value): value for value in (*reversed(slot.choices), DONTCARE)}
            for name, slot in schema.slots.items()
        }
        self._synonyms = {
            name: {
                value_key(name, other): value for value, others in slot.synonyms.items() for other in others
            }
            for name, slot in schema.slots.items()
        }
        self._done: dict[tuple[str, str], str] = {}

    def state(self, labels: Mapping[str, Iterable[str]]) -> State:
        spelt = {slot: [self.value(slot, value) for value in values] for slot, values in labels.items()}
        return {slot: tuple(dict.fromkeys(values)) for slot, values in spelt.items() if any(values)}

    def value(self, slot: str, label: str) -> str:
        if (slot, label) not in self._done:
            self._done[slot, label] = self._respell(slot, label.strip())
        return self._done[slot, label]

    def _respell(self, slot: str, label: str) -> str:
        key = value_key(slot, label)
        if not key or slot not in self._values:
            return label if key else ""
        if key in self._values[slot]:
            return self._values[slot][key]
        if self._schema.slots[slot].type == "time":
            return self._time(slot, label)
        return (self._mend and self._nearest(slot, key)) or label

    def _time(self, slot: str, label: str) -> str:
        if clock := _CLOCK.fullmatch(label):
            time = f"{int(clock[1]) % 24:02}:{clock[2]}"
            if self._mend or value_key(slot, time) == value_key(slot, label):
                return time
        if self._mend and "minute" not in label and (clock := _LOOSE_CLOCK.search(label.lower())):
            hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1]) % 24
            return f"{hour:02}:{clock[2] or '00'}"
        return label

    def _nearest(self, slot: str, key: str) -> str | None:
        if key.replace("not", "nt") in (DONTCARE, "doesntcare", "any"):
            return DONTCARE
        known = self._synonyms[slot] | self._values[slot]
        if close := process.extractOne(key, known.keys(), scorer=fuzz.ratio, score_cutoff=86):
            return known[close[0]]
        # A name cut short: "kirkwood", "alimentum".
        longer = {value for other, value in self._values[slot].items() if key in other}
        return longer.pop() if len(longer) == 1 and len(key) >= 5 else None
