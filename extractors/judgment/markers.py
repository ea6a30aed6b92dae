"""Find section markers: literal anchors in one pass, then bounded patterns around the anchors that are asked for."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import regex

from extractors.text.characters import Literals
from schemas.rules import Marker

REACH = 200
_PARTS = {"<start>": r"(?<![^。\s！？])", "<lead>": r"(?<![^。\s！？])[^。\s！？]{0,80}+"}
_CONCURRENT = False  # letting other threads run during a match takes as long as a short match does

Matcher = Callable[[str, int, int, bool], regex.Match[str] | None]


class Hit(NamedTuple):
    start: int
    end: int
    anchor: int
    kind: str
    name: str
    weak: bool


class _Compiled(NamedTuple):
    kind: str
    name: str
    weak: bool
    before: Matcher | None
    after: Matcher | None


def _matcher(pattern: str, flags: int = 0) -> Matcher | None:
    for name, part in _PARTS.items():
        pattern = pattern.replace(name, part)
    return regex.compile(pattern, flags).match if pattern else None


@lru_cache(maxsize=1024)
def _compiled(marker: Marker) -> _Compiled:
    """When its kind is first asked for: a civil case needs few of a criminal one's."""
    before, after = _matcher(marker.before, regex.REVERSE), _matcher(marker.after)
    return _Compiled(marker.kind, marker.name, marker.weak, before, after)


_ByAnchor = list[list[_Compiled]]


class MarkerFinder:
    def __init__(self, markers: Sequence[Marker]) -> None:
        self._markers: dict[str, list[Marker]] = {}
        for marker in markers:
            for anchor in marker.anchors:
                self._markers.setdefault(anchor, []).append(marker)
        self._anchors = Literals(self._markers)
        self._wanted = cache(self._by_anchor)

    def _by_anchor(self, kinds: tuple[str, ...], strong: bool) -> _ByAnchor:
        return [
            [_compiled(marker) for marker in own if marker.kind in kinds and not (strong and marker.weak)]
            for own in self._markers.values()
        ]

    def scan(self, text: str) -> "Anchors":
        return Anchors(text, self._anchors.find_as_rows(text), self._wanted)


class Anchors:
    """The anchors of one text, in the order in which they end."""

    def __init__(self, text: str, found: np.ndarray, wanted: Callable[[tuple[str, ...], bool], _ByAnchor]) -> None:
        self._text, self._wanted = text, wanted
        self._indexes, self._starts, self._ends = found.tolist()

    def hits(
        self, kinds: tuple[str, ...], start: int, end: int, backwards: bool = False, strong: bool = False
    ) -> Iterator[Hit]:
        """Markers whose anchors lie in a range. Patterns run only as far as the caller reads."""
        text, indexes, wanted = self._text, self._indexes, self._wanted(kinds, strong)
        places = range(bisect_right(self._ends, start), bisect_right(self._ends, end))
        for place in reversed(places) if backwards else places:
            markers = wanted[indexes[place]]
            if not markers or self._starts[place] < start:
                continue
            left, right = self._starts[place], self._ends[place]
            for kind, name, weak, before, after in markers:
                following = after(text, right, right + REACH, _CONCURRENT) if after else None
                if after and not following:
                    continue
                preceding = before(text, left - REACH if left > REACH else 0, left, _CONCURRENT) if before else None
                if before and not preceding:
                    continue
                first = max(preceding.start(), start) if preceding else left
                yield Hit(first, following.end() if following else right, left, kind, name, weak)

    def best(self, kinds: tuple[str, ...], start: int, end: int, backwards: bool = False) -> Hit | None:
        """The first strong marker, or else the first weak one."""
        first = next(self.hits(kinds, start, end, backwards, strong=True), None)
        return first or next(self.hits(kinds, start, end, backwards), None)
