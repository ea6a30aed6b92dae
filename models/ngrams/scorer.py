"""The default model's sparse term: a class-balanced linear SVM over character n-grams, trained from disk."""

from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from models.ngrams.counting import BUCKET_BITS, Rows, count_ngrams
from models.ngrams.solver import COST, fit_labels, margins, set_centres
from models.predictor.conduct import conduct_by_charge
from models.predictor.joining import joined_causes, joined_rows, pairs_to_join
from models.predictor.labels import LabelTree
from models.predictor.ragged import Ragged, RaggedFile, mapped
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


def _grams(cases: pa.Table | pa.RecordBatch) -> Rows:
    texts = pc.binary_join_element_wise(cases["claim"], cases["fact"], "\n")
    return count_ngrams(texts, REACH)


def training_rows(work: Path) -> Rows:
    """The train split's features and then any joined cases', as `NgramScorer.trained` left them on disk."""
    offsets = np.load(work / "offsets.npy")
    return Rows(offsets, mapped(work / "grams", np.int32), mapped(work / "weights", np.float32))


def _add_training_rows(work: Path, rows: Rows) -> None:
    offsets = np.load(work / "offsets.npy")
    np.save(work / "offsets.npy", np.append(offsets, offsets[-1] + rows.offsets[1:]))
    for name, values in (("grams", rows.columns), ("weights", rows.values)):
        with (work / name).open("ab") as file:
            file.write(values.data)


class NgramScorer:
    def __init__(self, buckets: np.ndarray, idf: np.ndarray, weights: np.ndarray) -> None:
        self._buckets, self._idf, self._weights = buckets, idf, weights
        self._features = np.zeros(1 << BUCKET_BITS, np.int32)
        self._features[buckets] = np.arange(1, len(buckets) + 1)

    def rows(self, cases: pa.Table | pa.RecordBatch) -> Rows:
        return _weigh(_grams(cases), self._features, self._idf)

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
            for rows in map(scorer.rows, examples.batches("train", columns)):
                grams.append(Ragged(rows.offsets, rows.columns))
                values.append(Ragged(rows.offsets, rows.values))
        np.save(run.work / "offsets.npy", grams.mapped().offsets)
        pairs = pairs_to_join(examples, "train", JOINED_SHARE, run.seed)
        _add_training_rows(run.work, joined_rows(training_rows(run.work), pairs))
        rows, causes = training_rows(run.work), examples.causes["train"]
        causes = Ragged.joined([causes, joined_causes(causes, pairs)])
        scorer._start(examples, rows)
        order = np.append(examples.order, np.arange(len(classes), causes.rows))
        costs = COST * np.maximum(len(classes) / size / examples.counts, LEAST_BALANCE)
        fit_labels(rows, order, causes, costs, scorer._weights, run.work, run.seed)
        return scorer

    def _start(self, examples: "Examples", rows: Rows) -> None:
        """Training holds the weights near their start, which is most of what a rare cause has."""
        labels = examples.labels
        if examples.dataset.manifest.settings.case_type == "criminal":
            set_centres(rows, examples.order, examples.causes["train"], CENTRE_WEIGHT, self._weights)
        conduct = self.text_rows([conduct_by_charge().get(path, "") for path in labels.classes])
        for weight, own in ((NAME_WEIGHT, self.name_rows(labels)), (CONDUCT_WEIGHT, conduct)):
            self._weights[own.columns, Ragged(own.offsets, own.columns).owners()] += weight * own.values
        self._weights[-1] = -1
