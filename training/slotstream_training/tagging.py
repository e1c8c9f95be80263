"""Text slots in training: where the labels' values stand in the words, and what the tagger proposes."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from slotstream.inference.features import Featuriser, Prepared, Utterance
from slotstream.inference.packing import Layout
from slotstream.inference.spans import LEAST_SCORE, LONGEST_SPAN, add_spans, with_spans
from slotstream.schema import DONTCARE
from slotstream.text.tokens import tokenise
from slotstream.text.vectors import Floats
from slotstream_training.dialogues import Dialogue

# A value's words -> the text slots, by their place among such slots, that hold it at some point of a dialogue.
Phrases = dict[tuple[str, ...], set[int]]


class Tagging:
    def __init__(self, featuriser: Featuriser, text_slots: list[int]) -> None:
        self._featuriser, self._text_slots = featuriser, text_slots

    def phrases(self, dialogue: Dialogue) -> Phrases:
        found: Phrases = {}
        for place, slot in enumerate(self._text_slots):
            name = self._featuriser.slots[slot]
            values = {value for turn in dialogue.turns for value in turn.state.get(name, ())} - {DONTCARE}
            for value in sorted(values):
                found.setdefault(tuple(tokenise(value, self._featuriser.matcher.language).words), set()).add(
                    place
                )
        return {words: places for words, places in found.items() if 0 < len(words) <= LONGEST_SPAN}

    def propose(
        self,
        turns: Sequence[Prepared],
        phrases: Sequence[Phrases],
        layout: Layout,
        tags: Floats,
        rng: random.Random,
        help_rate: float,
    ) -> tuple[list[Prepared], NDArray[np.int64]]:
        """The turns with the tagger's spans as mentions, and the right spans in the form of `tagging_loss`.

        A right span that the tagger missed is put in at `help_rate`, so that the tracker can learn meanwhile.
        """
        proposed = with_spans(turns, layout.places, tags, self._text_slots)
        places, right = iter(layout.places), []
        for turn, wanted in zip(proposed, phrases, strict=True):
            for number, utterance in enumerate(turn.utterances):
                lane, step = next(places)
                missed: dict[tuple[int, int], dict[int, float]] = {}
                for start, end, place in _occurrences(utterance, wanted):
                    right.append((end - start - 1, step + 1 + start, lane, place))
                    if rng.random() < help_rate:
                        missed.setdefault((start, end), {})[self._text_slots[place]] = LEAST_SCORE
                turn.utterances[number] = add_spans(utterance, missed)
        return proposed, np.array(right, np.int64).reshape(-1, 4)


def _occurrences(utterance: Utterance, phrases: Phrases) -> Iterator[tuple[int, int, int]]:
    words = utterance.match.tokens.words
    for phrase, places in phrases.items():
        for start, word in enumerate(words):
            if word == phrase[0] and tuple(words[start : start + len(phrase)]) == phrase:
                yield from ((start, start + len(phrase), place) for place in sorted(places))
