"""Cut a text that holds several judgments, but not one that quotes, attaches or repeats a heading."""

import re
from itertools import pairwise

_KINDS = ("判决书", "裁定书", "调解书", "决定书", "通知书", "支付令")
_KIND = "(?:{})".format("|".join(r"\s{0,3}".join(kind) for kind in _KINDS))  # headings are often spaced out
_YEAR = r"(?:[（(〔\[【﹝]\s?[\dOo]{4}\s?[）)〕\]】﹞]|\d{4}年(?!\d))"
_NUMBER = rf"{_YEAR}[^\n，。；]{{2,30}}?号(?:之[一二三四五六七八九十]{{1,2}})?"
# The first party follows a heading at once, which it does not where a sentence only cites a judgment.
_FIRST_PARTY = (
    r"[（(]?(?:原审?|再审|复议|附带民事诉讼|公益诉讼)?"
    r"(?:原告|被告|上诉|公诉|抗诉|自诉|起诉|申请|申诉|异议|案外人|罪犯|被执行|当事人|赔偿请求|(?:移送)?执行)"
)
_HEADING = re.compile(
    rf"(?:{_KIND}[\s：]{{0,40}}(?:案号[：:]\s?)?(?P<number>{_NUMBER})?|^[ \u3000]{{0,80}}(?P<alone>{_NUMBER}))"
    rf"\s{{0,80}}(?={_FIRST_PARTY})"
    # A notice has no parties, so its kind and its number must each end a line.
    rf"|{_KIND}[ \u3000]{{0,9}}\n\s{{0,80}}(?P<notice>{_NUMBER})[ \u3000]{{0,9}}$",
    re.MULTILINE,
)
# A rank with a name after it. 由审判员某某独任审判 is in mid-sentence, and is not a signature.
_SIGNATURE = re.compile(
    r"(?:审\s{0,4}判\s{0,4}[长员]|书\s{0,4}记\s{0,4}员)[^，。、；]{0,80}?年[^，。]{1,8}月[^，。]{1,8}日"
    r"|书\s{0,4}记\s{0,4}员[^，。、；\n]{0,20}$"
    r"|^[ \u3000]{0,80}[一二][^，。\d\n]{3}年[^，。\n]{1,3}月[^，。\n]{1,3}日 ?$",  # a notice bears only a date
    re.MULTILINE,
)
_VERDICT = re.compile("(?:判决|裁定|协议)如下")
# What announces a quotation or an attachment. Appended statutes and lists announce only themselves.
_ANNOUNCES = re.compile(
    r"(?:如下|载明|内容|全文|原文)[：:]?\s*[“\"]?\Z|[“]\Z"
    r"|(?:\A|\s)[（(【]?附(?![带近])(?![^\n]*(?:法律|法条|条文|法规|清单|[表图]))[^\n。]{0,40}\Z"
)
_HEADING_LINE = re.compile(rf"[^。；]*(?:法\s*院|{_KIND}|共\s*和\s*国|一?案)[）)]?\s*|.{0, 6}【法宝引证码】.*\s*")
_COURT_BEFORE_KIND = re.compile(r"[\u4e00-\u9fff]{2,25}法院[\s刑民事行政执附带]{0,20}\Z")
_LONGEST_HEADING_LINE = 200
_HEADING_LINES = 40

# Guiding cases and entries of the case library have no heading. Each has a title, then keywords, and later reasons.
_KEYWORDS = re.compile(r"^[^\S\n]{0,8}关键词|【关键词】", re.MULTILINE)
# One ends with a sentence, an article, a decision with its date, the bench in brackets, or a page number.
_ENTRY_END = re.compile(
    r"(?:。|第[^\n]{1,12}[条款项][）)]?|日\s?[）)]|生效裁判审判人员[^）)]{0,200}[）)]|(?<=\n)\d{3,5})[ \u3000]{0,9}\n"
)


def has_heading(text: str) -> bool:
    return bool(_HEADING.search(text))


def is_signed(text: str) -> bool:
    """Whether the bench has signed, as it does after the verdict."""
    return bool(_SIGNATURE.search(text))


def judgments_in(text: str) -> list[str]:
    """The whole text, in pieces."""
    starts = _entry_starts(text) or _judgment_starts(text)
    return [text[start:end] for start, end in pairwise([0, *starts, len(text)])]


def _entry_starts(text: str) -> list[int]:
    if text.count("关键词") < 2:
        return []
    starts = []
    for previous, keywords in pairwise(match.start() for match in _KEYWORDS.finditer(text)):
        if "基本案情" in text[previous:keywords] and "裁判理由" in text[previous:keywords]:
            ends = list(_ENTRY_END.finditer(text, max(previous, keywords - 1000), keywords))
            starts.append(ends[-1].end() if ends else keywords)
    return starts


def _judgment_starts(text: str) -> list[int]:
    """Of all but the first."""
    starts: list[int] = []
    number, previous_end = "", 0
    has_verdict = has_signature = False
    for heading in _HEADING.finditer(text):
        start = _top_of(text, heading.start(), previous_end)
        between, previous_end = text[previous_end:start], heading.end()
        own_number = _digits(heading["number"] or heading["alone"] or heading["notice"] or "")
        has_verdict = has_verdict or bool(_VERDICT.search(between))
        has_signature = has_signature or is_signed(between)
        before = between[-200:].rstrip()
        if _ANNOUNCES.search(before) or text[start : heading.start()].lstrip().startswith(("附", "“")):
            continue
        is_another = bool(number and own_number) and own_number != number and text[start - 1] == "\n"
        was_cut_short = not before.endswith(("。", "：", ":", "；", "”"))
        if heading["notice"]:  # or a page header above an appendix
            starts_anew = has_signature and own_number != number
        else:
            starts_anew = has_signature or (is_another and (has_verdict or was_cut_short))
        if starts_anew and before:
            starts.append(start)
            number, has_verdict, has_signature = own_number, False, False
        number = number or own_number
    return starts


def _digits(number: str) -> str:
    """Copies of a case number differ in their brackets and spaces."""
    return "".join(filter(str.isalnum, number))


def _top_of(text: str, position: int, floor: int) -> int:
    """Where a heading starts: at its court, or at the title above that."""
    reach = max(floor, position - _LONGEST_HEADING_LINE)
    top = text.rfind("\n", reach, position) + 1
    if not top or is_signed(text[top:position]):
        if court := _COURT_BEFORE_KIND.search(text, reach, position):
            return court.start()
        return max(reach - 1, *(text.rfind(mark, reach, position) for mark in " \u3000\t。")) + 1
    lines = text[max(floor, top - _HEADING_LINES * _LONGEST_HEADING_LINE) : top].splitlines(keepends=True)
    start = top
    for line in reversed(lines[-_HEADING_LINES:]):
        if len(line) > _LONGEST_HEADING_LINE or "。" in line or line.lstrip().startswith("附") or is_signed(line):
            break
        start -= len(line)
        if _HEADING_LINE.fullmatch(line):
            top = start
    return top
