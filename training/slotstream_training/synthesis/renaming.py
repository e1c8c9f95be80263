"""Gives a real dialogue's text slots other values, so that a few dialogues teach where any value stands."""

import re
from collections.abc import Callable
from random import Random

from slotstream.schema import DONTCARE, Schema
from slotstream.text.language import language_for
from slotstream_training.dialogues import Dialogue
from slotstream_training.synthesis.swapping import rewritten

# Draws a value for the named slot.
Draw = Callable[[str, Random], str]

_SHARE_RENAMED = 0.85
# Capitalised words inside a sentence.
_NAME = r"(?-i:(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*)"


class Renamer:
    def __init__(self, schema: Schema, draw: Draw) -> None:
        self._draw = draw
        self._slots = [name for name, slot in schema.slots.items() if slot.type == "text"]
        listed = (slot for slot in schema.slots.values() if slot.type != "text")
        phrases = (
            text for slot in listed for texts in (slot.values, *slot.synonyms.values()) for text in texts
        )
        self._reserved = {word for text in phrases for word in text.lower().split()}
        self._reserved |= language_for(schema.language).calendar.keys() - {
            "the",
            "a",
            "of",
            "and",
            "in",
            "on",
        }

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
        named = [slot for value, slot in labels.items() if value.istitle()]

        def replacement(found: re.Match[str]) -> str:
            key = found[0].lower()
            if key not in new:
                stays = not named or not self._reserved.isdisjoint(key.split()) or key in fixed
                stays = stays or any(
                    word in value.lower().split() for value in labels for word in key.split()
                )
                new[key] = found[0] if stays else self._draw(rng.choice(named), rng)
            return new[key]

        swaps = {value: new[value.lower()] for value in labels}
        return rewritten(dialogue, lambda text: pattern.sub(replacement, text), swaps)
