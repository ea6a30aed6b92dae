"""A bundle is the chosen cases of a run of shards. It becomes a file for each split, or a case base's volume."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil

import polars as pl
import pyarrow as pa

from extractors.corpus.cache import Cache
from extractors.corpus.lots import lot
from extractors.corpus.shards import read_shard
from extractors.corpus.spool import Spool
from extractors.corpus.stages import Stage

BUNDLE_SHARDS = range(5, 11)
BUNDLE_CASES = 60_000  # a case base numbers the rows of a bundle in 16 bits
FEW_CASES, FEW_BYTES = 2_000, 1 << 22


def _runs(pieces: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The cases of each run of shards. Their ids say where a run ends, so a new source moves only the runs near it.

    Runs with few cases are joined, as after a narrow selection.
    """
    held: list[pl.DataFrame] = []
    for cases in (cases for piece in pieces for cases in piece.partition_by("shard")):
        may_end = len(held) >= BUNDLE_SHARDS[0] and lot(cases["id"][0], 0) % 3 == 0
        if (may_end or len(held) >= BUNDLE_SHARDS[-1]) and sum(map(len, held)) >= FEW_CASES:
            yield pl.concat(held)
            held = []
        held.append(cases)
    if held:
        yield pl.concat(held)


def plan_bundles(
    store: Cache,
    stage: Stage,
    shards: Sequence[str],
    cases: Spool,
    columns: Sequence[str | pl.Expr],
    settings: str,
    most_cases: int = BUNDLE_CASES,
) -> dict[str, int]:
    """Spool the list of cases for each bundle, with these columns, and return how many each has, by its name.

    If the cases have a column `is_marginal`, those that it marks get bundles of their own.
    """
    planned = ("shard", "place", *columns, pl.coalesce("^is_marginal$", False).alias("is_marginal"))
    pieces = (piece.sort("row").select(planned) for piece in cases.ordered("shard").pieces())
    shard_names, sizes = pl.Series("shard", shards), {}
    for part in (part for run in _runs(pieces) for part in run.partition_by("is_marginal", include_key=False)):
        count = ceil(len(part) / most_cases)
        for piece in part.iter_slices(ceil(len(part) / count)):
            plan = piece.with_columns(shard_names.gather(piece["shard"]))
            name = stage.key(settings, plan.write_ndjson())
            sizes[name] = len(plan)
            plan.write_ipc(store.path("spool", name))
    return sizes


def planned_rows(store: Cache, name: str, columns: Sequence[str]) -> Iterator[pa.Table]:
    """A bundle's planned cases with these columns beside them, a shard at a time, or several if they give little."""
    plan, held = pl.read_ipc(store.path("spool", name).read_bytes()), []
    for (shard,), cases in plan.group_by("shard", maintain_order=True):
        table = read_shard(store, str(shard), columns).take(cases["place"].to_numpy())
        for column in cases.drop("shard", "place"):
            table = table.append_column(column.name, column.to_arrow(compat_level=pl.CompatLevel.oldest()))
        held.append(table)
        if sum(own.nbytes for own in held) >= FEW_BYTES:
            yield pa.concat_tables(held).combine_chunks()
            held = []
    if held:
        yield pa.concat_tables(held).combine_chunks()
