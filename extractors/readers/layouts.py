"""Match a source's columns to a record's fields."""

import fnmatch
import re
from collections.abc import Sequence
from functools import lru_cache

from extractors.readers.items import Unreadable
from extractors.rulebook import built_in
from extractors.text.redaction import redact
from schemas.rules import Column, Layout

Mapping = dict[Column, list[str]]
CONTENT: set[Column] = {"text", "parts", "fact", "issues", "withheld"}


def _key(column: str) -> str:
    return re.sub(r"[\s_\-\ufeff\u200b]", "", column).lower()


def unknown_layout(columns: Sequence[str]) -> Unreadable:
    found = ", ".join(redact(column)[:40] for column in columns[:60] if column).encode(errors="replace").decode()
    return Unreadable(
        "unknown_layout", f"name the column of text with --column text=NAME; found {found or 'no header'}"
    )


class Layouts:
    def __init__(self, own: Sequence[Layout] = ()) -> None:
        self._own, self._built_in = list(own), built_in("layouts").layout
        self.mapping = lru_cache(4096)(self._mapping)

    def _mapping(self, columns: tuple[str, ...]) -> Mapping:
        """The source's columns for each field, or nothing if none holds content."""
        present = {_key(column): column for column in columns if len(column) < 200}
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
