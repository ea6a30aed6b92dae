"""Whom the words before a charge or a penalty name."""

import re
from collections.abc import Collection

from extractors.judgment.party_names import SELF_REPORTED
from extractors.people.finding import is_personal_name

ASIDE = r"（(?:[^（）]|（[^（）]{0,60}）){0,300}+）"
# Brackets belong to a name only in a firm's, as in 某某（北京）有限公司.
_ASIDE = re.compile(rf"(?!（[^（）]{{2,4}}）[^，。；、（]{{0,16}}公司)(?:{ASIDE})|[“”\"]")
TITLE = "被告人|被告单位|被告|上诉人|上诉单位|申诉人|罪犯"
_TITLES = re.compile(rf"(?:[暨即]?(?:原审|一审|附带民事诉讼|被(?=上诉))*(?:{TITLE}))+(?:{SELF_REPORTED})?[：，]?")
_CLAUSE_END = re.compile("[，。；：]")
_VERBS = "判处|单处|处|并处|改判为?|处以|宣告|依法|从轻|减轻|分别|均|各|决定|合并|执行|适用|在法定刑以下"
_AFTER_NAMES = re.compile(rf"(?:{_VERBS}|[二三四五六七八九两]人|的行为已?|的?定罪|[，：])+$")
_BEFORE_NAMES = re.compile(rf"^.*(?:{_VERBS}|认定|判决|维持|[即对以])|^[一二三四五六七八九十\d]{{1,3}}[、.．]")
_JOINS = re.compile("、|(?<=..)(?:以及|[和及与])(?=..)")
_MASKED = re.compile(r"[^\W\d]{1,2}[某×xXＸｘ*＊]{1,3}.?\d{0,2}")
_NO_NAME = re.compile("[罪刑]|的|判决|所得|^(?:不服|上诉|或者|[系是为])")
# A short name that ends like this, such as 王明会, is a person's.
_ORGANISATION = re.compile("(?:公司|中心|...[厂店社院会局所站部处队校场行馆组])$")
LONGEST_PERSONAL_NAME = 14  # a transliterated one


def accused_in(words: str, known: Collection[str]) -> list[str]:
    """The names that `words` end in. One without a title must be `known`, or look like a person's."""
    if "（" in words or "“" in words or '"' in words:
        words = _ASIDE.sub("", words)
    clause = _CLAUSE_END.split(_TITLES.sub("\0", _AFTER_NAMES.sub("", words[-160:])))[-1]
    if clause.endswith(("所", "现", "又", "还")) and not clause.endswith(tuple(known)):  # 某所犯…
        clause = clause if clause.endswith(("事务所", "研究所", "诊所")) else clause[:-1]
    if "\0" in clause:
        titled = clause[clause.index("\0") :].split("\0")[1:]
        names = [name for run in titled for name in _divided(run if run in known else run.rstrip("、和及与"), known)]
        return [name for name in names if name in known or _may_be_name(name)]
    names = _divided(_BEFORE_NAMES.sub("", clause), known)
    if all(name in known or _looks_personal(name) for name in names):
        return names
    return []


def _divided(run: str, known: Collection[str]) -> list[str]:
    if run in known:
        return [run]
    names: list[str] = []
    for piece in filter(None, run.split("、")):
        is_whole = piece in known or len(piece) < 5 or _ORGANISATION.search(piece)
        names += [piece] if is_whole else _JOINS.split(piece)
    return names


def may_identify(name: str) -> bool:
    """Whether a defendant's name is anything but an organisation's or one that the court has masked."""
    return len(name) > 1 and not _MASKED.fullmatch(name) and not _ORGANISATION.search(name)


def _looks_personal(name: str) -> bool:
    return len(name) > 1 and _may_be_name(name) and bool(_MASKED.fullmatch(name) or is_personal_name(name))


def _may_be_name(name: str) -> bool:
    if _NO_NAME.search(name):
        return False
    return len(name) <= LONGEST_PERSONAL_NAME or bool(_ORGANISATION.search(name))
