"""Mix a model's scorers into calibrated probabilities, with settings chosen on the validation split."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.predictor.metrics import summary

NETWORK_SHARES = (0.15, 0.4, 1.0, 2.5)  # beside 1 for the n-gram term; the first stands unless clearly beaten
BALANCE = 0.35
BOLDNESS = 0.45
SMOOTHING = 2  # cases added to each class's count, which steadies a small split
USUAL_SHARPNESS = 2.0
MOST_CASES = 30_000


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    logits = logits - logits.max(1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(1, keepdims=True))


class Mixture(NamedTuple):
    shares: list[float]
    offsets: list[float]
    sharpness: float = 1.0

    def logits(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        """Probabilities are added, not their logs: a product lets the network's overconfidence overrule the rest."""
        mixed = sum(share * np.exp(score.astype(np.float64)) for share, score in zip(self.shares, scores, strict=True))
        return np.log(mixed) + self.offsets

    def probabilities(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        return np.exp(_log_softmax(self.sharpness * self.logits(scores)))


def _balanced(shares: list[float], scores: Sequence[np.ndarray], counts: np.ndarray) -> Mixture:
    """Offsets that favour macro-F1. They come from the expected hits, since a rare class has too few real ones.

    Giving a class a case raises its F1 by (2p - F1) / (true + predicted cases). So a class is favoured if its cases
    are few, and if its F1 is low, as is that of a general cause whose cases mostly go to the causes under it.
    """
    offsets = np.zeros(len(counts))
    logits, expected = Mixture(shares, offsets.tolist()).logits(scores), counts * len(scores[0]) / counts.sum()
    chances = np.exp(_log_softmax(USUAL_SHARPNESS * logits))
    for _ in range(8):
        chosen = (logits + offsets).argmax(1)
        cases = expected + np.bincount(chosen, minlength=len(counts))
        f1 = 2 * np.bincount(chosen, chances[np.arange(len(chosen)), chosen], len(counts)) / cases
        offsets = (offsets - BALANCE * np.log(cases + SMOOTHING) - BOLDNESS * f1.clip(max=1)) / 2
    return Mixture(shares, offsets.tolist())


def _sharpness(logits: np.ndarray, classes: np.ndarray) -> float:
    """The power that brings the best class's probability closest to how often it is right. It changes no decision."""
    is_right = logits.argmax(1) == classes
    # Doubt as of one more case keeps a small split that is all right from asking for certainty.
    target = (is_right * len(classes) + 0.5) / (len(classes) + 1)

    def surprise(power: float) -> float:
        best = np.exp(_log_softmax(power * logits).max(1)).clip(1e-9, 1 - 1e-9)
        return -(target * np.log(best) + (1 - target) * np.log1p(-best)).mean()

    return float(min(np.geomspace(0.2, 50, 120), key=surprise))


def fit_mixture(scores: Sequence[np.ndarray], classes: np.ndarray, counts: np.ndarray) -> Mixture:
    """`scores` are one scorer's, which is only calibrated, or the network's and the n-gram term's."""
    scores, classes = [score[:MOST_CASES] for score in scores], classes[:MOST_CASES]
    mixture = Mixture([1.0], [0.0] * len(counts))
    if len(scores) > 1:

        def merit(candidate: Mixture) -> float:
            figures = summary(classes, candidate.logits(scores).argmax(1))
            return (
                figures["accuracy"]
                + figures["macro_f1"]
                + (candidate.shares[0] == NETWORK_SHARES[0]) / len(classes) ** 0.5
            )

        mixture = max((_balanced([share, 1.0], scores, counts) for share in NETWORK_SHARES), key=merit)
    return mixture._replace(sharpness=_sharpness(mixture.logits(scores), classes))
