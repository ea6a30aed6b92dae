"""Join the words that together spell a place name, an idiom or one of the user's own words."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from extractors.instructions import either, unsigned
from extractors.segmentation.hashing import EMPTY, Table, look_up

REACH = 4  # characters of an entry's opening
FILTER_BITS = 16  # of the number of a 64-bit word in the filter


class Edges(NamedTuple):
    """A trie whose root is node 0, and in which character 0 ends an entry."""

    parents: np.ndarray
    characters: np.ndarray
    children: np.ndarray


class Dictionaries(NamedTuple):
    tries: tuple[Table, ...]
    openings: np.ndarray
    """A Bloom filter of the first two, three and four characters of every entry. It spares most words the tries."""


@njit(inline="always")
def _mark(first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """An opening's word in the filter, and its three bits there. A short opening is filled with zeros."""
    packed = first << 48 ^ second << 32 ^ third << 16 ^ fourth
    mixed = (packed ^ packed >> 29) * 0x2545F4914F6CDD1D
    bits = 1 << (mixed >> 30 & 63) | 1 << (mixed >> 36 & 63) | 1 << (mixed >> 42 & 63)
    return mixed >> 64 - FILTER_BITS & (1 << FILTER_BITS) - 1, bits


def openings_of(edges: Edges) -> np.ndarray:
    openings = np.zeros(1 << FILTER_BITS, np.int64)
    spelling = np.zeros((max(edges.parents.max(), edges.children.max()) + 1, REACH), np.int64)
    nodes = np.zeros(1, np.int64)
    for depth in range(REACH):
        onward = np.isin(edges.parents, nodes) & (edges.children != 0)
        nodes = edges.children[onward]
        spelling[nodes] = spelling[edges.parents[onward]]
        spelling[nodes, depth] = edges.characters[onward]
        if depth:
            np.bitwise_or.at(openings, *_mark.py_func(*spelling[nodes].T))
    return openings


@njit(nogil=True, cache=True)
def _find_openers(text: np.ndarray, size: int, opens: np.ndarray, openings: np.ndarray, starts: np.ndarray) -> int:
    """Write where those words start that may, with the next word, open an entry. Return how many there are."""
    words = 0
    for i in range(size + 1):
        starts[unsigned(words)] = i
        words += opens[i]
    count = 0
    for word in range(words - 2):
        start, length = starts[word], starts[word + 2] - starts[word]
        third, fourth = either(length > 2, text[start + 2], 0), either(length > 3, text[start + 3], 0)
        place, bits = _mark(np.int64(text[start]), np.int64(text[start + 1]), third, fourth)
        starts[unsigned(count)] = start
        count += openings[place] & bits == bits
    return count


@njit(nogil=True, cache=True)
def merge(text: np.ndarray, size: int, opens: np.ndarray, dictionaries: Dictionaries, starts: np.ndarray) -> None:
    """For each dictionary, join the longest run of whole words that spells an entry, left to right.

    `opens` marks the first character of each word. `text` has room for REACH characters past its `size`.
    """
    count = _find_openers(text, size, opens, dictionaries.openings, starts)
    for trie in dictionaries.tries:
        for opener in range(count):
            start = end = np.int64(starts[opener])
            if not opens[start]:
                continue
            node = 0
            for position in range(start, size):
                node = look_up(trie, node, text[position])
                if node == EMPTY or (node == 0 and opens[position + 1]):
                    break
                if opens[position + 1] and look_up(trie, node, 0) != EMPTY:
                    end = position + 1
            for position in range(start + 1, end):
                opens[position] = False
