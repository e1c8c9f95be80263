"""Turns the tagger's scores into mentions for the slots that take free text."""

from collections.abc import Mapping, Sequence

import numpy as np

from slotstream.inference.features import Prepared, Utterance
from slotstream.text.lexicon import Kind, Mention
from slotstream.text.vectors import Floats

LONGEST_SPAN = 12
LONGEST_TEXT = 200
# The tagger only proposes: the tracker, which also sees the dialogue, chooses. So doubtful spans pass too.
LEAST_SCORE = -4.0
MOST_SPANS = 4
_SURENESS = (-2.0, 0.0, 2.0)

# (start, end) -> slot -> the span's score, a logit.
Spans = Mapping[tuple[int, int], Mapping[int, float]]


def with_spans(
    turns: Sequence[Prepared], places: Sequence[tuple[int, int]], tags: Floats, text_slots: Sequence[int]
) -> list[Prepared]:
    """`tags` [steps, lanes, 3 * text slots] scores each row as the first, an inner and the last word of a value.

    A span's score is its first word's, plus its last word's, plus the inner scores of all its words.
    """
    steps, tags = len(tags), tags.reshape(*tags.shape[:2], -1, 3)
    scores = np.full((LONGEST_SPAN, *tags.shape[:3]), -np.inf, np.float32)
    running = tags[..., 0].copy()
    for extra in range(min(LONGEST_SPAN, steps)):
        running = running[: steps - extra] + tags[extra:, ..., 1]
        scores[extra, : steps - extra] = running + tags[extra:, ..., 2]

    def extended(utterance: Utterance, lane: int, step: int) -> Utterance:
        words = len(utterance.match.words)
        own = scores[:, step + 1 : step + 1 + words, lane]
        found = np.nonzero(own > LEAST_SCORE)
        spans: dict[tuple[int, int], dict[int, float]] = {}
        taken = [0] * len(text_slots)
        candidates = zip(own[found].tolist(), *(axis.tolist() for axis in found), strict=True)
        for score, extra, start, slot in sorted(candidates, reverse=True):
            if start + extra < words and taken[slot] < MOST_SPANS:
                taken[slot] += 1
                spans.setdefault((start, start + extra + 1), {})[text_slots[slot]] = score
        return add_spans(utterance, spans)

    place = iter(places)
    return [Prepared([extended(utterance, *next(place)) for utterance in turn.utterances]) for turn in turns]


def add_spans(utterance: Utterance, spans: Spans) -> Utterance:
    """Words that already match a slot's listed value keep that spelling. The likeliest span comes last."""
    if not spans:
        return utterance
    match = utterance.match
    offsets, mentions = match.tokens.offsets(), []
    for (start, end), scores in sorted(spans.items(), key=lambda span: max(span[1].values())):
        slots = sum(1 << slot for slot in scores)
        for listed in match.mentions:
            if (listed.start, listed.end) == (start, end):
                slots &= ~listed.slots
        value = " ".join(match.tokens.text[offsets[start][0] : offsets[end - 1][1]].split())
        if slots and len(value) <= LONGEST_TEXT:
            sureness = sum(max(scores.values()) > bound for bound in _SURENESS)
            mentions.append(Mention(start, end, value, slots, Kind.SPAN + sureness))
    return utterance._replace(match=match._replace(mentions=match.mentions + mentions))
