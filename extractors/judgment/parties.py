"""The parties and their roles."""

import re

from extractors.judgment.causes import CauseReader
from extractors.judgment.civil_causes import opening_words
from schemas.decisions import Party
from schemas.records import Judgment

MOST_PARTIES = 1000
_TITLES = {
    "defendant": "被告人 被告单位 被告 罪犯",
    "civil defendant": "附带民事诉讼被告人 附带民事诉讼被告单位 附带民事诉讼被告 附带民事被告人",
    "victim": "被害人 被害单位 附带民事诉讼原告人 附带民事诉讼原告 附带民事原告人",
    "prosecutor": "公诉机关 抗诉机关",
    "plaintiff": "原告 起诉人 自诉人",
    "appellant": "上诉人 上诉单位",
    "appellee": "被上诉人",
    "applicant": "申请人 再审申请人 申请再审人 申诉人 申请执行人",
    "respondent": "被申请人 被申诉人 被执行人",
    "third party": "第三人",
    "counsel": "辩护人 指定辩护人 委托诉讼代理人 委托代理人 诉讼代理人",
}
_ROLES = {title: role for role, titles in _TITLES.items() for title in titles.split()}
_ROLE = "|".join(sorted(_ROLES, key=len, reverse=True))
# A role opens a paragraph or follows the heading, so the 被告 (defendant) inside a sentence is no party.
_OPENING = r"[。\s号书](?:原审|一审|二审|原|刑事)?"
# Atomic, so that 被告人 is never read as 被告 with a name that starts with 人.
_TITLE = rf"((?>{_ROLE}))"
_SECOND_TITLE = r"(?:[暨即及、并][^，。：（\s]{0,14}?[人告])?"  # 暨附带民事诉讼被告人 is no part of the name
_EARLIER_ROLE = r"(?:（([^）]{1,40})）)?"  # nor is （原审被告）
_BEFORE_NAME = r"[一二三四五六七八九]?(?(1)：?) ?"  # nor the number in 被告二：
# Brackets belong to a name only in a firm's, as in 某某（北京）有限公司; after a person's they hold an alias.
_FIRM_BRACKETS = r"（[^，。）]{1,8}）(?=[^，。\s]{0,20}(?:公司|厂|店|行))"
_NAME = rf"((?:[^，。；：\s（]|{_FIRM_BRACKETS}){{2,60}}+)"
_PARTY = re.compile(_OPENING + _TITLE + _SECOND_TITLE + _EARLIER_ROLE + _BEFORE_NAME + _NAME)
_FIRST_ROLE = re.compile(rf"[原一]审({_ROLE})")

_SHORTEST_NAME = "(?<=..)"  # the 曾 of a surname does not end a name
_RUNS_ON = r"因|曾|于\d|\d{4}年|现|系|自报|又名|绰号|别名|男$|女$|在\d|被|对|的|未|不|自行|到"  # with no comma
_AFTER_NAME = re.compile(f"{_SHORTEST_NAME}(?:{_RUNS_ON})")
_ABOUT_SOMEONE = re.compile(r"的|之|辩护|代理|均|共同")  # 被告人某某的辩护人 introduces counsel

_ACCUSED = r"(?:被告人|被告单位|上诉人)）?([^，。；：、\s（）]{2,40}?)(?:（[^）]{1,20}）)?，?"
# A sentence must follow the crime, so that 犯罪所得 (proceeds of crime) convicts nobody.
_SENTENCED = r"犯[^。；]{2,50}?罪[^。；]{0,12}?(?:判处|单处|免)"
_CONVICTED = re.compile(f"{_ACCUSED}(?:{_SENTENCED}|无罪)")

_AFTER_DEFENDANTS = "(?=犯|涉嫌|，?第三人|$)"  # neither the charge nor a third party is a defendant
_NAMED_DEFENDANTS = re.compile(r"被告(?:人|单位)?(?:（[^）]{1,8}）)?(.{2,200}?)" + _AFTER_DEFENDANTS)
_ASIDE = re.compile(r"（[^（）]{0,6}(?:简称|下称|原告|被告)[^（）]*）")
_MASKS = "某×xXｘＸ*＊"


def same_person(one: str, other: str) -> bool:
    """张某 may be 张三, but 张某甲 is not 张某乙."""
    for masked, full in ((one, other), (other, one)):
        stem = masked.rstrip("甲乙丙丁戊己庚0123456789")
        if stem.rstrip(_MASKS) != stem and not any(mask in full for mask in _MASKS):
            return full.startswith(stem.rstrip(_MASKS))
    return one == other


def _name(written: str, is_person: bool) -> str:
    return _AFTER_NAME.split(written, 1)[0] if is_person else written


def read_parties(head: str) -> list[Party]:
    """One party a paragraph. In an appeal the role that counts is the one held at first instance."""
    parties: list[Party] = []
    for title, aside, written in _PARTY.findall("\n" + head)[:MOST_PARTIES]:
        if (written.endswith(("书", "一案")) and len(written) > 8) or "罪" in written:  # a title, not a party
            continue
        first = _FIRST_ROLE.search(aside) if aside else None
        name = _name(written, title in ("被告人", "罪犯") or "被告人" in aside)
        party = Party(name, _ROLES[first[1] if first else title], "organisation" if len(name) > 4 else "person")
        if _ABOUT_SOMEONE.match(written[len(name) :] or written[-4:]) or "辩护" in name or party in parties:
            continue
        # A second sentence on the same person, such as their arrest, may mask the name that the first gave.
        if name == written or not any(p.role == party.role and same_person(p.name, name) for p in parties):
            parties.append(party)
    return parties


def _distinct(names: list[str]) -> list[str]:
    people: list[str] = []
    for name in names[:MOST_PARTIES]:
        if not any(same_person(name, known) for known in people):
            people.append(name)
    return people


def read_defendants(judgment: Judgment, causes: CauseReader | None) -> list[str]:
    """From the party paragraphs, else the source's metadata, the verdict or the procedural paragraph."""
    listed = [party.name for party in judgment.parties if party.role == "defendant"]
    listed = listed or [name for cell in judgment.record.defendants for name in re.split("[、，,]", cell) if name]
    if (judgment.case_type == "criminal" and len(listed) < 2 and judgment.instance == "first") or not listed:
        listed = max(listed, _distinct(_CONVICTED.findall(judgment.passage("verdict"))), key=len)
    if "head" not in judgment.sections and not judgment.record.defendants:  # a digest names them only in its orders
        listed = _distinct(listed + _CONVICTED.findall(judgment.passage("lower-opinion")))
    if listed:
        return listed
    opening = _ASIDE.sub("", opening_words(judgment))
    cause = causes.last_run(opening, "procedure").written if causes else ""
    named = _NAMED_DEFENDANTS.search(opening.partition(cause)[0] if cause else opening)
    names = re.split("[、，]", named[1]) if named else []
    return _distinct([name for name in (re.sub("^[及和与]?被告人?", "", name) for name in names) if 1 < len(name) < 50])
