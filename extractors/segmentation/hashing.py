"""One open-addressing table serves character pairs and dictionary tries: a 42-bit key and a 22-bit value a slot."""

import numpy as np
from numba import njit

from extractors.segmentation.prefetching import prefetch

VALUE_BITS = 22
CHARACTER_BITS = 21
EMPTY = -1


@njit(inline="always")
def _key(first: int, character: int) -> int:
    return (first << CHARACTER_BITS) | character


@njit(inline="always")
def _home(key: int, size: int) -> int:
    return np.int64(np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) * size >> 32


@njit(inline="always")
def expect(table: np.ndarray, first: int, character: int) -> None:
    """Make a later `look_up` quick."""
    prefetch(table, _home(_key(first, character), len(table)))


@njit(inline="always")
def look_up(table: np.ndarray, first: int, character: int) -> int:
    """The value under (first, character), or EMPTY. `first` is a character or a trie node."""
    key = _key(first, character)
    slot = _home(key, len(table))
    while True:
        entry = table[slot]
        if entry >> VALUE_BITS == key:
            return entry & ((1 << VALUE_BITS) - 1)
        if entry == EMPTY:
            return EMPTY
        slot = slot + 1 if slot + 1 < len(table) else 0


@njit(cache=True)
def build(firsts: np.ndarray, characters: np.ndarray, values: np.ndarray, load: float) -> np.ndarray:
    """`load` is the share of slots in use: a fuller table is smaller, and slower to say that a key is missing."""
    size = int(len(values) / load) + 1
    table = np.full(size, EMPTY, np.int64)
    for i in range(len(values)):
        key = _key(firsts[i], characters[i])
        slot = _home(key, size)
        while table[slot] != EMPTY:
            slot = (slot + 1) % size
        table[slot] = (key << VALUE_BITS) | values[i]
    return table
