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
    r"判[决令]1、|[：；。，](?:\d{1,2}(?:[、，）]|[.．](?!\d{1,2}[%％万元倍]))|[一二三四五六七八九十][、，]|（[\d一二三四五六七八九]）)"
)
_GROUNDS = re.compile("事实[和与及]理由|事实理由")
_AMENDS = re.compile(
    r"(?:变更|增加|减少|明确|调整)[^，。；]{0,12}(?:诉讼请求|诉请|请求)|(?:诉讼请求|诉请|请求)[^，。；]{0,30}?(?:变更|增加|减少|调整)[为至到]"
)
_TOLD = re.compile(
    r"(?:判令|诉请|请求|(?:现|故|起诉|法院|本院)，?要求)(?!权)[^。]{0,80}?(?:支付|给付|偿还|返还|归还|赔偿|退还)[^。]{0,200}元[^。]*"
)
# The prayer may come first and be asked for after: 被告应还款500元，望判如所请 (judge as asked).
_AS_ASKED = re.compile(
    r"(?:应当?|要求|令)[^。]{0,40}?(?:支付|给付|偿还|返还|归还|赔偿|退还)[^。]{0,200}元[^。]{0,80}(?=判如所)"
)
_OF_MONEY = re.compile(f"{PAYS.pattern}|[计费金款]|债权|工资|利息|损失|元。?$")
_SHORTEST_PRAYER = 16
_CHANGES = ("变更", "增加", "减少", "明确", "调整")
_ANOTHER_CLAIM = re.compile("反诉|上诉|变更抚养")
_RAISES_TO = re.compile("增加[^，；]{0,6}[为至到]")
_RESTATES = re.compile("请求(?:变更)?为|变更诉讼请求[，：]")
_ASKS_PAYMENT = re.compile("被告[^，；]{0,20}(?:支付|返还|赔偿|给付)原告")
_WAIVES_SUM = re.compile(r"(?:放弃|撤回)[^，。；\d]{0,30}(\d+(?:\.\d+)?)(?:元|的)")
_WAIVES_ITEMS = re.compile(r"(?:放弃|撤回)了?[^，。；]{0,4}第([\d一二三四五六、]{1,5})项(?!(?:诉讼请求|诉请|请求)?中)")
_WHICH = re.compile(r"(?:第|请求|诉请)([\d一二三四五六七八九])(?=项|变更|调整|明确|中|的)")
_ONLY_INTEREST = re.compile(r"^[^元]*(?:利息|违约金)[^元]{0,16}元[^元]*$")
_PRINCIPAL = re.compile("本金|本息|[借货欠]款[及和与]|[共合]计")
_FIXED_INTEREST = re.compile(r"(?:利息|违约金)[^，；元]{0,6}\d[\d.]*万?元")
_OF_THE_APPEAL = re.compile("撤销[原一]审|撤销原判|改判")
# 欠款（暂计至某日共500元）: the sum so far, which stands for an item that names no other.
_SUM_IN_BRACKETS = re.compile(r"（(?:[^（）]{0,80}?(?:暂计|计至|截[至止])[^（）]{0,200}?[为计])?(\d[\d.]*万?元)）")
_THAT_ITEM = re.compile("[该此本]项")
# 借款5000元（当庭变更为6000元）
_AMENDED_IN_BRACKETS = re.compile(
    r"\d[\d.]{0,14}万?元（[^（）\d]{0,16}(?:变更|增加|减少|调整)[为至到](\d[\d.]{0,14}万?元)）"
)
_BEFORE_AMENDMENT = re.compile(r"[由从将][^，。；]{0,30}?元(?=[^，。；]{0,6}(?:变更|增加|减少|调整))")


class Claim(NamedTuple):
    asked: float | None = None
    """NaN if money is asked for but no total can be read."""
    resisted: float | None = None
    """What the claimant asks not to have to pay, as an employer does after losing an arbitration."""
    seeks_release: bool = False
    is_for_money: bool = False
    """Also where it has no total, as with maintenance by the month."""


def _asked_in(item: str) -> list[Term]:
    if "元" not in item and "万" not in item and "0" not in item:
        return []
    if is_security(item) or not _OF_MONEY.search(item):
        return []
    only_declares = ("确认" in item[:6] or "分割" in item) and "债权" not in item and not PAYS.search(item)
    if only_declares:
        return []
    terms = terms_in(item)
    if not terms and (so_far := _SUM_IN_BRACKETS.search(item)):
        return terms_in(so_far[1])
    return terms


