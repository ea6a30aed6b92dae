"""Lift the cases whose reasoning turns on the query's point above those that only tell a like story."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from models.ipf import ranking
from models.ipf.queries import Query
from models.ipf.store.casebase import CaseBase
from schemas.elements import FEATURE, ISSUE, PRO_CLAIMANT, PRO_RESPONDENT, Element

if TYPE_CHECKING:
    from models.ipf.bridge import Wording

LIKE_CASES = 1000  # what is usual for such a dispute is judged among these
READ_CLOSELY = 300
KIND_WORTH = {ISSUE: 1.0, PRO_CLAIMANT: 0.5, PRO_RESPONDENT: 0.5, FEATURE: 0.2}
RARE = 0.002  # an element in this share of the cases, or fewer, has its full worth


class Signals(NamedTuple):
    """What each sign of a shared point counts, beside the blend."""

    words: float = 5.0
    """The query's own words in the reasoning."""
    elements: float = 5.0
    passage: float = 5.0
    """The courts' wording of the point, in the one passage that has most of it."""
    wording: float = 3.5
    """The same, anywhere in the reasoning."""


def _shared_elements(base: CaseBase, query: Query) -> np.ndarray:
    """Rarer elements count more, and a case that has them all gets at most 1. A guessed cause is not a point."""
    worth: dict[Element, float] = {}
    for element in query.points:
        share = (len(base.having(element)) + 0.5) / (base.size + 1)
        worth[element] = KIND_WORTH[element.kind] * min(1, np.log(share) / np.log(RARE))
    whole = max(1, sum(worth.values()))
    return ranking.coverage(base, {element: value / whole for element, value in worth.items()})


def lift(
    base: CaseBase, query: Query, blend: np.ndarray, within: np.ndarray | None, signals: Signals
) -> tuple[np.ndarray, "Wording | None"]:
    """The scores, and the wording that was learned. Filters choose what is read closely, not what is learned from."""
    from models.ipf.bridge import learn

    if query.in_reasoning is None:
        return blend, None
    strength = query.pointedness * np.count_nonzero(base.has_reasoning) / base.size
    scores = blend + np.float32(strength * signals.words) * query.in_reasoning
    if query.points:
        scores += np.float32(strength * signals.elements) * _shared_elements(base, query)
    if query.own_number is not None:
        scores[query.own_number] = 0

    is_candidate = (scores > 0) & base.has_reasoning
    like_cases = ranking.best(scores, np.flatnonzero(is_candidate), [base.precedence], LIKE_CASES)
    if not len(like_cases):
        return scores, None
    their_reasoning = base.reasoning(like_cases)
    wording = learn(their_reasoning)

    read = leaders = like_cases[:READ_CLOSELY]
    if within is not None:
        passing = ranking.best(scores, np.flatnonzero(is_candidate & within), [base.precedence], READ_CLOSELY)
        read = np.concatenate([leaders, np.setdiff1d(passing, leaders)])
    texts = base.reasoning(read)
    for weight, held in (
        (signals.passage, wording.in_best_passage(texts)),
        (signals.wording, wording.throughout(texts, their_reasoning.lengths.mean())),
    ):
        scores[read] += strength * weight * held / (held[: len(leaders)].max() or 1)
    return scores, wording
