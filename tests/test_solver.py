import numpy as np
import pytest
from sklearn.svm import LinearSVC, LinearSVR

from models.ngrams import solver
from models.ngrams.counting import Rows
from models.predictor.ragged import Ragged

CASES = 60
INTERCEPT = float(solver.BIAS) ** 0.5


def sparse(features):
    width = features.shape[1]
    offsets = np.arange(0, features.size + 1, width)
    return Rows(offsets, np.tile(np.arange(width, dtype=np.int32), len(features)), features.flatten())


@pytest.fixture
def features():
    features = np.random.default_rng(0).normal(size=(CASES, 8)).astype(np.float32)
    return features / np.linalg.norm(features, axis=1, keepdims=True)


def test_each_label_gets_the_svm_that_liblinear_finds_on_the_rows_that_teach_it(features, tmp_path):
    random = np.random.default_rng(1)
    applies, taught = random.random((CASES, 3)) < 0.4, random.integers(1, 4, CASES)
    labels, weights = Ragged.of([np.flatnonzero(row) for row in applies]), np.zeros((9, 3), np.float32)
    costs = np.full(3, solver.COST)
    solver.fit_labels(sparse(features), np.arange(CASES), labels, costs, weights, tmp_path, 0, taught, passes=200)
    for label, found in enumerate(solver.margins(sparse(features), weights).T):
        svm = LinearSVC(C=solver.COST, intercept_scaling=INTERCEPT, tol=1e-8)
        svm.fit(features[taught > label], applies[taught > label, label])
        np.testing.assert_allclose(found, svm.decision_function(features), atol=1e-3)


def test_values_get_the_regression_that_liblinear_finds(features):
    values = features @ np.arange(8) + np.random.default_rng(1).normal(size=CASES)
    blocks = sparse(features[:, :5]), sparse(features[:, 5:])
    weights = np.zeros((6, 1), np.float32), np.zeros((4, 1), np.float32)
    solver.fit_values(blocks, np.arange(CASES), values, 0.5, weights, 0, passes=500)
    svr = LinearSVR(C=0.5, intercept_scaling=INTERCEPT * 2**0.5, tol=1e-8, max_iter=10**5).fit(features, values)
    found = sum(map(solver.margins, blocks, weights))[:, 0]
    np.testing.assert_allclose(found, svr.predict(features), atol=1e-2)
