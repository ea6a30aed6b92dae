"""Softmax regression over the character n-grams of short texts."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from numba import njit

from models.ngrams.counting import Rows, count_ngrams

REACH = 1000  # characters
LONGEST = 2  # longer n-grams count the same evidence again
MOST_FEATURES = 50_000
MOST_WEIGHTS = 8_000_000
LEAST_TEXTS = 3
PASSES = 5
RATE = 9.0
DROPOUT = 0.7
BACKGROUND = 0.5  # the share of naive Bayes's distribution for a class that is that of all classes


def _grams(texts: Sequence[str]) -> Rows:
    return count_ngrams(pa.array(texts, pa.string()), REACH, LONGEST)


@njit(cache=True, fastmath=True, nogil=True)
def _descend(
    rows: Rows,
    order: np.ndarray,
    classes: np.ndarray,
    prior: np.ndarray,
    kept: np.ndarray,
    rate: float,
    weights: np.ndarray,
) -> None:
    """One pass of stochastic gradient descent, on the features that dropout has `kept`."""
    errors = np.empty(weights.shape[1], np.float32)
    for row in order:
        errors[:] = prior
        for k in range(rows.offsets[row], rows.offsets[row + 1]):
            if kept[k]:
                value, weight = rows.values[k], weights[rows.columns[k]]
                for c in range(len(errors)):
                    errors[c] += value * weight[c]
        errors[:] = np.exp(errors - errors.max())
        errors /= errors.sum()
        errors[classes[row]] -= 1
        for k in range(rows.offsets[row], rows.offsets[row + 1]):
            if kept[k]:
                step, weight = np.float32(rate * rows.values[k]), weights[rows.columns[k]]
                for c in range(len(errors)):
                    weight[c] -= step * errors[c]


class Regression(NamedTuple):
    buckets: np.ndarray
    """The hashes of the n-grams that it knows, in order."""
    idf: np.ndarray
    weights: np.ndarray

    def _rows(self, grams: Rows) -> Rows:
        """Unknown n-grams count towards a text's length, so that one chance match is not taken for the whole text."""
        places = np.searchsorted(self.buckets, grams.columns).clip(max=len(self.buckets) - 1)
        is_known = self.buckets[places] == grams.columns
        sizes = np.diff(grams.offsets)
        values = self.idf[places] / np.repeat(np.sqrt(sizes), sizes)
        offsets = np.append(0, is_known.cumsum())[grams.offsets]
        return Rows(offsets, places[is_known].astype(np.int32), values[is_known].astype(np.float32))

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        rows = self._rows(_grams(texts))
        return np.array([rows.values[a:b] @ self.weights[rows.columns[a:b]] for a, b in pairwise(rows.offsets)])

    def naive_bayes(self, texts: Sequence[str], classes: np.ndarray) -> np.ndarray:
        """Weights to add to its own. Regression learns only the n-grams that it needs, and a new wording has others."""
        rows, size = self._rows(_grams(texts)), self.weights.shape[1]
        counts = np.zeros(self.weights.shape, np.float32)
        np.add.at(counts, (rows.columns, np.repeat(classes, np.diff(rows.offsets))), np.float32(1))
        seen, taught = np.flatnonzero(counts.any(1)), np.flatnonzero(counts.any(0))
        own = counts[np.ix_(seen, taught)]
        lift = (own / own.sum(0)) / (own.sum(1, keepdims=True) / own.sum())
        weights = np.zeros((len(self.buckets), size), np.float32)
        weights[np.ix_(seen, taught)] = np.log(BACKGROUND + (1 - BACKGROUND) * lift)
        return weights / self.idf[:, None]

    @classmethod
    def fitted(cls, texts: Sequence[str], classes: np.ndarray, size: int, random: np.random.Generator) -> Self:
        grams = _grams(texts)
        buckets, frequency = np.unique(grams.columns, return_counts=True)
        most = min(MOST_FEATURES, MOST_WEIGHTS // size, max(1, (frequency >= LEAST_TEXTS).sum()))
        commonest = np.sort(np.argsort(-frequency, kind="stable")[:most])
        idf = np.log1p(len(texts) / frequency[commonest])
        fitted = cls(buckets[commonest], (idf / idf.mean()).astype(np.float32), np.zeros((most, size), np.float32))
        rows = fitted._rows(grams)
        # Given in training and left out after, or common n-grams would carry it, and more so in a longer text.
        prior = np.log1p(np.bincount(classes, minlength=size), dtype=np.float32)
        for done in range(PASSES):
            kept = random.random(len(rows.columns), np.float32) >= DROPOUT
            _descend(
                rows, random.permutation(len(texts)), classes, prior, kept, RATE * (1 - done / PASSES), fitted.weights
            )
        return fitted
