"""What a model is made of: scorers, each of which gives every case a log probability, or a margin, for every class."""

from importlib import import_module
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import pyarrow as pa

from models.predictor.labels import LabelTree

# Imported on demand, so that an SVM does not load torch, nor HLCP scikit-learn.
_KINDS = {
    "network": "models.neural.scorer.NetworkScorer",
    "ngrams": "models.ngrams.scorer.NgramScorer",
    "svm": "models.baselines.svm.SvmScorer",
}


class Saved(NamedTuple):
    kind: str
    settings: dict[str, Any]
    vocabulary: list[str]
    arrays: dict[str, np.ndarray]


class Scorer(Protocol):
    def scores(self, cases: pa.Table | pa.RecordBatch) -> np.ndarray: ...

    def saved(self) -> Saved: ...

    @classmethod
    def restored(cls, saved: Saved, labels: LabelTree) -> Self: ...


def restore(saved: Saved, labels: LabelTree) -> Scorer:
    module, _, name = _KINDS[saved.kind].rpartition(".")
    return getattr(import_module(module), name).restored(saved, labels)
