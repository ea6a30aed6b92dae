"""Made-up cases that tell two real ones in turn.

A dataset has few cases of several offences, and those in a few usual pairs. From them alone a model learns that
one offence rules out the next.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.ngrams.counting import Rows
from models.ngrams.storing import StoredRows
from models.predictor.ragged import Ragged

if TYPE_CHECKING:
    from models.predictor.examples import Examples

LONGEST = 1000  # characters of each fact, so that both are within the model's reach
MOST_JOINED = 8000


def pairs_to_join(examples: "Examples", split: str, share: float, seed: int) -> np.ndarray:
    """Rows of a split, two to a line, with every charge as likely as any other.

    There are none unless the dataset is criminal and has several causes a case: unrelated civil claims are not joined.
    """
    none = np.empty((0, 2), np.int64)
    if not examples.has_several_causes or examples.dataset.manifest.settings.case_type != "criminal":
        return none
    causes, order = examples.causes[split], examples.order_of(split)
    lengths = np.concatenate([pc.utf8_length(batch["fact"]) for batch in examples.batches(split, ["fact"])])
    short = order[lengths[order] < LONGEST]
    if not len(short):
        return none
    rarity = np.bincount(causes.owners(), 1 / examples.counts[causes.values]) / np.diff(causes.offsets)
    size = min(int(share * len(short)), MOST_JOINED), 2
    return np.random.default_rng(seed).choice(short, size, p=rarity[short] / rarity[short].sum())


def joined_causes(causes: Ragged, pairs: np.ndarray) -> Ragged:
    return Ragged.of([np.union1d(causes.row(one), causes.row(other)).tolist() for one, other in pairs])


def joined_cases(examples: "Examples", split: str, pairs: np.ndarray, columns: Sequence[str]) -> pa.Table:
    """The columns hold texts or lists of words."""
    ones, others = (examples.take(split, rows, columns) for rows in pairs.T)
    joined = [
        {column: one[column] + other[column] for column in columns}
        for one, other in zip(ones.to_pylist(), others.to_pylist(), strict=True)
    ]
    return pa.Table.from_pylist(joined, ones.schema)


def joined_rows(rows: StoredRows, pairs: np.ndarray) -> Rows:
    """Each pair's sum at unit length, so that the shorter story counts as much as the longer."""
    offsets, columns, values = [0], [np.empty(0, np.int32)], [np.empty(0, np.float32)]
    for both in map(rows.take, pairs):
        distinct, places = np.unique(both.columns, return_inverse=True)
        sums = np.bincount(places, both.values)
        offsets.append(offsets[-1] + len(distinct))
        columns.append(distinct)
        values.append((sums / np.linalg.norm(sums)).astype(np.float32))
    return Rows(np.array(offsets), np.concatenate(columns), np.concatenate(values))
