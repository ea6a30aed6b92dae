"""Which of the leading cases are on the query's point, and their order of authority."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.ipf.queries import QUESTION, Query
from models.ipf.store.casebase import CaseBase
from schemas.elements import ISSUE, Element

if TYPE_CHECKING:
    from models.ipf.search import Ranked

LEADERS = 200  # of the ranking, among which cases on the point are sought
LIKELY_CAUSE = 0.2
HALF_TOLD = 0.5
LEAST_SHARE = 0.5  # of the best score, for a case to be on point
CLOSE_SHARE = 0.8  # for its authority to lift it
CLOSEST_SHARE = 0.97  # for its court's level to, among cases told whole, whose scores lie close together
_LEVELS = ("intermediate", "high", "supreme")
_AUTHORITIES = ("library", "guiding")


def narrowest_issues(base: CaseBase, query: Query) -> list[Element]:
    """The issues that the query raises, less any of which it raises a sub-issue. The rarest comes first."""
    issues = [element for element in query.points if element.kind == ISSUE]
    parents = {issue.parent for issue in issues}
    return sorted((issue for issue in issues if issue not in parents), key=lambda issue: len(base.having(issue)))


def _have_any(base: CaseBase, elements: list[Element], numbers: np.ndarray) -> np.ndarray:
    found = np.zeros(len(numbers), bool)
    for element in elements:
        found |= np.isin(numbers, base.having(element), kind="table")
    return found


def tells_its_case(query: Query) -> bool:
    """Whether it gives a claim and facts, and does not only ask about a point."""
    return query.similarity is not None and (query.fullness >= HALF_TOLD or len(query.text) > QUESTION)


def is_close_in_words(query: Query, number: int) -> bool:
    """In its facts or its reasoning. Any case answers a query that has only filters."""
    measures = [own for own in (query.similarity, query.in_reasoning) if own is not None]
    return any(own[number] >= LEAST_SHARE for own in measures) or not (measures or query.elements)


def are_on_point(base: CaseBase, query: Query, ranked: "Ranked") -> np.ndarray:
    """Whether each leader scores well enough, and takes up a narrowest issue of a question or has a likely cause.

    A case told whole touches many issues in passing, and the cases that argue those are the more contested ones.
    """
    numbers, scores = ranked.numbers[:LEADERS], ranked.scores[:LEADERS]
    causes = [cause for cause, chance in query.causes.items() if chance >= LIKELY_CAUSE]
    found = _have_any(base, [] if tells_its_case(query) else narrowest_issues(base, query), numbers)
    if not found.any():
        found = _have_any(base, causes, numbers) if causes else np.ones(len(numbers), bool)
    if query.similarity is not None and len(scores):
        found &= scores >= LEAST_SHARE * scores.max()
    return found


def _place_in(column: pa.ChunkedArray, names: tuple[str, ...]) -> np.ndarray:
    return pc.index_in(column, pa.array(names)).fill_null(-1).to_numpy() + 1


def authority(cases: pa.Table) -> np.ndarray:
    """From 0 for a basic court, up through the levels, to the case library and the guiding cases."""
    selected = _place_in(cases["authority"], _AUTHORITIES)
    return np.where(selected > 0, selected + len(_LEVELS), _place_in(cases["court_level"], _LEVELS))


def by_authority(base: CaseBase, query: Query, ranked: "Ranked") -> "Ranked":
    """Each step of authority adds enough to a close case's score to put it above every case of less."""
    leaders = ranked.numbers[:LEADERS]
    if not len(leaders):
        return ranked
    scores, best = ranked.scores.copy(), ranked.scores[0]
    close = np.flatnonzero(are_on_point(base, query, ranked) & (scores[:LEADERS] > CLOSE_SHARE * best))
    steps = authority(base.rows(leaders[close], ["authority", "court_level"]))
    if tells_its_case(query):
        steps[(steps <= len(_LEVELS)) & (scores[close] <= CLOSEST_SHARE * best)] = 0
    scores[close] += steps * (1 - CLOSE_SHARE) * best
    order = np.argsort(-scores, kind="stable")
    return ranked._replace(numbers=ranked.numbers[order], scores=scores[order])
