"""Write a volume's files. Each is written once, into a new generation; none is changed in place."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from cachetools import LRUCache, cached

from extractors.judgment.coding import Case, Coder
from extractors.text.cleaning import fold
from models.ipf.store.blocks import write_block
from models.ipf.store.volume import CASES, ELEMENTS, Volume
from schemas.causes import load_path
from schemas.elements import Evidence, Scheme, hand_coded
from schemas.records import Kept, fields_kept, load_sections
from schemas.rules import TextSettings
from schemas.storage.publishing import Generation

if TYPE_CHECKING:
    from models.ipf.store.postings import Counts, Postings
    from models.ipf.store.reasoning import Characters

FACTS = (*fields_kept(Kept.CASEBASE), "text_hash")
TEXTS = ("text", "sections", "coding")
INPUTS = (*FACTS, *TEXTS, "fact", "claim")
MOST_CASES = 1 << 16
CASES_AT_ONCE = 512


def _write(table: pa.Table, path: Path) -> None:
    with pa.ipc.new_file(str(path), table.schema) as writer:
        writer.write_table(table.combine_chunks())


def _as_coded(case: dict[str, Any]) -> Case:
    text, causes = fold(case["text"]), list(map(load_path, case["cause_paths"]))
    by_hand = hand_coded(json.loads(case["coding"])) if case["coding"] else ()
    return Case(text, load_sections(case["sections"]), causes, case["case_type"], case["articles"] or (), by_hand)


def coded(cases: Iterable[dict[str, Any]], coder: Coder) -> Iterator[list[Evidence]]:
    """A hand-coded case keeps its own coding, and no rule adds to it."""
    return coder.code_all(map(_as_coded, cases))


def element_table(cases: Iterable[tuple[int, Sequence[Evidence]]]) -> pa.Table:
    rows = [(e.element.key, row, e.start, e.end, e.by, e.favours) for row, found in cases for e in found]
    return pa.table([list(column) for column in zip(*rows, strict=True)], ELEMENTS) if rows else ELEMENTS.empty_table()


def write_elements(table: pa.Table, folder: Path) -> None:
    table = table.sort_by([("key", "ascending"), ("row", "ascending")]).combine_chunks()
    counts = table["key"].value_counts()
    ends = np.cumsum(counts.field("counts").to_numpy()).tolist()
    ranges = dict(zip(counts.field("values").to_pylist(), zip([0, *ends], ends, strict=False), strict=False))
    compact = table.select(["row", "start", "end"])
    for name in ("by", "favours"):
        compact = compact.append_column(name, table[name].dictionary_encode())
    _write(compact.replace_schema_metadata({"ranges": json.dumps(ranges)}), folder / "elements.arrow")


def _precedence(cases: pa.Table) -> pa.Array:
    """What settles a tie: the later case, then a hash of the id."""
    pairs = zip(cases["date"].to_pylist(), cases["id"].to_pylist(), strict=True)
    return pa.array(
        [int(date.replace("-", "") or 0) << 36 | xxhash.xxh3_64_intdigest(name.encode()) >> 28 for date, name in pairs]
    )


def _write_arrays(arrays: "Postings | Characters", prefix: str, folder: Path) -> None:
    for name, array in arrays._asdict().items():
        np.save(folder / f"{prefix}.{name}.npy", array)


def _reasoning(case: dict[str, Any]) -> str:
    spans = load_sections(case["sections"]).get("reasoning", ())
    return "。".join(case["text"][span.start : span.end] for span in spans)


def _write_reasoning(reasoning: "Characters", folder: Path) -> None:
    _write_arrays(reasoning, "reasoning", folder)
    _write_arrays(reasoning.postings(), "grams", folder)


class _Indexed(NamedTuple):
    """What a volume keeps of some cases, beside their texts."""

    facts: pa.Table
    elements: pa.Table
    words: "Counts"
    reasoning: "Characters"


def _indexed(batch: pa.Table, first: int, block: int, coder: Coder, settings: TextSettings) -> _Indexed:
    from extractors.preparation import preparer
    from models.ipf.store.postings import count_terms
    from models.ipf.store.reasoning import Characters

    cases = batch.select([*TEXTS, "cause_paths", "case_type", "articles"]).to_pylist()
    told = pc.binary_join_element_wise(batch["claim"], batch["fact"], "\n")
    facts = batch.select(FACTS).append_column("block", pa.array(np.full(len(batch), block, np.uint16)))
    return _Indexed(
        facts.append_column("precedence", _precedence(batch)).cast(CASES),
        element_table(enumerate(coded(cases, coder), first)),
        count_terms(preparer(settings).segmenter.cut_array(told), first),
        Characters.of(map(_reasoning, cases)),
    )


def _write_blocks(
    folder: Path, batches: Iterable[pa.Table], coder: Coder, settings: TextSettings
) -> Iterator[_Indexed]:
    first = 0
    for number, batch in enumerate(batches):
        records = batch["record"] if "record" in batch.column_names else pa.nulls(len(batch), pa.string())
        write_block(folder / "blocks" / str(number), batch.select(["title", *TEXTS]).append_column("record", records))
        for start in range(0, len(batch), CASES_AT_ONCE):
            yield _indexed(batch.slice(start, CASES_AT_ONCE), first + start, number, coder, settings)
        first += len(batch)


@cached(LRUCache(1), key=Scheme.model_dump_json)
def _coder(scheme: Scheme) -> Coder:
    """A worker writes volume after volume, and a scheme's patterns take as long to compile as to code 2,000 cases."""
    return Coder(scheme)


def write_volume(folder: Path, batches: Iterable[pa.Table], scheme: Scheme, settings: TextSettings) -> None:
    """Each batch becomes a block. It has the columns INPUTS and, for cases added by hand, their `record`."""
    from models.ipf.store.postings import invert
    from models.ipf.store.reasoning import Characters

    facts, elements, words, reasoning = zip(*_write_blocks(folder, batches, _coder(scheme), settings), strict=True)
    cases = sum(map(len, facts))
    assert cases <= MOST_CASES
    _write(pa.concat_tables(facts), folder / "cases.arrow")
    write_elements(pa.concat_tables(elements), folder)
    _write_arrays(invert(words, cases), "words", folder)
    joined = Characters.joined(reasoning)
    # The largest index is made last, in the room that these leave.
    del facts, elements, words, reasoning
    pa.default_memory_pool().release_unused()
    _write_reasoning(joined, folder)


def folder_for(volume: Volume, generation: Generation) -> Path:
    """Where the files go that replace some of a volume's."""
    return generation.path(f"{volume.entry.name}/cases.arrow").parent


def erase(volume: Volume, kept: np.ndarray, generation: Generation) -> None:
    """Leave no trace of the cases that are not `kept`. The volume stays at its version."""
    from models.ipf.store.postings import without

    folder, new_rows = folder_for(volume, generation), (np.cumsum(kept) - 1).astype(np.uint16)
    for rows, block in volume.blocks:
        staying = kept[rows.start : rows.stop]
        if not staying.all():
            generation.drop(f"{block.name}/")
            if staying.any():
                write_block(generation.path(block.name), block.read().filter(staying))
    elements = volume.all_elements()
    rows = elements["row"].to_numpy()
    write_elements(elements.set_column(1, "row", pa.array(new_rows[rows])).filter(kept[rows]), folder)
    _write_arrays(without(volume.postings, kept, new_rows), "words", folder)
    if volume.indexes_reasoning:
        _write_reasoning(volume.reasoning.take(np.flatnonzero(kept)), folder)
    _write(volume.cases_as_written.filter(kept), folder / "cases.arrow")
