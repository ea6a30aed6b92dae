"""The articles in a run of numbers, such as 第二十五、二十六条第一款、第五十二至五十三条."""

import re
from functools import lru_cache
from typing import NamedTuple

from extractors.text.numerals import in_words
from extractors.text.sums import numeral

_DIGITS = r"零〇○一二两三四五六七八九十百千\d"
_UNITS = "条款项目"
_JOINS = "、，；和及与或至到~～—－\\-"
# With no 第 a number needs more after it, so the 二 of 解释（二） or 解释二 stays in the statute's name.
_FIRST = f"[第{_DIGITS}](?:(?<=第)|[{_DIGITS}]*+(?=[条、至之]))"
RUN = f"{_FIRST}[第{_DIGITS}{_UNITS}{_JOINS}之（）]++"
_NUMBER = re.compile(
    f"(?P<join>[{_JOINS}]*)(?P<ordinal>第*)(?P<bracket>（?)第?(?P<number>[{_DIGITS}]+)）?"
    f"(?P<early>之[一二三四五六七八九](?=条))?(?P<unit>[{_UNITS}]?)条?"
    "(?P<inserted>(?:之[一二三四五六七八九1-9](?![十百条款])(?:[、和及](?=之))?)*)"
)
_BETWEEN_ENTRIES = re.compile("[、，](?<=[条款项].)(?=第)")
_RANGES = frozenset("至到~～—－-")
MOST_PARAGRAPHS = 12  # a higher number with no unit is an article's
LONGEST_RANGE = 60
LAST_ARTICLE = 1260  # of the Civil Code, the longest statute


class Provisions(NamedTuple):
    articles: tuple[str, ...]
    length: int
    """Characters of the run that the numbers take up."""


@lru_cache(maxsize=4096)
def _value(written: str) -> int:
    return int(numeral(written[:12].replace("○", "零")) or 0)


@lru_cache(maxsize=4096)
def article_words(number: int, inserted: str = "") -> str:
    return f"第{in_words(number)}条{inserted}"


def insertion(which: str) -> str:
    """之一, which marks an article inserted by amendment."""
    return f"之{in_words(_value(which))}"


def _is_article(numbers: list[re.Match[str]], place: int, ends_citation: bool) -> bool:
    """A number with no unit takes that of the next number with one, unless it is too high to be a paragraph's."""
    own = numbers[place]
    is_high = _value(own["number"]) > MOST_PARAGRAPHS and not own["bracket"]
    if own["unit"] and own["ordinal"] and is_high:  # 第六十七款 is a slip for 第六十七条
        return own["unit"] in "条款"
    if own["unit"] and own["unit"] != "条":
        return False
    follows_article = place > 0 and numbers[place - 1]["unit"] == "条" and not own["join"]
    if own["unit"] == "条":  # 第七十三条第二条 is a slip for 第二款
        return is_high or not follows_article or _value(numbers[place - 1]["number"]) <= MOST_PARAGRAPHS
    if own["bracket"] or (follows_article and not is_high):
        return False
    unit = next((later["unit"] for later in numbers[place + 1 :] if later["unit"]), "")
    if unit:
        return unit == "条" or (is_high and unit == "款")
    return is_high and ends_citation and bool(numbers[0]["ordinal"])


@lru_cache(maxsize=8192)
def read_provisions(run: str, ends_citation: bool) -> Provisions:
    """`ends_citation` says that 规定 or another statute follows, so a last number is no chapter, sum or year."""
    # Many lists are new, but their entries recur, so each entry is read once.
    *entries, last = _BETWEEN_ENTRIES.split(run)
    articles: list[str] = []
    for entry in entries:
        articles += _read_entry(entry, False).articles
    ending = _read_entry(last, ends_citation)
    return Provisions((*articles, *ending.articles), len(run) - len(last) + ending.length)


@lru_cache(maxsize=8192)
def _read_entry(run: str, ends_citation: bool) -> Provisions:
    numbers = list(_NUMBER.finditer(run[:600]))
    articles: list[str] = []
    previous = 0
    for place, own in enumerate(numbers):
        if own["unit"] == "项":
            continue
        number = _value(own["number"])
        if not 0 < number <= LAST_ARTICLE or not _is_article(numbers, place, ends_citation):
            continue
        if own["join"] in _RANGES and previous and number - previous <= LONGEST_RANGE:
            articles += map(article_words, range(previous + 1, number))
        inserted = own["early"] or own["inserted"]
        if not inserted or own["unit"] == "款":
            articles.append(article_words(number))
        else:
            articles += [article_words(number, insertion(which)) for which in re.findall("之(.)", inserted)]
        previous = number
    return Provisions(tuple(articles), numbers[-1].end() if numbers else 0)
