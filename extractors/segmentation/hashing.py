"""One perfect hash table serves character pairs and dictionary tries: a 42-bit key and a 22-bit value a slot.

Keys fall into small buckets, and each bucket has a pilot, chosen so that its keys land in slots of their own. A look-up
therefore reads one slot and takes no branch, which lets the processor wait for many cache misses at once.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from extractors.instructions import either

VALUE_BITS = 22
CHARACTER_BITS = 21
EMPTY = -1
LOAD = 0.95
KEYS_A_BUCKET = 4
PILOTS = 1 << 16


class Table(NamedTuple):
    pilots: np.ndarray
    slots: np.ndarray


@njit(inline="always")
def _place(key: int, size: int) -> int:
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(32)) * np.uint64(size) >> np.uint64(32)


@njit(inline="always")
def _slot(key: int, pilot: int, size: int) -> int:
    return _place(key * (2 * np.int64(pilot) + 3), size)


@njit(inline="always")
def _key(first: int, character: int) -> int:
    return np.int64(first) << CHARACTER_BITS | np.int64(character)


@njit(forceinline=True)
def slot_of(table: Table, first: int, character: int) -> int:
    """Where (first, character) is, if the table has it. `first` is a character or a trie node."""
    key = _key(first, character)
    return _slot(key, table.pilots[_place(key, len(table.pilots))], len(table.slots))


@njit(forceinline=True)
def value_at(table: Table, slot: int, first: int, character: int) -> int:
    entry = table.slots[slot]
    return either(entry >> VALUE_BITS == _key(first, character), entry & ((1 << VALUE_BITS) - 1), EMPTY)


@njit(forceinline=True)
def look_up(table: Table, first: int, character: int) -> int:
    """The value under (first, character), or EMPTY."""
    return value_at(table, slot_of(table, first, character), first, character)


@njit(cache=True)
def _settle(keys: np.ndarray, values: np.ndarray, slots: np.ndarray) -> int:
    """Put one bucket's keys in empty slots, and return the pilot that leads there, or EMPTY."""
    for pilot in range(PILOTS):
        placed = 0
        while placed < len(keys) and slots[_slot(keys[placed], pilot, len(slots))] == EMPTY:
            slots[_slot(keys[placed], pilot, len(slots))] = keys[placed] << VALUE_BITS | values[placed]
            placed += 1
        if placed == len(keys):
            return pilot
        for i in range(placed):
            slots[_slot(keys[i], pilot, len(slots))] = EMPTY
    return EMPTY


@njit(cache=True)
def _fill(keys: np.ndarray, values: np.ndarray, bounds: np.ndarray, order: np.ndarray, table: Table) -> bool:
    for bucket in order:
        start, end = bounds[bucket], bounds[bucket + 1]
        pilot = _settle(keys[start:end], values[start:end], table.slots)
        if pilot == EMPTY:
            return False
        table.pilots[bucket] = pilot
    return True


def build(firsts: np.ndarray, characters: np.ndarray, values: np.ndarray) -> Table:
    """No (first, character) may be given twice."""
    keys, count = _key.py_func(firsts, characters), len(values) // KEYS_A_BUCKET + 1
    buckets = _place.py_func(keys, count).astype(np.int64)
    by_bucket, sizes = np.argsort(buckets), np.bincount(buckets, minlength=count)
    bounds, largest_first = np.append(0, sizes.cumsum()), np.argsort(-sizes, kind="stable")
    size = int(len(keys) / LOAD) + 1
    while True:
        table = Table(np.zeros(count, np.uint16), np.full(size, EMPTY, np.int64))
        if _fill(keys[by_bucket], values[by_bucket], bounds, largest_first, table):
            return table
        size += size // 8 + 1
