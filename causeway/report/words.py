"""The report's Chinese for the values that results hold."""

import re
from collections.abc import Iterable, Mapping

from causeway.results import CodedElement
from schemas.elements import ISSUE, STATED_POINT, Element

UNSTATED = "未载明"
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
    "blend": "按争点、要素和文本的综合相似程度排序",
    "ipf": "依次按相同争点、相同事实要素、相同背景特征的多少排序",
    "bm25": "按文本的相似程度排序",
    "nearest": "按相同要素的多少排序",
}
NUMERALS = "一二三四五六七八九十"
TERMS = {
    "no custody": "管制、单处罚金或免予处罚",
    "up to 6 months": "6个月以下",
    "6–12 months": "超过6个月至1年",
    "1–3 years": "超过1年至3年",
    "3–5 years": "超过3年至5年",
    "5–10 years": "超过5年至10年",
    "over 10 years": "超过10年",
    "life": "无期徒刑",
    "death": "死刑（含死缓）",
}


def named(value: str | None, names: Mapping[str, str]) -> str:
    """A value that the user's own source gave stands as it was written."""
    return names.get(value, value) if value else UNSTATED


def day(date: str | None) -> str:
    """From 2019-07-01, or from as much of it as is known."""
    if not date:
        return UNSTATED
    if not re.fullmatch(r"\d{4}(-\d\d?){0,2}", date):
        return date
    return "".join(f"{int(part)}{unit}" for part, unit in zip(date.split("-"), "年月日", strict=False))


def yuan(amount: float) -> str:
    return f"{amount:,.2f}".removesuffix(".00") + "元"


def quoted(names: Iterable[str], between: str = "") -> str:
    return between.join(f"“{name}”" for name in names)


def issue_name(name: str) -> str:
    issue, _, under = name.removeprefix(STATED_POINT).partition("/")
    return f"{issue}（{under}）" if under else issue


def grouped(issues: Iterable[str]) -> list[str]:
    """Each issue once, with its sub-issues in brackets."""
    under: dict[str, list[str]] = {}
    for name in issues:
        issue, _, own = name.partition("/")
        under.setdefault(issue, []).append(own)
    return [issue_name(f"{issue}/{'、'.join(filter(None, own))}") for issue, own in under.items()]


def by_kind(elements: Iterable[Element | CodedElement]) -> list[str]:
    """Such as 争点“保证期间”“诉讼时效”, once for each kind."""
    names: dict[str, list[str]] = {}
    for element in elements:
        names.setdefault(KINDS[element.kind], []).append(element.name)
    return [kind + quoted(grouped(own) if kind == KINDS[ISSUE] else own) for kind, own in names.items()]


def by_statute(articles: Iterable[str]) -> str:
    """Such as 《刑法》第六十七条、第二百六十四条, with each statute named once."""
    cited: dict[str, list[str]] = {}
    for article in articles:
        statute, closing, number = article.rpartition("》")
        cited.setdefault(statute + closing, []).append(number)
    return "；".join(statute + "、".join(numbers) for statute, numbers in cited.items())
