"""What kind of document this is, and how to cite it: court, number, date, type and instance."""

import re
from collections.abc import Iterator

from extractors.judgment.sections import trimmed
from extractors.text.cleaning import compact, fold
from extractors.text.numerals import WRITTEN_DATE, parse_date, written_date
from schemas.records import Judgment, Record, Sections

CASE_NUMBER = re.compile(
    r"[（〔\[【﹝﹙]((?:19|20|１９|２０)\d\d)[）〕\]】﹞﹚]年?([\u4e00-\u9fff\d（）]{2,22}?\d{1,7}(?:[-－、]\d{1,6})?号(?:之[一二三四五六七八九十]{1,2})?)"
)
_MATTERS = "刑事|民事|行政|执行|国家|赔偿|附带|公益诉讼|委员会|驳回|申诉|结案|再审|小额诉讼|速裁"
_STEPS = "应诉|受理案件|举证|暂予监外|收监|逮捕|罚款|拘留|指定管辖|强制医疗|适用..程序"  # of decisions and notices
_STRAY_MARKUP = "[a-z/<>〈〉]{0,8}"
_HEADING = re.compile(rf"法院{_STRAY_MARKUP}((?:{_MATTERS}|{_STEPS}){{0,5}})((?:判决|裁定|调解|决定|通知)书|支付令)")
# The heading's last line. Facts that mention a judgment go on with their sentence instead.
_HEADING_ENDS = re.compile(r"(?:书|令)(?:\s*+[（〔\[【]\d{4}[^。，\n]{3,32}?号(?:之.)?|(?= *\n))")
_PARTY_PARAGRAPH = re.compile(
    r"\s*+(?:当事人(?:信息)?\s+)?(?:[^。，：\s]{2,20}的(?=[委法诉辩共]))?(?:原审|原|再审|被|共同|委托|法定|指定|诉讼){0,4}"
    r"(?:原告|被告|上诉|申请|执行|第三人|公诉机关|罪犯|代理人|代表人|负责人|辩护人)"
    r"(?![^。\n]*(?:纠纷|本院|[诉辩]称|请求|指控))[^。\n]{2,300}+(?:。|\n)"
)
_NAMES_THE_CASE = re.compile(r"\s*+[^。，\n]{2,200}纠纷[^。，\n]{0,8}[，。\n]")
_BENCH = re.compile(r"审\s{0,4}判\s{0,4}[长员]|执\s{0,4}行\s{0,4}[长员]|书\s{0,4}记\s{0,4}员")
# A date in a sentence, such as the first day of a term, has a preposition before it or more words after it.
_SIGNED = re.compile(rf"(?<![于自至从到在即止]){WRITTEN_DATE.pattern}(?=\s|$|法官|代?理?书 *记|本件|附|（?院印)")
_AFTER_YEAR = re.compile("年(?=.{1,2}月)")  # a literal, which is found far faster than the digits before it
_YEAR_DIGITS = 4
_COURT = re.compile(r"[^\W\d书a-zA-Z_]{2,30}法院$")
# 拒不履行法院判决 is an offence, and no heading.
_KIND_OF_COURT = re.compile("(?:[人民]|运输|铁路|[海军]事|产权|金融|互联网|[省市县区旗州盟级高层垦一二三])法院$")
_HEADING_REACH = 200  # characters, which leaves room for a title above
_IN_ANY_CASE = re.compile("结案|监外执行|收监执行")  # which sound like enforcement, but a criminal court issues too
_AFTER_TRIAL = re.compile("刑[更核]")
_WIDE_DIGIT = re.compile("[０-９－]")

