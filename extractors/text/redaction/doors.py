"""House, building, unit and room numbers become ×, as courts write them. The names of places stay."""

import re
from collections.abc import Iterator
from string import ascii_uppercase, digits

from extractors.text.redaction.edits import Edit

NUMERALS = "一二三四五六七八九十"
UNIT_STARTS = "号栋幢单室房楼座弄#＃门"

_NUMBER = (
    f"(?:[A-Z]?[\\d×]{{1,6}}+(?:[-—、][A-Z]?[\\d×]{{1,4}}+){{0,4}}[A-Z]?|[{NUMERALS}][{NUMERALS}百零〇]{{0,4}}+|[A-Z])"
)
_ROOM = f"室(?![\\d{NUMERALS}两]厅)"  # 3室2厅 counts rooms
_UNIT = f"(?:号[楼院房]?|[#＃][楼]?|栋|幢|单元|{_ROOM}|房|楼|层|座|弄|巷|排|组|社|队|门|户)"
_PART = f"{_NUMBER}{_UNIT}"
# A flat's number may end an address with no unit, unless it measures something.
_LAST = "(?:[-之]?\\d{1,4}+(?:-\\d{1,4}+){0,3}(?![\\d.,、%年月日时点元万余多平米㎡套间个人名次户件台辆]))?"
_ADDRESS = re.compile(f"(?<![\\dA-Za-wyz.×{NUMERALS}]){_PART}(?:[-第附副甲乙东西南北负]?{_PART}){{0,7}}{_LAST}")
_DIGITS = re.compile(f"[\\dA-Z{NUMERALS}百零〇×]+(?:[-—、][\\dA-Z×]+)*")
_AFTER_PLACE = re.compile(
    "(?:[路街道巷弄村组屯里苑园区寓厦城镇湾庄庭府邸郡居坊段楼舍乡队社条坡岗桥]|(?<!法)院|[xX]|胡同|广场|中心|花都|公馆|门牌号?为?)"
    "[东西南北中]?[第甲乙附]?$"
)
# Whatever stands before it, each of these is a door's: building, unit, room, or a number within a lane or hamlet.
_SURE = re.compile(
    "号[楼院房]|[#＃]楼|单元|[\\d×]{3}[室房]|-\\d+[室房]|[栋幢座楼层弄巷排组社队].*[\\d号室房户]$|号.*[栋幢室楼层]"
)
_BUILDING = re.compile("[\\dA-Z][栋幢]")
_DOOR = re.compile("[号#＃弄]|[\\dA-Z][栋幢室座]")
_PAPER_BEFORE = re.compile("(?:[月初终再执申监特破恢异复辖更〕\\]]|[字）]第)$")  # a day, or a case's or paper's number
_OPENS_WITH_NUMBER = re.compile("[^号栋幢单室楼]*号(?!楼|院.{1,4}[号栋幢单室])")
_NOT_A_DOOR = re.compile(
    "(?<=号)(?:文(?:件|[》，。的]|$)|令|线|公告|通知|证据|[民刑]事|判决|裁定|决定|车(?![库位])|[机井桥]|地块|柴油|汽油)"
)
_COUNTED = ("楼", "房", "别墅", "厂房")  # 2栋楼房 is two buildings
_DASHED = re.compile("(?<![\\d\\-×])[A-Z]?\\d{1,3}(?:-\\d{1,4}){2,3}(?![\\d\\-年月日元万])")
_UNMASKED = re.compile(f"[\\dA-WYZ{NUMERALS}]")
_IN_ADDRESS = frozenset(f"{digits}{ascii_uppercase}{NUMERALS}{UNIT_STARTS}百零〇×-—、院元层巷排组社队第")
_REACH = 24


def _is_door(text: str, address: re.Match[str]) -> bool:
    start, end = address.span()
    is_paper = _PAPER_BEFORE.search(text, max(start - 2, 0), start) and _OPENS_WITH_NUMBER.match(address[0])
    if is_paper or _NOT_A_DOOR.match(text, end):
        return False
    if _SURE.search(address[0]):
        return True
    if _AFTER_PLACE.search(text, max(start - 6, 0), start):
        return bool(_DOOR.search(address[0]))
    return bool(_BUILDING.search(address[0])) and not text.startswith(_COUNTED, end)


def _address_over(text: str, start: int, unit: int) -> re.Match[str] | None:
    for first in range(start, unit):
        address = _ADDRESS.match(text, first)
        if address and address.end() > unit:
            return address
    return None


def door_edits(text: str, units: list[int]) -> Iterator[Edit]:
    """`units` are the places where a number is followed by what may be a door's unit."""
    position, last_door = 0, None
    for unit in units:
        if unit < position:
            continue
        start = unit
        while start > max(position, unit - _REACH) and text[start - 1] in _IN_ADDRESS:
            start -= 1
        if address := _address_over(text, start, unit):
            position = address.end()
            is_listed = last_door == address.start() - 1 and text[address.start() - 1] in "、和及"
            if _UNMASKED.search(address[0]) and (is_listed or _is_door(text, address)):
                last_door = address.end()
                yield Edit(*address.span(), _DIGITS.sub("×", address[0]))
        elif text[unit] == "-":
            dashed = _DASHED.search(text, max(unit - 4, 0), unit + _REACH)
            if dashed and _AFTER_PLACE.search(text, max(dashed.start() - 6, 0), dashed.start()):
                position = dashed.end()
                yield Edit(*dashed.span(), "×号")
