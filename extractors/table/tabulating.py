"""A batch of records to its rows. This is what each worker does."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl
import pyarrow as pa
import xxhash

from extractors.corpus.cutting import Extraction
from extractors.corpus.sifting import ruled_out
from extractors.dataset.citations import with_bare_citations
from extractors.preparation import preparer
from extractors.table.columns import TYPES, Column, columns
from extractors.table.elements import ElementReader, element_columns
from extractors.table.names import HiddenNames, Names
from extractors.table.rows import Row, case_row
from schemas.causes import dump_path
from schemas.elements import Scheme
from schemas.records import Judgment, Record

JOINER = "; "
KEYS = pa.schema(
    {
        "id": pa.string(),
        "content_hash": pa.string(),
        "cause_paths": pa.list_(pa.string()),
        "document": pa.uint64(),
        "rows": pa.uint32(),
    }
)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f\ufffe\uffff]+")  # a workbook cannot hold most, and NUL ends a file for R


class Plan(NamedTuple):
    extraction: Extraction
    documents: Sequence[str]
    """The types to keep, or none for all."""
    per: str
    scheme: Scheme | None

    def columns(self) -> list[Column]:
        return columns(self.per) + (element_columns(self.scheme) if self.scheme else [])


class Unread(NamedTuple):
    source: str
    reason: str
    detail: str


class Batch(NamedTuple):
    rows: pa.Table
    keys: pa.RecordBatch
    """One for each document, with how many of the rows are its own."""
    unread: list[Unread]
    unselected: int


def schema_of(table: Sequence[Column]) -> pa.Schema:
    return pa.schema({column.name: TYPES[column.type] for column in table})


def _text(value: str | None) -> str | None:
    return _CONTROLS.sub(" ", value or "").strip() or None


def _cells(column: Column, rows: list[Row]) -> list[Any]:
    values = map(column.value, rows)
    if column.type == "list":
        return [_text(JOINER.join(filter(None, members or ()))) for members in values]
    return list(map(_text, values) if column.type == "text" else values)


def _key(row: Row, rows: int) -> dict[str, Any]:
    """Two sources may give one document under different ids and titles, so neither tells documents apart."""
    own = row.judgment
    document = repr((own.text_hash, own.case_number, own.court, own.date, own.cause_paths, own.defendants))
    return {
        "id": own.id,
        "content_hash": own.content_hash,
        "cause_paths": [dump_path(row.cause_path)],
        "document": xxhash.xxh3_64_intdigest(document.encode()),
        "rows": rows,
    }


class Tabulator:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._columns = plan, plan.columns()
        self._schema = schema_of(self._columns)
        self._text = preparer(plan.extraction.text)
        self._elements = ElementReader(plan.scheme) if plan.scheme else None
        self._tests = list(plan.extraction.selector.tests().values())
        if plan.documents:
            self._tests.append(pl.col("document_type").is_in(plan.documents))

    def __call__(self, records: list[Record]) -> Batch:
        wanted = [record for record in records if record.rejected or not ruled_out(record, self._plan.extraction)]
        readable, unread = [], []
        for judgment in self._text.understand_all(wanted):
            if judgment.rejected and not judgment.text and not judgment.record.is_hand_coded:
                unread.append(Unread(judgment.source, *judgment.rejected))
            else:
                readable.append(judgment)
        rows, keys = [], []
        selected = self._selected(readable)
        elements = self._elements.read(selected) if self._elements else [{} for _ in selected]
        for case in map(self._row, selected, elements):
            own = case.for_each_defendant() if self._plan.per == "defendant" else [case]
            rows += own
            keys.append(_key(case, len(own)))
        cells = pa.table([_cells(column, rows) for column in self._columns], schema=self._schema)
        if self._text.settings.pseudonyms:
            cells = with_bare_citations(cells)
        return Batch(cells, pa.RecordBatch.from_pylist(keys, KEYS), unread, len(records) - len(unread) - len(keys))

    def _selected(self, judgments: list[Judgment]) -> list[Judgment]:
        if not (self._tests and judgments):
            return judgments
        texts = {
            name: [getattr(own, name) for own in judgments] for name in ("date", "court", "instance", "document_type")
        }
        paths = [list(map(dump_path, own.cause_paths)) for own in judgments]
        frame = pl.DataFrame(texts).with_columns(pl.Series("cause_paths", paths, pl.List(pl.String)))
        passes = frame.select(pl.all_horizontal(self._tests)).to_series()
        return [judgment for judgment, is_kept in zip(judgments, passes, strict=True) if is_kept]

    def _row(self, judgment: Judgment, elements: dict[str, bool]) -> Row:
        is_hidden = self._text.settings.pseudonyms
        names = HiddenNames(judgment, self._text.prepare(judgment)) if is_hidden else Names()
        return case_row(judgment, names, elements)
