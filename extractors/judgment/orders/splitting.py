"""Cut a verdict into its orders, and set apart the costs and notices that follow them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from extractors.text.cleaning import compact
from schemas.decisions import Order
from schemas.records import Judgment

# 一、 or 1. after a stop or a break. The 一、 of 第一、二项 follows neither.
_NUMBER = r"(?:[一二三四五六七八九十]{1,3}[、，．.]|\d{1,2}[、．.](?!\d))"
_BRACKETED = r"（[一二三四五六七八九十]{1,2}）"
_NUMBERED = re.compile(rf"\s*(?:{_NUMBER}|{_BRACKETED})\s*")
# A stop within brackets, as in a note on when a term begins, ends no order.
_NEXT = rf"(?=\s*{_NUMBER}|(?<=[。止算纳清]）)\s*(?:被告|上诉人|原审被告))"
_ITEM_FOLLOWS = rf"(?=\s*(?:{_NUMBER}|(?:{_BRACKETED})?驳回))"
_ENDS = re.compile(
    rf"（[^（）]{{0,300}}）(?P<closes>{_NEXT})?|【[^【】]{{0,300}}】|。|；{_ITEM_FOLLOWS}|\n{_ITEM_FOLLOWS}"
)
# What follows the orders, where no stop comes before it.
_RUNS_ON = re.compile(
    "(?:本案|[一二]审)?(?:案件|本案)(?:受理|诉讼)费|如不服本|如果?未按本?判决|；(?=[限由]?[原被]告)|[，；](?=驳回原告|原告[^，；]{0,20}其[余他])"
    "|；(?=(?:以上|上述|前述)[^，；]{0,8}项)"  # a total of all the orders is no part of the last
)
_COSTS = re.compile(
    r"[（]?(?:本案|本诉|反诉|[一二再原]审|上诉|案件|的|减半|收取|应收|预交|财产|诉讼|诉前|后){0,5}(?:受理|诉讼费|保全费|公告费|诉讼标的)"
    r"|本案适用[^，；]{0,10}，(?:案件)?(?:受理|诉讼)费|[^，；]{0,30}(?:[预已][交缴]|负担|承担)的?(?:本案|案件)*(?:受理|诉讼)费|(?:本案|司法)*(?:鉴定|评估|邮寄)费[^；]{0,40}由"
)
# The first is the warning that interest is doubled on late payment.
_NOTICE = re.compile(
    r"[^，]{0,30}未[能]?[按在依][^，]{0,16}(?:指定|确定|规定)的?(?:履行)?(?:期[间限]|日期|时间)"
    r"|[^，]{0,8}不服本?(?:判决|裁定)|本(?:判决|裁定)书?(?:为终审|送达|立即|一经)|书面上诉的|（?刑期[从自]"
)
_REFUSES = re.compile("驳回|[^费]{0,40}(?:请求|诉请)[^费]{0,8}(?:不予支持|驳回)")
_APPEAL_NOTICE = "如不服本"


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
    """Each with whether it is numbered."""
    stops = [match.end() for match in _ENDS.finditer(text, start, end) if match[0][0] not in "（【" or match.lastgroup]
    for first, last in pairwise([start, *stops, end]):
        number = _NUMBERED.match(text, first, last)
        piece = text[number.end() if number else first : last].lstrip()
        if piece.strip("。； \n"):
            yield last - len(piece), last - len(piece) + len(piece.rstrip()), bool(number)


def _aside(text: str) -> str:
    """`costs` or `notice`, or `other` for an order proper."""
    if ("费" in text or text.startswith(("本案", "案件"))) and _COSTS.match(text):
        return "costs"
    if text.startswith(("如", "逾期", "若", "（如")) and ("加倍" in text or "迟延履行" in text or "上诉" in text):
        return "notice"
    if "申请执行的期" in text or "递交上诉状" in text or ("开户" in text and "元" not in text):
        return "notice"
    return "notice" if _NOTICE.match(text) else "other"


def _run_on(folded: str, start: int, end: int) -> int:
    """Where a second order, or the costs, begin within a sentence; else its end."""
    text = folded[start:end]
    if text.startswith(("维持", "撤销", "变更")) and "判决" in text[:80]:
        return end  # 维持第一项及案件受理费的负担 is one order
    if "案" in text or "如" in text or "其" in text or "，驳回" in text or "；" in text[:-1]:
        follower = _RUNS_ON.search(text, 6)
        if follower and text.count("（", 0, follower.start()) == text.count("）", 0, follower.start()):
            return start + (follower.end() if follower[0] in "，；" else follower.start())
    return end


def orders_between(folded: str, start: int, end: int) -> list[Order]:
    """Of a civil verdict, in which what follows the costs or the warning on late payment is no order, unless it
    is numbered or dismisses.
    """
    notice = folded.find(_APPEAL_NOTICE, start, end)
    orders: list[Order] = []
    is_past_orders = False
    for first, last, is_numbered in _pieces(folded, start, notice if notice > start else end):
        while first < last:
            text = compact(folded[first:last])
            cut = last
            if is_past_orders and not is_numbered and not _REFUSES.match(text):
                act = "costs" if "费" in text and "上诉状" not in text else "notice"
            else:
                act = _aside(text)
            if act == "other" and (cut := _run_on(folded, first, last)) < last:
                text = compact(folded[first:cut])
            is_past_orders = (
                act == "costs" or (act == "notice" and "加倍" in text) or (is_past_orders and not is_numbered)
            )
            orders.append(Order(first, cut, text, act))
            first = cut
    return orders


def read_orders(judgment: Judgment, section: str = "verdict") -> list[Order]:
    """`act` is `costs`, `notice` or, for an order still to be read, `other`."""
    orders = []
    for span in judgment.sections.get(section, ()):
        if judgment.case_type != "criminal":
            orders += orders_between(judgment.folded, span.start, span.end)
            continue
        for start, end, _ in _pieces(judgment.folded, span.start, span.end):
            text = compact(judgment.folded[start:end])
            orders.append(Order(start, end, text, _aside(text)))
    return orders
