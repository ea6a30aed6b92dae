"""What every target reads."""

from typing import NamedTuple

import numpy as np

from models.ngrams.counting import Rows
from models.ngrams.scorer import NgramScorer
from models.predictor.labels import LabelTree
from models.predictor.targets.labels import Cases


class Evidence(NamedTuple):
    cases: Cases
    probabilities: np.ndarray
    """That each class is a case's first cause."""
    labels: LabelTree
    grams: NgramScorer
    rows: Rows
    """The cases' n-grams, counted once for all targets."""

    @classmethod
    def of(cls, cases: Cases, probabilities: np.ndarray, labels: LabelTree, grams: NgramScorer) -> "Evidence":
        return cls(cases, probabilities, labels, grams, grams.rows(cases))
