"""Turn a scanned item into records."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

import orjson
import xxhash

from extractors.readers.documents import document_row, html_text, is_html
from extractors.readers.items import MAX_CHARACTERS, MAX_NESTING, Document, Item, Unreadable, rejection_for
from extractors.readers.layouts import Layouts, Mapping, unknown_layout
from schemas.elements import CODED_LISTS
from schemas.records import Record, Rejection

_BLANKS = frozenset(("null", "none", "nan", "n/a", "na", "\\n", "-", "无"))
_LISTS = ("cause", "defendants", "articles")
_PENALTY = ("imprisonment", "death_penalty", "life_imprisonment", "fine")
_DOCUMENT_ID = re.compile(r"docid=([^&]+)", re.IGNORECASE)


def parse(item: Item, layouts: Layouts) -> list[Record]:
    """Usually one record. Whatever goes wrong becomes a rejected one."""
    content = item.content
    if isinstance(content, Rejection):
        return [_unread(item, content)]
    try:
        if isinstance(content, Document):
            return list(_records(document_row(content), item.source, layouts))
        return list(_records(_json(content) if isinstance(content, str) else content, item.source, layouts))
    except Exception as error:
        reason = "broken_file" if isinstance(content, Document) else "broken_row"
        return [_unread(item, rejection_for(error, reason))]


def _unread(item: Item, rejection: Rejection) -> Record:
    raw = item.content.data if isinstance(item.content, Document) else ascii(item.content).encode()
    return Record(item.source, xxhash.xxh3_64_hexdigest(raw), rejected=rejection)


def _json(line: str) -> Any:
    """JSON, as Python's own module writes it too (NaN), or a Python dict that a scraper printed."""
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        line.encode()
    try:
        return ast.literal_eval(line) if line.lstrip("[{ ").startswith("'") else json.loads(line, strict=False)
    except (ValueError, SyntaxError, RecursionError, MemoryError):
        raise Unreadable("broken_row", "not valid JSON") from None


def _flattened(row: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in row.items():
        if isinstance(value, dict) and prefix.count(".") < MAX_NESTING:
            flat.update(_flattened(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def _records(row: Any, source: str, layouts: Layouts, depth: int = 0) -> Iterator[Record]:
    if not isinstance(row, dict):
        raise Unreadable("broken_row", "not an object")
    flat = _flattened(row)
    if mapping := layouts.mapping(tuple(flat)):
        yield _record(flat, mapping, source)
        return
    # Scrapers wrap the site's record in one of their own, sometimes as a string.
    for key, value in flat.items() if depth < MAX_NESTING else ():
        inner = _json(value) if isinstance(value, str) and value.startswith(('{"', '[{"')) else value
        members = inner if isinstance(inner, list) else [inner]
        if members and isinstance(members[0], dict) and layouts.mapping(tuple(_flattened(members[0]))):
            outer = {name: flat[name] for name in flat if name != key} if len(members) == 1 else {}
            for member in members:
                yield from _records(outer | member, source, layouts, depth + 1)
            return
    raise unknown_layout(list(flat))


def _string(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(_string, value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # a spreadsheet keeps every number as a float
    text = "" if value is None else value.decode() if isinstance(value, bytes) else str(value)
    text = text.strip()
    return "" if len(text) < 5 and text.lower() in _BLANKS else text


def _strings(value: Any) -> list[str]:
    """A list, or a cell that holds one. 、 and commas occur inside names, so they do not split."""
    if isinstance(value, str) and value.lstrip().startswith(("['", '["', "[]")):
        value = _json(value)
    members = value if isinstance(value, list) else re.split(r"[;；|\n]", _string(value))
    return [text for text in map(_string, members) if text]


def _joined(parts: list[str]) -> str:
    """Publishers cut the closing punctuation off each part."""
    return "\n".join(
        [
            part + ("：" if part.endswith("如下") else "。" if part[-1] not in "。：:；号" else "")
            for part in parts
            if part
        ]
    )


def _parts(row: dict[str, Any], columns: list[str]) -> list[str]:
    parts: list[str] = []
    for column in columns:
        if column[:-1] in columns:  # an overflow column goes on in mid-sentence
            parts[-1] += _string(row[column])
        else:
            parts.append(_string(row[column]))
    return parts


def _record(row: dict[str, Any], mapping: Mapping, source: str) -> Record:
    record = Record(source)
    withheld = ""
    for field, columns in mapping.items():
        value = row[columns[0]] if len(columns) == 1 else next((row[c] for c in columns if _string(row[c])), None)
        if field in _LISTS:
            setattr(record, field, _strings(value))
        elif field in CODED_LISTS:
            record.coding[field] = [name for column in columns for name in _coded(column, row[column])]
        elif field in _PENALTY:
            record.penalty[field] = _penalty(field, _string(value))
        elif field == "withheld":
            withheld = _string(value)
        elif field != "parts":
            setattr(record, field, _string(value))
    if not record.text and "parts" in mapping:
        record.text = _joined(_parts(row, mapping["parts"]))
    if is_html(record.text):
        record.text = html_text(record.text)
    if link := _DOCUMENT_ID.search(record.id):
        record.id = link[1]
    if len(record.text) + len(record.fact) + len(record.claim) > MAX_CHARACTERS:
        return Record(source, record.id, rejected=Rejection("too_large", f"over {MAX_CHARACTERS:,} characters"))
    if not (record.text or record.fact or record.is_hand_coded):
        record.rejected = Rejection("withheld", withheld[:40] or "no text")
    _check_decoded(record)
    return record


def _coded(column: str, value: Any) -> list[str]:
    """A cell lists elements, or ticks the one that its column is named after."""
    mark = "" if isinstance(value, list) else _string(value).lower()
    if mark in ("0", "false", "no", "n", "否"):
        return []
    names = [column] if mark in ("1", "true", "yes", "y", "x", "是", "√") else _strings(value)
    return ["/".join(part.strip() for part in name.split("/")) for name in names]


def _penalty(field: str, value: str) -> int | bool | None:
    if not value:
        return None
    return int(float(value)) if field in ("imprisonment", "fine") else value.lower() in ("true", "1")


def _check_decoded(record: Record) -> None:
    """Bytes that did not decode are lone surrogates by now, and those cannot be encoded."""
    try:
        orjson.dumps([getattr(record, name) for name in Record.__slots__[:-1]] + list(record.rejected or ()))
    except orjson.JSONEncodeError:
        raise UnicodeError from None
