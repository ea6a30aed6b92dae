"""Rows from CSV and TSV. A broken row costs that row alone."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from extractors.readers import tables
from extractors.readers.dates import with_dates_settled
from extractors.readers.items import MAX_ROW_CHARACTERS, Item
from extractors.readers.layouts import Layouts, unknown_layout
from schemas.records import Rejection
from schemas.rules import Column

TEXT_FIELDS: tuple[Column, ...] = ("text", "parts", "fact", "claim")
_FAR = 50  # lines; were each of many open quotes followed further, reading would take the square of their number
_PROSE = re.compile("[，。：；]")
# 书记员 (the clerk) signs last, and is also named among those present: so near the end, or just after a date.
_SIGNATURE = re.compile(r"书\s*记\s*员.{0,40}$|日.{0,20}书\s*记\s*员|审\s*判\s*[员长].{0,40}日$", re.DOTALL)
_CLERK = re.compile(r"\s*(?:代理?)?书\s*记\s*员")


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
        self._size = self._swallowed_to = 0

    def start_row(self) -> None:
        self.row, self._size = [], 0

    def take(self) -> str:
        line = self._ahead.popleft() if self._ahead else next(self._rest)
        self.number += 1
        self.row.append(line)
        return line

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        """For the CSV reader, which asks for a row's later lines only from within a quoted cell."""
        if self._size > MAX_ROW_CHARACTERS:
            raise csv.Error("over the limit")
        if self.number + _FAR < self._swallowed_to and self.row:  # it would run on as the row above did
            raise csv.Error("not closed")
        line = self.take()
        self._size += len(line)
        return line

    def peek(self) -> str:
        """The next line, or "" at the end."""
        if not self._ahead:
            self._ahead.append(next(self._rest, ""))
        return self._ahead[0] or self._ahead.popleft()

    def reread_after_first(self) -> None:
        self._ahead.extendleft(reversed(self.row[1:]))
        self.number -= len(self.row) - 1
        del self.row[1:]

    def reread_swallowed(self) -> None:
        """Those that a quote swallowed."""
        self._swallowed_to = max(self._swallowed_to, self.number)
        self.reread_after_first()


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
        raise unknown_layout(_likeliest_header(top))
    delimiter = max(found, key=lambda d: (len(readings[d][found[d]]) > 1, -found[d]))
    index = found[delimiter]
    lines = _Lines(top[index + 1 :], rest, index + 1)
    yield from with_dates_settled(_Table(lines, readings[delimiter][index], delimiter, layouts).rows(name), layouts)


def _likeliest_header(top: list[str]) -> tuple[str, ...]:
    readings = [list(csv.reader(top, delimiter=delimiter)) for delimiter in tables.DELIMITERS]
    return tables.likeliest_header(max(readings, key=lambda rows: sum(len(row) > 1 for row in rows)))


def _is_signed(text: str) -> bool:
    return bool(_SIGNATURE.search(text.rstrip()))


def _ends_a_sentence(text: str) -> bool:
    return text.rstrip().endswith(("。", "”", "）", "！", "？", ".", ">"))


