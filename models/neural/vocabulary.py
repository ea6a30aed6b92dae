"""Words to numbers, and a split's numbers on disk."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.predictor.ragged import Ragged, RaggedFile, spread
from schemas.buffers import whole

SPECIAL = ("<pad>", "<unknown>", "<fact>", "<root>")
PAD, UNKNOWN, FACT, ROOT = range(len(SPECIAL))
MOST_WORDS = 60_000
MOST_COUNTED = 2_000_000


class Reading(NamedTuple):
    """How many words of a case a model reads. The claim comes first, and the fact has the rest."""

    words: int
    claim_words: int

    def of(self, cases: pa.Table | pa.RecordBatch) -> pa.ListArray:
        """The one place where cases are truncated."""
        fact, claim = (whole(cases[name]) for name in ("tokens", "claim_tokens"))
        claim_sizes = np.minimum(np.diff(claim.offsets), self.claim_words)
        marks = (claim_sizes > 0).astype(np.int64)
        fact_sizes = np.minimum(np.diff(fact.offsets), self.words - claim_sizes - marks)
        blanks = (claim_sizes + fact_sizes == 0).astype(np.int64)  # the network needs one word to attend to
        words = pa.concat_arrays([claim.values, fact.values, pa.array([SPECIAL[FACT], SPECIAL[UNKNOWN]])])
        mark = np.full(len(cases), len(words) - 2)
        starts = np.stack([claim.offsets[:-1], mark, len(claim.values) + np.asarray(fact.offsets[:-1]), mark + 1], 1)
        sizes = np.stack([claim_sizes, marks, fact_sizes, blanks], 1)
        taken = words.take(spread(starts.ravel(), sizes.ravel()))
        return pa.ListArray.from_arrays(np.append(0, sizes.sum(1).cumsum()).astype(np.int32), taken)


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._array = pa.array(self.words)

    @classmethod
    def of(cls, texts: Iterable[pa.ListArray], required: Iterable[str], least: int) -> "Vocabulary":
        counts = pa.table({"word": pa.array([], pa.string()), "count": pa.array([], pa.int64())})
        for batch in _gathered(texts):
            counts = pa.concat_tables([counts, *batch]).group_by("word").aggregate([("count", "sum")])
            counts = counts.rename_columns(["word", "count"])
            if len(counts) > MOST_COUNTED:  # names and sums never stop coming
                counts = counts.filter(pc.greater(counts["count"], 1))
        frequent = counts.filter(pc.greater_equal(counts["count"], least))
        words = frequent.sort_by([("count", "descending"), ("word", "ascending")])["word"][:MOST_WORDS].to_pylist()
        return cls(list(dict.fromkeys([*SPECIAL, *words, *required])))

    def encode(self, texts: pa.ListArray) -> Ragged:
        numbers = pc.index_in(texts.flatten(), value_set=self._array).fill_null(UNKNOWN)
        return Ragged(np.asarray(texts.offsets, np.int64) - texts.offsets[0].as_py(), numbers.to_numpy())

    def store(self, texts: Iterable[pa.ListArray], path: Path) -> Ragged:
        with RaggedFile(path, np.int32) as file:
            for batch in texts:
                file.append(self.encode(batch))
        return file.mapped()


def _gathered(texts: Iterable[pa.ListArray], batches: int = 32) -> Iterator[list[pa.Table]]:
    tables: list[pa.Table] = []
    for batch in texts:
        counts = batch.flatten().value_counts()
        tables.append(pa.table({"word": counts.field("values"), "count": counts.field("counts")}))
        if len(tables) == batches:
            yield tables
            tables = []
    yield tables
