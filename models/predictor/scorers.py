"""What a model is made of: scorers, each of which gives every case a log probability, or a margin, for every class."""

from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import pyarrow as pa

from models.predictor.labels import LabelTree

# Imported on demand, so that an SVM does not load torch, nor HLCP scikit-learn.
_KINDS = {
    "network": "models.neural.scorer:NetworkScorer",
    "ngrams": "models.ngrams.scorer:NgramScorer",
    "svm": "models.baselines.svm:SvmScorer",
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
    return resolve_name(_KINDS[saved.kind]).restored(saved, labels)
