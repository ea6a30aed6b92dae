"""Blank out identity, phone and bank card numbers and e-mail addresses, character for character."""

import re

from extractors.text.characters import Classifier

_D = "[0-9０-９]"
_GAP = "[ \u3000\\-－—]"
# One cheap scan finds runs of digits and what numbers are written with; only those are looked at closely.
_CLASSES = Classifier(d="0123456789０１２３４５６７８９ \n\u3000-－—）)*＊×xXｘＸ")
_RUN = re.compile(b"ddddddddddd*")
_MASK = "[*＊×xXｘＸ]"
# Identity, mobile, card and account numbers. Digits on the next line join one unless they are a year, a sum or an item.
_UNBROKEN = f"{_D}{{11,}}+(?:[ \\n]{{1,3}}{_D}{{1,7}}+(?![年元、.．]))?[xXｘＸ]?"
_ELEVEN_DIGITS_AHEAD = f"(?=(?:{_D}[ \\n]{{0,3}}){{11}})"  # two short numbers side by side are not one that wraps
_NO_DATE_OR_SUM = f"(?![ \\-年.．]?{_D}|[年元])"
_WRAPPED = f"{_ELEVEN_DIGITS_AHEAD}{_D}{{1,18}}+[ \\n]{{1,3}}{_D}{{1,18}}+[xX]?{_NO_DATE_OR_SUM}"
_CARD_IN_FOURS = f"{_D}{{4}}(?:{_GAP}{_D}{{4}}){{2,}}(?:{_GAP}?{_D}{{1,4}})?"  # two fours may be a span of years
_IDENTITY_IN_PARTS = f"{_D}{{6}}{_GAP}(?:{_D}{{8}}{_GAP}{_D}{{3}}[0-9０-９xX]|{_D}{{10,13}})"
_MOBILE_IN_PARTS = f"[1１]{_D}{{2}}{_GAP}?{_D}{{4}}{_GAP}?{_D}{{4}}"
_LANDLINE = f"[0０]{_D}{{2,3}}[ \\-－—）)]{_D}{{7,8}}"  # the area code's zero tells it from a range of sums
# Numbers that the court masked in part. A single × is a multiplication.
_MASKED_WITHIN = f"{_D}{{3,}}+{_MASK}{{2,}}+{_D}{{2,}}+[xX]?"
_MASKED_AT_END = f"{_D}{{10,}}+{_MASK}{{2,}}"
# No digit stands on either side, so that a piece of a longer number is not taken for a whole one.
_IDENTIFIER = re.compile(
    f"(?<!{_D})(?:{_UNBROKEN}|{_WRAPPED}|{_CARD_IN_FOURS}|{_IDENTITY_IN_PARTS}|{_MOBILE_IN_PARTS}|{_LANDLINE}"
    f"|{_MASKED_WITHIN}|{_MASKED_AT_END})(?!{_D})"
)
_SUM = re.compile(f"(?:[.．]{_D}{{1,2}})?[万亿美]?[元股]")
_DECIMAL = re.compile(f"(?<![0-9０-９]){_D}{{1,3}}[.．]$")
_LOCAL_NUMBER = re.compile(f"(电话(?:号码)?[为是：: ]{{0,2}}+){_D}{{7,8}}(?![0-9０-９])")
_ADDRESS = re.compile(
    r"[A-Za-z0-9０-９Ａ-Ｚａ-ｚ._．%+-]{1,64}+[@＠][A-Za-z0-9０-９Ａ-Ｚａ-ｚ-]{1,63}+(?:[.．][A-Za-z0-9Ａ-Ｚａ-ｚ-]{1,63}+)+"
)


def _stars(match: re.Match[str]) -> str:
    return "*" * len(match[0])


def _is_figure(text: str, start: int, end: int) -> bool:
    """A large sum, or the decimals of a rate."""
    is_plain = end - start < 15 and not text.startswith(("13", "15", "17", "18", "19"), start)
    return is_plain and bool(_SUM.match(text, end) or _DECIMAL.search(text, max(start - 5, 0), start))


def _without_numbers(text: str) -> str:
    pieces, position = [], 0
    for run in _RUN.finditer(_CLASSES(text)):
        start, end = run.span()
        if not _is_figure(text, start, end):
            pieces += [text[position:start], _IDENTIFIER.sub(_stars, text[start:end])]
            position = end
    return "".join([*pieces, text[position:]]) if pieces else text


def redact(text: str) -> str:
    if "@" in text or "＠" in text:
        text = _ADDRESS.sub(_stars, text)
    text = _without_numbers(text)
    if "电话" in text:
        text = _LOCAL_NUMBER.sub(lambda match: match[1].ljust(len(match[0]), "*"), text)
    return text
