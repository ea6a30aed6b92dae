"""Records from JSON in the shapes that scrapers, databases and pandas save, streamed."""

import pickle
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count, islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TextIO

from extractors.readers.dates import with_dates_settled
from extractors.readers.delimited import bounded_lines
from extractors.readers.items import MAX_NESTING, MAX_ROW_CHARACTERS, Item, Unreadable
from extractors.readers.jsoncursor import DECODER, Cursor, check_depth
from extractors.readers.layouts import Layouts, flattened
from extractors.readers.tables import column_names, row_item
from schemas.records import Rejection

WRAPPERS = ("records", "data", "rows", "result", "results", "list", "items", "docs", "cases", "hits")
SHORTEST_TEXT = 50  # characters; what has no column name is taken for a judgment only from this length
MOST_CELLS = 8  # more strings than this after a court's name are paragraphs, not a row
HELD_BYTES = 16 << 20  # of a table that is saved column by column; the rest waits in a nameless temporary file

_OPENING = re.compile(r"""\ufeff?\s*(?:(?:\[\s*)?\{\s*["']|\[\s*(?:\[\s*)?")""")
_RECORD_LINE = re.compile(r"""\{\s?["'].*\},?\s*""")
_OPEN_WRAPPER = re.compile(rf'\{{[^\[\]]{{0,200}}"(?:{"|".join(WRAPPERS)})"\s*:\s*\[[^\]]*,', re.IGNORECASE)
# Not a list of a few words, which is one record's field.
_LIST_OF_RECORDS = re.compile(rf'\[\s*(?:[{{\[]|"[^"]{{{SHORTEST_TEXT}}})')
_FIRST_KEY = re.compile(r'(?:\[\s*)?\{\s*"([^"\\]{1,100})"')
_UNINDENTED = re.compile(r"\n(?=[{\[])")
# Not an object that follows a colon or a bracket, which is nested in the damaged record.
_NEXT_OBJECT = re.compile(r'[,}\n][^\[\]{}":,\n]{0,100}(?=\{\s*")')
_NEXT_STRING = re.compile(r'"\s*,\s*(?=")')
_NEXT_ARRAY = re.compile(r"\]\s*,\s*(?=\[)")
_YEAR_LAST_DATE = re.compile(r'"\d\d?[-/.]\d\d?[-/.]\d{4}')

Found = dict[str, Any] | str | Rejection


def looks_like_json(opening: str) -> bool:
    return bool(_OPENING.match(opening))


def json_items(text: TextIO, name: str, opening: str, layouts: Layouts) -> Iterator[Item]:
    if not _is_one_record_a_line(opening, name):
        found = enumerate(_Walk(Cursor(text), layouts).file(), 1)
        return with_dates_settled((_item(f"{name}:{number}", each) for number, each in found), layouts)
    if _YEAR_LAST_DATE.search(opening):
        return with_dates_settled(map(_opened, _lines(text, name)), layouts)
    return _lines(text, name)


def _is_one_record_a_line(opening: str, name: str) -> bool:
    first, *later = [line for line in opening.lstrip("\ufeff").split("\n") if line.strip()] or [""]
    first = first.strip()
    if first.lstrip("[{ ").startswith("'"):  # printed by Python
        return True
    if first == "[":
        return bool(later and _is_whole_record(later[0]))
    if first.endswith(("{", "[")) or first.startswith("[{") or _OPEN_WRAPPER.fullmatch(first):
        return False
    has_later_record = any(_RECORD_LINE.fullmatch(line) for line in later)
    return has_later_record or name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson"))


def _is_whole_record(line: str) -> bool:
    return bool(_RECORD_LINE.fullmatch(line.strip())) and not re.search(r"\}\s*,\s*\{", line)


