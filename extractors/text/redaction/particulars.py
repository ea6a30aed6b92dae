"""What a published text loses beside personal numbers. The text is normalised, and its length may change."""

import re
from string import ascii_letters, digits

from extractors.text.characters import Classifier
from extractors.text.redaction.births import birth_edits
from extractors.text.redaction.doors import NUMERALS, UNIT_STARTS, door_edits
from extractors.text.redaction.edits import Edit, edited
from extractors.text.redaction.registrations import registration_edits
from extractors.text.redaction.starring import redact

_CLASSES = Classifier(d=f"{digits}{ascii_letters}*·•.—- ", x="×", n=NUMERALS, u=UNIT_STARTS, m="年元万余")
_UNIT = re.compile(b"u(?<=[dn]u)")
_RUN = re.compile(b"dddd++(?!m)")  # not a sum or a year
_DASH = re.compile("-(?<=\\d-)(?=\\d{1,4}-)")


def particular_edits(text: str, date: str) -> list[Edit]:
    classes = _CLASSES(text)
    edits = list(birth_edits(text, date))
    units = [unit.start() for unit in _UNIT.finditer(classes)]
    if "-" in text:
        units = sorted(units + [dash.start() for dash in _DASH.finditer(text)])
    edits += registration_edits(text, [run.span() for run in _RUN.finditer(classes.replace(b"x", b"d"))])
    edits += door_edits(text, units)
    return edits


def _once(text: str, date: str) -> str:
    text = redact(text)
    edits = particular_edits(text, date)
    return edited(text, edits) if edits else text


def without_particulars(text: str, date: str = "") -> str:
    """`date` is the judgment's, as ISO, and tells ages."""
    while text and (published := _once(text, date)) != text:
        # Taking one thing out can bring a cue and a number together, though only in the same sentence.
        changed = set(published.split("。")).difference(text.split("。"))
        text = published
        if not holds_identifier("。".join(sorted(changed))):
            break
    return text


def holds_identifier(text: str) -> bool:
    """Of either level. It is false of whatever `without_particulars` returns."""
    return bool(text) and _once(text, "") != text
