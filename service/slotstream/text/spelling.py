"""Mends typos against a list of words."""

from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

# The shortest words that may hold one slip, a slip in the first letter, and two slips.
_ONE_SLIP, _FIRST_LETTER, _TWO_SLIPS = 4, 6, 9
# Among more words than this, up to four letters at one end of a long word must be right, and not just one.
_MANY_WORDS = 5000


class Speller:
    def __init__(self, words: Iterable[str]) -> None:
        words = [word for word in words if len(word) >= _ONE_SLIP and word.isalpha()]
        self._most_kept = 4 if len(words) > _MANY_WORDS else 1
        # One slip leaves a word's start or its end alone, so a long list is never searched whole.
        self._by_start: dict[tuple[str, int], list[str]] = defaultdict(list)
        self._by_end: dict[tuple[str, int], list[str]] = defaultdict(list)
        for word in words:
            kept = self._kept(len(word))
            self._by_start[word[:kept], len(word)].append(word)
            self._by_end[word[-kept:], len(word)].append(word)

    def nearest(self, word: str) -> tuple[int, str] | None:
        """The number of slips and the word that was meant, if any is close enough."""
        size = len(word)
        if size < _ONE_SLIP or not word.isalpha():
            return None
        slips = 2 if size >= _TWO_SLIPS else 1
        searches = [(self._by_start, slips)]
        if size >= _FIRST_LETTER:
            searches.append((self._by_end, 1))
        found = []
        for index, most in searches:
            near: list[str] = []
            for length in range(size - most, size + most + 1):
                kept = self._kept(length)
                near += index.get((word[:kept] if index is self._by_start else word[-kept:], length), ())
            if match := extractOne(word, near, scorer=OSA.distance, score_cutoff=most):
                found.append((int(match[1]), match[0]))
        return min(found, key=lambda match: match[0], default=None)

    def _kept(self, length: int) -> int:
        """A letter is left between the two ends, since swapping two letters is one slip."""
        return 1 if length <= _FIRST_LETTER else min(self._most_kept, (length - 1) // 2)
