"""Write the dataset's Parquet files, a bundle at a time."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xxhash

from extractors.corpus.bundles import planned_rows
from extractors.corpus.cache import Cache
from extractors.dataset.citations import with_bare_citations
from extractors.dataset.joining import joined
from extractors.dataset.profiles import profile_file
from extractors.preparation import Preparer, preparer
from schemas.buffers import string_buffers
from schemas.columns import STRINGS
from schemas.records import Kept, fields_kept
from schemas.rules import TextSettings
from schemas.storage.dataset import CASES, PENALTY, SPLITS
from schemas.storage.files import write_json

HASH_MODULUS = 1 << 128
_PARTICULARS = [name for name in fields_kept(Kept.DATASET) if name != "source"]  # the plan has that as it is shown
_FROM_SHARD = ("fact", "claim", "templates", *_PARTICULARS, *PENALTY, "sentences")
_BLANKED = r"\*{3,}"  # one or two may be a multiplication, or the court's mask in a name
_DICTIONARY = [f"{name}.list.element" for name in ("tokens", "claim_tokens", "cause_path", "causes", "articles")]


def _as_text(column: pa.Array, depth: int = 0) -> pa.Array:
    """Each level of a nested value has its own separator."""
    separator = pa.scalar("\x1f\x1d\x1c"[depth % 3], pa.large_string())
    if column.type == STRINGS:
        return joined(column, separator.as_py().encode())
    if pa.types.is_list(column.type):
        members = pa.ListArray.from_arrays(column.offsets, _as_text(column.values, depth + 1))
        column = pc.binary_join(members, separator)
    elif pa.types.is_struct(column.type):
        column = pc.binary_join_element_wise(*(_as_text(own, depth + 1) for own in column.flatten()), separator)
    return column.cast(pa.large_string()).fill_null("")


def content_hash(table: pa.Table) -> int:
    """The sum of the rows' hashes, without `source`: the same for the same rows in any order and any files."""
    fields = [_as_text(table[name].combine_chunks()) for name in table.column_names if name != "source"]
    data, offsets = string_buffers(pc.binary_join_element_wise(*fields, pa.scalar("\x1e", pa.large_string())))
    bounds, view = offsets.tolist(), data.data
    return sum([xxhash.xxh3_128_intdigest(view[bounds[i] : bounds[i + 1]]) for i in range(len(table))]) % HASH_MODULUS


def write_bundle(cache: Path, name: str, settings: TextSettings) -> None:
    store = Cache(cache)
    with store.writing("bundles", name) as folder:
        _write_splits(folder, planned_rows(store, name, _FROM_SHARD), preparer(settings))
        for split in SPLITS:  # now, so that the gate need not read a bundle again that a later build reuses
            if (folder / split).exists():
                profile_file(folder / split, settings, CASES.names, folder / profile_name(split))


def profile_name(split: str) -> str:
    return f"{split}-profile"


def _write_splits(folder: Path, batches: Iterable[pa.Table], text: Preparer) -> None:
    writers: dict[str, pq.ParquetWriter] = {}
    hashes, lengths, templates = dict.fromkeys(SPLITS, 0), [], []
    blanked = 0
    with ExitStack() as stack:
        for planned in map(with_bare_citations, batches) if text.settings.pseudonyms else batches:
            blanked += sum(int(pl.Series(planned[own]).str.count_matches(_BLANKED).sum()) for own in ("fact", "claim"))
            templates.append(pl.Series(planned["templates"].combine_chunks().flatten()))
            for split in SPLITS:
                rows = planned.filter(pc.equal(planned["split"], split))
                if not len(rows):
                    continue
                if split not in writers:
                    writers[split] = stack.enter_context(
                        pq.ParquetWriter(
                            folder / split,
                            CASES,
                            compression="zstd",
                            compression_level=1,
                            use_dictionary=_DICTIONARY,
                            write_statistics=False,
                            write_page_checksum=True,
                        )
                    )
                cases = text.with_words(rows).select(CASES.names).cast(CASES)
                writers[split].write_table(cases)
                hashes[split] += content_hash(cases)
                lengths.append(pl.Series(pc.list_value_length(cases["tokens"])))
    write_json(
        folder / "summary.json",
        {
            "hashes": {split: hashes[split] for split in writers},
            "blanked": blanked,
            "lengths": pl.concat(lengths).value_counts().rows(),
            "templates": pl.concat(templates).value_counts().rows(),
        },
    )
