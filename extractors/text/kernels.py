"""The compiled passes behind `characters`. Each takes a text as UTF-32.

Literals are kept in a trie, which is one hash table: a node is a slot, and its key is its parent and its character.
"""

import numpy as np
from numba import njit

# The rows of a trie. `_PAIRS` is no part of the hash table, but a filter: see `_pair`.
_KEYS, _LITERALS, _PAIRS = 0, 1, 2
_NONE = -1
_LAST = 0xFFFF  # stands for every character beyond it too
_LEAST_SLOTS = 4096
_CHAINS = 2048
_MIX = 0x9E3779B  # small enough that no product overflows


@njit(inline="always")
def _pair(first: int, second: int) -> tuple[int, int]:
    """The word and the bit that say whether a literal may begin with two characters. Few places in a text pass."""
    return first & (_LEAST_SLOTS - 1), 1 << (second & 63)


@njit(inline="always")
def _child(trie: np.ndarray, parent: int, character: int) -> tuple[int, int]:
    """A node's slot, or the empty one that it would take, and its key. The root's children have no parent."""
    key, last = (parent + 1) << 16 | min(character, _LAST), trie.shape[1] - 1
    slot = (key * _MIX >> 20) & last
    while trie[_KEYS, slot] != key and trie[_KEYS, slot] != _NONE:
        slot = (slot + 1) & last
    return slot, key


@njit(cache=True)
def _insert(trie: np.ndarray, data: bytes, bounds: np.ndarray) -> None:
    characters = np.frombuffer(data, np.uint32)
    for index in range(len(bounds) - 1):
        start, end, node = bounds[index], bounds[index + 1], _NONE
        for i in range(start, end):
            node, key = _child(trie, node, characters[i])
            trie[_KEYS, node] = key
        if end > start and trie[_LITERALS, node] == _NONE:
            trie[_LITERALS, node] = index
            word, bit = _pair(characters[start], characters[min(start + 1, end - 1)])
            trie[_PAIRS, word] |= bit if end - start > 1 else ~0  # anything may follow a single character


def trie_of(joined: bytes, lengths: list[int]) -> np.ndarray:
    slots = max(_LEAST_SLOTS, 1 << (2 * sum(lengths)).bit_length())  # half empty, so that a search soon ends
    trie = np.full((3, slots), _NONE, np.int64)
    trie[_PAIRS] = 0
    _insert(trie, joined, np.cumsum([0, *lengths], dtype=np.int64))
    return trie


@njit
def _candidates(trie: np.ndarray, characters: np.ndarray) -> np.ndarray:
    """The places where a literal may begin. The last character is always one, since it has no pair."""
    places, count = np.empty(len(characters), np.int32), 0
    for i in range(len(characters) - 1):
        word, bit = _pair(characters[i], characters[i + 1])
        places[count] = i  # written always and kept sometimes, since a processor could not guess a branch here
        count += trie[_PAIRS, word] & bit != 0
    if len(characters):
        places[count] = len(characters) - 1
        count += 1
    return places[:count]


@njit
def _fill(found: np.ndarray, trie: np.ndarray, longest: bool, characters: np.ndarray, starts: np.ndarray) -> int:
    """How many matches there are, or `_NONE` if `found` has no room for them."""
    count = reached = 0
    for start in starts:
        if longest and start < reached:
            continue
        node, before = _NONE, count
        for end in range(start + 1, len(characters) + 1):
            node, key = _child(trie, node, characters[end - 1])
            if trie[_KEYS, node] != key:
                break
            if trie[_LITERALS, node] == _NONE:
                continue
            if longest:
                count, reached = before, end
            if count == len(found):
                return _NONE
            place = count
            while place and found[place - 1, 2] > end:
                for column in range(3):
                    found[place, column] = found[place - 1, column]
                place -= 1
            found[place, 0], found[place, 1], found[place, 2] = trie[_LITERALS, node], start, end
            count += 1
    return count


@njit(cache=True)
def find_as_rows(trie: np.ndarray, longest: bool, data: bytes) -> np.ndarray:
    """The index, start and end of each match, in the order in which they end, and then start."""
    characters = np.frombuffer(data, np.uint32)
    starts = _candidates(trie, characters)
    found = np.empty((2 * len(starts), 3), np.int32)
    count = _fill(found, trie, longest, characters, starts)
    while count == _NONE:
        found = np.empty((2 * len(found), 3), np.int32)
        count = _fill(found, trie, longest, characters, starts)
    return found[:count].T


@njit(cache=True)
def find(trie: np.ndarray, longest: bool, data: bytes) -> list[tuple[int, int, int]]:
    rows = find_as_rows(trie, longest, data)
    return [(rows[0, place], rows[1, place], rows[2, place]) for place in range(rows.shape[1])]


@njit(cache=True)
def flags_in(flags: np.ndarray, data: bytes) -> int:
    """The bits that any character of the text has."""
    characters, held = np.frombuffer(data, np.uint32), 0
    for i in range(len(characters)):
        held |= flags[min(characters[i], _LAST)]
    return held


@njit(cache=True)
def first_places(ended: bytes, data: bytes) -> list[int]:
    """Each of the `ended` words ends in a NUL. Those not yet found wait in chains, by their first characters."""
    spelling, characters = np.frombuffer(ended, np.uint32), np.frombuffer(data, np.uint32)
    starts = [0] + [i + 1 for i in range(len(spelling)) if not spelling[i]]
    places = [_NONE] * (len(starts) - 1)
    chains, following = np.full(_CHAINS, _NONE, np.int32), np.empty(len(places), np.int32)
    for word in range(len(places)):
        chain = spelling[starts[word]] % _CHAINS
        following[word], chains[chain] = chains[chain], word
    for i in range(len(characters)):
        chain = np.uint32(characters[i] % _CHAINS)
        before, word = _NONE, chains[chain]
        while word != _NONE:
            start, same = starts[word], 0
            while (
                spelling[start + same] and i + same < len(characters) and spelling[start + same] == characters[i + same]
            ):
                same += 1
            if spelling[start + same]:
                before = word
            elif before == _NONE:
                places[word], chains[chain] = i, following[word]
            else:
                places[word], following[before] = i, following[word]
            word = following[word]
    return places
