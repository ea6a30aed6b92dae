import numpy as np
import pytest
from sklearn.svm import LinearSVC, LinearSVR

from models.ngrams import solver
from models.ngrams.counting import Rows
from models.ngrams.storing import StoredRows
from models.predictor.ragged import Ragged

CASES = 60
INTERCEPT = float(solver.BIAS) ** 0.5


def sparse(features):
    width = features.shape[1]
    offsets = np.arange(0, features.size + 1, width)
    return Rows(offsets, np.tile(np.arange(width, dtype=np.int32), len(features)), features.flatten())


def stored(path, *parts):
    rows = StoredRows(path)
    for part in parts:
        rows.append(part)
    return rows


@pytest.fixture(autouse=True)
def several_lots(monkeypatch):
    monkeypatch.setattr(solver, "LOT", 25)


@pytest.fixture
def features():
    features = np.random.default_rng(0).normal(size=(CASES, 8)).astype(np.float32)
    return features / np.linalg.norm(features, axis=1, keepdims=True)


def test_each_label_gets_the_svm_that_liblinear_finds_on_the_rows_that_teach_it(features, tmp_path):
    random = np.random.default_rng(1)
    applies, taught = random.random((CASES, 3)) < 0.4, random.integers(1, 4, CASES)
    labels, weights = Ragged.of([np.flatnonzero(row) for row in applies]), np.zeros((9, 3), np.float32)
    costs = np.full(3, solver.COST)
    rows = stored(tmp_path / "rows", sparse(features[:7]), sparse(features[7:]))
    solver.fit_labels(rows, np.arange(CASES), labels, costs, weights, tmp_path, 0, taught, passes=200)
    for label, found in enumerate(solver.margins(sparse(features), weights).T):
        svm = LinearSVC(C=solver.COST, intercept_scaling=INTERCEPT, tol=1e-8)
        svm.fit(features[taught > label], applies[taught > label, label])
        np.testing.assert_allclose(found, svm.decision_function(features), atol=1e-3)


def test_values_get_the_regression_that_liblinear_finds(features, tmp_path):
    values = features @ np.arange(8) + np.random.default_rng(1).normal(size=CASES)
    blocks = sparse(features[:, :5]), sparse(features[:, 5:])
    weights = np.zeros((6, 1), np.float32), np.zeros((4, 1), np.float32)
    rows = stored(tmp_path / "first", blocks[0]), stored(tmp_path / "second", blocks[1])
    solver.fit_values(rows, np.arange(CASES), values, 0.5, weights, 0, passes=500)
    svr = LinearSVR(C=0.5, intercept_scaling=INTERCEPT * 2**0.5, tol=1e-8, max_iter=10**5).fit(features, values)
    found = sum(map(solver.margins, blocks, weights))[:, 0]
    np.testing.assert_allclose(found, svr.predict(features), atol=1e-2)


def test_stored_rows_come_back_in_any_order_though_some_are_empty(tmp_path):
    part = Rows(np.array([0, 2, 2, 3]), np.array([5, 6, 7], np.int32), np.array([1, 2, 3], np.float32))
    taken = stored(tmp_path / "rows", part, part).take(np.array([5, 1, 0, 0]))
    assert [array.tolist() for array in taken] == [[0, 1, 1, 3, 5], [7, 5, 6, 5, 6], [3, 1, 2, 1, 2]]
