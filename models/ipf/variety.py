"""Keep the top places varied: a series of suits takes one, and a doubtful cause does not take them all."""

from collections import defaultdict

import numpy as np

from models.ipf.advice.copies import firsts_of_series
from models.ipf.queries import Query
from models.ipf.search import Ranked
from models.ipf.store.casebase import CaseBase
from schemas.elements import Element

SPARE = 1000  # cases ranked beyond those asked for, to take the places that folding frees
BATCH = 100  # cases compared at once
SURE = 0.7  # the chance at which a cause is no longer in doubt
SHARED_PLACES = 10
CONTENDERS = 40  # results, among which the other causes' best are sought
WORTH_A_PLACE = 0.7  # of the score of the case that it passes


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
        firsts = firsts_of_series(base, numbers)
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
