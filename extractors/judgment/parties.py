"""The parties and their roles."""

import re

from extractors.judgment.causes import CauseReader
from extractors.judgment.civil_causes import opening_words
from extractors.judgment.party_names import has_surname, name_in, organisation_opening, same_person
from extractors.judgment.table_form import party_paragraphs
from schemas.decisions import Party
from schemas.records import Judgment

MOST_PARTIES = 1000
_TITLES = {
    "defendant": "被告人 被告单位 被告 罪犯",
    "civil defendant": "附带民事诉讼被告人 附带民事诉讼被告单位 附带民事诉讼被告 附带民事被告人",
    "victim": "被害人 被害单位 附带民事诉讼原告人 附带民事诉讼原告单位 附带民事诉讼原告 附带民事原告人",
    "prosecutor": "公诉机关 抗诉机关",
    "plaintiff": "原告 原告人 起诉人 自诉人 公益诉讼起诉人 公益诉讼人",
    "appellant": "上诉人 上诉单位",
    "appellee": "被上诉人",
    "applicant": "申请人 再审申请人 申请再审人 申诉人 申请执行人 复议申请人 申请复议人 异议人 赔偿请求人 申请保全人",
    "respondent": "被申请人 再审被申请人 被申诉人 被执行人 被申请执行人 赔偿义务机关 被保全人",
    "third party": "第三人 案外人 利害关系人",
    "counsel": "辩护人 指定辩护人 委托辩护人 委托诉讼代理人 委托代理人 诉讼代理人",
    "guardian": "法定代理人 监护人",
    "representative": "法定代表人 负责人 主要负责人 诉讼代表人 代表人 经营者 执行事务合伙人",
}
_ROLES = {title: role for role, titles in _TITLES.items() for title in titles.split()}
_PEOPLE_ONLY = ("被告人", "罪犯")


def _any_of(titles: list[str]) -> str:
    return "|".join(sorted(titles, key=len, reverse=True))


_ROLE = _any_of(list(_ROLES))
_AGENT = _any_of([title for title, role in _ROLES.items() if role in ("counsel", "guardian")])
# A role opens a paragraph or follows the heading, so the 被告 (defendant) inside a sentence is no party.
_FIRST_LETTERS = "".join(sorted({title[0] for title in _ROLES} | set("之一二刑上以两三四五六七八九十共")))
_OPENING = rf"[。；\s号](?=[{_FIRST_LETTERS}])(?:之[一二三四五六七八九十]{{1,3}})?"  # 执3号之一 ends a heading
_STAGE = "(?:原审|一审|二审|原|刑事)??"
# Atomic, so that 被告人 is never read as 被告 with a name that starts with 人.
_TITLE = rf"(?P<title>(?>{_ROLE}))"
_SECOND_TITLE = r"(?:[暨即及兼、并][^，。：（\s]{0,14}?(?:告人|告单位|人|告))?"  # 暨附带民事诉讼被告人 is no name
_EARLIER_ROLE = r"(?:（(?P<aside>[^）]{1,40})）)?"  # nor is （原审被告） part of the name
_NUMBER = r"(?:[一二三四五六七八九\d](?=[：（])|(?<!人)[一二三四五六七八九])?"  # 被告二：, but 被告人五十八 is a name
_BEFORE_NAME = f"{_NUMBER}(?P<colon>：?) ?"
# Brackets belong to a name only in a firm's, as in 某某（北京）有限公司; after a person's they hold an alias.
_FIRM_BRACKETS = r"（[^，。）]{1,8}）(?=[^，。\s]{0,20}(?:公司|厂|店|行|所))"
_LATIN_SPACE = r"(?<=[A-Za-z.]) {1,2}(?=[A-Za-z])"
_NAME = rf"(?P<name>(?:[^，。；：\s（]++|{_FIRM_BRACKETS}|{_LATIN_SPACE})++)"
# Whom an agent acts for may come first, as in 被告人某某的辩护人, and is then no party's paragraph.
_IN_CLAUSE = r"[^，。；：\s（]"
_CLIENT = rf"(?={_IN_CLAUSE}{{3,44}}[理护]人){_IN_CLAUSE}{{1,40}}?(?<![委托指定诉讼暨兼即及])(?={_AGENT})"
_PARTY = re.compile(f"{_OPENING}(?:{_CLIENT}|{_STAGE}){_TITLE}{_SECOND_TITLE}{_EARLIER_ROLE}{_BEFORE_NAME}{_NAME}")
# A notice that refuses a petition (申诉) is a letter to the petitioners.
_ADDRESSEES = re.compile(r"申字?第?\d+号\s*([^，。：\s]{2,200})：\s*$")
_FIRST_ROLE = re.compile(rf"[原一]审({_ROLE})")
# The document's own title and heading, which name parties in a way of their own.
# A title may have commas and colons too, where the court's heading and the case number follow it.
_HEADING = re.compile(r"[^。]{0,400}法 *院\s*[^。，：]{0,24}[决定解知] *书(?=\s*（\d{4}）)|[^。，：]*[决定解知] *书")

