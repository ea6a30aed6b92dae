"""The report's parts, after article 8 of the Supreme People's Court's guidance on searching for like cases (2020)."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from causeway.report import words
from causeway.report.figures import write_figures
from causeway.report.method import method, platform
from causeway.report.paper import Paper
from causeway.report.words import UNSTATED, day, named
from causeway.results import Distinction, Precedent
from models.ipf.advice.on_point import authority
from models.ipf.store.casebase import CaseBase
from schemas.elements import ISSUE

if TYPE_CHECKING:
    from causeway.casebases import Results

LONGEST_FACTS = 1500  # characters
_GROUPS = {"for": "对本方有利的类案", "against": "对本方不利的类案", None: "未能判断利弊的类案"}
_STANCES = {"for": "有利", "against": "不利"}
_FICTIONAL = "本报告所用案例均为虚构样例，仅供演示，不得引用或提交。"
_CAUTION = (
    "说明：裁判要点和裁判主文均为文书原文。摘录哪些语句，以及案由、要素、裁判结果、金额、争点对何方有利和据此所作的统计，"
    "均由程序识别，可能有误；文书未就争点表态的，按全案胜负推定。"
    "案例是否生效、所引法条是否现行有效均未经核实。提交前请对照文书全文核对。“未载明”指未能从库内文书中读出该项。"
)


def _by_authority(cases: Sequence[Precedent]) -> list[Precedent]:
    columns = {
        name: pa.array([getattr(case, name) for case in cases], pa.string()) for name in ("authority", "court_level")
    }
    return [cases[index] for index in np.argsort(-authority(pa.table(columns)), kind="stable")]


def _title(case: Precedent) -> str:
    return case.title or case.case_number or f"{'、'.join(case.causes)}（库内编号 {case.id}）"


def _court_and_number(case: Precedent) -> list[str]:
    return [case.court or f"法院{UNSTATED}", case.case_number or f"案号{UNSTATED}"]


def _identified(case: Precedent) -> str:
    """With no number, only its title tells a case from the others."""
    if case.case_number:
        return "\n".join(_court_and_number(case))
    return f"{_title(case)}\n（{'，'.join(_court_and_number(case))}）"


def _standing(case: Precedent) -> str:
    known = (
        words.AUTHORITIES.get(case.authority or ""),
        words.LEVELS.get(case.court_level or ""),
        words.INSTANCES.get(case.instance or ""),
    )
    return "\n".join(filter(None, known)) or UNSTATED


def _only_in(distinctions: Sequence[Distinction]) -> Iterator[str]:
    for only_in, opening in (("precedent", "该案独有"), ("query", "待决案件独有")):
        if names := [one.name for one in distinctions if one.only_in == only_in]:
            yield opening + words.quoted(names)


class Report:
    def __init__(self, base: CaseBase, results: "Results", cases: Sequence[Precedent], author: str, matter: str):
        self._base, self._results, self._options = base, results, results.options
        self._author, self._matter = author.strip(), matter.strip()
        self._cases = dict(enumerate(_by_authority(cases), 1))
        types = base.values("case_type", list(base.numbers_of([case.id for case in cases]).values()))
        self._sides = words.CRIMINAL_SIDES if set(types) == {"criminal"} else words.CIVIL_SIDES
        self._paper = Paper("类案检索报告", self._author)

    def written(self) -> Paper:
        if self._base.is_fictional:
            self._paper.mark_every_page(_FICTIONAL)
        parts = {
            "检索概况": self._search,
            "待决案件及争议焦点": self._matter_in_hand,
            "检索结果": self._summary,
            "类案裁判要点": self._holdings,
            "类案裁判情况统计": lambda: write_figures(self._paper, self._results.outlook, self._sides),
            "分析与结论": self._analysis,
        }
        for numeral, (heading, write) in zip(words.NUMERALS, parts.items(), strict=False):
            self._paper.heading(f"{numeral}、{heading}")
            write()
        return self._paper

    def _cited_query(self) -> str:
        if not self._options.case:
            return ""
        number = [self._base.number_of(self._options.case)]
        known = [self._base.values(column, number)[0] for column in ("title", "case_number")]
        return words.quoted([" ".join(filter(None, known)) or self._options.case])

    def _search(self) -> None:
        side = self._sides.get(self._options.side or "", "")
        steps = method(self._options, self._results.elements, self._cited_query(), side)
        self._paper.particulars(
            [
                ("检索主体", self._author),
                ("检索时间", day(self._results.searched_on.isoformat())),
                ("检索平台", "".join(platform(self._base))),
                ("检索方法", "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))),
            ]
        )
        self._paper.write(_CAUTION, "Note")

    def _matter_in_hand(self) -> None:
        rows = [("待决案件", self._matter)]
        if facts := self._results.facts.strip():
            rest = f"……（检索用全文共{len(facts):,}字，此处节录）" if len(facts) > LONGEST_FACTS else ""
            rows.append(("检索所用案情", facts[:LONGEST_FACTS] + rest))
        issues = words.grouped(point.name for point in self._results.points if point.kind == ISSUE)
        points = [f"{number}. {issue}" for number, issue in enumerate(issues, 1)]
        rows.append(("争议焦点", "\n".join(points) or "【请检索人填写】"))
        self._paper.particulars(rows)

    def _favours(self, case: Precedent, between: str = "，") -> str:
        if not case.favours:
            return "未能判断"
        return self._sides[case.favours] + (f"{between}对本方{_STANCES[case.stance]}" if case.stance else "")

    def _summary(self) -> None:
        found, listed = len(self._results), len(self._cases)
        selection = "全部列入" if listed == found else f"检索人从中选取{listed}件列入"
        self._paper.write(
            f"本次检索取得案例{found}件，{selection}本报告。下表先列指导性案例和入库案例，其余按法院层级由高到低排列，"
            "同一层级保持检索所得的顺序。",
            "Table Lead",
        )
        rows = [
            (
                str(number),
                _identified(case),
                case.date or UNSTATED,
                _standing(case),
                named(case.outcome, words.OUTCOMES),
                self._favours(case, "\n"),
            )
            for number, case in self._cases.items()
        ]
        header = ("序号", "审理法院及案号", "裁判日期", "层级审级", "裁判结果", "争点有利于")
        self._paper.table(header, rows, (12, 62, 22, 20, 20, 24))

    def _holdings(self) -> None:
        if not self._options.side:
            for number, case in self._cases.items():
                self._case(number, case, level=2)
            return
        for numeral, (stance, heading) in zip(words.NUMERALS, _GROUPS.items(), strict=False):
            group = {number: case for number, case in self._cases.items() if case.stance == stance}
            if group or stance:
                self._paper.heading(f"（{numeral}）{heading}（{len(group)}件）", 2)
            if stance and not group:
                self._paper.write("本报告所列案例中没有此类案例。")
            for number, case in group.items():
                self._case(number, case, level=3)

    def _case(self, number: int, case: Precedent, level: int) -> None:
        paper = self._paper
        paper.heading(f"案例{number}　{_title(case)}", level)
        paper.particulars(self._particulars(case))
        for caption, quotation in (
            ("裁判要点（原文摘录）", case.holding),
            ("裁判主文（原文，略去诉讼费用和告知事项）", case.order),
        ):
            paper.write(caption, "Caption")
            if quotation:
                paper.write(quotation, "Quote")
            else:
                paper.write("未能从库内文书中摘出，请查阅全文。")

    def _particulars(self, case: Precedent) -> Iterator[tuple[str, str]]:
        selected = words.AUTHORITIES.get(case.authority or "")
        yield "出处", "，".join(filter(None, (*_court_and_number(case), selected)))
        if case.folded:
            yield (
                "系列案件",
                f"另有{len(case.folded)}件与本案有共同当事人，结果相同、说理雷同，以本案为代表。",
            )
        yield "裁判日期", day(case.date)
        yield "案由", "、".join(case.causes) or UNSTATED
        sums = {"请求": case.claimed, "判付": case.awarded}
        amounts = [name + words.yuan(amount) for name, amount in sums.items() if amount is not None]
        yield "裁判结果", "；".join([named(case.outcome, words.OUTCOMES), *amounts])
        yield "争点有利于", self._favours(case)
        yield "适用法条", words.by_statute(case.articles) or UNSTATED
        yield "相同点", "\n".join(words.by_kind(case.shared)) or "未识别出相同要素"
        yield "区别点", "\n".join(self._distinctions(case)) or "未识别出有区别的事实要素"
        if case.distinctions:
            yield "可据以区分", "\n".join(_only_in(case.distinctions))
        if self._options.flag_keywords and case.has_keywords is not None:
            yield "关键词", "含全部关键词" if case.has_keywords else "未含全部关键词"

    def _distinctions(self, case: Precedent) -> Iterator[str]:
        for side, name in self._sides.items():
            if factors := [one for one in case.distinguishing if one.favours == side]:
                yield f"有利于{name}的事实：{'；'.join(_only_in(factors))}"

    def _analysis(self) -> None:
        blanks = {
            "（一）类案与待决案件的比较": "【请检索人填写：基本事实、争议焦点和法律适用是否相似】",
            "（二）是否参照或者参考类案": "【请检索人填写：拟参照或者参考的案例及理由，不予参照或者参考的理由】",
        }
        for heading, prompt in blanks.items():
            self._paper.heading(heading, 2)
            self._paper.blank(prompt, 36)
        self._paper.heading("（三）结论", 2)
        self._paper.blank("【请检索人填写】", 28, keep_with_next=True)  # so that no one signs an empty page
        self._paper.write("检索人（签名）：＿＿＿＿＿＿＿＿\n日期：＿＿＿＿年＿＿月＿＿日", "Signature")
