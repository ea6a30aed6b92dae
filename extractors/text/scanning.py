"""The compiled pass behind `shapes`, by the shift-and method: a bit for each place says that a shape fits so far."""

import numpy as np
from numba import njit

from extractors.instructions import unsigned

_LAST, _EDGE = 0xFFFF, 0x10000
# A shape's row of the layout: its first and last bit, how many places it takes and then looks at, and if it is a run.
_FIRST_BIT, _LAST_BIT, _OWN, _AFTER, _IS_RUN = range(5)


@njit(forceinline=True)
def _kind(characters: np.ndarray, kinds: np.ndarray, place: int) -> int:
    return kinds[unsigned(min(characters[unsigned(place)], _LAST))]


@njit(cache=True)
def scan(kinds: np.ndarray, masks: np.ndarray, layout: np.ndarray, data: bytes) -> list[tuple[int, int, int]]:
    """The index, start and end of each match. A kind's mask has the bits of the places where it may stand."""
    characters, firsts, lasts = np.frombuffer(data, np.uint32), 0, 0
    for shape in range(len(layout)):
        firsts, lasts = firsts | 1 << layout[shape, _FIRST_BIT], lasts | 1 << layout[shape, _LAST_BIT]
    found = [(0, 0, 0) for _ in range(0)]  # an empty list whose type the compiler knows
    reached, edge = np.zeros(len(layout), np.int64), masks[kinds[_EDGE]]
    state, read = firsts & edge, 0
    while read <= len(characters):
        while read < len(characters):
            state = (state << 1 | firsts) & masks[_kind(characters, kinds, read)]
            read += 1
            if state & lasts:
                break
        else:
            state, read = (state << 1 | firsts) & edge, read + 1
        for shape in range(len(layout)):
            if not state >> layout[shape, _LAST_BIT] & 1:
                continue
            end = read - layout[shape, _AFTER]
            start = end - layout[shape, _OWN]
            if layout[shape, _IS_RUN]:
                while start and masks[_kind(characters, kinds, start - 1)] >> layout[shape, _FIRST_BIT] & 1:
                    start -= 1
            if start >= reached[shape]:
                found.append((shape, start, end))
                reached[shape] = end
    return found
