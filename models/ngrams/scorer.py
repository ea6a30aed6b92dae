"""The default model's sparse term: a class-balanced linear SVM over character n-grams, trained from disk."""

from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from models.ngrams.counting import BUCKET_BITS, Rows, count_ngrams
from models.predictor.labels import LabelTree
from models.predictor.ragged import Ragged, RaggedFile
from models.predictor.scorers import Saved

if TYPE_CHECKING:
    from models.neural.training import Run
    from models.predictor.examples import Examples

REACH = 3000  # characters
MOST_FEATURES = 250_000
MOST_WEIGHTS = 40_000_000
COST = 1.0
LEAST_BALANCE = 0.3
LEAST_PROBABILITY = 1e-4
PASSES = 6
BIAS = np.float32(0.05)  # the square of the constant feature


@njit(cache=True, fastmath=True, nogil=True)
def _weigh(grams: Rows, features: np.ndarray, idf: np.ndarray) -> Rows:
    """Sublinear TF-IDF of unit length. `features` gives a bucket's feature plus one, or 0 if it has none."""
    offsets, columns, values = np.zeros_like(grams.offsets), np.empty_like(grams.columns), np.empty_like(grams.values)
    size = 0
    for row in range(len(offsets) - 1):
        for k in range(grams.offsets[row], grams.offsets[row + 1]):
            feature = features[grams.columns[k]] - 1
            if feature >= 0:
                columns[size], values[size] = feature, idf[feature]
                if grams.values[k] > 1:
                    values[size] *= 1 + np.log(grams.values[k])
                size += 1
        own = values[offsets[row] : size]
        own /= np.sqrt((own * own).sum())
        offsets[row + 1] = size
    return Rows(offsets, columns[:size], values[:size])


@njit(inline="always")
def _margins(rows: Rows, row: int, weights: np.ndarray, out: np.ndarray) -> None:
    out[:] = weights[-1]
    for k in range(rows.offsets[row], rows.offsets[row + 1]):
        value, weight = rows.values[k], weights[rows.columns[k]]
        for c in range(len(out)):
            out[c] += value * weight[c]


@njit(cache=True, fastmath=True, nogil=True)
def _all_margins(rows: Rows, weights: np.ndarray) -> np.ndarray:
    out = np.empty((len(rows.offsets) - 1, weights.shape[1]), np.float32)
    for row in range(len(out)):
        _margins(rows, row, weights, out[row])
    return out


@njit(cache=True, fastmath=True, nogil=True)
def _descend(
    rows: Rows, order: np.ndarray, classes: np.ndarray, costs: np.ndarray, duals: np.ndarray, weights: np.ndarray
) -> None:
    """One pass of dual coordinate descent on the squared hinge (Hsieh et al., 2008), for all classes at once."""
    size = weights.shape[1]
    margins, moved, moves = np.empty(size, np.float32), np.empty(size, np.int64), np.empty(size, np.float32)
    for row in order:
        _margins(rows, row, weights, margins)
        count = 0
        for c in range(size):
            sign, slack = (1, 0.5 / costs[c]) if c == classes[row] else (-1, 0.5 / COST)
            dual = max(duals[row, c] - (sign * margins[c] - 1 + slack * duals[row, c]) / (1 + BIAS + slack), 0)
            if dual != duals[row, c]:
                moved[count], moves[count], duals[row, c] = c, sign * (dual - duals[row, c]), dual
                weights[-1, c] += BIAS * moves[count]
                count += 1
        for k in range(rows.offsets[row], rows.offsets[row + 1]):
            weight = weights[rows.columns[k]]
            for j in range(count):
                weight[moved[j]] += moves[j] * rows.values[k]


def _grams(cases: pa.Table | pa.RecordBatch) -> Rows:
    texts = pc.binary_join_element_wise(cases["claim"], cases["fact"], "\n")
    return count_ngrams(texts, REACH)


class NgramScorer:
    def __init__(self, buckets: np.ndarray, idf: np.ndarray, weights: np.ndarray) -> None:
        self._buckets, self._idf, self._weights = buckets, idf, weights
        self._features = np.zeros(1 << BUCKET_BITS, np.int32)
        self._features[buckets] = np.arange(1, len(buckets) + 1)

    def _rows(self, cases: pa.Table | pa.RecordBatch) -> Rows:
        return _weigh(_grams(cases), self._features, self._idf)

    def scores(self, cases: pa.Table | pa.RecordBatch) -> np.ndarray:
        """The squared hinge makes a margin an estimate of 2p - 1."""
        return np.log(((1 + _all_margins(self._rows(cases), self._weights)) / 2).clip(min=LEAST_PROBABILITY))

    def saved(self) -> Saved:
        return Saved("ngrams", {}, [], {"buckets": self._buckets, "idf": self._idf, "weights": self._weights})

    @classmethod
    def restored(cls, saved: Saved, labels: LabelTree) -> Self:
        return cls(**saved.arrays)

    @classmethod
    def trained(cls, examples: "Examples", run: "Run") -> Self:
        columns, classes, size = ("fact", "claim"), examples.classes["train"], len(examples.labels.classes)
        frequency = np.zeros(1 << BUCKET_BITS, np.int32)
        for batch in examples.batches("train", columns):
            np.add.at(frequency, _grams(batch).columns, np.int32(1))
        buckets = np.flatnonzero(frequency >= min(2, len(classes)))
        buckets = buckets[np.argsort(-frequency[buckets], kind="stable")[: min(MOST_FEATURES, MOST_WEIGHTS // size)]]
        idf = (1 + np.log(len(classes) / frequency[buckets])).astype(np.float32)
        scorer = cls(buckets.astype(np.int32), idf, np.zeros((len(buckets) + 1, size), np.float32))

        with RaggedFile(run.work / "grams", np.int32) as grams, RaggedFile(run.work / "weights", np.float32) as values:
            for rows in map(scorer._rows, examples.batches("train", columns)):
                grams.append(Ragged(rows.offsets, rows.columns))
                values.append(Ragged(rows.offsets, rows.values))
        rows = Rows(*grams.mapped(), values.mapped().values)
        (run.work / "duals").write_bytes(bytes(4 * len(classes) * size))  # a sparse file would crash on a full disk
        duals = np.asarray(np.memmap(run.work / "duals", np.float32, shape=(len(classes), size)))
        costs = COST * np.maximum(len(classes) / size / examples.counts, LEAST_BALANCE)
        random = np.random.default_rng(run.seed)
        for _ in range(PASSES):
            _descend(rows, random.permutation(examples.order), classes, costs, duals, scorer._weights)
        return scorer
