"""For whom a passage of a court's reasoning decides, read from the court's own sentences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors.judgment.sides import Sides, opponent
from schemas.elements import CLAIMANT, RESPONDENT
from schemas.records import Sections

REACH = 300  # characters of one statement
_PLEA_REACH = 60  # characters after a plea's verb in which a liability is still the party's word
STATEMENTS_AHEAD = 4  # within which a court answers a point that it has put

_NOT = "不予|不能|不应|不再|难以|难予|无法|未予|不"
_UNFOUNDED = (
    "于法无据|(?:无|缺乏|没有|缺少)[事实法律合同和及与、相应的充分]{0,9}[依根]据|[依证]据不足|理[由据]不[足充当]"
)
_REFUSES = (
    f"(?:{_NOT})(?:得到|予以?)?(?:支持|采纳|采信|准许|照准|保护)|不予(?:认定|确认|认可)|不能?成立|驳回|{_UNFOUNDED}"
)
_ACCEPTS = "支持|采纳|采信|准许|照准|(?:理由|意见|抗辩|主张|指控|罪名|辩解|请求)(?:能够|依法)?成立|于法有据|查属实"
_REDUCES = "(?:调整|调减|酌减|核减|调低|降低)[为至到]|(?:予以|依法|酌情|适当|应予)(?:调整|调减|酌减|核减|减少|降低)"
# The look-ahead lets the engine skip to the few letters with which a ruling can begin.
_RULING = re.compile(
    f"(?=[不难无未驳于缺没依证理支采准照意抗主指罪辩请查调酌核降予适应])"
    f"(?:(?P<refuses>{_REFUSES})|(?P<reduces>{_REDUCES})|(?P<accepts>{_ACCEPTS}))"
)
# 证据支持 is evidence in support, 是否支持 the question, 请求驳回 a plea, and 法院应予支持 a statute's rule.
_NO_RULING = re.compile(
    "(?:证据|否(?:予以|得到|应予|应当)?|法院(?:予以|应予)?|部分予以)(?:不予)?(?:支持|采[纳信])|[请要]求(?:支持|驳回)"
    "|(?:营养|资金|技术|经济)支持"  # help of these kinds is no ruling
    "|合法[依根]据"  # 没有合法根据 defines an unjust enrichment
)

_EXCESS = re.compile("过高(?!的?部分)|超[过出]了?(?:法律规定|法定|年利率)")
_NOT_EXCESS = re.compile("[不未否非没][^，。；]*$")
# To refuse the rest of a claim says nothing of the part in question.
_REMAINDER = re.compile("(?:(?:过高|超[过出]|多出)的?部分|其[余他]的?(?:部分|诉))")

_PAYS = "承担|负担|支付|给付|偿还|归还|返还|退还|赔偿|清偿|赔付|偿付|补偿|缴纳|交纳|协助|停止|排除|拆除|腾退"
_LIABILITY = re.compile(
    f"(?=[不无免应理须构])(?:(?P<freed>(?:不应当?|不再|无需|无须|不)再?(?:[对向为就][^，。；]{{1,14}}?)?(?:承担|负担)"
    f"|(?:不应当?|无需|无须)再?(?:向[^，。；]{{1,10}}?)?(?:{_PAYS})|免除|免责|不构成(?:违约|侵权))"
    f"|(?P<bound>(?<![不否相对])(?:应当?|理应|须)(?:由(?P<bearer>))?[^，。；不]{{0,16}}?(?:{_PAYS})|(?<![不否])构成(?:根本)?(?:违约|侵权)))"
)

_DEFENDS = "辩称|抗辩|辩解|答辩|辩护|反诉"
_CLAIMS = "诉讼请求|诉请|诉求|诉称|指控"
# 主张权利 is to demand payment, and a plea that was waived or never made is none.
PLEA = re.compile(
    f"(?=[辩抗答反诉指要请主提所认称])(?<!放弃)(?<![未不])(?<!未作)(?<!未提出)(?<!到庭)"
    f"(?:(?P<defends>{_DEFENDS})(?![权人])|(?P<claims>{_CLAIMS})|要求|请求(?!权)|主张(?!过?了?[权债])|提出|所提"
    "|(?<![院庭查])认为|(?<![简下名谎自])称)"
)
# 原告的主张已超出保证期间 judges a plea, and 未在期间内要求 tells of a demand never made. Neither retells one.
_NOT_RETOLD = re.compile("(?:[的该]|(?:未|没有|不能)[^，。；]{0,40})$")
_GUARANTOR = re.compile("(?:故|因此)?[各二两三]?(?:保证人|担保人)")
_CONCLUDES = ("故", "对", "因此", "据此", "所以", "综上", "现")
_NEW_POINT = re.compile(
    r"\s*(?:关于|对于(?![此该])|至于|另外?，|此外|其次|[（(]?[一二三四五六七八九\d][、.．）]|依照|(?:据此|综上)[^，]{0,2}，?[依根][照据])"
    "|[^，。]{0,20}(?:传唤|未到庭)"
)
_BREAK = re.compile("[。；]")


class Ruling(NamedTuple):
    """A court's answer to a plea."""

    kind: str
    """`accepts`, `refuses` or `reduces`."""
    start: int
    end: int


