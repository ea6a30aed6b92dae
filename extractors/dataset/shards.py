"""Extract one shard: raw items in, one row a document out. The dataset and the case base are both made from these."""

import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from extractors.dataset.cutting import Cache, Extraction
from extractors.dataset.sketches import SKETCH_BYTES, sketch
from extractors.dataset.splits import split_named_by
from extractors.preparation import Preparer, preparer
from extractors.readers.layouts import Layouts
from extractors.readers.parsing import parse
from schemas.causes import dump_path
from schemas.dataset import PENALTY, WORDS
from schemas.folders import whole_file
from schemas.records import SECTIONS, Judgment, Record, dump_parts

COPIED = (
    "id", "content_hash", "title", "court", "case_number", "date", "case_type", "document_type", "instance",
    "outcome", "cause_source", "text",
)  # fmt: skip
SCHEMA = pa.schema(
    {
        **dict.fromkeys(
            (*COPIED, "source", "reason", "detail", "own_split", "parts", "coding", "fact", "claim"), pa.string()
        ),
        **dict.fromkeys(("cause_paths", "articles", "related_numbers", "templates"), WORDS),
        **dict.fromkeys(("names_own_cause", "was_masked", "is_readable", "is_hand_coded"), pa.bool_()),
        **PENALTY,
        "defendants": pa.int32(),
        "input_hash": pa.uint64(),
        "sketch": pa.binary(SKETCH_BYTES),
    }
)


def _sketch(judgment: Judgment) -> bytes:
    record, parts = judgment.record, judgment.parts
    story = judgment.passage("narrative") if record.text and not record.fact else judgment.fact + judgment.claim
    reasons = judgment.passage("reasoning")
    if "narrative" in parts and "verdict" in parts:  # with the articles, wherever a line break puts them
        reasons = judgment.folded[parts["narrative"][0].end : parts["verdict"][0].start]
    order = judgment.passage("verdict").partition("如不服")[0].rpartition("。")[0]  # what follows may be a seller's
    return sketch(story, "。".join([judgment.passage("procedure"), reasons, order]))


def _row(judgment: Judgment, text: Preparer) -> dict[str, Any]:
    record, parts, prepared = judgment.record, judgment.parts, text.prepare(judgment)
    reason, detail = judgment.rejected or (None, None)
    return {
        **{name: getattr(judgment, name) for name in COPIED},
        **record.penalty,
        **prepared._asdict(),
        "source": record.source,
        "reason": reason,
        "detail": detail,
        "own_split": split_named_by(record.split or record.source),
        "parts": dump_parts(parts),
        "coding": orjson.dumps(record.coding) if record.is_hand_coded else None,
        "cause_paths": list(map(dump_path, judgment.cause_paths)),
        "articles": judgment.articles,
        "related_numbers": judgment.related_numbers,
        "templates": [f"{name}: {parts[name][0].template}" for name in SECTIONS if name in parts],
        "is_readable": not record.rejected,
        "is_hand_coded": record.is_hand_coded,
        "defendants": len(judgment.defendants),
        "input_hash": xxhash.xxh3_64_intdigest(f"{prepared.fact}\0{prepared.claim}".encode()),
        "sketch": _sketch(judgment),
    }


def extracted(records: Sequence[Record], extraction: Extraction) -> pa.Table:
    text, rows = preparer(extraction.text), []
    for record in records:
        if not record.rejected and (rejection := extraction.selector.by_metadata(record, text.causes)):
            record.rejected = rejection
        rows.append(_row(text.understand(record), text))
    return pa.Table.from_pylist(rows, SCHEMA)


def extract_shard(cache: Path, name: str, extraction: Extraction) -> None:
    store, layouts = Cache(cache), Layouts(extraction.text.rules.layout)
    spool, shard = store.path("spool", name), store.path("shards", name)
    if not shard.exists():  # a retried task may have finished before its worker died
        items = pickle.loads(spool.read_bytes())
        table = extracted([record for item in items for record in parse(item, layouts)], extraction)
        with whole_file(shard) as partial:
            pq.write_table(table, partial, compression="lz4", use_dictionary=False, write_statistics=False)
    spool.unlink(missing_ok=True)


def read_shard(store: Cache, name: str, columns: Sequence[str]) -> pa.Table:
    with pq.ParquetFile(store.path("shards", name)) as file:
        return file.read(list(columns), use_threads=False)


def sketches_of(store: Cache, names: Sequence[str]) -> Iterator[np.ndarray]:
    for name in names:
        column = read_shard(store, name, ["sketch"])["sketch"].combine_chunks()
        yield np.frombuffer(column.buffers()[1], np.uint8, len(column) * SKETCH_BYTES).reshape(-1, SKETCH_BYTES)
