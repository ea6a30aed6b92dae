"""Match a source's columns to a record's fields."""

import fnmatch
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from extractors.readers.items import MAX_NESTING, Unreadable
from extractors.rulebook import built_in
from extractors.text.redaction import redact
from schemas.rules import Column, Layout

Mapping = dict[Column, list[str]]
CONTENT: set[Column] = {"text", "parts", "fact", "issues", "withheld"}
# Sentences, numbers, addresses, masked names, courts, the ends of titles and bytes that did not decode.
_DATA = re.compile(r"[，。；、@某\n\ud800-\udfff]|\d{3}|://|.人民法院|..(?:纠纷|一案|[判裁][决定]书)|..罪$")


@lru_cache(4096)
def _key(column: str) -> str:
    return re.sub(r"[\s_\-\ufeff\u200b]", "", column).lower()


def is_column_name(cell: str) -> bool:
    """Whether it is safe to show as one: a rejection's detail is published and logged."""
    is_terse = len(cell) <= (60 if cell.isascii() else 16)
    return is_terse and not _DATA.search(cell) and redact(cell) == cell


def flattened(row: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    if not prefix and dict not in map(type, row.values()) and set(map(type, row)) == {str}:
        return row
    flat = {}
    for key, value in row.items():
        if isinstance(value, dict) and prefix.count(".") < MAX_NESTING:
            flat.update(flattened(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def unknown_layout(columns: Sequence[str]) -> Unreadable:
    found = ", ".join(column for column in columns[:60] if column and is_column_name(column))
    return Unreadable(
        "unknown_layout", f"name the column of text with --column text=NAME; found {found or 'no header'}"
    )


class Layouts:
    def __init__(self, own: Sequence[Layout] = ()) -> None:
        self._own, self._built_in = list(own), built_in("layouts").layout
        names = [name for layout in (*self._own, *self._built_in) for own in layout.columns.values() for name in own]
        self._openings = tuple({re.split(r"[*?\[]", _key(name))[0] for name in names})
        self.mapping = lru_cache(4096)(self._mapping)

    def is_column(self, name: str) -> bool:
        return any(_match(layout, {_key(name): name}) for layout in (*self._own, *self._built_in))

    def _mapping(self, columns: tuple[str, ...]) -> Mapping:
        """The source's columns for each field, or nothing if none holds content."""
        present = {_key(column): column for column in columns if len(column) < 200}
        if not any(key.startswith(self._openings) for key in present):  # as with the lines of a text
            return {}
        known = sorted((_match(layout, present) for layout in self._built_in), key=len, reverse=True)
        mapping: Mapping = {}
        for match in (*(_match(layout, present) for layout in self._own), *known):
            taken = {column for chosen in mapping.values() for column in chosen}
            has_content = mapping.keys() & {"text", "parts"}
            for field, found in match.items():
                # 当事人 is a part of OpenLaw's text but a list of names elsewhere.
                is_stray = field == "parts" and len(found) < 2 and match in known
                if not is_stray and not taken.intersection(found) and not (field in ("text", "parts") and has_content):
                    mapping.setdefault(field, found)
        return mapping if CONTENT & mapping.keys() else {}


def _match(layout: Layout, present: dict[str, str]) -> Mapping:
    match: Mapping = {}
    for field, names in layout.columns.items():
        keys = [_key(name) for name in names]
        if field == "parts":
            keys = [key + number for key in keys for number in ("", *"23456789")]
        if found := [
            present[name]
            for key in keys
            for name in (fnmatch.filter(present, key) if "*" in key else [key])
            if name in present
        ]:
            match[field] = found
    return match
