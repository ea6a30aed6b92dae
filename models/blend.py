"""Add up a model's scorers into calibrated probabilities, with weights fitted on the validation split."""

from collections.abc import Sequence

import numpy as np

PULL = 3.0  # how many validation cases the starting weights are worth; it steadies a small split
MOST_CASES = 30_000


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def _fit(
    terms: np.ndarray, classes: np.ndarray, emphasis: np.ndarray, start: np.ndarray, least: Sequence[float | None]
) -> np.ndarray:
    from scipy.optimize import minimize

    cases, scale = np.arange(len(classes)), np.maximum(np.abs(start), 1)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        excess = softmax(terms @ weights)
        value = -emphasis @ np.log(excess[cases, classes] + 1e-30)
        excess[cases, classes] -= 1
        drift = (weights - start) / scale
        return value + PULL * drift @ drift, np.einsum(
            "n,nc,nck->k", emphasis, excess, terms
        ) + 2 * PULL * drift / scale

    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(bound, None) for bound in least]).x.round(4)


def fit_blend(
    scores: Sequence[np.ndarray], classes: np.ndarray, counts: np.ndarray, start: Sequence[float], balance: float
) -> tuple[list[float], list[float]]:
    """A weight for each scorer and an offset for each class.

    One scorer gets only a temperature, which changes no decision. Several are first weighed with each case counting
    as its class's frequency to the power of -`balance`, which trades a little accuracy for the rare causes.
    """
    terms, classes = np.stack([score[:MOST_CASES] for score in scores], 2).astype(np.float64), classes[:MOST_CASES]
    weights, offsets = np.array(start), np.zeros(len(counts))
    if len(scores) > 1:
        prior, emphasis = np.log(counts / counts.sum()), counts[classes] ** -balance
        with_prior = np.dstack([terms, np.broadcast_to(prior, terms.shape[:2])])
        fitted = _fit(
            with_prior, classes, emphasis / emphasis.mean(), np.append(weights, 0), [0.01] * len(scores) + [None]
        )
        weights, offsets = fitted[:-1], fitted[-1] * prior
    sharpness = _fit((terms @ weights + offsets)[..., None], classes, np.ones(len(classes)), np.ones(1), [0.01])[0]
    return (sharpness * weights).tolist(), (sharpness * offsets).tolist()
