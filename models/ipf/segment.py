"""A segment of a case base: some thousands of cases, written once and memory-mapped when read.

cases.arrow      what cites and filters a case        words.*.npy   postings for text similarity
texts.parquet    its text and sections                keywords/     a tantivy index
elements.arrow   its coding, sorted by element
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import xxhash

from extractors.preparation import Coder, fold, preparer
from schemas.causes import load_path
from schemas.elements import Element, Evidence, Scheme, hand_coded
from schemas.records import load_parts
from schemas.rules import TextSettings

if TYPE_CHECKING:
    from models.ipf.keywords import KeywordIndex
    from models.ipf.similarity import Postings

CITATION = ("id", "title", "court", "case_number", "date", "instance", "outcome", "source")
FACTS = (*CITATION, "case_type", "cause_paths", "content_hash")
TEXTS = ("text", "parts", "coding")
INPUTS = (*FACTS, *TEXTS, "fact", "claim")
MOST_CASES = 1 << 16
TEXTS_A_GROUP = 16
_ELEMENTS = pa.schema(
    {"key": pa.string(), "row": pa.uint16(), "start": pa.int32(), "end": pa.int32(), "by": pa.string()}
)


def _mapped(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def _write(table: pa.Table, path: Path) -> None:
    path.unlink(missing_ok=True)  # it may be a hard link to the one that readers have open
    with pa.ipc.new_file(str(path), table.schema) as writer:
        writer.write_table(table.combine_chunks())


def coded(case: dict[str, Any], coder: Coder) -> list[Evidence]:
    """A hand-coded case keeps its own coding, and no rule adds to it."""
    if case["coding"]:
        return hand_coded(json.loads(case["coding"]))
    causes = list(map(load_path, case["cause_paths"]))
    return coder.code(fold(case["text"]), load_parts(case["parts"]), causes, case["case_type"])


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


def write_segment(folder: Path, batches: Iterable[pa.Table], scheme: Scheme, settings: TextSettings) -> None:
    """`batches` have the columns INPUTS, and MOST_CASES rows in all at most."""
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    from models.ipf.keywords import keyword_writer
    from models.ipf.similarity import count_terms, invert

    folder.mkdir(parents=True)
    coder, segmenter, first = Coder(scheme), preparer(settings).segmenter, 0
    facts, elements, words = [], [], []
    schema = pa.schema(dict.fromkeys(TEXTS, pa.string()))
    with (
        pq.ParquetWriter(
            folder / "texts.parquet", schema, compression="zstd", use_dictionary=False, write_statistics=False
        ) as texts,
        keyword_writer(folder / "keywords") as add_keywords,
    ):
        for batch in batches:
            cases = batch.select([*TEXTS, "title", "cause_paths", "case_type"]).to_pylist()
            for row, case in enumerate(cases, first):
                add_keywords(row, fold(f"{case['title']}。{case['text']}"))
            elements.append(element_table(enumerate((coded(case, coder) for case in cases), first)))
            told = pc.binary_join_element_wise(batch["claim"], batch["fact"], "\n")
            words.append(count_terms(segmenter.cut_array(told), first))
            texts.write_table(batch.select(TEXTS), TEXTS_A_GROUP)
            own = batch.select(FACTS).set_column(0, "id", batch["id"].cast(pa.string()))
            facts.append(own.append_column("precedence", _precedence(batch)))
            first += len(batch)
    assert first <= MOST_CASES
    _write(pa.concat_tables(facts), folder / "cases.arrow")
    write_elements(pa.concat_tables(elements), folder)
    for name, array in invert(words, first)._asdict().items():
        np.save(folder / f"words.{name}.npy", array)


class Segment:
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
        from models.ipf.similarity import Postings

        return Postings(*(np.asarray(np.load(self.folder / f"words.{name}.npy", "r")) for name in Postings._fields))

    @cached_property
    def keywords(self) -> "KeywordIndex":
        from models.ipf.keywords import KeywordIndex

        return KeywordIndex(self.folder / "keywords")

    @cached_property
    def _texts(self) -> tuple[Any, np.ndarray]:
        import pyarrow.parquet as pq

        file = pq.ParquetFile(self.folder / "texts.parquet", memory_map=True, pre_buffer=False)
        return file, np.cumsum([0, *(file.metadata.row_group(i).num_rows for i in range(file.num_row_groups))])

    def whole(self, rows: Iterable[int]) -> Iterator[dict[str, Any]]:
        """Cases with their text. Ascending rows read each group of texts once."""
        (file, starts), held, texts = self._texts, -1, None
        for row in rows:
            group = int(np.searchsorted(starts, row, "right")) - 1
            if texts is None or group != held:
                held, texts = group, file.read_row_group(group, use_threads=False)
            yield self.cases.slice(row, 1).to_pylist()[0] | texts.slice(row - starts[group], 1).to_pylist()[0]
