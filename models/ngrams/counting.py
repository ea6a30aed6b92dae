"""Character n-gram counts, hashed, straight from Arrow's buffers."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit

from models.tallies import place_of
from schemas.buffers import string_buffers

BUCKET_BITS = 24
LONGEST = 3
_MIX = 0x2545F4914F6CDD1D


class Rows(NamedTuple):
    """A sparse matrix by rows."""

    offsets: np.ndarray
    columns: np.ndarray
    values: np.ndarray


@njit(nogil=True, cache=True)
def _count(data: np.ndarray, bounds: np.ndarray, reach: int, longest: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    texts = len(bounds) - 1
    room = longest * np.minimum(np.diff(bounds), reach).sum()
    offsets, buckets, counts = np.zeros(texts + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32)
    size = 1 << int(np.ceil(np.log2(2 * LONGEST * reach)))
    places = np.full(size, -1, np.int64)
    total = 0
    for text in range(texts):
        position, seen, previous, before = bounds[text], 0, 0, 0
        while position < bounds[text + 1] and seen < reach:
            character = np.int64(data[position])
            position += 1
            while position < bounds[text + 1] and data[position] & 0xC0 == 0x80:
                character, position = character << 8 | data[position], position + 1
            if 48 <= character <= 57:
                # A year stands for itself, since practice changes; any other number only for its size.
                value, digits = character - 48, 1
                while position < bounds[text + 1] and 48 <= data[position] <= 57:
                    value, digits, position = min(10 * value + data[position] - 48, 9999), digits + 1, position + 1
                character = -value if 1950 <= value < 2100 else -min(digits, 9)
            seen += 1
            gram = 1
            for member in (character, previous, before if longest > 2 else 0):
                if member == 0:
                    break
                gram = (gram + member) * _MIX
                gram ^= gram >> 32
                bucket = (gram * _MIX >> 32) & ((1 << BUCKET_BITS) - 1)
                place = place_of(bucket, bucket, places, buckets, offsets[text], total)
                if place < total:
                    counts[place] += 1
                else:
                    buckets[total], counts[total] = bucket, 1
                    total += 1
            previous, before = character, previous
        offsets[text + 1] = total
    return offsets, buckets[:total], counts[:total]


def count_ngrams(texts: pa.Array | pa.ChunkedArray, reach: int, longest: int = LONGEST) -> Rows:
    """The n-grams of each text's first `reach` characters, up to a `longest` of 2 or 3."""
    return Rows(*_count(*string_buffers(texts), reach, longest))
