"""Rows from CSV and TSV. A broken row costs that row alone."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from extractors.readers import tables
from extractors.readers.items import MAX_ROW_CHARACTERS, Item
from extractors.readers.layouts import Layouts, unknown_layout
from schemas.records import Rejection


def bounded_lines(text: TextIO) -> Iterator[str]:
    """Lines, of which none is held past the limit: an overlong one is cut just beyond it."""
    while line := text.readline(MAX_ROW_CHARACTERS + 1):
        yield line
        while len(line) > MAX_ROW_CHARACTERS and not line.endswith("\n"):
            line = text.readline(MAX_ROW_CHARACTERS + 1)


class _Lines:
    """Lines that remember the row in hand, so that those swallowed by an unclosed quote can be read again."""

    def __init__(self, ahead: list[str], rest: Iterator[str], number: int) -> None:
        self._ahead, self._rest = deque(ahead), rest
        self.number = number
        self.row: list[str] = []

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        line = self._ahead.popleft() if self._ahead else next(self._rest)
        self.number += 1
        self.row.append(line)
        return line

    def reread_after_first(self) -> None:
        self._ahead.extendleft(reversed(self.row[1:]))
        self.number -= len(self.row) - 1


def csv_rows(text: TextIO, name: str, layouts: Layouts) -> Iterator[Item]:
    """A row's place is the line that it starts on."""
    csv.field_size_limit(MAX_ROW_CHARACTERS)
    rest = bounded_lines(text)
    top = list(islice(rest, tables.HEADER_SEARCH_ROWS))
    if not "".join(top).strip("\ufeff \n"):
        return
    top[0] = top[0].removeprefix("\ufeff")
    readings = {delimiter: tables.split_lines(top, delimiter) for delimiter in tables.DELIMITERS}
    found = {d: i for d, rows in readings.items() if (i := tables.header_index(rows, layouts)) is not None}
    if not found:
        raise unknown_layout(max((tables.likeliest_header(rows) for rows in readings.values()), key=len))
    delimiter = max(found, key=lambda d: (len(readings[d][found[d]]) > 1, -found[d]))
    index = found[delimiter]
    yield from _rows(_Lines(top[index + 1 :], rest, index + 1), readings[delimiter][index], delimiter, name)


def _rows(lines: _Lines, header: list[str], delimiter: str, name: str) -> Iterator[Item]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    width = max(i for i, column in enumerate(header, 1) if column)
    broken_until = 0
    while True:
        number, lines.row, problem = lines.number + 1, [], ""
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            cells, problem = [], "a cell is over the size limit" if "limit" in str(error) else "a quote is not closed"
        if not problem and (cells == header or all(not cell or cell.isspace() for cell in cells)):
            continue
        if not problem and (len(cells) < width or any(cells[len(header) :])):
            problem = f"{len(cells)} cells where the header has {len(header)}"
        if not problem:
            broken_until = 0
            yield tables.row_item(f"{name}:{number}", dict(zip(header, cells, strict=False)))
            continue
        # The later lines of a broken row come round again; they are not more broken rows.
        if number > broken_until:
            yield Item(f"{name}:{number}", Rejection("broken_row", problem))
        broken_until = max(broken_until, lines.number + (len(cells) < width and number <= broken_until))
        lines.reread_after_first()
