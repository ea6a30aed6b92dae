"""Choose the sentences of `fact`: what happened, without the proof, argument and law that are told around it.

A marker opens a digression. It runs until the story resumes, which is looked for only once a digression is open.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from extractors.judgment.markers import Anchors, Hit
from extractors.judgment.sections import sentence_start, trimmed
from schemas.records import Sections, Span

_CRIMINAL = ("proof", "conclusion", "plea", "ruling", "formality")
_CIVIL = ("exhibits", "formality")

_NUMBER = r"(?:[（(]?[\d一二三四五六七八九十]{1,3}(?:[、．）)]|\.(?!\d{1,3}\D))|[⑴-⒛㈠-㈩①-⑳])[、\s]*"
_DATE = r"(?:[\d×X*]{4}\s?年|[同当次]年|\d{1,2}月\d{1,2}日)"
# 另查明 (it is also found) and its kin. A bare 经查 (on inquiry) answers a plea, so it is not one of them.
_ALSO_FOUND = (
    r"(?:本院|[一二原]审)?(?:(?:另外?|又|再|还|同时|此外)，?经?(?:审理|庭审)?查(?!获|扣|封)"
    r"|经?(?:本院|[一二]审)?(?:审理|庭审)查明)"
)
# What followed the offence: arrest, surrender, restitution, forgiveness.
_AFTERMATH = (
    r"(?:另外?，?|此外，)?(?:(?:案发|事发|破案|案破|事故发生|作案|归案|到案)后"
    r"|在?(?:本案|本院|案件|[一二]审)[^，。]{0,6}(?:期间|过程中|中)，|在?(?:审理|诉讼|侦查|审查起诉)(?:期间|过程中|阶段|中)，)"
)
_COUNT = rf"{_NUMBER}|第[一二三四五六七八九十\d]{{1,3}}[起笔节宗]"
_LATER = f"{_AFTERMATH}|{_DATE}|另，|被告人|上诉人"
# A quick test that spares most sentences of a catalogue the slower ones.
_FIRST_CHARACTERS = "0-9（(一二三四五六七八九十⑴-⒛㈠-㈩①-⑳第本原另又再还同此经审庭案事破作归到在诉侦当次被上×X*"
_NOT_AN_EXHIBIT = "(?![^。证]{0,200}+证[实言人据])"  # reads the whole sentence, so it is asked last
_RESUMES = re.compile(
    rf"[。\n 　](?=[{_FIRST_CHARACTERS}])(?:(?P<found>{_ALSO_FOUND})"
    rf"|(?={_COUNT}|{_LATER}){_NOT_AN_EXHIBIT}(?:(?P<count>{_COUNT})|(?P<later>{_LATER})))"
)
# The heading of another count, such as 二、盗窃事实, and not of another kind of evidence or of a question of law.
_COUNT_HEADING = re.compile(
    r"[^，。：\s]{0,70}?(?:罪|事实|部分)(?:[：。\s]|\d{4}年|（?[1一][、.．）]|被告人)|[^，。：\s]{2,14}\s+(?:被告人|上诉人|1[、.．]\d{4})"
)
# A count with no number. In a witness's story, the accused does something with or to the witness (其).
_DATED_DEED = re.compile(rf"{_DATE}[^，。]{{0,30}}，(?:被告人|上诉人)(?![^，。]{{0,12}}[让叫找向给和与对带约]其)")
_IS_ALSO_FOUND = re.compile(_ALSO_FOUND)
_DATE_IS_NEAR = "(?=[^。年月]{0,45}+[年月])"  # quicker than trying a date at every place
_OPENS_WITH_DATE = re.compile(rf"{_DATE_IS_NEAR}[^。]{{0,40}}?{_DATE}")
_NAMES_ACCUSED = re.compile("被告人|上诉人|被告单位|罪犯")
_SEQUEL = re.compile("投案|自首|抓获|归案|到案|退[赃赔还缴出回]|赔偿|谅解|发还|追[回缴]|和解|调解|如实供述")
# 证 in a permit or an identity card is no proof.
_PROOF_WORDS = (
    "证据|证实|证言|证人|(?<![假份])证明|书证|物证[：、，]|质证|佐证|为证|笔录|陈述|(?<!如实)供[述称认]|鉴定(?:意见|结论|书)|说明"
    "|照片|清单|出具的|经过[，：。、]|视听资料|登记表|决定书|判决书|报告书?[，：。]|载明|显示"
)
_LAW_WORDS = (
    "辩[护称解]|意见|理由|经查(?!询)|认为|采[纳信]|构成|从[轻重宽]|减轻|建议|刑法|情节|认定为|不予|是否|问题|异议"
)
_IS_QUOTED = re.compile(f"{_PROOF_WORDS}|辩[护称解]|我(?![国省市县区院])")
_DIGIT = re.compile(r"[\d⑴-⒛①-⑳]")
# The prosecution may be the only one to tell of a surrender or a repayment, on its way to a point of law.
_AMENDS = re.compile("[^。]{0,60}?(?:投案|退[赃赔还缴出]|赔偿|谅解)[^，。]*")
_IS_NO_EVENT = re.compile(f"{_PROOF_WORDS}|{_LAW_WORDS}|我(?![国省市县区院])")
_CLOSES_CATALOGUE = re.compile(r"(?:足以|足资|予以)(?:认定|确认|采信|证实)。\s*$|等证据[^。]{0,12}。\s*$")
_ANNOUNCES_LIST = re.compile(r"下列|如[列下]|以[列下]|：|证据有")
_IS_LAST_WORD = re.compile(r"(?:足以|足资|予以)(?:认定|确认|采信)。$|等[^，。、；]{0,16}(?:，[^，。]{0,12})?。$")
# 根据上述证据，本院认定事实如下 (on that evidence the court finds as follows) brings the story back in mid-sentence.
_FINDS = re.compile(
    "事实(?:[作予]?[以出]?(?:认定|确认))?(?:如下[：，]?|[是为]：|(?<=[下案律件本定要]事实)：)"
    r"|查明(?:如下)?[：，]|如下(?:认定|确认)：|(?:认定|确认)如下：(?=\s*(?:1.)?\d{4}年)"
)
_EXHIBIT = re.compile(
    rf"\s*+(?:{_NUMBER})?[^。]{{0,200}}?(?:证据|[拟以欲，]证[明实]|质证|真实性|采信|异议|复印件|[一二两三\d][份张组][，；。、])|\s*+证[明实]"
)
# A date, a sum or a sequel before a digression in one sentence is worth keeping, unless someone is arguing from it.
_EVENT_SIGN = re.compile(rf"{_DATE}|\d[余多万]*(?:元|克|时|mg|毫克)|[轻重]微?伤|死亡|{_SEQUEL.pattern}")
_ARGUES = re.compile(
    r"(?:机关|院|此|并|^)\s*认为|辩[护称解]|经查，|所提|称其系|一节，|证[实言]|证据(?<!伪造证据)(?<!毁灭证据)|(?:^|\s)(?:关于|对于|针对|鉴于)|以非法占有为目的，[^\d]*$"
)
_ALLEGES = re.compile(r"\s*[^，。]{0,24}(?:检察院|公诉机关)指控[：，]")
_CLAUSES = re.compile(r".*(?:[，； ]|(?<!\d)\.)")
_COURT_SPEAKS = re.compile("经查|本院(?:认为|认定|不予|予以)|(?:不予|予以)(?:采[纳信]|支持)|不能成立")
_HEADING_WORDS = (
    "裁判|判决|判案|理由|结果|依据|分析|意见|主文|本院|法院|法庭|审理|认为|认定|查明|案件|本案|事实|证据|争议|焦点|决定"
    "|[原被]告|诉讼|请求|答辩|辩称|诉称|情况|要点|裁决|处理|法律|适用|评析|过程|[与和及的、]"
)
_NEXT_HEADING = re.compile(rf"(?<![^。\s；])(?:{_NUMBER})?[【\[]?(?:(?:{_HEADING_WORDS}){{2,10}}[】\]]?：?)?$")
_IN_FIRST_PERSON = re.compile("[^。“]{0,30}(?:我(?![国省市县区院])|本人)")
_COURT_TERMS = re.compile("[原被]告|上诉人|公诉|指控|查明|本院|该院|[述上]事实")
_HEADING_REACH = 24
_OPENING_WORDS = 30  # characters in which an exhibit names itself
_LONGEST_SENTENCE = 600


class Passage(NamedTuple):
    start: int
    end: int
    kind: str
    """`event`, or the kind of marker that opened a digression."""


def _sentence_end(text: str, position: int, end: int) -> int:
    stop = text.find("。", position, end)
    return end if stop < 0 else stop + 1


def _tells_of_count(text: str, number: str, start: int, end: int) -> bool:
    """Whether a numbered item is another offence, and not an exhibit or a point of argument."""
    stop = _sentence_end(text, start, min(end, start + _LONGEST_SENTENCE))
    if _IS_ALSO_FOUND.match(text, start, stop):
        return True
    # Exhibits are mostly numbered in digits, so an item in digits has more to show.
    is_in_digits = _DIGIT.search(number)
    opening = _COUNT_HEADING.match(text, start, stop) or _OPENS_WITH_DATE.match(text, start, stop)
    if not opening and not is_in_digits and _NAMES_ACCUSED.match(text, start):
        return stop - start > _OPENING_WORDS and not _IS_NO_EVENT.search(text, start, stop)
    if not opening or _IS_NO_EVENT.search(text, start, opening.end()):
        return False
    if not is_in_digits:
        return not _IS_QUOTED.search(text, start, min(stop, opening.end() + _OPENING_WORDS))
    if _IS_QUOTED.search(text, start, stop):
        return False
    return _ends_catalogue(text, start - len(number)) or bool(_NAMES_ACCUSED.search(text, start, min(end, stop + 100)))


def _ends_catalogue(text: str, position: int) -> bool:
    return bool(_CLOSES_CATALOGUE.search(text, max(position - 24, 0), position))


def _tells_of_sequel(text: str, start: int, end: int, kind: str) -> bool:
    """Witnesses and counsel tell of events too, so within their passages it takes more to show that the court does."""
    stop = _sentence_end(text, start, min(end, start + _LONGEST_SENTENCE))
    if kind == "conclusion" and (amends := _AMENDS.match(text, start, stop)):
        return not _IS_NO_EVENT.search(text, start, amends.end())
    if kind == "conclusion" or _ends_catalogue(text, start):
        is_event = _SEQUEL.search(text, start, stop) or _OPENS_WITH_DATE.match(text, start, stop)
    elif text[start - 1].isspace() or (kind == "proof" and text.startswith("案发后", start)):
        is_event = _SEQUEL.search(text, start, stop) and _NAMES_ACCUSED.search(text, start, stop)
        if not is_event and kind != "plea":
            is_event = _DATED_DEED.match(text, start, stop)
    else:
        return False
    return bool(is_event) and not _IS_NO_EVENT.search(text, start, stop)


def _resumption(text: str, start: int, end: int, kind: str) -> int:
    """Where the story goes on after a digression in a criminal judgment."""
    for turn in _RESUMES.finditer(text, start, end):
        at = turn.start() + 1
        if turn.lastgroup == "count":
            is_event = kind != "plea" and _tells_of_count(text, turn["count"], turn.end(), end)
        else:
            is_event = turn.lastgroup == "found" or _tells_of_sequel(text, at, end, kind)
        if is_event:
            return at
    return end


def _digression_end(text: str, hit: Hit, end: int, follows_events: bool) -> int:
    stop = _sentence_end(text, hit.anchor, end)
    sentence = text[hit.start : stop]
    may_announce = "：" in sentence or "如下" in sentence or "查明" in sentence
    if may_announce and (finds := _FINDS.search(text, hit.anchor, stop)):
        return finds.end()
    if hit.kind == "formality":
        line = text.find("\n", hit.end, stop)
        return stop if line < 0 or text[line - 1] not in "辩庭状见" else line
    is_list = _ANNOUNCES_LIST.search(sentence)
    if hit.kind == "exhibits":
        while is_list and stop < end and _EXHIBIT.match(text, stop, end):
            stop = _sentence_end(text, stop, end)
        return stop
    is_remark_in_story = hit.kind != "conclusion" and follows_events and not is_list
    if (
        hit.weak
        or is_remark_in_story
        or (hit.kind == "proof" and not is_list and _IS_LAST_WORD.search(text, max(stop - 32, 0), stop))
    ):
        return stop
    return _resumption(text, hit.end - 1, end, hit.kind)


def _digression_start(text: str, hit: Hit, floor: int) -> int:
    """Its sentence, or just its clause where the sentence begins with events."""
    sentence = sentence_start(text, hit.start, floor)
    if sentence == hit.start:
        return sentence
    clauses = _CLAUSES.match(text, sentence, hit.start)
    if not clauses or _ARGUES.search(clauses[0]):
        return sentence
    is_all_that_is_told = hit.kind == "conclusion" and (sentence == 0 or _ALLEGES.match(clauses[0]))
    return clauses.end() if is_all_that_is_told or _EVENT_SIGN.search(clauses[0]) else sentence


def _passages(text: str, anchors: Anchors, start: int, end: int, kinds: tuple[str, ...]) -> Iterator[Passage]:
    while hit := next(anchors.hits(kinds, start, end), None):
        first = _digression_start(text, hit, start)
        follows_events = first > start and text[first - 1] == "，"
        last = max(_digression_end(text, hit, end, follows_events), hit.anchor + 1)
        yield Passage(start, first, "event")
        yield Passage(first, last, hit.kind)
        start = last
    yield Passage(start, end, "event")


def _wording(text: str, passage: Passage) -> str:
    told = text[passage.start : passage.end].strip()
    if told.endswith("。"):
        return told
    if told.endswith(("，", "；")):
        return told[:-1] + "。"
    if heading := _NEXT_HEADING.search(told, max(len(told) - _HEADING_REACH, 0)):
        return told[: heading.start()].rstrip()
    return told


def _by_speaker(text: str, section: str, span: Span, passages: list[Passage]) -> Iterator[tuple[str, Span]]:
    """A span in parts, so that a plea is the defence's word and the answer to it the court's."""
    position = span.start
    for start, end, kind in passages:
        if kind == "plea" or (kind == "ruling" and section == "account"):
            court = _COURT_SPEAKS.search(text, start, end)
            answer = sentence_start(text, court.start(), start) if court else end
            if kind == "ruling":
                answer = start
            parts = (
                (section, position, start, span.template),
                ("defence", start, answer, kind),
                ("remark", answer, end, kind),
            )
            yield from ((name, part) for name, first, last, by in parts for part in trimmed(text, first, last, by))
            position = end
    yield from ((section, part) for part in trimmed(text, position, span.end, span.template))


def _events(text: str, passages: Iterable[Passage]) -> str:
    told = [_wording(text, passage) for passage in sorted(passages) if passage.kind == "event"]
    return "\n".join(filter(None, told))


def civil_fact(text: str, anchors: Anchors, sections: Sections) -> str:
    """The events of the account and the findings."""
    passages: list[Passage] = []
    for start, end, _ in sections.get("account", []) + sections.get("findings", []):
        passages += _passages(text, anchors, start, end, _CIVIL)
    return _events(text, passages)


def criminal_fact(text: str, anchors: Anchors, sections: Sections) -> tuple[str, Sections]:
    """The events wherever they are told, and the sections with each plea that was found given to its speaker."""
    passages: list[Passage] = []
    revised = {name: list(spans) for name, spans in sections.items() if name not in ("account", "findings")}
    for section in ("account", "findings"):
        for span in sections.get(section, ()):
            own = list(_passages(text, anchors, span.start, span.end, _CRIMINAL))
            passages += own
            for name, part in _by_speaker(text, section, span, own):
                revised.setdefault(name, []).append(part)
    for section, kind in (("evidence", "proof"), ("remark", "ruling"), ("defence", "plea")):
        for start, end, _ in sections.get(section, ()):
            passages += _passages(text, anchors, _resumption(text, start, end, kind), end, _CRIMINAL)
    return _events(text, passages), {name: sorted(spans) for name, spans in revised.items()}


def is_lay(text: str) -> bool:
    """Whether facts are a client's story or a question, and not a passage of a judgment."""
    return bool(_IN_FIRST_PERSON.match(text)) or text.rstrip().endswith("？") or not _COURT_TERMS.search(text)


def whole_story(text: str, sections: Sections) -> str:
    """Typed facts follow no form, so what the other side said and what can be proved are part of the story."""
    names = ("account", "findings") if "findings" in sections else ("account", "defence", "evidence", "aside")
    told = sorted(span for name in names for span in sections.get(name, ()))
    return "\n".join(text[start:end] for start, end, _ in told)
