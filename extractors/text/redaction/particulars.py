"""What a published text loses beside personal numbers. The text is normalised, and its length may change."""

import re
from string import ascii_letters, digits

from extractors.text.characters import Classifier
from extractors.text.redaction.births import birth_edits
from extractors.text.redaction.doors import NUMERALS, UNIT_STARTS, door_edits
from extractors.text.redaction.edits import Edit, edited
from extractors.text.redaction.registrations import registration_edits
from extractors.text.redaction.starring import redact

# A dash is part of a number, a unit may be a door's, and a measure shows a number to be a sum or a date.
_CLASSES = Classifier(d=f"{digits}{ascii_letters}×*·•.—", n=NUMERALS, u=UNIT_STARTS, m="年元万余")
_UNIT = re.compile(b"u(?<=[dn]u)")
_RUN = re.compile(b"dddd++(?!m)")
_DASH = re.compile("-(?<=\\d-)(?=\\d{1,4}-)")


def _edits(text: str, date: str) -> list[Edit]:
    classes = _CLASSES(text.replace("-", "."))
    edits = list(birth_edits(text, date))
    units = [unit.start() for unit in _UNIT.finditer(classes)]
    if "-" in text:
        units = sorted(units + [dash.start() for dash in _DASH.finditer(text)])
    edits += registration_edits(text, [run.span() for run in _RUN.finditer(classes)])
    edits += door_edits(text, units)
    return edits


def _once(text: str, date: str) -> str:
    text = redact(text)
    edits = _edits(text, date)
    return edited(text, edits) if edits else text


def without_particulars(text: str, date: str = "") -> str:
    """`date` is the judgment's, as ISO, and tells ages."""
    # Taking one thing out can bring a cue and a number together.
    while text and (shorter := _once(text, date)) != text:
        text = shorter
    return text


def holds_identifier(text: str) -> bool:
    """Of either level. It is false of whatever `without_particulars` returns."""
    return bool(text) and _once(text, "") != text
