"""Turns the grammar's tidy sentences into what people type and recognisers hear."""

import re
from collections.abc import Set
from random import Random
from typing import NamedTuple

from slotstream_training.synthesis.grammar import Subject
from slotstream_training.synthesis.phrasebook import Phrasebook
from slotstream_training.synthesis.scene import GLUE

# Empty optional parts leave runs of punctuation behind, of which the last mark is kept.
_MARKS = re.compile(r" [ ,.]*([,.?!])|[,.][ ,.]*([,?!])|, *(\.)|([?!])[ ,.]*[,.]")
# Full stops and colons inside times and numbers stay.
_PUNCTUATION = re.compile(r"[,;!?…—]|[.:](?!\d)| - ")
_SENTENCE = re.compile(r"(?:^|[.?!] )[^\W\d]")
_WORD = re.compile(r"[^\W\d_]{3,}")
_SHORTEST_MISSPELT_VALUE = 5


class Habits(NamedTuple):
    """One user's chances, per turn, of each kind of noise."""

    typos: float
    fillers: float
    unpunctuated: float
    shorthand: float

    @classmethod
    def draw(cls, rng: Random) -> "Habits":
        return cls(*(0.7 if rng.random() < share else 0.02 for share in (0.14, 0.14, 0.4, 0.15)))


class Noise:
    def __init__(self, book: Phrasebook) -> None:
        language = book.language
        self._rewrites = [(re.compile(pattern), text) for pattern, text in language.rewrites]
        self._shorthand = [(re.compile(pattern), text) for pattern, text in language.shorthand]
        self._values = book.value_words
        self._numbers = frozenset(language.numbers)
        self._neighbours = {
            key: row[max(i - 1, 0) : i] + row[i + 1 : i + 2]
            for row in language.keyboard
            for i, key in enumerate(row)
        }
        self._speaker = Subject(book.grammar.rules(()), {}, {})

    def tidy(self, text: str) -> str:
        text = _MARKS.sub(lambda match: match[match.lastindex or 0], " ".join(text.split())).strip(" ,")
        for pattern, replacement in self._rewrites:
            text = pattern.sub(replacement, text)
        return text.removeprefix(". ")

    def bot(self, text: str) -> str:
        return _capitalise(self.tidy(text).replace(GLUE, " "))

    def user(self, text: str, habits: Habits, rng: Random, verbatim: Set[str]) -> str:
        random = rng.random
        text = self.tidy(text)
        if not text:
            return text
        if random() < habits.shorthand:
            for pattern, replacement in self._shorthand:
                if random() < 0.6:
                    text = pattern.sub(replacement, text)
        if random() < habits.fillers:
            text = self._hesitate(text, rng)
        text = text.replace(GLUE, " ")
        if random() < habits.typos:
            text = self._misspell(text, rng, verbatim)
        if random() < habits.unpunctuated:
            text = " ".join(_PUNCTUATION.sub(" ", text).split())
        elif text[-1].isalnum():
            text += self._speaker.say("ending", random).rstrip()
        case = random()
        if case < 0.55:
            return _capitalise(text)
        return text.lower() if case < 0.94 else text.upper() if case < 0.98 else text.title()

    def _hesitate(self, text: str, rng: Random) -> str:
        words = text.split()
        for _ in range(rng.randint(1, 1 + len(words) // 5)):
            at = rng.randrange(len(words))
            stutter = words[at].isalpha() and words[at] not in self._numbers and rng.random() < 0.25
            words.insert(at, words[at] if stutter else self._speaker.say("filler", rng.random))
        return " ".join(words)

    def _misspell(self, text: str, rng: Random, verbatim: Set[str]) -> str:
        # One edit turns a number or a short value ("east") into another word, or into nothing readable.
        words = [
            match
            for match in _WORD.finditer(text)
            if match[0] not in self._numbers and match[0] not in verbatim
            if len(match[0]) >= _SHORTEST_MISSPELT_VALUE or match[0].lower() not in self._values
        ]
        if not words:
            return text
        weights = [len(match[0]) * (4 if match[0].lower() in self._values else 1) for match in words]
        chosen = set(rng.choices(range(len(words)), weights, k=rng.randint(1, 1 + len(words) // 4)))
        for match in (words[i] for i in sorted(chosen, reverse=True)):
            if (typo := self._edit(match[0], rng)).lower() not in self._values:
                text = text[: match.start()] + typo + text[match.end() :]
        return text

    def _edit(self, word: str, rng: Random) -> str:
        at = rng.randrange(1, len(word))
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        near = rng.choice(self._neighbours.get(letter, letter))
        swapped = tail[:1] + letter + tail[1:]
        return head + rng.choice(
            (tail, tail, swapped, swapped, letter * 2 + tail, near + tail, letter + near + tail)
        )


def _capitalise(text: str) -> str:
    return _SENTENCE.sub(lambda match: match[0].upper(), text)