class _Table:
    def __init__(self, lines: _Lines, header: list[str], delimiter: str, layouts: Layouts) -> None:
        self._lines, self._header, self._delimiter = lines, header, delimiter
        self._reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
        self._width = max(i for i, column in enumerate(header, 1) if column)
        mapping = layouts.mapping(tuple(header))
        self._text_places = {header.index(column) for field in TEXT_FIELDS for column in mapping.get(field, ())}
        self._opens_with_id = re.compile(rf"[!-~]{{1,200}}?{re.escape(delimiter)}").match
        self._previous_text = ""
        self._is_broken_off = False
        self._is_in_debris = False
        """Among the later lines of a broken row, which are not more broken rows."""

    def rows(self, name: str) -> Iterator[Item]:
        lines, names = self._lines, tables.distinct(self._header)
        while lines.peek():
            place = f"{name}:{lines.number + 1}"
            lines.start_row()
            found = self._row()
            if isinstance(found, Rejection):
                yield Item(place, found)
            elif found:
                self._is_in_debris = False
                yield tables.row_item(place, dict(zip(names, found, strict=False)))

    def _row(self) -> list[str] | Rejection | None:
        try:
            cells = next(self._reader)
        except csv.Error as error:
            return self._misquoted(str(error))
        if self._is_header(cells) or not any(map(str.strip, cells)):
            return None
        if len(cells) < self._width and self._is_in_debris and self._is_debris(cells):
            return None
        is_open = len(cells) - 1 in self._text_places and not self._lines.row[-1].endswith(('"\n', '"'))
        if is_open and len(cells) == self._width and not self._is_plainly_whole(cells[-1]):
            return self._with_later_paragraphs(cells)
        if len(cells) >= self._width and not any(cells[len(self._header) :]):
            return cells
        if is_open and len(cells) < self._width and (joined := self._joined_around_text(cells)):
            return joined
        return self._ragged(cells, is_open)

    def _is_plainly_whole(self, text: str) -> bool:
        """The quick test for an unquoted last cell: the next line opens with an id."""
        if self._is_broken_off or not self._opens_with_id(self._lines.peek()):
            return False
        self._previous_text = text
        return True

    def _is_header(self, cells: list[str]) -> bool:
        """Files that were joined repeat it, each with its byte order mark."""
        return bool(cells) and cells[0].strip('\ufeff"') == self._header[0] and cells[1:] == self._header[1:]

    def _is_debris(self, cells: list[str]) -> bool:
        is_one_line = len(self._lines.row) == 1
        return is_one_line and (len(cells) == 1 or cells[0].endswith('"') or bool(_PROSE.search(cells[0])))

    def _ragged(self, cells: list[str], is_open: bool) -> Rejection:
        self._is_in_debris = is_open
        if len(cells) < self._width and not self._lines.row[-1].endswith("\n"):
            return Rejection("cut_short", "the file ends within this row")
        # A quote that was left open may have been closed by chance, some whole rows on.
        if any(self._is_plain_row(line) for line in self._lines.row[1:-1]):
            self._lines.reread_swallowed()
            self._is_in_debris = True
        return Rejection("broken_row", f"{len(cells)} cells where the header has {len(self._header)}")

    def _is_plain_row(self, line: str) -> bool:
        cells = line.split(self._delimiter)
        return len(cells) == len(self._header) > 1 and not _PROSE.search(cells[0])

    def _misquoted(self, error: str) -> list[str] | Rejection:
        lines = self._lines
        cells = self._with_quotes_as_text(lines.row[0])
        if not cells and "end of data" in error and not any(map(self._is_plain_row, lines.row[1:])):
            return Rejection("cut_short", "the file ends within a quoted cell")
        lines.reread_swallowed()
        if cells:
            return self._with_later_paragraphs(cells) if len(cells) - 1 in self._text_places else cells
        self._is_in_debris = True
        return Rejection("broken_row", "a cell is over the size limit" if "limit" in error else "a quote is not closed")

    def _with_quotes_as_text(self, line: str) -> list[str]:
        """A writer that only joins cells leaves one such as `"甲"公司案` as it is."""
        cells = line.rstrip("\n").split(self._delimiter)
        # Text holds commas but hardly tabs, so between tabs even a lone quote is text.
        doubtful = cells[-1:] if self._delimiter == "\t" else cells
        is_paired = all(cell.count('"') % 2 == 0 for cell in doubtful)
        if len(cells) != len(self._header) or not is_paired or len(line) > MAX_ROW_CHARACTERS:
            return []
        return [cell[1:-1] if cell.startswith('"') and cell.endswith('"') else cell for cell in cells]

    def _goes_on(self, line: str, first_cell: str, paragraphs: list[str]) -> bool:
        """Whether the line is another paragraph of the row that began with this cell."""
        opening, delimiter, _ = line.partition(self._delimiter)
        if self._width == 1:
            return paragraphs[0].endswith("法院") and not _CLERK.match(paragraphs[-1])
        is_begun = len(paragraphs) > 1
        if not delimiter:
            return is_begun or line.isspace() or not (line.isascii() or _is_signed(paragraphs[0]))
        if not first_cell.isascii() or opening.isascii() or '"' in opening:
            return False
        return bool(_PROSE.search(opening)) or (is_begun and not _is_signed("".join(paragraphs[-3:])))

    def _with_later_paragraphs(self, cells: list[str]) -> list[str] | Rejection:
        """The last cell is text with no quotes to show where it ends."""
        lines, paragraphs, size = self._lines, [cells[-1]], 0
        while (line := lines.peek()) and size <= MAX_ROW_CHARACTERS:
            if not self._goes_on(line, cells[0], paragraphs):
                break
            size += len(lines.take())
            if not line.isspace():
                paragraphs.append(line.rstrip("\n"))
        text = "\n".join(paragraphs)
        problem = self._doubt(text)
        self._is_broken_off = bool(problem) and not _is_signed(text)
        if problem:
            self._is_in_debris = True
            return Rejection("cut_short", problem)
        self._previous_text = text
        return [*cells[:-1], text]

    def _doubt(self, text: str) -> str:
        """Why an unquoted text may not be all there."""
        following = self._lines.peek()
        first_line, has_more, _ = text.partition("\n")
        if self._is_broken_off and "法院" not in text[:30]:
            return "seems to be the rest of the row above"
        if following and has_more and first_line.endswith("法院") and not _is_signed(text):
            return "an unquoted cell breaks off before its signature"
        if following:
            opening = following.partition(self._delimiter)[0]
            is_stray = _PROSE.search(opening) and following.count(self._delimiter) < self._width - 1
            return "an unquoted cell seems to go on in the next line" if is_stray and not _is_signed(text) else ""
        if self._lines.row[-1].endswith("\n") or not text or _is_signed(text):
            return ""
        is_whole = _ends_a_sentence(text) and not _is_signed(self._previous_text)
        return "" if is_whole else "the file ends within this row"

    def _joined_around_text(self, cells: list[str]) -> list[str]:
        """The row, if its text goes on in bare lines and the next line has just the cells that it lacks."""
        lines, size = self._lines, 0
        if len(lines.row) > 1 or cells[-1].isascii():
            return []
        while (line := lines.peek()) and self._delimiter not in line and size <= MAX_ROW_CHARACTERS:
            size += len(lines.take())
        last, *others = tables.split_lines([line], self._delimiter)[0] or [""]
        is_new_row = len(lines.row) == 1 and len(cells) > 1 and last.isascii() == cells[0].isascii()
        if len(cells) + len(others) != self._width or is_new_row or len(line) > tables.LONGEST_HEADER:
            lines.reread_after_first()
            return []
        text = "".join([cells[-1], "\n", *lines.row[1:], last])
        lines.take()
        return [*cells[:-1], text, *others]
