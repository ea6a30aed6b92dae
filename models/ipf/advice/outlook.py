"""How such cases end, after IBP (Brüninghaus and Ashley): issue by issue, then as a whole."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any

import numpy as np

from models.ipf.queries import Query
from models.ipf.store.casebase import CaseBase
from schemas.elements import CLAIMANT, ISSUE, RESPONDENT

LEAST_CASES = 5


def _bars(labelled: Iterable[tuple[str, str]]) -> list[dict[str, Any]]:
    ids = defaultdict[str, list[str]](list)
    for label, case in labelled:
        ids[label].append(case)
    return [{"label": label, "ids": ids[label]} for label in sorted(ids, key=lambda label: -len(ids[label]))]


def _issue(name: str, sides: dict[str, str]) -> dict[str, Any]:
    ids = {side: [case for case in sides if sides[case] == side] for side in (CLAIMANT, RESPONDENT, "")}
    fewer, more = sorted((CLAIMANT, RESPONDENT), key=lambda side: len(ids[side]))
    too_few = len(ids[fewer]) + len(ids[more]) < LEAST_CASES
    usual = None if too_few or len(ids[fewer]) == len(ids[more]) else more
    return {
        "name": name, CLAIMANT: ids[CLAIMANT], RESPONDENT: ids[RESPONDENT], "undecided": ids[""], "usual": usual,
        "exceptions": ids[fewer] if usual else [], "too_few": too_few,
    }  # fmt: skip


def outlook(base: CaseBase, query: Query, numbers: Sequence[int] | np.ndarray) -> dict[str, Any]:
    cases = [base.table.slice(number, 1).to_pylist()[0] | {"evidence": base.evidence(number)} for number in numbers]
    cases = [case for case in cases if case["outcome"] not in ("inadmissible", "withdrawn")]
    issues = [
        _issue(issue.name, {c["id"]: e.favours for c in cases for e in c["evidence"] if e.element == issue})
        for issue in query.points
        if issue.kind == ISSUE
    ]
    shares = {c["id"]: c["awarded"] / c["claimed"] for c in cases if c["claimed"] and c["awarded"] is not None}
    months = {c["id"]: c["sentences"][0]["months"] for c in cases if c["sentences"] and c["sentences"][0]["months"]}
    outcomes = _bars((case["outcome"], case["id"]) for case in cases if case["outcome"])
    likely = None
    if outcomes:
        share = len(outcomes[0]["ids"]) / len(cases)
        likely = {
            "outcome": outcomes[0]["label"],
            "share": share,
            "trust": "This counts like cases; it is no forecast.",
        }
    return {
        "cases": len(cases),
        "too_few": len(cases) < LEAST_CASES,
        "issues": issues,
        "outcomes": outcomes,
        "awards": _bars(("100%" if share >= 1 else "1–99%" if share else "0%", case) for case, share in shares.items()),
        "terms": _bars(("up to 1 year" if term <= 12 else "1–3 years", case) for case, term in months.items()),
        "articles": _bars((article, case["id"]) for case in cases for article in case["articles"] or ())[:8],
        "median_award_share": median(shares.values()) if shares else None,
        "median_months": median(months.values()) if months else None,
        "likely": likely,
    }
