"""The articles that a court would apply: those that go with the predicted causes, as the text bears them out."""

from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from models.ngrams.solver import COST, fit_labels, margins
from models.ngrams.storing import StoredRows
from models.predictor.examples import Cited, Examples
from models.predictor.ragged import Ragged
from models.predictor.targets.choosing import chances_from, fit_chances, how_many, log_odds, stacked
from models.predictor.targets.evidence import Evidence

if TYPE_CHECKING:
    from models.neural.training import Run

MOST_READ = 64  # articles that get weights of their own; rarer ones follow from the causes alone
MOST_FEATURES = 40_000
PASSES = 3
CANDIDATES = 24  # of each kind
LEAST_CHANCE = 0.25  # of an article that is added to those of the offence


def citing_rates(causes: Ragged, cited: Cited, shape: tuple[int, int]) -> np.ndarray:
    """The chance that each cause brings each article with it.

    A case's causes share the credit for an article by those chances (noisy-or), so that a charge which often comes
    with theft does not learn theft's article.
    """
    could = np.zeros((shape[0], shape[1] + 1))
    np.add.at(could, (causes.values, cited.taught[causes.owners()]), 1)
    could = could[:, ::-1].cumsum(1)[:, ::-1][:, 1:]
    suspects = causes.take(cited.articles.owners())
    citation = suspects.owners()
    cells = np.ravel_multi_index((suspects.values, cited.articles.values[citation]), shape)
    rates = np.full(shape, 0.5)
    for _ in range(10):
        own = rates.ravel()[cells]
        by_any = -np.expm1(np.bincount(citation, np.log1p(-own)))
        rates = np.bincount(cells, own / by_any[citation], rates.size).reshape(shape) / (could + 0.5)
    return rates.astype(np.float32)


class Articles(NamedTuple):
    rates: np.ndarray
    read: np.ndarray
    """The articles that have a column of `weights`."""
    weights: np.ndarray
    is_offence: np.ndarray
    calibration: np.ndarray
    """A row for the articles of offences, and one for the rest."""

    def _signs(self, evidence: Evidence, causes: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each kind of article, each case's candidates and the signs that they apply."""
        expected = causes.astype(np.float32) @ self.rates
        margin, is_read = np.zeros_like(expected), np.isin(np.arange(len(self.is_offence)), self.read)
        margin[:, self.read] = margins(evidence.rows, self.weights)
        promise = expected + np.where(is_read, (1 + margin) / 2, expected)
        kinds = []
        for kind in map(np.flatnonzero, (self.is_offence, ~self.is_offence)):
            candidates = kind[np.argsort(-promise[:, kind], kind="stable")[:, :CANDIDATES]]
            odds, own = (np.take_along_axis(values, candidates, 1) for values in (log_odds(expected), margin))
            has_margin = is_read[candidates]
            kinds.append((candidates, stacked(odds, 1.0, own, has_margin, np.where(has_margin, odds, 0))))
        return kinds

    def predict(self, evidence: Evidence, causes: np.ndarray) -> list[list[int]]:
        """The articles of the offence first, and each kind from the likeliest down."""
        chosen: list[list[int]] = [[] for _ in causes]
        for (candidates, signs), calibration in zip(self._signs(evidence, causes), self.calibration, strict=True):
            if not candidates.size:
                continue
            for articles, own, chances in zip(chosen, candidates, chances_from(signs, calibration), strict=True):
                order = np.argsort(-chances, kind="stable")
                if not articles or chances.max() >= LEAST_CHANCE:
                    articles += own[order[: how_many(chances[order])]].tolist()
        return chosen

    @classmethod
    def fitted(cls, examples: Examples, rows: StoredRows, features: int, run: "Run") -> Self:
        cited, size = examples.cited("train"), len(examples.articles.names)
        rates = citing_rates(examples.causes["train"], cited, (len(examples.labels.classes), size))
        read = np.sort(np.argsort(-np.bincount(cited.articles.values), kind="stable")[:MOST_READ])
        offsets, articles = cited.articles.where(np.isin(cited.articles.values, read))
        labels = Ragged(offsets, np.searchsorted(read, articles))
        taught, costs = np.searchsorted(read, cited.taught), np.full(len(read), COST)
        weights = np.zeros((min(features, MOST_FEATURES) + 1, len(read)), np.float32)
        order = examples.order[taught[examples.order] > 0]
        fit_labels(rows, order, labels, costs, weights, run.work, run.seed, taught, PASSES)
        return cls(rates, read, weights, np.arange(size) < examples.articles.offences, np.empty(0))

    def calibrated(self, validation: Evidence, causes: np.ndarray, truth: Cited, rarity: np.ndarray) -> Self:
        """For the articles of offences a case counts for its `rarity`, as it does for their charges."""
        marks, calibration = truth.articles.marks(len(self.is_offence)), []
        kinds = zip(self._signs(validation, causes), (rarity, np.ones(len(rarity))), strict=True)
        for (candidates, signs), counts_for in kinds:
            known = candidates < truth.taught[:, None]
            applies = np.take_along_axis(marks, candidates, 1)[known]
            calibration.append(fit_chances(signs[known], applies, counts_for[known.nonzero()[0]]))
        return self._replace(calibration=np.array(calibration))
