"""A fixed-size sketch of a narrative, from which likeness is judged without the text.

A MinHash of its Chinese characters says how alike two narratives are, whatever their punctuation and sums. Hashed
tallies of its characters, and of its numbers and Latin words, tell a copy from a sibling in a mass suit: masking only
takes away, so no tally of one copy exceeds the other's, while each sibling has more of its own name or sum.
"""

from string import ascii_letters, digits

import numpy as np
from numba import njit

from extractors.text.characters import utf32

HASHES = 96
SHINGLE = 4
CHARACTER_TALLIES, NUMBER_TALLIES = 448, 128
# Where each part of a sketch starts. A hash has two bytes and a tally one.
CHARACTERS_AT = 2 * HASHES
NUMBERS_AT = CHARACTERS_AT + CHARACTER_TALLIES
SKETCH_BYTES = NUMBERS_AT + NUMBER_TALLIES
_MULTIPLIERS, _OFFSETS = np.random.RandomState(0).randint(0, 1 << 32, (2, HASHES), np.uint32) | np.uint32(1)
MASKS = "某×*xX○〇□■✱∗╳Ⅹ#"
_MIX = 0x2545F4914F6CDD1D
_LAST = 0xFFFF  # stands for every character beyond it too
_WIDE, _TO_NARROW = slice(0xFF01, 0xFF5F), 0xFEE0
_OTHER, _MASK, _LATIN, _CHINESE, _UNIT, _ORDINAL = range(6)  # the last two are Chinese too


def _kinds() -> np.ndarray:
    kinds = np.full(_LAST + 1, _OTHER, np.uint8)
    kinds[0x4E00:0xA000] = _CHINESE
    for kind, characters in (
        (_LATIN, digits + ascii_letters),
        (_UNIT, "年月日时元号"),
        (_ORDINAL, "甲乙丙丁戊己庚辛"),  # 张某甲, 张某乙
        (_MASK, MASKS),
    ):
        kinds[list(map(ord, characters))] = kind
    kinds[_WIDE] = kinds[_WIDE.start - _TO_NARROW : _WIDE.stop - _TO_NARROW]
    return kinds


_KINDS = _kinds()


@njit(inline="always")
def _places(value: int, size: int) -> tuple[int, int]:
    """A value is tallied in two places, so that one collision cannot hide a sibling's name."""
    mixed = np.uint64(value) * np.uint64(_MIX)  # unsigned, since the compiler assumes that signed products never wrap
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(_MIX)
    first, second = mixed >> np.uint64(32) & np.uint64(0xFFFF), mixed >> np.uint64(48)
    return first * np.uint64(size) >> np.uint64(16), second * np.uint64(size) >> np.uint64(16)


@njit(inline="always")
def _least_hashes(shingles: np.ndarray) -> np.ndarray:
    least = np.empty(HASHES, np.uint32)
    for k in range(HASHES):
        multiplier, offset, lowest = _MULTIPLIERS[k], _OFFSETS[k], np.uint32(0xFFFFFFFF)
        for i in range(len(shingles)):  # innermost, so that the compiler takes many at once
            lowest = min(lowest, np.uint32(shingles[i] * multiplier + offset))
        least[k] = lowest
    return least


@njit(nogil=True, cache=True)
def _sketch(data: bytes, story: int) -> np.ndarray:
    characters = np.frombuffer(data, np.uint32)
    tallies = np.zeros(SKETCH_BYTES, np.uint32)  # wider than a byte, so that counting needs no check
    of_characters, of_numbers = tallies[CHARACTERS_AT:NUMBERS_AT], tallies[NUMBERS_AT:]
    shingles = np.empty(story, np.uint32)
    window = seen = number = 0
    masked = False
    for i in range(len(characters)):
        character, kind = np.int64(characters[i]), _KINDS[min(characters[i], _LAST)]
        if kind == _MASK or (masked and kind == _ORDINAL):
            masked = True
        elif kind == _LATIN:
            lower = (character - _TO_NARROW if character > _TO_NARROW else character) | 32
            number = number * 131 + lower
            if not masked:  # what comes before a mask is real, and the 1 of 张某1 is not
                for place in _places(lower, CHARACTER_TALLIES):
                    of_characters[place] += 1
        elif kind != _OTHER:
            # Only a Chinese character ends a number, so that punctuation cannot change one. A unit is part of it.
            if number and not masked:
                for place in _places(number * 131 + (character if kind == _UNIT else 0), NUMBER_TALLIES):
                    of_numbers[place] += 1
            number, masked = 0, False
            for place in _places(character, CHARACTER_TALLIES):
                of_characters[place] += 1
            if i < story:
                window = window << 16 | character
                shingles[seen] = ((window ^ window >> 29) * _MIX) >> 32 & 0xFFFFFFFF
                seen += 1
    packed = np.minimum(tallies, 255).astype(np.uint8)
    packed[:CHARACTERS_AT].view(np.uint16)[:] = _least_hashes(shingles[SHINGLE - 1 : seen]) >> 1
    return packed


def sketch(story: str, rest: str) -> bytes:
    """`rest` counts towards telling siblings apart, but not towards likeness."""
    return _sketch(utf32(story + rest), len(story)).tobytes()
