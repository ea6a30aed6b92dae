"""Fit each target that a dataset has, on the n-grams that were counted for its causes."""

from typing import TYPE_CHECKING

import numpy as np

from models.ngrams.storing import StoredRows
from models.predictor.examples import TEXT, TOKENS, Cited, Examples
from models.predictor.joining import joined_cases, joined_causes, pairs_to_join
from models.predictor.model import Model
from models.predictor.targets.articles import Articles
from models.predictor.targets.causes import CauseSets, rarity
from models.predictor.targets.evidence import Evidence
from models.predictor.targets.labels import Cases
from models.predictor.targets.predicting import Targets
from models.predictor.targets.term import Term

if TYPE_CHECKING:
    from models.neural.training import Run

MOST_CASES = 3000  # of validation, which fit a few weights for each target
JOINED_SHARE = 0.5


def fit_targets(examples: Examples, rows: StoredRows, features: int, run: "Run") -> Targets:
    """What the train split teaches. They cannot predict until they are calibrated."""
    targets = Targets(article_names=examples.articles.names)
    if targets.article_names:
        targets.articles = Articles.fitted(examples, rows, features, run)
    is_criminal = examples.dataset.manifest.settings.case_type == "criminal"
    if is_criminal and np.isfinite(terms := examples.terms("train")).any():
        targets.term = Term.fitted(examples, terms, rows, features, run)
    return targets


def calibrate_targets(fitted: Targets, model: Model, examples: Examples, seed: int) -> Targets:
    """On what the model says of validation cases."""
    grams = model.grams
    assert grams
    sample = examples.order_of("validation")[:MOST_CASES]
    cases = examples.take("validation", sample, (*TEXT, *TOKENS))

    def evidence(cases: Cases) -> Evidence:
        return Evidence.of(cases, model.probabilities(cases), model.labels, grams)

    validation, targets = evidence(cases), Targets(article_names=fitted.article_names)
    counts_for = np.ones(len(sample))
    if examples.has_several_causes:
        truth = examples.causes["validation"].take(sample)
        lessons, counts_for = [(validation, truth)], rarity(truth, examples.counts)
        pairs = pairs_to_join(examples, "validation", JOINED_SHARE, seed)[: int(JOINED_SHARE * MOST_CASES)]
        if len(pairs):
            joined = joined_cases(examples, "validation", pairs, (*TEXT, *TOKENS))
            lessons.append((evidence(joined), joined_causes(examples.causes["validation"], pairs)))
        targets.causes = CauseSets.fitted(examples.causes["train"], *lessons)
    _, causes = targets.chosen_causes(validation)

    if fitted.articles:
        cited = examples.cited("validation")
        targets.articles = fitted.articles.calibrated(
            validation, causes, Cited(cited.articles.take(sample), cited.taught[sample]), counts_for
        )
    if fitted.term:
        targets.term = fitted.term.calibrated(validation, causes, examples.terms("validation")[sample])
    return targets
