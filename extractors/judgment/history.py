"""The decisions that a digest reports: which court decided what, when, and under which number."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from extractors.judgment.heading import CASE_NUMBER, case_numbers, instance_by_number
from extractors.text.numerals import WRITTEN_DATE, written_date

_KIND = r"(?:刑事|民事|行政|执行|附带|公益诉讼|国家|赔偿|一审|二审|终审|再审|复核){0,5}(?P<kind>判决|裁定|调解|决定)书?"
_ANY_NUMBER = r"[（〔\[【﹙]?\d{4}[^，。；：]{2,32}?号[^，。；：]{0,4}?"  # also one that is masked or mistyped
_DECIDES = re.compile(
    rf"(?:[作做]出了?的?：?(?:{_ANY_NUMBER})?|(?:以|法院|日){_ANY_NUMBER}){_KIND}"
    # 作出判决后 only tells the time of something else.
    r"(?![后前的时])(?:如下)?[：，]?"
    # With no number: 一审法院判决：, 法院依法裁定驳回.
    r"|(?:法院|[一二再]审|日)(?:经审理|经复核|审理后|据此|依法|遂|，){0,3}(?:判决|裁定)"
    r"(?:(?:如下)?：|，?(?=驳回|维持|撤销|核准|准许|被告))"
)
# With no number and no colon: 某法院判令, 一审以盗窃罪判处. Earlier cases are told so too, mostly with 被 or 曾.
_DECIDES_LOOSELY = re.compile(
    r"(?:^|(?<=。))[^。，被曾]{0,30}?(?:法院|[一二]审)(?:于[^。，]{4,14}日)?(?:经审理|据此|依法|最终|遂|，){0,3}"
    r"(?:判[决令](?![书后的生认])[：，]?|(?=(?:以|认定[^。，]{2,20}犯)[^，。]{2,30}罪，?(?:分别)?判处))"
)
_COURT = re.compile(r"[\u4e00-\u9fff]{2,40}?法院")
_BEFORE_COURT = re.compile(r".*(?:向|诉至|报请|撤销|维持|不服|经(?![济开])|由|后(?!旗))")  # but 经济开发区, 后旗
_UNNAMED = re.compile(r"(?:[一二再原终]审|人民|审理|生效|执行|上级)+法院")
# An order or an appeal names the decision that it is about, and an aftermath the one that took effect.
_REFERS = re.compile(r"(?:维持|撤销|变更|不服|承认|改判|根据|依据|生效的)[^，。；：]{0,80}$")
_NO_ORDER = re.compile(r"[。（]|[现业]?已?经?(?:发生法律效力|生效)|$")
_NOT_A_COURT = re.compile("仲裁|公安|政府|检察院|[局委]")
_AFTER_ORDER = re.compile(
    r"(?<=[。；])\s?(?:[^。：]{0,12}(?:宣判|判决|裁定|送达)(?:作出|生效|送达)?后"
    r"|[^。：]{0,80}(?:不服|提[出起]了?[上抗申]诉|申请再审|未上诉|[已现](?:经|发生法律效力|生效)))"
)
_REVIEWS = re.compile("维持|撤销[^。；]{0,50}(?:判决|裁定|原判)|改判|发回|核准|上诉|抗诉|再审|提审")
_SENDS_BACK = re.compile("发回|指令|提审")
_INDEXED = re.compile(
    r"(?P<stage>[\u4e00-\u9fff]{0,6})：(?P<court>[\u4e00-\u9fff]{2,40}?法[院庭](?:[\u4e00-\u9fff]{1,6}分院)?)"
)
_MOST_DECISIONS = 200
_LONGEST_LEAD = 400  # characters of a sentence before the decision that it announces
_STATUTE = re.compile("《[^《》]{0,200}》")
_STAGES = (("retrial", ("再审", "审判监督")), ("appeal", ("二审",)), ("first", ("一审", "重审")))


class Citation(NamedTuple):
    court: str = ""
    number: str = ""
    date: str = ""
    instance: str = ""


class Decision(NamedTuple):
    """A decision as it is retold: its sentence starts at `start`, and its order runs from `order` to `end`."""

    start: int
    order: int
    end: int
    citation: Citation
    is_review: bool
    is_settlement: bool


def indexed(index: str) -> list[Citation]:
    """The instances that 关联索引 (the index) lists, as in 二审：某法院（2020）某民终1号民事判决（2020年1月2日）."""
    index = _STATUTE.sub("", index)
    entries = list(_INDEXED.finditer(index))
    citations = []
    for entry, end in zip(entries, [*(later.start("court") for later in entries[1:]), len(index)], strict=False):
        rest = index[entry.end() : end]
        number = next(iter(case_numbers(rest)), "")
        stage = next((instance for instance, words in _STAGES if any(word in entry["stage"] for word in words)), "")
        citations.append(Citation(entry["court"], number, written_date(rest), instance_by_number(number) or stage))
    return citations


def _court_before(text: str, end: int) -> str:
    """The last one named, since 该院 (that court) may stand for the one appealed to."""
    for written in reversed(_COURT.findall(text, max(end - 150, 0), end)):
        name = _BEFORE_COURT.sub("", written)
        if len(name) > 4 and not _UNNAMED.fullmatch(name):
            return str(name)
    return ""


def _is_announced(text: str, match: re.Match[str], lead: str) -> bool:
    """Whether a court decides here, and not another body, nor in a decision that is only referred to."""
    if _REFERS.search(text, max(match.start() - 90, 0), match.start()) and match[0][-1] not in "：，":
        return False
    if match["kind"] == "决定":
        return "法院" in lead[-60:]
    return "法院" in lead or bool(CASE_NUMBER.search(lead)) or not _NOT_A_COURT.search(lead)


def _announcements(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each with the start of its sentence, or of its clause where one sentence tells of two."""
    previous = 0
    for match in _DECIDES.finditer(text):
        floor = max(previous, match.start() - _LONGEST_LEAD)
        stop = text.rfind("。", floor, match.start())
        if stop < 0 and previous:
            stop = max(text.rfind(pause, floor, match.start()) for pause in "；，")
            if stop < 0:
                continue
        start = max(stop + 1, floor)
        if _is_announced(text, match, text[start : match.end()]):
            yield start, match
            previous = match.end()


