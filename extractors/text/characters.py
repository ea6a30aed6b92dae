"""Look a text over in one quick pass, so that a pattern runs only where it could match."""

from codecs import utf_16_le_encode
from collections.abc import Callable, Iterable
from functools import cached_property, partial

import numpy as np


def utf16(text: str) -> bytes:
    """Two bytes a character, so that offsets carry over. The rare character that needs four stands as one unknown."""
    data, _ = utf_16_le_encode(text)  # `str.encode` would look the codec up each time
    if len(data) == 2 * len(text):
        return data
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).clip(max=0xFFFF).astype(np.uint16).tobytes()


def place_of(word: str, text: str) -> int:
    """As `text.find(word)`, but quicker for a rare word: one character is looked for many times faster than two."""
    first = text.find(word[:1])
    if first < 0:
        return first
    second = text.find(word[1:2], first + 1)
    return second if second < 0 else text.find(word, second - 1)


class Classifier:
    """Spells a text as one byte a character, which `bytes.find` then searches at memory speed."""

    def __init__(self, **classes: str) -> None:
        """Each keyword is a one-letter class, and its value the characters in it. All others are dots."""
        self._table = np.full(1 << 16, ord("."), np.uint8)
        for name, characters in classes.items():
            self._table[[ord(character) for character in characters]] = ord(name)

    def __call__(self, text: str) -> bytes:
        return self._table.take(np.frombuffer(utf16(text), np.uint16)).tobytes()


class Literals:
    """Finds many fixed strings at once. Most places in a text begin none, and cost one look-up."""

    def __init__(self, literals: Iterable[str], longest: bool = False) -> None:
        """All matches, or with `longest` the leftmost longest that do not overlap."""
        self._literals, self._longest = list(literals), longest

    @cached_property
    def _search(self) -> Callable[[bytes], list[tuple[int, int, int]]]:
        """Made at first use, so that a command that reads no text does not wait for Numba."""
        from extractors.text import kernels

        trie = kernels.trie_of(utf16("".join(self._literals)), list(map(len, self._literals)))
        return partial(kernels.find, trie, self._longest)

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """The index, start and end of each match, in the order in which they end."""
        return self._search(utf16(text))
