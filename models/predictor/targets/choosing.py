"""From signs to the chance that a label applies, and from chances to a set of labels."""

import numpy as np

STEPS = 30
STEADYING = 0.3  # how strongly weights are held to their starting values, which matters on a small split


def stacked(*signs: np.ndarray | float) -> np.ndarray:
    """Signs of shapes that broadcast together, along a new last axis."""
    return np.stack(np.broadcast_arrays(*signs), -1, dtype=np.float64)


def log_odds(chances: np.ndarray) -> np.ndarray:
    chances = chances.clip(1e-4, 1 - 1e-4)
    return np.log(chances / (1 - chances))


def chances_from(signs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(signs @ weights / 2)) / 2


def fit_chances(signs: np.ndarray, applies: np.ndarray, counts_for: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method. With no rows to learn from, the first sign is the log odds."""
    start = np.eye(signs.shape[1])[0]

    def loss(weights: np.ndarray) -> float:
        odds = signs @ weights
        surprise = counts_for @ np.logaddexp(0, np.where(applies, -odds, odds))
        return float(surprise + STEADYING / 2 * ((weights - start) ** 2).sum())

    weights = start
    for _ in range(STEPS):
        chances = chances_from(signs, weights)
        slope = signs.T @ (counts_for * (chances - applies)) + STEADYING * (weights - start)
        curve = (signs.T * (counts_for * chances * (1 - chances))) @ signs + STEADYING * np.eye(len(start))
        step, before = np.linalg.solve(curve, slope), loss(weights)
        while loss(weights - step) > before:
            step /= 2
        weights = weights - step
        if np.abs(step).max() < 1e-4:
            break
    return weights


def how_many(chances: np.ndarray) -> int:
    """How many of these labels, taken from the first on, make the expected F1 greatest. It is at least one."""
    taken = np.arange(1, len(chances) + 1)
    return int((chances.cumsum() / (taken + chances.sum())).argmax()) + 1
