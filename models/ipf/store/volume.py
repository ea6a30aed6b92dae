"""A volume of a case base: some thousands of cases, written once and memory-mapped when read.

cases.arrow      what cites and filters a case        words.*.npy   postings for text similarity
elements.arrow   its coding, sorted by element        blocks/N/     texts, and a tantivy index of them
reasoning.*.npy  the characters of its reasoning      grams.*.npy   postings of those
"""

import json
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from extractors.judgment.identity import number_hash
from models.ipf.store.overlay import Identity
from schemas.columns import columns_kept
from schemas.elements import Element, Evidence
from schemas.records import Kept, fields_kept
from schemas.storage.dataset import SENTENCES
from schemas.storage.folders import Stored
from schemas.storage.manifests import CasebaseManifest, VolumeEntry
from schemas.storage.migrations import check_version, migrated

if TYPE_CHECKING:
    from models.ipf.store.blocks import Block
    from models.ipf.store.postings import Postings
    from models.ipf.store.reasoning import Characters

MOST_LISTS = 32
FIRST_WITH_REASONING = 2  # of the volume's formats
CITATION = fields_kept(Kept.CITED)
CASES = pa.schema(
    columns_kept(Kept.CASEBASE)
    | {"sentences": SENTENCES, "text_hash": pa.string(), "block": pa.uint16(), "precedence": pa.int64()}
)
ELEMENTS = pa.schema(
    {
        "key": pa.string(),
        "row": pa.uint16(),
        "start": pa.int32(),
        "end": pa.int32(),
        "by": pa.string(),
        "favours": pa.string(),
    }
)


def identities_in(cases: pa.Table) -> list[Identity]:
    rows = cases.select(["id", "content_hash", "text_hash", "case_number", "court", "date"]).to_pylist()
    return [
        Identity(id=name, content_hash=content, text_hash=text or "", number_hash=number_hash(*citation))
        for name, content, text, *citation in (row.values() for row in rows)
    ]


def _values_at(column: pa.Array) -> Callable[[np.ndarray], list[Any]]:
    if pa.types.is_integer(column.type):
        numbers = column.to_numpy()
        return lambda places: numbers[places].tolist()
    coded = column.dictionary_encode()
    names, codes = np.array(coded.dictionary.to_pylist(), object), coded.indices.to_numpy()
    return lambda places: names[codes[places]].tolist()


def _mapped_array(path: Path) -> np.ndarray:
    """NumPy's own map would keep its file open, and a large base has more arrays than a process may have open files."""
    with pa.memory_map(str(path)) as file:
        np.lib.format.read_magic(file)
        shape, _, kind = np.lib.format.read_array_header_1_0(file)
        return np.frombuffer(memoryview(file.read_buffer()).toreadonly(), kind).reshape(shape)


