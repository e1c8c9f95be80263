"""Splits text into normalised words. Case, accents and punctuation go; numbers and times get one spelling."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate, pairwise, repeat
from typing import NamedTuple

from slotstream.text.dates import DateFinder, Said
from slotstream.text.language import Language
from slotstream.text.quantities import Scanner, starts_quantity

# The punctuation after a word.
PAUSE, QUESTION = 1, 2
LONGEST_WORD = 48

_UNSPACED = "\u3040-\u9fff"
_SYMBOLS = (
    "\x00-/:-@\\[-`{-\xbf\u02bc\u2000-\u2bff\u3000-\u303f\ud800-\udfff\ufe00-\ufeff\U0001f000-\U0001faff"
)
# Spelt as what is left over, because `\w` leaves out the vowel signs of many scripts.
_LETTER = f"[^\\d{_SYMBOLS}{_UNSPACED}]"
_LETTER_OR_DIGIT = f"[^{_SYMBOLS}{_UNSPACED}]"
_TOKEN = re.compile(
    rf"""(
        [xX](?=\d\d?\b) | (?<=\d)[*★⭐] | [-=]> | →  # "x2", "4*"
      | {_LETTER}{_LETTER_OR_DIGIT}*+(?:['’‘`ʼ]{_LETTER}++)*+
      | \d++{_LETTER}++\d{_LETTER_OR_DIGIT}*+  # a booking code, not a number and a word
      | \d++(?:[:.]\d++|(?:,\d{{3}})++(?!\d))?
      | [&{_UNSPACED}]
    )([ ]?[,.;:!?—–…\n。、]|[ ]-(?!>)|-[ -]|)""",
    re.VERBOSE,
)
_DROPPED = dict.fromkeys([*map(ord, "'’‘`ʼ,"), *range(0x300, 0x370)])


def fold(text: str) -> str:
    return unicodedata.normalize("NFKD", text.casefold()).translate(_DROPPED)


class Tokens(NamedTuple):
    text: str
    words: list[str]
    marks: list[int]
    # Where each word starts among the text's raw tokens, and then their number. A time spans several.
    origins: Sequence[int]
    # Where raw token i starts is at 3 * i, and where it ends at 3 * i + 1.
    edges: Sequence[int]
    dates: Sequence[Said] = ()

    def offsets(self) -> list[tuple[int, int]]:
        """Where each word lies in `text`."""
        return [(self.edges[3 * first], self.edges[3 * after - 2]) for first, after in pairwise(self.origins)]

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self.edges[3 * self.origins[start]], self.edges[3 * self.origins[end] - 2]

    def quote(self, start: int, end: int) -> str:
        return self.text[slice(*self.span(start, end))]


@lru_cache(maxsize=32768)
def _normalise(raw: str, mark: str, language: Language) -> tuple[str, int, bool]:
    word = language.ampersand if raw == "&" else fold(raw) or raw
    abbreviated = mark == "." and (word == "st" or (len(word) == 1 and word.isalpha()))
    pause = QUESTION if "?" in mark else PAUSE if mark and not abbreviated else 0
    return language.spellings.get(word, word), pause, starts_quantity(word, language)


def _gaps(parts: list[str]) -> list[str]:
    return [mark + gap for mark, gap in zip(parts[2:-3:3], parts[3:-3:3], strict=True)]


def tokenise(text: str, language: Language, finder: DateFinder | None = None) -> Tokens:
    """Offsets refer to the returned `text`, which is the given one in Unicode form NFKC."""
    text = unicodedata.normalize("NFKC", text)
    # What lies before a token, the token, its punctuation, and so on.
    parts = _TOKEN.split(text)
    if len(parts) == 1:
        return Tokens(text, [], [], range(1), ())
    edges = list(accumulate(map(len, parts)))
    raw = map(_normalise, [word[:LONGEST_WORD] for word in parts[1::3]], parts[2::3], repeat(language))
    words, marks, quantities = map(list, zip(*raw, strict=True))
    dates, breaks = (finder.find(words, partial(_gaps, parts)), marks.copy()) if finder else ([], marks)
    for start, end, _, numbered in dates:
        # No number or time is read inside a date or across its edge: "March 3 10 am" is not at 3:10.
        if numbered:
            quantities[start:end] = [False] * (end - start)
            breaks[max(start - 1, 0)] = PAUSE
    if not any(quantities):
        return Tokens(text, words, marks, range(len(words) + 1), edges, dates)

    scanner, merged, origins = Scanner(words, breaks, language), [], [0]
    while (at := origins[-1]) < len(words):
        word, end = scanner.read(at) if quantities[at] else (words[at], at + 1)
        merged.append(word)
        origins.append(end)
    dates = [
        said._replace(start=bisect_right(origins, said.start) - 1, end=bisect_left(origins, said.end))
        for said in dates
    ]
    return Tokens(text, merged, [marks[end - 1] for end in origins[1:]], origins, edges, dates)
