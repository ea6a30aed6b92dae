"""Rank the cases for a query, and say why each is there."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from extractors.judgment.sides import opponent
from models.ipf import points, ranking
from models.ipf.advice.on_point import authority, is_close_in_words, narrowest_issues
from models.ipf.comparison import compare
from models.ipf.queries import Query
from models.ipf.store.casebase import CaseBase
from models.ipf.store.volume import CITATION
from schemas.causes import load_path
from schemas.elements import FACTORS, ISSUE, PRO_CLAIMANT, Element
from schemas.errors import Message

if TYPE_CHECKING:
    from models.ipf.bridge import Wording


class Ranked(NamedTuple):
    numbers: np.ndarray
    scores: np.ndarray
    packed: np.ndarray
    """Every case's counters."""
    why_empty: str = ""
    wording: "Wording | None" = None
    """How courts word the query's point, where the ranking learned that."""

    @classmethod
    def nothing(cls, why_empty: str) -> "Ranked":
        return cls(np.empty(0, np.int64), np.empty(0), np.empty(0, np.int32), why_empty)

    def take(self, places: np.ndarray | slice) -> "Ranked":
        return self._replace(numbers=self.numbers[places], scores=self.scores[places])


class _Scored(NamedTuple):
    scores: np.ndarray | None
    """None where the counters alone give the order."""
    eligible: np.ndarray
    why_empty: str
    """What to say if no case is eligible."""


def _scored(base: CaseBase, query: Query, rank: str, packed: np.ndarray, weights: ranking.Weights) -> _Scored:
    text, elements = query.similarity, query.elements
    if rank == "bm25":
        scores = np.zeros(base.size, np.float32) if text is None else text
        return _Scored(scores, scores > 0, "No case shares a word with the query.")
    if rank == "nearest":
        scores = ranking.nearest(base, elements)
        return _Scored(scores, scores > 0, "No case shares an element with the query.")
    if rank == "blend" and text is not None:
        scores = ranking.blend(base, query.causes, elements, text, weights)
        return _Scored(scores, scores > 0, "No case shares a word or an element with the query.")
    if issues := [element.name for element in elements if element.kind == ISSUE and not element.parent]:
        why_empty = Message("No other case has any of the query's issues ({}).", ", ".join(issues))
        return _Scored(None, ranking.shares_an_issue(packed), why_empty)
    if rank == "ipf":
        no_issue = "The query has no issue, and IPF excludes cases that share none; add --issue."
        return _Scored(None, np.zeros(base.size, bool), no_issue)
    eligible = packed > 0 if elements else np.ones(base.size, bool)
    return _Scored(None, eligible, "No case has any of the query's elements.")


def _counters_as_scores(packed: np.ndarray, query: Query, numbers: np.ndarray) -> np.ndarray:
    """I, P, F and the text as the digits of one number, which sorts as they do."""
    text = np.zeros(len(numbers)) if query.similarity is None else query.similarity[numbers]
    return np.array([1e6 * i + 1e3 * p + f for i, p, f in map(ranking.unpack, packed[numbers].tolist())]) + 0.99 * text


def rank_cases(
    base: CaseBase, query: Query, rank: str = "blend", top: int = 10, within: np.ndarray | None = None,
    weights: ranking.Weights = ranking.Weights(),  # noqa: B008 (a tuple)
    signals: points.Signals = points.Signals(),  # noqa: B008
) -> Ranked:  # fmt: skip
    """`within` says for every case whether the filters and keywords let it through."""
    packed = ranking.counters(base, query.elements)
    scores, eligible, why_empty = _scored(base, query, rank, packed, weights)
    wording = None
    if rank == "blend" and scores is not None:
        scores, wording = points.lift(base, query, scores, within, signals)
        eligible = scores > 0
    if query.own_number is not None:
        eligible[query.own_number] = False
        packed[query.own_number] = 0
    if within is not None and eligible.any():
        why_empty = Message(
            "The filters and keywords leave none of the {} matching cases; loosen them.", f"{eligible.sum():,}"
        )
        eligible &= within
        packed = np.where(within, packed, 0)
    if rank == "blend" and scores is not None and weights.comparison:
        scores += weights.comparison * compare(base, query, scores, eligible)
    ties = [base.precedence] if query.similarity is None or rank == "nearest" else [query.similarity, base.precedence]
    if rank == "blend" and query.similarity is None:
        ties.insert(0, authority(base.table))
    numbers = ranking.best(packed if scores is None else scores, np.flatnonzero(eligible), ties, top)
    shown = _counters_as_scores(packed, query, numbers) if scores is None else scores[numbers].astype(float)
    return Ranked(numbers, shown, packed, "" if len(numbers) else why_empty, wording)


def citation(case: dict[str, Any]) -> dict[str, Any]:
    return {name: case[name] or None for name in CITATION} | {
        "causes": [load_path(path)[-1] for path in case["cause_paths"]]
    }


def _distinction(element: Element, only_in: str) -> dict[str, Any]:
    favours = ("claimant" if element.kind == PRO_CLAIMANT else "respondent") if element.kind in FACTORS else None
    return {"name": element.name, "kind": element.kind, "only_in": only_in, "favours": favours}


def _helping(side: str, distinguishing: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """As in CATO: the opponent's factors that only the precedent has, and the client's that only the query has."""
    helpful = {("precedent", opponent(side)), ("query", side)}
    return [own for own in distinguishing if (own["only_in"], own["favours"]) in helpful]


def _stance(favours: str, side: str | None) -> str | None:
    if not (favours and side):
        return None
    return "for" if favours == side else "against"


def explain(base: CaseBase, query: Query, ranked: Ranked, side: str | None = None) -> list[dict[str, Any]]:
    from models.ipf.advice.holdings import holding, point_in
    from models.ipf.advice.passages import order, passage

    asked, numbers, results = query.elements, ranked.numbers.tolist(), []
    issues = narrowest_issues(base, query)
    on_point = ranking.most_on_point(base, asked, ranking.shares_an_issue(ranked.packed), ranked.packed, numbers)
    for number, score, is_on_point in zip(numbers, ranked.scores.tolist(), on_point, strict=True):
        case, own = base.whole(number), {found.element: found for found in base.evidence(number)}
        shared = [found for element, found in own.items() if element in asked]
        distinguishing = [_distinction(element, "precedent") for element in own if element not in asked]
        distinguishing += [_distinction(element, "query") for element in asked if element not in own]
        held = holding(case, point_in(own.values(), query, issues, ranked.wording))
        told = passage(case, query.words, shared)
        stance = _stance(held.favours, side) if shared or is_close_in_words(query, number) else None
        results.append(
            {
                **citation(case),
                **dict(zip("IPF", ranking.unpack(int(ranked.packed[number])), strict=True)),
                "score": round(score, 6),
                "most_on_point": is_on_point,
                "shared": [found.described(case["text"]) for found in shared],
                "distinguishing": distinguishing,
                "distinctions": _helping(side, distinguishing) if side and stance == "against" else [],
                "passage": case["text"][told.start : told.end],
                "passage_start": told.start,
                "passage_by": told.by,
                "holding": case["text"][held.start : held.end] or None,
                "holding_start": held.start if held.end else None,
                "favours": held.favours or None,
                "stance": stance,
                "order": order(case),
                "articles": case["articles"] or [],
                "claimed": case["claimed"],
                "awarded": case["awarded"],
            }
        )
    return results
