"""Which cases a search's filters let through. Each takes its values as a person would type them."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.ipf.store.casebase import CaseBase
from schemas.errors import UserError
from schemas.options import FILTERS, SearchOptions, Selection

_OUTCOMES = {
    "upheld": "支持 全部支持 胜诉",
    "partly upheld": "部分支持 部分胜诉",
    "dismissed": "驳回 驳回诉讼请求 驳回诉请 败诉",
    "inadmissible": "驳回起诉 不予受理 驳回起诉或不予受理",
    "withdrawn": "撤诉",
    "settled": "调解",
    "affirmed": "维持 维持原判",
    "reversed": "改判",
    "remanded": "发回 发回重审",
    "convicted": "有罪",
    "acquitted": "无罪",
}
_LEVELS = {"basic": "基层", "intermediate": "中级 中院", "high": "高级 高院", "supreme": "最高 最高法 最高院"}
# Each filter's column, and what to call it when no case has it.
_FIELDS = {
    "from_date": ("date", "a date"), "to_date": ("date", "a date"), "court": ("court", "a court"),
    "cause": ("cause_paths", "a cause"), "instance": ("instance", "an instance"), "outcome": ("outcome", "an outcome"),
    "case_number": ("case_number", "a case number"), "province": ("province", "a province"),
    "level": ("court_level", "a court level"), "article": ("articles", "an article"),
}  # fmt: skip
# A comma within a number (50,000) and a space within English (duty of care) part nothing.
_BETWEEN_KEYWORDS = re.compile(r"[、；;]|(?<!\d)[，,]|[，,](?!\d{3})|(?<=[\u4e00-\u9fff])\s+(?=[\u4e00-\u9fff])")
# A numeral in a statute's name is followed by more of the name (解释二第十条), or has no 条 after it.
_ARTICLE = re.compile(
    r"(?P<statute>.*?)第?(?P<number>\d{1,4}|[零〇一二三四五六七八九十百千]{1,8}(?=条))条?"
    r"(?:[之-](?P<inserted>[1-9一二三四五六七八九]))?(?:第?（?[\d一二三四五六七八九十]{1,3}）?[款项])*"
)


def split_keywords(typed: Sequence[str]) -> list[str]:
    return [keyword.strip() for own in typed for keyword in _BETWEEN_KEYWORDS.split(own) if keyword.strip()]


def _in_english(name: str, names: Mapping[str, str]) -> str:
    return next((english for english, chinese in names.items() if name in chinese.split()), name.lower())


def _outcome(base: CaseBase, typed: str) -> str:
    outcome = _in_english(typed.strip(), _OUTCOMES)
    if typed in base.outcomes:
        return typed
    if outcome not in base.outcomes:
        raise UserError("No case has the outcome {}; the outcomes are {}.", typed, ", ".join(base.outcomes))
    return outcome


def _level(typed: str) -> str:
    level = _in_english(re.sub("(?:人民)?法院$", "", typed.strip()), _LEVELS)
    if level not in _LEVELS:
        raise UserError("{} is no level of court; give basic, intermediate, high or supreme, or 中级 and so on.", typed)
    return level


def _province(typed: str) -> str:
    from extractors.judgment.courts import province_named

    if not (province := province_named(typed.strip())):
        raise UserError("{} is no province; give one such as 广东 or 北京.", typed)
    return province


def _articles_meant(typed: str, known: Sequence[str]) -> list[str]:
    """A statute alone means all its articles, and a number alone that article of any statute."""
    from extractors.judgment.provisions import article_words, insertion
    from extractors.judgment.statutes import spelt
    from extractors.text.cleaning import compact, fold
    from extractors.text.spelling import normalise
    from extractors.text.sums import numeral

    statute, words = compact(normalise(fold(typed))), ""
    if parts := _ARTICLE.fullmatch(statute):
        inserted = insertion(parts["inserted"]) if parts["inserted"] else ""
        statute, words = parts["statute"], article_words(int(numeral(parts["number"]) or 0), inserted)
    statute = spelt(statute)
    split = [(article, *article.removeprefix("《").rpartition("》")[::2]) for article in known]
    # 合同法 is not 劳动合同法, but a part of a long title (民间借贷) finds it.
    is_whole_name = any(statute == name for _, name, _ in split) and statute
    return [
        article
        for article, name, own_words in split
        if words in ("", own_words) and (name == statute if is_whole_name else statute in name)
    ]


def _applying(base: CaseBase, typed: Sequence[str]) -> np.ndarray:
    column = base.table["articles"]
    cited = pc.list_flatten(column)
    known, meant = cited.unique().to_pylist(), []
    for own in typed:
        if not (articles := _articles_meant(own, known)):
            raise UserError("No case applies {}; write an article as 民法典667 or 刑法第264条.", own)
        meant += articles
    passing = np.zeros(base.size, bool)
    passing[pc.list_parent_indices(column).filter(pc.is_in(cited, pa.array(meant))).to_numpy()] = True
    return passing


def _refuse_what_no_case_has(base: CaseBase, options: SearchOptions) -> None:
    for name, (column, field) in _FIELDS.items():
        if getattr(options, name):
            cells = base.table[column]
            lengths = pc.list_value_length(cells) if pa.types.is_list(cells.type) else pc.binary_length(cells)
            if not pc.max(lengths).as_py():
                raise UserError(f"No case in this base has {field}, so that filter cannot be used; leave it out.")


def _selected(base: CaseBase, options: SearchOptions) -> np.ndarray:
    import polars as pl

    from extractors.corpus.selection import Selector

    tests = list(Selector.of(options, base.settings.rules).tests().values())
    columns = sorted({name for test in tests for name in test.meta.root_names()})
    return pl.DataFrame(base.table.select(columns)).select(pl.all_horizontal(tests)).to_series().to_numpy()


def _tests(base: CaseBase, options: SearchOptions) -> Iterator[np.ndarray]:
    if any(getattr(options, name) for name in Selection.model_fields):
        yield _selected(base, options)
    if options.case_number:
        from extractors.judgment.heading import tidy_number

        yield pc.match_substring(base.table["case_number"], tidy_number(options.case_number)).to_numpy()
    for column, values in (
        ("outcome", [_outcome(base, typed) for typed in options.outcome]),
        ("province", list(map(_province, options.province))),
        ("court_level", list(map(_level, options.level))),
    ):
        if values:
            yield pc.is_in(base.table[column], pa.array(values)).to_numpy()
    if options.article:
        yield _applying(base, options.article)
    for element in map(base.find, options.require):
        having = np.zeros(base.size, bool)
        having[base.having(element)] = having[base.having(element.turned)] = True
        yield having


def filtered(base: CaseBase, options: SearchOptions) -> np.ndarray | None:
    """For every case, whether it passes. None if there is no filter."""
    if not any(getattr(options, name) for name in FILTERS):
        return None
    _refuse_what_no_case_has(base, options)
    return np.logical_and.reduce([np.ones(base.size, bool), *_tests(base, options)])
