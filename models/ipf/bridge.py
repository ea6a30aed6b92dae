"""From a client's words to a court's: what the reasoning of the closest cases says that like cases' does not.

Nothing is trained or stored. The wording is learned afresh for each query, so it follows every change to the base.
"""

from typing import NamedTuple

import numpy as np

from models.ipf.store.reasoning import Characters, is_pair

TEACHERS = 60  # the closest cases, of which the first counts five times the last
LEAST_TEACHERS = 2  # what one case alone says is mostly its names and places
MOST_PAIRS = 80
DOUBT = 2.0  # added to both counts, so that a pair seen twice where once was expected means little
LENGTH_PENALTY = 0.5


class Wording(NamedTuple):
    """Pairs of characters, each with a weight."""

    pairs: np.ndarray
    weights: np.ndarray

    def held_by(self, texts: Characters) -> np.ndarray:
        """The weight of the pairs that each text has."""
        rows, indexes = texts.find(self.pairs)
        return np.bincount(rows, self.weights[indexes], len(texts.lengths)).astype(float)

    def in_best_passage(self, texts: Characters) -> np.ndarray:
        passages, rows = texts.passages()
        best = np.zeros(len(texts.lengths))
        np.maximum.at(best, rows, self.held_by(passages))
        return best

    def throughout(self, texts: Characters, usual_length: float) -> np.ndarray:
        return self.held_by(texts) / (1 - LENGTH_PENALTY + LENGTH_PENALTY * texts.lengths / usual_length)


def learn(like_cases: Characters) -> Wording:
    """From the reasoning of like cases, closest first. What all of them say, such as a formula, gets no weight."""
    cases = len(like_cases.lengths)
    teachers = min(TEACHERS, (cases + 3) // 4)
    terms, holders = np.unique(like_cases.take(np.arange(teachers)).counted().terms, return_counts=True)
    pairs = terms[is_pair(terms) & (holders >= LEAST_TEACHERS)]
    if not len(pairs):
        return Wording(pairs, np.empty(0))

    say = np.zeros(cases)
    say[:teachers] = 1 / (np.arange(teachers) + teachers / 4)
    say *= teachers / say.sum()
    rows, indexes = like_cases.find(pairs)
    seen = np.bincount(indexes, say[rows], len(pairs))
    expected = np.bincount(indexes, minlength=len(pairs)) * teachers / cases
    weights = seen * np.log((seen + DOUBT) / (expected + DOUBT))
    telling = np.argsort(-weights, kind="stable")[:MOST_PAIRS]
    telling = telling[weights[telling] > 0]
    return Wording(pairs[telling], weights[telling])
