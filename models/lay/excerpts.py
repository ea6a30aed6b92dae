"""Sentences and clauses cut from cases, to stand for short texts."""

import re

import numpy as np

SHORTEST, LONGEST = 12, 120  # characters
_CLAUSE_END = re.compile("[，。；：,;:\n]")


def excerpt(text: str, random: np.random.Generator) -> str:
    """Whole clauses, more often from near the start, where a case says what it is about."""
    size = int(np.exp(random.uniform(np.log(SHORTEST), np.log(LONGEST))))
    near = int(random.random() ** 2 * max(0, len(text) - size))
    before = _CLAUSE_END.search(text, near, near + LONGEST)
    start = before.end() if before and near >= SHORTEST and before.end() + SHORTEST <= len(text) else 0
    after = _CLAUSE_END.search(text, start + size, start + size + LONGEST)
    return text[start : after.end() if after else start + size]