_PRACTICE = "事务所|法律服务[所中]心?|援助中心|援助工作[站管]理?局?|法律顾问处"
_FIRM = re.compile(rf"(?<![^，、。；：\s所])[^，、。；：\s]{{2,30}}?(?:{_PRACTICE})(?:[^，、。；\s]{{1,6}}分所)?")
_FIRM_LEAD = re.compile("^(?:（[^）]*）|（|律师|分别|均|[系为是]|[和及](?=..[省市])|由)+")
_COLLEAGUE = re.compile(rf"[；，。]([^，。；：\s（]{{2,4}})，(?=[^，。；]{{2,30}}(?:{_PRACTICE}))")
_TWO_NAMES = re.compile(r"(\w{2,4})[和及与](\w{2,4})")
# A second name after a comma, a space or the first one's firm in brackets. 汉族 and 特别授权 describe the first,
# and the 北京某某 of 北京某某（杭州）律师事务所 begins a firm's name.
_SECOND_NAME = re.compile(
    rf"(?:（[^）]{{1,30}}）)?[，、 ](\w{{2,4}})(?<![族权师任])"
    rf"(?=(?:，[^，。；]{{2,30}}|（[^，。；）]{{2,30}})(?:{_PRACTICE}))"
)
_FIRM_BEFORE_NAMES = re.compile(rf"(.+(?:{_PRACTICE}))(?:律师|法律工作者)(?=..)")
PARAGRAPH_REACH = 160  # characters after counsel's name in which the firm is named

_ASIDE = re.compile(r"（(?![^，。）]{1,8}）[^，。、（与诉]{0,20}(?:公司|厂|店|行))[^（）]*）")
_VERSUS = "因?[与诉及和]|为与|起诉|不服|申请执行(?!人)"
_IN_OPENING = re.compile(rf"(?:[，、]|{_VERSUS}){{0,3}}(?:原审|一审|二审|反诉|本诉)?((?>{_ROLE}))：?")
_UNTITLED_OPPONENT = re.compile("(.{2,}?)[与诉](.{2,})")
_AFTER_NAMES = re.compile("犯|涉嫌|之间|关于|[，。]|[等为因]?$|等.{0,3}人|不服|要求|请求")
_SHORT_NAME = r"[^\W\d]{2,3}?"
_APPEARED = "均?[到出]庭|[，、及和与](?:原告|被告|第三人|其|委托)"
_APPEARS = re.compile(f"(代理人|代表人|辩护人)((?:{_SHORT_NAME}、){{0,3}}{_SHORT_NAME})(?={_APPEARED})")


