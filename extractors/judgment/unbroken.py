"""Read across the line breaks and spaces that a page's layout puts inside sentences."""

import re
from bisect import bisect_right

from schemas.records import Span

# A break after a sentence is a paragraph's end, and a space between Latin words belongs to them.
_LAYOUT = re.compile(r"(?<![。！？\s])\s++(?![A-Za-z])|(?<![。！？A-Za-z\s])\s++|(?<=[。！？]\s)\s++")


class Unbroken:
    """A stretch of a text without its layout, and the way back to the text's own offsets."""

    def __init__(self, source: str, start: int, end: int) -> None:
        pieces, self._starts, self._origins = [], [0], [start]
        for gap in _LAYOUT.finditer(source, start, end):
            pieces.append(source[self._origins[-1] : gap.start()])
            self._starts.append(self._starts[-1] + len(pieces[-1]))
            self._origins.append(gap.end())
        self.text = "".join([*pieces, source[self._origins[-1] : end]])

    def _origin(self, offset: int) -> int:
        piece = bisect_right(self._starts, offset) - 1
        return self._origins[piece] + offset - self._starts[piece]

    def spans(self, start: int, end: int, template: str) -> list[Span]:
        """Where a part lies in the source, without the spacing at its ends. Empty if nothing else is there."""
        part = self.text[start:end]
        start, end = end - len(part.lstrip()), start + len(part.rstrip())
        return [Span(self._origin(start), self._origin(end - 1) + 1, template)] if part.strip() else []