def _lines(text: TextIO, name: str) -> Iterator[Item]:
    """They are left as text, for the workers to parse."""
    for number, whole in enumerate(bounded_lines(text), 1):
        line = whole.strip("\ufeff\x1a \t\r\n,")
        if len(whole) > MAX_ROW_CHARACTERS:
            yield Item(f"{name}:{number}", Rejection("too_large", f"a line may have {MAX_ROW_CHARACTERS:,} characters"))
        elif line in ("", "[", "]"):
            continue
        elif not whole.endswith("\n") and not line.endswith('"' if line[0] == '"' else ("}", "]")):
            yield Item(f"{name}:{number}", Rejection("cut_short", "the file ends within this record"))
        else:
            yield Item(f"{name}:{number}", line[:-1] if line[0] == "{" and line[-1] == "]" else line, len(line))


def _opened(item: Item) -> Item:
    """What does not open here is rejected with its reason when it is parsed."""
    if isinstance(item.content, str):
        with suppress(ValueError, RecursionError, Unreadable):
            if isinstance(row := DECODER.decode(item.content), dict):
                check_depth(row)
                return row_item(item.source, row)
    return item


def _item(place: str, found: Found) -> Item:
    if isinstance(found, dict):
        return row_item(place, found)
    return Item(place, found, len(found) if isinstance(found, str) else 0)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and len(value) >= SHORTEST_TEXT


def _opens_a_judgment(value: Any) -> bool:
    """A list that begins with a court's name or a title holds the paragraphs of one text."""
    return isinstance(value, str) and not _is_text(value) and value.replace(" ", "").endswith(("法院", "决书", "定书"))