def read_parties(judgment: Judgment, causes: CauseReader | None) -> list[Party]:
    """From their own paragraphs, else from the sentence that names the case."""
    head = judgment.passage("head")
    parties = parties_in_paragraphs(party_paragraphs(head) if judgment.is_laid_out else head) if head else []
    if head and not parties and (letter := _ADDRESSEES.search(head[-300:])):
        parties = _named(_ASIDE.sub("", letter[1]), "applicant", is_described=True)
    if parties or "procedure" not in judgment.sections:
        return parties
    procedure = judgment.passage("procedure")[:3000]
    # An export's own block of particulars can open the procedure early, above the parties' paragraphs.
    naming = procedure.rfind("。", 0, max(procedure.find("一案"), 0))
    if naming > 0 and (parties := parties_in_paragraphs(procedure[:naming])):
        return parties
    return _parties_in_opening(judgment, causes) + _agents_in_court(procedure)


def parties_in_paragraphs(head: str) -> list[Party]:
    """In an appeal the role that counts is the one held at first instance."""
    heading = _HEADING.match(head)
    head = "\n" + (head[heading.end() :] if heading else head)
    parties: dict[tuple[str, str], Party] = {}
    has_prisoner = False
    for paragraph in _PARTY.finditer(head):
        title, aside, written = paragraph.group("title", "aside", "name")
        first = _FIRST_ROLE.search(aside) if aside else None
        role = _ROLES[first[1] if first else title]
        is_described = bool(paragraph["colon"]) or head.startswith(("，男", "，女", "（"), paragraph.end())
        if has_prisoner and title == "被告人" and not is_described:
            continue  # the story of a prisoner's (罪犯) trial, whose defendants are no parties here
        has_prisoner = has_prisoner or title == "罪犯"
        if role == "counsel":
            found = _counsel(written, head[paragraph.end() : paragraph.end() + PARAGRAPH_REACH])
        else:
            is_person = title in _PEOPLE_ONLY or bool(aside and aside.endswith("被告人"))
            found = _named(written, role, is_person and role == "defendant", is_described)
        for party in found:
            # A second sentence on the same person, such as their arrest, may mask the name that the first gave.
            if party.name == written or role == "counsel" or not _is_among(party, parties):
                parties.setdefault((party.name, role), party)
        if len(parties) >= MOST_PARTIES:
            break
    return list(parties.values())


def _is_among(party: Party, parties: dict[tuple[str, str], Party]) -> bool:
    return any(role == party.role and same_person(name, party.name) for name, role in parties)


def _named(written: str, role: str, is_person: bool = False, is_described: bool = False) -> list[Party]:
    parties = []
    for words in written[:400].split("、"):
        name, kind = name_in(words, is_person, is_described)
        if name:
            parties.append(Party(name, role, kind))
        if name != words:  # the sentence has gone on, so what follows is no list of names
            break
    return parties


def _counsel(written: str, after: str) -> list[Party]:
    """Counsel who share a paragraph share its firm, unless it names one for each."""
    paragraph = (written + after).partition("\n")[0]
    if following := _PARTY.search(paragraph):
        paragraph = paragraph[: following.start()]
    if "律师" in written or "工作者" in written:
        if firm_first := _FIRM_BEFORE_NAMES.match(written):
            written = written[firm_first.end() :]
            paragraph = f"{written}，{firm_first[1]}律师"
        written = "、".join(name.removesuffix("律师") for name in written.split("、"))
    if (pair := _TWO_NAMES.fullmatch(written)) and has_surname(pair[2]):
        written = f"{pair[1]}、{pair[2]}"
    names = [
        party.name for party in _named(written, "counsel", is_described="律师" in paragraph) if party.kind == "person"
    ]
    if not names:
        return []
    rest = paragraph[paragraph.find(names[-1]) + len(names[-1]) :]
    if (second := _SECOND_NAME.match(rest)) and has_surname(second[1]) and name_in(second[1]) == (second[1], "person"):
        names.append(second[1])
    firms = [_FIRM_LEAD.sub("", firm) for firm in _FIRM.findall(rest)]
    if len(firms) > len(names):
        names += [name for name in _COLLEAGUE.findall(rest) if name not in names and name_in(name) == (name, "person")]
    if len(firms) != len(names):
        return [Party(name, "counsel", "person", firms[0] if firms else None) for name in names]
    return [Party(name, "counsel", "person", firm) for name, firm in zip(names, firms, strict=True)]


