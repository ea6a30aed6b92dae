"""Chinese numerals and the dates written with them."""

import re
from datetime import date, datetime, timedelta, timezone
from functools import lru_cache

DIGITS = "零一二三四五六七八九"
_VALUES = {character: i for i, character in enumerate(DIGITS)} | dict.fromkeys("〇○ＯOoΟ０0◯", 0) | {"元": 1}
_N = r"[\d零一二三四五六七八九〇○ＯOoΟ◯]"
_SMALL = r"[\d一二三四五六七八九十元〇]"
WRITTEN_DATE = re.compile(rf"({_N}{{4}})年({_SMALL}{{1,2}})月({_SMALL}{{1,3}})[日号]")
_YEAR_FIRST = re.compile(r"(\d{4})\s?[-/.．／－]\s?(\d{1,2})\s?[-/.．／－]\s?(\d{1,2})(?!\d)|(\d{4})(\d\d)(\d\d)$")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})(?!\d)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"(?:{'|'.join(_MONTHS)})[a-z]*"
_MONTH_NAME = re.compile(
    rf"(?:(?P<day>\d\d?)[- ](?P<after>{_MONTH})|(?P<month>{_MONTH})\.? (?P<second>\d\d?))"
    r"[-., ]+(?P<year>\d{4}|\d\d)\b",
    re.IGNORECASE,
)
_CHINA = timezone(timedelta(hours=8))
_EXCEL_EPOCH = date(1899, 12, 30)


def number_in(numeral: str) -> int:
    if "十" in numeral:
        tens, _, units = numeral.partition("十")
        return 10 * (number_in(tens) if tens else 1) + (number_in(units) if units else 0)
    return int("".join([str(_VALUES.get(character, character)) for character in numeral]))


def in_words(number: int) -> str:
    """An article's number as statutes write it, up to 9999."""
    digits = str(number)
    places = ("千", "百", "十", "")[-len(digits) :]
    words = "".join(DIGITS[int(d)] + (place if d != "0" else "") for d, place in zip(digits, places, strict=True))
    words = re.sub("零+", "零", words).rstrip("零")
    return words.removeprefix("一") if 10 <= number < 20 else words


def _iso(year: int, month: int, day: int) -> str:
    try:
        return date(year, month, day).isoformat() if 1949 <= year < 2100 else ""
    except ValueError:
        return ""


def written_date(text: str) -> str:
    match = WRITTEN_DATE.search(text)
    try:
        return _iso(*map(number_in, match.groups())) if match else ""
    except ValueError:
        return ""


def year_last_readings(value: str) -> dict[str, str]:
    """A date such as 01/02/2020 as ISO, by each order in which it is a date."""
    match = _YEAR_LAST.match(value)
    if not match:
        return {}
    first, second, year = map(int, match.groups())
    readings = {"day first": _iso(year, second, first), "month first": _iso(year, first, second)}
    return {order: day for order, day in readings.items() if day}


@lru_cache(maxsize=8192)  # twenty years of days
def parse_date(value: str) -> str:
    """A date as ISO, or "" if it is none or is ambiguous, as 01/02/2020 is."""
    if match := _YEAR_FIRST.match(value):
        return _iso(*(int(group) for group in match.groups() if group))
    if readings := set(year_last_readings(value).values()):
        return readings.pop() if len(readings) == 1 else ""
    if re.fullmatch(r"[3-9]\d{11}|[12]\d{12}", value):  # milliseconds, as pandas and Java save a date
        return datetime.fromtimestamp(int(value) // 1000, _CHINA).date().isoformat()
    if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", value):
        return (_EXCEL_EPOCH + timedelta(int(value[:5]))).isoformat()
    if match := _MONTH_NAME.match(value):
        year, month = int(match["year"]), _MONTHS.index((match["month"] or match["after"])[:3].lower()) + 1
        return _iso(year + 2000 if year < 100 else year, month, int(match["day"] or match["second"]))
    return written_date(value.replace(" ", ""))
