"""THULAC's four-tag linear model, compiled: feature sums, a Viterbi pass, then dictionary merges."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from extractors.segmentation.constraints import ANY, SPACE, STOP, class_of, constrain
from extractors.segmentation.hashing import EMPTY, expect, look_up
from extractors.segmentation.prefetching import prefetch

TAGS = 4
B, E, S, M = range(TAGS)  # begin, end, single, middle
BOUNDARY = ord("＃")
LONGEST_PIECE = 50_000  # THULAC decodes a longer line in pieces, which changes words at the cuts
OPENINGS = 1 << 22
PAIR_WIDTH = 4 * TAGS
AHEAD = 16  # characters between asking for a slot and reading it, since most of the time goes in cache misses
UNREACHABLE = -(1 << 60)


class Model(NamedTuple):
    transitions: np.ndarray
    character_rows: np.ndarray
    character_weights: np.ndarray
    pair_rows: np.ndarray
    pair_weights: np.ndarray
    first_wide_row: np.ndarray


class Dictionary(NamedTuple):
    trie: np.ndarray
    openings: np.ndarray
    """A bit for each `opening`: whether an entry may start so. It spares most words the trie."""


@njit(inline="always", cache=True)
def opening(first: Any, second: Any, third: Any) -> Any:
    """A hash of three characters, or of two and a zero."""
    return (first * 1_664_525 + second * 22_697 + third) & (OPENINGS - 1)


@njit(nogil=True, cache=True)
def _score(text: np.ndarray, model: Model, padded: np.ndarray, rows: np.ndarray, scores: np.ndarray) -> None:
    """Sum seven features a position. Row i + 3 of `scores` belongs to character i."""
    size, pair_rows, character_rows, first_wide = (
        len(text),
        model.pair_rows,
        model.character_rows,
        model.first_wide_row[0],
    )
    padded[:2] = padded[size + 2 : size + 4] = BOUNDARY
    for i in range(size):
        padded[i + 2] = text[i] + 0xFEE0 if 32 < text[i] < 128 else text[i]  # the model knows full-width forms
    singles, pairs, last = model.character_weights, model.pair_weights, len(character_rows) - 1
    for i in range(-AHEAD, size + 3):
        if i + AHEAD < size + 3:
            expect(pair_rows, np.int64(padded[i + AHEAD]), np.int64(padded[i + AHEAD + 1]))
        if i >= 0:
            rows[i] = max(look_up(pair_rows, np.int64(padded[i]), np.int64(padded[i + 1])), 0)
            prefetch(pairs, rows[i] * PAIR_WIDTH)
    scores[: size + 6] = 0
    for i in range(size + 3):
        single = character_rows[min(padded[i + 1], last)]
        for tag in range(TAGS):
            scores[i + 1, tag] += singles[single, 8 + tag]
            scores[i + 2, tag] += singles[single, tag]
            scores[i + 3, tag] += singles[single, 4 + tag]
        for pair in range(rows[i], rows[i] + 1 + (rows[i] >= first_wide)):
            for tag in range(TAGS):
                scores[i, tag] += pairs[pair, 12 + tag]
                scores[i + 1, tag] += pairs[pair, 4 + tag]
                scores[i + 2, tag] += pairs[pair, tag]
                scores[i + 3, tag] += pairs[pair, 8 + tag]


@njit(inline="always")
def _extend(first: int, second: int, score: int, permitted: int) -> tuple[int, int]:
    """The better of two ways into a tag, and whether it was the second."""
    best = max(first, second)
    return (best + score if permitted and best > UNREACHABLE // 2 else UNREACHABLE), np.int64(second > first)


@njit(nogil=True, cache=True)
def _viterbi(scores: np.ndarray, allowed: np.ndarray, step: np.ndarray, choices: np.ndarray, starts: np.ndarray) -> int:
    """Write where each word starts, and where the last ends, and return the number of words."""
    size = len(allowed)
    b = np.int64(scores[0, B]) if allowed[0] & 1 << B else UNREACHABLE
    s = np.int64(scores[0, S]) if allowed[0] & 1 << S else UNREACHABLE
    e = m = UNREACHABLE
    for i in range(1, size):
        tags = allowed[i] or ANY
        next_b, from_b = _extend(e + step[E, B], s + step[S, B], scores[i, B], tags & 1 << B)
        next_s, from_s = _extend(e + step[E, S], s + step[S, S], scores[i, S], tags & 1 << S)
        e, from_e = _extend(b + step[B, E], m + step[M, E], scores[i, E], tags & 1 << E)
        m, from_m = _extend(b + step[B, M], m + step[M, M], scores[i, M], tags & 1 << M)
        b, s = next_b, next_s
        # Two bits a tag name the tag before it.
        choices[i] = (E + from_b) << 2 * B | (M * from_e) << 2 * E | (E + from_s) << 2 * S | (M * from_m) << 2 * M

    # THULAC lets an unreachable final tag compete on its own score; if it wins, all before it stand alone.
    end_score = e if e != UNREACHABLE else scores[size - 1, E]
    single_score = s if s != UNREACHABLE else scores[size - 1, S]
    can_end, can_stand = allowed[size - 1] & 1 << E, allowed[size - 1] & 1 << S
    tag = S if can_stand and (not can_end or single_score > end_score) else E
    reachable = (s if tag == S else e) != UNREACHABLE
    first = size
    for i in range(size - 1, 0, -1):
        starts[first - 1] = i
        first -= tag in (B, S)
        tag = (choices[i] >> 2 * tag) & 3 if reachable else B
    count = size - first + 1
    starts[0] = 0
    for i in range(1, count):
        starts[i] = starts[first + i - 1]
    starts[count] = size
    return count


@njit(nogil=True, cache=True)
def _merge(text: np.ndarray, starts: np.ndarray, count: int, dictionary: Dictionary, may_open: np.ndarray) -> int:
    """Join the longest run of whole words that spells a dictionary entry, left to right."""
    trie, openings = dictionary
    for word in range(count):
        # An entry worth finding goes on past this word.
        position = starts[word]
        bit = opening(text[position], text[position + 1], text[position + 2] * (starts[word + 1] > position + 1))
        may_open[word] = openings[bit >> 3] >> (bit & 7) & 1
    merged = word = 0
    while word < count:
        node, position, last = 0, starts[word], word
        reach = word if may_open[word] else count
        while reach < count:
            node = look_up(trie, node, np.int64(text[position]))
            if node == EMPTY:
                break
            position += 1
            if position == starts[reach + 1]:
                if node == 0:
                    break
                if reach > word and look_up(trie, node, 0) != EMPTY:
                    last = reach
                reach += 1
        starts[merged] = starts[word]
        merged, word = merged + 1, last + 1
    starts[merged] = starts[count]
    return merged


@njit(inline="always")
def _read_line(data: np.ndarray, position: int, end: int, line: np.ndarray) -> tuple[int, int]:
    """Decode UTF-8 up to the next newline. Return the number of characters and where to go on."""
    size = 0
    while position < end and data[position] != 10:
        lead = np.int64(data[position])
        if 0xE0 <= lead < 0xF0:
            character, width = (lead & 15) << 12 | (data[position + 1] & 63) << 6 | data[position + 2] & 63, 3
        else:
            width = 1 if lead < 0x80 else 2 if lead < 0xE0 else 4
            character = lead & (0x7F if width == 1 else 0x7F >> width)
            for k in range(1, width):
                character = character << 6 | data[position + k] & 63
        line[size] = character
        size, position = size + 1, position + width
    return size, position + 1


@njit(inline="always")
def _write_character(character: int, out: np.ndarray, position: int) -> int:
    if 0x800 <= character < 0x10000:
        out[position], out[position + 1] = 0xE0 | character >> 12, 0x80 | character >> 6 & 63
        out[position + 2] = 0x80 | character & 63
        return position + 3
    width = 1 if character < 0x80 else 2 if character < 0x800 else 4
    out[position] = character if width == 1 else (0xF00 >> width) & 0xFF | character >> 6 * (width - 1)
    for k in range(1, width):
        out[position + k] = 0x80 | character >> 6 * (width - 1 - k) & 63
    return position + width


@njit(inline="always")
def _piece_end(line: np.ndarray, start: int, size: int) -> int:
    if size - start < LONGEST_PIECE:
        return size
    for end in range(start + LONGEST_PIECE - 1, start, -1):
        if class_of(line[end - 1]) & STOP:
            return end
    return start + LONGEST_PIECE - 1


@njit(nogil=True, cache=True)
def cut(
    data: np.ndarray, offsets: np.ndarray, model: Model, dictionaries: tuple[Dictionary, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Segment UTF-8 texts into Arrow's three buffers: word bytes, word offsets, and each text's first word."""
    texts, total = len(offsets) - 1, offsets[-1] - offsets[0]
    longest = np.diff(offsets).max() if texts else 0
    room = min(longest, LONGEST_PIECE) + 6
    line = np.empty(longest, np.int32)
    kept, padded, rows = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    allowed, choices, starts = np.empty(room, np.uint8), np.empty(room, np.uint8), np.empty(room, np.int32)
    scores = np.empty((room, TAGS), np.int32)
    out, word_offsets, text_offsets = (
        np.empty(total, np.uint8),
        np.empty(total + 1, np.int32),
        np.empty(texts + 1, np.int32),
    )
    written = words = word_offsets[0] = text_offsets[0] = 0
    for text in range(texts):
        position = offsets[text]
        while position < offsets[text + 1]:
            length, position = _read_line(data, position, offsets[text + 1], line)
            start = 0
            while start < length:
                end = _piece_end(line, start, length)
                size = constrain(line[start:end], kept, allowed)
                start = end
                _score(kept[:size], model, padded, rows, scores)
                count = _viterbi(scores[3:], allowed[:size], model.transitions, choices, starts)
                for dictionary in dictionaries:
                    count = _merge(kept, starts, count, dictionary, choices)
                for word in range(count):
                    if starts[word + 1] - starts[word] > 1 or not class_of(kept[starts[word]]) & SPACE:
                        for i in range(starts[word], starts[word + 1]):
                            written = _write_character(kept[i], out, written)
                        words += 1
                        word_offsets[words] = written
        text_offsets[text + 1] = words
    return out[:written], word_offsets[: words + 1], text_offsets


@njit(nogil=True, cache=True)
def join(word_bytes: np.ndarray, word_offsets: np.ndarray, text_offsets: np.ndarray) -> np.ndarray:
    """One line a text, with a space between words."""
    out = np.empty(len(word_bytes) + len(word_offsets) + len(text_offsets), np.uint8)
    size = 0
    for text in range(len(text_offsets) - 1):
        for word in range(text_offsets[text], text_offsets[text + 1]):
            for i in range(word_offsets[word], word_offsets[word + 1]):
                out[size] = word_bytes[i]
                size += 1
            out[size] = 32
            size += 1
        size -= text_offsets[text + 1] > text_offsets[text]
        out[size] = 10
        size += 1
    return out[:size]
