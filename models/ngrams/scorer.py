"""The default model's sparse term: a class-balanced linear SVM over character n-grams, trained from disk."""

from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from models.ngrams.counting import BUCKET_BITS, Rows, count_ngrams
from models.ngrams.solver import COST, fit_labels, margins, set_centres
from models.ngrams.storing import StoredRows
from models.predictor.conduct import conduct_by_charge
from models.predictor.joining import joined_causes, joined_rows, pairs_to_join
from models.predictor.labels import LabelTree
from models.predictor.ragged import Ragged
from models.predictor.scorers import Saved

if TYPE_CHECKING:
    from models.neural.training import Run
    from models.predictor.examples import Examples

REACH = 3000  # characters
MOST_FEATURES = 250_000
MOST_WEIGHTS = 40_000_000
LEAST_BALANCE = 0.3
NAME_WEIGHT = 5.0
CONDUCT_WEIGHT = 6.0
CENTRE_WEIGHT = 3.0
JOINED_SHARE = 0.7  # made-up cases of two offences, for each short real one
TELLING_WEIGHT = 0.02
LEAST_PROBABILITY = 1e-4
_READ = ("fact", "claim")


@njit(cache=True, fastmath=True, nogil=True)
def _weigh(grams: Rows, features: np.ndarray, idf: np.ndarray) -> Rows:
    """Sublinear TF-IDF of unit length. `features` gives a bucket's feature plus one, or 0 if it has none."""
    offsets, columns, values = np.zeros_like(grams.offsets), np.empty_like(grams.columns), np.empty_like(grams.values)
    for k in range(len(columns)):  # apart from any branch, so that these cache misses overlap
        columns[k] = features[grams.columns[k]] - 1
    size = 0
    for row in range(len(offsets) - 1):
        for k in range(grams.offsets[row], grams.offsets[row + 1]):
            feature = columns[k]
            if feature >= 0:
                columns[size], values[size] = feature, idf[feature]
                if grams.values[k] > 1:
                    values[size] *= 1 + np.log(grams.values[k])
                size += 1
        own = values[offsets[row] : size]
        own /= np.sqrt((own * own).sum())
        offsets[row + 1] = size
    return Rows(offsets, columns[:size], values[:size])


@njit(cache=True, nogil=True)
def _tally(buckets: np.ndarray, frequency: np.ndarray) -> None:
    """As `np.add.at`, which would keep the network's thread waiting for the interpreter."""
    for bucket in buckets:
        frequency[bucket] += 1


def _grams(cases: pa.Table | pa.RecordBatch) -> Rows:
    texts = pc.binary_join_element_wise(cases["claim"], cases["fact"], "\n")
    return count_ngrams(texts, REACH)


def _commonest(examples: "Examples", most: int) -> tuple[np.ndarray, np.ndarray]:
    """The buckets that most training cases have, and how many have each."""
    frequency = np.zeros(1 << BUCKET_BITS, np.int32)
    for batch in examples.batches("train", _READ):
        _tally(_grams(batch).columns, frequency)
    buckets = np.flatnonzero(frequency >= min(2, len(examples.order)))
    buckets = buckets[np.argsort(-frequency[buckets], kind="stable")[:most]]
    return buckets, frequency[buckets]


class NgramScorer:
    def __init__(self, buckets: np.ndarray, idf: np.ndarray, weights: np.ndarray) -> None:
        self._buckets, self._idf, self._weights = buckets, idf, weights
        self._features = np.zeros(1 << BUCKET_BITS, np.int32)
        self._features[buckets] = np.arange(1, len(buckets) + 1)
        self._last: tuple[pa.Table | pa.RecordBatch, Rows] | None = None

    def rows(self, cases: pa.Table | pa.RecordBatch) -> Rows:
        """The targets ask about the cases that were just scored, so the last answer is remembered."""
        last = self._last
        if last is None or last[0] is not cases:
            last = self._last = cases, _weigh(_grams(cases), self._features, self._idf)
        return last[1]

    @property
    def size(self) -> int:
        return len(self._buckets)

    def name_rows(self, labels: LabelTree) -> Rows:
        """Each cause's name as a text, without its final 纠纷 (dispute) or 罪 (crime)."""
        names = [path[-1].removesuffix("纠纷").removesuffix("罪") for path in labels.classes]
        return self.text_rows(names)

    def text_rows(self, texts: list[str]) -> Rows:
        return _weigh(count_ngrams(pa.array(texts, pa.string()), REACH), self._features, self._idf)

    def margins(self, rows: Rows) -> np.ndarray:
        return margins(rows, self._weights)

    def margins_beside(self, rows: Rows, classes: np.ndarray) -> np.ndarray:
        """On what is left of each row without the n-grams that speak for its class."""
        entries = Ragged(rows.offsets, rows.columns)
        is_left = self._weights[rows.columns, classes[entries.owners()]] < TELLING_WEIGHT
        left, values = entries.where(is_left), rows.values[is_left]
        lengths = np.sqrt(np.bincount(left.owners(), values**2)).astype(np.float32)
        return self.margins(Rows(*left, values / lengths[left.owners()]))

    def scores(self, cases: pa.Table | pa.RecordBatch) -> np.ndarray:
        """The squared hinge makes a margin an estimate of 2p - 1."""
        return np.log(((1 + self.margins(self.rows(cases))) / 2).clip(min=LEAST_PROBABILITY))

    def saved(self) -> Saved:
        return Saved("ngrams", {}, [], {"buckets": self._buckets, "idf": self._idf, "weights": self._weights})

    @classmethod
    def restored(cls, saved: Saved, labels: LabelTree) -> Self:
        return cls(**saved.arrays)

    @classmethod
    def trained(cls, examples: "Examples", run: "Run") -> tuple[Self, StoredRows]:
        """Also the features of the train split and then of any joined cases, which the other targets learn from."""
        classes, size = examples.classes["train"], len(examples.labels.classes)
        buckets, frequency = _commonest(examples, min(MOST_FEATURES, MOST_WEIGHTS // size))
        idf = (1 + np.log(len(classes) / frequency)).astype(np.float32)
        scorer = cls(buckets.astype(np.int32), idf, np.zeros((len(buckets) + 1, size), np.float32))

        rows, causes = StoredRows(run.work / "grams"), examples.causes["train"]
        for batch in examples.batches("train", _READ):
            rows.append(scorer.rows(batch))
        pairs = pairs_to_join(examples, "train", JOINED_SHARE, run.seed)
        rows.append(joined_rows(rows, pairs))
        causes = Ragged.joined([causes, joined_causes(causes, pairs)])
        scorer._start(examples, rows)
        order = np.append(examples.order, np.arange(len(classes), causes.rows))
        costs = COST * np.maximum(len(classes) / size / examples.counts, LEAST_BALANCE)
        fit_labels(rows, order, causes, costs, scorer._weights, run.work, run.seed)
        return scorer, rows

    def _start(self, examples: "Examples", rows: StoredRows) -> None:
        """Training holds the weights near their start, which is most of what a rare cause has."""
        labels = examples.labels
        if examples.dataset.manifest.settings.case_type == "criminal":
            set_centres(rows, examples.order, examples.causes["train"], CENTRE_WEIGHT, self._weights)
        conduct = self.text_rows([conduct_by_charge().get(path, "") for path in labels.classes])
        for weight, own in ((NAME_WEIGHT, self.name_rows(labels)), (CONDUCT_WEIGHT, conduct)):
            self._weights[own.columns, Ragged(own.offsets, own.columns).owners()] += weight * own.values
        self._weights[-1] = -1
