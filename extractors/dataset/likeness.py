"""Compare the sketches that share a bucket. A task takes some of the bands, and writes the pairs that it finds."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numba import njit

from extractors.corpus.sketches import CHARACTERS_AT, HASHES, SKETCH_BYTES
from extractors.corpus.spool import Spool, piece_count

ALIKE = HASHES // 2  # equal hashes: an estimated Jaccard similarity of one half
BAND = 3
NEIGHBOURS = 24  # comparisons a case in one bucket, which keeps a mass suit of thousands linear
# A bucket is the cases with one case number, or with the same hashes in a band. The widest band has them all, since a
# copy with a masked sum sorts far from its original in a mass suit's crowded narrow ones.
BY_NUMBER = range(0)
BANDS = (BY_NUMBER, range(HASHES), *(range(start, start + BAND) for start in range(0, HASHES, BAND)))
ENTRY = np.dtype([("rank", "u4"), ("row", "u4"), ("sums", "i8"), ("number", "i8"), ("signature", "u2", HASHES)])
"""A case. The fullest has rank 0. `sums` is a hash of its numbers, and `number` of its case number, or 0."""
PAIR = np.dtype([("case", "u4"), ("other", "u4"), ("is_copy", "?")])
"""The ranks of two cases that are alike, or joined through others that are. A copy is one of `other`."""
_WORDS = ENTRY.itemsize // 8
MIX = 0x2545F4914F6CDD1D


class Compared(NamedTuple):
    entries: Path
    sketches: Path
    """Of every extracted document, by row."""


@njit(inline="always")
def _root(parents: np.ndarray, case: int) -> int:
    while parents[case] != case:
        parents[case] = parents[parents[case]]
        case = parents[case]
    return case


@njit(cache=True)
def join(parents: np.ndarray, ones: np.ndarray, others: np.ndarray) -> None:
    """Merge the groups of each pair. A parent is never later than its child."""
    for i in range(len(ones)):
        one, other = _root(parents, np.int64(ones[i])), _root(parents, np.int64(others[i]))
        parents[max(one, other)] = min(one, other)


@njit(cache=True)
def flatten(parents: np.ndarray) -> None:
    """Point each case at the first of its group."""
    for case in range(len(parents)):
        parents[case] = parents[parents[case]]


@njit(cache=True)
def _hashed(signatures: np.ndarray, start: int, stop: int) -> np.ndarray:
    hashed = np.zeros(len(signatures), np.int64)
    for case in range(len(signatures)):
        for k in range(start, stop):
            hashed[case] = hashed[case] * MIX + signatures[case, k]
    return hashed


@njit(cache=True)
def _alike(buckets: np.ndarray, signatures: np.ndarray) -> np.ndarray:
    """Pairs of places, among cases in order of bucket."""
    pairs = []
    for i in range(len(buckets)):
        own = signatures[i]
        for j in range(i - 1, max(i - NEIGHBOURS, 0) - 1, -1):
            if buckets[i] != buckets[j]:
                break
            other, equal = signatures[j], np.uint16(0)
            for k in range(HASHES):
                equal = np.uint16(equal + (own[k] == other[k]))
            if equal >= ALIKE:
                pairs.append(i)
                pairs.append(j)
    return np.array(pairs).reshape(-1, 2)


@njit(cache=True)
def _is_within(tallies: np.ndarray, cases: np.ndarray, fuller: np.ndarray) -> np.ndarray:
    within = np.empty(len(cases), np.bool_)
    for i in range(len(cases)):
        within[i] = (tallies[cases[i]] <= tallies[fuller[i]]).all()
    return within


def _has_nothing_more(sketches: Path, cases: np.ndarray, fuller: np.ndarray) -> np.ndarray:
    """Whether each of these rows has no character or number more often than the fuller one beside it."""
    rows, places = np.unique(np.concatenate([cases, fuller]), return_inverse=True)
    tallies = np.empty((len(rows), SKETCH_BYTES - CHARACTERS_AT), np.uint8)
    with sketches.open("rb", buffering=0) as file:  # not mapped, or every page once touched would stay resident
        for row, own in zip(rows.tolist(), tallies, strict=True):
            file.seek(row * SKETCH_BYTES + CHARACTERS_AT)
            file.readinto(own.data)
    return _is_within(tallies, places[: len(cases)], places[len(cases) :])


def _pairs(entries: np.ndarray, buckets: np.ndarray, sketches: Path) -> np.ndarray:
    """Few are returned: for each case, one that keeps its group together and the fullest that it copies."""
    alike = _alike(buckets, np.ascontiguousarray(entries["signature"]))
    parents = np.arange(len(entries))
    join(parents, *alike.T)
    flatten(parents)
    ranks, rows, numbers = entries["rank"], entries["row"], entries["number"]
    is_joined = parents != np.arange(len(entries))

    is_first_fuller = ranks[alike[:, 0]] < ranks[alike[:, 1]]
    fuller, cases = np.where(is_first_fuller, alike.T, alike.T[::-1])
    is_copy = numbers[cases] == numbers[fuller]
    unnumbered = (numbers[cases] == 0) | (numbers[fuller] == 0)
    is_copy[unnumbered] = _has_nothing_more(sketches, rows[cases[unnumbered]], rows[fuller[unnumbered]])
    originals = ranks.copy()
    np.minimum.at(originals, cases[is_copy], ranks[fuller[is_copy]])
    copies = originals != ranks

    pairs = np.zeros(is_joined.sum() + copies.sum(), PAIR)
    pairs["case"] = np.concatenate([ranks[is_joined], ranks[copies]])
    pairs["other"] = np.concatenate([ranks[parents[is_joined]], originals[copies]])
    pairs["is_copy"][is_joined.sum() :] = True
    return pairs


def records_in(path: Path, kind: np.dtype) -> Iterator[np.ndarray]:
    """A piece at a time."""
    count = path.stat().st_size // kind.itemsize
    pieces = piece_count(count)
    with path.open("rb") as file:
        for _ in range(pieces):
            yield np.fromfile(file, kind, -(-count // pieces))


def _bucketed(entries: np.ndarray, band: range) -> pl.DataFrame:
    if band == BY_NUMBER:
        entries = entries[entries["number"] != 0]
        buckets = entries["number"]
    else:
        buckets = _hashed(entries["signature"], band.start, band.stop)
    return pl.DataFrame({"bucket": buckets, "entry": entries.view(np.int64).reshape(-1, _WORDS)})


def _pairs_in(piece: pl.DataFrame, sketches: Path) -> np.ndarray:
    entries = piece["entry"].to_numpy().reshape(-1).view(ENTRY)
    keys = piece.select("bucket", sums=entries["sums"], rank=entries["rank"]).with_row_index("place")
    keys = keys.filter(pl.col("bucket").is_duplicated()).sort("bucket", "sums", "rank")  # copies lie side by side
    return _pairs(entries[keys["place"].to_numpy()], keys["bucket"].to_numpy(), sketches)


def _whole_buckets(entries: Path, band: range) -> Iterator[pl.DataFrame]:
    frames = (_bucketed(piece, band) for piece in records_in(entries, ENTRY))
    count = piece_count(entries.stat().st_size // ENTRY.itemsize)
    return Spool.dealt(entries.parent, frames, pl.col("bucket").hash() % count).pieces() if count > 1 else frames


def compare_bands(compared: Compared, bands: Sequence[range], out: Path) -> None:
    with out.open("wb") as file:
        for band in bands:
            for piece in _whole_buckets(compared.entries, band):
                file.write(_pairs_in(piece, compared.sketches).data)
