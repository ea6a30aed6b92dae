"""Find the full names of people in running text."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from extractors.rulebook import DATA, read_data
from extractors.text.characters import utf32

LEAST_ODDS = 0.3
COMMON_SURNAMES = 80
WEIGHTS = DATA / "name-weights.npz"
_PREPOSITIONS = "向和于经从同"
_DOTS = "·•・"
DOT = f"[{_DOTS}]"
# 绰号“黄毛”, or “黄毛”的男子. A bare 叫“…” is as often said of a drug or a shop.
_SAYS_ALIAS = "|".join(
    f"(?<={cue}“)|(?<={cue}[为叫是：]“)" for cue in ("绰号", "外号", "化名", "又名", "别名", "用名", "小名")
)
_PERSON_FOLLOWS = "的?(?:男子|女子|男人|女人|人[，。手处])|（(?:另案|在逃|身份|已判|真实)"
_NICKNAME = "((?:(?!某)[\u4e00-\u9fff]){2,4})"
_ALIAS = re.compile(f"“(?=.{{2,4}}”)(?:(?:{_SAYS_ALIAS}){_NICKNAME}”|{_NICKNAME}”(?={_PERSON_FOLLOWS}))")
_FROM_DOT = re.compile(f"{DOT}[\u4e00-\u9fff{_DOTS}]++")
_MOST_BEFORE_DOT = 13  # characters that `_transliterated` takes
_NAME_SHAPE = re.compile(f"[\u3400-\u9fff]{{2,8}}(?:{DOT}[\u3400-\u9fff]{{1,8}}){{0,3}}")
_MASKED = "某|^.[甲乙丙]$"
_BODY = "..(?:公司|银行|[大中小]学|医院|[委协]会|政府|集团|[厂店社局站户村组队馆])$|..[省市县区镇]$"
_ROLE_WORD = (
    "[原被]告|本院|代理|辩护|陈述|辩称|诉称|共同|上诉|^[的等及与其无均]"  # what a misread party paragraph leaves
)
# A brand or a firm may be called after a person, and keeps its name.
_TRADE = ("珠宝", "金店", "专卖店", "旗舰店", "专柜", "品牌", "集团", "有限公司", "股份有限")
_NO_PERSON = re.compile(f"{_MASKED}|{_BODY}|{_ROLE_WORD}")


@cache
def lists() -> dict[str, Any]:
    return {name: value.replace("\n", "") for name, value in read_data(DATA / "people.toml").items()}


@cache
def character_classes() -> np.ndarray:
    from extractors.people import kernels

    classes = np.zeros(1 << 16, np.uint8)
    classes[0x3400:0xA000] = kernels.HAN
    classes[ord("某")] = 0  # a name with a mask in it is no full name
    doubles = "".join(surname[0] for surname in lists()["double_surnames"].split())
    for characters, bit in (
        (lists()["surnames"] + doubles, kernels.SURNAME),
        (doubles, kernels.OPENS_DOUBLE_SURNAME),
        (lists()["leads"], kernels.LEADS_TO_NAME),
        (kernels.ROLE_ENDINGS, kernels.ENDS_ROLE),
        (lists()["body_endings"], kernels.ENDS_BODY),
    ):
        classes[[ord(character) for character in characters]] |= bit
    return classes


@cache
def _weights() -> np.ndarray:
    return np.load(WEIGHTS)["weights"]


@cache
def _search() -> Callable[[bytes, np.ndarray, np.ndarray, float], list[tuple[int, int]]]:
    from extractors.people import kernels

    return kernels.names


def _han_spans(text: str, weights: np.ndarray, least: float) -> list[tuple[int, int]]:
    return _search()(utf32(text), character_classes(), weights, float(least))


def han_names(text: str, weights: np.ndarray, least: float) -> list[str]:
    """Names of two to four characters in normalised text, by these weights alone."""
    return [text[start:end] for start, end in _han_spans(text, weights, least)]


@cache
def _transliterated() -> re.Pattern[str]:
    """买买提·吐尔逊. Away from the dot only the usual characters count, since nothing else shows where it ends."""
    usual, han = f"(?:阿不|[{lists()['transliteration']}])", "[\u4e00-\u9fff]"
    return re.compile(f"{usual}{{1,6}}{han}?(?:{DOT}{han}{usual}{{1,6}})+")


def _dotted_names(text: str) -> list[str]:
    """The pattern is slow, so it reads only around the dots."""
    names, position = [], 0
    for stretch in _FROM_DOT.finditer(text):
        names += _transliterated().findall(text, max(stretch.start() - _MOST_BEFORE_DOT, position), stretch.end())
        position = stretch.end()
    return [name for name in names if len(name) > 4]


def _without_preposition(name: str) -> str:
    """向, 和 and 于 are surnames too, but before a common surname they mean to, and, at."""
    return name[1:] if len(name) > 2 and name[1] in lists()["surnames"][:COMMON_SURNAMES] else name


@cache
def _apps() -> frozenset[str]:
    return frozenset(lists()["no_names"].split())


def _full_names(text: str, least: float) -> list[str]:
    """Not an app, a court's own mask such as 张甲, or a name that stands only within a brand's."""
    names = []
    for start, end in _han_spans(text, _weights(), least):
        name = text[start:end]
        if name in _apps() or name[1:] in ("甲", "乙", "丙"):
            continue
        if text.startswith(_TRADE, end) and all(after.startswith(_TRADE) for after in text.split(name)[1:]):
            continue
        names.append(_without_preposition(name) if name[0] in _PREPOSITIONS else name)
    return names


def names_in(text: str, least: float = LEAST_ODDS) -> list[str]:
    """Every full name and alias in a normalised text, once."""
    names = _full_names(text, least)
    if any(map(text.__contains__, _DOTS)):
        dotted = _dotted_names(text)
        names = [name for name in names if not any(name in whole for whole in dotted)] + dotted
    if "“" in text:
        names += [match[1] or match[2] for match in _ALIAS.finditer(text)]
    return list(dict.fromkeys(names))


def is_personal_name(name: str) -> bool:
    """Whether a party's name is a person's, and has no mask in it."""
    if not _NAME_SHAPE.fullmatch(name) or _NO_PERSON.search(name):
        return False
    if len(name) <= 4 or re.search(DOT, name):
        return True
    return sum(character not in lists()["transliteration"] for character in name) <= 1
