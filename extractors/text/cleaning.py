"""Make a source's text fit to search, keeping its offsets wherever that can be done."""

import html
import re

import regex

from extractors.text.characters import Watch
from extractors.text.traditional import COMMON, simplified

_USUAL = {
    **dict.fromkeys("\ufeff\u200b\u200c\u200d\u00ad\u2060\0", ""),
    **dict.fromkeys("\u3000\xa0\t\u2002\u2003\u202f", " "),
    **dict.fromkeys("\r\x0b\x0c\u2028\u2029\x85", "\n"),
}
_ODD = Watch([*_USUAL, COMMON])
_PUNCTUATION = tuple(zip(",:;()?!｡､﹐", "，：；（）？！。、，", strict=True))
_FULL_STOP = regex.compile(r"(?<=[\p{Han}）”》])\.(?![0-9a-z])|(?<=[\p{Han}）”》])\.(?=\d{4}年)")

_SELLER = regex.compile(
    r"(?:(?:关注|搜索|微信|公众号|来源|来自|更多|数据|百度)[\s：:“\"]{0,3}){0,5}"
    r"(?:马\s{0,2}克\s{0,2}[数团]\s{0,2}[据队]\s{0,2}网?|(?:https?[:：]//)?(?:www\.)?macrodatas\.cn/?)[”\"\s]?"
)
_PARAGRAPH_JOIN = re.compile("、(?<=[。:].)")  # OpenLaw's
_PAGE_NUMBER = re.compile(r"第 ?\d{1,3} ?页[，/ ]{0,3}共 ?\d{1,3} ?页|共 ?\d{1,3} ?页[，/ ]{0,3}第 ?\d{1,3} ?页")
_BETWEEN_PAGES = re.compile("页[，/ ]{0,3}[共第]")  # its middle, which is found far faster
# 北大法宝 (pkulaw) puts a heading before each part of the judgment, followed by the paragraph's indent.
_HEADING = re.compile(
    r"^(?:当事人(?:信息)?|审理经过|[一二]?审?(?:原告|被告|第三人|上诉人|被上诉人|公诉机关|再审申请人|被申请人)"
    r"(?:诉称|辩称|述称|称)"
    r"|(?:本院|[一二]审法院|再审法院)(?:查明|认为)|(?:[一二]审|再审)?裁判结果|落款|请求情况|答辩情况)"
    r"(?=  |$(?<=果|款|过|息))",
    re.MULTILINE,
)
_HAS_HEADINGS = re.compile("\n(?:审理经过|本院查明  |本院认为  )")


def _blank(match: re.Match[str] | regex.Match[str]) -> str:
    return " " * len(match[0])


def clean(text: str) -> str:
    """The text that spans point into: entities decoded, simplified characters, one kind of space and of line break."""
    if not text:
        return text
    if "&" in text:
        text = html.unescape(html.unescape(text))
    if "\\" in text:
        text = text.replace("\\r\\n", "\n").replace("\\n", "\n")
    for odd in _ODD(text):
        if odd == "\r":
            text = text.replace("\r\n", "\n")
        text = simplified(text) if odd == COMMON else text.replace(odd, _USUAL[odd])
    return _without_furniture(text)


def _without_furniture(text: str) -> str:
    if text.startswith("文书内容"):
        text = "    " + text[4:]
    if "克" in text[-60:] or "macrodatas" in text[-60:]:
        text = text[:-100] + _SELLER.sub(_blank, text[-100:])
    if "页" in text and _BETWEEN_PAGES.search(text):
        text = _PAGE_NUMBER.sub(_blank, text)
    if "\n" in text and _HAS_HEADINGS.search(text):
        text = _HEADING.sub(_blank, text)
    return _PARAGRAPH_JOIN.sub("\n", text)


def fold(text: str) -> str:
    """Full-width punctuation throughout, offset for offset."""
    for narrow, wide in _PUNCTUATION:
        text = text.replace(narrow, wide)
    return text if "。" in text else _FULL_STOP.sub("。", text)


def tidy(passage: str) -> str:
    """A passage for reading: one paragraph a line, without indents or blanked furniture."""
    return "\n".join([" ".join(words) for line in passage.split("\n") if (words := line.split())])


def compact(text: str) -> str:
    """Without spaces or line breaks, which differ between copies and mean nothing in Chinese."""
    for gap in "\n ":
        if gap in text:  # ten times as quick as a replacement that finds nothing
            text = text.replace(gap, "")
    return text
