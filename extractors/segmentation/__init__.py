"""Word segmentation: the same words as `thulac(seg_only=True)`, from a compiled decoder over its model files."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from extractors.segmentation import decoder, tables

if TYPE_CHECKING:
    import pyarrow as pa


class Segmenter:
    def __init__(self, user_words: Sequence[str] = ()) -> None:
        self._model, self._dictionaries = tables.load(user_words)

    def _cut(self, data: np.ndarray, offsets: np.ndarray, gap: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return decoder.cut(data, offsets.astype(np.int64), self._model, self._dictionaries, gap)

    def cut_array(self, texts: "pa.Array | pa.ChunkedArray") -> "pa.ListArray":
        """The words of each string in an Arrow array, without a Python object for any of them."""
        import pyarrow as pa

        from schemas.buffers import string_buffers

        word_bytes, word_offsets, text_offsets = self._cut(*string_buffers(texts))
        words = pa.StringArray.from_buffers(len(word_offsets) - 1, pa.py_buffer(word_offsets), pa.py_buffer(word_bytes))
        return pa.ListArray.from_arrays(pa.array(text_offsets), words)

    def cut_lines(self, lines: bytes) -> bytes:
        """UTF-8 lines, each ending in a newline, as the same lines with a space between words."""
        data = np.frombuffer(lines, np.uint8)
        spaced, word_offsets, first_words = self._cut(data, np.append(0, np.flatnonzero(data == 10) + 1), gap=1)
        ends, has_words = word_offsets[first_words[1:]], np.diff(first_words) > 0
        spaced[ends[has_words] - 1] = 10
        return np.insert(spaced, ends[~has_words], 10).tobytes()

    def cut(self, text: str) -> list[str]:
        data = np.frombuffer(text.encode(), np.uint8)
        word_bytes, offsets, _ = self._cut(data, np.array([0, len(data)]))
        joined, bounds = word_bytes.tobytes(), offsets.tolist()
        return [joined[bounds[i] : bounds[i + 1]].decode() for i in range(len(bounds) - 1)]
