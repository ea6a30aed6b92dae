"""Fit each target that a dataset has, on the n-grams that were counted for its causes."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from models.ngrams.scorer import training_rows
from models.predictor.examples import TEXT, TOKENS, Cited, Examples, hashes
from models.predictor.model import Model
from models.predictor.targets.articles import Articles
from models.predictor.targets.causes import CauseSets
from models.predictor.targets.evidence import Evidence
from models.predictor.targets.predicting import Targets
from models.predictor.targets.term import Term

if TYPE_CHECKING:
    from models.neural.training import Run

MOST_CASES = 3000  # of validation, which fit a few weights for each target


def _sample(examples: Examples) -> tuple[np.ndarray, pa.Table]:
    """Validation rows and their cases, chosen and ordered by the hash of their ids."""
    keys = np.concatenate([hashes(batch["id"]) for batch in examples.batches("validation", [])])
    rows = np.argsort(keys, kind="stable")[:MOST_CASES]
    kept, done = [], 0
    for batch in examples.batches("validation", (*TEXT, *TOKENS)):
        kept.append(batch.filter(np.isin(np.arange(done, done + len(batch)), rows)))
        done += len(batch)
    return rows, pa.Table.from_batches(kept).take(rows.argsort().argsort())


def fit_targets(model: Model, examples: Examples, run: "Run") -> Targets | None:
    grams = model.grams
    if grams is None:
        return None
    sample, cases = _sample(examples)
    validation, rows = Evidence.of(cases, model.probabilities(cases), model.labels, grams), training_rows(run.work)
    targets = Targets(article_names=examples.articles.names)
    if examples.has_several_causes:
        truth = examples.causes["validation"].take(sample)
        targets.causes = CauseSets.fitted(examples.causes["train"], validation, truth)
    _, causes = targets.chosen_causes(validation)

    if targets.article_names:
        cited = examples.cited("validation")
        articles = Articles.fitted(examples, rows, grams.size, run)
        targets.articles = articles.calibrated(
            validation, causes, Cited(cited.articles.take(sample), cited.taught[sample])
        )
    if model.case_type == "criminal" and np.isfinite(terms := examples.terms("train")).any():
        term = Term.fitted(examples, terms, rows, grams.size, run)
        targets.term = term.calibrated(validation, causes, examples.terms("validation")[sample])
    return targets
