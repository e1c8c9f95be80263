"""A frozen table of subword vectors, so that words outside the training data have a meaning too."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
CONTINUES = "##"


class Vectors:
    def __init__(self, pieces: list[str], table: NDArray[np.int8], scale: float) -> None:
        self._index = {piece: row for row, piece in enumerate(pieces)}
        self._table = table
        self._scale = scale
        self.width: int = table.shape[1]
        self.words = frozenset(piece for piece in pieces if not piece.startswith(CONTINUES))

    @classmethod
    def load(cls, path: Path) -> "Vectors":
        with np.load(path, allow_pickle=False) as arrays:
            pieces = arrays["pieces"].tobytes().decode().split("\n")
            return cls(pieces, arrays["table"], float(arrays["scale"]))

    def save(self, path: Path) -> None:
        pieces = np.frombuffer("\n".join(self._index).encode(), np.uint8)
        np.savez(path, pieces=pieces, table=self._table, scale=self._scale)

    def mean(self, *words: str) -> Floats:
        """The mean over the words' pieces; zero where no piece is known."""
        rows = [row for word in words for row in self._pieces(word)]
        total: Floats = self._table[rows].sum(axis=0, dtype=np.float32)
        return total * np.float32(self._scale / max(len(rows), 1))

    def _pieces(self, word: str) -> list[int]:
        rows, start = [], 0
        while start < len(word):
            prefix = CONTINUES if start else ""
            for end in range(len(word), start, -1):
                if (row := self._index.get(prefix + word[start:end])) is not None:
                    rows.append(row)
                    break
            start = end
        return rows
