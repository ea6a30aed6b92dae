"""BM25 over postings. Statistics are summed over volumes at query time, so any division ranks alike."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit

from models.tallies import place_of
from schemas.buffers import string_buffers

MOST_TERMS = 256  # of a long query, the most telling
_ENTRY = np.dtype([("count", "<u2"), ("row", "<u2"), ("term", "<u4")])  # as one number, it sorts by term and row


class Scoring(NamedTuple):
    k1: float = 1.2
    b: float = 0.75
    common: float = 0.5
    """A term in more of the cases than this says nothing, and costs most."""
    highest_rarity: float = np.inf


class Counts(NamedTuple):
    """Each text's distinct words, as hashes."""

    rows: np.ndarray
    terms: np.ndarray
    counts: np.ndarray


class Postings(NamedTuple):
    terms: np.ndarray
    offsets: np.ndarray
    rows: np.ndarray
    counts: np.ndarray
    lengths: np.ndarray


@njit(cache=True, nogil=True)
def _count(
    data: np.ndarray, word_offsets: np.ndarray, text_offsets: np.ndarray, first_row: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    room = text_offsets[-1] - text_offsets[0]
    rows, terms, counts, size = np.empty(room, np.uint16), np.empty(room, np.uint32), np.empty(room, np.uint8), 0
    slots = 4 << int(np.log2(np.diff(text_offsets).max() + 1))
    places = np.full(slots, -1, np.int64)
    for text in range(len(text_offsets) - 1):
        first = size
        for word in range(text_offsets[text], text_offsets[text + 1]):
            lead = data[word_offsets[word]]
            # Numbers and punctuation: in UTF-8, ASCII below the letters, and the blocks led by E2, E3 and EF.
            if (
                lead < 65
                or lead in (0xE2, 0xEF)
                or (lead in (0xE3, 0xC3) and data[word_offsets[word] + 1] in (0x80, 0x97))
            ):
                continue
            term = 0x811C9DC5
            for byte in data[word_offsets[word] : word_offsets[word + 1]]:
                term = ((term ^ (byte + 32 if 65 <= byte <= 90 else byte)) * 0x01000193) & 0xFFFFFFFF
            place = place_of(term, term ^ term >> 16, places, terms, first, size)
            if place == size:
                rows[size], terms[size], counts[size] = first_row + text, term, 1
                size += 1
            elif counts[place] < 255:
                counts[place] += 1
    return rows[:size].copy(), terms[:size].copy(), counts[:size].copy()


def count_terms(words: pa.ListArray, first_row: int = 0) -> Counts:
    return Counts(*_count(*string_buffers(words.values), np.array(words.offsets), first_row))


@njit(cache=True, nogil=True)
def _lengths(rows: np.ndarray, counts: np.ndarray, cases: int) -> np.ndarray:
    """NumPy's `bincount` would first widen both to eight bytes an entry."""
    lengths = np.zeros(cases, np.int64)
    for k in range(len(rows)):
        lengths[rows[k]] += counts[k]
    return lengths.astype(np.float32)


def invert(pieces: Iterable[Counts], cases: int) -> Postings:
    """A volume has ten million entries, so they are gathered once and sorted in place."""
    gathered = bytearray()  # which grows without a copy
    for piece in pieces:
        entries = np.empty(len(piece.terms), _ENTRY)
        entries["term"], entries["row"], entries["count"] = piece.terms, piece.rows, piece.counts
        gathered += entries.data
    entries = np.frombuffer(gathered, _ENTRY)
    entries.view("<u8").sort()
    terms, rows, counts = entries["term"], entries["row"].copy(), entries["count"].astype(np.uint8)
    is_first = np.ones(len(terms), bool)
    np.not_equal(terms[1:], terms[:-1], is_first[1:])
    starts = np.flatnonzero(is_first)
    return Postings(terms[starts], np.append(starts, len(terms)), rows, counts, _lengths(rows, counts, cases))


def without(postings: Postings, kept: np.ndarray, new_rows: np.ndarray) -> Postings:
    """The postings of the `kept` cases alone, numbered afresh."""
    stays, terms = kept[postings.rows], np.repeat(postings.terms, np.diff(postings.offsets))
    return invert([Counts(new_rows[postings.rows[stays]], terms[stays], postings.counts[stays])], int(kept.sum()))


@njit(cache=True, nogil=True)
def _locate(postings: Postings, terms: np.ndarray, bounds: np.ndarray) -> None:
    for i in range(len(terms)):
        place = np.searchsorted(postings.terms, terms[i])
        if place < len(postings.terms) and postings.terms[place] == terms[i]:
            bounds[i] = postings.offsets[place : place + 2]


@njit(cache=True, nogil=True)
def holders(postings: Postings, terms: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each of these cases, which of these terms it has."""
    bounds = np.zeros((len(terms), 2), np.int64)
    _locate(postings, terms, bounds)
    places = np.full(len(postings.lengths), len(rows), np.int32)  # all other cases share a spare row
    places[rows] = np.arange(len(rows))
    held = np.zeros((len(terms), len(rows) + 1), np.bool_)
    for i in range(len(terms)):
        for row in postings.rows[bounds[i, 0] : bounds[i, 1]]:
            held[i, places[row]] = True
    return held[:, :-1].T


@njit(cache=True, nogil=True, error_model="numpy")
def _accumulate(
    postings: Postings,
    bounds: np.ndarray,
    weights: np.ndarray,
    scoring: Scoring,
    mean_length: float,
    scores: np.ndarray,
) -> None:
    norms = (scoring.k1 * (1 - scoring.b + scoring.b * postings.lengths / mean_length)).astype(np.float32)
    for i in range(len(weights)):
        rows, counts, weight = (
            postings.rows[bounds[i, 0] : bounds[i, 1]],
            postings.counts[bounds[i, 0] : bounds[i, 1]],
            weights[i],
        )
        for k in range(len(rows)):
            count = np.float32(counts[k])
            scores[rows[k]] += weight * count / (count + norms[rows[k]])


def bm25(
    volumes: Sequence[Postings], query: Counts, scoring: Scoring = Scoring(), boosts: np.ndarray | float = 1,  # noqa: B008
) -> np.ndarray:  # fmt: skip
    """A score for every case. A query's word counts by the root of its repeats, since those are mostly names."""
    sizes = [len(postings.lengths) for postings in volumes]
    cases, length = sum(sizes), sum(postings.lengths.sum(dtype=np.float64) for postings in volumes)
    bounds = np.zeros((len(volumes), len(query.terms), 2), np.int64)
    for own, postings in zip(bounds, volumes, strict=True):
        _locate(postings, query.terms, own)
    frequency = np.diff(bounds).sum((0, 2))
    rarity = np.minimum(np.log1p((cases - frequency + 0.5) / (frequency + 0.5)), scoring.highest_rarity)
    weights = (rarity * boosts * np.sqrt(query.counts, dtype=float)).astype(np.float32)
    telling = np.flatnonzero((frequency > 0) & (frequency <= max(scoring.common * cases, 100)))
    telling = telling if len(telling) else np.flatnonzero(frequency)
    telling = telling[np.argsort(-weights[telling], kind="stable")[:MOST_TERMS]]
    scores = np.zeros(cases, np.float32)
    for own, postings, out in zip(bounds, volumes, np.split(scores, np.cumsum(sizes)[:-1]), strict=True):
        _accumulate(postings, own[telling], weights[telling], scoring, max(length, 1) / cases, out)
    return scores
