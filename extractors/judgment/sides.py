"""Which side a judgment's words refer to, and who is the subject of a conduct."""

import re
from collections.abc import Iterator
from functools import cached_property

from extractors.judgment.party_names import organisation_opening
from schemas.elements import CLAIMANT, RESPONDENT
from schemas.records import Sections

BOTH, OUTSIDER = "both", "outsider"
_OPPONENTS = {CLAIMANT: RESPONDENT, RESPONDENT: CLAIMANT}
_OPENING = 400  # characters within which the first sentence names the parties
_LOOK_BACK = 160

_ROLES = {
    CLAIMANT: "原告 原审原告 一审原告 反诉被告 申请人 申请执行人 公诉机关 公诉人 检察院 抗诉机关 自诉人",
    RESPONDENT: "被告 被告人 原审被告 一审被告 反诉原告 被申请人 被执行人 辩护人",
    BOTH: "原、被告 原被告 原，被告 双方 原告与被告 原告和被告",
    OUTSIDER: "第三人 案外人 证人 被害人 当事人 附带民事诉讼原告 借款人 承租人 出租人 买受人 出卖人 甲方 乙方 一方",
}
_SIDE_OF = {role: side for side, roles in _ROLES.items() for role in roles.split()}
_ROLE_WORDS = "|".join(sorted([*_SIDE_OF, "被上诉人", "上诉人"], key=len, reverse=True))
_ROLE = re.compile(_ROLE_WORDS)
_APPELLANT = re.compile(r"(?<!被)上诉人（[原一]审(原告|被告)")
# 原告甲、乙诉被告丙（以下简称丁）…纠纷. Some courts leave out the roles.
_CAPTION = re.compile(
    r"(?:.{0,30}?(?:原告|申请人|上诉人)(?:（[^）]{2,12}）)?)?(?P<first>[^。\n]{2,120}?)(?:(?<![反起上])诉|因?与)"
    r"(?:被(?:告|申请人|上诉人)(?:（[^）]{2,12}）)?)?(?P<second>[^。\n]{2,200}?)(?:纠纷|争议|一案|第三人)"
)
_BETWEEN_NAMES = re.compile("[、，]?(?:被告|原告)|[、，]|（[^）]{0,4}(?:简称|下称)[：“]?|”?）(?!有限)")
_SHORT_BODY = re.compile("([^，。；与和向]{2,8}?)(?:公司|银行|[支分]行|医院|物业|村委会|信用社|联社|超市|学校)")

# A subject opens its clause, or follows a verb that takes a clause: 原告要求被告支付.
# After 向, 给 or 欠, a party is an object.
_TAKES_A_CLAUSE = "要求|请求|判令|诉请|主张|[辩诉]称|提出|认定|认为|证明|证实|确认|查明|可见|表明|视为"
_JOINS_A_CLAUSE = "系因|由于?|[但而故且因现]是?|(?<=告)以"
_AFTER_A_TIME = "[后时日月年间今中](?=[原被]告|其)"
_CONNECTIVE = "本案中?|[因据]此|所以|同时|另外|[此之事]后|然而|鉴于|虽然?|作为|至今|[后又即则并然若如]"
_HOW_MANY = "上述|[二两三四五各众该]"
_DATE = r"\d{4}年[\d月日]{0,6}"
_SUBJECT_PLACE = re.compile(
    f"(?:[，；：。\n]|{_TAKES_A_CLAUSE}|{_JOINS_A_CLAUSE}|{_AFTER_A_TIME})(?:{_CONNECTIVE}|{_HOW_MANY}|{_DATE})*+"
)
_JOINED = re.compile("[^，。；]{2,6}?与")
# A sentence that opens so has left its subject in the one before.
_CARRIES_ON = ("其", "该行为", "此行为", "上述行为", "故其", "已", "应")


def opponent(side: str) -> str:
    return _OPPONENTS.get(side, "")