def _prayer(judgment: Judgment) -> str:
    """The first statement of the claim that has a sum; a later one repeats it."""
    text, spans = judgment.folded, judgment.sections.get("claim", ())
    if "元" in judgment.claim:
        parts = (text[start:end] for start, end, _ in spans if len(spans) > 1)
        return next((part for part in parts if "元" in part), judgment.claim)
    if len(judgment.claim) < _SHORTEST_PRAYER:  # none was found, or only 请求依法判决
        for start, end, _ in judgment.sections.get("account") or judgment.sections.get("narrative", []):
            if told := _TOLD.search(text, start, end) or _as_asked(text, start, end):
                return "" if _OF_THE_APPEAL.search(told[0]) else told[0]
    return judgment.claim


def _as_asked(text: str, start: int, end: int) -> re.Match[str] | None:
    closing = text.find("判如所", start, end)
    return _AS_ASKED.search(text, max(closing - 330, start), closing + 3) if closing >= 0 else None


def _changes(text: str, start: int, end: int) -> list[int]:
    """Where the claim is said to change. Only the surroundings of a few words are searched, for speed."""
    found = []
    for word in _CHANGES:
        position = text.find(word, start, end)
        while position >= 0:
            near = max(position - 34, start), min(position + 18, end)
            if text.find("请", *near) >= 0 and (change := _AMENDS.search(text, *near)):
                found.append(change.start())
            position = text.find(word, position + 2, end)
    return sorted(found)


def _amendment(judgment: Judgment) -> str:
    """The last sentence of the narrative that changes the claim, from the clause that says so onwards."""
    text, found = judgment.folded, ""
    for start, end, _ in judgment.sections.get("narrative", ()):
        stop = 0
        for position in _changes(text, start, end):
            if position < stop:
                continue
            opening = max(text.rfind("，", start, position), text.rfind("。", start, position), start - 1) + 1
            stop = text.find("。", position, end) if "。" in text[position:end] else end
            sentence = compact(text[opening:stop])
            if "元" in sentence and not _ANOTHER_CLAIM.search(sentence, 0, 30):
                found = sentence
    return found


def _amended(items: list[str], amendment: str) -> list[list[Term]]:
    """The terms of each item. An amendment that does not say which item it changes leaves the total unknown."""
    terms = list(map(_asked_in, items))
    new = terms_in(_BEFORE_AMENDMENT.sub("", amendment))
    which = _WHICH.search(amendment[:30])
    number = int(numeral(which[1]) or 0) if which else 0
    if not which and _THAT_ITEM.search(amendment[:16]):
        number = len(terms) - 1
    if "增加" in amendment[:20] and not _RAISES_TO.search(amendment):
        return [*terms, new]
    if 0 < number < len(terms):
        return [*terms[:number], new, *terms[number + 1 :]]
    has_open_interest = not any(map(_FIXED_INTEREST.search, items))
    if new and _ONLY_INTEREST.search(amendment) and not _PRINCIPAL.search(amendment) and has_open_interest:
        return [*terms, new]
    is_whole = sum(map(len, terms)) <= len(new) or len(_ITEM.findall(amendment)) > 1 or _RESTATES.search(amendment)
    return [new] if is_whole else [[Term(math.nan, "item")]]


def _less_waivers(terms: list[list[Term]], claim: str) -> list[list[Term]]:
    """A claimant gives up an item by its number or by its sum."""
    for waived in _WAIVES_ITEMS.findall(claim):
        numbers = {numeral(number) for number in waived.split("、")}
        terms = [[] if number in numbers else own for number, own in enumerate(terms)]
    for waived in _WAIVES_SUM.findall(claim):
        terms = [[term for term in own if term.value != float(waived)] for own in terms]
    return terms


def _seeks_release(prayer: str) -> bool:
    if "不" not in prayer and "无" not in prayer:
        return False
    return bool(RELEASES.search(prayer, 0, 120)) and not _ASKS_PAYMENT.search(prayer)


def read_claim(judgment: Judgment) -> Claim:
    prayer = compact(_prayer(judgment).replace("\n", "；"))
    if "事实" in prayer:
        prayer = _GROUNDS.split(prayer, 1)[0]
    if _seeks_release(prayer):
        return Claim(resisted=add_up(terms_in(prayer)), seeks_release=True)
    amendment = _amendment(judgment)
    if "元（" in prayer and _AMENDED_IN_BRACKETS.search(prayer):
        prayer = _AMENDED_IN_BRACKETS.sub(r"\1", prayer)
        amendment = "" if _AMENDED_IN_BRACKETS.search(amendment) else amendment
    if amendment:
        prayer = prayer.partition(amendment[:12])[0]
    items = _ITEM.split(prayer)
    terms = _amended(items, amendment) if amendment else list(map(_asked_in, items))
    stated = judgment.claim + amendment
    if "放弃" in stated or "撤回" in stated:
        terms = _less_waivers(terms, stated)
    asked = add_up([term for own in terms for term in own])
    if asked is not None:
        return Claim(asked, is_for_money=True)
    chief = "".join(items[:2])  # the lead-in and the first item
    return Claim(is_for_money=has_sum(chief) and "离婚" not in chief and bool(PAYS.search(chief)))
