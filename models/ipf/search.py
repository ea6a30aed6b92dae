"""Rank the cases for a query, and say why each is there."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from models.ipf import points, ranking
from models.ipf.advice.holdings import holding
from models.ipf.comparison import compare
from models.ipf.queries import Query, told_in
from models.ipf.store.casebase import CaseBase
from models.ipf.store.volume import CITATION
from schemas.causes import load_path
from schemas.elements import FACTORS, ISSUE, PRO_CLAIMANT, Element, Evidence
from schemas.errors import Message

if TYPE_CHECKING:
    from models.ipf.bridge import Wording

PASSAGE = 160


class Ranked(NamedTuple):
    numbers: np.ndarray
    scores: np.ndarray
    packed: np.ndarray
    """Every case's counters."""
    why_empty: str = ""
    wording: "Wording | None" = None
    """How courts word the query's point, where the ranking learned that."""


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


def _passage(case: dict[str, Any], words: Sequence[str], shared: Sequence[Evidence]) -> tuple[int, int]:
    """The stretch of the facts that has most of the query's words and shared evidence."""
    text, wanted = case["text"], {word for word in words if len(word) == 2 and not word[0].isascii()}
    stretches = [
        (sentence.start(), min(sentence.start() + PASSAGE, end))
        for start, end in told_in(case, ("account", "findings")) or [(0, len(text))]
        for sentence in re.compile(r"[^。\s][^。]*").finditer(text, start, min(end, start + 20 * PASSAGE))
    ]

    def worth(stretch: tuple[int, int]) -> int:
        start, end = stretch
        pairs = wanted.intersection(map(str.__add__, text[start:end], text[start + 1 : end])) if wanted else ()
        return len(pairs) + 2 * sum(start <= evidence.start and 0 < evidence.end <= end for evidence in shared)

    return max(stretches, key=worth, default=(0, 0))


def explain(base: CaseBase, query: Query, ranked: Ranked, side: str | None = None) -> list[dict[str, Any]]:
    asked, numbers, results = query.elements, ranked.numbers.tolist(), []
    on_point = ranking.most_on_point(base, asked, ranking.shares_an_issue(ranked.packed), ranked.packed, numbers)
    for number, score, is_on_point in zip(numbers, ranked.scores.tolist(), on_point, strict=True):
        case, evidence = base.whole(number), base.evidence(number)
        shared, own = [found for found in evidence if found.element in asked], [found.element for found in evidence]
        start, end = _passage(case, query.words, shared)
        holding_start, holding_end = holding(case, query.text, ranked.wording, shared)
        favours = next((found.favours for found in shared if found.favours), None)
        stance = ("for" if favours == side else "against") if side and favours else None
        results.append(
            {
                **citation(case),
                **dict(zip("IPF", ranking.unpack(int(ranked.packed[number])), strict=True)),
                "score": round(score, 6),
                "most_on_point": is_on_point,
                "shared": [found.described(case["text"]) for found in shared],
                "distinguishing": [_distinction(element, "precedent") for element in own if element not in asked]
                + [_distinction(element, "query") for element in asked if element not in own],
                "passage": case["text"][start:end],
                "passage_start": start,
                "holding": case["text"][holding_start:holding_end] or None,
                "holding_start": holding_start if holding_end else None,
                "passage_by": "court" if told_in(case, ["findings"]) else "claimant",
                "favours": favours,
                "stance": stance,
                "order": "".join(case["text"][slice(*span)] for span in told_in(case, ["verdict"])) or None,
                "articles": case["articles"] or [],
                "claimed": case["claimed"],
                "awarded": case["awarded"],
            }
        )
    return results