class Volume:
    def __init__(self, stored: Stored[CasebaseManifest], entry: VolumeEntry) -> None:
        check_version("volume", entry.version, stored.folder)
        self._stored, self.entry = stored, entry
        self._bounds: dict[tuple[str, ...], np.ndarray] = {}

    def _mapped(self, name: str) -> pa.Table:
        with self._stored.reading(f"{self.entry.name}/{name}") as path:
            return pa.ipc.open_file(pa.memory_map(str(path))).read_all()

    @cached_property
    def cases_as_written(self) -> pa.Table:
        return self._mapped("cases.arrow")

    @cached_property
    def cases(self) -> pa.Table:
        """A field that was declared after the volume was written is null."""
        written = self.cases_as_written
        columns = [
            written[own.name] if own.name in written.column_names else pa.nulls(len(written), own.type) for own in CASES
        ]
        return pa.table(columns, CASES)

    @cached_property
    def _elements(self) -> pa.Table:
        written = self._mapped("elements.arrow")
        if "favours" in written.column_names:
            return written
        return written.append_column("favours", pa.repeat("", len(written)))

    @cached_property
    def ranges(self) -> dict[str, list[int]]:
        """Where each element's rows lie."""
        return json.loads(self._elements.schema.metadata[b"ranges"])

    @cached_property
    def _rows(self) -> np.ndarray:
        return self._elements["row"].to_numpy()

    def rows_with(self, key: str) -> np.ndarray:
        return self._rows[slice(*self.ranges.get(key, (0, 0)))]

    @cached_property
    def coding(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
        """Each piece of evidence's row, start and speaker, and which speaker is the court."""
        by = self._elements["by"].combine_chunks()
        return (
            self._rows,
            self._elements["start"].to_numpy(),
            by.indices.to_numpy(),
            by.dictionary.index("court").as_py(),
        )

    def bounds(self, keys: tuple[str, ...]) -> np.ndarray:
        """`ranges` as an array. Query after query asks for the same long list, and short ones that vary."""
        if keys in self._bounds:
            return self._bounds[keys]
        bounds = np.array([self.ranges.get(key, (0, 0)) for key in keys], np.int64).reshape(-1, 2)
        if len(self._bounds) >= MOST_LISTS:
            self._bounds.clear()
        self._bounds[keys] = bounds
        return bounds

    @cached_property
    def _keys(self) -> tuple[list[str], np.ndarray]:
        return list(self.ranges), np.array([end for _, end in self.ranges.values()])

    @cached_property
    def _columns(self) -> list[Callable[[np.ndarray], list[Any]]]:
        """Each field of the evidence, by place. Arrow takes far longer to give a few values."""
        return [_values_at(self._elements[name].combine_chunks()) for name in ("start", "end", "by", "favours")]

    def evidence(self, row: int) -> list[Evidence]:
        places, (keys, ends) = np.flatnonzero(self._rows == row), self._keys
        elements = [Element.of(keys[key]) for key in np.searchsorted(ends, places, "right").tolist()]
        return list(map(Evidence, elements, *(values_at(places) for values_at in self._columns)))

    def all_elements(self) -> pa.Table:
        keys, ends = self._keys
        column = pa.array(keys, pa.string()).take(np.repeat(np.arange(len(keys)), np.diff(ends, prepend=0).astype(int)))
        return self._elements.add_column(0, "key", column).cast(ELEMENTS)

    def _arrays(self, prefix: str, names: Sequence[str]) -> Iterator[np.ndarray]:
        for name in names:
            with self._stored.reading(f"{self.entry.name}/{prefix}.{name}.npy") as path:
                array = _mapped_array(path)
            yield array

    @cached_property
    def postings(self) -> "Postings":
        from models.ipf.store.postings import Postings

        return Postings(*self._arrays("words", Postings._fields))

    @property
    def indexes_reasoning(self) -> bool:
        return self.entry.version >= FIRST_WITH_REASONING

    @cached_property
    def reasoning(self) -> "Characters":
        from models.ipf.store.reasoning import Characters

        if not self.indexes_reasoning:
            return Characters.of([""] * self.entry.cases)
        return Characters(*self._arrays("reasoning", Characters._fields))

    @cached_property
    def reasoning_postings(self) -> "Postings":
        from models.ipf.store.postings import Postings

        if not self.indexes_reasoning:
            return self.reasoning.postings()
        return Postings(*self._arrays("grams", Postings._fields))

    @cached_property
    def blocks(self) -> list[tuple[range, "Block"]]:
        """Each with its rows."""
        from models.ipf.store.blocks import Block

        numbers, starts, sizes = np.unique(self.cases["block"].to_numpy(), return_index=True, return_counts=True)
        return [
            (range(start, start + size), Block(self._stored, f"{self.entry.name}/blocks/{number}"))
            for number, start, size in zip(numbers, starts, sizes, strict=True)
        ]

    def holding(self, phrases: Sequence[str], every: bool = True) -> np.ndarray:
        """The rows that hold all of these folded phrases or any."""
        return np.concatenate([block.keywords.rows(phrases, every) + rows.start for rows, block in self.blocks])

    def whole(self, rows: Sequence[int]) -> Iterator[dict[str, Any]]:
        """Cases with their text, for ascending rows."""
        for own, block in self.blocks:
            wanted = rows[bisect_left(rows, own.start) : bisect_left(rows, own.stop)]
            for row, texts in zip(wanted, block.texts(row - own.start for row in wanted), strict=True):
                yield migrated("volume", self.entry.version, self.cases.slice(row, 1).to_pylist()[0] | texts)
