"""The words that decided an answer, found by asking the whole model again without each one."""

import re
from typing import Any

import numpy as np
import pyarrow as pa

from models.predictor.examples import TEXT, TOKENS
from models.predictor.model import Model

MOST_REASONS = 8
MOST_TRIED = 250
FEW_WORDS = 30  # in a longer text, a single character is mostly grammar or part of other words
LEAST_SHARE = 0.1  # of the first reason's weight
GRAMMAR = frozenset("的了着过吗呢吧啊个是在有和与就都也又不没要会能把给向对从到后前一两我你他她它这那")
_CHINESE = re.compile("[\u4e00-\u9fff]")


def _candidates(case: dict[str, Any], written: str) -> list[str]:
    """Only words that the user wrote, so no pseudonym or mask."""
    distinct = dict.fromkeys(case["claim_tokens"] + case["tokens"])
    words = [word for word in distinct if _CHINESE.search(word) and word in written and word not in GRAMMAR]
    if len(words) > FEW_WORDS:
        words = [word for word in words if len(word) > 1]
    return words[:MOST_TRIED]


def _without(case: dict[str, Any], word: str) -> dict[str, Any]:
    texts = {column: case[column].replace(word, "") for column in TEXT}
    tokens = {column: [rest for token in case[column] if (rest := token.replace(word, ""))] for column in TOKENS}
    return texts | tokens


def reasons_for(model: Model, case: pa.Table, written: str, answer: int) -> list[dict[str, Any]]:
    """For a table of one case. A weight is the fall in the answer's log odds, which shows even near certainty."""
    (whole,) = case.to_pylist()
    words = _candidates(whole, written)
    variants = pa.Table.from_pylist([whole, *(_without(whole, word) for word in words)], case.schema)
    probabilities = model.probabilities(variants).clip(min=1e-300)
    others = np.delete(probabilities, answer, axis=1).sum(1).clip(min=1e-300)
    log_odds = np.log(probabilities[:, answer]) - np.log(others)
    falls = log_odds[0] - log_odds[1:]
    most = min(MOST_REASONS, max(1, len(words) // 3))
    least = LEAST_SHARE * falls.max(initial=0)
    ranked = np.argsort(-falls, kind="stable")[:most]
    return [{"word": words[i], "weight": round(float(falls[i]), 4)} for i in ranked if falls[i] > least]
