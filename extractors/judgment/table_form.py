"""Judgments laid out as a table: fast-track (速裁) criminal ones, and the civil table and element forms."""

import re
from itertools import islice
from typing import NamedTuple

from extractors.judgment.heading import signature_start
from extractors.judgment.sections import trimmed
from extractors.text.cleaning import compact
from schemas.records import Sections

FINDINGS_CELL = "table-findings"
# Each label, by the section that its cell gives. `charge` and `aside` are said of the facts, and are not among them.
_LABELS = {
    "procedure": "案由 起诉书文号 起诉书号 起诉文号 审理程序 适用程序 审理经过",
    "allegation": "公诉机关指控情况 公诉机关指控事实 公诉机关指控的事实 "
    "指控情况 指控事实 指控的事实 指控犯罪事实 指控的犯罪事实 公诉机关指控的犯罪事实 指控内容",
    "charge": "指控罪名 公诉机关指控罪名",
    "aside": "量刑建议 公诉机关量刑建议 量刑意见 公诉机关量刑意见 量刑情节 指控证据 定案证据 认定证据 证据目录 "
    "前科情况 前科劣迹 强制措施 争议焦点",
    "claim": "诉讼请求 原告诉讼请求 原告的诉讼请求 原告诉请 原告请求",
    "account": "事实与理由 事实和理由 事实及理由 原告主张 原告诉称",
    "defence": "被告人意见 被告人的意见 被告人及辩护人意见 被告人及辩护人的意见 被告人及其辩护人意见 "
    "辩护人意见 辩护意见 辩方意见 答辩意见 被告答辩 被告答辩意见 被告辩称 被告意见",
    "findings": "查明事实 查明的事实 认定事实 认定的事实 事实认定 案件事实 基本事实 犯罪事实 要素事实 "
    "审理查明 经审理查明 审理查明事实 法院查明 本院查明 "
    "本院查明事实 法院查明事实 法院认定事实 本院认定事实",
    "reasoning": "判决理由 裁判理由 裁定理由 本院认为 法院认为 本院意见 判决理由及依据 裁判理由及依据",
    "basis": "法律依据 判决依据 裁判依据 适用法律 适用法条",
    "verdict": "判决结果 裁判结果 裁定结果 判决主文 裁判主文 判决内容",
    "closing": "权利告知 上诉权利 上诉权利告知 告知事项 上诉事项",
}
_KIND_OF = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}
# A narrow cell breaks its label over lines.
_LABEL = re.compile("|".join(r"\s{0,6}".join(label) for label in sorted(_KIND_OF, key=len, reverse=True)))
_RESULT = re.compile(r"结\s{0,6}果|主\s{0,6}文|判决内容")
# A label's words in a sentence: 对指控事实、罪名及量刑建议没有异议, 量刑建议适当.
_LEADS_IN = tuple("对的、，及和与其该述案关院审有无乏项回")
_GOES_ON = re.compile("[，。、；的及和与均]|不(?!服)|没有|无异议|适当|恰当|清楚|成立|属实|予以|如下|[为是]")
_MOST_LABELS = 300
_TOLD = ("allegation", "account", "findings")
_STAGES = {"reasoning": 1, "basis": 1, "verdict": 2, "closing": 3}
_INDICTMENT = re.compile(r"\s*[^\s，。]{0,24}检[^，。]{0,24}?\d号(?:起诉书)?[，。]?")
_ORDERS = re.compile(r"[^。]{0,300}?(?:判决|裁定)如下：?")

_ROLE = "公诉机关|被告单位|被告人|(?:指定)?辩护人|原告|被告(?![人单])|第三人"
_PARTICULARS = re.compile(
    r"(被告人|原告|被告)\s*(?:基\s*本\s*情\s*况|基本信息|身份情况|姓\s*名)[：\s]*(?:姓名[：\s]*)?(?:\1)?"
)
# Cells may run together, but the role in 附带民事诉讼被告人 or （反诉被告） opens none.
_ROLE_CELL = re.compile(rf"(?<![讼事诉审原定（暨])({_ROLE})\s*(?:\1)?")
_NOBODY = re.compile(r"(?:指定)?辩护人：?无")


