"""The likely end of a civil claim, from the cases whose claims and facts are most like it.

A plain vote of those cases hardly beats their cause's commonest outcome. So their shares are corrected by a ridge
regression, fitted to them alone, on which of the query's words each has: 违约金 (a penalty) is often cut down.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.ipf import ranking
from models.ipf.queries import Query
from models.ipf.store.casebase import CaseBase
from schemas.errors import Message

TRIAL_OUTCOMES = ("upheld", "partly upheld", "dismissed")
LEAST_CASES, FEWEST_SOUGHT, MOST_SOUGHT = 10, 30, 600
SHARE_SOUGHT = 0.01  # of the base, since a small one has few cases of any kind
MOST_WORDS = 300
PENALTY = 400.0
SUREST = 0.9
CLEAR = 0.7


def _holders(base: CaseBase, query: Query, numbers: np.ndarray) -> np.ndarray:
    """A row for each case, of which of the query's words its claim and facts have."""
    from models.ipf.store.postings import count_terms, holders

    terms = count_terms(pa.array([query.words], pa.list_(pa.string()))).terms[:MOST_WORDS]
    held = np.zeros((len(numbers), len(terms)), bool)
    for volume, start in zip(base.volumes, base.starts, strict=False):
        own = np.flatnonzero((numbers >= start) & (numbers < start + volume.entry.cases))
        held[own] = holders(volume.postings, terms, (numbers[own] - start).astype(np.uint16))
    return held


def _shares(held: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Of each outcome, for a case that has every word."""
    ended = np.eye(len(TRIAL_OUTCOMES))[outcomes]
    usual = held.mean(axis=0)
    centred = held - usual
    weights = np.linalg.solve(centred.T @ centred + PENALTY * np.eye(len(usual)), centred.T @ ended)
    kept = np.clip(ended.mean(axis=0) + (1 - usual) @ weights, 0, 1)
    return kept / kept.sum()


def likely(base: CaseBase, query: Query, within: np.ndarray | None = None) -> dict[str, Any] | None:
    """The statements of trust follow what benchmarks/advice.py measures."""
    assert query.similarity is not None
    outcomes = pc.index_in(base.table["outcome"], pa.array(TRIAL_OUTCOMES)).fill_null(-1).to_numpy()
    eligible = (outcomes >= 0) & (query.similarity > 0)
    if within is not None:
        eligible &= within
    sought = int(np.clip(SHARE_SOUGHT * base.size, FEWEST_SOUGHT, MOST_SOUGHT))
    numbers = ranking.best(query.similarity, np.flatnonzero(eligible), [base.precedence], sought)
    if len(numbers) < LEAST_CASES:
        return None
    shares = _shares(_holders(base, query, numbers), outcomes[numbers])
    if shares.max() >= CLEAR:
        trust = "Cases with like facts mostly ended so. It is a fair guide, but your evidence decides."
    else:
        trust = "Cases with like facts are divided. It is a weak guide; read those on each side."
    share = round(min(float(shares.max()), SUREST), 2)
    return {"outcome": TRIAL_OUTCOMES[shares.argmax()], "share": share, "trust": Message(trust)}
