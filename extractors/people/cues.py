"""Names that the weights pass over, known by a part of their own or by a word beside them."""

import re
from collections.abc import Iterator
from functools import cache

from extractors.people.finding import is_personal_name, lists
from extractors.text.characters import Literals

_LONGEST = 10
# Names are written with these too, but at a name's edge they are far more often words: also, all, let, buy, come.
_WORDS_TOO = frozenset("也都再则让买来加提保包毕别合赔查道登定多发果黑甲里利明内普其奇然仁日若什提托万约增才曾拉冈乐")
# 巴特尔商贸有限公司 and 扎西乡 are a firm and a place, unless a small word such as 在 (at) comes between.
_BODY_FOLLOWS = re.compile(
    "[省市县区镇乡村路街巷旗寺湖山牌]|苏木|嘎查|(?:(?![的在到与和向从将把于是系为去至往经])[\u4e00-\u9fff]){0,6}"
    "(?:公司|[酒饭商药]店|宾馆|[茶餐]馆|餐厅|超市|小区|市场|广场|医院|合作社|[大中小]学)"
)
# A firm may be 原告 or 被告, but only a person is one of these, or has a sex or a passport.
_BEFORE_LATIN = ("被告人", "被害人", "证人")
_AFTER_NAME = (
    "（护照",
    "，护照",
    "（中文名",
    "（男",
    "（女",
    "，男，",
    "，女，",
    "（另案",
    "（在逃",
    "（已判",
    "（19",
    "（20",
)
# Between a role or kin and such details, even a word is a name.
_INTRODUCED = re.compile(
    "(?:[告害证外案]人|伙同|[其之][妻夫子女父母孙]|[长次儿孙妻]子|[长次孙]女|女儿)([\u4e00-\u9fff]{2,3})\\Z"
)
_LATIN = "[A-Z][A-Za-z'\\-]{1,20}(?:[ ,·][A-Z][A-Za-z'\\-]{0,20}){0,4}"
_LATIN_NEXT = re.compile(f"[：为]?({_LATIN})(?![A-Za-z\\d某])")
_LATIN_LAST = re.compile(f"(?<![A-Za-z\\d])({_LATIN})\\Z")
# The court's own words for a child whose name follows, however like a word that name is.
_BEFORE_CHILD = ("婚生女", "婚生子", "婚生女儿", "婚生儿子", "取名", "起名", "名叫", "养女", "养子", "继女", "继子")
_CHILD = re.compile("[为叫]?((?:(?![某由随的])[\u4e00-\u9fff]){2,3})(?=[，。；、（]|[由随][原被其])")
# Relation, to grow up, and the times and small words that open with what is also a surname.
_NO_NAME = re.compile("关系|成[年长人家]|[时后前中处人丁]$|^[方于向和经从应时常都曾]")


@cache
def _anchors() -> tuple[list[str], Literals]:
    words = [*lists()["name_parts"].split(), *_BEFORE_LATIN, *_AFTER_NAME, *_BEFORE_CHILD]
    return words, Literals([*words, *lists()["false_parts"].split()], longest=True)


@cache
def _spelling() -> frozenset[str]:
    return frozenset(lists()["transliteration"]) - _WORDS_TOO


def _spans_of_names(text: str, parts: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Each part with the name's other characters, and with any part that it then touches."""
    spans: list[tuple[int, int]] = []
    for start, end in parts:
        first, last = max(start - _LONGEST, 0), min(end + _LONGEST, len(text))
        while start > first and text[start - 1] in _spelling():
            start -= 1
        while end < last and text[end] in _spelling():
            end += 1
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _transliterated(text: str, parts: list[tuple[int, int]]) -> Iterator[str]:
    for start, end in _spans_of_names(text, parts):
        is_masked = text.startswith("某", end)
        if end - start <= _LONGEST and not is_masked and not _BODY_FOLLOWS.match(text, end):
            yield text[start:end]


def _han(match: re.Match[str] | None) -> Iterator[str]:
    if match and match[1][0] in lists()["surnames"] and is_personal_name(match[1]) and not _NO_NAME.search(match[1]):
        yield match[1]


def _latin(match: re.Match[str] | None) -> Iterator[str]:
    if match and len(set(match[1].upper()) - set("X ")) > 2:  # not XXX, nor initials
        yield match[1]


def _before_details(text: str, end: int, details: str) -> Iterator[str]:
    is_dated = details[-1].isdigit()
    if is_dated and "生" not in text[end : end + 16].partition("）")[0]:
        return  # a case's number or an event, and no birth
    if text[end - 1 : end].isascii():
        yield from _latin(_LATIN_LAST.search(text, max(end - 60, 0), end))
    else:
        yield from _han(_INTRODUCED.search(text, max(end - 5, 0), end))


def cued_names(text: str) -> list[str]:
    """In a normalised text, once each."""
    words, anchors = _anchors()
    names: list[str] = []
    parts = []
    for index, start, end in anchors.find(text):
        if index >= len(words):
            continue  # an ordinary word that holds a part
        word = words[index]
        if word in _BEFORE_LATIN:
            names += _latin(_LATIN_NEXT.match(text, end))
        elif word in _AFTER_NAME:
            names += _before_details(text, start, word)
        elif word in _BEFORE_CHILD:
            names += _han(_CHILD.match(text, end))
        else:
            parts.append((start, end))
    return list(dict.fromkeys([*names, *_transliterated(text, parts)]))
