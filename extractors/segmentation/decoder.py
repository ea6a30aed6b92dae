"""THULAC's four-tag linear model, compiled: feature sums, a Viterbi pass, then dictionary merges."""

from typing import NamedTuple

import numpy as np
from numba import njit

from extractors.instructions import add_four, either, prefetch, unsigned
from extractors.segmentation.constraints import ANY, SPACE, STOP, class_of, constrain
from extractors.segmentation.dictionaries import REACH, Dictionaries, merge
from extractors.segmentation.hashing import Table, slot_of, value_at

TAGS = 4
B, E, S, M = range(TAGS)  # begin, end, single, middle
BOUNDARY = ord("＃")
LONGEST_PIECE = 50_000  # THULAC decodes a longer line in pieces, which changes words at the cuts
# Added to the score of a tag that is not allowed. No piece's weights add up to half of it, nor do its own overflow.
FORBIDDEN = -(1 << 44)
PENALTIES = np.array([[0 if (tags or ANY) >> tag & 1 else FORBIDDEN for tag in range(TAGS)] for tags in range(ANY + 1)])
# The weights of a character, and of a pair, lie side by side: four tags for each of THULAC's templates.
OWN, LEFT, RIGHT = 0, 4, 8
PAIR_TEMPLATES = (8, 0, 4, 12)  # for the pair that starts two characters before, one before, here, and one after
SINGLE_WIDTH, PAIR_WIDTH = 3 * TAGS, 4 * TAGS


class Model(NamedTuple):
    transitions: np.ndarray
    character_rows: np.ndarray
    character_weights: np.ndarray
    pair_rows: Table
    pair_weights: np.ndarray
    first_wide_row: int


@njit(nogil=True, cache=True)
def _find_rows(text: np.ndarray, model: Model, padded: np.ndarray, singles: np.ndarray, pairs: np.ndarray) -> None:
    """Where the weights start of each character of the text with two boundaries a side, and of it with the next."""
    size, last = len(text), np.uint32(len(model.character_rows) - 1)
    padded[0] = padded[1] = padded[size + 2] = padded[size + 3] = BOUNDARY
    for i in range(size):
        padded[i + 2] = text[i] + 0xFEE0 if 32 < text[i] < 128 else text[i]  # the model knows full-width forms
    # Most of the time goes in cache misses, so each loop asks for what the next will read.
    for i in range(size + 3):
        pairs[i] = slot_of(model.pair_rows, padded[i], padded[i + 1])
        prefetch(model.pair_rows.slots, pairs[i])
    for i in range(size + 3):
        singles[i] = model.character_rows[min(padded[i], last)] * SINGLE_WIDTH
        pairs[i] = max(value_at(model.pair_rows, pairs[i], padded[i], padded[i + 1]), 0) * PAIR_WIDTH
        prefetch(model.pair_weights, pairs[i])


@njit(nogil=True, cache=True)
def _score(size: int, model: Model, singles: np.ndarray, pairs: np.ndarray, scores: np.ndarray) -> None:
    """Sum seven features a position."""
    of_single, of_pair = model.character_weights, model.pair_weights
    for i in range(size * TAGS):
        scores[i] = 0
    for i in range(size):
        add_four(scores, TAGS * i, of_single, singles[i + 1] + LEFT)
        add_four(scores, TAGS * i, of_single, singles[i + 2] + OWN)
        add_four(scores, TAGS * i, of_single, singles[i + 3] + RIGHT)
        for shift in range(4):
            add_four(scores, TAGS * i, of_pair, pairs[i + shift] + PAIR_TEMPLATES[shift])
    for i in range(size + 3):
        if pairs[i] >= model.first_wide_row * PAIR_WIDTH:  # the next row has the rest of its weights
            for shift in range(4):
                if 0 <= i - shift < size:
                    add_four(scores, TAGS * (i - shift), of_pair, pairs[i] + PAIR_WIDTH + PAIR_TEMPLATES[shift])


@njit(inline="always")
def _better(first: int, second: int) -> tuple[int, int]:
    """The better of two ways into a tag, and whether it was the second."""
    return max(first, second), np.int64(second > first)


