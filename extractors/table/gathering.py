"""All the rows of some sources. They wait on disk, since repeats, ids and a sample depend on every document."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import polars as pl
import pyarrow as pa

from extractors.corpus.funnel import Sieve, with_distinct_ids
from extractors.corpus.parallel import Cores, mapped_records
from extractors.corpus.spool import Spool, joined
from extractors.dataset.withholding import Screen
from extractors.readers.sources import SourceFile
from extractors.table.tabulating import Batch, Plan, Tabulator, Unread, schema_of
from schemas.errors import UserError
from schemas.options import Sampling

ROWS_AT_ONCE = 8192
PLACES_TOLD = 10


class Gathered:
    def __init__(self, plan: Plan, spool: IO[bytes], unread: IO[str]) -> None:
        self.columns = plan.columns()
        self.schema = schema_of(self.columns)
        self.reasons = Counter[str]()
        """Of the unreadable records."""
        self.unselected = self.repeats = 0
        self._spool, self._unread = spool, unread
        self._kept = pl.DataFrame()
        self._stand_ins: dict[str, str] = {}
        self._screen = Screen(self._numbered, keeps_names=not plan.extraction.text.pseudonyms)

    def _numbered(self, name: str) -> str:
        """A dataset's stand-ins need a secret key. Numbers need none, and are the same in every run."""
        return self._stand_ins.setdefault(name, f"hidden-{len(self._stand_ins) + 1}")

    def fill(self, batches: Iterable[Batch], sampling: Sampling, folder: Path | None) -> None:
        with pa.ipc.new_stream(self._spool, self.schema) as writer:
            documents = Spool(folder, joined(self._keys_of(batches, writer)))
        if not documents and self.reasons and not self.unselected:
            raise UserError(f"Nothing can be tabulated: {self.unread_summary()}.")
        self._choose(documents, sampling)

    def _keys_of(self, batches: Iterable[Batch], writer: pa.ipc.RecordBatchStreamWriter) -> Iterator[pl.DataFrame]:
        """Spool the rows, and give each document's keys with the number of its first `row`."""
        unread, rows, written = csv.writer(self._unread), pl.col("rows").cast(pl.Int64), 0
        for batch in batches:
            writer.write_table(batch.rows)
            unread.writerows(batch.unread)
            self.reasons.update(record.reason for record in batch.unread)
            self.unselected += batch.unselected
            yield pl.DataFrame(batch.keys).with_columns(rows, row=rows.cum_sum() - rows + written, source=pl.lit(""))
            written += len(batch.rows)

    def _choose(self, documents: Spool, sampling: Sampling) -> None:
        by_document = with_distinct_ids(documents).grouped("document")
        sieve = Sieve(by_document.map(lambda piece: piece.sort("row").filter(pl.col("document").is_first_distinct())))
        distinct = len(sieve.cases)
        sieve.sample(sampling)
        self.repeats = len(documents) - distinct
        self.unselected += distinct - len(sieve.cases)
        shown = sieve.cases.replaced("id", self._screen.ids(sieve.cases))
        own_rows = pl.int_ranges("row", pl.col("row") + pl.col("rows"))
        self._kept = shown.collect(lambda piece: piece.select("id", row=own_rows).explode("row")).sort("row")

    def __len__(self) -> int:
        return len(self._kept)

    def _spooled(self) -> Iterator[pa.Table]:
        self._spool.seek(0)
        held, count = [], 0
        for batch in pa.ipc.open_stream(self._spool):
            held.append(batch)
            count += len(batch)
            if count >= ROWS_AT_ONCE:
                yield pa.Table.from_batches(held)
                held, count = [], 0
        yield pa.Table.from_batches(held, self.schema)

    def frames(self) -> Iterator[pl.DataFrame]:
        """The kept rows in the input's order, in at least one frame."""
        start = 0
        for table in self._spooled():
            first, last = self._kept["row"].search_sorted(pl.Series([start, start + len(table)]))
            kept = self._kept[first:last]
            frame = pl.DataFrame(table)[kept["row"] - start]
            sources = pl.Series("source", [self._screen.source(source) for source in frame["source"]], pl.String)
            yield frame.with_columns(kept["id"], sources, pl.col("court", "case_number").replace("", None))
            start += len(table)

    def unread(self) -> Iterator[Unread]:
        """With stand-ins, since their list lies beside the table and may be shared with it."""
        for source, reason, detail in self._really_unread():
            yield Unread(self._screen.source(source), reason, self._screen.detail(reason, detail))

    def _really_unread(self) -> Iterator[Unread]:
        self._unread.seek(0)
        return map(Unread._make, csv.reader(self._unread))

    def unread_summary(self) -> str:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in self.reasons.most_common())
        places = [record.source for record in islice(self._really_unread(), PLACES_TOLD)]
        total = self.reasons.total()
        more = f" and {total - len(places):,} more" if total > len(places) else ""
        records = "record" if total == 1 else "records"
        return f"{total:,} {records} could not be read ({counts}), at {', '.join(places)}{more}"


@contextmanager
def gathered(
    files: Sequence[SourceFile], plan: Plan, sampling: Sampling, cores: Cores, folder: Path | None = None
) -> Iterator[Gathered]:
    """The rows wait in `folder`, in files that the system removes however the process ends."""
    with TemporaryFile(dir=folder) as spool, TemporaryFile("w+", encoding="utf-8", newline="", dir=folder) as unread:
        table = Gathered(plan, spool, unread)
        with mapped_records(partial(Tabulator, plan), files, plan.extraction.text.rules, cores) as batches:
            table.fill(batches, sampling, folder)
        yield table
