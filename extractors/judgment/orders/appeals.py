"""The orders that stand after an appeal: the lower court's, less those struck out, and the new ones."""

import re

from extractors.judgment.orders.acts import Reading, read_act
from extractors.judgment.orders.sides import Sides
from extractors.judgment.orders.splitting import orders_between
from extractors.text.sums import numeral
from schemas.decisions import Order
from schemas.records import Judgment

_DECIDES = re.compile(r"(?:判决|判令)(?:如下)?[：，]|判决(?=驳回|一、)")
_ITEMS = re.compile(r"第[第项一二三四五六七八九十\d、，和及（）]+[项条]")
_QUOTES_A_LIST = re.compile(r"即[：，“]*（?[一二三四五六七八九\d][、．.）]")
_NUMBER = re.compile(r"[一二三四五六七八九十]+|\d+")
_NUMBERED = re.compile(r"([一二三四五六七八九十]+|\d+)[、，．.]\s*$")


def _lower_orders(judgment: Judgment, sides: Sides) -> list[tuple[float | None, Reading]]:
    """Each with its number. A sentence that has none belongs to the item before it."""
    text = judgment.folded
    for start, end, _ in reversed(judgment.sections.get("lower-opinion", ())):
        if openings := list(_DECIDES.finditer(text, start, end)):
            numbered, number = [], None
            for order in orders_between(text, openings[-1].end(), end):
                if written := _NUMBERED.search(text, max(order.start - 6, 0), order.start):
                    number = numeral(written[1])
                if order.act == "costs":
                    break  # the section may run on into the appeal's evidence
                if order.act == "other":
                    numbered.append((number, read_act(order, sides, is_review=False)))
            return numbered
    return []


def _items(text: str) -> set[float | None]:
    listed = _ITEMS.search(text)
    return set(map(numeral, _NUMBER.findall(listed[0]))) if listed else set()


def _strikes(order: Order) -> bool:
    return order.act in ("quash", "vary") and ("撤销" in order.text or "变更" in order.text)


def mark_quotations(readings: list[Reading]) -> None:
    """In 维持第一、二项，即：一、…；二、…, the second item is affirmed too, and is no new order."""
    left, act = 0, ""
    for position, (order, *_) in enumerate(readings):
        if order.act in ("affirm", "quash", "vary"):
            left, act = (len(_items(order.text)) - 1 if _QUOTES_A_LIST.search(order.text) else 0), order.act
        elif left > 0:
            left, order.act = left - 1, act
            if act == "quash":
                readings[position] = Reading(order)


def standing_orders(judgment: Judgment, own: list[Reading], sides: Sides) -> list[Reading] | None:
    """None if some of them are neither quoted nor restated."""
    struck = [_items(reading.order.text) for reading in own if _strikes(reading.order)]
    affirmed = [reading for reading in own if reading.order.act == "affirm"]
    if not affirmed and set() in struck:
        return own
    lower = _lower_orders(judgment, sides)
    if not lower:
        return (
            own if affirmed and all("即" in order.text or "维持" not in order.text for order, *_ in affirmed) else None
        )
    gone = set().union(*struck)
    if struck and not gone & {number for number, _ in lower}:
        return None
    kept = [reading for number, reading in lower if number not in gone]
    return kept + [reading for reading in own if reading.order.act != "affirm"]
