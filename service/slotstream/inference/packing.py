"""Lays a batch of turns out as the graphs' inputs.

Utterances lie end to end in a few rows of equal length, each behind a gap that restarts the LSTMs. So no
time goes on padding, and no graph needs sequence lengths.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slotstream.inference.features import GAP, Featuriser, Prepared, Utterance
from slotstream.text.lexicon import Mention
from slotstream.text.vectors import Floats

Arrays = dict[str, NDArray[Any]]
# The score of something that is not there.
ABSENT = -1e4
# May raise a size, so that shapes repeat.
Rounding = Callable[[int], int]


class Layout(NamedTuple):
    # [steps, lanes, width], and the lane and first step of every utterance.
    rows: Floats
    places: list[tuple[int, int]]

    def alike(self, pieces: Sequence[Floats]) -> Floats:
        """Arrays with a row for each of the utterances' rows, placed as those are."""
        return _fill(np.zeros((*self.rows.shape[:2], pieces[0].shape[1]), np.float32), self.places, pieces)


class Packed(NamedTuple):
    # B turns, U utterances a turn, L words an utterance, M mentions a turn, S slots:
    #   rows [steps, lanes, width]; the other arrays index them as step * lanes + lane
    #   words [B, U, L], doubts [B, U - 1]
    #   spans [B, M, 2], kinds [B, M], mention_doubts [B, M, 1], eligible [B, S, M]
    arrays: Arrays
    mentions: list[list[tuple[Mention, Utterance]]]


def _fill(laid: Floats, places: list[tuple[int, int]], pieces: Sequence[Floats]) -> Floats:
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


def lay_out(turns: Sequence[Prepared], featuriser: Featuriser, rounded: Rounding = int) -> Layout:
    pieces = [utterance.rows for turn in turns for utterance in turn.utterances]
    lengths = list(map(len, pieces))
    longest, total = max(lengths), sum(lengths)
    # A second lane costs the LSTMs about as much as a third more steps.
    steps = rounded(total if 3 * total <= 4 * longest else longest)
    places, lanes = _place(lengths, steps)
    rows = np.zeros((steps, rounded(lanes), featuriser.width), np.float32)
    rows[..., GAP] = 1
    return Layout(_fill(rows, places, pieces), places)


def pack(
    turns: Sequence[Prepared], featuriser: Featuriser, rounded: Rounding = int, layout: Layout | None = None
) -> Packed:
    """`layout` is these turns' own, where the caller has it."""
    rows, places = layout or lay_out(turns, featuriser, rounded)
    mentions = [[(m, u) for u in turn.utterances for m in u.match.mentions] for turn in turns]
    count, slots, lanes, length = len(turns), len(featuriser.slots), rows.shape[1], max(len(rows) - 1, 1)
    widest, most = rounded(max([len(t.utterances) for t in turns])), rounded(max(1, *map(len, mentions)))

    # Padding points at row 0, which is always a gap.
    words = np.zeros((count, widest, length), np.int64)
    spans: list[int] = []
    kinds, doubts, mention_doubts, eligible = [], [], [], []
    next_place = iter(places).__next__
    for number, turn in enumerate(turns):
        column = 0
        for at, (match, _, doubt) in enumerate(turn.utterances):
            lane, step = next_place()
            first, said = (step + 1) * lanes + lane, len(match.words)
            words[number, at, :said] = np.arange(first, first + said * lanes, lanes)
            for start, end, _, bits, kind in match.mentions:
                spans += first + start * lanes, first + (end - 1) * lanes
                kinds.append(kind)
                mention_doubts.append(doubt)
                eligible += [(number * slots + slot) * most + column for slot in featuriser.slots_in(bits)]
                column += 1
        doubts += [u.doubt for u in turn.utterances[1:]] + [ABSENT] * (widest - len(turn.utterances))
        spans += [0, 0] * (most - column)
        kinds += [0] * (most - column)
        mention_doubts += [0.0] * (most - column)

    arrays: Arrays = {
        "rows": rows,
        "words": words,
        "doubts": np.array(doubts, np.float32).reshape(count, widest - 1),
        "spans": np.array(spans, np.int64).reshape(count, most, 2),
        "kinds": np.array(kinds, np.int64).reshape(count, most),
        "mention_doubts": np.array(mention_doubts, np.float32).reshape(count, most, 1),
        "eligible": sparse((count, slots, most), zip(eligible, repeat(1.0))),
    }
    return Packed(arrays, mentions)


def sparse(shape: tuple[int, ...], entries: Iterable[tuple[int, float]]) -> Floats:
    """Zeros, but for some values by their flat positions. For a few, this is quicker than NumPy's indexing."""
    array = np.zeros(shape, np.float32)
    flat = array.ravel().data
    for at, value in entries:
        flat[at] = value  # type: ignore[call-overload]
    return array
