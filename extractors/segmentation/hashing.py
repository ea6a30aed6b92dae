"""One open-addressing table serves character pairs and dictionary tries: a 42-bit key and a 22-bit value a slot."""

import numpy as np
from numba import njit

VALUE_BITS = 22
CHARACTER_BITS = 21
EMPTY = -1


@njit(inline="always")
def _home(key: int, size: int) -> int:
    return ((key * 0x1E3779B97F4A7C15) >> 36) & (size - 1)


@njit(inline="always")
def look_up(table: np.ndarray, first: int, character: int) -> int:
    """The value under (first, character), or EMPTY. `first` is a character or a trie node."""
    key = (first << CHARACTER_BITS) | character
    slot = _home(key, len(table))
    while True:
        entry = table[slot]
        if entry >> VALUE_BITS == key:
            return entry & ((1 << VALUE_BITS) - 1)
        if entry == EMPTY:
            return EMPTY
        slot = (slot + 1) & (len(table) - 1)


@njit(cache=True)
def build(firsts: np.ndarray, characters: np.ndarray, values: np.ndarray) -> np.ndarray:
    size = 1 << 12
    while 2 * size < 3 * len(values):
        size *= 2
    table = np.full(size, EMPTY, np.int64)
    for i in range(len(values)):
        key = (firsts[i] << CHARACTER_BITS) | characters[i]
        slot = _home(key, size)
        while table[slot] != EMPTY:
            slot = (slot + 1) & (size - 1)
        table[slot] = (key << VALUE_BITS) | values[i]
    return table
