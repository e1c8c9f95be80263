"""Gives a real dialogue's text slots other values, so that a few dialogues teach where any value stands."""

import re
from random import Random

from slotstream.schema import DONTCARE, Schema
from slotstream.text.language import language_for
from slotstream_training.dialogues import Dialogue
from slotstream_training.synthesis.swapping import rewritten
from slotstream_training.synthesis.synthesiser import Synthesiser

_SHARE_RENAMED = 0.85
_MONTH_OR_WEEKDAY = ("M", "W")
# Capitalised words inside a sentence.
_NAME = r"(?-i:(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*)"


class Renamer:
    def __init__(self, schema: Schema, synthesiser: Synthesiser | None) -> None:
        """Without a synthesiser, the values are drawn from those that the schema knows."""
        self._schema, self._synthesiser = schema, synthesiser
        self._slots = [name for name, slot in schema.slots.items() if slot.type == "text"]
        listed = (slot for slot in schema.slots.values() if slot.type != "text")
        phrases = (
            text for slot in listed for texts in (slot.values, *slot.synonyms.values()) for text in texts
        )
        self._reserved = {word for text in phrases for word in text.lower().split()}
        calendar = language_for(schema.language).calendar
        self._reserved |= {word for word, (part, _) in calendar.items() if part in _MONTH_OR_WEEKDAY}

    def rename(self, dialogue: Dialogue, rng: Random) -> Dialogue:
        """Names that no label holds change too, or being made up would give the labelled ones away."""
        labels = {
            value: slot
            for turn in dialogue.turns
            for slot in self._slots
            for value in turn.state.get(slot, ())
        }
        labels.pop(DONTCARE, None)
        if not labels:
            return dialogue
        # Another slot's label has to go on matching the words.
        fixed = {
            value.lower()
            for turn in dialogue.turns
            for slot, values in turn.state.items()
            if slot not in self._slots
            for value in values
        }
        new: dict[str, str] = {}
        for value, slot in labels.items():
            if value.lower() not in new:
                kept = value.lower() in fixed or rng.random() > _SHARE_RENAMED
                new[value.lower()] = value if kept else self._draw(slot, rng)
        known = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        pattern = re.compile(rf"(?<!\w)(?:{known}|{_NAME})(?![\w:])", re.IGNORECASE)
        named = [slot for value, slot in labels.items() if value.istitle() and self._synthesiser]
        labelled = {word for value in labels for word in value.lower().split()}

        def replacement(found: re.Match[str]) -> str:
            key = found[0].lower()
            if key not in new:
                stays = (
                    not named
                    or key in fixed
                    or any(w in labelled or w in self._reserved for w in key.split())
                )
                new[key] = found[0] if stays else self._draw(rng.choice(named), rng)
            return new[key]

        swaps = {value: new[value.lower()] for value in labels}
        return rewritten(dialogue, lambda text: pattern.sub(replacement, text), swaps)

    def _draw(self, slot: str, rng: Random) -> str:
        if self._synthesiser:
            return self._synthesiser.any_text(slot, rng)
        return rng.choice(self._schema.slots[slot].values)
