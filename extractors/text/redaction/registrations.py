"""The numbers under which a vehicle or a home is registered."""

import re
from collections.abc import Iterator

from extractors.text.redaction.edits import Edit

PROVINCES = "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼"

_SIGN = "[A-Z\\d×*xｘ]"
_DOT = "[·•.\\-— ]?"
# Five signs, or six for a new-energy car, or four before a class such as 挂 (trailer) or 警 (police).
_SERIAL = (
    f"{_SIGN}{{5,6}}|{_SIGN}{{4}}(?=[，。；、）”])|{_SIGN}{{3,4}}(?=[挂警学领港澳号]|[轿货客汽]?车|[小轻中重大]型)"
    f"|(?={_SIGN}{{0,5}}[×*]){_SIGN}{{2,8}}"
)
_ENDS = "(?![A-Za-z\\d]|-\\d|[年元])"  # otherwise it is a model's or a contract's number
_PLATE = re.compile(f"[{PROVINCES}×](?:[A-Za-z×]|(?<=WJ.)|\\d\\d(?=[-·])){_DOT}({_SERIAL}){_ENDS}")
_IS = "(?:号码|编号|代[号码]|号|码)?[为是：（“]{0,3}+"
_PLATE_CUE = "(?:车牌|牌照|号牌|牌号|车号)"
_CUED_PLATE = f"{_PLATE_CUE}{_IS}[\u4e00-\u9fff]{{0,2}}?(?:[A-Z]{_DOT})?({_SIGN}{{5,8}}){_ENDS}"
_PART = "(?:车架|发动机|车辆识别|电机|底盘|VIN)"
_PART_NUMBER = f"{_PART}{_IS}(?:后.位[为：]?)?([A-Za-z\\d×*][A-Za-z\\d×*\\-]{{4,24}}+)(?![年元余万])"
_CUED = re.compile(f"{_CUED_PLATE}|{_PART_NUMBER}")
_FRAME = re.compile("(?<![A-Z\\d])L[A-HJ-NPR-Z][A-HJ-NPR-Z\\d]{10}\\d{5}(?![A-Z\\d])")  # of a car made in China
_DEED_NUMBER = "[A-Z\\d×*][A-Z\\d×*\\-]{2,24}+"
_DEED = re.compile(
    f"(?:(?:[房地有产]权证|房产证|土地证|使用证|不动产权|不动产证明|房地证|[国集]用(?=[（\\[〔字第]))"
    f"[^，。；、第]{{0,16}}第|(?:权证书?|房产证|土地证|使用证)》?（?(?:编号|号码|证号|号)[为是：]{{0,2}}"
    f"[^，。；、\\dA-Z×*]{{0,10}})({_DEED_NUMBER})(?![年元条款页）])"
)
_HINT = re.compile("[牌架机别盘证用N]|车号|不动产")  # every cue holds one, and they are far quicker to look for
_LONGEST_WORD = 8
_REACH = 32


def _blanked(match: re.Match[str], blank: str) -> Iterator[Edit]:
    group = match.lastindex or 0
    number = match[group]
    is_a_word = number.isalpha() and len(number) < _LONGEST_WORD
    if number.strip("×*xXｘ-") and not is_a_word:
        yield Edit(*match.span(group), blank)


def registration_edits(text: str, runs: list[tuple[int, int]]) -> Iterator[Edit]:
    """`runs` are of letters, digits and masks, and long enough to hold such a number."""
    for start, end in runs:
        if not text[start + 1 : end].strip("×"):
            continue
        if plate := _PLATE.match(text, max(start - 1, 0)) or _PLATE.match(text, start):
            yield from _blanked(plate, "×××××")
            continue
        if frame := _FRAME.search(text, start, end + 1):
            yield from _blanked(frame, "×××××")
        if not _HINT.search(text, max(start - _REACH, 0), end):
            continue
        for pattern in (_CUED, _DEED):
            found = list(pattern.finditer(text, max(start - _REACH, 0), end + 1))
            if found and found[-1].end() > start:
                yield from _blanked(found[-1], "×××××")
                break
