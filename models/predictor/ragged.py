"""Rows of different lengths, end to end, in memory or mapped from disk."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np


def spread(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The numbers of several ranges, one range after another."""
    return np.arange(sizes.sum()) + np.repeat(starts - (sizes.cumsum() - sizes), sizes)


class Ragged(NamedTuple):
    offsets: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "Ragged":
        offsets = np.cumsum([0, *map(len, rows)])
        return cls(offsets, np.fromiter(chain.from_iterable(rows), np.int64))

    @classmethod
    def joined(cls, parts: Sequence["Ragged"]) -> "Ragged":
        sizes = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
        return cls(sizes.cumsum(), np.concatenate([part.values for part in parts]))

    @property
    def rows(self) -> int:
        return len(self.offsets) - 1

    def row(self, index: int) -> np.ndarray:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def owners(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(self.rows), np.diff(self.offsets))

    def marks(self, size: int) -> np.ndarray:
        """A row a row, which is true in the columns that it lists."""
        marks = np.zeros((self.rows, size), bool)
        marks[self.owners(), self.values] = True
        return marks

    def where(self, is_kept: np.ndarray) -> "Ragged":
        """The same rows with only some of the values."""
        return Ragged(np.append(0, is_kept.cumsum())[self.offsets], self.values[is_kept])

    def take(self, rows: np.ndarray) -> "Ragged":
        sizes = self.offsets[rows + 1] - self.offsets[rows]
        return Ragged(np.append(0, sizes.cumsum()), self.values[spread(self.offsets[rows], sizes)])


def mapped(path: Path, kind: Any) -> np.ndarray:
    return np.asarray(np.memmap(path, kind, "c")) if path.stat().st_size else np.empty(0, kind)


class RaggedFile:
    """Written a batch at a time and then mapped, so that memory does not grow with the corpus."""

    def __init__(self, path: Path, kind: Any) -> None:
        self._path, self._kind, self._sizes = path, kind, [np.zeros(1, np.int64)]

    def __enter__(self) -> Self:
        self._file = self._path.open("wb")
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def append(self, batch: Ragged) -> None:
        self._sizes.append(np.diff(batch.offsets))
        self._file.write(batch.values.astype(self._kind, copy=False).data)

    def mapped(self) -> Ragged:
        return Ragged(np.concatenate(self._sizes).cumsum(), mapped(self._path, self._kind))
