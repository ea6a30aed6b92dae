"""Where a court sits, and its rank."""

import re
from functools import cache, lru_cache

from extractors.rulebook import DATA, read_data
from schemas.records import Judgment

_CORPS = "新疆维吾尔自治区"  # where the courts of the Production and Construction Corps (兵团) sit
# Since 2016 a court's code is its province's abbreviation and up to four digits. Earlier numbers, which have 字,
# may open with a city's abbreviation instead: 宁 is then Nanjing, and not Ningxia.
_CODE = re.compile(r"）(最高法|[^\W\d]\d{0,4})(?=[民刑行执赔委司法认请协破财证强清知][^字第]*$)")
_EARLIER_INTERMEDIATE = re.compile(r"）[^\W\d]{1,3}中法?[民刑行执商知立]")
_EARLIER_HIGH = re.compile(r"）([^\W\d])高法?[民刑行执商知立]")
_LEVEL_BY_DIGITS = {0: "high", 2: "intermediate", 4: "basic"}
# The first that matches wins: a high court's branch in a prefecture (分院) tries appeals as the high court does.
_LEVELS = (
    ("supreme", re.compile("最高(?:人民)?法?院")),
    ("high", re.compile("高级|高院$|解放军军事法院|兵团分院")),
    ("intermediate", re.compile("中级|中院$|海事法院|知识产权法院|金融法院|(?:战区|军区|总直属)第?.?军事法院")),
    ("basic", re.compile("法院|法庭")),
)
# 朝阳区 and 河北区 are districts of cities far from 朝阳市 and 河北省.
_NO_DISTRICT = "(?![区县])"
_COUNTY = re.compile("(.+[县市区旗])(?:第.)?(?:人民)?法院")
_APPEAL_TO = re.compile(r"(?:上诉[于至]|直接向)([^，。\s]{2,24}中级人民法院)")


@cache
def _provinces() -> dict[str, str]:
    """By abbreviation, by short name and by prefecture."""
    provinces = {"兵": _CORPS, "兵团": _CORPS}
    for province, places in read_data(DATA / "courts.toml").items():
        short = re.sub("省|市|(?:壮族|回族|维吾尔)?自治区", "", province)
        provinces |= dict.fromkeys([short, *places.split()], province)
    return provinces


def province_named(name: str) -> str:
    """By its full or short name or its abbreviation. A prefecture names none."""
    short = re.sub("省$|市$|(?:壮族|回族|维吾尔)?自治区$", "", name)
    province = _provinces().get(short, "")
    return province if len(short) == 1 or province.startswith(short) else ""


@cache
def _counties() -> dict[str, str]:
    listed = read_data(DATA / "counties.toml")
    return {county: province for province, counties in listed.items() for county in counties.split()}


def _by_county(court: str) -> str:
    named = _COUNTY.fullmatch(court)
    if not named:
        return ""
    return _counties().get(named[1][:-1] if len(named[1]) > 2 else named[1], "")


@cache
def _place_pattern() -> re.Pattern[str]:
    places = sorted((place for place in _provinces() if len(place) > 1), key=len, reverse=True)
    return re.compile(f"(?:^|(?<=共和国)|(?<=生产建设))({'|'.join(places)}){_NO_DISTRICT}")


@lru_cache(maxsize=8192)  # China has about 3,500 courts
def _by_name(court: str) -> tuple[str, str, str]:
    """The province that the name states, the province of the prefecture that it names, and the level."""
    level = next((level for level, pattern in _LEVELS if pattern.search(court)), "")
    stated = next((province for province in _provinces().values() if province in court), "")
    place = _place_pattern().search(court)
    implied = _provinces()[place[1]] if place else ""
    if place and implied.startswith(place[1]):
        stated = stated or implied
    return stated, implied, level


def _by_number(case_number: str) -> tuple[str, str]:
    if code := _CODE.search(case_number):
        if code[1] == "最高法":
            return "", "supreme"
        abbreviation, digits = code[1][0], code[1][1:]
        if province := _provinces().get(abbreviation):
            return province, _LEVEL_BY_DIGITS.get(len(digits), "")
    if (high := _EARLIER_HIGH.search(case_number)) and high[1] in _provinces():
        return _provinces()[high[1]], "high"
    return "", "intermediate" if _EARLIER_INTERMEDIATE.search(case_number) else ""


def read_place(judgment: Judgment) -> tuple[str, str]:
    """The province and the court's level. A county's bare name counts last, as it may have been reused."""
    province, level = place_of(judgment.court, judgment.case_number)
    if not province and level == "basic" and (above := _APPEAL_TO.search(judgment.passage("verdict"))):
        province, _ = place_of(above[1], "")
    return province or _by_county(judgment.court), level


def place_of(court: str, case_number: str) -> tuple[str, str]:
    """Each is "" where nothing tells it."""
    province, implied, level = _by_name(court)
    if not (province and level) and case_number:
        numbered_province, numbered_level = _by_number(case_number)
        province, level = province or numbered_province, level or numbered_level
    if level == "supreme":
        return "", level
    return province or implied, level
