"""The report's Chinese for the values that results hold."""

import re
from collections.abc import Iterable
from typing import Any

from schemas.elements import STATED_POINT

UNSTATED = "未载明"
# In order of authority, as article 4 of the Supreme People's Court's guidance of 2020 lists where to search.
AUTHORITIES = {"guiding": "指导性案例", "library": "人民法院案例库入库案例"}
LEVELS = {"supreme": "最高法院", "high": "高级法院", "intermediate": "中级法院", "basic": "基层法院"}
INSTANCES = {"first": "一审", "appeal": "二审", "retrial": "再审"}
OUTCOMES = {
    "upheld": "支持",
    "partly upheld": "部分支持",
    "dismissed": "驳回",
    "inadmissible": "驳回起诉或不予受理",
    "withdrawn": "撤诉",
    "settled": "调解",
    "affirmed": "维持",
    "reversed": "改判",
    "remanded": "发回",
    "convicted": "有罪",
    "acquitted": "无罪",
}
CIVIL_SIDES = {"claimant": "原告方", "respondent": "被告方"}
CRIMINAL_SIDES = {"claimant": "控方", "respondent": "辩方"}
KINDS = {"issue": "争点", "pro_claimant": "事实要素", "pro_respondent": "事实要素", "feature": "背景特征"}
RANKINGS = {
    "blend": "综合争点、事实要素和文本的相似程度排序",
    "ipf": "依次按相同争点、相同事实要素、相同背景特征的多少排序",
    "bm25": "按文本的相似程度排序",
    "nearest": "按相同要素的多少排序",
}
NUMERALS = "一二三四五六七八九十"
_BANDS = (
    (r"^up to (.+)", r"\1以下"),
    (r"^over (.+)", r"超过\1"),
    (r" years?", "年"),
    (r" months?", "个月"),
    (r"^no custody$", "管制、单处罚金或免予处罚"),
    (r"^life$", "无期徒刑"),
    (r"^death$", "死刑"),
)


def named(value: str | None, names: dict[str, str]) -> str:
    """A value that the user's own source gave stands as it was written."""
    return names.get(value, value) if value else UNSTATED


def day(date: str | None) -> str:
    """From 2019-07-01, or from as much of it as is known."""
    if not date:
        return UNSTATED
    if not re.fullmatch(r"\d{4}(-\d\d?){0,2}", date):
        return date
    return "".join(f"{int(part)}{unit}" for part, unit in zip(date.split("-"), "年月日", strict=False))


def band(label: str) -> str:
    """A band of sentences or of awards."""
    for english, chinese in _BANDS:
        label = re.sub(english, chinese, label)
    return label


def yuan(amount: float) -> str:
    return f"{amount:,.2f}".removesuffix(".00") + "元"


def quoted(names: Iterable[str], between: str = "") -> str:
    return between.join(f"“{name}”" for name in names)


def innermost(elements: Iterable[Any]) -> list[Any]:
    """Without an issue whose sub-issue is there too, and already names it."""
    elements = list(elements)
    parents = {element.name.partition("/")[0] for element in elements if "/" in element.name}
    return [element for element in elements if element.kind != "issue" or element.name not in parents]


def element_name(name: str) -> str:
    return name.removeprefix(STATED_POINT).replace("/", "—")


def by_kind(elements: Iterable[Any]) -> list[str]:
    """Such as 争点“保证期间”“诉讼时效”, once for each kind."""
    names: dict[str, list[str]] = {}
    for element in innermost(elements):
        names.setdefault(KINDS[element.kind], []).append(element_name(element.name))
    return [kind + quoted(own) for kind, own in names.items()]
