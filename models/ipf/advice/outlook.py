"""How such cases end, after IBP (Brüninghaus and Ashley): issue by issue, then as a whole."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median
from typing import TYPE_CHECKING, Any

import numpy as np

from extractors.judgment.articles import is_procedural
from models.ipf.advice.copies import firsts_of_series
from models.ipf.advice.forecast import TRIAL_OUTCOMES, likely
from models.ipf.advice.holdings import winner
from models.ipf.advice.on_point import are_on_point, narrowest_issues, tells_its_case
from models.ipf.queries import Query
from models.ipf.store.casebase import CaseBase
from schemas.elements import CLAIMANT, RESPONDENT, Element

if TYPE_CHECKING:
    from models.ipf.search import Ranked

Case = dict[str, Any]

MOST_COMPARED = 120  # for copies
MOST_CASES = 50
MOST_WITH_LIKE_FACTS = 30
LEAST_CASES = 5
USUAL_SHARE = 2 / 3
MOST_ISSUES = 6
MOST_ARTICLES = 8
NOT_ON_THE_MERITS = ("inadmissible", "withdrawn")
_COLUMNS = ["id", "outcome", "claimed", "awarded", "sentences", "articles"]
AWARDS = ("0%", "1–49%", "50–79%", "80–99%", "100%")
_TERMS = {
    6: "up to 6 months", 12: "6–12 months", 36: "1–3 years", 60: "3–5 years", 120: "5–10 years",
    np.inf: "over 10 years",
}  # fmt: skip
_NO_CUSTODY, _LIFE, _DEATH = "no custody", "life", "death"
TERMS = (_NO_CUSTODY, *_TERMS.values(), _LIFE, _DEATH)
_BEYOND_MONTHS = {"life": _LIFE, "suspended death": _DEATH, "death": _DEATH}


def _bars(labelled: Iterable[tuple[str, str]], scale: Sequence[str] = ()) -> list[dict[str, Any]]:
    """In the order of the scale, or else the tallest first. None is empty."""
    ids = defaultdict[str, list[str]](list)
    for label, case in labelled:
        ids[label].append(case)
    labels = sorted(ids, key=scale.index) if scale else sorted(ids, key=lambda label: -len(ids[label]))
    return [{"label": label, "ids": ids[label]} for label in labels]


def counted_cases(base: CaseBase, numbers: np.ndarray, most: int) -> tuple[list[Case], dict[str, int]]:
    """The first of these that decide the merits, with a mass suit counted once; and how many were left out."""
    cases = base.rows(numbers, _COLUMNS).to_pylist()
    for case, number in zip(cases, numbers.tolist(), strict=True):
        case["number"] = number
    # In a base that knows outcomes, a case without one is a transfer or a ruling on jurisdiction.
    passed_over = (*NOT_ON_THE_MERITS, "", None) if any(case["outcome"] for case in cases) else ()
    decided = [case for case in cases if case["outcome"] not in passed_over][:MOST_COMPARED]
    firsts = firsts_of_series(base, np.array([case["number"] for case in decided], np.int64))
    distinct: dict[object, Case] = {}
    for first, case in zip(firsts, decided, strict=True):
        # Convictions share a court's form of words, but each is sentenced on its own facts.
        distinct.setdefault(case["id"] if case["sentences"] else first, case)
    counted = list(distinct.values())[:most]
    read = cases[: cases.index(counted[-1]) + 1] if len(counted) == most else cases
    undecided = sum(case["outcome"] in passed_over for case in read)
    copies = sum(case in decided for case in read) - len(counted)
    return counted, {"not_on_the_merits": undecided, "copies": copies}


def _issue(issue: Element, sides: dict[str, str]) -> dict[str, Any]:
    ids = {side: [case for case in sides if sides[case] == side] for side in (CLAIMANT, RESPONDENT, "")}
    fewer, more = sorted((CLAIMANT, RESPONDENT), key=lambda side: len(ids[side]))
    decided = len(ids[fewer]) + len(ids[more])
    too_few = decided < LEAST_CASES
    usual = more if not too_few and len(ids[more]) >= USUAL_SHARE * decided else None
    return {
        "name": issue.name, CLAIMANT: ids[CLAIMANT], RESPONDENT: ids[RESPONDENT], "undecided": ids[""], "usual": usual,
        "exceptions": ids[fewer] if usual else [], "too_few": too_few,
    }  # fmt: skip


def _issues(base: CaseBase, query: Query, cases: Sequence[Case]) -> list[dict[str, Any]]:
    """Those of the query that most of the cases take up."""
    sides: dict[Element, dict[str, str]] = {issue: {} for issue in narrowest_issues(base, query)}
    for case in cases if sides else ():
        for evidence in base.evidence(case["number"]):
            if evidence.element in sides:
                sides[evidence.element][case["id"]] = evidence.favours or winner(case["outcome"])
    issues = sorted(sides, key=lambda issue: -len(sides[issue]))[:MOST_ISSUES]
    return [_issue(issue, sides[issue]) for issue in issues]


def _award(share: float) -> str:
    if not share:
        return AWARDS[0]
    return AWARDS[1 + int(np.searchsorted([0.5, 0.8, 0.995], share, "right"))]


def _months(sentence: dict[str, Any]) -> float | None:
    """Life and death are longer than any term. None is a term that could not be read."""
    if sentence["penalty"] in _BEYOND_MONTHS:
        return np.inf
    if sentence["penalty"] in ("imprisonment", "detention"):
        return sentence["months"] or None
    return 0 if sentence["penalty"] else None


def _heaviest(case: Case) -> tuple[float, str] | None:
    """The months and label of a case's heaviest sentence."""
    terms = []
    for sentence in case["sentences"] or ():
        if (months := _months(sentence)) is not None:
            label = next(label for most, label in _TERMS.items() if months <= most) if months else _NO_CUSTODY
            terms.append((months, _BEYOND_MONTHS.get(sentence["penalty"], label)))
    return max(terms, key=lambda term: (term[0], TERMS.index(term[1])), default=None)


