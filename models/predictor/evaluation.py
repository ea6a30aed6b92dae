"""Score a model on a dataset's test split."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from extractors.preparation import preparer
from models.predictor import metrics
from models.predictor.examples import TEXT, TOKENS, case_keys
from models.predictor.labels import LabelTree
from models.predictor.model import Model
from schemas.causes import CausePath, is_within
from schemas.errors import UserError
from schemas.storage.dataset import Dataset

FREQUENCY_BANDS = (
    (0, 0, "never trained on"),
    (1, 49, "1 to 49"),
    (50, 199, "50 to 199"),
    (200, 999, "200 to 999"),
    (1000, np.inf, "1,000 or more"),
)
CONFUSED_PAIRS = 100
ILLUSTRATIONS = 4


class Answers(NamedTuple):
    truth: list[CausePath]
    best: np.ndarray
    """The model's three likeliest classes for each case."""
    confidence: np.ndarray
    left_out: int


def _test_batches(model: Model, dataset: Dataset) -> Iterator[tuple[pa.Table, int]]:
    """Test cases as the model expects them, and how many were left out because it has seen them."""
    is_own = dataset.manifest.content_hashes == model.manifest.dataset_hashes
    settings = model.text_settings
    for batch in dataset.batches("test", ["id", "cause", "cause_path", *TEXT, *TOKENS]):
        cases = pa.table(batch)
        if not is_own:
            cases = cases.filter(~np.isin(case_keys(cases), model.seen).any(1))
        if settings.user_words != dataset.manifest.text.user_words:
            cases = preparer(settings).with_words(cases.drop_columns(TOKENS))
        yield cases, len(batch) - len(cases)


def answers(model: Model, dataset: Dataset) -> Answers:
    if dataset.manifest.settings.case_type != model.case_type:
        raise UserError(
            f"The model is for {model.manifest.case_type} cases and {dataset.folder} is not; give a matching pair."
        )
    truth: list[CausePath] = []
    best, confidence, left_out = [], [], 0
    for cases, seen in _test_batches(model, dataset):
        left_out += seen
        if len(cases):
            probabilities = model.probabilities(cases)
            truth += map(tuple, cases["cause_path"].to_pylist())
            best.append(np.argsort(-probabilities, kind="stable")[:, :3].copy())
            confidence.append(probabilities.max(1))
    if not truth:
        raise UserError(
            f"{dataset.folder} has no test case that the model has not trained on; give a dataset that has."
        )
    return Answers(truth, np.concatenate(best), np.concatenate(confidence), left_out)


def _by_level(labels: LabelTree, truth: np.ndarray, predicted: np.ndarray) -> list[dict[str, Any]]:
    """The paper's Table 4. A path that ends higher up counts by where it ends."""
    rows = []
    for level in range(1, max(map(len, labels.classes)) + 1):
        nodes = np.array([labels.node_index[path[:level]] for path in labels.classes])
        rows.append({"level": level, **metrics.summary(nodes[truth], nodes[predicted])})
    return rows


def _confusions(labels: LabelTree, truth: np.ndarray, predicted: np.ndarray) -> list[dict[str, Any]]:
    pairs = Counter(zip(truth[truth != predicted].tolist(), predicted[truth != predicted].tolist(), strict=True))
    rows = []
    for (true, said), cases in sorted(pairs.items(), key=lambda pair: (-pair[1], pair[0]))[:CONFUSED_PAIRS]:
        one, other = labels.classes[true], labels.classes[said]
        rows.append(
            {
                "cause": one[-1],
                "taken_for": other[-1],
                "cases": cases,
                "same_line": is_within(one, other) or is_within(other, one),
                "same_parent": one[:-1] == other[:-1],
            }
        )
    return rows


def evaluate(model: Model, given: Answers) -> dict[str, Any]:
    """A cause that the model never saw is a class that it always misses."""
    labels = LabelTree([*model.labels.classes, *given.truth])
    own = labels.encode(model.labels.classes)
    truth, best = labels.encode(given.truth), own[given.best]
    predicted = best[:, 0]
    trained = np.zeros(len(labels.classes), np.int64)
    trained[own] = model.manifest.train_counts
    precision, recall, f1, _ = metrics.per_class(truth, predicted)
    causes = [
        {"cause": labels.classes[c][-1], "train": int(trained[c]), "test": int(n)}
        | {"precision": precision[c], "recall": recall[c], "f1": f1[c]}
        for c, n in zip(*np.unique(truth, return_counts=True), strict=True)
    ]
    bands = [(name, [c for c in causes if low <= c["train"] <= high]) for low, high, name in FREQUENCY_BANDS]
    error, reliability = metrics.calibration(given.confidence, truth == predicted)
    return {
        **metrics.summary(truth, predicted),
        "hierarchical_f1": metrics.hierarchical_f1(truth, predicted, labels.under[1:]),
        "top_3_accuracy": float((best == truth[:, None]).any(1).mean()),
        "calibration_error": error,
        "intervals": metrics.bootstrap(truth, predicted),
        "model": model.manifest.name,
        "fictional": model.is_fictional,
        "cases": len(truth),
        "left_out_as_trained_on": given.left_out,
        "of_unseen_causes": int((trained[truth] == 0).sum()),
        "by_level": _by_level(labels, truth, predicted),
        "by_frequency": [
            {
                "train_cases": name,
                "causes": len(band),
                "cases": sum(c["test"] for c in band),
                "macro_f1": np.mean([c["f1"] for c in band]),
            }
            for name, band in bands
            if band
        ],
        "reliability": reliability,
        "most_confused": _confusions(labels, truth, predicted),
        "by_cause": causes,
    }


def illustrations(model: Model, dataset: Dataset) -> list[dict[str, Any]]:
    """A few test cases with their attention, as in the paper's Figure 3."""
    cases = next(cases for cases, _ in _test_batches(model, dataset) if len(cases))
    cases = cases.take(np.argsort(case_keys(cases)[:, 0])[:ILLUSTRATIONS])
    classes = model.probabilities(cases).argmax(1)
    return [
        {"cause": cause, "path": model.labels.classes[predicted], "words": words, "weights": weights.tolist()}
        for cause, predicted, (words, weights) in zip(
            cases["cause"].to_pylist(), classes, model.attention(cases, classes), strict=False
        )
    ]
