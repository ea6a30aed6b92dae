"""Score answers for a dataset's test split, and compare two sets of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from extractors.preparation import preparer
from models.predictor import metrics
from models.predictor.answers import FURTHER, TRUTH, Answer, Answers, cases_in
from models.predictor.examples import TEXT, TOKENS, case_keys
from models.predictor.labels import LabelTree
from models.predictor.model import Model
from models.predictor.targets.labels import causes_in, label_columns
from models.predictor.targets.metrics import TargetScores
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
UNKNOWN_NAMES = 10


def _test_batches(model: Model, dataset: Dataset) -> Iterator[tuple[pa.Table, list[str]]]:
    """Test cases as the model expects them, and the ids of those left out because it has seen them."""
    is_own = dataset.manifest.content_hashes == model.manifest.dataset_hashes
    settings = model.text_settings
    for batch in dataset.batches(
        "test", list(dict.fromkeys([*TRUTH, "cause", *TEXT, *TOKENS, *label_columns(dataset)]))
    ):
        cases, left_out = pa.table(batch), []
        if not is_own:
            is_seen = np.isin(case_keys(cases), model.seen).any(1)
            cases, left_out = cases.filter(~is_seen), cases["id"].filter(is_seen).to_pylist()
        if settings.user_words != dataset.manifest.text.user_words:
            cases = preparer(settings).with_words(cases.drop_columns(TOKENS))
        yield cases, left_out


def _answered(model: Model, cases: pa.Table, dataset: Dataset, scores: TargetScores) -> Iterator[Answer]:
    every = model.probabilities(cases)
    further = model.further(cases, every)
    scores.add(cases, causes_in(cases, dataset), further)
    for probabilities, own in zip(every, further, strict=True):
        best, *others = (model.labels.classes[c] for c in np.argsort(-probabilities, kind="stable")[:3])
        yield Answer(
            best,
            float(probabilities.max()),
            tuple(others),
            tuple(own["causes"]),
            {name: own[name] for name in FURTHER if name in own},
        )


def answers(model: Model, dataset: Dataset) -> Answers:
    if dataset.manifest.settings.case_type != model.case_type:
        raise UserError(
            f"The model is for {model.manifest.case_type} cases and {dataset.folder} is not; give a matching pair."
        )
    trained = dict(zip(model.labels.classes, model.manifest.train_counts, strict=True))
    found = Answers(model.manifest.name, trained, model.is_fictional or dataset.manifest.fictional)
    for cases, seen in _test_batches(model, dataset):
        found.left_out += seen
        if len(cases):
            found.cases += cases_in(cases)
            found.given += _answered(model, cases, dataset, found.targets)
    if not found.cases:
        raise UserError(
            f"{dataset.folder} has no test case that the model has not trained on; give a dataset that has."
        )
    return found


def _numbered(*columns: Sequence[CausePath | None]) -> tuple[LabelTree, list[np.ndarray]]:
    """The tree of every cause in the columns, and each column as its class numbers."""
    labels = LabelTree(path for column in columns for path in column if path)
    numbers = [[labels.class_index[path] if path else metrics.NO_ANSWER for path in column] for column in columns]
    return labels, [np.array(column) for column in numbers]


def _by_level(labels: LabelTree, truth: np.ndarray, predicted: np.ndarray, depth: int) -> list[dict[str, Any]]:
    """The paper's Table 4. A path that ends higher up counts by where it ends."""
    rows = []
    for level in range(1, depth + 1):
        nodes = np.array([*(labels.node_index[path[:level]] for path in labels.classes), metrics.NO_ANSWER])
        rows.append({"level": level, **metrics.summary(nodes[truth], nodes[predicted])})
    return rows


def _confusions(labels: LabelTree, truth: np.ndarray, predicted: np.ndarray) -> list[dict[str, Any]]:
    confused = (truth != predicted) & (predicted != metrics.NO_ANSWER)
    pairs = Counter(zip(truth[confused].tolist(), predicted[confused].tolist(), strict=True))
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


