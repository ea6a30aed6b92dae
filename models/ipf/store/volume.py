"""A volume of a case base: some thousands of cases, written once and memory-mapped when read.

cases.arrow      what cites and filters a case        words.*.npy   postings for text similarity
elements.arrow   its coding, sorted by element        blocks/N/     texts, and a tantivy index of them
"""

import json
import shutil
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import xxhash

from extractors.judgment.coding import Coder
from extractors.preparation import preparer
from extractors.text.cleaning import fold
from schemas.causes import load_path
from schemas.elements import Element, Evidence, Scheme, hand_coded
from schemas.records import Kept, fields_kept, load_sections
from schemas.rules import TextSettings

if TYPE_CHECKING:
    from models.ipf.store.blocks import Block
    from models.ipf.store.postings import Postings

CITATION = fields_kept(Kept.CITED)
FACTS = fields_kept(Kept.CASEBASE)
TEXTS = ("text", "sections", "coding")
INPUTS = (*FACTS, *TEXTS, "fact", "claim")
MOST_CASES = 1 << 16
_ELEMENTS = pa.schema(
    {"key": pa.string(), "row": pa.uint16(), "start": pa.int32(), "end": pa.int32(), "by": pa.string()}
)


def _mapped(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def _unlinked(path: Path) -> Path:
    """A draft's file is a hard link to the one that readers have open, so it is never written in place."""
    path.unlink(missing_ok=True)
    return path


def _write(table: pa.Table, path: Path) -> None:
    with pa.ipc.new_file(str(_unlinked(path)), table.schema) as writer:
        writer.write_table(table.combine_chunks())


def _block(folder: Path, number: int) -> "Block":
    from models.ipf.store.blocks import Block

    return Block(folder / "blocks" / str(number))


def coded(case: dict[str, Any], coder: Coder) -> list[Evidence]:
    """A hand-coded case keeps its own coding, and no rule adds to it."""
    if case["coding"]:
        return hand_coded(json.loads(case["coding"]))
    causes = list(map(load_path, case["cause_paths"]))
    return coder.code(fold(case["text"]), load_sections(case["sections"]), causes, case["case_type"])


def element_table(cases: Iterable[tuple[int, Sequence[Evidence]]]) -> pa.Table:
    rows = [(e.element.key, row, e.start, e.end, e.by) for row, found in cases for e in found]
    return (
        pa.table([list(column) for column in zip(*rows, strict=True)], _ELEMENTS) if rows else _ELEMENTS.empty_table()
    )


def write_elements(table: pa.Table, folder: Path) -> None:
    table = table.sort_by([("key", "ascending"), ("row", "ascending")]).combine_chunks()
    counts = table["key"].value_counts()
    ends = np.cumsum(counts.field("counts").to_numpy()).tolist()
    ranges = dict(zip(counts.field("values").to_pylist(), zip([0, *ends], ends, strict=False), strict=False))
    compact = table.drop_columns(["key", "by"]).append_column("by", table["by"].dictionary_encode())
    _write(compact.replace_schema_metadata({"ranges": json.dumps(ranges)}), folder / "elements.arrow")


def _precedence(cases: pa.Table) -> pa.Array:
    """What settles a tie: the later case, then a hash of the id."""
    pairs = zip(cases["date"].to_pylist(), cases["id"].to_pylist(), strict=True)
    return pa.array(
        [int(date.replace("-", "") or 0) << 36 | xxhash.xxh3_64_intdigest(name.encode()) >> 28 for date, name in pairs]
    )


def _write_postings(postings: "Postings", folder: Path) -> None:
    for name, array in postings._asdict().items():
        np.save(_unlinked(folder / f"words.{name}.npy"), array)


def write_volume(folder: Path, batches: Iterable[pa.Table], scheme: Scheme, settings: TextSettings) -> None:
    """`batches` have the columns INPUTS, and MOST_CASES rows in all at most. Each becomes a block."""
    import pyarrow.compute as pc

    from models.ipf.store.postings import count_terms, invert

    coder, segmenter, first = Coder(scheme), preparer(settings).segmenter, 0
    facts, elements, words = [], [], []
    for number, batch in enumerate(batches):
        _block(folder, number).write(batch.select(["title", *TEXTS]))
        cases = batch.select([*TEXTS, "cause_paths", "case_type"]).to_pylist()
        elements.append(element_table(enumerate((coded(case, coder) for case in cases), first)))
        told = pc.binary_join_element_wise(batch["claim"], batch["fact"], "\n")
        words.append(count_terms(segmenter.cut_array(told), first))
        own = batch.select(FACTS).set_column(0, "id", batch["id"].cast(pa.string()))
        own = own.append_column("block", pa.array(np.full(len(batch), number, np.uint16)))
        facts.append(own.append_column("precedence", _precedence(batch)))
        first += len(batch)
    assert first <= MOST_CASES
    _write(pa.concat_tables(facts), folder / "cases.arrow")
    write_elements(pa.concat_tables(elements), folder)
    _write_postings(invert(words, first), folder)


def erase(folder: Path, kept: np.ndarray) -> None:
    """Leave no trace in a draft's volume of the cases that are not `kept`."""
    from models.ipf.store.postings import without

    volume, new_rows = Volume(folder), (np.cumsum(kept) - 1).astype(np.uint16)
    for rows, block in volume.blocks:
        if not (own := kept[rows.start : rows.stop]).all():
            texts = block.read().filter(own)
            shutil.rmtree(block.folder)
            if len(texts):
                block.write(texts)
    elements = volume.all_elements()
    rows = elements["row"].to_numpy()
    write_elements(elements.set_column(1, "row", pa.array(new_rows[rows])).filter(kept[rows]), folder)
    _write_postings(without(volume.postings, kept, new_rows), folder)
    _write(volume.cases.filter(kept), folder / "cases.arrow")


class Volume:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def cases(self) -> pa.Table:
        return _mapped(self.folder / "cases.arrow")

    def rename(self, ids: Sequence[str]) -> None:
        """Only in a draft."""
        _write(self.cases.set_column(0, "id", pa.array(ids, pa.string())), self.folder / "cases.arrow")

    @cached_property
    def _elements(self) -> pa.Table:
        return _mapped(self.folder / "elements.arrow")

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
    def _keys(self) -> tuple[list[str], np.ndarray]:
        return list(self.ranges), np.array([end for _, end in self.ranges.values()])

    def evidence(self, row: int) -> list[Evidence]:
        places, (keys, ends) = np.flatnonzero(self._rows == row), self._keys
        found = zip(
            np.searchsorted(ends, places, "right").tolist(), self._elements.take(places).to_pylist(), strict=True
        )
        return [Evidence(Element.of(keys[key]), entry["start"], entry["end"], entry["by"]) for key, entry in found]

    def all_elements(self) -> pa.Table:
        keys, ends = self._keys
        column = pa.array(keys, pa.string()).take(np.repeat(np.arange(len(keys)), np.diff(ends, prepend=0).astype(int)))
        return self._elements.add_column(0, "key", column).cast(_ELEMENTS)

    @cached_property
    def postings(self) -> "Postings":
        from models.ipf.store.postings import Postings

        return Postings(*(np.asarray(np.load(self.folder / f"words.{name}.npy", "r")) for name in Postings._fields))

    @cached_property
    def blocks(self) -> list[tuple[range, "Block"]]:
        """Each with its rows."""
        numbers, starts, sizes = np.unique(self.cases["block"].to_numpy(), return_index=True, return_counts=True)
        return [
            (range(start, start + size), _block(self.folder, number))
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
                yield self.cases.slice(row, 1).to_pylist()[0] | texts
