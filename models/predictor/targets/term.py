"""The heaviest sentence of a case: its months, a range for them, and the chance that it is life or death instead."""

import math
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from models.ngrams.counting import Rows
from models.ngrams.solver import COST, fit_labels, fit_values, margins
from models.ngrams.storing import StoredRows
from models.predictor.examples import Examples
from models.predictor.labels import LabelTree
from models.predictor.ragged import Ragged
from models.predictor.targets.choosing import chances_from, fit_chances, stacked
from models.predictor.targets.evidence import Evidence
from models.predictor.targets.metrics import COVERAGE
from models.predictor.targets.quantities import SIZE, quantities

if TYPE_CHECKING:
    from models.neural.training import Run

ASSURANCE = 0.9  # that a lucky validation split has not made the range too narrow
LONGEST = 300  # months: 25 years, the most for several crimes together (Criminal Law, article 69)
ERROR_COST = 0.25
QUANTITY_SCALE = 1.5  # beside n-grams of unit length
LEAST_SPREAD = 0.1


class Sentences(NamedTuple):
    months: np.ndarray
    low: np.ndarray
    high: np.ndarray
    life_or_death: np.ndarray


def _graded(facts: list[str], causes: np.ndarray, labels: LabelTree) -> Rows:
    """A case's quantities, once for each node of its causes' paths, so that a rare charge borrows from its chapter."""
    amounts = QUANTITY_SCALE * np.column_stack([quantities(facts), np.log(causes.sum(1).clip(min=1))])
    shares = causes / causes.sum(1, keepdims=True) @ labels.under.T
    cases, blocks = np.nonzero(shares > 0.01)
    values = (shares[cases, blocks, None] * amounts[cases]).astype(np.float32)
    entries, places = np.nonzero(values)
    offsets = np.searchsorted(cases[entries], np.arange(len(facts) + 1))
    return Rows(offsets, (blocks[entries] * amounts.shape[1] + places).astype(np.int32), values[entries, places])


def conformal_width(errors: np.ndarray) -> float:
    """What a new case's error stays within, at least `COVERAGE` of the time. Too few errors rule nothing out."""
    luck = NormalDist().inv_cdf(ASSURANCE) * math.sqrt(len(errors) * COVERAGE * (1 - COVERAGE))
    rank = math.ceil((len(errors) + 1) * COVERAGE + luck)
    return float(np.sort(errors)[rank - 1]) if rank <= len(errors) else math.inf


class Term(NamedTuple):
    """All of it works in ln(months + 1)."""

    text_weights: np.ndarray
    quantity_weights: np.ndarray
    gravest_weights: np.ndarray
    cause_spreads: np.ndarray
    spread_weights: np.ndarray = np.empty(0)
    width: np.ndarray = np.empty(0)
    calibration: np.ndarray = np.empty(0)

    def _signs(self, evidence: Evidence, causes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The estimate, the signs of how far it may be out, and those of life or death."""
        # Nearer the first cause's probabilities, since a doubtful second charge would lengthen the term.
        causes = (causes + evidence.probabilities) / 2
        graded = _graded(evidence.cases["fact"].to_pylist(), causes, evidence.labels)
        estimate = margins(evidence.rows, self.text_weights) + margins(graded, self.quantity_weights)
        estimate = estimate[:, 0].astype(np.float64).clip(0, math.log1p(LONGEST))
        spread = causes @ self.cause_spreads / causes.sum(1)
        doubt = stacked(1.0, estimate, estimate**2, spread, evidence.probabilities.max(1))
        return estimate, doubt, stacked(4 * margins(evidence.rows, self.gravest_weights)[:, 0], 1.0, estimate - 3)

    def predict(self, evidence: Evidence, causes: np.ndarray) -> Sentences:
        estimate, doubt, gravity = self._signs(evidence, causes)
        reach = self.width[0] * (doubt @ self.spread_weights).clip(min=LEAST_SPREAD)
        months = np.expm1(estimate).round()
        low, high = (np.expm1(estimate + side).round().clip(0, LONGEST) for side in (-reach, reach))
        return Sentences(months, low, high, chances_from(gravity, self.calibration))

    @classmethod
    def fitted(cls, examples: Examples, terms: np.ndarray, rows: StoredRows, features: int, run: "Run") -> Self:
        causes, size = examples.causes["train"], len(examples.labels.classes)
        graded, done = StoredRows(run.work / "graded"), 0
        for batch in examples.batches("train", ["fact"]):
            own = causes.take(np.arange(done, done + len(batch)))
            graded.append(_graded(batch["fact"].to_pylist(), own.marks(size), examples.labels))
            done += len(batch)

        fixed, logs = examples.order[np.isfinite(terms[examples.order])], np.log1p(terms)
        text, amounts, gravest = (
            np.zeros((n + 1, 1), np.float32) for n in (features, len(examples.labels.nodes) * (SIZE + 1), features)
        )
        text[-1] = np.median(logs[fixed])
        fit_values((rows, graded), fixed, logs, ERROR_COST, (text, amounts), run.seed)

        known, is_gravest = examples.order[~np.isnan(terms[examples.order])], np.isinf(terms)
        labels = Ragged(np.append(0, is_gravest.cumsum()), np.zeros(is_gravest.sum(), np.int64))
        gravest[-1] = -1
        fit_labels(rows, known, labels, np.full(1, COST), gravest, run.work, run.seed)
        return cls(text, amounts, gravest, _spreads(examples.classes["train"][fixed], logs[fixed], size))

    def calibrated(self, validation: Evidence, causes: np.ndarray, terms: np.ndarray) -> Self:
        """Each half of the cases teaches which errors are large, and the other half's errors are measured by that."""
        estimate, doubt, gravity = self._signs(validation, causes)
        fixed, known = np.flatnonzero(np.isfinite(terms)), ~np.isnan(terms)
        errors, halves = np.abs(np.log1p(terms) - estimate), (fixed[::2], fixed[1::2])
        taught = [_ridge(doubt[half], errors[half]) for half in halves]
        relative = [
            errors[half] / (doubt[half] @ weights).clip(min=LEAST_SPREAD)
            for half, weights in zip(halves, reversed(taught), strict=True)
        ]
        spread_weights, width = np.mean(taught, axis=0), conformal_width(np.concatenate(relative))
        calibration = fit_chances(gravity[known], np.isinf(terms[known]), np.ones(known.sum()))
        return self._replace(spread_weights=spread_weights, width=np.array([width]), calibration=calibration)


def _ridge(signs: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.linalg.solve(signs.T @ signs + np.eye(signs.shape[1]), signs.T @ values)


def _spreads(classes: np.ndarray, logs: np.ndarray, size: int) -> np.ndarray:
    """How far each cause's terms lie from their mean. A rare cause borrows five cases from the rest."""
    counts = np.bincount(classes, minlength=size)
    distances = np.abs(logs - (np.bincount(classes, logs, size) / counts.clip(min=1))[classes])
    return (np.bincount(classes, distances, size) + 5 * distances.mean()) / (counts + 5)
