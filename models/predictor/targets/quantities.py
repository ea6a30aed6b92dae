"""The sums, weights and counts in an account of a crime, by which the law grades its sentence."""

import math
import re
from collections.abc import Sequence

import numpy as np

from extractors.text.sums import numeral
from models.ngrams.scorer import REACH

# For each measure, a middling amount and the worth of each unit.
_MEASURES: dict[str, tuple[float, dict[str, float]]] = {
    "yuan": (20_000, {"元": 1, "美元": 7}),
    "grams": (10, {"克": 1, "g": 1, "千克": 1000, "公斤": 1000, "kg": 1000}),
    "blood alcohol": (150, {"mg": 1, "毫克": 1}),
    "times": (2, {"次": 1, "起": 1}),
    "people": (2, {"人": 1, "名": 1}),
    "timber and land": (20, {"立方米": 1, "亩": 1}),
    "things": (5, dict.fromkeys("支株棵张份只", 1)),
}
_UNITS = {
    unit: (place, worth / middling)
    for place, (middling, units) in enumerate(_MEASURES.values())
    for unit, worth in units.items()
}
_NUMBER = r"\d[\d,]{0,14}+(?:\.\d{1,6}+)?|[一二两三四五六七八九十][零一二三四五六七八九十百千万]{0,9}+"
_ROUGHLY = "[余多]?"  # 30余万元 and 30万余元
_QUANTITY = re.compile(f"({_NUMBER}){_ROUGHLY}([万亿]?){_ROUGHLY}({'|'.join(_UNITS)})")
_FARTHEST = 8.0  # in natural logarithms from the middling amount
_STEP = 4.0  # which count for one
SIZE = 2 + 3 * len(_MEASURES)


def largest_amounts(fact: str) -> dict[int, float]:
    """For each measure that is mentioned, its largest amount as a multiple of the middling one."""
    largest: dict[int, float] = {}
    for number, multiple, unit in _QUANTITY.findall(fact):
        place, worth = _UNITS[unit]
        amount = worth * (numeral(number + multiple) or 0)
        if amount > largest.get(place, 0):
            largest[place] = amount
    return largest


def quantities(facts: Sequence[str]) -> np.ndarray:
    """A row a case: a constant, its length, and for each measure whether it is given and how far below or above."""
    rows = np.zeros((len(facts), SIZE), np.float32)
    for row, fact in zip(rows, facts, strict=True):
        row[:2] = 1, math.log((len(fact) + 50) / 500) / _STEP
        for place, amount in largest_amounts(fact[: 4 * REACH]).items():
            distance = max(-_FARTHEST, min(math.log(amount), _FARTHEST)) / _STEP
            row[2 + 3 * place : 5 + 3 * place] = 1 / _STEP, min(distance, 0), max(distance, 0)
    return rows