@njit(nogil=True, cache=True)
def _viterbi(scores: np.ndarray, allowed: np.ndarray, step: np.ndarray, choices: np.ndarray, opens: np.ndarray) -> None:
    """Mark each character that opens a word, and the place after the last."""
    size = len(allowed)
    eb, sb, es, ss = step[E, B], step[S, B], step[E, S], step[S, S]
    be, me, bm, mm = step[B, E], step[M, E], step[B, M], step[M, M]
    b, s = scores[B] + PENALTIES[allowed[0], B], scores[S] + PENALTIES[allowed[0], S]
    e = m = FORBIDDEN
    for i in range(1, size):
        (to_b, from_b), (to_s, from_s) = _better(e + eb, s + sb), _better(e + es, s + ss)
        (to_e, from_e), (to_m, from_m) = _better(b + be, m + me), _better(b + bm, m + mm)
        tags = allowed[i]
        b, e = to_b + scores[TAGS * i + B] + PENALTIES[tags, B], to_e + scores[TAGS * i + E] + PENALTIES[tags, E]
        s, m = to_s + scores[TAGS * i + S] + PENALTIES[tags, S], to_m + scores[TAGS * i + M] + PENALTIES[tags, M]
        # Two bits a tag name the tag before it.
        choices[i] = (E + from_b) << 2 * B | (M * from_e) << 2 * E | (E + from_s) << 2 * S | (M * from_m) << 2 * M

    # THULAC lets an unreachable final tag compete on its own score; if it wins, all before it stand alone.
    end_score = e if e > FORBIDDEN // 2 else scores[TAGS * (size - 1) + E]
    single_score = s if s > FORBIDDEN // 2 else scores[TAGS * (size - 1) + S]
    can_end, can_stand = allowed[size - 1] & 1 << E, allowed[size - 1] & 1 << S
    tag = S if can_stand and (not can_end or single_score > end_score) else E
    reachable = (s if tag == S else e) > FORBIDDEN // 2
    for i in range(size - 1, 0, -1):
        opens[unsigned(i)] = tag in (B, S)
        tag = (choices[unsigned(i)] >> 2 * tag) & 3 if reachable else B
    opens[0] = opens[size] = True


@njit(nogil=True, cache=True)
def _read_line(data: np.ndarray, position: int, end: int, line: np.ndarray) -> tuple[int, int]:
    """Decode UTF-8 up to the next newline. Return the number of characters and where to go on."""
    size = 0
    while position < end:
        character, width = np.int64(data[unsigned(position)]), 1
        if character >> 4 == 0xE:
            second, third = data[unsigned(position + 1)] & 63, data[unsigned(position + 2)] & 63
            character, width = (character & 15) << 12 | second << 6 | third, 3
        elif character == 10:
            break
        elif character >= 0x80:
            width = 2 if character < 0xE0 else 4
            character &= 0x7F >> width
            for k in range(1, width):
                character = character << 6 | data[position + k] & 63
        line[unsigned(size)] = character
        size, position = size + 1, position + width
    return size, position + 1


@njit(forceinline=True)
def _write_character(character: int, out: np.ndarray, position: int) -> int:
    if 0x800 <= character < 0x10000:
        out[unsigned(position)] = 0xE0 | character >> 12
        out[unsigned(position + 1)] = 0x80 | character >> 6 & 63
        out[unsigned(position + 2)] = 0x80 | character & 63
        return position + 3
    if character < 0x80:
        out[unsigned(position)] = character
        return position + 1
    width = 2 if character < 0x800 else 4
    out[position] = (0xF00 >> width) & 0xFF | character >> 6 * (width - 1)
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
def _write_words(
    text: np.ndarray, opens: np.ndarray, gap: int, out: np.ndarray, word_offsets: np.ndarray, words: int
) -> int:
    """Add to the `words` that are written, and return how many there now are. A space is no word."""
    written = word_offsets[words]
    for i in range(len(text)):
        closes = opens[i + 1]
        if class_of(text[i]) & SPACE and opens[i] and closes:
            continue
        # Written after every character and kept after a word's last, since no processor can guess which that is.
        written = _write_character(text[i], out, written)
        out[unsigned(written)] = 32
        written += either(closes != 0, gap, 0)
        word_offsets[unsigned(words + 1)] = written
        words += closes
    return words


@njit(nogil=True, cache=True)
def cut(
    data: np.ndarray, offsets: np.ndarray, model: Model, dictionaries: Dictionaries, gap: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Segment UTF-8 texts into Arrow's three buffers: word bytes, word offsets, and each text's first word.

    With a `gap` of 1, each word ends in a space.
    """
    texts, total, longest = len(offsets) - 1, offsets[-1] - offsets[0], 0
    for text in range(texts):
        longest = max(longest, offsets[text + 1] - offsets[text])
    room = min(longest, LONGEST_PIECE) + REACH
    line, kept, padded = np.empty(longest, np.uint32), np.empty(room, np.uint32), np.empty(room, np.uint32)
    singles, pairs, starts = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.uint32)
    allowed, choices, opens = np.empty(room, np.uint8), np.empty(room, np.uint8), np.empty(room, np.uint8)
    scores, out = np.empty(room * TAGS, np.int32), np.empty(total * (1 + gap) + 1, np.uint8)
    word_offsets, text_offsets = np.empty(total + 1, np.int32), np.empty(texts + 1, np.int32)
    words = word_offsets[0] = text_offsets[0] = 0
    for text in range(texts):
        position = offsets[text]
        while position < offsets[text + 1]:
            length, position = _read_line(data, position, offsets[text + 1], line)
            start = 0
            while start < length:
                end = _piece_end(line, start, length)
                size = constrain(line[start:end], kept, allowed)
                start = end
                _find_rows(kept[:size], model, padded, singles, pairs)
                _score(size, model, singles, pairs, scores)
                _viterbi(scores, allowed[:size], model.transitions, choices, opens)
                merge(kept, size, opens, dictionaries, starts)
                words = _write_words(kept[:size], opens, gap, out, word_offsets, words)
        text_offsets[text + 1] = words
    return out[: word_offsets[words]], word_offsets[: words + 1], text_offsets
