"""A shard: records in, one row a document out. The dataset and the case base are both made from these."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from extractors.corpus.cache import Cache
from extractors.corpus.own_splits import split_named_by
from extractors.corpus.penalty_labels import penalty_labels, sentence_rows
from extractors.corpus.results import UNREAD_RESULT, unread_result
from extractors.corpus.sketches import SKETCH_BYTES, sketch
from extractors.judgment.identity import number_hash
from extractors.preparation import Prepared, preparer
from extractors.text.characters import first_places
from schemas.columns import STRINGS, columns_kept, stored_fields
from schemas.records import SECTIONS, Judgment, Record, dump_sections
from schemas.rules import TextSettings
from schemas.storage.dataset import PENALTY, REJECTED, SENTENCES
from schemas.storage.files import whole_file

AT_A_TIME = 32  # documents, which fit the processor's cache
UNREAD_AT_ONCE = 32  # shards
SCHEMA = pa.schema(
    {
        **columns_kept(),
        **dict.fromkeys(("reason", "detail", "own_split", "text", "sections", "coding", "fact", "claim"), pa.string()),
        **dict.fromkeys(("related_numbers", "templates"), STRINGS),
        **dict.fromkeys(
            ("names_own_cause", "was_masked", "is_hand_coded", "is_erased", "lost_particulars"), pa.bool_()
        ),
        **PENALTY,
        "sentences": SENTENCES,
        **dict.fromkeys(("defendant_count", "people_replaced"), pa.int32()),
        **dict.fromkeys(("input_hash", "number_hash"), pa.uint64()),
        **dict.fromkeys(("text_hash", UNREAD_RESULT), pa.string()),
        "format_1_hashes": pa.list_(pa.string()),
        "sketch": pa.binary(SKETCH_BYTES),
    }
)
# Strings as bytes, since checking what Python has just encoded takes as long as encoding it.
_UNCHECKED = pa.schema(field.with_type(pa.binary()) if field.type == pa.string() else field for field in SCHEMA)


def _sketch(judgment: Judgment) -> bytes:
    record, sections = judgment.record, judgment.sections
    story = judgment.passage("narrative") if record.text and not record.fact else judgment.fact + judgment.claim
    reasons = judgment.passage("reasoning")
    if "narrative" in sections and "verdict" in sections:  # with the articles, wherever a line break puts them
        reasons = judgment.folded[sections["narrative"][0].end : sections["verdict"][0].start]
    order = judgment.passage("verdict").partition("如不服")[0].rpartition("。")[0]  # what follows may be a seller's
    return sketch(story, "。".join([judgment.passage("procedure"), reasons, order]))


def _row(judgment: Judgment, prepared: Prepared, sketched: bytes) -> dict[str, Any]:
    record, sections = judgment.record, judgment.sections
    reason, detail = judgment.rejected or (None, None)
    published = f"{prepared.fact}\0{prepared.claim}"
    return {
        **stored_fields(judgment),
        **penalty_labels(judgment),
        **record.penalty,
        "sentences": sentence_rows(judgment, prepared.pseudonyms),
        **prepared._asdict(),
        "reason": reason,
        "detail": detail,
        "own_split": split_named_by(record.split or record.source),
        "sections": dump_sections(sections),
        "coding": orjson.dumps(record.coding) if record.is_hand_coded else None,
        "related_numbers": judgment.related_numbers,
        "templates": [f"{name}: {sections[name][0].template}" for name in SECTIONS if name in sections],
        "is_hand_coded": record.is_hand_coded,
        "is_erased": False,
        "people_replaced": sum(place >= 0 for place in first_places([*prepared.pseudonyms.of.values()], published)),
        "defendant_count": len(judgment.defendants),
        "text_hash": judgment.text_hash,
        "number_hash": number_hash(judgment.case_number, judgment.court, judgment.date),
        "sketch": sketched,
        **_inputs(prepared),
    }


def _inputs(prepared: Prepared) -> dict[str, Any]:
    """Encoded once, for both the columns and the hash."""
    fact, claim = prepared.fact.encode(), prepared.claim.encode()
    return {"fact": fact, "claim": claim, "input_hash": xxhash.xxh3_64_intdigest(b"\0".join((fact, claim)))}


def extracted(
    records: Iterable[Record], settings: TextSettings, with_format_1_hashes: bool = False, with_texts: bool = True
) -> pa.Table:
    """Only a case base needs the whole texts, which are most of a shard's bytes."""
    text, records = preparer(settings), iter(records)
    rows: list[dict[str, Any]] = []
    while batch := list(islice(records, AT_A_TIME)):
        judgments = text.outline_all(batch)
        made = list(map(_row, judgments, text.prepare_all(judgments), list(map(_sketch, judgments))))
        if with_texts:
            for row, judgment in zip(made, judgments, strict=True):
                row["text"], row[UNREAD_RESULT] = judgment.text.encode(), unread_result(judgment)
        if with_format_1_hashes:
            from extractors.corpus.format_1 import format_1_hashes

            for row, record in zip(made, batch, strict=True):
                row["format_1_hashes"] = format_1_hashes(record)
        rows += made
    return pa.Table.from_pylist(rows, _UNCHECKED).cast(SCHEMA, safe=False)


def write_shard(store: Cache, name: str, table: pa.Table, kind: str = "shards") -> None:
    with whole_file(store.path(kind, name)) as partial:
        pq.write_table(table, partial, compression="lz4", use_dictionary=False, write_statistics=False)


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