def _median(values: Sequence[float]) -> float | None:
    if len(values) < LEAST_CASES or np.isinf(middle := median(values)):
        return None
    return round(middle, 4)


def outlook(
    base: CaseBase, query: Query, leaders: "Ranked", within: np.ndarray | None, is_chosen_by_outcome: bool
) -> dict[str, Any]:
    """Only a case that is told gets a likely outcome: the cases that argue a point do not foretell one."""
    on_point, most = leaders.numbers[np.flatnonzero(are_on_point(base, query, leaders))], MOST_CASES
    if is_told := tells_its_case(query):
        assert query.similarity is not None
        on_point, most = on_point[np.argsort(-query.similarity[on_point], kind="stable")], MOST_WITH_LIKE_FACTS
    cases, left_out = counted_cases(base, on_point, most)
    # Interest that is fixed as a sum can take an award past the claim.
    shares = {
        case["id"]: min(case["awarded"] / case["claimed"], 1)
        for case in cases
        if case["claimed"] and case["awarded"] is not None
    }
    terms = {case["id"]: term for case in cases if (term := _heaviest(case))}
    applied = ((article, case["id"]) for case in cases for article in case["articles"] or ())
    tried = sum(case["outcome"] in TRIAL_OUTCOMES for case in cases)
    can_foretell = is_told and not is_chosen_by_outcome and tried >= max(LEAST_CASES, len(cases) / 2)
    return {
        "cases": len(cases),
        "left_out": left_out,
        "too_few": len(cases) < LEAST_CASES,
        "issues": _issues(base, query, cases),
        "outcomes": _bars((case["outcome"], case["id"]) for case in cases if case["outcome"]),
        "awards": _bars(((_award(share), case) for case, share in shares.items()), AWARDS),
        "terms": _bars(((label, case) for case, (_, label) in terms.items()), TERMS),
        "articles": _bars(pair for pair in applied if not is_procedural(pair[0]))[:MOST_ARTICLES],
        "median_award_share": _median(list(shares.values())),
        "median_months": _median([months for months, _ in terms.values()]),
        "likely": likely(base, query, within) if can_foretell else None,
    }
