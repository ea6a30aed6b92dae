"""Guiding cases (指导性案例) and entries of the courts' case library (人民法院案例库).

Such a digest is an editor's account of a whole lawsuit under fixed headings. It is cited as its final instance.
"""

import re
from typing import NamedTuple

import regex

from extractors.judgment import heading
from extractors.judgment.causes import CauseReader, Finding
from extractors.judgment.history import Citation, Decision, closing_decision, decisions, indexed, last_lawsuit
from extractors.judgment.sections import trimmed
from extractors.judgment.unbroken import Unbroken
from extractors.text.cleaning import compact, fold
from extractors.text.numerals import parse_date
from schemas.causes import CausePath
from schemas.records import Judgment, Rejection, Sections, Span

_PARTS = {
    "keywords": "关键词",
    "story": "基本案情 简要案情",
    "result": "裁判结果 执行结果",
    "reasoning": "裁判理由 执行理由",
    "headnote": "裁判要旨 裁判要点 执行要旨 执行要点 执行实施要点 裁判摘要",
    "index": "关联索引 相关法条",
    "comment": "典型意义",
}
_PART_OF = {name: part for part, names in _PARTS.items() for name in names.split()}
_NAMES = "|".join(" {0,2}".join(name) for name in _PART_OF)
_HEADING = re.compile(
    rf"(?:[【\[〔] ?|[一二三四五六七]、|(?<!\S)(?:#{{1,6}} |\*\*))?(?P<name>{_NAMES})"
    r"(?: ?(?P<close>[】\]〕]|\*\*))?(?P<colon> ?：)?"
)
# Every document is searched for this, and a literal is found far faster than a choice of words.
_STORY = regex.compile("情(?<=基 {0,2}本 {0,2}案 {0,2}情|简要案情)")
_OPENING = 4000  # characters within which the story begins, after a guiding case's headnote
_INDEX = 1000  # characters from the end within which the index begins
_IN_A_SENTENCE = re.compile("[，。、；的]|是(?!否)|中[，的]|不[一同当]|[与和及](?:裁判|理由|结果)")
_LEADS_IN = re.compile("(?:(?<!目)的|[、，]|[本该]案|[一二原]审)$")  # a keyword may end in 目的 (purpose)
_RUN_ON, _AFTER_A_STOP, _SET_OFF, _ALONE = 1, 2, 3, 4

_PAGE = r"[-—]? ?\d{1,5} ?[-—]?|第 ?\d{1,4} ?页|\d{1,3} ?/ ?\d{1,3}"
_WATERMARK = r"(?:人 ?民 ?法 ?院 ?案 ?例 ?库 ?)+|[人民法院案例库](?: *\n *[人民法院案例库]){2,}"  # across, or down
_FURNITURE = re.compile(rf"^ *+(?:{_PAGE}|{_WATERMARK}) *$", re.MULTILINE)

_LIBRARY_NUMBER = re.compile(r"(?:入库编号[： ]*)?20\d\d-\d\d-(?P<type>\d)-\d{3}-\d{3}")
_GUIDING = re.compile(r"指导性?案例 ?第? ?\d* ?号")  # a PDF may move the number to another line
_TYPES = {
    "刑事": "criminal",
    "民事": "civil",
    "行政": "administrative",
    "国家赔偿": "compensation",
    "执行": "enforcement",
}
_TYPE_DIGITS = dict(zip("12345", _TYPES.values(), strict=True))
_PKULAW = r"【法宝引证码】 ?\S*|原文链接：\S*|^.*展开开庭公告"  # 北大法宝's own lines
# A PDF gives the library number, the dash and any Latin letters a line of their own, in the middle of the title.
_NOT_TITLE = re.compile(
    rf"^[^\u4e00-\u9fff\n]*\n|{_LIBRARY_NUMBER.pattern}|【 ?】|{_PKULAW}",
    re.MULTILINE,
)
# The name ends in 案, which 案件 and 案例 do not. A subtitle may follow it with nothing between.
_CASE_NAME = re.compile(r"(?s).{3,200}?案(?=[\s—（]|$)(?!\s*件)|.{3,200}?案(?!\s*[件例])")
_BENCH = re.compile("（?生效裁判审判人员")

