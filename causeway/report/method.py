"""What was searched, and how (检索平台 and 检索方法), in sentences made from the search itself."""

from collections.abc import Iterator, Sequence

import pyarrow.compute as pc

from causeway.report import words
from causeway.report.words import day, named, quoted
from models.ipf.filters import split_keywords
from models.ipf.store.casebase import CaseBase
from schemas.elements import Element
from schemas.options import SearchOptions

MOST_NAMED = 5  # provinces


def _stated(base: CaseBase, column: str) -> tuple[list[str], int]:
    """A column's values in order, and how many cases have one."""
    counts = {row["values"]: row["counts"] for row in pc.value_counts(base.table[column]).to_pylist() if row["values"]}
    return sorted(counts), sum(counts.values())


def platform(base: CaseBase) -> Iterator[str]:
    yield f"本地案例库“{base.folder.name}”，共收录案例{base.size:,}件，使用 Causeway 检索。"
    dates, dated = _stated(base, "date")
    if dates:
        yield f"其中{dated:,}件载明裁判日期，自{day(dates[0])}至{day(dates[-1])}；"
    else:
        yield f"裁判日期均{words.UNSTATED}；"
    courts, placed = _stated(base, "court")
    if courts:
        provinces, _ = _stated(base, "province")
        places = "、".join(provinces) if len(provinces) <= MOST_NAMED else f"{len(provinces)}个省级行政区"
        yield f"{placed:,}件载明审理法院，共{len(courts):,}家" + (f"，分布于{places}。" if places else "。")
    else:
        yield f"审理法院均{words.UNSTATED}。"
    yield "该库为自行收集的部分文书，并非全部裁判文书；未检索到不等于不存在。"


def _filters(options: SearchOptions) -> Iterator[str]:
    if options.from_date:
        yield f"裁判日期不早于{day(options.from_date)}"
    if options.to_date:
        yield f"裁判日期不晚于{day(options.to_date)}"
    any_of = (
        ("案由属于", options.cause),
        ("法院名称含", options.court),
        ("地域为", options.province),
        ("法院层级为", [named(level, words.LEVELS) for level in options.level]),
        ("审级为", [named(instance, words.INSTANCES) for instance in options.instance]),
        ("裁判结果为", [named(outcome, words.OUTCOMES) for outcome in options.outcome]),
        ("适用法条含", options.article),
        ("案号含", [options.case_number] if options.case_number else []),
    )
    for opening, values in any_of:
        if values:
            yield opening + quoted(values, "或")
    if options.require:
        yield f"须具备要素{quoted(map(_bare, options.require))}"


def _bare(name: str) -> str:
    """The page names an element by its key."""
    kind, _, rest = name.partition(":")
    return rest if kind in words.KINDS else name


def method(options: SearchOptions, elements: Sequence[Element], from_case: str, side: str) -> Iterator[str]:
    if from_case:
        yield f"案例关联检索：以库内案例{from_case}的案情为检索内容。"
    elif options.text or options.queries:
        yield "案情检索：以下文所列案情为检索内容，与库内案例比对。"
    if kinds := words.by_kind(elements):
        yield f"要素检索：{'；'.join(kinds)}。"
    if options.strike:
        yield f"不作为检索要素：{quoted(map(_bare, options.strike))}。"
    if keywords := split_keywords(options.keyword):
        use = "仅作标记，不据以排除案例" if options.flag_keywords else "案例须含全部关键词"
        yield f"关键词检索：{quoted(keywords)}，{use}。"
    if filters := "；".join(_filters(options)):
        yield f"检索范围：{filters}。未载明相应信息的案例不在范围之内。"
    else:
        yield "检索范围：未限定日期、地域、法院层级和审级。"
    taken = "仅取检索人指定的案例" if options.only else f"至多取前{options.top}件"
    yield f"排序：{words.RANKINGS[options.rank]}，{taken}。"
    if side:
        yield f"立场：本方为{side}，按争点的认定对本方有利或不利分列。"
