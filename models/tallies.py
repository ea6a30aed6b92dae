"""Counting each text's distinct hashes in one table that is never cleared."""

import numpy as np
from numba import njit


@njit(inline="always")
def place_of(key: int, home: int, places: np.ndarray, keys: np.ndarray, first: int, size: int) -> int:
    """Where `key` stands in `keys[first:size]`, this text's own; or `size`, where the caller must then put it.

    `places` has a power of two of slots, probed from `home`. An entry from before `first` is as good as empty.
    """
    slot = home & (len(places) - 1)
    while places[slot] >= first:
        if keys[places[slot]] == key:
            return places[slot]
        slot = (slot + 1) & (len(places) - 1)
    places[slot] = size
    return size
