"""Star personal numbers and handles, character for character, so that offsets hold."""

import re
from string import ascii_letters, digits

from extractors.text.characters import Classifier
from extractors.text.redaction.handles import cued_handles, email_addresses, passwords, screen_names
from extractors.text.redaction.numbers import DASHES, DOTS, MASKS, personal_numbers

_WIDE = "".join(chr(ord(narrow) + 0xFEE0) for narrow in ascii_letters + digits)
# One cheap scan finds runs of what numbers and handles are written with; only those are looked at closely.
_CLASSES = Classifier(d=f"{digits}{ascii_letters}{_WIDE}{DASHES}{DOTS}{MASKS} \n\u3000+＋()（）", u="元年")
_RUN = re.compile(b"ddddd(?:d{6,}+|d*+(?!u))")  # a short one before a unit is a sum or a year
_SHORTEST_NUMBER = 9
_LONGEST_WITH_HANDLE = 300  # a longer run is a table or foreign text


def personal_spans(text: str) -> list[tuple[int, int]]:
    spans = [*email_addresses(text), *passwords(text), *screen_names(text)]
    for run in _RUN.finditer(_CLASSES(text)):
        start, end = run.span()
        if end - start >= _SHORTEST_NUMBER:
            spans += personal_numbers(text, start, end)
        if end - start <= _LONGEST_WITH_HANDLE:
            spans += cued_handles(text, start, end)
    return spans


def redact(text: str) -> str:
    if not text or not (spans := personal_spans(text)):
        return text
    pieces, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            pieces += [text[position:start], "*" * (end - max(start, position))]
            position = end
    return "".join([*pieces, text[position:]])
