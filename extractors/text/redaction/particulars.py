"""What a published text loses beside personal numbers. The text is normalised, and its length may change."""

import re
from string import ascii_letters, digits

from extractors.text.redaction.births import BIRTH_SHAPES, birth_edits
from extractors.text.redaction.doors import NUMERALS, UNIT_STARTS, door_edits
from extractors.text.redaction.edits import Edit, edited
from extractors.text.redaction.registrations import registration_edits
from extractors.text.redaction.starring import PERSONAL_SHAPES, starred
from extractors.text.shapes import Shapes, Sites, one_of

_IN_NUMBER = f"{digits}{ascii_letters}*·•.—- "
_SHAPES = Shapes(
    {
        **PERSONAL_SHAPES,
        **BIRTH_SHAPES,
        "registration": [f"{one_of(_IN_NUMBER + '×')}{{4,}}+(?![年元万余])"],  # not a sum or a year
        "unit": [f"(?<={one_of(_IN_NUMBER + NUMERALS)})[{UNIT_STARTS}]"],
        "dash": ["(?<=\\d)-"],
    }
)
_SECOND_DASH = re.compile("\\d{1,4}-")


def _edits_at(text: str, sites: Sites, date: str) -> list[Edit]:
    edits = [] if sites.keys().isdisjoint(BIRTH_SHAPES) else list(birth_edits(text, sites, date))
    if "registration" in sites:
        edits += registration_edits(text, sites["registration"])
    if "unit" in sites or "dash" in sites:
        units = [start for start, _ in sites.get("unit", ())]
        dashes = [start for start, end in sites.get("dash", ()) if _SECOND_DASH.match(text, end)]
        edits += door_edits(text, sorted(units + dashes))
    return edits


def particular_edits(text: str, date: str) -> list[Edit]:
    return _edits_at(text, _SHAPES.find(text), date)


def _once(text: str, date: str) -> str:
    if not (sites := _SHAPES.find(text)):
        return text
    redacted = starred(text, sites)
    edits = _edits_at(text, sites, date) if redacted == text else particular_edits(redacted, date)
    return edited(redacted, edits) if edits else redacted


def without_particulars(text: str, date: str = "") -> str:
    """`date` is the judgment's, as ISO, and tells ages."""
    while text and (published := _once(text, date)) != text:
        # Taking one thing out can bring a cue and a number together, though only in the same sentence.
        changed = [new for new, old in zip(published.split("。"), text.split("。"), strict=False) if new != old]
        text = published
        if not holds_identifier("。".join(changed)):
            break
    return text


def holds_identifier(text: str) -> bool:
    """Of either level. It is false of whatever `without_particulars` returns."""
    return bool(text) and _once(text, "") != text
