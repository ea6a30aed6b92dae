"""A dropped file, through the readers that every source goes through."""

import io
from typing import NamedTuple

from extractors.readers.containers import scan_stream
from extractors.readers.layouts import Layouts
from extractors.readers.parsing import parse
from schemas.errors import UserError
from schemas.rules import Rules

MOST_OFFERED = 100
OPENING = 120  # characters
_EMPTY = "{} is empty, or holds no judgment's text."
_DAMAGED = "{} is damaged or incomplete; save or download it again, or paste its text."
_TOO_LARGE = "{} holds too much to read here; drop one judgment, or paste its text."
_SENTENCES = {
    "withheld": _EMPTY,
    "no_text_layer": "{} is a scan with no text in it; have its characters recognised first, or type the facts.",
    "unsupported_format": "{} is not a kind of file that can be read; save it as a document, or paste its text.",
    "unknown_layout": "No column of {} is known to hold a judgment; paste the text instead.",
    "too_large": _TOO_LARGE,
    "too_deep": _TOO_LARGE,
}


class Offer(NamedTuple):
    """One judgment of a file."""

    heading: str
    text: str

    @property
    def opening(self) -> str:
        return " ".join(self.text[:OPENING].split())


class Dropped(NamedTuple):
    offers: list[Offer]
    has_more: bool = False
    unread: int = 0


def read_dropped(name: str, data: bytes, rules: Rules) -> Dropped:
    layouts, offers, reasons = Layouts(rules.layout), list[Offer](), []
    for item in scan_stream(io.BytesIO(data), name, layouts) if data.strip() else ():
        for record in parse(item, layouts):
            if record.rejected:
                reasons.append(record.rejected.reason)
            elif len(offers) == MOST_OFFERED:
                return Dropped(offers, has_more=True, unread=len(reasons))
            elif text := (record.text or f"{record.claim}\n{record.fact}").strip():
                offers.append(Offer(f"{record.title} {record.case_number}".strip(), text))
    if not offers:
        raise UserError(_SENTENCES.get(reasons[0], _DAMAGED) if reasons else _EMPTY, name)
    return Dropped(offers, unread=len(reasons))
