"""How strongly the slots' values depend on each other (thesis, chapter 3)."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from slotstream_training.evaluation.spelling import value_key


class Dependency(NamedTuple):
    chi_square: float
    degrees: int
    p: float
    phi: float
    contingency: float
    cramers_v: float

    @property
    def strength(self) -> str:
        """Table 3.3's reading of V."""
        grades = ((0.5, "very strong"), (0.3, "strong"), (0.1, "moderate"))
        return next((grade for least, grade in grades if self.cramers_v > least), "weak")


Dependencies = dict[tuple[str, str], Dependency]


def dependencies(states: Sequence[Mapping[str, str]], slots: Iterable[str]) -> Dependencies:
    """One observation per turn, with unset as a category. A slot that never varies is left out."""
    columns = {}
    for slot in slots:
        codes: dict[str, int] = {}
        column = [codes.setdefault(value_key(slot, state.get(slot, "")), len(codes)) for state in states]
        if len(codes) > 1:
            columns[slot] = np.array(column)
    return {(a, b): _measure(columns[a], columns[b]) for a, b in combinations(columns, 2)}


def _measure(first: NDArray[np.int64], second: NDArray[np.int64]) -> Dependency:
    # Sparse, because two slots of names can have far more cells than there are turns.
    table = stats.contingency.crosstab(first, second, sparse=True).count
    rows, columns, count = np.bincount(first), np.bincount(second), len(first)
    # Eq. 3.5, as Σ O²/E - N, to which empty cells add nothing.
    expected = rows[table.row] / count * columns[table.col]
    chi_square = max(0.0, float((table.data**2 / expected).sum()) - count)
    degrees = (len(rows) - 1) * (len(columns) - 1)
    return Dependency(
        chi_square,
        degrees,
        p=float(stats.chi2.sf(chi_square, degrees)),
        phi=math.sqrt(chi_square / count),
        contingency=math.sqrt(chi_square / (count + chi_square)),
        cramers_v=math.sqrt(chi_square / (count * (min(len(rows), len(columns)) - 1))),
    )