# The first cue found wins, so the more particular come first: an enforcement notice may call itself 民事.
_CASE_TYPES = (
    ("compensation", ("compensation", "国家赔偿", "赔偿案件", "委赔", "法赔")),
    ("enforcement", ("enforcement", "执行案件", "执行裁定", "执行通知", "执行决定", "执行实施", "结案通知")),
    ("criminal", ("criminal", "刑事")),
    ("administrative", ("administrative", "行政案件", "行政判决", "行政裁定", "行政一审", "行政二审", "行政赔偿")),
    ("civil", ("civil", "民事", "支付令")),
)
_NUMBER_TYPES = (
    ("compensation", ("赔",)),
    ("enforcement", ("执",)),
    ("criminal", ("刑",)),
    ("civil", ("民", "商")),
    ("administrative", ("行",)),
)
_BARE_TYPES = {"执行": "enforcement", "行政": "administrative", "赔偿": "compensation"}
_TEXT_TYPES = (("criminal", ("被告人", "公诉机关")), ("enforcement", ("被执行人",)), ("civil", ("原告", "上诉人")))
_DOCUMENT_TYPES = (
    ("judgment", ("判决", "judgment")),
    ("ruling", ("裁定", "ruling")),
    ("mediation", ("调解", "mediation", "settlement")),
    ("other", ("决定", "通知", "支付令", "other")),
)
_INSTANCES = (
    ("retrial", ("retrial", "再审", "审判监督")),
    ("appeal", ("appeal", "second", "二审")),
    ("first", ("first", "一审")),
)
_NUMBER_INSTANCES = (
    ("retrial", ("再", "申字", "民申", "刑申", "提字", "监", "抗")),
    ("appeal", ("终",)),
    ("first", ("初",)),
)
_PARTY_INSTANCES = (
    ("retrial", ("再审申请人", "申请再审人", "申诉人")),
    ("appeal", ("上诉人", "抗诉机关")),
    ("first", ("原告", "公诉", "自诉")),
)


def _cued(text: str, cues: tuple[tuple[str, tuple[str, ...]], ...]) -> str:
    if text:
        for value, words in cues:
            for word in words:
                if word in text:
                    return value
    return ""


def _narrow(number: str) -> str:
    return _WIDE_DIGIT.sub(lambda wide: chr(ord(wide[0]) - 0xFEE0), number)


def case_numbers(folded: str) -> list[str]:
    return [_narrow(f"（{year}）{rest}") for year, rest in CASE_NUMBER.findall(folded)]


def tidy_number(written: str) -> str:
    """A case number, or a piece of one, in the spelling that is stored."""
    written = _narrow(compact(fold(written)))
    return next(iter(case_numbers(written)), written)


def case_type_by_number(number: str) -> str:
    return _cued(number[-14:], _NUMBER_TYPES)


def instance_by_number(number: str) -> str:
    return _cued(number[-14:], _NUMBER_INSTANCES)


def opens_a_judgment(folded: str) -> bool:
    return bool(_HEADING.search(compact(folded[:_HEADING_REACH])))


def with_head(folded: str, sections: Sections) -> Sections:
    """Where no marker ends the head, it is the heading and the parties' paragraphs that follow."""
    if "head" in sections or not any(ending in folded[:_HEADING_REACH] for ending in "书令"):
        return sections
    endings = _HEADING_ENDS.finditer(folded, 0, _HEADING_REACH + 50)
    end = next((last.end() for last in endings if opens_a_judgment(folded[: last.end()])), 0)
    first = "procedure" if "procedure" in sections else "narrative"
    if not end or first not in sections or "。" in folded[:end]:
        return sections
    _, limit, template = sections[first][0]
    while party := _PARTY_PARAGRAPH.match(folded, end, limit):
        end = party.end()
    cut = {"head": trimmed(folded, 0, min(end, limit), "head")}
    if first == "narrative" and (naming := _NAMES_THE_CASE.match(folded, end, limit)):
        cut["procedure"], end = trimmed(folded, end, naming.end(), "procedure"), naming.end()
    cut[first] = trimmed(folded, end, limit, template)
    return {name: spans for name, spans in (sections | cut).items() if spans}


def _signed_dates(folded: str, start: int) -> Iterator[re.Match[str]]:
    for year in _AFTER_YEAR.finditer(folded, start + _YEAR_DIGITS):
        if signed := _SIGNED.match(folded, year.start() - _YEAR_DIGITS):
            yield signed


def signature_start(folded: str, start: int) -> int:
    """Where the judges' names begin, or the date if they are left out."""
    signature = _BENCH.search(folded, start) or next(_signed_dates(folded, start), None)
    return signature.start() if signature else len(folded)


