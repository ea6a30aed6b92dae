"""Look a text over in one quick pass, so that a pattern runs only where it could match."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np


@cache
def _kernels() -> Any:
    """Imported at first use, so that a command that reads no text does not wait for Numba."""
    from extractors.text import kernels

    return kernels


def utf32(text: str) -> bytes:
    """Four bytes a character. NumPy widens a text three times as fast as a codec encodes it."""
    return np.array(text).tobytes() if text else b""


def first_places(words: Sequence[str], text: str) -> list[int]:
    """As `text.find` for each word, in one pass. No word is empty or holds a NUL."""
    return _kernels().first_places(utf32("\0".join(words) + "\0"), utf32(text)) if words else []


class Classifier:
    """Spells a text as one byte a character, which `bytes.find` then searches at memory speed."""

    def __init__(self, **classes: str) -> None:
        """Each keyword is a one-letter class, and its value the characters in it. All others are dots."""
        self._table = np.full(1 << 16, ord("."), np.uint8)
        for name, characters in classes.items():
            self._table[[ord(character) for character in characters]] = ord(name)

    def __call__(self, text: str) -> bytes:
        return self._table.take(np.frombuffer(utf32(text), np.uint32), mode="clip").tobytes()


class Literals:
    """Finds many fixed strings at once. Most places in a text begin none, and cost one look-up."""

    def __init__(self, literals: Iterable[str], longest: bool = False) -> None:
        """All matches, or with `longest` the leftmost longest that do not overlap."""
        self._literals, self._longest = list(literals), longest

    @cached_property
    def _trie(self) -> np.ndarray:
        return _kernels().trie_of(utf32("".join(self._literals)), list(map(len, self._literals)))

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """The index, start and end of each match, in the order in which they end."""
        return _kernels().find(self._trie, self._longest, utf32(text))

    def find_as_rows(self, text: str) -> np.ndarray:
        """The same as three rows, which is quicker where there are many matches."""
        return _kernels().find_as_rows(self._trie, self._longest, utf32(text))


class Watch:
    """Tells which of up to 31 groups of characters occur in a text."""

    def __init__(self, groups: Iterable[str]) -> None:
        self._groups, self._flags = list(groups), np.zeros(1 << 16, np.int32)
        for bit, group in enumerate(self._groups):
            self._flags[list(map(ord, group))] |= 1 << bit

    def __call__(self, text: str) -> list[str]:
        """In the order in which they were given."""
        held = _kernels().flags_in(self._flags, utf32(text))
        return [group for bit, group in enumerate(self._groups) if held >> bit & 1] if held else []
