"""Lays a batch of turns out as the graphs' inputs.

Utterances lie end to end in a few rows of equal length, each behind a gap that restarts the LSTMs. So no
time goes on padding, and no graph needs sequence lengths.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slotstream.inference.features import Featuriser, Prepared, Utterance
from slotstream.text.lexicon import Mention
from slotstream.text.vectors import Floats

Arrays = dict[str, NDArray[Any]]
# The score of something that is not there.
ABSENT = -1e4


class Packed(NamedTuple):
    # B turns, U utterances a turn, L words an utterance, M mentions a turn, S slots:
    #   rows [steps, lanes, width]; the other arrays index them as step * lanes + lane
    #   words [B, U, L], doubts [B, U - 1]
    #   spans [B, M, 2], kinds [B, M], mention_doubts [B, M, 1], eligible [B, S, M]
    arrays: Arrays
    # The lane and first step of every utterance.
    places: list[tuple[int, int]]
    mentions: list[list[tuple[Mention, Utterance]]]

    def lay_out(self, pieces: Sequence[Floats]) -> Floats:
        """Arrays with a row for each of the utterances' rows, placed as those are."""
        return _lay_out(self.arrays["rows"].shape[:2], self.places, pieces, np.zeros_like(pieces[0][0]))


def _lay_out(
    shape: tuple[int, ...], places: list[tuple[int, int]], pieces: Sequence[Floats], filler: Floats
) -> Floats:
    laid = np.empty((*shape, len(filler)), np.float32)
    laid[:] = filler
    for (lane, step), piece in zip(places, pieces, strict=True):
        laid[step : step + len(piece), lane] = piece
    return laid


def _place(lengths: list[int], steps: int) -> tuple[list[tuple[int, int]], int]:
    """Opens each lane with the longest utterance left, and fills it with the longest that still fit."""
    waiting: dict[int, list[int]] = {}
    for index, length in enumerate(lengths):
        waiting.setdefault(length, []).append(index)
    places, lane = [(0, 0)] * len(lengths), 0
    while waiting:
        step = 0
        for length in sorted(waiting, reverse=True):
            indexes = waiting[length]
            while indexes and step + length <= steps:
                places[indexes.pop()] = lane, step
                step += length
            if not indexes:
                del waiting[length]
        lane += 1
    return places, lane


def bucket(size: int) -> int:
    """The next of 1, 2, 3, 4, 6, 8, 12, ..."""
    grain = 1 << max(size.bit_length() - 2, 0)
    return -(-size // grain) * grain


def pack(turns: Sequence[Prepared], featuriser: Featuriser, rounded: Callable[[int], int] = int) -> Packed:
    """`rounded` may raise each size, so that shapes repeat."""
    pieces = [utterance.rows for turn in turns for utterance in turn.utterances]
    lengths = [len(piece) for piece in pieces]
    steps = rounded(max(lengths))
    places, lanes = _place(lengths, steps)
    mentions = [[(m, u) for u in turn.utterances for m in u.match.mentions] for turn in turns]
    count, slots, lanes = len(turns), len(featuriser.slots), rounded(lanes)
    widest, most = rounded(max(len(turn.utterances) for turn in turns)), rounded(max(1, *map(len, mentions)))

    extents: list[int] = []
    found: list[int] = []
    doubts, mention_doubts, eligible = [], [], []
    next_place = iter(places).__next__
    for number, turn in enumerate(turns):
        column = 0
        for match, rows, doubt in turn.utterances:
            lane, step = next_place()
            first = (step + 1) * lanes + lane
            extents += first, len(rows) - 1
            doubts.append(doubt)
            for start, end, _, bits, kind in match.mentions:
                found += first + start * lanes, first + (end - 1) * lanes, kind
                mention_doubts.append(doubt)
                eligible += [(number * slots + slot) * most + column for slot in featuriser.slots_in(bits)]
                column += 1
        extents += [0, 0] * (widest - len(turn.utterances))
        doubts += [ABSENT] * (widest - len(turn.utterances))
        found += [0, 0, 0] * (most - column)
        mention_doubts += [0.0] * (most - column)

    extent = np.array(extents, np.int64).reshape(count, widest, 2)
    mention = np.array(found, np.int64).reshape(count, most, 3)
    offsets = np.arange(max(steps - 1, 1))
    arrays: Arrays = {
        "rows": _lay_out((steps, lanes), places, pieces, featuriser.gap),
        # Padding points at row 0, which is always a gap.
        "words": (extent[..., :1] + offsets * lanes) * (offsets < extent[..., 1:]),
        "doubts": np.array(doubts, np.float32).reshape(count, widest)[:, 1:].copy(),
        "spans": mention[..., :2].copy(),
        "kinds": mention[..., 2].copy(),
        "mention_doubts": np.array(mention_doubts, np.float32).reshape(count, most, 1),
        "eligible": np.zeros((count, slots, most), np.float32),
    }
    arrays["eligible"].put(eligible, 1)
    return Packed(arrays, places, mentions)
