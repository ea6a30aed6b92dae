"""A bundle is the chosen cases of a run of shards. It becomes a file for each split, or a case base's volume."""

from collections.abc import Iterator, Sequence

import polars as pl
import pyarrow as pa

from extractors.corpus.cache import Cache
from extractors.corpus.shards import read_shard
from extractors.corpus.stages import Stage

BUNDLE_SHARDS = 8
BUNDLE_CASES = 60_000  # a case base numbers the rows of a bundle in 16 bits
FEW_CASES, FEW_BYTES = 2_000, 1 << 22


def _runs(bounds: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Ranges of cases, given where each shard's begin. Runs with few cases are joined, as after a narrow selection."""
    start = 0
    for end in bounds[BUNDLE_SHARDS::BUNDLE_SHARDS]:
        if end - start >= FEW_CASES:
            yield start, end
            start = end
    yield start, bounds[-1]


def plan_bundles(
    store: Cache, stage: Stage, shards: Sequence[str], keys: pl.DataFrame, cases: pl.DataFrame, settings: str
) -> dict[str, int]:
    """Spool the list of cases for each bundle, and return how many each has, by its name."""
    first_rows = keys.group_by("shard").agg(first=pl.col("row").min())
    cases = (
        cases.join(first_rows, on="shard").sort("row").with_columns(row=pl.col("row") - pl.col("first")).drop("first")
    )
    bounds, sizes = cases["shard"].search_sorted(pl.Series(range(len(shards) + 1), dtype=pl.UInt32)).to_list(), {}
    shard_names = pl.Series("shard", shards)
    for start, end in _runs(bounds):
        for piece in cases[start:end].iter_slices(BUNDLE_CASES):
            plan = piece.with_columns(shard_names.gather(piece["shard"]))
            name = stage.key(settings, plan.write_ndjson())
            sizes[name] = len(plan)
            plan.write_ipc(store.path("spool", name))
    return sizes


def planned_rows(store: Cache, name: str, columns: Sequence[str]) -> Iterator[pa.Table]:
    """A bundle's planned cases with these columns beside them, a shard at a time, or several if they give little."""
    plan, held = pl.read_ipc(store.path("spool", name).read_bytes()), []
    for (shard,), cases in plan.group_by("shard", maintain_order=True):
        table = read_shard(store, str(shard), columns).take(cases["row"].to_numpy())
        for column in cases.drop("shard", "row"):
            table = table.append_column(column.name, column.to_arrow(compat_level=pl.CompatLevel.oldest()))
        held.append(table)
        if sum(own.nbytes for own in held) >= FEW_BYTES:
            yield pa.concat_tables(held).combine_chunks()
            held = []
    if held:
        yield pa.concat_tables(held).combine_chunks()
