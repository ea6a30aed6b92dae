"""The list of rejected documents. It is streamed, since a selection from the whole dump rejects tens of millions."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from schemas.storage.dataset import REJECTED


def count_reasons(rejected: Iterable[pa.Table]) -> dict[str, int]:
    """The commonest first."""
    counts = Counter[str]()
    for table in rejected:
        counts.update(dict(pl.Series(table["reason"]).value_counts().rows()))
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))


def write_rejected(rejected: Iterable[pa.Table], path: Path) -> None:
    with pq.ParquetWriter(path, REJECTED, compression="zstd") as writer:
        for table in rejected:
            writer.write_table(table)