class Holding(NamedTuple):
    favours: str
    """`claimant` or `respondent`."""
    start: int
    end: int
    """The statement that decides, with those that lead up to it if they are short."""


class Holdings:
    """Reads one judgment's folded text."""

    def __init__(self, text: str, sections: Sections, sides: Sides | None = None) -> None:
        self._text, self._sides = text, sides or Sides(text, sections)
        reasoning = sections.get("reasoning")
        self._start, self._end = (reasoning[0].start, reasoning[-1].end) if reasoning else (0, len(text))

    def statement_start(self, position: int) -> int:
        """A statement ends at a full stop or a semicolon."""
        floor = max(position - REACH, self._start if position >= self._start else 0)
        return max(self._text.rfind("。", floor, position), self._text.rfind("；", floor, position), floor - 1) + 1

    def _stretches(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """From `start` to the end of its statement, then each that follows on the same point."""
        ahead = STATEMENTS_AHEAD
        while ahead and start < self._end:
            limit = min(start + REACH, self._end)
            stop = _BREAK.search(self._text, start, limit)
            yield start, stop.start() if stop else limit
            start = stop.end() if stop else limit
            if start >= end:
                ahead -= 1
                if _NEW_POINT.match(self._text, start):
                    return

    def _ruling_in(self, start: int, end: int) -> Ruling | None:
        while found := _RULING.search(self._text, start, end):
            if not _NO_RULING.search(self._text, max(found.start() - 4, 0), found.end()):
                return Ruling(found.lastgroup or "", *found.span())
            start = found.end()
        return None

    def answer(self, position: int, pleader: str) -> Ruling | None:
        """The court's answer to the plea that is retold here. To uphold the other side's plea is to refuse this one."""
        ruling = next(filter(None, (self._ruling_in(*own) for own in self._stretches(position, position))), None)
        if ruling and pleader and ruling.kind != "reduces" and self._answered(ruling, position) == opponent(pleader):
            return ruling._replace(kind="accepts" if ruling.kind == "refuses" else "refuses")
        return ruling

    def pleader(self, plea: re.Match[str]) -> str:
        """The first party of a plea's clause makes it: 对原告要求被告付款的主张."""
        start = max(self._text.rfind("，", 0, plea.start()) + 1, self.statement_start(plea.start()))
        first = PLEA.search(self._text, start, plea.end()) or plea
        side = self._sides.first_named(start, first.start())
        if opponent(side):
            return side
        if plea["defends"]:
            return RESPONDENT
        if plea["claims"]:
            return CLAIMANT
        if plea[0] in ("要求", "请求") and (side := opponent(self._sides.named_at(plea.end()))):
            return side
        side = self._sides.subject(plea.start())
        return side if opponent(side) else ""

    def _answered(self, ruling: Ruling, floor: int) -> str:
        """Whose plea a ruling answers: that of its own or a concluding clause, or else the first one that is open."""
        text, start = self._text, self.statement_start(ruling.start)
        pleas = list(PLEA.finditer(text, start, ruling.end))
        if not pleas:
            if text.startswith("驳回", ruling.start) and (side := self._sides.named_at(ruling.end)):
                return side
            pleas = list(PLEA.finditer(text, self.statement_start(max(floor - 1, min(self._start, floor))), start))
        for plea in reversed(pleas):
            clause = max(text.rfind("，", 0, plea.start()) + 1, start)
            is_closing = text.startswith(_CONCLUDES, clause) or "，" not in text[plea.end() : ruling.start]
            if (is_closing or self._ruling_in(max(clause - 12, start), clause)) and (side := self.pleader(plea)):
                return side
        unspoken = CLAIMANT if "支持" in text[ruling.start : ruling.end] else ""  # only a claim is upheld unnamed
        return next(filter(None, map(self.pleader, pleas)), unspoken)

    def _finds_excess(self, start: int, end: int) -> bool:
        """A court that calls a sum too high decides that point for the payer, even if it upholds what is left."""
        excess = _EXCESS.search(self._text, start, end)
        if not excess or _NOT_EXCESS.search(self._text, max(excess.start() - 10, 0), excess.start()):
            return False
        pleas = PLEA.finditer(self._text, self.statement_start(excess.start()), excess.end() + len("的辩护意见"))
        return all(self.pleader(plea) == CLAIMANT for plea in pleas)

    def _by_ruling(self, start: int, end: int, floor: int) -> str:
        ruling = self._ruling_in(start, end)
        if self._finds_excess(start, ruling.start if ruling else end):
            return RESPONDENT
        if not ruling or _REMAINDER.search(self._text, max(ruling.start - 16, start), ruling.start):
            return ""
        if ruling.kind == "reduces":
            return RESPONDENT
        side = self._answered(ruling, floor)
        return opponent(side) if ruling.kind == "refuses" else opponent(opponent(side))

    def _is_retold(self, start: int, end: int) -> bool:
        """Whether a party's plea begins between these places."""
        pleas = PLEA.finditer(self._text, start, end)
        return any(not _NOT_RETOLD.search(self._text, max(plea.start() - 42, 0), plea.start()) for plea in pleas)

    def _liable(self, position: int) -> str:
        """In 原告主张了权利，保证人应当承担, the subject is the guarantor who is sued, and not the last party named."""
        side = self._sides.subject(position)
        clause = max(self._text.rfind("，", 0, position) + 1, self.statement_start(position))
        return RESPONDENT if side == CLAIMANT and _GUARANTOR.match(self._text, clause) else side

    def _by_liability(self, start: int, end: int) -> str:
        found = _LIABILITY.search(self._text, start, end)
        if not found:
            return ""
        if self._is_retold(max(self.statement_start(start), found.start() - _PLEA_REACH), found.start()):
            return ""
        if found["bearer"] is not None:
            side = self._sides.named_at(found.end("bearer"))
        elif found[0] == "免除":
            side = self._sides.named_at(found.end()) or self._liable(found.start())
        else:
            side = self._liable(found.start())
        return opponent(opponent(side)) if found["freed"] else opponent(side)

    def of(self, start: int, end: int) -> Holding | None:
        """What the court decides in, or just after, any span of its reasoning. None if it does not say."""
        opening = self.statement_start(start)
        for first, last in self._stretches(start, end):
            clause = max(self._text.rfind("，", opening, first), opening) if first == start else first
            if side := self._by_ruling(first, last, opening) or self._by_liability(clause, last):
                return Holding(side, opening if last - opening <= REACH else self.statement_start(first), last)
        return None
