"""Scores of a classifier, from class numbers."""

import numpy as np


def per_class(truth: np.ndarray, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Precision, recall and F1 of each class, and which classes were true or predicted at all."""
    size = max(truth.max(), predicted.max()) + 1
    right, true, said = (
        np.bincount(classes, minlength=size) for classes in (truth[truth == predicted], truth, predicted)
    )
    return right / said.clip(min=1), right / true.clip(min=1), 2 * right / (true + said).clip(min=1), true + said > 0


def summary(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """As in scikit-learn, a macro score averages over the classes that were true or predicted."""
    precision, recall, f1, present = per_class(truth, predicted)
    return {
        "accuracy": float((truth == predicted).mean()),
        "macro_precision": float(precision[present].mean()),
        "macro_recall": float(recall[present].mean()),
        "macro_f1": float(f1[present].mean()),
    }


def bootstrap(truth: np.ndarray, predicted: np.ndarray, draws: int = 500) -> dict[str, list[float]]:
    """95% percentile intervals over resampled cases."""
    random = np.random.default_rng(0)
    pairs = np.lexsort((predicted, truth))  # so that the order of the cases does not matter
    samples = [
        summary(truth[rows], predicted[rows]) for rows in (random.choice(pairs, len(pairs)) for _ in range(draws))
    ]
    return {name: np.percentile([sample[name] for sample in samples], [2.5, 97.5]).tolist() for name in samples[0]}


def hierarchical_f1(truth: np.ndarray, predicted: np.ndarray, under: np.ndarray) -> float:
    """F1 over the nodes of the true and predicted paths. `under[n, c]` says whether class c's path has node n."""
    shared = under.T.astype(np.int64) @ under
    return float(2 * shared[truth, predicted].sum() / (shared[truth, truth].sum() + shared[predicted, predicted].sum()))


def calibration(confidence: np.ndarray, is_right: np.ndarray, bins: int = 10) -> tuple[float, list[list[float]]]:
    """The expected calibration error, and each bin's mean confidence, accuracy and cases."""
    places = np.minimum((confidence * bins).astype(int), bins - 1)
    rows = [
        [float(confidence[places == b].mean()), float(is_right[places == b].mean()), int((places == b).sum())]
        for b in np.unique(places)
    ]
    return sum(abs(said - right) * cases for said, right, cases in rows) / len(confidence), rows
