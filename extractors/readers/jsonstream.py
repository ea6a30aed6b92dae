"""Records from JSON lines, arrays and pretty-printed objects, streamed."""

import re
from collections.abc import Iterator
from typing import TextIO

import ijson

from extractors.readers.delimited import bounded_lines
from extractors.readers.items import MAX_ROW_CHARACTERS, Item, Unreadable
from extractors.readers.tables import row_item
from schemas.records import Rejection

_OPENING = re.compile(r"""\ufeff?\s*(\[\s*)?\{\s*["']""")
# {"total": 2, "data": [{...: a list of records, after nothing but numbers and short strings.
_WRAPPER = re.compile(
    r'\{\s*(?:"(?!id")\w+"\s*:\s*(?:[\w.-]+|"[^"]{0,20}")\s*,\s*)*'
    r'"(records|data|rows|results?|list|docs|cases)"\s*:\s*\[\s*\{',
    re.IGNORECASE,
)
_RECORD_LINE = re.compile(r"""^\ufeff?[ \t]*\{\s?["'].*\},?[ \t\r]*$""", re.MULTILINE)


def looks_like_json(opening: str) -> bool:
    return bool(_OPENING.match(opening))


class _Utf8:
    """ijson wants UTF-8 bytes. Counting them since the last record bounds what it can pile up."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self.pending = 0

    def read(self, size: int) -> bytes:
        chunk = self._text.read(size)
        self.pending += len(chunk)
        if self.pending > MAX_ROW_CHARACTERS:
            raise Unreadable("too_large", f"a record may have {MAX_ROW_CHARACTERS:,} characters")
        return chunk.replace("\ufeff", "").encode()


def json_items(text: TextIO, name: str, opening: str) -> Iterator[Item]:
    opening = opening.lstrip("\ufeff \t\r\n")
    first_line = opening.partition("\n")[0].strip()
    wrapper = _WRAPPER.match(opening) if not re.search(r"\}\s*\n\{", opening) else None
    is_array = bool(re.match(r"\[\s*(\{|\]|$)", opening))
    is_pretty = first_line.startswith("{") and not _RECORD_LINE.search(opening) and bool(re.search(r'\n\s+"', opening))
    is_pretty = is_pretty or (first_line == "{" and not name.lower().endswith(".jsonl"))
    if is_array and (first_line != "[" or not re.search(r"^\s*\[\s*\n\s*\{.*\},?\s*$", opening, re.MULTILINE)):
        yield from _values(text, name, "item")
    elif wrapper:
        yield from _values(text, name, f"{wrapper[1]}.item")
    elif is_pretty:
        yield from _values(text, name, "")
    else:
        yield from _lines(text, name)


def _lines(text: TextIO, name: str) -> Iterator[Item]:
    """Also an array with one record a line, which can then lose a record without losing the rest."""
    for number, line in enumerate(bounded_lines(text), 1):
        if len(line) > MAX_ROW_CHARACTERS:
            yield Item(f"{name}:{number}", Rejection("too_large", f"a line may have {MAX_ROW_CHARACTERS:,} characters"))
        elif (line := line.strip("\ufeff\x1a \t\n,")) not in ("", "[", "]"):
            yield Item(f"{name}:{number}", line, len(line))


def _values(text: TextIO, name: str, prefix: str) -> Iterator[Item]:
    stream, number = _Utf8(text), 0
    try:
        for number, value in enumerate(ijson.items(stream, prefix, multiple_values=True), 1):
            stream.pending = 0
            place = f"{name}:{number}"
            yield (
                row_item(place, value)
                if isinstance(value, dict)
                else Item(place, Rejection("broken_row", "not an object"))
            )
    except ijson.JSONError:
        yield Item(f"{name}:{number + 1}", Rejection("broken_file", "not valid JSON from this record on"))
