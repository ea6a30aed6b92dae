"""A table as a file, with its codebook and its list of unreadable records beside it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import polars as pl
import pyarrow.parquet as pq

from extractors.readers.sources import SourceFile
from extractors.table.columns import Column
from extractors.table.gathering import ROWS_AT_ONCE, Gathered
from extractors.table.tabulating import Unread
from schemas.errors import UserError
from schemas.spreadsheets import FORMULA_OPENINGS
from schemas.storage.files import whole_file

SHEET_ROWS = 1_048_575  # in Excel, below the header
CELL_CHARACTERS = 32_767


def codebook_of(columns: Sequence[Column]) -> pl.DataFrame:
    rows = [(column.name, column.type, column.description) for column in columns]
    return pl.DataFrame(rows, schema=["column", "type", "description"], orient="row")


def _write_csv(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """The BOM tells Excel that this is UTF-8. Text is quoted, in case a spreadsheet splits at semicolons."""
    as_text = pl.col(pl.String).str.replace(rf"^(\s*[{FORMULA_OPENINGS}])", "'${1}")
    capitals = pl.col(pl.Boolean).cast(pl.String).str.to_uppercase()  # R reads "true" as text
    with path.open("wb") as file:
        for number, frame in enumerate(frames):
            is_first = number == 0
            frame.with_columns(as_text, capitals).write_csv(
                file, include_bom=is_first, include_header=is_first, quote_style="non_numeric", float_scientific=False
            )


def _csv(table: Gathered, path: Path) -> None:
    _write_csv(table.frames(), path)


def _parquet(table: Gathered, path: Path) -> None:
    with pq.ParquetWriter(path, table.schema, compression="zstd") as writer:
        for frame in table.frames():
            writer.write_table(frame.to_arrow().cast(table.schema))


def _write_text(sheet: Any, row: int, column: int, text: str, *_: Any) -> int:
    """XlsxWriter would otherwise look for formulas and links, and takes <r>…</r> for its own markup."""
    if len(text) > CELL_CHARACTERS:
        text = text[: CELL_CHARACTERS - 1] + "…"
    if text.startswith("<r>"):
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)


def _fill_sheet(sheet: Any, header: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
    sheet.add_write_handler(str, _write_text)
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(header) - 1, 16)  # a date in a narrower one shows as ####
    sheet.write_row(0, 0, header)
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row):
            if value is not None:
                sheet.write(number, column, value)


def _xlsx(table: Gathered, path: Path) -> None:
    """Rows past Excel's limit go on to further sheets."""
    import xlsxwriter

    rows = (row for frame in table.frames() for row in frame.iter_rows())
    codebook = codebook_of(table.columns)
    with TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        settings = {"constant_memory": True, "tmpdir": scratch, "default_date_format": "yyyy-mm-dd", "use_zip64": True}
        book = xlsxwriter.Workbook(path, settings)
        _fill_sheet(book.add_worksheet("table"), table.schema.names, islice(rows, SHEET_ROWS))
        _fill_sheet(book.add_worksheet("codebook"), codebook.columns, codebook.iter_rows())
        for number, _ in enumerate(range(SHEET_ROWS, len(table), SHEET_ROWS), 2):
            _fill_sheet(book.add_worksheet(f"table {number}"), table.schema.names, islice(rows, SHEET_ROWS))
        book.close()


_WRITERS = {".parquet": _parquet, ".csv": _csv, ".xlsx": _xlsx}


class Outputs(NamedTuple):
    table: Path
    codebook: Path
    unread: Path


def outputs_for(out: Path, sources: Sequence[SourceFile]) -> Outputs:
    """Refuse, before any work, what could not or must not be written."""
    if out.suffix.lower() not in _WRITERS:
        raise UserError(f"Cannot tell the format of {out}; end --out with one of {', '.join(_WRITERS)}.")
    outputs = Outputs(out, out.with_name(f"{out.name}.codebook.csv"), out.with_name(f"{out.name}.unread.csv"))
    for path in filter(Path.exists, outputs):
        if path.is_dir():
            raise UserError(f"{path} is a folder; give --out the name of a file.")
        if any(source.path.exists() and path.samefile(source.path) for source in sources):
            raise UserError(f"{path} is among the sources and would be overwritten; choose an --out outside them.")
    return outputs


def _unread_frames(records: Iterator[Unread]) -> Iterator[pl.DataFrame]:
    while some := list(islice(records, ROWS_AT_ONCE)):
        yield pl.DataFrame(some, schema=Unread._fields, orient="row")


def write_table(table: Gathered, outputs: Outputs) -> None:
    """No file appears until all are written, and the table appears first, as it is the likeliest to be open."""
    with ExitStack() as files:
        unread = files.enter_context(whole_file(outputs.unread)) if table.reasons else None
        _write_csv([codebook_of(table.columns)], files.enter_context(whole_file(outputs.codebook)))
        _WRITERS[outputs.table.suffix.lower()](table, files.enter_context(whole_file(outputs.table)))
        if unread:
            _write_csv(_unread_frames(table.unread()), unread)
    if not table.reasons:
        outputs.unread.unlink(missing_ok=True)  # an earlier run's
