"""When two spellings are one value. Different values are never merged, nor dontcare with unset."""

import re
from collections.abc import Mapping
from functools import lru_cache

from slotstream.schema import DONTCARE
from slotstream_training.dialogues import State

_COUNTS = (
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
)
# American spellings, and the misspellings that the corpora's own databases hold.
_SAME_WORD = {word: str(count) for count, word in enumerate(_COUNTS)} | {
    "archaelogy": "archaeology",
    "center": "centre",
    "mutliple": "multiple",
    "portugese": "portuguese",
    "saint": "st",
    "shaddia": "shaddai",
    "theater": "theatre",
}
_NO_PREFERENCE = frozenset({"donotcare", "esistegal", "nonimporta"})
_FREE_MEANS_YES = frozenset({"hotel-internet", "hotel-parking"})
_CLOCK = re.compile(r"\b(?P<hour>\d\d?):(?P<minute>\d{2})\b")
# A leading minus sign and a decimal point carry meaning; other punctuation does not.
_WORD = re.compile(r"\A-\d+(?:\.\d+)?|\d+\.\d+|[^\W_]+")


@lru_cache(maxsize=1 << 16)
def value_key(slot: str, value: str) -> str:
    """Equal for all spellings of a value; empty for unset."""
    text = value.lower().replace("&", " and ").replace("b and b", "bed and breakfast")
    text = _CLOCK.sub(lambda clock: f"{int(clock['hour']) % 24:02}{clock['minute']}", text)
    words = _WORD.findall(text.replace("'", "").replace("’", ""))
    if words and words[0] == "the":
        del words[0]
    key = "".join(_SAME_WORD.get(word, word) for word in words)
    if key in _NO_PREFERENCE:
        return DONTCARE
    return "yes" if key == "free" and slot in _FREE_MEANS_YES else key


def same_value(slot: str, a: str, b: str) -> bool:
    return value_key(slot, a) == value_key(slot, b)


def is_right(slot: str, value: str, gold: State) -> bool:
    """Whether `gold` accepts this value, where "" is unset."""
    return any(same_value(slot, value, right) for right in gold.get(slot) or ("",))


def agrees(state: Mapping[str, str], gold: State) -> bool:
    return all(is_right(slot, state.get(slot, ""), gold) for slot in {*state, *gold})
