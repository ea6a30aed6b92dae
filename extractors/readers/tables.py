"""Rows from Parquet files and workbooks, and finding a table's header."""

import csv
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import TYPE_CHECKING, Any, BinaryIO

from extractors.readers.dates import with_dates_settled
from extractors.readers.items import MAX_WORKBOOK_BYTES, Item, Unreadable
from extractors.readers.layouts import Layouts, is_column_name, unknown_layout

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

HEADER_SEARCH_ROWS = 30
DELIMITERS = ",\t;|"
LONGEST_HEADER = 20_000


def row_item(source: str, row: dict[str, Any]) -> Item:
    return Item(source, row, sum([len(value) for value in row.values() if isinstance(value, str)]))


def header_index(rows: Sequence[Sequence[Any]], layouts: Layouts) -> int | None:
    """The first row that names the columns of a known layout. Rows above it are titles and notes."""
    return next((i for i, row in enumerate(rows) if layouts.mapping(column_names(row))), None)


def column_names(row: Sequence[Any]) -> tuple[str, ...]:
    return tuple(str(cell) for cell in row)


def split_lines(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    return [next(csv.reader([line[:LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True), []) for line in lines]


def likeliest_header(rows: Sequence[Sequence[Any]]) -> tuple[str, ...]:
    """For an error message: the fullest row of names above the data, if it names the column with the longest cell."""
    named = [column_names(row) for row in rows]
    above = list(takewhile(lambda row: sum(map(bool, row)) < 2 or all(map(is_column_name, row)), named))
    candidates = [row for row in above[:1] + [row for row in above if len(row) > 1] if all(map(is_column_name, row))]
    header = max(candidates, key=lambda names: sum(map(bool, names)), default=())
    cells = [(len(cell), place) for row in named for place, cell in enumerate(row)]
    _, longest = max(cells, default=(0, 0))
    return header if any(header[longest : longest + 1]) else ()


def parquet_rows(stream: BinaryIO, name: str, layouts: Layouts) -> Iterator[Item]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    fields = file.schema_arrow
    nested = [field.name for field in fields if pa.types.is_struct(field.type)]
    mapping = layouts.mapping(tuple(fields.names))
    if not mapping and not nested:
        raise unknown_layout(fields.names)
    mapped = tuple(column for columns in mapping.values() for column in columns)
    wanted = None if nested else [column for column in fields.names if column.startswith(mapped)]  # with overflow
    rows = (row for batch in file.iter_batches(256, columns=wanted, use_threads=False) for row in batch.to_pylist())
    yield from with_dates_settled((row_item(f"{name}:{number}", row) for number, row in enumerate(rows, 1)), layouts)


def check_unpacked_size(stream: BinaryIO, limit: int) -> None:
    """Office files are zips, which their libraries unpack whole."""
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise Unreadable("too_large", f"unpacks to more than {limit >> 20} MB")
    stream.seek(0)


def distinct(header: Sequence[str]) -> list[str]:
    """A repeated name is numbered, as pandas does, so that its later column does not replace the first."""
    names, earlier = [], Counter[str]()
    for name in header:
        names.append(f"{name}.{earlier[name]}" if earlier[name] else name)
        earlier[name] += 1
    return names


def _with_merged_cells(sheet: "CalamineSheet") -> Iterator[list[Any]]:
    """A cell that is merged down a column, such as a cause that several cases share, belongs to each of its rows."""
    _, margin = sheet.start or (0, 0)  # rows are counted from the sheet's top, and cells from its first used column
    continued: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in range(top + 1, min(bottom, sheet.total_height) + 1):
            continued.setdefault(row, []).append(left - margin)
    above: list[Any] = []
    for number, cells in enumerate(sheet.iter_rows()):
        if number not in continued:
            above = cells
        elif any(cell != "" for cell in cells):
            above = cells = [above[i] if i in continued[number] else cell for i, cell in enumerate(cells)]
        yield cells


def _sheet_rows(rows: Iterator[list[Any]], index: int, place: str) -> Iterator[Item]:
    header = next(islice(rows, index, None))
    names = distinct(column_names(header))
    for number, cells in enumerate(rows, index + 2):
        if any(cell != "" for cell in cells) and cells != header:
            yield row_item(f"{place}:{number}", dict(zip(names, cells, strict=True)))


def workbook_rows(stream: BinaryIO, name: str, layouts: Layouts) -> Iterator[Item]:
    """Every sheet with a known header. Another is a note if it is a few cells, and is otherwise rejected."""
    from python_calamine import CalamineWorkbook, MergedCellsNotSupported

    check_unpacked_size(stream, MAX_WORKBOOK_BYTES)
    workbook = CalamineWorkbook.from_filelike(stream)
    unknown: dict[str, tuple[str, ...]] = {}
    for title in workbook.sheet_names:
        try:
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=True)
            rows = _with_merged_cells(sheet)
        except MergedCellsNotSupported:  # in LibreOffice's own format
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
            rows = sheet.iter_rows() if sheet.height else iter(())
        top = list(islice(sheet.iter_rows(), HEADER_SEARCH_ROWS)) if sheet.height else []
        index = header_index(top, layouts)
        if index is None:
            unknown[title] = likeliest_header(top)
            if sheet.height > 2 and sheet.width > 1 and len(workbook.sheet_names) > 1:
                yield Item(f"{name}/{title}", unknown_layout(unknown.pop(title)).rejection)
            continue
        place = name if len(workbook.sheet_names) == 1 else f"{name}/{title}"
        yield from with_dates_settled(_sheet_rows(rows, index, place), layouts)
    if len(unknown) == len(workbook.sheet_names) and any(unknown.values()):
        raise unknown_layout(max(unknown.values(), key=len))
