"""From text to words and mentions: tokenises, mends typos, and finds values, numbers and times."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from typing import NamedTuple

from slotstream.schema import ExtraValues, Schema
from slotstream.text.date_slots import DateSlots
from slotstream.text.dates import DateFinder
from slotstream.text.language import language_for
from slotstream.text.lexicon import Entry, Hit, Kind, Lexicon, Mention, phrase_words
from slotstream.text.quantities import EITHER_HALF, clock_time
from slotstream.text.spelling import Speller
from slotstream.text.tokens import Tokens, tokenise
from slotstream.turn import Occasion

_SURE = 600
_NUMBER = re.compile(r"(0|[1-9][0-9]*)(\.[0-9]+)?")
_TIME = re.compile(r"([01][0-9]|2[0-3]):[0-5][0-9]|[0-9]+:[0-9]+\?")


class Match(NamedTuple):
    tokens: Tokens
    # The tokens' words, with typos mended.
    words: list[str]
    mentions: list[Mention]
    # Where slots themselves are named. These have no value, and their bits start after the last slot's.
    names: list[Mention]
    unknown_words: int


def bits(slots: Iterable[int]) -> int:
    return sum(1 << slot for slot in slots)


class Matcher:
    def __init__(
        self, schema: Schema, real_words: Set[str] | None = None, common: Iterable[str] = ()
    ) -> None:
        """A word outside `real_words` may be a typo of a value's word or a `common` one. None mends nothing."""
        self.language = language_for(schema.language)
        self.slots = {name: index for index, name in enumerate(schema.slots)}
        self._lexicon = Lexicon(_entries(schema), self.language)
        self._numbers, self._times = (bits(schema.of_type(kind)) for kind in ("number", "time"))
        self._real_words = real_words
        self._common = dict.fromkeys(common)
        # The rarer words of a corpus include its own typos, which are nothing to mend towards.
        self._speller = Speller(
            w for rank, w in enumerate(self._common) if rank < _SURE or w in (real_words or ())
        )
        self._mend = lru_cache(maxsize=8192)(self._nearest)
        self._quantity = lru_cache(maxsize=4096)(self._read_quantity)
        self._added = lru_cache(maxsize=256)(self._build_added)
        self._date_slots = DateSlots(schema)
        self.finder = DateFinder(self.language, schema.date_order, self._known) if schema.date_slots else None

    def added(self, values: ExtraValues) -> Lexicon | None:
        """The lexicon of a session's own values. Slots that this model lacks are passed over."""
        key = tuple((self.slots[slot], tuple(extra)) for slot, extra in values.items() if slot in self.slots)
        return self._added(key) if key else None

    def match(self, text: str, added: Lexicon | None = None, occasion: Occasion | None = None) -> Match:
        return self.match_tokens(tokenise(text, self.language, self.finder), added, occasion)

    def match_tokens(self, tokens: Tokens, added: Lexicon | None, occasion: Occasion | None) -> Match:
        words, unknown = self._mended(tokens.words, added)
        found = self._lexicon.find(words, tokens.marks)
        names, found = [m for m in found if not m.value], [m for m in found if m.value]
        if added and (own := added.find(words, tokens.marks)):
            # A session's own value wins over a synonym or an inflection in the same words.
            taken = {(m.start, m.end): m.slots for m in own if m.kind == Kind.EXACT}
            rest = (m._replace(slots=m.slots & ~taken.get((m.start, m.end), 0)) for m in found)
            found = own + [m for m in rest if m.slots]
        if words != tokens.words:
            found = [
                m
                if words[m.start : m.end] == tokens.words[m.start : m.end]
                else m._replace(kind=Kind.MISSPELT)
                for m in found
            ]
        if self._numbers or self._times:
            pronouns = self.language.pronouns
            found += [
                Mention(at, at + 1, *hit)
                for at, word in enumerate(words)
                if word[0].isdigit() or word in pronouns
                for hit in self._quantity(pronouns.get(word, word))
            ]
        if tokens.dates:
            dated = {at for said in tokens.dates if said.numbered for at in range(said.start, said.end)}
            found = [m for m in found if m.kind < Kind.NUMBER or m.start not in dated]
            found += self._date_slots.mentions(tokens.dates, occasion)
        return Match(tokens, words, _longest(found) if len(found) > 1 else found, names, unknown)

    def canonical(self, slot: str, text: str, added: Lexicon | None = None) -> str | None:
        """The slot's value that `text` spells, whole and with no typo."""
        index, words = self.slots[slot], phrase_words(text, self.language)
        key = "".join(words)
        if value := (added and added.value(index, key)) or self._lexicon.value(index, key):
            return value
        hits = self._quantity(key) if len(words) == 1 and not text.lstrip().startswith("-") else ()
        return next((value for value, slots, _ in hits if slots >> index & 1), None)

    def listed(self, slot: int, text: str) -> str | None:
        """The schema's spelling of a value, where `text` is that value and not just a synonym of it."""
        key = "".join(phrase_words(text, self.language))
        value = self._lexicon.value(slot, key)
        return value if value and "".join(phrase_words(value, self.language)) == key else None

    def misspells(self, word: str) -> str | None:
        """The word of a value that this one would be mended to."""
        found = self._lexicon.speller.nearest(word)
        return found[1] if found and found[0] else None

    def _build_added(self, values: tuple[tuple[int, tuple[str, ...]], ...]) -> Lexicon:
        entries = (Entry(slot, value, value) for slot, extra in values for value in extra)
        return Lexicon(
            (entry for entry in entries if not self.listed(entry.slot, entry.value)), self.language
        )

    def _mended(self, words: list[str], added: Lexicon | None) -> tuple[list[str], int]:
        real, common, listed, unknown = self._real_words, self._common, self._lexicon.words, 0
        if real is None or common.keys() >= set(words):
            return words, 0
        words = words.copy()
        for at, word in enumerate(words):
            if word in real or word in common or word in listed or word[0].isdigit():
                continue
            if added and word in added.words:
                continue
            options = [added.speller.nearest(word) if added else None, self._mend(word)]
            if best := min(filter(None, options), key=lambda option: option[0], default=None):
                words[at] = best[1]
            else:
                unknown += 1
        return words, unknown

    def _known(self, word: str) -> bool:
        return self._real_words is None or word in self._real_words or word in self._lexicon.words

    def _nearest(self, word: str) -> tuple[int, str] | None:
        options = [self._lexicon.speller.nearest(word), self._speller.nearest(word)]
        best = min(filter(None, options), key=lambda option: option[0], default=None)
        # One value's inflection is not a slip for another: "bassa" is "basso", and not "basca".
        inflected = self._values_of(word)
        return (0, word) if best and inflected and inflected.isdisjoint(self._values_of(best[1])) else best

    def _values_of(self, word: str) -> set[str]:
        return {mention.value for mention in self._lexicon.find([word], [0]) if mention.value}

    def _read_quantity(self, word: str) -> tuple[Hit, ...]:
        hits: list[Hit] = []
        if _NUMBER.fullmatch(word):
            hits.append((word, self._numbers, Kind.NUMBER))
        time = word if _TIME.fullmatch(word) else clock_time(word)
        if word.isascii() and word.isdecimal() and len(word) <= 2 and 1 <= (hour := int(word)) <= 23:
            time = f"{hour}:00{EITHER_HALF}" if hour <= 12 else f"{hour}:00"
        if time and time.endswith(EITHER_HALF):
            written, minute = time.removesuffix(EITHER_HALF).split(":")
            for hour in int(written), (int(written) + 12) % 24:
                hits.append((f"{hour:02d}:{minute}", self._times, Kind.HOUR + hour))
        elif time:
            hits.append((time, self._times, Kind.TIME))
        return tuple(hit for hit in hits if hit[1])


def _entries(schema: Schema) -> Iterator[Entry]:
    for index, (name, slot) in enumerate(schema.slots.items()):
        if slot.type in ("list", "text"):
            yield from (Entry(index, value, value) for value in slot.values)
        yield from (Entry(index, value, word) for value, words in slot.synonyms.items() for word in words)
        # "hotel-area" is called "area": which domain is meant is for the network to learn.
        yield from (Entry(len(schema.slots) + index, "", n) for n in (name.rpartition("-")[2], *slot.names))


def _longest(found: list[Mention]) -> list[Mention]:
    """Within one slot, a mention inside a longer one is dropped: "modern european", not "european"."""
    found.sort(key=lambda mention: (mention.start, -mention.end))
    kept: list[Mention] = []
    open_: list[Mention] = []
    for mention in found:
        open_ = [outer for outer in open_ if outer.end > mention.start]
        for outer in open_:
            if outer.end >= mention.end and outer.end - outer.start > mention.end - mention.start:
                mention = mention._replace(slots=mention.slots & ~outer.slots, kind=Kind.NESTED)
        if mention.slots:
            kept.append(mention)
            open_.append(mention)
    return kept
