"""The arithmetic behind the scores."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from slotstream.inference.memory import UNSET
from slotstream_training.evaluation.report import F1

_BINS = 10


def mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return sum(listed) / len(listed) if listed else None


def f1(hits: int, predicted: int, labelled: int) -> F1:
    def share(part: int, whole: int) -> float | None:
        return part / whole if whole else None

    return F1(share(hits, predicted), share(hits, labelled), share(2 * hits, predicted + labelled), labelled)


def calibration_error(guesses: Iterable[tuple[float, bool]]) -> float | None:
    """The mean gap between confidence and accuracy in ten equal bins, weighted by their sizes."""
    gaps: defaultdict[int, float] = defaultdict(float)
    count = 0
    for confidence, right in guesses:
        gaps[min(int(confidence * _BINS), _BINS - 1)] += confidence - right
        count += 1
    return sum(map(abs, gaps.values())) / count if count else None


def masses(belief: Mapping[str, float], is_true: Callable[[str], bool]) -> tuple[float, float]:
    """The truth's probability, and the sum of all squared probabilities.

    Unassigned mass goes to unset, and several accepted values count as one.
    """
    whole = {**belief, UNSET: belief.get(UNSET, 0.0) + max(0.0, 1 - sum(belief.values()))}
    true = sum(p for value, p in whole.items() if is_true(value))
    return true, true**2 + sum(p**2 for value, p in whole.items() if not is_true(value))


def l2(parts: Iterable[tuple[float, float]]) -> float:
    """(1 - p_true)² + Σ p_other² for the product of independent distributions, from each one's `masses`."""
    listed = list(parts)
    return 1 - 2 * math.prod(true for true, _ in listed) + math.prod(squares for _, squares in listed)
