"""The money that a claimant asks for, as last amended."""

import math
import re
from typing import NamedTuple

from extractors.judgment.orders.acts import RELEASES, is_security
from extractors.judgment.orders.amounts import PAYS, Term, add_up, has_sum, terms_in
from extractors.text.cleaning import compact
from extractors.text.sums import numeral
from schemas.records import Judgment

# 2、 or 二、 begins an item, but the 2. of 2.5万元 and the 一、 of 第一、二项 do not.
_ITEM = re.compile(
    r"[：；。，](?:\d{1,2}(?:[、，）]|[.．](?!\d{1,2}[%％万元倍]))|[一二三四五六七八九十][、，]|（[\d一二三四五六七八九]）)"
)
_GROUNDS = re.compile("事实[和与及]理由|事实理由")
_AMENDS = re.compile(
    r"(?:变更|增加|减少|明确|调整)[^，。；]{0,12}(?:诉讼请求|诉请|请求)|(?:诉讼请求|诉请|请求)[^，。；]{0,30}?(?:变更|增加|减少|调整)[为至到]"
)
_TOLD = re.compile(
    r"(?:判令|诉请|请求|(?:现|故|起诉|法院|本院)，?要求)(?!权)[^。]{0,80}?(?:支付|给付|偿还|返还|归还|赔偿|退还)[^。]{0,200}元[^。]*"
)
_OF_MONEY = re.compile(f"{PAYS.pattern}|[计费金款]|债权|工资|利息|损失")
_SHORTEST_PRAYER = 16
_WAIVES = re.compile(r"(?:放弃|撤回)了?[^，。；]{0,4}第([\d一二三四五六、]{1,5})项")
_WHICH = re.compile(r"第([\d一二三四五六七八九])项")
_BEFORE_AMENDMENT = re.compile(r"[由从将][^，。；]{0,30}?元(?=[^，。；]{0,6}(?:变更|增加|减少|调整))")


class Claim(NamedTuple):
    asked: float | None
    """NaN if money is asked for but no total can be read."""
    resisted: float | None
    """What the claimant asks not to have to pay, as an employer does after losing an arbitration."""
    seeks_release: bool
    is_for_money: bool = False
    """Also where it has no total, as with maintenance by the month."""


def _asked_in(item: str) -> list[Term]:
    if (
        len(item) < 6
        or is_security(item)
        or (
            item.startswith(("确认", "判令确认", "请求确认", "依法确认"))
            and "债权" not in item
            and not PAYS.search(item)
        )
    ):
        return []
    if _OF_MONEY.search(item):
        return terms_in(item)
    return []


def _prayer(judgment: Judgment) -> str:
    """The first statement of the claim that has a sum; a later one repeats it."""
    text, spans = judgment.folded, judgment.sections.get("claim", ())
    if "元" in judgment.claim:
        parts = (text[start:end] for start, end, _ in spans if len(spans) > 1)
        return next((part for part in parts if "元" in part), judgment.claim)
    if len(judgment.claim) < _SHORTEST_PRAYER:  # none was found, or only 请求依法判决
        for start, end, _ in judgment.sections.get("account") or judgment.sections.get("narrative", []):
            if told := _TOLD.search(text, start, end):
                return told[0]
    return judgment.claim


def _amendment(judgment: Judgment) -> str:
    """The last sentence of the narrative that changes the claim, from the change onwards."""
    text, found = judgment.folded, ""
    for start, end, _ in judgment.sections.get("narrative", ()):
        if all(text.find(word, start, end) < 0 for word in ("变更", "增加诉", "减少", "明确")):
            continue
        stop = 0
        for change in _AMENDS.finditer(text, start, end):
            if change.start() < stop:
                continue
            opening = (
                max(text.rfind("，", start, change.start()), text.rfind("。", start, change.start()), start - 1) + 1
            )
            stop = text.find("。", change.end(), end)
            sentence = compact(text[opening : stop if stop > 0 else end])
            if (
                "元" in sentence
                and "反诉" not in sentence[:30]
                and "上诉" not in sentence[:30]
                and "抚养" not in change[0]
            ):
                found = sentence
    return found


def _amended(items: list[str], amendment: str) -> list[list[Term]]:
    """The terms of each item. An amendment that does not say which item it changes leaves the total unknown."""
    terms = list(map(_asked_in, items))
    new = terms_in(_BEFORE_AMENDMENT.sub("", amendment))
    which = _WHICH.search(amendment[:30])
    number = int(numeral(which[1]) or 0) if which else 0
    if "增加" in amendment[:20] and not re.search("增加[^，；]{0,6}[为至到]", amendment):
        return [*terms, new]
    if 0 < number < len(terms):
        return [*terms[:number], new, *terms[number + 1 :]]
    if (
        sum(map(len, terms)) <= len(new)
        or len(_ITEM.findall(amendment)) > 1
        or re.search("请求(?:变更)?为|变更诉讼请求[，：]", amendment)
    ):
        return [new]
    return [[Term(math.nan, "item")]]


def read_claim(judgment: Judgment) -> Claim:
    prayer = compact(_prayer(judgment).replace("\n", "；"))
    if "事实" in prayer:
        prayer = _GROUNDS.split(prayer, 1)[0]
    if (
        ("不" in prayer or "无" in prayer)
        and RELEASES.search(prayer[:120])
        and not re.search("被告[^，；]{0,20}(?:支付|返还|赔偿|给付)原告", prayer)
    ):
        return Claim(None, add_up(terms_in(prayer)), True)
    amendment = _amendment(judgment)
    if amendment:
        prayer = prayer.partition(amendment[:12])[0]
    items = _ITEM.split(prayer)
    terms = _amended(items, amendment) if amendment else list(map(_asked_in, items))
    for waived in _WAIVES.findall(judgment.claim) if "项" in judgment.claim else ():
        numbers = {numeral(number) for number in waived.split("、")}
        terms = [[] if number in numbers else own for number, own in enumerate(terms)]
    asked = add_up(term for own in terms for term in own)
    chief = "".join(items[:2])  # the lead-in and the first item
    return Claim(
        asked, None, False, asked is not None or (has_sum(chief) and "离婚" not in chief and bool(PAYS.search(chief)))
    )
