"""Scores of a classifier, from class numbers."""

from collections.abc import Iterator, Sequence

import numpy as np

NO_ANSWER = -1  # a prediction that is wrong, and is no class of its own
COMPARED = ("accuracy", "macro_f1")
_TIE = 1e-12  # the same difference, summed in another order


def per_class(
    truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Precision, recall and F1 of each class, and which classes were true or predicted at all.

    `weights` says how many times each case counts.
    """
    size = max(truth.max(), predicted.max()) + 1

    def count(classes: np.ndarray) -> np.ndarray:
        return np.bincount(classes - NO_ANSWER, weights, size + 1)[1:]

    right, true, said = count(np.where(truth == predicted, truth, NO_ANSWER)), count(truth), count(predicted)
    return right / said.clip(min=1), right / true.clip(min=1), 2 * right / (true + said).clip(min=1), true + said > 0


def summary(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> dict[str, float]:
    """As in scikit-learn, a macro score averages over the classes that were true or predicted."""
    precision, recall, f1, present = per_class(truth, predicted, weights)
    return {
        "accuracy": float(np.average(truth == predicted, weights=weights)),
        "macro_precision": float(precision[present].mean()),
        "macro_recall": float(recall[present].mean()),
        "macro_f1": float(f1[present].mean()),
    }


def _numbered(groups: Sequence[str]) -> tuple[np.ndarray, int]:
    """By name, so that the order of the cases does not matter."""
    numbers = {name: number for number, name in enumerate(sorted(set(groups)))}
    return np.array([numbers[name] for name in groups]), len(numbers)


def resamples(groups: Sequence[str], draws: int) -> Iterator[np.ndarray]:
    """How many times each case is drawn, when whole groups are drawn with replacement."""
    random, (numbers, size) = np.random.default_rng(0), _numbered(groups)
    for _ in range(draws):
        yield np.bincount(random.integers(size, size=size), minlength=size).astype(float)[numbers]


def bootstrap(
    truth: np.ndarray, predicted: np.ndarray, groups: Sequence[str], draws: int = 500
) -> dict[str, list[float]]:
    """95% percentile intervals over resampled groups."""
    samples = [summary(truth, predicted, weights) for weights in resamples(groups, draws)]
    return {name: np.percentile([sample[name] for sample in samples], [2.5, 97.5]).tolist() for name in samples[0]}


def paired_test(
    truth: np.ndarray, one: np.ndarray, other: np.ndarray, groups: Sequence[str], draws: int = 2000
) -> dict[str, dict[str, float | list[float]]]:
    """By how much `one` is ahead: a 95% interval over resampled groups, and a two-sided permutation test.

    If neither is better, swapping their answers for any group gives a difference as likely as the one seen.
    """

    def lead(first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        ours, theirs = summary(truth, first, weights), summary(truth, second, weights)
        return np.array([ours[name] - theirs[name] for name in COMPARED])

    seen = lead(one, other)
    intervals = np.percentile([lead(one, other, weights) for weights in resamples(groups, draws)], [2.5, 97.5], axis=0)
    random, (numbers, size) = np.random.default_rng(0), _numbered(groups)
    as_large = np.ones(len(COMPARED))  # the answers as they stand are one of the permutations
    for _ in range(draws):
        swapped = (random.random(size) < 0.5)[numbers]
        as_large += abs(lead(np.where(swapped, other, one), np.where(swapped, one, other))) >= abs(seen) - _TIE
    return {
        name: {
            "difference": float(seen[i]),
            "interval": intervals[:, i].tolist(),
            "p_value": float(as_large[i] / (draws + 1)),
        }
        for i, name in enumerate(COMPARED)
    }


def hierarchical_f1(truth: np.ndarray, predicted: np.ndarray, under: np.ndarray) -> float:
    """F1 over the nodes of the true and predicted paths. `under[n, c]` says whether class c's path has node n."""
    nodes = np.pad(under, ((0, 0), (0, 1))).astype(np.float64)  # the last column is NO_ANSWER, which has none
    shared = nodes.T @ nodes
    return float(2 * shared[truth, predicted].sum() / (shared[truth, truth].sum() + shared[predicted, predicted].sum()))


def calibration(confidence: np.ndarray, is_right: np.ndarray, bins: int = 10) -> tuple[float, list[list[float]]]:
    """The expected calibration error, and each bin's mean confidence, accuracy and cases."""
    places = np.minimum((confidence * bins).astype(int), bins - 1)
    rows = [
        [float(confidence[places == b].mean()), float(is_right[places == b].mean()), int((places == b).sum())]
        for b in np.unique(places)
    ]
    return sum(abs(said - right) * cases for said, right, cases in rows) / len(confidence), rows
