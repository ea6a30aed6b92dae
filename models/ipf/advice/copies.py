"""Tell a series of suits: one party, and the same reasoning for each of many opponents."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence, Set

import numpy as np

from models.ipf.store.casebase import CaseBase

NEAR_IDENTICAL = 0.6  # the share of their character pairs that the reasoning of two serial cases has in common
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


def originals(base: CaseBase, numbers: np.ndarray, marks: Sequence[Set[Hashable]], least_alike: float) -> np.ndarray:
    """For each case, the place of the first that shares a mark and its reasoning; its own place if there is none."""
    counts = Counter(mark for own in marks for mark in own)
    suspects = np.flatnonzero([any(counts[mark] > 1 for mark in own) for own in marks])
    firsts = np.arange(len(numbers))
    if len(suspects):
        are_alike = np.tril(likeness(base, numbers[suspects]) >= least_alike, -1)
        for later, earlier in suspects[np.argwhere(are_alike)]:
            if marks[later] & marks[earlier]:
                firsts[later] = min(firsts[later], firsts[earlier])
    return firsts


def firsts_of_series(base: CaseBase, numbers: np.ndarray) -> np.ndarray:
    """For each case, the place of the first of its series: a party, the outcome and most of the reasoning in common.

    Without a party in common, like reasoning is only a court's form. A twin that ended otherwise is worth reading.
    """
    columns = (base.values(name, numbers) for name in ("title", "outcome", "instance"))
    marks = [{(party, *ending) for party in parties_in(title)} for title, *ending in zip(*columns, strict=True)]
    return originals(base, numbers, marks, NEAR_IDENTICAL)
