"""Mends typos against a list of words."""

from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

# The shortest words that may hold one slip, a slip in the first letter, and two slips.
_ONE_SLIP, _FIRST_LETTER, _TWO_SLIPS = 4, 6, 9


class Speller:
    def __init__(self, words: Iterable[str]) -> None:
        # One slip leaves the first or the last letter alone, so a long list is never searched whole.
        self._by_first: dict[tuple[str, int], list[str]] = defaultdict(list)
        self._by_last: dict[tuple[str, int], list[str]] = defaultdict(list)
        for word in words:
            if len(word) >= _ONE_SLIP and word.isalpha():
                self._by_first[word[0], len(word)].append(word)
                self._by_last[word[-1], len(word)].append(word)

    def nearest(self, word: str) -> tuple[int, str] | None:
        """The number of slips and the word that was meant, if any is close enough."""
        size = len(word)
        if size < _ONE_SLIP or not word.isalpha():
            return None
        slips = 2 if size >= _TWO_SLIPS else 1
        searches = [(self._by_first, word[0], slips)]
        if size >= _FIRST_LETTER:
            searches.append((self._by_last, word[-1], 1))
        found = []
        for index, letter, most in searches:
            near = [
                w for length in range(size - most, size + most + 1) for w in index.get((letter, length), ())
            ]
            if match := extractOne(word, near, scorer=OSA.distance, score_cutoff=most):
                found.append((int(match[1]), match[0]))
        return min(found, key=lambda match: match[0], default=None)