_ON_HEARING = "(?:经?(?:审理|审查|再审|复核|[一二]审)后?)?，?"
_COURT_SPEAKS = f"(?:法院|本院|该院|[一二再原]审|原判|生效裁判|生效判决)(?:判决|裁定)?{_ON_HEARING}"
# What a party says of a judgment, as in 某某诉称，一审法院认为…, is the party's.
_APPEALS = "(?:一审|二审)?宣判后|[^。：]{0,40}上诉(?:称|请求|理由)"
_OPINION = re.compile(rf"[^。，：]{{0,30}}{_COURT_SPEAKS}认为|{_APPEALS}")
_FINDS = re.compile(r"[^。：]{0,40}(?:查明|另查|(?:审理|[一二再]审|法院)(?:认定|确认)(?:的?事实|：))")
_SENTENCE = re.compile(r"[^。\s][^。]*(?:。[”）]?|$)")
_ONLY_UPHOLDS = re.compile("维持|核准|驳回[^。；]{0,40}(?:上诉|抗诉|申诉|再审)|撤回[^。；]{0,4}[上抗]诉")
_CHANGES = re.compile("撤销|改判|变更")
_LONGEST_CAUSE = 40
_KEYWORD_FORMS = ("{}", "{}纠纷", "申请{}")


class _Heading(NamedTuple):
    start: int
    end: int
    name: str
    standing: int


class _Digest(NamedTuple):
    """What is read of a digest besides its sections."""

    front: str
    keywords: str
    headings: set[str]
    citations: list[Citation]
    """Of each instance, the final one last."""
    is_settled: bool


def _standing(text: str, match: re.Match[str]) -> int:
    """How much the words look like a heading. They also occur in sentences."""
    before, after = text[max(match.start() - 8, 0) : match.start()], text[match.end() : match.end() + 8]
    if match["close"] or (before.rstrip(" ")[-1:] in "\n" and after.lstrip(" ")[:1] in "\n"):
        return _ALONE
    if not before[-1:].strip() and (match["colon"] or not after[:1].strip()):
        return _SET_OFF
    if _IN_A_SENTENCE.match(after):
        return 0
    if before.rstrip().endswith("。") or after.lstrip().startswith(tuple(_TYPES)):
        return _AFTER_A_STOP
    return 0 if _LEADS_IN.search(before) else _RUN_ON


def _headings(text: str) -> dict[str, _Heading]:
    best: dict[str, _Heading] = {}
    for match in _HEADING.finditer(text):
        name, standing = compact(match["name"]), _standing(text, match)
        known = best.get(_PART_OF[name])
        if standing > (known.standing if known else 0):
            best[_PART_OF[name]] = _Heading(match.start(), match.end(), name, standing)
    if "story" in best and best["story"].standing >= _SET_OFF:  # a digest may lack these, and mention them in passing
        best = {p: h for p, h in best.items() if h.standing >= _SET_OFF or p not in ("result", "index", "comment")}
    return best


def _are_a_digests(headings: dict[str, _Heading], text: str) -> bool:
    if "story" not in headings:
        return False
    if "keywords" in headings and text[headings["keywords"].end :].lstrip().startswith(tuple(_TYPES)):
        return True
    return len(headings) > 2 and bool(headings.keys() & {"headnote", "comment"})


