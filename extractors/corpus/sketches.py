"""A fixed-size sketch of a narrative, from which likeness is judged without the text.

A MinHash of its Chinese characters says how alike two narratives are, whatever their punctuation and sums. Hashed
tallies of its characters, and of its numbers and Latin words, tell a copy from a sibling in a mass suit: masking only
takes away, so no tally of one copy exceeds the other's, while each sibling has more of its own name or sum.
"""

import numpy as np
from numba import njit

HASHES = 96
SHINGLE = 4
CHARACTER_TALLIES, NUMBER_TALLIES = 448, 128
# Where each part of a sketch starts. A hash has two bytes and a tally one.
CHARACTERS_AT = 2 * HASHES
NUMBERS_AT = CHARACTERS_AT + CHARACTER_TALLIES
SKETCH_BYTES = NUMBERS_AT + NUMBER_TALLIES
_MULTIPLIERS, _OFFSETS = np.random.RandomState(0).randint(0, 1 << 32, (2, HASHES), np.uint32) | np.uint32(1)
MASKS = "某×*xX○〇□■✱∗╳Ⅹ#"
_LAST = 0xFFFF  # stands for every character beyond it too
_IS_MASK = np.isin(np.arange(_LAST + 1), list(map(ord, MASKS)))
_ORDINALS = tuple(map(ord, "甲乙丙丁戊己庚辛"))  # 张某甲, 张某乙
_UNITS = tuple(map(ord, "年月日时元号"))
_MIX = 0x2545F4914F6CDD1D


@njit
def _tally(tallies: np.ndarray, start: int, size: int, value: int) -> None:
    """In two places, so that one collision cannot hide a sibling's name."""
    mixed = np.uint64(value) * np.uint64(_MIX)  # unsigned, since the compiler assumes that signed products never wrap
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(_MIX)
    for shift in (32, 48):
        tallies[start + ((np.int64(mixed >> np.uint64(shift)) & 0xFFFF) * size >> 16)] += 1


@njit(nogil=True, cache=True)
def _sketch(characters: np.ndarray, story: int) -> np.ndarray:
    tallies = np.zeros(SKETCH_BYTES, np.uint32)  # wider than a byte, so that counting needs no check
    least = np.full(HASHES, 0xFFFFFFFF, np.uint32)
    window = seen = number = 0
    masked = False
    for i in range(len(characters)):
        character = np.int64(characters[i])
        character -= 0xFEE0 * (0xFF00 < character < 0xFF5F)
        if _IS_MASK[np.minimum(character, _LAST)] or (masked and character in _ORDINALS):
            masked = True
        elif 48 <= character <= 57 or 97 <= character | 32 <= 122:
            number = number * 131 + (character | 32)
            if not masked:  # what comes before a mask is real, and the 1 of 张某1 is not
                _tally(tallies, CHARACTERS_AT, CHARACTER_TALLIES, character | 32)
        elif 0x4E00 <= character <= 0x9FFF:
            # Only a Chinese character ends a number, so that punctuation cannot change one. A unit is part of it.
            if number and not masked:
                _tally(tallies, NUMBERS_AT, NUMBER_TALLIES, number * 131 + character * (character in _UNITS))
            number, masked = 0, False
            _tally(tallies, CHARACTERS_AT, CHARACTER_TALLIES, character)
            window, seen = window << 16 | character, seen + 1
            if seen >= SHINGLE and i < story:
                shingle = np.uint32(((window ^ window >> 29) * _MIX) >> 32 & 0xFFFFFFFF)
                for k in range(HASHES):
                    least[k] = min(least[k], np.uint32(shingle * _MULTIPLIERS[k] + _OFFSETS[k]))
    packed = np.minimum(tallies, 255).astype(np.uint8)
    packed[:CHARACTERS_AT].view(np.uint16)[:] = least >> 1
    return packed


def sketch(story: str, rest: str) -> bytes:
    """`rest` counts towards telling siblings apart, but not towards likeness."""
    return _sketch(np.frombuffer((story + rest).encode("utf-32-le"), np.uint32), len(story)).tobytes()
