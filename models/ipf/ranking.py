"""The ways of ordering cases: the paper's counters, weighted nearest neighbours, and the default blend."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from models.ipf.store.casebase import CaseBase
from schemas.elements import FACTORS, FEATURE, ISSUE, PRO_CLAIMANT, PRO_RESPONDENT, Element

NEAREST_WEIGHTS = {ISSUE: 3.0, PRO_CLAIMANT: 2.0, PRO_RESPONDENT: 2.0, FEATURE: 1.0}
COUNTER_BITS = 10
SHORTLIST = 100
LEAST_CLOSE = 0.2  # of the closest case's text similarity


class Weights(NamedTuple):
    """Of the default ranking, in which text similarity counts 1."""

    cause: float = 1.0
    issues: float = 0.05
    factors: float = 0.1
    features: float = 0.1
    shortlist: float = 0.4
    """For the closest texts, so that a wrong guess at the cause does not push them all out of sight."""
    comparison: float = 1.0
    """Multiplies the weights that the base stores for comparing cases within a cause."""


def counters(base: CaseBase, elements: Sequence[Element]) -> np.ndarray:
    """Section 4.2 for every case, packed as 2I, P and F from the high bits down, so that it sorts as IPF does."""
    packed = np.zeros(base.size, np.int32)
    for element in elements:
        if element.kind != ISSUE:
            np.add.at(packed, base.having(element), np.int32(1 << COUNTER_BITS if element.kind in FACTORS else 1))
        elif not element.parent:
            cases = base.having(element)
            halves = np.full(len(cases), 1 if element in base.divided_issues else 2, np.int32)
            shared = np.zeros(len(cases), np.int32)
            for sub_issue in (other for other in elements if other.parent == element):
                shared[np.searchsorted(cases, base.having(sub_issue))] += 2
            np.add.at(packed, cases, np.maximum(halves, shared) << 2 * COUNTER_BITS)
    return packed


def unpack(packed: int) -> tuple[float, int, int]:
    low = (1 << COUNTER_BITS) - 1
    return (packed >> 2 * COUNTER_BITS) / 2, packed >> COUNTER_BITS & low, packed & low


def shares_an_issue(packed: np.ndarray) -> np.ndarray:
    return packed >= 1 << 2 * COUNTER_BITS


def coverage(base: CaseBase, weights: Mapping[Element, float]) -> np.ndarray:
    """For every case, the weight of the elements that it has."""
    total = np.zeros(base.size, np.float32)
    for element, weight in weights.items():
        np.add.at(total, base.having(element), np.float32(weight))
    return total


def nearest(base: CaseBase, elements: Sequence[Element]) -> np.ndarray:
    """Weighted nearest-neighbour matching: the share of the query's weight that a case has."""
    whole = sum(NEAREST_WEIGHTS[element.kind] for element in elements)
    return coverage(base, {element: NEAREST_WEIGHTS[element.kind] / whole for element in elements})


def blend(
    base: CaseBase, causes: Mapping[Element, float], elements: Sequence[Element], text: np.ndarray, weights: Weights
) -> np.ndarray:
    """The chance of a shared cause, the share of the query's other elements, rarer ones counting more, and the text."""
    cause = coverage(base, causes) * base.cause_shares
    scores = text + cause * np.float32(weights.cause / (cause.max() or 1))
    scores[closest(base, text, SHORTLIST)] += weights.shortlist
    shares: dict[Element, float] = {}
    for kinds, weight in (((ISSUE,), weights.issues), (FACTORS, weights.factors), ((FEATURE,), weights.features)):
        rarity = {
            e: np.log((base.size + 1) / (len(base.having(e)) + 0.5))
            for e in elements
            if e.kind in kinds and e not in causes
        }
        shares |= {element: weight * value / sum(rarity.values()) for element, value in rarity.items()}
    return scores + coverage(base, shares)


def closest(base: CaseBase, text: np.ndarray, top: int) -> np.ndarray:
    return best(text, np.flatnonzero(text > LEAST_CLOSE), [base.precedence], top)


def leading(base: CaseBase, scores: np.ndarray, eligible: np.ndarray, top: int) -> np.ndarray:
    """The top eligible cases in order. A bar set by a sample spares most of a large base the selection."""
    sample, place = scores[::64][eligible[::64]], top // 16 + 1
    if len(sample) > place:
        above = eligible & (scores >= np.partition(sample, -place)[-place])
        if np.count_nonzero(above) >= top:
            eligible = above
    return best(scores, np.flatnonzero(eligible), [base.precedence], top)


def best(scores: np.ndarray, candidates: np.ndarray, tie_breakers: Sequence[np.ndarray], top: int) -> np.ndarray:
    """The top candidates in order, without sorting the rest."""
    keys = (scores, *tie_breakers)
    chosen: list[np.ndarray] = []
    for key in keys:
        wanted = top - sum(map(len, chosen))
        if len(candidates) <= wanted:
            break
        values = key[candidates]
        bar = np.partition(values, -wanted)[-wanted]
        chosen.append(candidates[values > bar])
        candidates = candidates[values == bar]
    leaders = np.concatenate([*chosen, candidates])
    return leaders[np.lexsort([key[leaders] for key in reversed(keys)])[::-1][:top]]


def most_on_point(
    base: CaseBase, elements: Sequence[Element], rivals: np.ndarray, packed: np.ndarray, numbers: Sequence[int]
) -> list[bool]:
    """Whether each case shares factors that no rival's strictly include. Rivals are all that share an issue."""
    factors = [base.having(element) for element in elements if element.kind in FACTORS]
    shared_counts = packed >> COUNTER_BITS & ((1 << COUNTER_BITS) - 1)
    answers: dict[tuple[int, ...], bool] = {}

    def is_unsurpassed(own: tuple[int, ...]) -> bool:
        if own not in answers:
            first, *others = sorted((factors[i] for i in own), key=len)
            wider = first[rivals[first] & (shared_counts[first] > len(own))]
            for cases in others:
                wider = wider[_holds(cases, wider)]
            answers[own] = not len(wider)
        return answers[own]

    held = np.array([_holds(cases, np.asarray(numbers, np.int64)) for cases in factors]).reshape(
        len(factors), len(numbers)
    )
    owns = (tuple(np.flatnonzero(column).tolist()) for column in held.T)
    return [bool(own and rivals[number]) and is_unsurpassed(own) for number, own in zip(numbers, owns, strict=True)]


def _holds(ordered: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    return (
        ordered.take(np.searchsorted(ordered, numbers), mode="clip") == numbers
        if len(ordered)
        else np.zeros(len(numbers), bool)
    )
