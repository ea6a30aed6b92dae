"""How such cases end, as tables."""

from collections.abc import Iterator, Mapping, Sequence

from causeway.report import words
from causeway.report.paper import Paper
from causeway.results import Bar, IssueOutlook, Outlook
from models.ipf.advice.outlook import LEAST_CASES


def write_figures(paper: Paper, outlook: Outlook, sides: dict[str, str]) -> None:
    if not outlook.cases:
        paper.write("案例库中可供统计的同类案件过少，不足以判断裁判倾向。")
        return
    paper.write("".join(_counted_over(outlook)))
    if outlook.issues:
        paper.write("各争点的认定（件）", "Caption")
        header = ("争点", *(f"有利于{side}" for side in sides.values()), "未能判断", "裁判倾向")
        paper.table(header, [_issue_row(issue, sides) for issue in outlook.issues], (46, 28, 28, 21, 37))

    _tabulate(paper, "裁判结果（载明结果的{}件）", "裁判结果", outlook.outcomes, words.OUTCOMES)
    _tabulate(paper, "判付金额（载明请求和判付金额的{}件）", "判付金额占请求金额的比例", outlook.awards, {})
    if outlook.median_award_share is not None:
        paper.write(f"判付比例的中位数为{outlook.median_award_share:.0%}。", "Note")
    _tabulate(paper, "量刑（载明刑罚的{}件，每案取最重者，缓刑按所判刑期计）", "刑罚", outlook.terms, words.TERMS)
    if outlook.median_months is not None:
        paper.write(f"刑期的中位数为{outlook.median_months:g}个月。", "Note")
    _tabulate(paper, "适用最多的实体法条（全部{}件，一案可适用多条）", "法条", outlook.articles, {}, outlook.cases)


def _counted_over(outlook: Outlook) -> Iterator[str]:
    yield f"以下统计的对象是本案例库中符合检索条件、争点或案由最为相近的{outlook.cases}件案例，与上文所列案例不必相同。"
    if undecided := outlook.left_out["not_on_the_merits"]:
        yield f"另有{undecided}件因驳回起诉、撤诉等未作实体裁判或结果不明，未予计入。"
    if copies := outlook.left_out["copies"]:
        yield f"内容雷同的系列案件只计一件，因此略去{copies}件。"
    yield "统计仅反映这些案例，不是对本案结果的预测。"
    if outlook.too_few:
        yield "\n案例数量过少，不足以据此判断裁判倾向。"


def _tabulate(
    paper: Paper, caption: str, column: str, bars: Sequence[Bar], names: Mapping[str, str], among: int | None = None
) -> None:
    """`caption` is given the number of cases that the shares are of."""
    if not bars:
        return
    total = among or sum(len(bar.ids) for bar in bars)
    paper.write(caption.format(total), "Caption")
    rows = [
        (
            words.named(bar.label, names),
            str(len(bar.ids)),
            f"{len(bar.ids) / total:.0%}" if total >= LEAST_CASES else "过少不计",
        )
        for bar in bars
    ]
    paper.table((column, "件数", "占比"), rows, (4, 1, 1))


def _issue_row(issue: IssueOutlook, sides: dict[str, str]) -> list[str]:
    if issue.too_few:
        tendency = "案例过少，难以判断"
    elif issue.usual:
        tendency = f"多数有利于{sides[issue.usual]}"
    else:
        tendency = "未见明显倾向"
    counts = [str(len(ids)) for ids in (issue.claimant, issue.respondent, issue.undecided)]
    return [words.issue_name(issue.name), *counts, tendency]
