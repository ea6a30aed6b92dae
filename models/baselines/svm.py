"""TF-IDF baselines, from scikit-learn. They hold the train split in memory."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
import pyarrow as pa
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from models.predictor.examples import TEXT, TOKENS, Examples
from models.predictor.labels import LabelTree
from models.predictor.scorers import Saved

COST = 0.5
MOST_FEATURES = 400_000
NEVER = -2.0  # a margin below any that an SVM gives


def _vectorizer(name: str, **settings: Any) -> TfidfVectorizer:
    analysis = (
        {"analyzer": "char", "ngram_range": (1, 3), "lowercase": False} if name == "char-svm" else {"analyzer": list}
    )
    return TfidfVectorizer(sublinear_tf=True, dtype=np.float32, **analysis, **settings)


def _documents(name: str, batches: Iterable[pa.Table | pa.RecordBatch], fact_only: bool) -> Iterator[Any]:
    fact, claim = TEXT if name == "char-svm" else TOKENS
    for batch in batches:
        facts = batch[fact].to_pylist()
        if fact_only:
            yield from facts
        else:
            yield from (sought + told for sought, told in zip(batch[claim].to_pylist(), facts, strict=True))


def one_against_rest(
    features: Any, targets: np.ndarray, size: int, seed: int, weighting: str | None = None
) -> np.ndarray:
    """A column of weights for each of `size` targets, the bias last. A target with no example never wins."""
    weights = np.zeros((features.shape[1] + 1, size), np.float32)
    weights[-1], present = NEVER, np.unique(targets)
    if len(present) < 2:
        weights[-1, present] = 1
        return weights
    svm = LinearSVC(C=COST, class_weight=weighting, random_state=seed).fit(features, targets)
    fitted = np.vstack([svm.coef_.T, svm.intercept_])
    weights[:, present] = np.hstack([-fitted, fitted]) if len(present) == 2 else fitted
    return weights


def _decisions(labels: LabelTree) -> list[tuple[int, int]]:
    return sorted({step for path in labels.classes for step in labels.steps(path)})


def _top_down(features: Any, classes: np.ndarray, labels: LabelTree, seed: int) -> np.ndarray:
    """One SVM at each inner node, trained on the cases under it."""
    decisions, columns = _decisions(labels), []
    for parent in np.flatnonzero(labels.is_inner).tolist():
        options = [child for node, child in decisions if node == parent]
        chosen = [dict(labels.steps(path)).get(parent) for path in labels.classes]
        targets = np.array([-1 if child is None else options.index(child) for child in chosen])[classes]
        columns.append(one_against_rest(features[targets >= 0], targets[targets >= 0], len(options), seed))
    return np.hstack(columns)


def _node_regression(features: Any, classes: np.ndarray, labels: LabelTree) -> np.ndarray:
    ridge = Ridge(solver="lsqr", tol=1e-3).fit(features, labels.under.T[classes].astype(np.float32))
    return np.vstack([ridge.coef_.T, ridge.intercept_]).astype(np.float32)


class SvmScorer:
    def __init__(
        self, name: str, vectorizer: TfidfVectorizer, weights: np.ndarray, labels: LabelTree, fact_only: bool
    ) -> None:
        self._fact_only = fact_only
        self._name, self._vectorizer, self._weights, self._labels = name, vectorizer, weights, labels

    @classmethod
    def trained(cls, name: str, examples: Examples, seed: int, fact_only: bool = False) -> Self:
        vectorizer = _vectorizer(name, min_df=min(2, len(examples.order)), max_features=MOST_FEATURES)
        documents = _documents(name, examples.batches("train", (*TEXT, *TOKENS)), fact_only)
        features = vectorizer.fit_transform(documents)[examples.order]
        classes, labels = examples.classes["train"][examples.order], examples.labels
        if name == "top-down-svm":
            weights = _top_down(features, classes, labels, seed)
        elif name == "cssa":
            weights = _node_regression(features, classes, labels)
        else:
            weights = one_against_rest(
                features, classes, len(labels.classes), seed, "balanced" if name == "char-svm" else None
            )
        return cls(name, vectorizer, weights, labels, fact_only)

    def scores(self, cases: pa.Table | pa.RecordBatch) -> np.ndarray:
        features = self._vectorizer.transform(_documents(self._name, [cases], self._fact_only))
        margins = features @ self._weights[:-1] + self._weights[-1]
        if self._name == "top-down-svm":
            return self._walked_down(margins)
        if self._name == "cssa":
            # CSSA (Bi and Kwok, 2011) seeks the subtree of most weight among regressed nodes. With one label a
            # case the subtrees are the paths, so each can be tried; a node counts for what it has above one half.
            return (margins - 0.5) @ self._labels.under
        return margins

    def _walked_down(self, margins: np.ndarray) -> np.ndarray:
        """The greedy path scores 0, and any other loses what each of its choices fell short by."""
        decisions = _decisions(self._labels)
        parents = np.array([parent for parent, _ in decisions])
        shortfall = margins - np.stack([margins[:, parents == parent].max(1) for parent in parents], 1)
        on_path = np.array([[step in self._labels.steps(path) for path in self._labels.classes] for step in decisions])
        return shortfall @ on_path

    def saved(self) -> Saved:
        terms = self._vectorizer.get_feature_names_out().tolist()
        settings = {"name": self._name, "fact_only": self._fact_only}
        return Saved("svm", settings, terms, {"weights": self._weights, "idf": self._vectorizer.idf_})

    @classmethod
    def restored(cls, saved: Saved, labels: LabelTree) -> Self:
        vectorizer = _vectorizer(saved.settings["name"], vocabulary=saved.vocabulary)
        vectorizer.idf_ = saved.arrays["idf"]
        fact_only = saved.settings.get("fact_only", False)  # format 1 always read the claim
        return cls(saved.settings["name"], vectorizer, saved.arrays["weights"], labels, fact_only)
