"""Among the leading answers to a question, prefer the cases whose holding takes it up."""

from statistics import median

import numpy as np

from models.ipf.advice.copies import firsts_of_series
from models.ipf.advice.holdings import closeness, decides, holding, point_in
from models.ipf.advice.on_point import narrowest_issues, tells_its_case
from models.ipf.queries import Query
from models.ipf.search import Ranked, rank_cases
from models.ipf.store.casebase import CaseBase

CONTENDERS = 100
READ = 20  # of the contenders, with a series counted once
# Each adds this share to a score.
REASONED_WORTH, CLOSENESS_WORTH, DECIDING_WORTH, ISSUE_WORTH = 0.2, 0.22, 0.05, 0.05


def _merits(base: CaseBase, query: Query, ranked: Ranked, numbers: list[int]) -> np.ndarray:
    issues, quoted, merits = narrowest_issues(base, query), [], np.zeros(len(numbers))
    for place, number in enumerate(numbers):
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


def by_holdings(base: CaseBase, query: Query, ranked: Ranked, is_filtered: bool = False) -> Ranked:
    """Bare facts, and a case that is not read, count as middling. A judgment without reasons gains nothing.

    The same cases are read whatever the filters, so that a filter narrows the results and does not reorder them.
    """
    if not (query.text and ranked.wording and len(ranked.numbers)) or tells_its_case(query):
        return ranked
    contenders = (rank_cases(base, query, top=CONTENDERS) if is_filtered else ranked).numbers[:CONTENDERS]
    contenders = contenders[base.has_reasoning[contenders]]
    if not len(contenders):
        return ranked
    firsts = contenders[firsts_of_series(base, contenders)].tolist()
    read = list(dict.fromkeys(firsts))[:READ]
    own = dict(zip(read, _merits(base, query, ranked, read), strict=True))
    known = {number: own[first] for number, first in zip(contenders.tolist(), firsts, strict=True) if first in own}
    unreasoned = ranked.numbers[~base.has_reasoning[ranked.numbers]].tolist()
    known |= {number: 0 for number, ended in zip(unreasoned, base.values("outcome", unreasoned), strict=True) if ended}
    middling = median(own.values())
    merits = np.array([known.get(number, middling) for number in ranked.numbers.tolist()])
    scores = ranked.scores * (1 + query.pointedness * merits)
    order = np.argsort(-scores, kind="stable")
    return ranked._replace(numbers=ranked.numbers[order], scores=scores[order])
