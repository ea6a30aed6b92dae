"""Find many small patterns in one pass, so that a rule looks only where its shape stands.

A shape is a regular expression that takes a fixed number of characters, each from a class: `(?<=[0-9])号`. It may have
a look-behind and a look-ahead, of one character if negative. It may instead be a whole run: `[0-9]{4,}+(?!年)`.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from extractors.text.characters import utf32

Spans = list[tuple[int, int]]
Sites = dict[str, Spans]

MOST_PLACES = 64  # a bit each, in all the shapes together
SHORT = 16  # characters, as in a keyword or a column's name. Those go to `re`, and do not wait for Numba to load.
_EDGE = 1 << 16  # stands before and after a text
_CLASS = r"\[(?:\\(?s:.)|[^\\\]])+\]|\\.|[^(){}\[\]\\|*+?]"
_SHAPE = re.compile(
    rf"(?:\(\?<=(?P<before>(?:{_CLASS})+)\)|\(\?<!(?P<not_before>{_CLASS})\))?"
    rf"(?:(?P<run>{_CLASS})\{{(?P<least>\d+),\}}\+|(?P<own>(?:{_CLASS})+))"
    rf"(?:\(\?=(?P<after>(?:{_CLASS})+)\)|\(\?!(?P<not_after>{_CLASS})\))?"
)


def one_of(characters: str) -> str:
    return f"[{re.escape(characters)}]"


@cache
def _alphabet() -> str:
    return np.arange(_EDGE, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


def _members(pattern: str) -> np.ndarray:
    members = np.zeros(_EDGE + 1, bool)
    for stretch in re.finditer(f"{pattern}{pattern}*", _alphabet()):
        members[stretch.start() : stretch.end()] = True
    return members


def _each(patterns: str | None) -> list[np.ndarray]:
    return list(map(_members, re.findall(_CLASS, patterns or "")))


class _Places(NamedTuple):
    """The characters that may stand at each place of a shape."""

    before: list[np.ndarray]
    own: list[np.ndarray]
    after: list[np.ndarray]
    is_run: bool


def _places(shape: str) -> _Places:
    parts = _SHAPE.fullmatch(shape)
    if not parts or (parts["run"] and (parts["before"] or parts["not_before"])):
        raise ValueError(f"{shape} is not a shape")
    before = _each(parts["before"]) + [~members for members in _each(parts["not_before"])]
    after = _each(parts["after"]) + [~members for members in _each(parts["not_after"])]
    if not parts["run"]:
        return _Places(before, _each(parts["own"]), after, False)
    run = _members(parts["run"])
    return _Places(before, [run] * int(parts["least"]), [after[0] & ~run, *after[1:]] if after else [~run], True)


class Shapes:
    def __init__(self, shapes: Mapping[str, Iterable[str]]) -> None:
        """Each name has one shape or several. All characters beyond 16 bits count as U+FFFF."""
        self._names = [name for name, own in shapes.items() for _ in own]
        self._shapes = [shape for own in shapes.values() for shape in own]

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        return list(map(re.compile, self._shapes))

    @cached_property
    def _any(self) -> re.Pattern[str]:
        return re.compile("|".join(self._shapes))

    @cached_property
    def _scan(self) -> Callable[[bytes], list[tuple[int, int, int]]]:
        from extractors.text.scanning import scan

        masks, layout, bit = np.zeros(_EDGE + 1, np.uint64), [], 0
        for before, own, after, is_run in map(_places, self._shapes):
            first = bit
            for members in (*before, *own, *after):
                if bit == MOST_PLACES:
                    raise ValueError(f"These shapes have over {MOST_PLACES} places")
                np.bitwise_or(masks, np.uint64(1 << bit), out=masks, where=members)
                bit += 1
            layout.append((first, bit - 1, len(own), len(after), is_run))
        distinct, kinds = np.unique(masks, return_inverse=True)  # a smaller table stays in the processor's cache
        return partial(scan, kinds.astype(np.uint16), distinct.view(np.int64), np.array(layout, np.int64))

    def find(self, text: str) -> Sites:
        """The spans of each name that the text has. Those of one shape are in order."""
        if len(text) > SHORT:
            found = self._scan(utf32(text))
        elif self._any.search(text):
            found = [(index, *own.span()) for index, shape in enumerate(self._patterns) for own in shape.finditer(text)]
        else:
            return {}
        sites: Sites = {}
        for index, start, end in found:
            sites.setdefault(self._names[index], []).append((start, end))
        return sites
