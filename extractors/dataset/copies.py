"""Find copies, and join cases that must share a split.

The fullest copy is the original, and content breaks ties, so the order of the input decides nothing. Only a few numbers
for each case stay in memory.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
from numba import njit

from extractors.corpus.sketches import CHARACTERS_AT, MASKS, NUMBERS_AT, SKETCH_BYTES
from extractors.corpus.spool import Spool
from extractors.dataset.likeness import BANDS, ENTRY, MIX, PAIR, Compared, compare_bands, flatten, join, records_in

CASES_A_TASK = 20_000  # the bands of fewer are not worth sharing out
_SKETCH = np.dtype((np.uint8, SKETCH_BYTES))
_NOT_STANDING = np.iinfo(np.uint32).max
_MASKED = f"[{MASKS}＊ｘＸ]"


@njit(cache=True)
def _hashed_numbers(sketches: np.ndarray) -> np.ndarray:
    hashed = np.zeros(len(sketches), np.int64)
    for case in range(len(sketches)):
        for k in range(NUMBERS_AT, SKETCH_BYTES):
            hashed[case] = hashed[case] * MIX + sketches[case, k]
    return hashed


def _spool_sketches(sketches: Iterable[np.ndarray], path: Path) -> np.ndarray:
    """Return how much each holds."""
    fullness = []
    with path.open("wb") as file:
        for block in sketches:
            file.write(block.data)
            fullness.append(block[:, CHARACTERS_AT:].sum(axis=1, dtype=np.int32))
    return np.concatenate(fullness)


def _ranked(cases: Spool, fullness: np.ndarray) -> Spool:
    """`rank` numbers the cases from the fullest."""
    measured = cases.map(lambda piece: piece.with_columns(rank=-fullness[piece["row"].to_numpy()]))
    ranked = Spool(cases.folder)
    for piece in measured.ordered("rank").pieces():
        piece = piece.sort("rank", "content_hash", "id", "source").drop("rank")
        ranked.add(piece.with_row_index("rank", offset=len(ranked)))
    return ranked


def _write_entries(cases: Spool, compared: Compared) -> None:
    # Sources spell the court's part of a case number differently. Between cases that are alike, the rest is enough.
    number = pl.col("case_number").str.replace(r"）.*?0*(\d+)号", "）${1}号")
    tells = (number != "") & ~number.str.contains(_MASKED)  # one that is partly hidden tells nothing
    hashed = pl.when(tells).then(number.hash() | 1).otherwise(0).reinterpret(signed=True)
    total = compared.sketches.stat().st_size // SKETCH_BYTES
    ranks, numbers = np.full(total, _NOT_STANDING, np.uint32), np.zeros(total, np.int64)
    for piece in cases.pieces("row", "rank", "case_number"):
        rows = piece["row"].to_numpy()
        ranks[rows], numbers[rows] = piece["rank"], piece.select(hashed).to_series()
    with compared.entries.open("wb") as file:
        start = 0
        for sketches in records_in(compared.sketches, _SKETCH):
            rows = np.arange(start, start + len(sketches))
            entries = np.empty(len(sketches), ENTRY)
            entries["row"], entries["rank"], entries["number"] = rows, ranks[rows], numbers[rows]
            entries["sums"] = _hashed_numbers(sketches)
            entries["signature"] = sketches[:, :CHARACTERS_AT].view(np.uint16)
            file.write(entries[entries["rank"] != _NOT_STANDING].data)
            start += len(sketches)


def _sharing(keyed: Spool) -> Iterator[pl.DataFrame]:
    """Pairs of ranks that have one `key`."""
    for piece in keyed.grouped("key").pieces():
        yield piece.filter(pl.col("key").is_duplicated()).select("rank", first=pl.col("rank").min().over("key"))


def _case_numbers(cases: pl.DataFrame) -> pl.DataFrame:
    """Those that each case bears or cites."""
    numbers = cases.select("rank", key=pl.concat_list("case_number", "related_numbers")).explode("key")
    return numbers.filter(pl.col("key").str.ends_with("号"), ~pl.col("key").str.contains(_MASKED))


def _labelled(cases: pl.DataFrame) -> pl.DataFrame:
    """Ranks give way to ids and hashes. The piece holds whole groups."""
    cases = cases.sort("rank")
    originals, firsts = (cases["rank"].search_sorted(cases[name]) for name in ("original", "group"))
    return cases.with_columns(
        original=pl.when(pl.col("original") != pl.col("rank")).then(cases["id"].gather(originals)),
        group=cases["content_hash"].gather(firsts),
    ).drop("rank")


class CopyFinder:
    """Run every one of `comparisons`, anywhere that sees `folder`, and then take the `result`."""

    def __init__(self, cases: Spool, sketches: Iterable[np.ndarray], folder: Path) -> None:
        """`sketches` are of every extracted document, by row."""
        self._compared = Compared(folder / "entries", folder / "sketches")
        self._cases = _ranked(cases, _spool_sketches(sketches, self._compared.sketches))
        _write_entries(self._cases, self._compared)
        tasks = min(-(-len(cases) // CASES_A_TASK), len(BANDS))
        self._outputs = [folder / f"pairs-{number}" for number in range(tasks)]
        self.comparisons: list[Callable[[], None]] = [
            partial(compare_bands, self._compared, BANDS[number::tasks], out)
            for number, out in enumerate(self._outputs)
        ]

    def _merged(self) -> tuple[np.ndarray, np.ndarray]:
        """By rank, the first of each case's group and the case that it copies, which may be itself."""
        groups, originals = (np.arange(len(self._cases), dtype=np.uint32) for _ in range(2))
        for pairs in (pairs for path in self._outputs for pairs in records_in(path, PAIR)):
            join(groups, pairs["case"], pairs["other"])
            copies = pairs[pairs["is_copy"]]
            np.minimum.at(originals, copies["case"], copies["other"])
        inputs = self._cases.map(lambda piece: piece.rename({"input_hash": "key"}), "rank", "input_hash")
        numbers = self._cases.map(_case_numbers, "rank", "case_number", "related_numbers")
        for shared in chain(_sharing(inputs), _sharing(numbers)):
            join(groups, shared["rank"].to_numpy(), shared["first"].to_numpy())
        flatten(groups)
        flatten(originals)
        return groups, originals

    def result(self) -> Spool:
        """The cases with `original`, the id of the case that a row copies or null, and `group`, whole in one piece."""
        groups, originals = self._merged()
        for path in (*self._compared, *self._outputs):
            path.unlink()

        def with_ranks(piece: pl.DataFrame) -> pl.DataFrame:
            ranks = piece["rank"].to_numpy()
            piece = piece.drop("case_number", "related_numbers", "input_hash")
            return piece.with_columns(group=groups[ranks], original=originals[ranks])

        return self._cases.map(with_ranks).grouped("group").map(_labelled)
