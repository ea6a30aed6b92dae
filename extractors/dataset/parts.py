"""Write the dataset's Parquet files, a part at a time. A part is a run of shards, and has a file for each split."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xxhash

from extractors.dataset.cutting import Cache, fingerprint
from extractors.dataset.shards import read_shard
from extractors.preparation import preparer
from schemas.buffers import string_buffers
from schemas.dataset import CASES, PENALTY, SPLITS
from schemas.folders import read_json, whole_file, write_json
from schemas.rules import TextSettings

PART_SHARDS = 8
PART_CASES = 60_000  # a case base numbers the rows of a part in 16 bits
FEW_CASES, FEW_BYTES = 2_000, 1 << 22
HASH_MODULUS = 1 << 128
_FROM_SHARD = ("fact", "claim", "date", "court", "case_number", "articles", "source", "templates", *PENALTY)
_DICTIONARY = [f"{name}.list.element" for name in ("tokens", "claim_tokens", "cause_path", "causes", "articles")]


def _runs(bounds: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Ranges of cases, given where each shard's begin. Runs with few cases are joined, as after a narrow selection."""
    start = 0
    for end in bounds[PART_SHARDS::PART_SHARDS]:
        if end - start >= FEW_CASES:
            yield start, end
            start = end
    yield start, bounds[-1]


def plan_parts(
    store: Cache, kind: str, shards: Sequence[str], keys: pl.DataFrame, cases: pl.DataFrame, settings: str
) -> list[str]:
    """Spool the list of cases for each part, and return the parts' names."""
    first_rows = keys.group_by("shard").agg(first=pl.col("row").min())
    cases = (
        cases.join(first_rows, on="shard").sort("row").with_columns(row=pl.col("row") - pl.col("first")).drop("first")
    )
    bounds, names = cases["shard"].search_sorted(pl.Series(range(len(shards) + 1), dtype=pl.UInt32)).to_list(), []
    shard_names = pl.Series("shard", shards)
    for start, end in _runs(bounds):
        for piece in cases[start:end].iter_slices(PART_CASES):
            plan = piece.with_columns(shard_names.gather(piece["shard"]))
            names.append(fingerprint(kind, settings, plan.write_ndjson()))
            plan.write_ipc(store.path("spool", names[-1]))
    return names


def planned_rows(store: Cache, name: str, columns: Sequence[str]) -> Iterator[pa.Table]:
    """A part's planned cases with these columns beside them, a shard at a time, or several if they give little."""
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


def content_hash(table: pa.Table) -> int:
    """The sum of the rows' hashes, without `source`: the same for the same rows in any order and any files."""
    fields = []
    for name in table.column_names:
        if name != "source":
            column = table[name].combine_chunks()
            column = pc.binary_join(column, "\x1f") if pa.types.is_list(column.type) else column
            fields.append(column.cast(pa.large_string()).fill_null(""))
    data, offsets = string_buffers(pc.binary_join_element_wise(*fields, pa.scalar("\x1e", pa.large_string())))
    bounds, view = offsets.tolist(), data.data
    return sum([xxhash.xxh3_128_intdigest(view[bounds[i] : bounds[i + 1]]) for i in range(len(table))]) % HASH_MODULUS


def checksum(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def part_summary(store: Cache, name: str) -> dict[str, Any] | None:
    """Published files are hard links to these, so a part is trusted only while its checksums hold."""
    folder = store.path("parts", name)
    try:
        summary = read_json(folder / "summary.json")
        return (
            summary
            if all(checksum(folder / split) == file["checksum"] for split, file in summary["files"].items())
            else None
        )
    except FileNotFoundError:
        return None


def write_part(cache: Path, name: str, settings: TextSettings) -> None:
    store, text = Cache(cache), preparer(settings)
    folder = store.path("parts", name)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    writers: dict[str, pq.ParquetWriter] = {}
    hashes, lengths, templates = dict.fromkeys(SPLITS, 0), [], []
    with ExitStack() as stack:
        for planned in planned_rows(store, name, _FROM_SHARD):
            templates.append(pl.Series(planned["templates"].combine_chunks().flatten()))
            for split in SPLITS:
                rows = planned.filter(pc.equal(planned["split"], split))
                if not len(rows):
                    continue
                if split not in writers:
                    partial = stack.enter_context(whole_file(folder / split))
                    writers[split] = stack.enter_context(
                        pq.ParquetWriter(
                            partial,
                            CASES,
                            compression="zstd",
                            compression_level=1,
                            use_dictionary=_DICTIONARY,
                            write_statistics=False,
                        )
                    )
                cases = text.with_words(rows).select(CASES.names).cast(CASES)
                writers[split].write_table(cases)
                hashes[split] += content_hash(cases)
                lengths.append(pl.Series(pc.list_value_length(cases["tokens"])))
    write_json(
        folder / "summary.json",
        {
            "files": {split: {"hash": hashes[split], "checksum": checksum(folder / split)} for split in writers},
            "lengths": pl.concat(lengths).value_counts().rows(),
            "templates": pl.concat(templates).value_counts().rows(),
        },
    )
