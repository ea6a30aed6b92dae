"""Features that have a value: a rate, a sum, a weight, a party's kind. A scheme names the bands of each."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from extractors.text.sums import numeral
from schemas.elements import Definition, Element, Evidence, Scheme
from schemas.records import Span

MOST_READ = 1000  # characters of the facts; a long judgment goes on to lesser counts and to its evidence
HEAD = 1200  # characters in which the parties are listed


class Amount(NamedTuple):
    value: float
    start: int
    end: int


_FIGURE = r"\d{1,12}+(?:，\d{3})*+(?:\.\d{1,4})?+"
_NUMBER = rf"(?:{_FIGURE}|[一二两三四五六七八九十壹贰叁肆伍]{{1,3}})"
# Each amount has two groups: its figure, and what that is multiplied by, which may be empty.
_LOAN = re.compile(rf"(?:借款|本金|贷款|借到|欠款)[^\d。，；]{{0,8}}({_FIGURE})(万)?[余多]?元")
_ALCOHOL = re.compile(rf"含量[^\d。，]{{0,6}}({_FIGURE})()(?:mg|MG|毫克|㎎)")
# These two read the text backwards, so that they begin with their unit and not at every digit of every date.
_BACKWARD_FIGURE = r"(?:\d{1,4}\.)?(?:\d{3}，)*\d{1,12}"
_SUM = re.compile(rf"元[余多]?(万)?({_BACKWARD_FIGURE})")
_GRAMS = re.compile(rf"克(千)?余?({_BACKWARD_FIGURE})")  # not 毫克
_DRUGS = re.compile("毒|甲基苯丙胺|海洛因|氯胺酮")
_TIMES = {None: 1, "": 1, "千": 1000, "万": 10_000}
# 月息1分5 and 年利率为12%, or 利率每月3% and 利息2分.
# The gaps hold no digit or stop, so a date or a sum is never the rate.
_RATE = re.compile(
    rf"(?P<period>[年月日])(?:利率|利息|息|利)[^\d。，；]{{0,4}}?(?P<number>{_NUMBER})(?P<unit>[%％‰分厘角毛])(?P<tenths>[1-9五])?"
    rf"|利[息率][^\d。，；年月日]{{0,4}}?(?:每?(?P<later_period>[年月日]))?(?P<bare>{_NUMBER})(?P<bare_unit>[%％‰分厘])"
)
_INTEREST = re.compile("[利息]")  # among the first two characters of every rate, and far quicker to find
# 按每月3%计算利息, and interest given as a sum: 每月利息600元
_EACH_MONTH = re.compile(rf"每月按?({_FIGURE})[%％]")
_MONTHLY_SUM = re.compile(rf"(?:月利?息为?|利息按?为?每月)({_FIGURE})()元")
_AGREED = re.compile("约定|载明|言明|承诺|注明|写明|内容|今借|出具|口头")
_PERCENT = {"%": 1, "％": 1, "‰": 0.1, "分": 1, "厘": 0.1, "角": 10, "毛": 10}
_A_YEAR = {"年": 1, "月": 12, "日": 365}
_HIGHEST_MONTHLY = 6  # percent; a higher rate with no period is a year's
_PARTY = re.compile(
    r"(?P<role>[原被]告)(?<![（与系述上两二三四五]..)"  # not （反诉被告）, 系被告之妻 or 上述二被告
    r"(?!之|的|系|共同|委托)(?:（[^）]{1,12}）)?：?(?P<name>(?:(?!被告)[^，。：\n]){2,40})"
)
_NARRATIVE = re.compile("诉称|提出诉讼请求|诉讼请求：|一案|起诉[称请要]")  # not counsel's power to 变更诉讼请求
_TELLS = re.compile(r"^[与向因于和]|借款\d")  # 原告与被告系朋友 opens a story, and lists nobody
_ORGANISATION = re.compile("公司|银行|信用社|联社|合作社|委员会|中心|[厂店矿场部院校所]$")


def _value(figure: str, multiple: str | None) -> float:
    return float(figure.replace("，", "")) * _TIMES[multiple]


def _largest(pattern: re.Pattern[str], text: str, start: int, end: int) -> Amount | None:
    matches = pattern.finditer(text, start, end)
    return max((Amount(_value(match[1], match[2]), *match.span()) for match in matches), default=None)


def _largest_backwards(pattern: re.Pattern[str], text: str, start: int, end: int) -> Amount | None:
    matches = pattern.finditer(text[start:end][::-1])
    amounts = (Amount(_value(own[2][::-1], own[1]), end - own.end(), end - own.start()) for own in matches)
    return max(amounts, default=None)


def _drug_grams(text: str, start: int, end: int) -> Amount | None:
    if text.find("克", start, end) < 0 or not _DRUGS.search(text, start, end):
        return None
    return _largest_backwards(_GRAMS, text, start, end)


def _yearly_percent(match: re.Match[str]) -> float:
    unit, period = match["unit"] or match["bare_unit"], match["period"] or match["later_period"]
    number = numeral(match["number"] or match["bare"]) or 0
    if unit == "分" and match["tenths"]:  # 1分5 is 1.5%
        number += (numeral(match["tenths"]) or 0) / 10
    percent = number * _PERCENT[unit]
    if period == "年" and unit in "分厘":  # a year's 一分 is a tenth, though a month's is a hundredth
        return percent * 10 if percent < _HIGHEST_MONTHLY else percent
    return round(percent * _A_YEAR[period or ("月" if percent <= _HIGHEST_MONTHLY else "年")], 4)


def _agreed_rate(text: str, start: int, end: int) -> Amount | None:
    """The first rate in a sentence about the agreement. What is claimed in court is often the legal limit instead."""
    first = _INTEREST.search(text, start, end)
    for match in _RATE.finditer(text, max(first.start() - 1, start), end) if first else ():
        sentence = max(text.rfind("。", start, match.start()), start)
        is_claimed = text[match.start() - 2 : match.start()].endswith(("按", "按照", "逾期"))
        if _AGREED.search(text, sentence, match.end()) or not is_claimed:
            return Amount(_yearly_percent(match), *match.span())
    if monthly := _EACH_MONTH.search(text, start, end):
        return Amount(_value(monthly[1], None) * _A_YEAR["月"], *monthly.span())
    interest = _largest(_MONTHLY_SUM, text, start, end)
    if interest and (loan := _largest(_LOAN, text, start, end)) and loan.value:
        return interest._replace(value=round(100 * _A_YEAR["月"] * interest.value / loan.value, 4))
    return None


@lru_cache(maxsize=1)  # three quantities ask in turn
def _listed(text: str) -> list[re.Match[str]]:
    """The entries of the list of parties, if the text opens with one."""
    narrative = _NARRATIVE.search(text, 0, HEAD)
    if not narrative:
        return []
    end = max(text.rfind("。", 0, narrative.start()), text.rfind("\n", 0, narrative.start()), 0)
    parties = list(_PARTY.finditer(text, 0, end))
    if any(_TELLS.search(party["name"]) for party in parties):
        return []
    return parties


def _party_count(role: str, only_organisations: bool, text: str, start: int, end: int) -> Amount | None:
    parties = [party for party in _listed(text) if party["role"] == role]
    if not parties:
        return None
    counted = [party for party in parties if not only_organisations or _ORGANISATION.search(party["name"])]
    return Amount(len(counted), *(counted or parties)[-1].span("name"))


Reader = Callable[[str, int, int], Amount | None]
READERS: dict[str, Reader] = {
    "agreed yearly rate": _agreed_rate,
    "sum lent": partial(_largest, _LOAN),
    "largest sum": partial(_largest_backwards, _SUM),
    "grams of drugs": _drug_grams,
    "blood alcohol": partial(_largest, _ALCOHOL),
    "defendants": partial(_party_count, "被告", False),
    "organisations suing": partial(_party_count, "原告", True),
    "organisations sued": partial(_party_count, "被告", True),
}


class Measurer:
    def __init__(self, scheme: Scheme) -> None:
        self._bands: dict[tuple[str, str], list[tuple[Element, Definition]]] = {}
        for element, definition in scheme.definitions():
            if definition.quantity:
                self._bands.setdefault((definition.domain, definition.quantity), []).append((element, definition))

    def evidence(self, text: str, sections: Mapping[str, Sequence[Span]], domains: set[str]) -> Iterator[Evidence]:
        """The band of each quantity, by the court's findings or failing that by the claimant's account."""
        for (domain, quantity), bands in self._bands.items():
            if domain in domains and (found := _first_told(READERS[quantity], text, sections)):
                amount, by = found
                for element, definition in bands:
                    if definition.holds(amount.value):
                        yield Evidence(element, amount.start, amount.end, by)


def _first_told(read: Reader, text: str, sections: Mapping[str, Sequence[Span]]) -> tuple[Amount, str] | None:
    for name, by in (("findings", "court"), ("account", "claimant")):
        for span in sections.get(name, ())[:1]:
            if amount := read(text, span.start, min(span.end, span.start + MOST_READ)):
                return amount, by
    return None
