"""Blank out identity, phone and bank card numbers and e-mail addresses, character for character."""

import re

_D = "[0-9０-９]"
_GAP = "[ \u3000\\-－—]"
# One cheap scan finds runs of digits; only those are looked at closely.
_RUN = re.compile(f"{_D}[0-9０-９ \u3000\\-－—）)*＊×xXｘＸ]{{6,}}+")
_IDENTIFIER = re.compile(
    f"(?<![0-9０-９])(?:"
    f"{_D}{{11,}}+[xXｘＸ]?"  # identity, mobile, card and account numbers
    f"|{_D}{{4}}(?:{_GAP}{_D}{{4}}){{2,}}(?:{_GAP}?{_D}{{1,4}})?"  # a card in fours
    f"|{_D}{{6}}{_GAP}(?:{_D}{{8}}{_GAP}{_D}{{3}}[0-9０-９xX]|{_D}{{10,13}})"  # an identity or card number in parts
    f"|[1１]{_D}{{2}}{_GAP}?{_D}{{4}}{_GAP}?{_D}{{4}}"  # a mobile number in parts
    f"|[0０]{_D}{{2,3}}[ \\-－—）)]{_D}{{7,8}}"  # a landline with its area code
    f"|{_D}{{3,}}+[*＊×xXｘＸ]{{2,}}+{_D}{{2,}}+[xX]?"  # a number that the court masked in part
    f"|{_D}{{10,}}+[*＊×xXｘＸ]{{2,}}"
    f")(?![0-9０-９])"
)
_SUM = re.compile(f"(?:[.．]{_D}{{1,2}})?[万亿美]?[元股]")
_DECIMAL = re.compile(f"(?<![0-9０-９]){_D}{{1,3}}[.．]$")
_LOCAL_NUMBER = re.compile(f"(电话(?:号码)?[为是：: ]{{0,2}}+){_D}{{7,8}}(?![0-9０-９])")
_ADDRESS = re.compile(
    r"[A-Za-z0-9０-９Ａ-Ｚａ-ｚ._．%+-]{1,64}+[@＠][A-Za-z0-9０-９Ａ-Ｚａ-ｚ-]{1,63}+(?:[.．][A-Za-z0-9Ａ-Ｚａ-ｚ-]{1,63}+)+"
)


def _stars(match: re.Match[str]) -> str:
    return "*" * len(match[0])


def _redact_run(run: re.Match[str]) -> str:
    if len(run[0]) < 10:
        return run[0]
    text = run.string
    if len(run[0]) < 15 and not run[0].startswith(("13", "15", "17", "18", "19")) and _is_figure(text, run):
        return run[0]
    return _IDENTIFIER.sub(_stars, run[0])


def _is_figure(text: str, run: re.Match[str]) -> bool:
    """A large sum, or the decimals of a rate."""
    return bool(_SUM.match(text, run.end()) or _DECIMAL.search(text, max(run.start() - 5, 0), run.start()))


def redact(text: str) -> str:
    if "@" in text or "＠" in text:
        text = _ADDRESS.sub(_stars, text)
    text = _RUN.sub(_redact_run, text)
    if "电话" in text:
        text = _LOCAL_NUMBER.sub(lambda match: match[1].ljust(len(match[0]), "*"), text)
    return text
