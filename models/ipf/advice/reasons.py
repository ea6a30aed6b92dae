"""Among the leading answers to a question, prefer the cases whose holding takes it up."""

from typing import TYPE_CHECKING

import numpy as np

from models.ipf.advice.copies import firsts_of_series
from models.ipf.advice.holdings import closeness, decides, holding, point_in
from models.ipf.advice.on_point import narrowest_issues, tells_its_case
from models.ipf.queries import Query
from models.ipf.store.casebase import CaseBase

if TYPE_CHECKING:
    from models.ipf.search import Ranked

CONTENDERS = 100
READ = 20  # of the contenders, with a series counted once
# Each adds this share to a score.
REASONED_WORTH, CLOSENESS_WORTH, DECIDING_WORTH, ISSUE_WORTH = 0.2, 0.22, 0.05, 0.05


def _merits(base: CaseBase, query: Query, ranked: "Ranked", numbers: np.ndarray) -> np.ndarray:
    issues, quoted, merits = narrowest_issues(base, query), [], np.zeros(len(numbers))
    for place, number in enumerate(numbers.tolist()):
        case, point = base.whole(number), point_in(base.evidence(number), query, issues, ranked.wording)
        held = holding(case, point)
        quoted.append(case["text"][held.start : held.end])
        if held.end:
            merits[place] += REASONED_WORTH
        if decides(quoted[-1]):
            merits[place] += DECIDING_WORTH
        if point.lead and held.has(point.lead):
            merits[place] += ISSUE_WORTH
    return merits + CLOSENESS_WORTH * closeness(quoted, query.text, ranked.wording)


def by_holdings(base: CaseBase, query: Query, ranked: "Ranked") -> "Ranked":
    """Bare facts, and a case that is not read, count as middling. A judgment without reasons gains nothing."""
    if not (query.text and ranked.wording and len(ranked.numbers)) or tells_its_case(query):
        return ranked
    firsts = firsts_of_series(base, ranked.numbers[:CONTENDERS])
    is_reasoned = base.has_reasoning[ranked.numbers]
    read = np.unique(firsts[is_reasoned[:CONTENDERS]])[:READ]
    if not len(read):
        return ranked
    own = _merits(base, query, ranked, ranked.numbers[read])
    merits = np.full(len(ranked.numbers), np.median(own))
    merits[read] = own
    merits[: len(firsts)] = merits[firsts]
    unreasoned = np.flatnonzero(~is_reasoned)
    is_decided = np.array([bool(outcome) for outcome in base.values("outcome", ranked.numbers[unreasoned])], bool)
    merits[unreasoned[is_decided]] = 0
    scores = ranked.scores * (1 + query.pointedness * merits)
    order = np.argsort(-scores, kind="stable")
    return ranked._replace(numbers=ranked.numbers[order], scores=scores[order])
