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
BARE_SHARPNESS = 8  # a power of the text similarity
DISTRUST = 0.5  # the share of the wording that a case loses for lacking the shared elements
KIND_WORTH = {ISSUE: 1.0, PRO_CLAIMANT: 0.5, PRO_RESPONDENT: 0.5, FEATURE: 0.2}
HEADING_WORTH = 0.2  # of an issue whose sub-issue the query has too
RARE = 0.002  # an element in this share of the cases, or fewer, has its full worth
ENOUGH = 0.7  # the worth that counts in full, if no case has more


class Signals(NamedTuple):
    """What each sign of a shared point counts, beside the blend."""

    words: float = 6.0
    """The query's own words in the reasoning."""
    elements: float = 10.0
    added: float = 30.0
    """The elements that the user adds, which outweigh all else."""
    likely_points: float = 4.0
    passage: float = 5.0
    """The courts' wording of the point, in the one passage that has most of it."""
    wording: float = 3.5
    """The same, anywhere in the reasoning."""


def _shared_elements(base: CaseBase, query: Query) -> np.ndarray:
    """From 0 to 1. Rarer elements count more. A guessed cause is not a point."""
    # A struck sub-issue would otherwise go on counting through its issue.
    headings = {element.parent for element in (*query.elements, *query.struck) if element.parent}
    rare = max(RARE, 1.5 / (base.size + 1))  # in a small base, one case is as rare as can be
    worth: dict[Element, float] = {}
    for element in (found.element for found in query.evidence if found.end):
        share = (len(base.having(element)) + 0.5) / (base.size + 1)
        worth[element] = KIND_WORTH[element.kind] * min(1, np.log(share) / np.log(rare))
    for heading in headings.intersection(worth):
        worth[heading] *= HEADING_WORTH
    held = ranking.coverage(base, worth)
    return held / max(held.max(), ENOUGH)


def _first_scores(
    base: CaseBase, query: Query, in_reasoning: np.ndarray, shared: np.ndarray, signals: Signals
) -> np.ndarray:
    scores = np.float32(signals.words) * in_reasoning + np.float32(signals.elements) * shared
    if query.likely_points:
        scores += np.float32(signals.likely_points) * ranking.coverage(base, query.likely_points).clip(max=1)
    return scores


def lift(
    base: CaseBase, query: Query, blend: np.ndarray, within: np.ndarray | None, signals: Signals
) -> tuple[np.ndarray, "Wording | None"]:
    """The scores, and the wording that was learned. Filters choose what is read closely, not what is learned from."""
    from models.ipf.bridge import learn

    if query.added:
        blend = blend + ranking.coverage(base, dict.fromkeys(query.added, signals.added / len(query.added)))
    if query.in_reasoning is None:
        return blend, None
    strength = np.float32(query.pointedness * np.count_nonzero(base.has_reasoning) / base.size)
    shared = np.zeros(base.size, np.float32)
    if signals.elements:  # a case told whole has many elements, which its comparison weighs better
        shared = np.float32(query.pointedness) * _shared_elements(base, query)
    scores = blend + strength * _first_scores(base, query, query.in_reasoning, shared, signals)
    if query.own_number is not None:
        scores[query.own_number] = 0

    is_candidate = (scores > 0) & base.has_reasoning
    like_cases = ranking.leading(base, scores, is_candidate, LIKE_CASES)
    if not len(like_cases):
        return scores, None
    their_reasoning = base.reasoning(like_cases)
    wording = learn(their_reasoning)

    read = leaders = like_cases[:READ_CLOSELY]
    if within is not None:
        passing = ranking.leading(base, scores, is_candidate & within, READ_CLOSELY)
        read = np.concatenate([leaders, np.setdiff1d(passing, leaders)])
    texts = base.reasoning(read)
    # If few cases have the query's point, the wording is mostly that of another.
    trust = 1 - DISTRUST * (shared.max() - shared[read])
    for weight, held in (
        (signals.passage, wording.in_best_passage(texts)),
        (signals.wording, wording.throughout(texts, their_reasoning.lengths.mean())),
    ):
        scores[read] += strength * weight * trust * held / (held[: len(leaders)].max() or 1)

    # A case of bare facts cannot have the wording, so the very closest earn as much by their facts.
    bare = np.flatnonzero(~base.has_reasoning)
    scores[bare] += strength * (signals.passage + signals.wording) * query.in_reasoning[bare] ** BARE_SHARPNESS
    return scores, wording
