"""Find copies, and join cases that must share a split."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl
from numba import njit

from extractors.corpus.sketches import CHARACTERS_AT, HASHES, MASKS, NUMBERS_AT, SKETCH_BYTES

ALIKE = HASHES // 2  # equal hashes: an estimated Jaccard similarity of one half
BAND = 3
NEIGHBOURS = 24  # comparisons a case in one bucket, which keeps a mass suit of thousands linear
NONE = -1
_MASKED = f"[{MASKS}＊ｘＸ]"


@njit(inline="always")
def _root(parents: np.ndarray, case: int) -> int:
    while parents[case] != case:
        parents[case] = parents[parents[case]]
        case = parents[case]
    return case


@njit(cache=True)
def _join(parents: np.ndarray, ones: np.ndarray, others: np.ndarray) -> None:
    for i in range(len(ones)):
        one, other = _root(parents, ones[i]), _root(parents, others[i])
        parents[max(one, other)] = min(one, other)
    for case in range(len(parents)):
        parents[case] = parents[parents[case]]


@njit(cache=True)
def _measures(sketches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much each sketch holds, and a hash of its numbers."""
    fullness, numbers = np.zeros(len(sketches), np.int32), np.zeros(len(sketches), np.int64)
    for case in range(len(sketches)):
        fullness[case] = sketches[case, CHARACTERS_AT:].sum()
        for tally in sketches[case, NUMBERS_AT:]:
            numbers[case] = numbers[case] * 0x2545F4914F6CDD1D + tally
    return fullness, numbers


@njit(cache=True)
def _compare(
    order: np.ndarray, buckets: np.ndarray, rows: np.ndarray, sketches: np.ndarray, numbers: np.ndarray,
    parents: np.ndarray, originals: np.ndarray,
) -> None:  # fmt: skip
    signatures = sketches.view(np.uint16)
    for i in range(len(order)):
        for j in range(i - 1, max(i - NEIGHBOURS, 0) - 1, -1):
            if buckets[order[i]] != buckets[order[j]]:
                break
            fuller, other = min(order[i], order[j]), max(order[i], order[j])
            equal = 0
            for k in range(HASHES):
                equal += signatures[rows[fuller], k] == signatures[rows[other], k]
            if equal < ALIKE:
                continue
            one, two = _root(parents, fuller), _root(parents, other)
            parents[max(one, two)] = min(one, two)
            if numbers[fuller] and numbers[other]:
                is_copy = numbers[fuller] == numbers[other]
            else:
                is_copy = True
                for k in range(CHARACTERS_AT, SKETCH_BYTES):
                    is_copy &= sketches[rows[other], k] <= sketches[rows[fuller], k]
            if is_copy and (originals[other] == NONE or fuller < originals[other]):
                originals[other] = fuller


@njit(cache=True)
def _whole_signatures(signatures: np.ndarray) -> np.ndarray:
    hashed = np.zeros(len(signatures), np.int64)
    for case in range(len(signatures)):
        for value in signatures[case, :HASHES]:
            hashed[case] = hashed[case] * 0x2545F4914F6CDD1D + value
    return hashed


def _buckets(sketches: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    signatures = sketches.view(np.uint16)
    # All hashes at once. A copy with a masked sum sorts far from its original in a mass suit's crowded bands.
    yield _whole_signatures(signatures)[rows]
    for start in range(0, HASHES, BAND):
        yield (signatures[:, start : start + BAND].astype(np.int64) @ (1 << 16 * np.arange(BAND)))[rows]


def find_likeness(cases: pl.DataFrame, sketches: np.ndarray) -> pl.DataFrame:
    """Add `original`, the id of the case that a row copies or null, and `group`.

    The fullest copy is the original, and content breaks ties, so the order of the input decides nothing.
    """
    fullness, sums = (values[cases["row"].to_numpy()] for values in _measures(sketches))
    cases = cases.with_columns(fullness=fullness, sums=sums)
    cases = cases.sort(-pl.col("fullness"), "content_hash", "id", "source").with_row_index("rank")
    rows = cases["row"].to_numpy().astype(np.int64)
    # Sources spell the court's part of a case number differently. Between cases that are alike, the rest is enough.
    number = pl.col("case_number").str.replace(r"）.*?0*(\d+)号", "）${1}号").replace("", None)
    number = pl.when(~number.str.contains(_MASKED)).then(number)  # one that is partly hidden tells nothing
    numbers = cases.select(number.rank("dense").fill_null(0)).to_series().to_numpy().astype(np.int64)
    parents, originals = np.arange(len(cases)), np.full(len(cases), NONE)
    by_sums = np.argsort(cases["sums"].to_numpy(), kind="stable")  # copies lie side by side even in a large bucket
    for buckets in chain([np.where(numbers > 0, numbers, -1 - parents)], _buckets(sketches, rows)):
        order = by_sums[np.argsort(buckets[by_sums], kind="stable")]
        _compare(order, buckets, rows, sketches, numbers, parents, originals)

    ranks = np.arange(len(cases))
    same_input = cases.select(pl.col("rank").min().over("input_hash")).to_series().to_numpy().astype(np.int64)
    originals = np.where(originals == NONE, ranks, originals)
    while (originals != originals[originals]).any():
        originals = originals[originals]
    _join(parents, ranks, same_input)
    _join(parents, *_same_dispute(cases))
    return cases.with_columns(
        original=pl.when(pl.Series(originals != ranks)).then(cases["id"].gather(originals)),
        group=cases["content_hash"].gather(parents),
    ).drop("rank", "fullness", "sums")


def _same_dispute(cases: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of cases that bear or cite one case number."""
    numbers = cases.select("rank", number=pl.concat_list("case_number", "related_numbers")).explode("number")
    is_whole = pl.col("number").str.ends_with("号") & ~pl.col("number").str.contains(_MASKED)
    pairs = numbers.filter(is_whole).select("rank", first=pl.col("rank").min().over("number"))
    return pairs["rank"].to_numpy().astype(np.int64), pairs["first"].to_numpy().astype(np.int64)
