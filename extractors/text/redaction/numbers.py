"""Numbers that their shape alone shows to be personal: identity, phone, card and passport numbers."""

import re
from collections.abc import Iterator

DASHES = "-－‐‑‒–—―−﹣~～"
DOTS = ".．·•/_"
MASKS = "*＊×xXｘＸ"
DIGIT = "[0-9０-９]"
WRAP = "[ \\n\u3000]{1,8}+"  # spaces, or a line break with its indent
GAP = f"(?:(?:{WRAP})?[{re.escape(DASHES)}]{{1,2}}(?:{WRAP})?|{WRAP})"
GAP_OR_DOT = f"(?:{GAP}|[{DOTS}])"
UNIT = "[余多]?[万亿千]?[余多]?(?:[美港欧日]?元|股(?![东份权]))"

_D = DIGIT
_NEXT_DIGIT = f"(?:(?:{WRAP})?{_D})"
_CHECK_LETTER = f"(?:(?:{WRAP})?[xXｘＸ](?![A-Za-z]))?"
# Digits after a gap belong to the number unless they are a year, a sum or the number of an item.
_NO_DATE_OR_SUM = f"(?![.．\\-]{_D}|[年月]|{UNIT})"
_SPACED = f"{_D}{_NEXT_DIGIT}{{10,30}}(?!{_D}|[、.．]){_NO_DATE_OR_SUM}{_CHECK_LETTER}"
_UNBROKEN = f"{_D}{{11,}}+{_CHECK_LETTER}"
# Two fours may be a span of years.
_CARD_IN_FOURS = f"{_D}{{4}}(?:{GAP}{_D}{{4}}(?!年)){{2,}}(?:{GAP}?{_D}{{1,4}}{_NO_DATE_OR_SUM})?"
_CARD_WITH_DOTS = f"{_D}{{4}}(?:[{DOTS}]{_D}{{4}}){{3}}(?:[{DOTS}]?{_D}{{1,3}})?"
_BIRTH_DAY = f"(?:19|20|１９|２０){_D}{{2}}{GAP_OR_DOT}?[01０１]{_D}{GAP_OR_DOT}?[0-3０-３]{_D}"
_IDENTITY = f"{_D}{{6}}{GAP_OR_DOT}?{_BIRTH_DAY}{GAP_OR_DOT}?{_D}{{3}}[0-9０-９xXｘＸ]"
_IDENTITY_IN_PARTS = f"{_D}{{6}}{GAP}(?:{_D}{{8}}{GAP}{_D}{{3}}[0-9０-９xX]|{_D}{{10,13}})"
_COUNTRY = f"(?:(?:[+＋]|00)?(?:86|８６)[）)]?{GAP_OR_DOT}?)?"
_MOBILE_START = "[1１][3-9３-９]"
_MOBILE_GROUPS = (  # 3-4-4, 4-3-4 and 4-4-3, since any grouping would take in a range of sums
    f"{_D}{GAP_OR_DOT}?{_D}{{4}}{GAP_OR_DOT}?{_D}{{4}}|{_D}{{2}}{GAP_OR_DOT}{_D}{{3}}{GAP_OR_DOT}{_D}{{4}}"
    f"|{_D}{{2}}{GAP_OR_DOT}{_D}{{4}}{GAP_OR_DOT}{_D}{{3}}"
)
_MOBILE = f"{_COUNTRY}{_MOBILE_START}(?:{_MOBILE_GROUPS}|{_NEXT_DIGIT}{{9}}{_NO_DATE_OR_SUM})"
_AREA_CODE = f"[0０][1-9１-９]{_D}{{1,2}}"  # its zero tells a landline from a range of sums
_LANDLINE = f"{_AREA_CODE}(?:[）)]{GAP}?|{GAP_OR_DOT}){_D}{{3,4}}{GAP_OR_DOT}?{_D}{{4}}"
# Numbers that the court masked in part. A single × is a multiplication.
_MASKED = f"{_D}{{3,}}+[{MASKS}]{{2,}}+{_D}{{2,}}+[xX]?(?![年月]|{UNIT})|{_D}{{10,}}+[{MASKS}]{{2,}}+"
_MOBILE_CUT_SHORT = f"{_MOBILE_START}{_D}{{3,7}}[{MASKS}]{{2,}}+(?!{UNIT})"
_PASSPORT = f"(?:E[A-HJ-NP-Z]{_D}{{7}}|[EGＥＧ]{_NEXT_DIGIT}{{8}})"
_HONG_KONG_OR_MACAO = f"(?:[A-Z]{{1,2}} ?{_D}{{6}}|[157]{_D}{{6}}) ?[（(][0-9０-９A][）)]"
_TAIWAN = f"[A-Z][12]{_D}{{8}}"
_DOCUMENT = f"(?<![A-Za-z])(?:{_PASSPORT}|{_TAIWAN})(?![A-Za-z\\-])"
_SHAPES = (
    _IDENTITY,
    _SPACED,
    _UNBROKEN,
    _CARD_IN_FOURS,
    _CARD_WITH_DOTS,
    _IDENTITY_IN_PARTS,
    _MOBILE,
    _LANDLINE,
    _MASKED,
    _MOBILE_CUT_SHORT,
    _DOCUMENT,
)
# No digit stands on either side, so that a piece of a longer number is not taken for a whole one.
_NUMBER = re.compile(f"(?<!{_D})(?:{_HONG_KONG_OR_MACAO}|(?:{'|'.join(_SHAPES)})(?!{_D}))")
_SURELY_PERSONAL = re.compile(f"{_IDENTITY}|{_MOBILE}|62{_D}{{14,17}}")
_SUM_FOLLOWS = re.compile(f"(?:[.．]{_D}{{1,2}})?{UNIT}")
_FIGURE_BEGINS = re.compile(f"(?:(?<!{_D}){_D}{{1,9}}[.．]|人民币|[¥￥])$")  # a rate's decimals, or a sum
_PAPER = "合同|协议|保单|保险单|订单|发票|借据|票据|汇票|专利|公告|信用代码"
_PAPER_BEGINS = re.compile(
    f"(?:(?:{_PAPER})书?[》（(]{{0,2}}(?:编号|号码?)?|(?<![案证户卡])编号|第)[为是：: “（(]{{0,3}}[A-Za-z\\-]{{0,8}}$"
)
_LONGEST_SUM = 14


def _is_impersonal(text: str, number: re.Match[str]) -> bool:
    """A large sum, the decimals of a rate, or the number of a contract or another paper."""
    start, end = number.span()
    is_round = number[0].endswith("000")
    is_personal = bool(_SURELY_PERSONAL.fullmatch(number[0]))
    if _SUM_FOLLOWS.match(text, end) and end - start <= _LONGEST_SUM and (is_round or not is_personal):
        return True
    if is_personal:
        return False
    if end - start <= _LONGEST_SUM and number[0].isdigit() and _FIGURE_BEGINS.search(text, max(start - 10, 0), start):
        return True
    return bool(_PAPER_BEGINS.search(text, max(start - 20, 0), start))


def personal_numbers(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Within a run of digits and of what numbers are written with."""
    for number in _NUMBER.finditer(text, start, end + 3):  # with the unit that may follow
        if number.start() < end and not _is_impersonal(text, number):
            yield number.span()