def _parties_in_opening(judgment: Judgment, causes: CauseReader | None) -> list[Party]:
    """原告甲、乙与被告丙, and then the cause, with nothing to mark where the last name ends."""
    opening = opening_words(judgment)
    if "（" in opening:
        opening = _ASIDE.sub("", opening)
    cause = causes.last_run(opening, "procedure").written if causes else ""
    pieces = _IN_OPENING.split(opening.rpartition(cause)[0] or opening if cause else opening)
    is_trial = judgment.case_type == "civil" and judgment.instance in ("first", "")
    if len(pieces) == 1 and cause and is_trial and _UNTITLED_OPPONENT.fullmatch(pieces[0]) and "本院" not in opening:
        pieces = ["", "原告", pieces[0]]  # 甲与乙: the claimant is named first
    if len(pieces) == 3 and (versus := _UNTITLED_OPPONENT.fullmatch(pieces[2])) and pieces[1] == "原告":
        pieces[2:] = versus[1], "被告", versus[2]
    parties: list[Party] = []
    for place in range(1, len(pieces), 2):
        role = _ROLES[pieces[place]]
        names = _AFTER_NAMES.split(pieces[place + 1], 1)[0].split("、")
        parties += [party for words in names for party in _named(_confirmed(words, judgment), role, is_described=True)]
    return list(dict.fromkeys(parties))


def _confirmed(words: str, judgment: Judgment) -> str:
    """Without a cause or a verb that runs on. A person's name is the part that the text says again."""
    words = words.removesuffix("诉")
    if words in judgment.record.people or (len(words) < 4 and has_surname(words)):
        return words
    if organisation := organisation_opening(words):
        return organisation
    if name_in(words)[1] == "organisation" and "纠纷" not in words and judgment.folded.count(words) > 1:
        return words
    for length in range(min(len(words), 12), 1, -1):
        name = words[:length]
        could_be_name = "·" in name or (length <= 4 and has_surname(name)) or (length == len(words) > 2)
        if could_be_name and judgment.folded.count(name) > 1:
            return name
    return words if len(words) <= 4 and "某" in words else ""


def _agents_in_court(procedure: str) -> list[Party]:
    """Those who are said to have appeared for a party."""
    parties = []
    for agent in _APPEARS.finditer(procedure):
        role = "representative" if agent[1] == "代表人" else "counsel"
        if role == "counsel" and procedure.endswith("法定", 0, agent.start()):
            role = "guardian"
        parties += [party for party in _named(agent[2], role) if has_surname(party.name)]
    return list(dict.fromkeys(parties))


def _distinct(names: list[str]) -> list[str]:
    people: list[str] = []
    for name in names[:MOST_PARTIES]:
        if not any(same_person(name, known) for known in people):
            people.append(name)
    return people


def read_defendants(judgment: Judgment) -> list[str]:
    """From the party paragraphs, else the source's metadata, the sentences or the procedural paragraph."""
    named = [party.name for party in judgment.parties if party.role == "defendant"]
    given = [name for cell in judgment.record.defendants for name in re.split("[、，,]", cell) if name]
    listed = (named or given) if "head" in judgment.sections else (given or named)
    is_complete = len(listed) > 1 or (listed and judgment.instance != "first")
    if is_complete or judgment.case_type != "criminal":
        return listed
    tried = [sentence.defendant for sentence in judgment.sentences]
    tried += [name for order in judgment.orders if order.act == "acquit" for name in order.obligors]
    return max(listed, _distinct([name for name in tried if name]), key=len)
