"""Finds where an utterance mentions a listed value or one of its synonyms."""

from bisect import bisect_right
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from slotstream.text.language import Language
from slotstream.text.spelling import Speller
from slotstream.text.tokens import tokenise

_SHORTEST_STEM = 4
# Or "la" would mention a zone called A.
_SHORTEST_ELIDED = 3


class Kind(IntEnum):
    """How a mention was found. Trained models embed these numbers, so they never change."""

    EXACT = 0
    SYNONYM = 1
    INFLECTED = 2
    MISSPELT = 3
    # Inside a longer mention for another slot, as "north" is in "north african".
    NESTED = 4
    NUMBER = 5
    TIME = 6
    # A time in either half of the day has two mentions: this, plus the hour of the day that it is read as.
    HOUR = 7
    # Words that the tagger takes for a text slot's value: this, plus how sure it is, from 0 to 3.
    SPAN = 31
    DATE = 35
    # A date read as the end of a range that the date before it starts, where that makes a difference.
    DATE_FOLLOWING = 36


# With room for a few more, so that adding one changes no layer's size.
KINDS = 40


class Mention(NamedTuple):
    start: int
    end: int
    value: str
    # Bit i is set if the schema's slot i can take the value.
    slots: int
    kind: int


class Entry(NamedTuple):
    slot: int
    value: str
    phrase: str


# A value, the slots that can take it, and its kind.
Hit = tuple[str, int, int]


def phrase_words(phrase: str, language: Language) -> list[str]:
    words = [language.pronouns.get(word, word) for word in tokenise(phrase, language).words]
    return words[1:] if len(words) > 1 and words[0] in language.articles else words


class Lexicon:
    """Phrases are keyed without their spaces, so "guest house" and "guesthouse" are one."""

    def __init__(self, entries: Iterable[Entry], language: Language) -> None:
        self._language = language
        self._hits: dict[str, tuple[Hit, ...]] = {}
        words: dict[str, None] = {}
        # A value's own spelling comes first, and so wins over another value's synonym.
        for slot, value, phrase in sorted(entries, key=lambda entry: entry.phrase != entry.value):
            parts = phrase_words(phrase, language)
            key = "".join(parts)
            if key and self.value(slot, key) is None:
                words.update(dict.fromkeys([*parts, key] if len(parts) == 2 else parts))
                self._add(key, value, 1 << slot, Kind.EXACT if phrase == value else Kind.SYNONYM)
        self.words = words.keys()
        self.speller = Speller(words)
        self._keys = sorted(self._hits)
        self._probe = lru_cache(maxsize=min(16384, 256 + 64 * len(self._keys)))(self._look_up)

    def value(self, slot: int, key: str) -> str | None:
        return next((value for value, slots, _ in self._hits.get(key, ()) if slots >> slot & 1), None)

    def find(self, words: list[str], marks: list[int]) -> list[Mention]:
        """Every match, overlapping ones too. None runs across punctuation unless it has begun with two words."""
        mentions, probe, pronouns = [], self._probe, self._language.pronouns
        if not pronouns.keys().isdisjoint(words):
            words = [pronouns.get(word, word) for word in words]
        for start in compress(count(), map(probe, words)):
            key, end = words[start], start + 1
            while found := probe(key):
                hits, may_grow = found
                mentions += [Mention(start, end, *hit) for hit in hits]
                if not may_grow or end == len(words) or (marks[start] and end == start + 1):
                    break
                key += words[end]
                end += 1
        return mentions

    def _add(self, key: str, value: str, slots: int, kind: int) -> None:
        hits = self._hits.get(key, ())
        for other, other_slots, other_kind in hits:
            if other == value:
                slots, kind = slots | other_slots, min(kind, other_kind)
        self._hits[key] = (*(hit for hit in hits if hit[0] != value), (value, slots, kind))

    def _look_up(self, key: str) -> tuple[tuple[Hit, ...], bool] | None:
        hits = self._hits.get(key, ())
        if not hits:
            stems = (key.removesuffix(suffix) for suffix in self._language.suffixes if key.endswith(suffix))
            forms = (stem + ending for stem in stems for ending in self._language.endings)
            form = next((form for form in forms if len(form) >= _SHORTEST_STEM and form in self._hits), "")
            bare = (key.removeprefix(elision) for elision in self._language.elisions)
            form = form or next(
                (word for word in bare if len(word) >= _SHORTEST_ELIDED and word in self._hits), ""
            )
            hits = tuple((value, slots, Kind.INFLECTED) for value, slots, _ in self._hits.get(form, ()))
        after = bisect_right(self._keys, key)
        may_grow = after < len(self._keys) and self._keys[after].startswith(key)
        return (hits, may_grow) if hits or may_grow else None
