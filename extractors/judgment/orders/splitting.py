"""Cut a verdict into its orders, and set apart the costs and notices that follow them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from extractors.text.cleaning import compact
from schemas.decisions import Order
from schemas.records import Judgment

# 一、 or 1. after a stop or a break. The 一、 of 第一、二项 follows neither.
_NUMBER = r"(?:[一二三四五六七八九十]{1,3}[、，．.]|\d{1,2}[、．.](?!\d))"
_NUMBERED = re.compile(rf"\s*{_NUMBER}\s*")
# A stop within brackets, as in a note on when a term begins, ends no order.
_NEXT = rf"(?=\s*{_NUMBER}|(?<=[。止算纳清]）)\s*(?:被告|上诉人|原审被告))"
_ENDS = re.compile(rf"（[^（）]{{0,300}}）(?P<closes>{_NEXT})?|。|[；\n](?=\s*{_NUMBER})")
_COSTS = re.compile(
    r"[（]?(?:本案|本诉|反诉|[一二再]审|上诉|案件|的|减半|收取|应收|预交|财产){0,5}(?:受理费|诉讼费|保全费|公告费)"
)
_NOTICE = re.compile(
    r"[^，]{0,30}未[能]?按[^，]{0,16}(?:指定|确定|规定)的?期[间限]"  # interest is doubled on late payment
    r"|[^，]{0,8}不服本?(?:判决|裁定)|本(?:判决|裁定)为终审|书面上诉的|（?刑期[从自]"
)


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    stops = [match.end() for match in _ENDS.finditer(text, start, end) if match[0][0] != "（" or match.lastgroup]
    for first, last in pairwise([start, *stops, end]):
        number = _NUMBERED.match(text, first, last)
        piece = text[number.end() if number else first : last].lstrip()
        if piece.strip("。； \n"):
            yield last - len(piece), last - len(piece) + len(piece.rstrip())


def read_orders(judgment: Judgment, section: str = "verdict") -> list[Order]:
    """`act` is `costs`, `notice` or, for an order still to be read, `other`."""
    orders = []
    for span in judgment.sections.get(section, ()):
        for start, end in _pieces(judgment.folded, span.start, span.end):
            text = compact(judgment.folded[start:end])
            act = "costs" if _COSTS.match(text) else "notice" if _NOTICE.match(text) else "other"
            orders.append(Order(start, end, text, act))
    return orders
