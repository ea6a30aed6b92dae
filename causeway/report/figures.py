"""How such cases end, as tables."""

from collections.abc import Callable, Sequence

from causeway.report import words
from causeway.report.paper import Paper
from causeway.results import Bar, IssueOutlook, Outlook


def write_figures(paper: Paper, outlook: Outlook, sides: dict[str, str]) -> None:
    if not outlook.cases:
        paper.write("案例库中没有可供统计的同类案件。")
        return
    paper.write(
        f"以下统计的对象是本案例库中符合检索条件且最相近的{outlook.cases}件案例，不限于本报告所列案例，"
        "不含驳回起诉、不予受理和撤诉的案件。统计仅反映这些案例，不是对本案结果的预测。"
    )
    if outlook.too_few:
        paper.write("案例数量过少，不足以据此判断裁判倾向，故只列件数，不计比例。")
    if outlook.issues:
        paper.write("各争点的认定（件）", "Caption")
        header = ("争点", *(f"有利于{side}" for side in sides.values()), "未能判断", "裁判倾向")
        paper.table(header, [_issue_row(issue, sides) for issue in outlook.issues], (5, 3, 3, 2, 4))

    def tabulate(
        caption: str, column: str, bars: Sequence[Bar], name: Callable[[str], str], among: int | None = None
    ) -> None:
        if not bars:
            return
        total = among or len({case for bar in bars for case in bar.ids})
        paper.write(caption.format(total), "Caption")
        rows = [
            (name(bar.label), str(len(bar.ids)), "—" if outlook.too_few else f"{len(bar.ids) / total:.0%}")
            for bar in bars
        ]
        paper.table((column, "件数", "占比"), rows, (4, 1, 1))

    tabulate(
        "裁判结果（载明结果的{}件）", "裁判结果", outlook.outcomes, lambda label: words.named(label, words.OUTCOMES)
    )
    tabulate("判付金额（载明请求和判付金额的{}件）", "判付金额占请求金额的比例", outlook.awards, words.band)
    if outlook.median_award_share is not None and not outlook.too_few:
        paper.write(f"判付比例的中位数为{outlook.median_award_share:.0%}。", "Note")
    tabulate("量刑（载明刑罚的{}件）", "刑罚", outlook.terms, words.band)
    if outlook.median_months is not None and not outlook.too_few:
        paper.write(f"刑期的中位数为{outlook.median_months:g}个月。", "Note")
    tabulate("适用最多的法条（全部{}件，一案可适用多条）", "法条", outlook.articles, str, outlook.cases)


def _issue_row(issue: IssueOutlook, sides: dict[str, str]) -> list[str]:
    if issue.too_few:
        tendency = "案例过少，不足以判断"
    elif issue.usual:
        tendency = f"多数有利于{sides[issue.usual]}"
    else:
        tendency = "未见明显倾向"
    counts = [str(len(ids)) for ids in (issue.claimant, issue.respondent, issue.undecided)]
    return [words.element_name(issue.name), *counts, tendency]
