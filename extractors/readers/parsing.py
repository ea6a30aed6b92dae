"""Turn a scanned item into records."""

import ast
import re
from codecs import utf_16_le_encode
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import orjson
import xxhash

from extractors.readers.documents import document_items
from extractors.readers.items import MAX_CHARACTERS, MAX_NESTING, Document, Item, Unreadable, rejection_for
from extractors.readers.jsoncursor import DECODER, too_deep
from extractors.readers.layouts import Layouts, Mapping, flattened, unknown_layout
from extractors.readers.pages import html_text, is_html
from extractors.text.redaction import redact
from extractors.text.traditional import simplified
from schemas.elements import CODED_LISTS
from schemas.records import Record, Rejection

CELL_LIMITS = (32_767, 32_759)  # where Excel cuts a cell, in a workbook and in a CSV file
NEARLY_FULL = 29_000  # exporters that spread a text over columns cut it at a round number below the limit

# 北大法宝 writes a cause's path with spaces. A space elsewhere in a name is only a stray one.
_PATH_SPACE = re.compile(r"(?<=纠纷|争议|民事|刑事|案由|.罪)\s+(?=\S{3})")
_BLANKS = frozenset(("null", "none", "nan", "n/a", "na", "\\n", "-", "无"))
_LISTS = ("defendants", "articles")
_PENALTY = ("imprisonment", "death_penalty", "life_imprisonment", "fine")
_LIST_SEPARATOR = re.compile(r"[;；|\n]")
_TEXTS = ("text", "fact", "claim")
_NOT_ONE_CELL = frozenset((*_TEXTS, *_LISTS, *CODED_LISTS, *_PENALTY, "cause", "people", "withheld", "parts"))
_DOCUMENT_ID = re.compile(r"docid=([^&]+)", re.IGNORECASE)
_ALL_BUT_TEXT = attrgetter(*(name for name in Record.__slots__ if name not in ("text", "rejected")))


def parse(item: Item, layouts: Layouts) -> list[Record]:
    """Usually one record. Whatever goes wrong becomes a rejected one."""
    content = item.content
    if isinstance(content, Rejection):
        return [_unread(item, content)]
    try:
        if isinstance(content, Document):
            return [record for row in document_items(content, item.source, layouts) for record in parse(row, layouts)]
        return list(_records(json_value(content) if isinstance(content, str) else content, item.source, layouts))
    except Exception as error:
        reason = "broken_file" if isinstance(content, Document) else "broken_row"
        return [_unread(item, rejection_for(error, reason))]


def _unread(item: Item, rejection: Rejection) -> Record:
    raw = item.content.data if isinstance(item.content, Document) else ascii(item.content).encode()
    return Record(item.source, xxhash.xxh3_64_hexdigest(raw), rejected=rejection)


def json_value(line: str) -> Any:
    """JSON, as Python's own module writes it too (NaN), or a Python dict that a scraper printed."""
    try:
        return ast.literal_eval(line) if line.lstrip("[{ ").startswith("'") else DECODER.decode(line)
    except RecursionError:
        raise too_deep() from None
    except (ValueError, SyntaxError, MemoryError):
        line.encode()  # bytes that did not decode are the likelier cause
        raise Unreadable("broken_row", "not valid JSON") from None


