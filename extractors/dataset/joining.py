"""Lists of words as texts. Arrow joins them too, but takes several times as long over such short strings."""

import numpy as np
import pyarrow as pa
from numba import njit

from extractors.instructions import COPIED, copy_block, unsigned


@njit(cache=True, nogil=True)
def _join(
    letters: np.ndarray, bounds: np.ndarray, codes: np.ndarray | None, firsts: np.ndarray, separator: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each list starts at one of `firsts`. A word's code, or else its own number, is its place in `bounds`."""
    gap, mark, size = len(separator), separator.sum(), 0
    for word in range(firsts[-1]):
        code = word if codes is None else codes[word]
        size += bounds[unsigned(code + 1)] - bounds[unsigned(code)] + gap
    out, ends, written = np.empty(size + COPIED, np.uint8), np.zeros(len(firsts), np.int64), 0
    for row in range(len(firsts) - 1):
        for word in range(firsts[row], firsts[row + 1]):
            code = word if codes is None else codes[unsigned(word)]
            start, length = bounds[unsigned(code)], bounds[unsigned(code + 1)] - bounds[unsigned(code)]
            if length <= COPIED and start + COPIED <= len(letters):
                copy_block(out, written, letters, start)  # what it writes past the word, the next word covers
            else:
                for i in range(length):
                    out[written + i] = letters[start + i]
            out[unsigned(written + length)] = mark
            written += length + gap
        if firsts[row + 1] > firsts[row]:
            written -= gap
        ends[row + 1] = written
    return out[:written], ends


def joined(lists: pa.Array, separator: bytes = b"") -> pa.LargeStringArray:
    """The words may be dictionary-coded, and `separator` is one byte or none. What is missing counts as empty."""
    words, codes = lists.flatten(), None
    if words.null_count:
        words = words.cast(pa.string()).fill_null("")
    if pa.types.is_dictionary(words.type):
        words.validate(full=True)  # the compiled loop trusts the codes, and a file may be damaged
        words, codes = words.dictionary, words.indices.cast(pa.int32()).to_numpy()
    words = words.cast(pa.string())
    _, bounds, letters = (memoryview(buffer or b"").toreadonly() for buffer in words.buffers())
    firsts = np.append(0, lists.value_lengths().fill_null(0).to_numpy().cumsum(dtype=np.int64))
    out, ends = _join(
        np.frombuffer(letters, np.uint8),
        np.frombuffer(bounds, np.int32, len(bounds) // 4)[words.offset :],
        codes,
        firsts,
        np.frombuffer(separator, np.uint8),
    )
    return pa.LargeStringArray.from_buffers(len(lists), pa.py_buffer(ends), pa.py_buffer(out))
