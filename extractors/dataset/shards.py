"""Extract one shard: raw items in, one row a document out. The dataset and the case base are both made from these.

A document that is unreadable, or ruled out before its text is looked at, is only listed, in a file of its own.
"""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from extractors.dataset.cutting import Cache, Extraction
from extractors.dataset.sketches import SKETCH_BYTES, sketch
from extractors.dataset.splits import LOTS, lot, split_named_by
from extractors.preparation import Prepared, preparer
from extractors.readers.layouts import Layouts
from extractors.readers.parsing import parse
from extractors.understanding import id_of
from schemas.causes import dump_path
from schemas.dataset import PENALTY, REJECTED, WORDS
from schemas.folders import whole_file
from schemas.records import SECTIONS, Judgment, Record, Rejection, dump_parts
from schemas.rules import TextSettings

AT_A_TIME = 32  # documents, which fit the processor's cache
UNREAD_AT_ONCE = 32  # shards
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
        **dict.fromkeys(("names_own_cause", "was_masked", "is_hand_coded"), pa.bool_()),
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


def _row(judgment: Judgment, prepared: Prepared, sketched: bytes) -> dict[str, Any]:
    record, parts = judgment.record, judgment.parts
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
        "is_hand_coded": record.is_hand_coded,
        "defendants": len(judgment.defendants),
        "input_hash": xxhash.xxh3_64_intdigest(f"{prepared.fact}\0{prepared.claim}".encode()),
        "sketch": sketched,
    }


def extracted(records: Iterable[Record], settings: TextSettings) -> pa.Table:
    text, records = preparer(settings), iter(records)
    rows: list[dict[str, Any]] = []
    while judgments := text.understand_all(islice(records, AT_A_TIME)):
        rows += map(_row, judgments, list(map(text.prepare, judgments)), list(map(_sketch, judgments)))
    return pa.Table.from_pylist(rows, SCHEMA)


def _ruled_out(record: Record, extraction: Extraction) -> Rejection | None:
    if record.rejected:
        return record.rejected
    if extraction.share < 1:
        record.id = id_of(record)  # kept, since making one means cleaning the whole text
        if lot(record.id, extraction.seed) >= extraction.share * LOTS:
            return Rejection("not_sampled", "share")
    return extraction.selector.by_metadata(record, preparer(extraction.text).causes)


def extract_shard(cache: Path, name: str, extraction: Extraction) -> None:
    store, layouts = Cache(cache), Layouts(extraction.text.rules.layout)
    spool = store.path("spool", name)
    if not store.path("shards", name).exists():  # a retried task may have finished before its worker died
        wanted, unread = [], []
        for record in (record for item in pickle.loads(spool.read_bytes()) for record in parse(item, layouts)):
            if rejection := _ruled_out(record, extraction):
                unread.append({"id": id_of(record), "source": record.source, **rejection._asdict()})
            else:
                wanted.append(record)
        tables = {"unread": pa.Table.from_pylist(unread, REJECTED), "shards": extracted(wanted, extraction.text)}
        for kind, table in tables.items():  # the shard comes last, since it marks the work as done
            with whole_file(store.path(kind, name)) as partial:
                pq.write_table(table, partial, compression="lz4", use_dictionary=False, write_statistics=False)
    spool.unlink(missing_ok=True)


def read_shard(store: Cache, name: str, columns: Sequence[str], kind: str = "shards") -> pa.Table:
    with pq.ParquetFile(store.path(kind, name)) as file:
        return file.read(list(columns), use_threads=False)


def unread_in(store: Cache, names: Sequence[str]) -> Iterator[pa.Table]:
    for start in range(0, len(names), UNREAD_AT_ONCE):
        run = names[start : start + UNREAD_AT_ONCE]
        yield pa.concat_tables([read_shard(store, name, REJECTED.names, "unread") for name in run])


def sketches_of(store: Cache, names: Sequence[str]) -> Iterator[np.ndarray]:
    for name in names:
        column = read_shard(store, name, ["sketch"])["sketch"].combine_chunks()
        yield np.frombuffer(column.buffers()[1], np.uint8, len(column) * SKETCH_BYTES).reshape(-1, SKETCH_BYTES)
