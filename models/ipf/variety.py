"""Keep the top places varied: a series of suits takes one, and a doubtful cause does not take them all."""

from collections import Counter, defaultdict

import numpy as np

from models.ipf.advice.copies import likeness, parties_in
from models.ipf.queries import Query
from models.ipf.search import Ranked
from models.ipf.store.casebase import CaseBase
from schemas.elements import Element

SPARE = 1000  # cases ranked beyond those asked for, to take the places that folding frees
BATCH = 100  # cases compared at once
NEAR_IDENTICAL = 0.6  # the share of their character pairs that the reasoning of two serial cases has in common
SURE = 0.7  # the chance at which a cause is no longer in doubt
SHARED_PLACES = 10
CONTENDERS = 40  # results, among which the other causes' best are sought
WORTH_A_PLACE = 0.7  # of the score of the case that it passes


def _firsts(base: CaseBase, numbers: np.ndarray) -> np.ndarray:
    """For each case, the place of the first of its series: a party, the outcome and most of the reasoning in common.

    Without a party in common, like reasoning is only a court's form. A twin that ended otherwise is worth reading.
    """
    columns = (base.values(name, numbers) for name in ("title", "outcome", "instance"))
    marks = [{(party, *ending) for party in parties_in(title)} for title, *ending in zip(*columns, strict=True)]
    counts = Counter(mark for own in marks for mark in own)
    suspects = np.flatnonzero([any(counts[mark] > 1 for mark in own) for own in marks])
    firsts = np.arange(len(numbers))
    if len(suspects):
        are_alike = np.tril(likeness(base, numbers[suspects]) >= NEAR_IDENTICAL, -1)
        for later, earlier in suspects[np.argwhere(are_alike)]:
            if marks[later] & marks[earlier]:
                firsts[later] = min(firsts[later], firsts[earlier])
    return firsts


def fold_series(base: CaseBase, ranked: Ranked, wanted: int) -> tuple[Ranked, dict[int, list[int]]]:
    """The ranking with only the best of each series, as far as is wanted; and the cases that each stands for."""
    kept: list[int] = []
    folded = defaultdict[int, list[int]](list)
    for start in range(0, len(ranked.numbers), BATCH):
        if len(kept) >= wanted:
            break
        earlier = kept[:BATCH]  # a bound, so that a long list costs no more than its length
        places = [*earlier, *range(start, min(start + BATCH, len(ranked.numbers)))]
        numbers = ranked.numbers[places]
        firsts = _firsts(base, numbers)
        for own in range(len(earlier), len(places)):
            if firsts[own] == own:
                kept.append(places[own])
            else:
                folded[int(numbers[firsts[own]])].append(int(numbers[own]))
    return ranked.take(np.array(kept, int)), folded


def _doubtful_causes(query: Query) -> dict[Element, float]:
    """Each cause with its sub-causes' chances, the likeliest first. There are none if one is sure."""
    chances = defaultdict[Element, float](float)
    for cause, chance in query.causes.items():
        chances[cause.parent or cause] += chance
    if max(chances.values(), default=0) >= SURE:
        return {}
    return dict(sorted(chances.items(), key=lambda pair: -pair[1]))


def share_places(base: CaseBase, query: Query, ranked: Ranked) -> Ranked:
    """Give each cause its chance's share of the places so far, rounded down, while it has good enough cases."""
    chances = _doubtful_causes(query)
    numbers, scores = ranked.numbers[:CONTENDERS], ranked.scores[:CONTENDERS]
    has = {cause: np.isin(numbers, base.having(cause)) for cause in chances}
    placed: list[int] = []
    waiting = list(range(len(numbers)))
    while waiting and len(placed) < SHARED_PLACES:
        owed = (cause for cause in chances if has[cause][placed].sum() < int(chances[cause] * (len(placed) + 1)))
        bar = WORTH_A_PLACE * scores[waiting[0]]
        claims = (place for cause in owed for place in waiting if has[cause][place] and scores[place] >= bar)
        placed.append(next(claims, waiting[0]))
        waiting.remove(placed[-1])
    shared = ranked.take(np.array([*placed, *waiting, *range(len(numbers), len(ranked.numbers))], int))
    # A case that moves up scores as the one that it passed, so the scores still give the order.
    return shared._replace(scores=np.maximum.accumulate(shared.scores[::-1])[::-1])
