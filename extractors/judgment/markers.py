"""Find section markers: literal anchors in one pass, then bounded patterns around the anchors that are asked for."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import regex

from extractors.text.characters import Literals
from schemas.rules import Marker

REACH = 200
_PARTS = {"<start>": r"(?<![^。\s！？])", "<lead>": r"(?<![^。\s！？])[^。\s！？]{0,80}+"}

Matcher = Callable[[str, int, int], regex.Match[str] | None]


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


class MarkerFinder:
    def __init__(self, markers: Sequence[Marker]) -> None:
        pairs = [(anchor, marker) for marker in markers for anchor in marker.anchors]
        compiled = {
            m: _Compiled(m.kind, m.name, m.weak, _matcher(m.before, regex.REVERSE), _matcher(m.after)) for m in markers
        }
        self._markers = [compiled[marker] for _, marker in pairs]
        self._kinds = [marker.kind for _, marker in pairs]
        self._anchors = Literals(anchor for anchor, _ in pairs)

    def scan(self, text: str) -> "Anchors":
        return Anchors(text, self._anchors.find(text), self._markers, self._kinds)


class Anchors:
    """The anchors of one text, in order."""

    def __init__(
        self, text: str, found: list[tuple[int, int, int]], markers: list[_Compiled], kinds: Sequence[str]
    ) -> None:
        self._text, self._found, self._markers, self._kinds = text, found, markers, kinds

    def hits(
        self, kinds: tuple[str, ...], start: int, end: int, backwards: bool = False, strong: bool = False
    ) -> Iterator[Hit]:
        """Markers whose anchors lie in a range. Patterns run only as far as the caller reads."""
        text, kind_of, wanted = self._text, self._kinds, set(kinds)
        for index, left, right in reversed(self._found) if backwards else self._found:
            if kind_of[index] not in wanted or left < start or right > end:
                continue
            kind, name, weak, before, after = self._markers[index]
            if weak and strong:
                continue
            following = after(text, right, right + REACH) if after else None
            if after and not following:
                continue
            preceding = before(text, max(left - REACH, 0), left) if before else None
            if before and not preceding:
                continue
            first = max(preceding.start(), start) if preceding else left
            yield Hit(first, following.end() if following else right, left, kind, name, weak)

    def best(self, kinds: tuple[str, ...], start: int, end: int, backwards: bool = False) -> Hit | None:
        """The first strong marker, or else the first weak one."""
        first = next(self.hits(kinds, start, end, backwards, strong=True), None)
        return first or next(self.hits(kinds, start, end, backwards), None)
