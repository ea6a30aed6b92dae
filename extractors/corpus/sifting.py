"""A worker's task: read a unit of the sources, and make its cached shards.

A document that is unreadable, or ruled out before its text is looked at, is only listed, in a file of its own.
"""

from pathlib import Path

import pyarrow as pa

from extractors.corpus.cache import Cache
from extractors.corpus.claims import Claims, Receipt
from extractors.corpus.cutting import Extraction, batches_of
from extractors.corpus.lots import LOTS, lot
from extractors.corpus.shards import extracted, write_shard
from extractors.corpus.units import Unit
from extractors.judgment.understanding import id_of
from extractors.preparation import preparer
from extractors.readers.items import Item
from extractors.readers.layouts import Layouts
from extractors.readers.parsing import parse
from schemas.errors import Quoted, UserError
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


def _check_in_reach(cache: Path, unit: Unit) -> None:
    """Or a source that only this worker lacks would be rejected as a broken file."""
    for path in {cache, *(entry.file.path for entry in unit.entries if entry.stamp)}:
        if not path.exists():
            raise UserError(
                "A worker cannot find {}; leave it in place, and give every Dask worker the same paths.", Quoted(path)
            )


def extract_unit(cache: Path, unit: Unit, claims: Claims, extraction: Extraction) -> None:
    """Extract those of its shards that no other worker takes and that the cache lacks."""
    _check_in_reach(cache, unit)
    # Workers that saw different contents would cut them differently.
    if not claims.are_open() or (claims.have_begun() and unit.has_changed()):
        return
    store, layouts = Cache(cache), Layouts(extraction.text.rules.layout)
    for number, batch in enumerate(batches_of(unit, layouts)):
        if not claims.are_open():
            return
        is_mine = claims.take(number)
        if batch.is_last:
            claims.close()
        if is_mine:
            name = batch.name(extraction) if batch.items else None
            if name and not store.path("shards", name).exists():
                extract_shard(store, name, batch.items, layouts, extraction)
            receipt = Receipt(name, batch.reached, batch.is_last, batch.has_failed_file(), batch.has_refused_file())
            claims.settle(number, receipt)
        batch.items.clear()  # or they would be held while the next are read


def extract_shard(store: Cache, name: str, items: list[Item], layouts: Layouts, extraction: Extraction) -> None:
    wanted, unread = [], []
    for record in (record for item in items for record in parse(item, layouts)):
        if rejection := ruled_out(record, extraction):
            unread.append({"id": id_of(record), "source": record.source, **rejection._asdict()})
        else:
            wanted.append(record)
    shard = extracted(wanted, extraction.text, extraction.with_format_1_hashes, extraction.with_texts)
    write_shard(store, name, pa.Table.from_pylist(unread, REJECTED), "unread")
    write_shard(store, name, shard)  # last, since it marks the work as done