class _Label(NamedTuple):
    start: int
    end: int
    kind: str


def _labels(text: str, must_stand_apart: bool) -> list[_Label]:
    """In a table's order: once the reasoning has begun, no label of the pleadings is one."""
    labels: list[_Label] = []
    stage = 0
    for match in islice(_LABEL.finditer(text), _MOST_LABELS):
        kind = _KIND_OF[compact(match[0])]
        before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        stands_apart = not before.strip() and not after.strip("： \n")
        runs_on = not must_stand_apart and before not in _LEADS_IN and not _GOES_ON.match(text, match.end())
        is_repeat = stage > 1 and _STAGES.get(kind) == stage
        # An earlier conviction's 判决结果 in the defendant's particulars comes before any facts.
        is_early = kind in _STAGES and not any(label.kind in (*_TOLD, "claim") for label in labels)
        if (stands_apart or runs_on) and _STAGES.get(kind, 0) >= stage and not is_repeat and not is_early:
            stage = _STAGES.get(kind, 0)
            labels.append(_Label(match.start(), match.end() + len(after) if after == "：" else match.end(), kind))
    return labels


def _with_opinion(labels: list[_Label], as_prose: Sections, verdict: _Label) -> list[_Label]:
    """A form may give its reasoning no label, and open it with 本院认为 (this court holds) as prose does."""
    if "reasoning" not in as_prose or any(label.kind == "reasoning" for label in labels):
        return labels
    start, _, template = as_prose["reasoning"][0]
    follows_facts = all(label.end <= start for label in labels if label.kind in _TOLD)
    if template != "court-holds" or not follows_facts or start >= verdict.start:
        return labels
    return sorted([*labels, _Label(start, start, "reasoning")])


def table_sections(text: str, as_prose: Sections) -> Sections | None:
    """The sections of a table, or None for prose. Its `narrative` is the cells that tell facts."""
    has_order = "verdict" in as_prose
    if not ("判决结果" in text if has_order else _RESULT.search(text)):
        return None
    labels = _labels(text, must_stand_apart=has_order)
    kinds = {label.kind for label in labels}
    if "verdict" not in kinds or len(kinds) < 3 or not kinds & ({"allegation"} if has_order else {*_TOLD, "claim"}):
        return None
    verdict = next(label for label in labels if label.kind == "verdict")
    signature = signature_start(text, verdict.end)
    labels = _with_opinion([label for label in labels if label.start < signature], as_prose, verdict)
    sections: Sections = {"head": trimmed(text, 0, labels[0].start, "table")}
    for (_, start, kind), end in zip(labels, [*(later.start for later in labels[1:]), signature], strict=True):
        if kind == "allegation" and (indictment := _INDICTMENT.match(text, start, end)):
            start = indictment.end()
        if kind == "verdict" and (lead := _ORDERS.match(text, start, end)):
            sections.setdefault("reasoning", []).extend(trimmed(text, start, lead.end(), "table"))
            start = lead.end()
        name = "narrative" if kind in _TOLD else {"basis": "reasoning", "charge": "aside", "closing": "aside"}.get(kind)
        template = FINDINGS_CELL if kind == "findings" else "table"
        sections.setdefault(name or kind, []).extend(trimmed(text, start, end, template))
    sections["closing"] = trimmed(text, signature, len(text), "table")
    return {name: spans for name, spans in sections.items() if spans}


def party_paragraphs(head: str) -> str:
    """A table's cells of parties, as prose would have them: each role, and then the name."""
    paragraphs = _ROLE_CELL.sub(r"\n\1", _PARTICULARS.sub(r"\n\1", head))
    return _NOBODY.sub("\n", paragraphs)