def _top_3_accuracy(answers: Answers) -> float | None:
    if len(answers.trained) > 1 and not any(answer.alternatives for answer in answers.given):
        return None
    ranked = (list(dict.fromkeys([answer.cause, *answer.alternatives])) for answer in answers.given)
    return float(np.mean([case.cause in own[:3] for case, own in zip(answers.cases, ranked, strict=True)]))


def _calibration(answers: Answers, is_right: np.ndarray) -> tuple[float | None, list[list[float]]]:
    """Over the answers that state a probability."""
    stated = np.array([answer.probability for answer in answers.given], float)
    is_stated = ~np.isnan(stated)
    return metrics.calibration(stated[is_stated], is_right[is_stated]) if is_stated.any() else (None, [])


def evaluate(answers: Answers) -> dict[str, Any]:
    """A cause that a model never saw is a class that it always misses."""
    true_paths, groups = [case.cause for case in answers.cases], [case.group for case in answers.cases]
    labels, (truth, predicted) = _numbered(true_paths, [answer.cause for answer in answers.given])
    trained = np.array([answers.trained.get(path, 0) for path in labels.classes])
    precision, recall, f1, _ = metrics.per_class(truth, predicted)
    causes = [
        {"cause": labels.classes[c][-1], "train": int(trained[c]), "test": int(n)}
        | {"precision": precision[c], "recall": recall[c], "f1": f1[c]}
        for c, n in zip(*np.unique(truth, return_counts=True), strict=True)
    ]
    bands = [(name, [c for c in causes if low <= c["train"] <= high]) for low, high, name in FREQUENCY_BANDS]
    error, reliability = _calibration(answers, truth == predicted)
    return {
        **metrics.summary(truth, predicted),
        "hierarchical_f1": metrics.hierarchical_f1(truth, predicted, labels.under[1:]),
        "top_3_accuracy": _top_3_accuracy(answers),
        "calibration_error": error,
        "intervals": metrics.bootstrap(truth, predicted, groups),
        "model": answers.name,
        "fictional": answers.fictional,
        "cases": len(truth),
        "groups": len(set(groups)),
        "left_out_as_trained_on": len(answers.left_out),
        "without_prediction": int((predicted == metrics.NO_ANSWER).sum()) - answers.unknown.total(),
        "with_unknown_cause": answers.unknown.total(),
        "unknown_causes": {name[:40]: cases for name, cases in answers.unknown.most_common(UNKNOWN_NAMES)},
        "not_in_test_split": len(answers.strangers),
        "of_unseen_causes": int((trained[truth] == 0).sum()),
        "by_level": _by_level(labels, truth, predicted, max(map(len, [*answers.trained, *true_paths]))),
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
        **answers.targets.figures(),
    }


def compare(one: Answers, other: Answers) -> dict[str, Any]:
    """The paired test, on the cases that neither leaves out."""
    theirs = {case.id: answer.cause for case, answer in zip(other.cases, other.given, strict=True)}
    ours = {case.id: answer.cause for case, answer in zip(one.cases, one.given, strict=True)}
    cases = [case for case in one.cases if case.id in theirs]
    if not cases:
        raise UserError("Each test case was trained on by one of the two; compare them on another dataset.")
    _, (truth, first, second) = _numbered(
        [case.cause for case in cases], [ours[case.id] for case in cases], [theirs[case.id] for case in cases]
    )
    tests = metrics.paired_test(truth, first, second, [case.group for case in cases])
    this, that = metrics.summary(truth, first), metrics.summary(truth, second)
    return {
        "model": other.name,
        "cases": len(cases),
        "unanswered": int((second == metrics.NO_ANSWER).sum()),
        **{name: {"this": this[name], "other": that[name], **test} for name, test in tests.items()},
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
