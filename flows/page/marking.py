"""A passage cut into pieces, each with the evidence and the keyword that lie over it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from causeway.results import CodedElement
from flows.reports import marked

_KEYWORD = "keyword"


class Piece(NamedTuple):
    text: str
    elements: list[CodedElement]
    """The one with the shortest evidence comes first, and gives the piece its colour."""
    is_keyword: bool
    opens: list[int]
    """The places of the elements whose evidence starts here."""


def _plain(character: str) -> str:
    return unicodedata.normalize("NFKC", character).casefold().strip()


def _keyword_spans(text: str, keywords: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """As a search matches them: whatever the spaces, letter case and width."""
    sought = list(filter(None, ("".join(map(_plain, keyword)) for keyword in keywords)))
    if not sought:
        return
    letters = list(map(_plain, text))
    offsets = [offset for offset, letter in enumerate(letters) for _ in letter]
    for keyword in sought:
        for match in re.finditer(re.escape(keyword), "".join(letters)):
            yield offsets[match.start()], offsets[match.end() - 1] + 1, _KEYWORD


def has_keyword(text: str, keywords: Sequence[str]) -> bool:
    return any(_keyword_spans(text, keywords))


def pieces(text: str, elements: Iterable[CodedElement], keywords: Sequence[str], offset: int = 0) -> list[Piece]:
    """For a text that starts at `offset` in its case. Evidence that reaches beyond it is marked as far as it goes."""
    listed, spans = list(elements), []
    for place, element in enumerate(listed):
        if quoted := element.evidence:
            start, end = max(quoted.start - offset, 0), min(quoted.end - offset, len(text))
            if start < end:
                spans.append((start, end, str(place)))
    spans.sort(key=lambda span: span[1] - span[0])
    cut, seen = [], set[int]()
    for piece, names in marked(text, [*spans, *_keyword_spans(text, keywords)]):
        places = [int(name) for name in names if name != _KEYWORD]
        opens = [place for place in places if place not in seen]
        seen.update(places)
        cut.append(Piece(piece, [listed[place] for place in places], _KEYWORD in names, opens))
    return cut
