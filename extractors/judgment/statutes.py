"""The statute that a citation names, in one spelling however the court wrote it."""

import re
from functools import cache, lru_cache
from typing import Any

from extractors.rulebook import DATA, read_data
from extractors.text.citations import STATUTE_ENDINGS
from extractors.text.cleaning import compact

_STATE = re.compile("中[华国人][^关和]{0,6}和国|中华人民(?:共和?)?|^我国")
_BRACKETS = re.compile("[《》〈〉<>＜＞﹤﹥‹›«»“”\"'‘’「」]")
# Courts put the issuer inside the title, before it or nowhere, so a national one is always left out.
_ISSUERS = re.compile("^(?:最高|全国人|两高|国务院).{0,50}?(?=关于)|^最高(?:人民)?法院|^国务院")
_EDITION = re.compile(r"[（〔\[【](?![一二三四五六七八九十]）|试行）)[^（）]{0,40}[）\]】]|^\d{4}年(?:修[正订]的?)?")
_PART = re.compile("(?<=解释|规定|正案)([一二三四五六七八九十]{1,2})$")
_APPLIED_LAW = re.compile(
    "^(关于(?:适用|贯彻执行|执行))(?!法律)(民法通则|民法典|(?:(?!司法).){1,16}?法|公司法)(?!律|院)"
)
_OF_A_LAW = re.compile("(?<=[法典则])的?(?:若干问题的?)?(?:司法)?(?=解释)|司法(?=解释)")
_STATUTE = re.compile(f"(?:{STATUTE_ENDINGS}|规则|通知|答复|公约|修正案)(?:（[^）]{{1,10}}）)*$")
_COMPANY_RULES = "公司(?!法)[^关]{0,12}(?:规定|办法|细则|规则)$"
_CASE_PAPERS = "(?:鉴定|审计|处理|答复)意见$|^(?!.*关于).*(?:通知|答复)$"
_PRIVATE = re.compile(f"{_COMPANY_RULES}|{_CASE_PAPERS}")

_LEAD = "依照|依据|根据|按照|参照|适用|违反了?|符合|触犯了?|属于|以及|[、，；：和及与]"
# 最高人民法院关于适用《民事诉讼法》的解释 is one title, though only part of it is in brackets.
_UNBRACKETED_TITLE = re.compile(
    r"关于(?:(?!关于)[^，。；第]){2,70}(?:解释|意见|批复|决定|纪要|(?:问题|若干|案件|法律|程序)的?规定)》?(?:（.{1,2}）)?$"
)
_INTERPRETATION = "的?(?:若干问题的?)?(?:司法)?解释(?:（.）|[一二三四五])?"
# Named after the law that it serves: 《合同法》解释二, 《道路交通安全法》实施条例, 某省实施《消防法》办法.
_AFTER_A_LAW = re.compile(f"(?:..[省市]实施)?《[^《》]{{2,20}}》(?:{_INTERPRETATION}|实施条例|实施细则|办法)$")
_FULL_NAME = re.compile("中华人民共和国([^《》，、]{1,20}?(?:法典?|通则|总则|条例))》?$")
_BARE_ENDING = f"法典?|条例|{_INTERPRETATION}|[^的之]规定|意见|纪要"
_BARE_NAME = re.compile(f"(?:.*(?:{_LEAD}))?([^《》（）]{{0,16}}(?:{_BARE_ENDING}))$")
_NO_STATUTE = re.compile("[的了告该]|^法$|[无依合违非说做方想看办]法$|(?:法律|有关|相关|合同|协议|章程)规定$")
_SHORT_NAME = "(?:简称|下称)[为：]?[《“〈]{0,2}"
_DEFINITION_REACH = 160  # characters of a title and its number, before its short name
_LAST_ASIDE = re.compile(r"（(?![一二三四五六七八九十]）|试行）)[^（）]{1,60}）$")


@cache
def tables() -> dict[str, Any]:
    return read_data(DATA / "statutes.toml")


@cache
def _known_law() -> re.Pattern[str]:
    names = "|".join([*tables()["laws"].split(), *tables()["short_names"]])
    return re.compile(f"(?:{names})(?:{_INTERPRETATION}|实施条例|实施细则)?(?=[》〉>＞”]?$)")


@lru_cache(maxsize=4096)
def spelt(title: str) -> str:
    """Without the state's name, a national issuer or an edition, and with 〈〉 around a law within the title."""
    title = _ISSUERS.sub("", _STATE.sub("", _EDITION.sub("", _BRACKETS.sub("", title))))
    title = _PART.sub(r"（\1）", title)
    if title.startswith("关于"):
        title = re.sub("问题(?=解释|规定|意见)", "问题的", re.sub("(?<!的)若干规定", "的若干规定", title))
        return _APPLIED_LAW.sub(r"\1〈\2〉", title).replace("〉解释", "〉的解释").replace("〉司法解释", "〉的解释")
    short_names = tables()["short_names"]
    law, gloss, part = _OF_A_LAW.sub("", title).partition("解释")
    title = short_names.get(law, law) + gloss + part
    return str(short_names.get(title, title))


def _last_title(words: str) -> str:
    """What is within the closing 》 and its own 《, past any title nested in it."""
    depth = 0
    for place in range(len(words) - 1, -1, -1):
        if words[place] == "》":
            depth += 1
        elif words[place] == "《":
            depth -= 1
            if not depth:
                return words[place + 1 : -1]
    return ""


def without_asides(words: str) -> str:
    """Up to a statute's name: without the edition, number or short name that may follow it."""
    words = words.rstrip("的中之：，")
    while aside := _LAST_ASIDE.search(words):
        words = words[: aside.start()]
    return words


@lru_cache(maxsize=8192)
def name_ending(words: str) -> str:
    """The name of a statute with which these words end, as it is written, or ""."""
    words = without_asides(words)
    part = re.search("(?<=》)(?:（[一二三四五六七八九十]）|（试行）)$", words)
    bracketed = words[: part.start()] if part else words
    if bracketed.endswith("》") and (title := _last_title(bracketed)):
        title += part[0] if part else ""
        return title if _STATUTE.search(spelt(title)) and not _PRIVATE.search(title) else ""
    if found := _UNBRACKETED_TITLE.search(words) or _AFTER_A_LAW.search(words):
        return found[0]
    if found := _FULL_NAME.search(words):
        return found[1]
    if found := _known_law().search(words):
        return found[0]
    found = _BARE_NAME.match(words)
    return found[1] if found and not _NO_STATUTE.search(found[1]) else ""


@lru_cache(maxsize=8192)
def _standing(name: str) -> tuple[str, bool]:
    """A name's spelling, and whether it is a full one, which no judgment needs to define."""
    statute = spelt(name)
    is_full = statute in tables()["laws"].split() or "关于" in name or "共和国" in name
    return statute, is_full


def statute_named(name: str, text: str) -> str:
    """A short name means what the judgment's own 以下简称 (hereinafter) says."""
    statute, is_full = _standing(name)
    if is_full:
        return statute
    place = text.find(name)
    for _ in range(4):  # a short name such as 解释 also stands within full ones
        if place < 0:
            break
        before = compact(text[max(place - _DEFINITION_REACH, 0) : place])
        if re.search(f"{_SHORT_NAME}$", before[-8:]) and (full := name_ending(before.rpartition("（")[0])):
            return spelt(full)
        place = text.find(name, place + 1)
    return statute
