"""One spelling for what copies of a text spell differently."""

import re
from string import ascii_letters

from extractors.text.characters import Classifier
from extractors.text.cleaning import compact

_DIGITS, _WIDE_DIGITS = "0123456789", "０１２３４５６７８９"
_WIDE_LETTERS = "".join(chr(ord(letter) + 0xFEE0) for letter in ascii_letters)
_CLASSES = Classifier(d=_DIGITS, D=_WIDE_DIGITS, w=_WIDE_LETTERS + "．％／－＋＝＊", c="，", o="：")
# The comma of 1,000 and the colon of 10:30. Each starts with a literal, which the engine finds quickest.
_IN_NUMBERS = (re.compile(b"cddd(?<=dcddd)(?!d)"), re.compile(b"odd(?<=dodd)(?!d)"))
_WIDE = re.compile(b"ww*")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_BETWEEN_WORDS = re.compile(r" (?<=[A-Za-z] ) *(?=[A-Za-z])")


def normalise(folded: str) -> str:
    """No spacing, narrow digits and letters, wide punctuation."""
    text = compact(_BETWEEN_WORDS.sub("\0", folded) if " " in folded else folded)
    classes, pieces, position = _CLASSES(text), [], 0
    wide, digits = classes.replace(b"D", b"w"), classes.replace(b"D", b"d")
    spans = [(match.start(), match.start() + 1) for sign in _IN_NUMBERS for match in sign.finditer(digits)]
    for start, end in sorted(spans + [match.span() for match in _WIDE.finditer(wide)]):
        pieces += [text[position:start], text[start:end].translate(_NARROW)]
        position = end
    return "".join([*pieces, text[position:]]).replace("\0", " ")