def decisions(text: str) -> list[Decision]:
    found: list[Decision] = []
    announced = list(islice(_announcements(text), _MOST_DECISIONS))
    for (start, match), limit in zip(announced, [*(later for later, _ in announced[1:]), len(text)], strict=False):
        aftermath = _AFTER_ORDER.search(text, match.end(), limit)
        end = aftermath.start() if aftermath else limit
        number = next(iter(case_numbers(match[0])), "")
        if _NO_ORDER.match(text, match.end()):
            if number and any(known.citation.number == number for known in found):
                continue
            end = match.end()
        dates = [date[0] for date in WRITTEN_DATE.finditer(text, start, match.end())]
        reviews = bool(_REVIEWS.search(text, match.end(), min(end, match.end() + 80)))
        instance = instance_by_number(number) or _instance_by_order(text[start:end], reviews)
        citation = Citation(_court_before(text, match.end()), number, written_date("".join(dates[-1:])), instance)
        found.append(Decision(start, match.end(), end, citation, instance != "first", match["kind"] == "调解"))
    return found


def closing_decision(text: str) -> list[Decision]:
    """A loosely worded decision is this lawsuit's only if the story ends with it, or with what became of it."""
    for match in _DECIDES_LOOSELY.finditer(text, max(len(text) - _LONGEST_LEAD, 0)):
        end = text.find("。", match.end()) + 1 or len(text)
        if not text[end:].strip() or _AFTER_ORDER.match(text, end):
            instance = _instance_by_order(text[match.start() : end], bool(_REVIEWS.search(text, match.end(), end)))
            citation = Citation(_court_before(text, match.end()), "", written_date(match[0]), instance)
            return [Decision(match.start(), match.end(), end, citation, instance != "first", False)]
    return []


def _instance_by_order(told: str, reviews: bool) -> str:
    if not reviews:
        return "first"
    if "再审" in told or "提审" in told:
        return "retrial"
    return "" if "核准" in told and "上诉" not in told else "appeal"


def last_lawsuit(text: str, told: list[Decision]) -> list[Decision]:
    """The closing run of decisions, each on the one before. Any earlier lawsuit is among the facts."""
    first = 0
    for place, (earlier, later) in enumerate(pairwise(told), 1):
        is_retold = later.citation.number and later.citation.number == earlier.citation.number
        if not (later.is_review or is_retold or _SENDS_BACK.search(text, earlier.order, later.order)):
            first = place
    return told[first:]
