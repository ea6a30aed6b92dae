"""Raw items to a cached shard.

A document that is unreadable, or ruled out before its text is looked at, is only listed, in a file of its own.
"""

import pickle
from pathlib import Path

import pyarrow as pa

from extractors.corpus.cache import Cache
from extractors.corpus.cutting import Extraction
from extractors.corpus.lots import LOTS, lot
from extractors.corpus.shards import extracted, write_shard
from extractors.judgment.understanding import id_of
from extractors.preparation import preparer
from extractors.readers.layouts import Layouts
from extractors.readers.parsing import parse
from schemas.records import Record, Rejection
from schemas.storage.dataset import REJECTED


def ruled_out(record: Record, extraction: Extraction) -> Rejection | None:
    if record.rejected:
        return record.rejected
    if extraction.share < 1:
        record.id = id_of(record)  # kept, since making one means cleaning the whole text
        if lot(record.id, extraction.seed) >= extraction.share * LOTS:
            return Rejection("not_sampled", "share")
    return extraction.selector.by_metadata(record, preparer(extraction.text).causes)


def extract_shard(cache: Path, name: str, items: bytes, extraction: Extraction) -> None:
    store, layouts = Cache(cache), Layouts(extraction.text.rules.layout)
    if not store.path("shards", name).exists():  # a retried task may have finished before its worker died
        wanted, unread = [], []
        for record in (record for item in pickle.loads(items) for record in parse(item, layouts)):
            if rejection := ruled_out(record, extraction):
                unread.append({"id": id_of(record), "source": record.source, **rejection._asdict()})
            else:
                wanted.append(record)
        shard = extracted(wanted, extraction.text, extraction.with_format_1_hashes)
        write_shard(store, name, pa.Table.from_pylist(unread, REJECTED), "unread")
        write_shard(store, name, shard)  # last, since it marks the work as done
