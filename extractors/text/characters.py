"""Look a text over in one quick pass, so that a pattern runs only where it could match."""

from collections.abc import Iterable

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind


def utf16(text: str) -> bytes:
    """Two bytes a character, so that offsets carry over. The rare character that needs four stands as one unknown."""
    data = text.encode("utf-16-le")
    if len(data) == 2 * len(text):
        return data
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).clip(max=0xFFFF).astype(np.uint16).tobytes()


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
    """Finds many fixed strings at once. Searching UTF-16 spares the library from mapping bytes to characters."""

    def __init__(self, literals: Iterable[str], longest: bool = False) -> None:
        """All matches, or with `longest` the leftmost longest that do not overlap."""
        patterns, self._overlapping = [utf16(literal) for literal in literals], not longest
        kind = MatchKind.LeftmostLongest if longest else MatchKind.Standard
        # A DFA is twice as quick, but slow to build for thousands of strings.
        automaton = Implementation.DFA if len(patterns) < 2000 else Implementation.ContiguousNFA
        self._find = BytesAhoCorasick(patterns, kind, automaton).find_matches_as_indexes

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """The index, start and end of each match."""
        return [(index, start >> 1, end >> 1) for index, start, end in self.find_in_bytes(text) if not start & 1]

    def find_in_bytes(self, text: str) -> list[tuple[int, int, int]]:
        """With offsets of two bytes a character. A match at an odd one straddles two characters, and is none."""
        return self._find(utf16(text), self._overlapping)
