"""The courts' reasoning, kept as arrays of characters so that a query can read a thousand cases' in milliseconds.

Its terms are characters and adjacent pairs, not words: a client's 扣了 and a court's 扣除 (deduct) share no word.
A term is the character's code, or the two codes side by side.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from models.ipf.store.postings import Counts, Postings, invert
from models.tallies import place_of

GAP, STOP = 0, 1  # in place of what is not a Chinese character, and of what ends a passage
TEXTS_AT_ONCE = 1024
PASSAGE_ENDS = "。；;"
_FIRST_HAN, _LAST_HAN = 0x3400, 0x9FFF
_SPREAD = 0x9E3779B1  # Knuth's multiplicative hash


class Characters(NamedTuple):
    """Texts end to end."""

    codes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Characters":
        unbroken = ["".join(text.split()) for text in texts]  # a page may have broken a line in the middle of a word
        points = np.frombuffer("".join(unbroken).encode("utf-32-le", "replace"), np.uint32)
        codes = np.where((points >= _FIRST_HAN) & (points <= _LAST_HAN), points, GAP).astype(np.uint16)
        for mark in PASSAGE_ENDS:
            codes[points == ord(mark)] = STOP
        return cls(codes, np.cumsum([0, *map(len, unbroken)]))

    @classmethod
    def joined(cls, pieces: Sequence["Characters"]) -> "Characters":
        lengths = np.concatenate([[0], *(piece.lengths for piece in pieces)])
        return cls(np.concatenate([np.empty(0, np.uint16), *(piece.codes for piece in pieces)]), np.cumsum(lengths))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def take(self, rows: np.ndarray) -> "Characters":
        return Characters(*_take(self.codes, self.offsets, rows))

    def passages(self) -> tuple["Characters", np.ndarray]:
        """The same characters cut into passages, and the text that each passage is from."""
        offsets = np.union1d(self.offsets, np.flatnonzero(self.codes == STOP) + 1)
        return Characters(self.codes, offsets), np.searchsorted(self.offsets, offsets[:-1], "right") - 1

    def counted(self) -> Counts:
        """Each text's distinct terms."""
        return Counts(*_count(self.codes, self.offsets))

    def postings(self) -> Postings:
        cases = len(self.offsets) - 1
        return invert(map(self._counted_from, range(0, cases, TEXTS_AT_ONCE)), cases)

    def _counted_from(self, first: int) -> Counts:
        counts = self._replace(offsets=self.offsets[first : first + TEXTS_AT_ONCE + 1]).counted()
        return counts._replace(rows=counts.rows + np.uint16(first))

    def find(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which text has which of these distinct pairs, as a row and an index for each that does."""
        return _find(self.codes, self.offsets, pairs)


def is_pair(terms: np.ndarray) -> np.ndarray:
    return terms >= 1 << 16


@njit(cache=True, nogil=True)
def _take(codes: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bounds = np.zeros(len(rows) + 1, np.int64)
    for i, row in enumerate(rows):
        bounds[i + 1] = bounds[i] + offsets[row + 1] - offsets[row]
    taken = np.empty(bounds[-1], np.uint16)
    for i, row in enumerate(rows):
        for k in range(bounds[i + 1] - bounds[i]):
            taken[bounds[i] + k] = codes[offsets[row] + k]
    return taken, bounds


@njit(inline="always")
def _home(term: np.int64) -> np.int64:
    return term * _SPREAD >> 24


@njit(cache=True, nogil=True)
def _count(codes: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    room, size = 2 * (offsets[-1] - offsets[0]), 0
    rows, terms, counts = np.empty(room, np.uint16), np.empty(room, np.uint32), np.empty(room, np.uint8)
    longest = np.diff(offsets).max() if len(offsets) > 1 else 0
    places = np.full(8 << int(np.log2(longest + 1)), -1, np.int64)
    for text in range(len(offsets) - 1):
        first = size
        for start in range(offsets[text], offsets[text + 1]):
            term = np.int64(0)
            for position in range(start, min(start + 2, offsets[text + 1])):
                if codes[position] <= STOP:
                    break
                term = term << 16 | np.int64(codes[position])
                place = place_of(term, _home(term), places, terms, first, size)
                if place == size:
                    rows[size], terms[size], counts[size] = text, term, 1
                    size += 1
                elif counts[place] < 255:
                    counts[place] += 1
    return rows[:size].copy(), terms[:size].copy(), counts[:size].copy()


@njit(cache=True, nogil=True)
def _find(codes: np.ndarray, offsets: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = np.full(16 << int(np.log2(len(pairs) + 1)), -1, np.int32)
    for index, pair in enumerate(pairs):
        place_of(pair, _home(np.int64(pair)), places, pairs, 0, index)
    rows, indexes, size = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32), 0
    last_seen_in, mask = np.full(len(pairs), -1, np.int32), len(places) - 1
    for text in range(len(offsets) - 1):
        for position in range(offsets[text], offsets[text + 1] - 1):
            pair = np.int64(codes[position]) << 16 | np.int64(codes[position + 1])
            slot = _home(pair) & mask
            while places[slot] >= 0 and pairs[places[slot]] != pair:
                slot = (slot + 1) & mask
            index = places[slot]
            if index >= 0 and last_seen_in[index] != text:
                last_seen_in[index], rows[size], indexes[size] = text, text, index
                size += 1
    return rows[:size], indexes[:size]