def _signed_date(judgment: Judgment, has_heading: bool) -> str:
    if date := written_date(compact(judgment.passage("closing")[:400])):
        return date
    decided = judgment.sections.get("verdict") or judgment.sections.get("reasoning")
    if not decided and not has_heading:
        return ""
    dates = [signed[0] for signed in _signed_dates(judgment.folded, decided[0].start if decided else 0)]
    in_words = [date for date in dates if not date[0].isdecimal()]  # as courts sign, and as lists of payments are not
    if in_words:
        return written_date(in_words[0])
    return written_date(dates[-1]) if dates and dates[-1] in judgment.folded.rstrip()[-40:] else ""


def stated_case_type(record: Record) -> str:
    return _BARE_TYPES.get(record.case_type) or _cued(record.case_type.lower(), _CASE_TYPES)


def stated_instance(record: Record) -> str:
    return {"1": "first", "2": "appeal"}.get(record.instance) or _cued(record.instance.lower(), _INSTANCES)


def read_heading(judgment: Judgment) -> None:
    """The source's metadata comes first, except for the type of document, on which the text cannot be wrong."""
    record = judgment.record
    head, procedure = judgment.passage("head")[:3000], judgment.passage("procedure")[:2000]
    opening = compact(head or procedure)
    heading = _HEADING.search(opening)
    numbers = case_numbers(opening[heading.end() : heading.end() + 50] if heading else compact(head[:120]))
    stated = tidy_number(record.case_number)  # scrapers that miss it take a line of the heading instead
    judgment.case_number = stated if any(map(str.isdigit, stated)) else next(iter(numbers), "")
    judgment.related_numbers = case_numbers(procedure) if "号" in procedure else []
    judgment.court = compact(record.court) or (_court(head or procedure, opening, heading) if heading else "")
    judgment.date = parse_date(record.date) or _signed_date(judgment, bool(heading))
    if (
        not record.title
        and heading
        and (first := head.partition("\n")[0].strip())
        and judgment.court not in compact(first)
    ):
        judgment.title = first[:200] if first.endswith(("书", "案")) else ""

    kind, title, code = heading[0][2:] if heading else "", judgment.title[-16:], judgment.case_number[-14:]
    by_number = case_type_by_number(code)
    judgment.case_type = (
        stated_case_type(record)
        or (by_number if by_number in ("enforcement", "compensation") or _IN_ANY_CASE.search(kind) else "")
        or _cued(kind, _CASE_TYPES)
        or by_number
        or _cued(title, _CASE_TYPES)
    )
    verdict = judgment.sections.get("verdict")
    is_decided = record.fact or "reasoning" in judgment.sections or (record.cause and not verdict)
    judgment.document_type = (
        _cued(kind, _DOCUMENT_TYPES)
        or _cued(verdict[0].template if verdict else "", _DOCUMENT_TYPES[:3])
        or _cued(record.document_type.lower(), _DOCUMENT_TYPES)
        or _cued(title[-6:], _DOCUMENT_TYPES)
        or ("other" if "通知书" in opening[:60] and not verdict else "")
        or ("judgment" if is_decided else "other")
    )
    judgment.instance = stated_instance(record) or instance_by_number(code)
    # A commutation (刑更) or the review of a sentence (刑核) is no instance, whatever appeal it recounts.
    if not judgment.instance and not _AFTER_TRIAL.search(code):
        judgment.instance = _cued(title, _INSTANCES) or _cued(head[:600] + procedure[:200], _PARTY_INSTANCES)


def case_type_by_wording(judgment: Judgment) -> str:
    return _cued(judgment.folded[:1500].replace("人民币", "币"), _TEXT_TYPES)  # 借给被告人民币 names no accused


def _court(head: str, opening: str, heading: re.Match[str]) -> str:
    match = _COURT.search(opening, max(heading.start() - 32, 0), heading.start() + 2)
    if not match or not _KIND_OF_COURT.search(match[0]):
        return ""
    # A title on the line above runs into the name once line breaks are gone.
    lines = [line for line in map(compact, head[:1500].split("\n")) if len(line) > 5 and match[0].endswith(line)]
    return lines[0] if lines else match[0]