class _Held:
    """An object's members, until its end shows whether it is one record or a table's columns."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.members: dict[str, int | list[int] | dict[str, int]] = {}
        self.has_field = False

    def put_field(self, key: str, value: Any) -> None:
        """A member that is no column."""
        self.members[key], self.has_field = self.put(value), True

    def put(self, value: Any) -> int:
        offset = self._file.seek(0, 2)
        pickle.dump(value, self._file)
        return offset

    def get(self, held: int | list[int] | dict[str, int]) -> Any:
        if isinstance(held, list):
            return list(map(self.get, held))
        if isinstance(held, dict):
            return {key: self.get(offset) for key, offset in held.items()}
        self._file.seek(held)
        return pickle.load(self._file)

    def forget(self, since: int) -> None:
        self._file.truncate(since)

    def columns(self) -> dict[str, dict[str, int]]:
        """Nothing, unless every member is a column and all are of one length."""
        columns = {}
        for name, held in self.members.items():
            if isinstance(held, int):
                return {}
            columns[name] = held if isinstance(held, dict) else {str(i): offset for i, offset in enumerate(held)}
        is_even = len({len(held) for held in self.members.values() if isinstance(held, list)}) < 2
        return columns if is_even else {}


class _Walk:
    """One pass over a file that is not one record a line."""

    def __init__(self, cursor: Cursor, layouts: Layouts) -> None:
        self._cursor, self._layouts = cursor, layouts

    def file(self) -> Iterator[Found]:
        cursor = self._cursor
        while opening := cursor.peek():
            try:
                if opening == "[":
                    yield from self._array()
                elif opening == "{":
                    yield from self._object(0)
                elif not cursor.take(","):
                    raise cursor.damage()
            except Unreadable as error:
                has_more = cursor.skip_to(_UNINDENTED)
                is_rest_lost = error.rejection.reason == "broken_row" and not has_more
                yield (
                    Rejection("broken_file", "not valid JSON from this record on") if is_rest_lost else error.rejection
                )

    def _is_record(self, value: Any) -> bool:
        """Itself, or one level down."""
        rows = [value, *value.values()] if isinstance(value, dict) else []
        return any(self._layouts.mapping(tuple(flattened(row))) for row in rows if isinstance(row, dict))

    def _labelled(self, row: dict[str, Any], label: Any) -> dict[str, Any]:
        """A row's key is its id, unless it has one or the key is pandas' row number."""
        is_row_number = str(label).isdigit() and len(str(label)) < 8
        if is_row_number or "id" in self._layouts.mapping(tuple(row)):
            return row
        return {"id": label} | row

    def _elements(self) -> Iterator[Any]:
        """An array's values, with a rejection for each damaged one."""
        cursor, record_keys = self._cursor, set[str]()
        for _ in cursor.positions():
            opening, is_adrift = cursor.peek(), False
            while True:
                first_key = key[1] if (key := cursor.sees(_FIRST_KEY)) else ""
                is_nested = is_adrift and opening == "{" and first_key not in record_keys
                try:
                    value = cursor.value()
                except Unreadable as error:
                    if not is_nested:
                        yield error.rejection
                        record_keys.add(first_key)
                    if error.rejection.reason == "too_deep" and cursor.peek():
                        break
                else:
                    if not is_nested or self._is_record(value):
                        record_keys = set(value) if isinstance(value, dict) else record_keys
                        yield value
                        break
                is_adrift = True
                if not cursor.skip_to({'"': _NEXT_STRING, "[": _NEXT_ARRAY}.get(opening, _NEXT_OBJECT)):
                    return

    def _array(self, header: tuple[str, ...] = ()) -> Iterator[Found]:
        elements = self._elements()
        for position, value in enumerate(elements):
            if isinstance(value, Rejection | dict):
                yield value
            elif not position and _opens_a_judgment(value):
                paragraphs = [value, *elements]
                yield next((each for each in paragraphs if isinstance(each, Rejection)), {"text": paragraphs})
            elif isinstance(value, list) and not (position or header) and self._is_header(value):
                header = column_names(value)
            else:
                yield self._unnamed(value, header)

    def _is_header(self, cells: list[Any]) -> bool:
        return bool(self._layouts.mapping(column_names(cells)))

    def _unnamed(self, value: Any, header: tuple[str, ...]) -> Found:
        """A bare string, or a row of bare cells."""
        if isinstance(value, str):
            return value if looks_like_json(value) else {"text": value}
        if not isinstance(value, list):
            return Rejection("broken_row", "not an object")
        if value and all(isinstance(member, dict) for member in value):  # a page of records
            return {"page": value}
        if header and len(value) == len(header):
            return dict(zip(header, value, strict=True))
        if header:
            return Rejection("broken_row", f"{len(value)} cells where the header has {len(header)}")
        if len(value) > MOST_CELLS and _opens_a_judgment(value[0]):
            return {"text": value}
        texts = [cell for cell in value if _is_text(cell) and not cell.isascii()]
        if len(texts) == 1:
            return {"text": texts[0]}
        return Rejection("unknown_layout", 'the cells have no names; save the table with orient="records"')

    def _object(self, depth: int) -> Iterator[Found]:
        """One record, a wrapper, records under their ids, or a table's columns."""
        cursor, has_given = self._cursor, False
        with SpooledTemporaryFile(HELD_BYTES) as file:
            held = _Held(file)
            for key in cursor.keys():  # noqa: SIM118 - since it is no dict
                inner = self._wrapped(key, held, depth)
                for found in self._member(key, held) if inner is None else inner:
                    has_given = True
                    yield found
            if not has_given or self._layouts.mapping(tuple(held.members)):
                yield from self._remainder(held)

    def _wrapped(self, key: str, held: _Held, depth: int) -> Iterator[Found] | None:
        """The records under this key, if the object is only their wrapper."""
        cursor = self._cursor
        if key == "data" and cursor.peek() == "[" and "columns" in held.members:  # pandas' split
            return self._split(held)
        if key.lower() not in WRAPPERS:
            return None
        if "id" in held.members or self._layouts.mapping(tuple(held.members)):  # it is a record itself
            return None
        if cursor.sees(_LIST_OF_RECORDS):
            return self._array()
        return self._inner(key, held, depth + 1) if cursor.peek() == "{" and depth < MAX_NESTING else None

    def _inner(self, key: str, held: _Held, depth: int) -> Iterator[Found]:
        """An object that proves to hold no record is a field of the outer one."""
        inner = self._object(depth)
        opening = list(islice(inner, 2))
        if len(opening) == 1 and isinstance(opening[0], dict) and not self._is_record(opening[0]):
            held.put_field(key, opening[0])
        else:
            yield from chain(opening, inner)

    def _split(self, held: _Held) -> Iterator[Found]:
        index = held.members.get("index")
        labels = map(held.get, index) if isinstance(index, list) else count()
        for found in self._array(column_names(held.get(held.members["columns"]))):
            label = next(labels, 0)
            yield self._labelled(found, label) if isinstance(found, dict) else found

    def _member(self, key: str, held: _Held) -> Iterator[Found]:
        """Holds it, unless it is a record under its id."""
        cursor = self._cursor
        if cursor.peek() == "[":
            held.members[key] = [held.put(cursor.value()) for _ in cursor.positions()]
        elif cursor.peek() != "{":
            held.put_field(key, cursor.value())
        else:
            first_key = opening[1] if (opening := cursor.sees(_FIRST_KEY)) else ""
            try:
                cells = {name: held.put(cursor.value()) for name in cursor.keys()}  # noqa: SIM118
            except Unreadable as error:
                # A column of a table cannot be passed over, since every row would lack its cell.
                is_record = first_key and not first_key.isdigit() and not self._layouts.is_column(key)
                if error.rejection.reason != "broken_row" or not is_record or not self._skip_to_record(first_key):
                    raise
                yield error.rejection
                return
            if self._layouts.mapping(tuple(cells)) and not self._is_part(key, held):
                yield self._labelled(held.get(cells), key)
                held.forget(min(cells.values()))
            else:
                held.members[key] = cells

    def _is_part(self, key: str, held: _Held) -> bool:
        """Whether the key names a part of one record or table. An id has digits."""
        return not any(map(str.isdigit, key)) and (held.has_field or self._layouts.is_column(key))

    def _skip_to_record(self, first_key: str) -> bool:
        """To the next id whose object opens as the damaged one did."""
        return self._cursor.skip_to(re.compile(rf',\s*(?="[^"]{{1,200}}"\s*:\s*\{{\s*"{re.escape(first_key)}")'))

    def _remainder(self, held: _Held) -> Iterator[Found]:
        names = tuple(held.members)
        is_known = bool(self._layouts.mapping(names))
        first_entries = [held.get(member[0]) for member in held.members.values() if member and isinstance(member, list)]
        is_one_text = len(first_entries) == 1 and _opens_a_judgment(first_entries[0])
        if is_known and not is_one_text and (columns := held.columns()):
            for label in dict.fromkeys(label for cells in columns.values() for label in cells):
                row = {name: held.get(cells[label]) for name, cells in columns.items() if label in cells}
                yield self._labelled(row, label)
        elif not is_known and names and all(self._is_keyed(held, name) for name in names):
            yield from self._keyed(held)
        elif not is_known and (pages := {name for name in names if self._holds_records(held, name)}):
            yield from self._pages(held, pages)
        else:
            yield {name: held.get(member) for name, member in held.members.items()}

    def _is_keyed(self, held: _Held, name: str) -> bool:
        """Ids have digits. So do some columns, but not all of those hold a text or an object."""
        value = held.get(held.members[name])
        return any(map(str.isdigit, name)) and (
            name.isdigit() or not value or isinstance(value, dict) or _is_text(value)
        )

    def _keyed(self, held: _Held) -> Iterator[Found]:
        for label, member in held.members.items():
            value = held.get(member)
            found = value if isinstance(value, dict) else self._unnamed(value or "", ())
            yield self._labelled(found, label) if isinstance(found, dict) else found

    def _holds_records(self, held: _Held, name: str) -> bool:
        member = held.members[name]
        return isinstance(member, list) and len(member) > 1 and self._is_record(held.get(member[0]))

    def _pages(self, held: _Held, names: set[str]) -> Iterator[Found]:
        for name, member in held.members.items():
            if name in names and isinstance(member, list):
                for value in map(held.get, member):
                    yield value if isinstance(value, dict) else self._unnamed(value, ())
