"""The `content_hash` of format 1, which is all that a case base of that format remembers of a removed case.

It was taken after cleaning and redaction, so this is a frozen copy of those two steps. Never improve it.
"""

import html
import re
from datetime import date

import orjson
import regex
import xxhash

from extractors.text.numerals import parse_date
from schemas.records import Record

_USUAL = {
    **dict.fromkeys("\ufeff\u200b\u200c\u200d\u00ad\u2060\0", ""),
    **dict.fromkeys("\u3000\xa0\t\u2002\u2003\u202f", " "),
    **dict.fromkeys(["\r\n", *"\r\x0b\x0c\u2028\u2029\x85"], "\n"),
}
_PUNCTUATION = tuple(zip(",:;()?!｡､﹐", "，：；（）？！。、，", strict=True))
_FULL_STOP = regex.compile(r"(?<=[\p{Han}）”》])\.(?![0-9a-z])|(?<=[\p{Han}）”》])\.(?=\d{4}年)")

_SELLER = regex.compile(
    r"(?:(?:关注|搜索|微信|公众号|来源|来自|更多|数据|百度)[\s：:“\"]{0,3}){0,5}"
    r"(?:马\s{0,2}克\s{0,2}[数团]\s{0,2}[据队]\s{0,2}网?|(?:https?[:：]//)?(?:www\.)?macrodatas\.cn/?)[”\"\s]?"
)
_PARAGRAPH_JOIN = re.compile("、(?<=[。:].)")  # OpenLaw's
_PAGE_NUMBER = re.compile(r"第 ?\d{1,3} ?页[，/ ]{0,3}共 ?\d{1,3} ?页|共 ?\d{1,3} ?页[，/ ]{0,3}第 ?\d{1,3} ?页")
# 北大法宝 (pkulaw) puts a heading before each part of the judgment, followed by the paragraph's indent.
_HEADING = re.compile(
    r"^(?:当事人(?:信息)?|审理经过|[一二]?审?(?:原告|被告|第三人|上诉人|被上诉人|公诉机关|再审申请人|被申请人)"
    r"(?:诉称|辩称|述称|称)"
    r"|(?:本院|[一二]审法院|再审法院)(?:查明|认为)|(?:[一二]审|再审)?裁判结果|落款|请求情况|答辩情况)"
    r"(?=  |$(?<=果|款|过|息))",
    re.MULTILINE,
)
_D = "[0-9０-９]"
_GAP = "[ \u3000\\-－—]"
_RUN = re.compile("[0-9０-９ \n\u3000\\-－—）)*＊×xXｘＸ]{10,}")
_IDENTIFIER = re.compile(
    f"(?<![0-9０-９])(?:"
    f"{_D}{{11,}}+(?:[ \\n]{{1,3}}{_D}{{1,7}}+(?![年元、.．]))?[xXｘＸ]?"  # identity, mobile, card and account numbers
    f"|(?=(?:{_D}[ \\n]{{0,3}}){{11}})"
    f"{_D}{{1,18}}+[ \\n]{{1,3}}{_D}{{1,18}}+[xX]?(?![ \\-年.．]?{_D}|[年元])"  # one that wraps
    f"|{_D}{{4}}(?:{_GAP}{_D}{{4}}){{2,}}(?:{_GAP}?{_D}{{1,4}})?"  # a card in fours
    f"|{_D}{{6}}{_GAP}(?:{_D}{{8}}{_GAP}{_D}{{3}}[0-9０-９xX]|{_D}{{10,13}})"  # an identity or card number in parts
    f"|[1１]{_D}{{2}}{_GAP}?{_D}{{4}}{_GAP}?{_D}{{4}}"  # a mobile number in parts
    f"|[0０]{_D}{{2,3}}[ \\-－—）)]{_D}{{7,8}}"  # a landline with its area code
    f"|{_D}{{3,}}+[*＊×xXｘＸ]{{2,}}+{_D}{{2,}}+[xX]?"  # a number that the court masked in part
    f"|{_D}{{10,}}+[*＊×xXｘＸ]{{2,}}"
    f")(?![0-9０-９])"
)
_SUM = re.compile(f"(?:[.．]{_D}{{1,2}})?[万亿美]?[元股]")
_DECIMAL = re.compile(f"(?<![0-9０-９]){_D}{{1,3}}[.．]$")
_LOCAL_NUMBER = re.compile(f"(电话(?:号码)?[为是：: ]{{0,2}}+){_D}{{7,8}}(?![0-9０-９])")
_ADDRESS = re.compile(
    r"[A-Za-z0-9０-９Ａ-Ｚａ-ｚ._．%+-]{1,64}+[@＠][A-Za-z0-9０-９Ａ-Ｚａ-ｚ-]{1,63}+(?:[.．][A-Za-z0-9Ａ-Ｚａ-ｚ-]{1,63}+)+"
)
# A spreadsheet respells dates when it saves, and format 1 hashed a date as it was spelled.
_DATE_SPELLINGS = (
    "{0}-{1:02}-{2:02}",
    "{0}-{1:02}-{2:02} 00:00:00",
    "{0}-{1}-{2}",
    "{0}/{1}/{2}",
    "{0}/{1:02}/{2:02}",
    "{0}.{1:02}.{2:02}",
    "{0}年{1}月{2}日",
    "{0}年{1:02}月{2:02}日",
    "{1}/{2}/{0}",
)


