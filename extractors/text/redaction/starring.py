"""Star personal numbers and handles, character for character, so that offsets hold."""

from string import ascii_letters, digits

from extractors.text.redaction.handles import CUE_SHAPES, cued_handles, cued_secrets
from extractors.text.redaction.numbers import DASHES, DOTS, MASKS, personal_numbers
from extractors.text.shapes import Shapes, Sites, Spans, one_of

_WIDE = "".join(chr(ord(narrow) + 0xFEE0) for narrow in ascii_letters + digits)
# One cheap scan finds runs of what numbers and handles are written with; only those are looked at closely.
_IN_RUN = one_of(f"{digits}{ascii_letters}{_WIDE}{DASHES}{DOTS}{MASKS} \n\u3000+＋()（）")
_RUNS = (f"{_IN_RUN}{{5,}}+(?![元年])", f"{_IN_RUN}{{11,}}+(?=[元年])")  # a short one before a unit is a sum or a year
PERSONAL_SHAPES = {"run": _RUNS, **CUE_SHAPES}
_SHAPES = Shapes(PERSONAL_SHAPES)
_SHORTEST_NUMBER = 9
_LONGEST_WITH_HANDLE = 300  # a longer run is a table or foreign text


def _personal_spans(text: str, sites: Sites) -> Spans:
    spans = cued_secrets(text, sites)
    for start, end in sites.get("run", ()):
        if end - start >= _SHORTEST_NUMBER:
            spans += personal_numbers(text, start, end)
        if end - start <= _LONGEST_WITH_HANDLE:
            spans += cued_handles(text, start, end)
    return spans


def redact(text: str) -> str:
    return starred(text, _SHAPES.find(text))


def starred(text: str, sites: Sites) -> str:
    """`sites` are where the text has PERSONAL_SHAPES."""
    if not sites or not (spans := _personal_spans(text, sites)):
        return text
    pieces, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            pieces += [text[position:start], "*" * (end - max(start, position))]
            position = end
    return "".join([*pieces, text[position:]])