def _blanked(text: str, furniture: list[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in furniture:
        pieces += [text[position:start], " " * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def read_digest(judgment: Judgment) -> None:
    """If the text is a digest, give it its outer sections and its citation."""
    if not judgment.record.text:
        return
    if digest := _cut(judgment):
        _cite(judgment, digest)
        if _breaks_off(judgment):
            judgment.rejected = Rejection("cut_short", "the digest ends within a sentence")
    elif _has_lost_its_story(judgment.folded):
        judgment.case_type, judgment.document_type = "other", "judgment"
        judgment.rejected = Rejection("cut_short", "the digest has lost its beginning")


def _breaks_off(judgment: Judgment) -> bool:
    """A library entry closes with its headnote and index, and a guiding case with its reasoning."""
    if "keywords" not in judgment.sections or judgment.sections.keys() >= {"reasoning", "headnote"}:
        return False
    return not judgment.folded.rstrip().endswith(("。", "）", "条", "款", "项"))


def _has_lost_its_story(text: str) -> bool:
    """What is left would otherwise pass for bare facts, though it is reasoning and headnote."""
    if text.find("关联索引", -_INDEX) < 0 or heading.opens_a_judgment(text):
        return False
    return {part for part, found in _headings(text).items() if found.standing == _ALONE} >= {"headnote", "index"}


def _cut(judgment: Judgment) -> _Digest | None:
    """Page furniture is blanked, so that offsets still count the source's characters."""
    if not _STORY.search(judgment.folded, 0, _OPENING):
        return None
    headings = _headings(judgment.folded)
    if not _are_a_digests(headings, judgment.folded):
        return None
    ordered = sorted(headings.items(), key=lambda item: item[1].start)
    if heading.opens_a_judgment(judgment.folded[: ordered[0][1].start]):
        return None
    furniture = [match.span() for match in _FURNITURE.finditer(judgment.folded)]
    judgment.text = _blanked(judgment.text, furniture)
    text = judgment.folded = _blanked(judgment.folded, furniture)
    bench = _BENCH.search(text, ordered[-1][1].end)
    ends = [*(later.start for _, later in ordered[1:]), bench.start() if bench else len(text)]
    parts = {part: (found.end, end) for (part, found), end in zip(ordered, ends, strict=True)}

    def words(part: str) -> str:
        return text[slice(*parts.get(part, (0, 0)))]

    listed = indexed(compact(words("index")))
    sections, told = _cut_lawsuit(text, parts, listed)
    for part in ("keywords", "reasoning", "headnote", "index"):
        sections[part] = trimmed(text, *parts.get(part, (0, 0)), "digest")
    sections["closing"] = trimmed(text, ends[-1], len(text), "digest")
    judgment.sections = {name: spans for name, spans in sections.items() if spans}
    judgment.is_laid_out = True
    names = {found.name for found in headings.values()}
    is_settled = bool(told) and told[-1].is_settlement
    return _Digest(text[: ordered[0][1].start], words("keywords").strip(), names, _cited(listed, told), is_settled)


def _cited(listed: list[Citation], told: list[Decision]) -> list[Citation]:
    """The index comes first. What it leaves out of its last entry, the story may tell."""
    retold = [decision.citation for decision in told]
    if not listed:
        return retold
    final = listed[-1]
    same = (c for c in reversed(retold) if (c.number == final.number if final.number else c.court == final.court))
    return [*listed[:-1], Citation(*(own or other for own, other in zip(final, next(same, final), strict=True)))]


def _cut_lawsuit(
    text: str, parts: dict[str, tuple[int, int]], listed: list[Citation]
) -> tuple[Sections, list[Decision]]:
    """The story and the result as narrative, history and verdict, and the decisions that they tell of."""
    story, result = Unbroken(text, *parts["story"]), Unbroken(text, *parts.get("result", (0, 0)))
    in_story, in_result = decisions(story.text), decisions(result.text)
    if not result.text.strip() and (not in_story or in_story[0].is_review):
        in_story = closing_decision(story.text[: in_story[0].start] if in_story else story.text) + in_story
    numbers = {citation.number for citation in (*listed, *(decision.citation for decision in in_result))} - {""}
    own = [decision for decision in in_story if decision.citation.number in numbers]
    if not result.text.strip() or (in_result and in_result[0].is_review):
        own += last_lawsuit(story.text, in_story)
    in_story = [decision for decision in in_story if own and decision.start >= min(own).start]
    sections = _cut_story(story, in_story)
    view, told = (result, in_result) if in_result else (story, in_story)
    if result.text.strip() and not in_result:
        sections["verdict"] = result.spans(0, len(result.text), "digest")
    elif told:
        sections["verdict"] = view.spans(told[-1].order, told[-1].end, "digest")
        sections["lower-opinion"] = _upheld(view, told)
    return sections, told


def _upheld(view: Unbroken, told: list[Decision]) -> list[Span]:
    """The order that the final instance reviews, passing over those that only uphold it."""
    if told[-1].is_review:
        for decision in reversed(told[:-1]):
            order = view.text[decision.order : decision.end]
            if not decision.is_review or _CHANGES.search(order) or not _ONLY_UPHOLDS.search(order):
                return view.spans(decision.order, decision.end, "digest")
    return []


def _cut_story(story: Unbroken, own: list[Decision]) -> Sections:
    """An order or an opinion ends the narrative, and a later court's findings take it up again."""
    orders = [decision.order - 1 for decision in own]
    cuts = [(0, "narrative")]
    for sentence in _SENTENCE.finditer(story.text):
        if any(sentence.start() <= order < sentence.end() for order in orders) or _OPINION.match(sentence[0]):
            kind = "aside"
        elif _FINDS.match(sentence[0]):
            kind = "narrative"
        else:
            continue
        if kind != cuts[-1][1]:
            cuts.append((sentence.start(), kind))
    sections: Sections = {}
    for (start, kind), end in zip(cuts, [*(later for later, _ in cuts[1:]), len(story.text)], strict=True):
        sections.setdefault(kind, []).extend(story.spans(start, end, "digest"))
    return sections


def _authority(digest: _Digest, title: str) -> str:
    if _GUIDING.search(digest.front + title):
        return "guiding"
    if "关联索引" in digest.headings or _LIBRARY_NUMBER.search(digest.front) or "案例库" in digest.front:
        return "library"
    if "关键词" not in digest.headings:
        return "ordinary"
    if digest.headings >= {"裁判要点", "相关法条"}:
        return "guiding"
    return "library" if "裁判要旨" in digest.headings else "ordinary"


def _title(front: str) -> str:
    name = _CASE_NAME.match(_NOT_TITLE.sub("", front).strip())
    title = compact(name[0]) if name else ""
    number = _GUIDING.match(title)
    return f"{number[0]}：{title[number.end() :].lstrip('：')}" if number else title


def _case_type(digest: _Digest) -> str:
    by_keyword = next((kind for word, kind in _TYPES.items() if digest.keywords.startswith(word)), "")
    number = _LIBRARY_NUMBER.search(digest.front)
    return by_keyword or (_TYPE_DIGITS.get(number["type"], "") if number else "")


def _cite(judgment: Judgment, digest: _Digest) -> None:
    """The source's metadata comes first, but a library number is no case number and a file's name may be garbled."""
    record = judgment.record
    final = digest.citations[-1] if digest.citations else Citation()
    judgment.authority = _authority(digest, judgment.title)
    if not judgment.title.endswith("案") or compact(fold(judgment.title)) not in compact(digest.front):
        judgment.title = _title(digest.front) or judgment.title
    judgment.case_number = next(iter(heading.case_numbers(compact(fold(record.case_number)))), final.number)
    judgment.court = compact(record.court) or final.court
    judgment.date = parse_date(record.date) or final.date
    judgment.instance = heading.stated_instance(record) or final.instance
    judgment.related_numbers = [c.number for c in digest.citations if c.number not in ("", judgment.case_number)]
    judgment.case_type = (
        heading.stated_case_type(record) or _case_type(digest) or heading.case_type_by_number(final.number)
    )
    judgment.document_type = "judgment"
    judgment.outcome = "settled" if digest.is_settled else ""


def _keyword_causes(keywords: str, reader: CauseReader) -> list[CausePath]:
    """The names that open the keywords. A PDF runs them together, and a civil one drops its final 纠纷 (dispute)."""
    rest = re.sub(r"[\s/；]", "", keywords[:_OPENING])[len("民事") :]
    paths: list[CausePath] = []
    while True:
        names = ((size, form.format(rest[:size])) for size in range(_LONGEST_CAUSE, 1, -1) for form in _KEYWORD_FORMS)
        size, name = next(((size, name) for size, name in names if name in reader.tree.forms), (0, ""))
        if not name or not rest:
            return paths
        paths.append(reader.tree.forms[name])
        rest = rest[size:]


def with_keywords(finding: Finding, keywords: str, reader: CauseReader) -> Finding:
    """The keywords give the cause where nothing else does, or a narrower one than the title's."""
    for path in _keyword_causes(keywords, reader):
        is_narrower = finding.source in ("title", "keywords") and any(
            path[: len(known)] == known and path != known for known in finding.paths
        )
        if len(path) > 1 and (finding.rejection or is_narrower):
            finding = Finding([path], "keywords")
    return finding
