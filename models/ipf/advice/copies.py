"""Tell the copies of a mass suit: one party, and the same reasoning for each of many opponents."""

import re
from collections.abc import Sequence

import numpy as np

from models.ipf.store.casebase import CaseBase

WITH_A_PARTY = 0.5  # the share of their character pairs that two copies have in common
WITHOUT_TITLES = 0.9
_BETWEEN_NAMES = re.compile("[与诉、，,；;和]|原告|被告|等")
# What follows the last 等 ("and others"), or a title that sets no one against anyone, would pass for a shared party.
_CAUSE_ALONE = re.compile("(?:^|等)[^与诉、，,；;和等]*$")
_CAUSE_REACH = 8  # characters that tell an organisation, whose name runs on into the cause in a title


def parties_in(title: str | None) -> set[str]:
    """A masked name (张某) tells no one apart."""
    names = _BETWEEN_NAMES.split(_CAUSE_ALONE.sub("", title or ""))
    return {name[:_CAUSE_REACH] for name in names if len(name) > 1 and "某" not in name[:3]}


def likeness(base: CaseBase, numbers: np.ndarray) -> np.ndarray:
    """Jaccard's measure for each two cases, on the character pairs of their reasoning. Figures do not count."""
    from models.ipf.store.reasoning import is_pair

    rows, terms, _ = base.reasoning(numbers).counted()
    rows, terms = rows[is_pair(terms)], terms[is_pair(terms)]
    sizes = np.bincount(rows, minlength=len(numbers))
    distinct, columns = np.unique(terms, return_inverse=True)
    held = np.zeros((len(numbers), 64 * (len(distinct) // 64 + 1)), bool)
    held[rows, columns] = True
    bits = np.packbits(held, axis=1).view(np.uint64)
    common = np.array([np.bitwise_count(bits & own).sum(axis=1) for own in bits])
    return common / np.maximum(sizes[:, None] + sizes - common, 1)


def originals(base: CaseBase, numbers: np.ndarray, titles: Sequence[str | None]) -> list[int]:
    """For each case, the place of the first that it is a copy of, which is its own place if there is none."""
    if not len(numbers):
        return []
    alike, parties = likeness(base, numbers), list(map(parties_in, titles))
    firsts = list(range(len(numbers)))
    for later, earlier in zip(*np.nonzero(np.tril(alike >= WITH_A_PARTY, -1)), strict=True):
        are_unnamed = not (parties[later] and parties[earlier])
        if parties[later] & parties[earlier] or (are_unnamed and alike[later, earlier] >= WITHOUT_TITLES):
            firsts[later] = min(firsts[later], firsts[earlier])
    return firsts
