"""One spelling for what copies of a text spell differently."""

import re

from extractors.text.cleaning import compact
from extractors.text.shapes import Shapes

_DIGIT = "[0-9０-９]"
_SHAPES = Shapes(
    {
        "wide": ["[０-９Ａ-Ｚａ-ｚ．％／－＋＝＊]{1,}+"],
        # The comma of 1,000 and the colon of 10:30.
        "sign": [f"(?<={_DIGIT})，{_DIGIT * 3}(?!{_DIGIT})", f"(?<={_DIGIT})：{_DIGIT * 2}(?!{_DIGIT})"],
    }
)
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_BETWEEN_WORDS = re.compile(r" (?<=[A-Za-z] ) *(?=[A-Za-z])")


def normalise(folded: str) -> str:
    """No spacing, narrow digits and letters, wide punctuation."""
    text = compact(_BETWEEN_WORDS.sub("\0", folded) if " " in folded else folded)
    if "\0" in text:
        text = text.replace("\0", " ")
    if not (sites := _SHAPES.find(text)):
        return text
    pieces, position = [], 0
    for start, end in sorted(sites.get("wide", []) + [(start, start + 1) for start, _ in sites.get("sign", ())]):
        pieces += [text[position:start], text[start:end].translate(_NARROW)]
        position = end
    return "".join([*pieces, text[position:]])