def _records(row: Any, source: str, layouts: Layouts, depth: int = 0) -> Iterator[Record]:
    if isinstance(row, list) and row and isinstance(row[0], dict):  # a page of records on one line
        row = {"page": row}
    if isinstance(row, str) and not row.isascii():
        row = {"text": row}
    if not isinstance(row, dict):
        raise Unreadable("broken_row", "not an object")
    flat = flattened(row)
    "".join(flat).encode()  # a bad byte in a key would lose that field unseen
    if mapping := layouts.mapping(tuple(flat)):
        yield _record(flat, mapping, source)
        return
    # Scrapers wrap the site's record in one of their own, sometimes as a string.
    for key, value in (flat | row).items() if depth < MAX_NESTING else ():
        inner = json_value(value) if isinstance(value, str) and value.startswith(('{"', '[{"')) else value
        members = inner if isinstance(inner, list) else [inner]
        if members and isinstance(members[0], dict) and layouts.mapping(tuple(flattened(members[0]))):
            outer = {name: flat[name] for name in flat if name != key} if len(members) == 1 else {}
            for member in members:
                yield from _records(outer | member, source, layouts, depth + 1)
            return
    raise unknown_layout(list(flat))


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        text = value.strip()
        return "" if len(text) < 5 and text.lower() in _BLANKS else text
    if isinstance(value, list):
        return "\n".join(map(cell_text, value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # a spreadsheet keeps every number as a float
    return "" if value is None else cell_text(value.decode() if isinstance(value, bytes) else str(value))


def cell_list(value: Any) -> list[str]:
    """A list, or a cell that holds one. 、 and commas occur inside names, so they do not split."""
    if value == "":
        return []
    if isinstance(value, str) and value.lstrip().startswith(("['", '["', "[]")):
        value = json_value(value)
    members = value if isinstance(value, list) else _LIST_SEPARATOR.split(cell_text(value))
    return list(filter(None, map(cell_text, members)))


def _people(value: Any) -> list[str]:
    """Names, or objects that each have one."""
    if isinstance(value, list) and all(isinstance(party, dict) for party in value):
        value = [party.get("Name") or party.get("name") for party in value]
    return cell_list(value)


def _joined(parts: list[str]) -> str:
    """Publishers cut the closing punctuation off each part."""
    return "\n".join(
        [
            part + ("：" if part.endswith("如下") else "。" if part[-1] not in "。：:；号" else "")
            for part in parts
            if part
        ]
    )


def _is_full(cell: Any) -> bool:
    return isinstance(cell, str) and len(cell) > NEARLY_FULL


def _overflowing(row: dict[str, Any], column: str) -> list[Any]:
    """A cell, and those of the numbered columns that it goes on in: 全文2, 全文_2, or 全文.1 for a repeated name."""
    cells = [row[column]]
    if _is_full(cells[0]):
        for name, cell in row.items():
            if _is_full(cells[-1]) and re.fullmatch(rf"{re.escape(column)}[ _.续]?\d{{1,2}}", name):
                cells.append(cell)
    return cells


def _whole(cells: list[Any]) -> str:
    """A text from its cell and any overflow, which goes on in mid-sentence."""
    filled = [cell for cell in cells if cell_text(cell)]
    last = filled[-1] if filled else ""
    if _is_full(last) and _is_at_limit(last):
        raise Unreadable("cut_short", "a spreadsheet cut a cell at 32,767 characters; export it again from its source")
    return "".join([cell if isinstance(cell, str) else cell_text(cell) for cell in filled]).strip()


def _is_at_limit(cell: str) -> bool:
    """Excel counts UTF-16 units, and the carriage returns that reading has since dropped."""
    units = len(cell.encode("utf-16-le", "surrogatepass")) // 2
    return units in CELL_LIMITS or len(cell) in CELL_LIMITS or units + cell.count("\n") in CELL_LIMITS


def _parts(row: dict[str, Any], columns: list[str]) -> list[str]:
    parts: list[list[Any]] = []
    for column in columns:
        if column[:-1] in columns:
            parts[-1].append(row[column])
        else:
            parts.append([row[column]])
    return [_whole(cells) for cells in parts]


def _record(row: dict[str, Any], mapping: Mapping, source: str) -> Record:
    record = Record(source)
    withheld = ""
    for field, columns in mapping.items():
        chosen = columns[0] if len(columns) == 1 else next((c for c in columns if cell_text(row[c])), columns[0])
        value = row[chosen]
        if field not in _NOT_ONE_CELL:
            setattr(record, field, cell_text(value))
        elif field in _TEXTS:
            setattr(record, field, _whole(_overflowing(row, chosen)) if _is_full(value) else cell_text(value))
        elif field == "cause":
            record.cause = [simplified(_PATH_SPACE.sub(">", name)) for name in cell_list(value)]
        elif field == "people":
            record.people = [name for column in columns for name in _people(row[column])]
        elif field in _LISTS:
            setattr(record, field, cell_list(value))
        elif field in CODED_LISTS:
            record.coding[field] = [name for column in columns for name in _coded(column, row[column])]
        elif field in _PENALTY:
            record.penalty[field] = _penalty(field, cell_text(value))
        elif field == "withheld":
            withheld = cell_text(value)
    if not record.text and "parts" in mapping:
        record.text = _joined(_parts(row, mapping["parts"]))
    if is_html(record.text):
        record.text = html_text(record.text)
    if link := _DOCUMENT_ID.search(record.id):
        record.id = link[1]
    if len(record.text) + len(record.fact) + len(record.claim) > MAX_CHARACTERS:
        return Record(source, record.id, rejected=Rejection("too_large", f"over {MAX_CHARACTERS:,} characters"))
    if not (record.text or record.fact or record.is_hand_coded):
        record.rejected = Rejection("withheld", redact(withheld)[:40] or "no text")
    _check_decoded(record)
    return record


def _coded(column: str, value: Any) -> list[str]:
    """A cell lists elements, or ticks the one that its column is named after."""
    mark = "" if isinstance(value, list) else cell_text(value).lower()
    if mark in ("0", "false", "no", "n", "否"):
        return []
    names = [column] if mark in ("1", "true", "yes", "y", "x", "是", "√") else cell_list(value)
    return ["/".join(part.strip() for part in name.split("/")) for name in names]


def _penalty(field: str, value: str) -> int | bool | None:
    if not value:
        return None
    return int(float(value)) if field in ("imprisonment", "fine") else value.lower() in ("true", "1")


def _check_decoded(record: Record) -> None:
    """Bytes that did not decode are lone surrogates by now, and those cannot be encoded."""
    utf_16_le_encode(record.text)  # the encoding that is quickest for Chinese
    try:
        orjson.dumps((_ALL_BUT_TEXT(record), *(record.rejected or ())))
    except orjson.JSONEncodeError:
        raise UnicodeError from None
