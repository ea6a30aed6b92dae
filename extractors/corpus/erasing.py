"""Erase cases from cached shards. A row's keys and hashes stay, so that the shard need not be extracted again."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from extractors.corpus.cache import Cache
from extractors.corpus.results import UNREAD_RESULT
from extractors.corpus.shards import SCHEMA, read_shard, write_shard

WORDS = ("title", "text", "fact", "claim", "sections", "coding", "outcome", UNREAD_RESULT)
CITATION = ("source", "case_number")
"""A dataset tells copies by these and publishes them, so they stay in a cache that serves one."""


def holds_any(cases: pa.Table, hashes: Collection[str]) -> pa.ChunkedArray:
    """Which rows have one of these as the hash of their text or of their content."""
    sought = pa.array(list(hashes), pa.string())
    return pc.or_(pc.is_in(cases["text_hash"], sought), pc.is_in(cases["content_hash"], sought))


def _blanked(shard: pa.Table, rows: pa.ChunkedArray, columns: Collection[str]) -> pa.Table:
    changed = {name: pc.if_else(rows, "", shard[name]) for name in columns}
    changed["sentences"] = pc.if_else(rows, pa.scalar(None, SCHEMA.field("sentences").type), shard["sentences"])
    changed["is_erased"] = pc.or_(shard["is_erased"], rows)
    return pa.table([changed.get(name, shard[name]) for name in SCHEMA.names], SCHEMA)


def erase_from_shards(store: Cache, hashes: Collection[str], columns: Collection[str]) -> None:
    for name in store.names("shards"):
        try:
            keys = read_shard(store, name, ["text_hash", "content_hash", "is_erased"])
            rows = pc.and_not(holds_any(keys, hashes), keys["is_erased"])
            shard = _blanked(read_shard(store, name, SCHEMA.names), rows, columns) if pc.any(rows).as_py() else None
        except (OSError, KeyError, pa.ArrowException):  # unfinished, damaged or another release's: it may hold anything
            store.discard("shards", name)
            continue
        if shard is not None:
            write_shard(store, name, shard)