def _blank(match: re.Match[str] | regex.Match[str]) -> str:
    return " " * len(match[0])


def _stars(match: re.Match[str]) -> str:
    return "*" * len(match[0])


def _cleaned(text: str) -> str:
    text = html.unescape(html.unescape(text)).replace("\\r\\n", "\n").replace("\\n", "\n")
    for odd, usual in _USUAL.items():
        text = text.replace(odd, usual)
    if text.startswith("文书内容"):
        text = "    " + text[4:]
    if "克" in text[-60:] or "macrodatas" in text[-60:]:
        text = text[:-100] + _SELLER.sub(_blank, text[-100:])
    text = _PAGE_NUMBER.sub(_blank, text)
    if any(cue in text for cue in ("\n审理经过", "\n本院查明  ", "\n本院认为  ")):
        text = _HEADING.sub(_blank, text)
    return _PARAGRAPH_JOIN.sub("\n", text)


def _without_identifiers(run: re.Match[str]) -> str:
    text, (start, end) = run.string, run.span()
    is_plain = end - start < 15 and not text.startswith(("13", "15", "17", "18", "19"), start)
    if is_plain and (_SUM.match(text, end) or _DECIMAL.search(text, max(start - 5, 0), start)):
        return run[0]
    return _IDENTIFIER.sub(_stars, run[0])


def _redacted(written: str) -> str:
    text = _cleaned(written)
    if "@" in text or "＠" in text:
        text = _ADDRESS.sub(_stars, text)
    text = _RUN.sub(_without_identifiers, text)
    return _LOCAL_NUMBER.sub(lambda match: match[1].ljust(len(match[0]), "*"), text)


def _compact(text: str) -> str:
    return text.replace("\n", "").replace(" ", "")


def _spellings(written: str) -> list[str]:
    if not (known := parse_date(written)):
        return [written]
    day = date.fromisoformat(known)
    others = (spelling.format(day.year, day.month, day.day) for spelling in _DATE_SPELLINGS)
    return list(dict.fromkeys([written, *others]))


def format_1_hashes(record: Record) -> list[str]:
    """The record's own, then those that it had if its date has been respelled since."""
    claim, text, title = map(_redacted, (record.claim, record.text or record.fact, record.title))
    if claim and record.fact and not record.text:
        text = f"{claim}\n{text}"
    for narrow, wide in _PUNCTUATION:
        text = text.replace(narrow, wide)
    if "。" not in text:
        text = _FULL_STOP.sub("。", text)
    content = _compact(text) or "\n".join([title.strip(), record.case_number, str(record.coding or "")])
    own_fact = record.fact and record.text and _compact(record.fact)
    before = [xxhash.xxh3_64_hexdigest(content.encode()), own_fact, title.strip(), record.cause, record.case_number]
    after = [record.court, record.defendants, record.articles, record.penalty, record.coding]
    return [xxhash.xxh3_64_hexdigest(orjson.dumps([*before, day, *after])) for day in _spellings(record.date)]