class Sides:
    """The parties of one folded text. On appeal, a party keeps its side at trial."""

    def __init__(self, text: str, sections: Sections) -> None:
        self._text, self._sections = text, sections

    @cached_property
    def _appellant(self) -> str:
        if described := _APPELLANT.search(self._text, 0, 2 * _OPENING):
            return _SIDE_OF[described[1]]
        return ""

    @cached_property
    def _captioned(self) -> dict[str, str]:
        """The words that name each side where the case is first named."""
        spans = self._sections.get("procedure")
        caption = spans and _CAPTION.match(self._text, spans[0].start, spans[0].start + _OPENING)
        if not caption:
            return {}
        first = self._appellant if "上诉人" in caption[0] else CLAIMANT
        return {first: caption["first"], opponent(first): caption["second"]} if first else {}

    @cached_property
    def _names(self) -> list[tuple[str, tuple[str, ...]]]:
        return [
            (side, tuple(self._bare(name) for name in _BETWEEN_NAMES.split(words) if len(name) > 1))
            for side, words in self._captioned.items()
        ]

    def _bare(self, written: str) -> str:
        """The last name runs on into the cause. A person's has three letters if these recur."""
        if len(written) <= 3:
            return written
        if body := organisation_opening(written):
            return body
        return written[:3] if self._text.count(written[:3]) > 1 else written[:2]

    def with_roles(self, words: str) -> str:
        """These words with each party's role in place of its name."""
        for side, names in self._names:
            for name in names:
                words = words.replace(name, "原告" if side == CLAIMANT else "被告")
        return words

    def is_organisation(self, side: str) -> bool | None:
        """None where the text does not name the parties."""
        words = self._captioned.get(side)
        return None if words is None else bool(organisation_opening(words))

    def _of_role(self, role: str) -> str:
        if role == "上诉人":
            return self._appellant or OUTSIDER
        return _SIDE_OF.get(role) or opponent(self._appellant) or OUTSIDER

    def named_at(self, position: int) -> str:
        """The side whose role, name or short name begins here, or ""."""
        if role := _ROLE.match(self._text, position):
            return self._of_role(role[0])
        sides = [side for side, names in self._names if self._text.startswith(names, position)]
        if not sides and (body := _SHORT_BODY.match(self._text, position)):
            sides = [side for side, words in self._captioned.items() if body[1] in words]
        return sides[0] if len(sides) == 1 else ""

    def first_named(self, start: int, end: int) -> str:
        """The side that these words name first, as subject or not."""
        role = _ROLE.search(self._text, start, end)
        side = self._of_role(role[0]) if role else ""
        end = role.start() if role else end
        for own, names in self._names if end - start > 1 else ():
            for name in names:
                if (place := self._text.find(name, start, end)) >= 0:
                    side, end = own, place
        return side

    def _subject_places(self, start: int, end: int) -> Iterator[int]:
        """Backwards, and a clause at a time, since the subject is mostly near."""
        while end > start:
            clause = max(self._text.rfind("，", start, end), start)
            yield from reversed([place.end() for place in _SUBJECT_PLACE.finditer(self._text, clause, end)])
            end = clause
        yield start

    def subject(self, position: int) -> str:
        """Who does what is told at this place: a side, BOTH, OUTSIDER, or "" if the sentence does not say."""
        text, floor = self._text, max(position - _LOOK_BACK, 0)
        floor = max(floor, text.rfind("本院认为", floor, position))  # what came before may lack its full stop
        start = max(text.rfind("。", floor, position), floor)
        if text.startswith(_CARRIES_ON, start + 1):
            start = max(text.rfind("。", floor, start), floor)
        if text.endswith(("原告", "被告"), 0, position) and text.startswith(("应", "理应", "无需"), position):
            return self.named_at(position - 2)  # 余款被告应予返还 puts its object first
        for place in self._subject_places(start, position):
            if text.startswith("时其", place - 1):  # 甲向乙催款时其拒付: 其 may be either
                return ""
            if side := self.named_at(place):
                joined = _JOINED.match(text, place)
                return BOTH if joined and self.named_at(joined.end()) == opponent(side) != "" else side
        return ""
