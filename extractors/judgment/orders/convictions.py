"""Who is convicted of what, and to what penalty, in a run of criminal orders.

The orders are read as a stream of charges, penalties and turns. The words between two of those say whom they are about.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from extractors.judgment.cause_names import CauseNames
from extractors.judgment.orders.accused import ASIDE, TITLE, accused_in
from extractors.judgment.orders.penalties import KINDS, SUM, TERM, Penalty, Tally, fines_in, months_in
from schemas.decisions import Order

# A name may hold 犯 and 罪 itself (侵犯著作权罪, 传授犯罪方法罪), and 再犯 or 犯罪 introduces none.
CHARGE = r"[^。；：，\s]{2,50}?罪(?![方所分证活嫌])"
_NEXT_CHARGE = rf"[、和](?!原审|对|{TITLE})(?>{CHARGE})"  # and not the next defendant's
COMMITTED = rf"犯(?<![再侵累主罪案]犯)犯?(?!罪|应当)(?P<committed>(?>{CHARGE})(?:{_NEXT_CHARGE})*?)罪?"
_AFTER_CHARGES = rf"(?!{_NEXT_CHARGE}(?<![定前数]罪))"
# 以抢劫罪判处…, as one court tells of another's sentence. 予以 and 以下 introduce no charge, nor does 以被告人某犯….
_FOR = (
    rf"以(?<![予加可所]以)(?![下上及]|原审|{TITLE})(?![^。；：，罪]{{0,30}}?(?<!侵)犯(?!罪))"
    r"(?P<for>[^。；：，]{2,50}?罪)(?=，?(?:对[^。；，]{2,30}?)?(?:在法定刑以下|依法)?(?:分别|各|均)?(?:判处|改判|单处|免))"
)
_TERMS = rf"(?:{TERM})(?:[、和](?:{TERM}))*"  # 分别判处有期徒刑三年、二年
_MONEY = rf"(?:人民币?|[各为计共元：¥￥]){{0,4}}{SUM}[元圆]?"
# Each begins with a literal, which lets the search skip all other characters.
_TOKENS = re.compile(
    "|".join(
        [
            ASIDE,
            COMMITTED + _AFTER_CHARGES + "(?P<unserved>尚?未执行|没有执行|的?[余残]刑|剩余)?",
            r"犯(?P<loose>[^。；：，罪]{2,20})(?=，判处)",  # a clerk left 罪 off
            _FOR,
            rf"构成(?P<constitutes>(?>{CHARGE}))(?=，(?:依法|分别|各)*判处)",
            rf"有(?:期?期?徒?徒?刑|期徒)(?:为|各|刑期|徒刑|有期徒刑|刑)?(?P<imprisonment>{_TERMS})?",
            rf"拘役(?:为|各|刑)?(?P<detention>{_TERMS})?",
            rf"管制(?!刀|器)(?:为|各)?(?P<surveillance>{_TERMS})?",
            "无期(?!限)(?:徒刑)?(?P<life>)",
            "死刑(?P<death>)",
            "免[予于除]?以?(?:刑事|刑罚)?处[罚分](?P<exempt>)",
            rf"缓[刑期](?:考验期限?|执行|期)?[为各]?(?P<probation>{_TERMS}|(?<=缓期执行))",
            rf"罚金(?P<fine>{_MONEY}(?:[、和]{_MONEY}(?<=[元圆]))*|(?<=[判单]处罚金))",
            rf"处(?P<fine_first>{_MONEY})(?:人民币)?的?罚金",
            f"决定(?:对[^，。；]{{1,20}}?)?(?:合并|应|予以)?执行(?:刑期|刑罚)?为?(?P<total>{TERM}|)",
            "合并(?:决定)?执行(?P<merged>)",
            "并罚(?P<combined>)",
            "数罪[并合]?处罚(?P<joined>)",
            "无罪(?P<acquitted>)",
            "不负刑事责任(?P<not_liable>)",
            "撤销(?P<quashed>)",
            "对[^，；。]{0,30}法院[^；。]{0,200}?的缓刑部分予以撤销(?P<revoked>)",
            "不予?核准(?P<refused>)",
            "维持(?P<affirmed>)",
            "改判(?P<altered>)",
            "变更(?P<varied>)",
        ]
    )
)
# The words before a charge or a penalty that was passed in another case.
_EARLIER = re.compile(
    r"(?:^|[，。；])(?:并?与|加|连同|[合同]并?[其原前])[^，；]*$|[与加连合]同?上?[其原前]|[以之]前$"
    r"|前罪|原犯|曾因|因$|被判处$|余刑|未执行|原判(?:决?有|处|刑|的|有|$)|(?:^|[，。；其])[原前]$"
)
_QUOTES = re.compile("即|[：“]")
_QUOTES_A_NUMBER = re.compile("(?:项[^即]{0,12})?即[：，“]{0,2}第?([一二三四五六七八九十]{1,3})、")
_SEVERAL_ITEMS = re.compile("第[^项]{1,6}[、至]|项[、和及]第")
_NUMBER_BEFORE = re.compile(r"([一二三四五六七八九十]{1,3}|\d{1,2})[、，．.）]\s*$")
_OWN_TITLE = re.compile("(?:^|[；。]|[一二三四五六七八九十](?:、|）、?))(?:原审被告|上诉人|上诉单位)")
# 撤销…缓刑，被告人某犯… passes a new sentence after revoking the old.
_ANEW = re.compile(
    rf"(?:^|[；。]|(?:缓刑|假释|部分|判决|原判)[^即]{{0,12}}，)(?:原审)?(?:对?(?:原审)?(?:{TITLE})[^，；。]{{2,40}}，?|[^，；。对原前]{{0,4}})$"
)
_REVOKED = re.compile("的缓刑(?:(?:执行)?部分|[，；。])")
# After the old sentence is revived, 与被告人某犯… brings in the new one.
_JOINED_WITH = re.compile("，与被告人[^，原前]{2,8}$")
_NO_VERB = re.compile(rf"(?:{TITLE})[^。；，]{{4,40}}罪(?=，?判处$)")  # a clerk left 犯 out

_PRINCIPAL = {*KINDS.values(), "exempt"}
_TURNS = ("quashed", "refused", "altered", "affirmed")
_BETWEEN_PENALTIES = ("", "，", "；", "，判处", "，并处")
_SAME_AS = {
    "constitutes": "committed",
    "merged": "total",
    "combined": "total",
    "joined": "total",
    "not_liable": "acquitted",
    "varied": "quashed",
    "fine_first": "fine",
}
_SPACING = re.compile("[ \n]+")
_ORDINALS = "一二三四五六七八九十"

Value = TypeVar("Value")


@dataclass(slots=True)
class Conviction:
    defendant: str
    start: int
    end: int
    is_affirmed: bool
    """Quoted from the judgment under review, and not passed in this one."""
    charges: list[str] = field(default_factory=list)
    """As written."""
    tally: Tally = field(default_factory=Tally)


class ConvictionReader:
    """Takes orders one after another, since a sentence, or the quotation of one, can run over several."""

    def __init__(self, folded: str, known: Collection[str], names: CauseNames) -> None:
        self.convictions: list[Conviction] = []
        self.charges: list[str] = []
        self.acquitted: list[str] = []
        self._folded, self._known, self._names = folded, set(known), names
        self._current: list[Conviction] = []
        self._last_charges: list[str] = []
        self._awaits_penalty = False
        self._is_affirming = False
        self._passing_over = ""
        """`earlier` within another case's sentence, `quashed` after 撤销, and `quoted` once that quotes its target."""
        self._quoted_number = ""
        self._open_quotes = 0

    def is_quoting(self, order: Order) -> bool:
        """Whether this order only goes on quoting what an earlier one quashed. Ask it once of every order."""
        if order.text.startswith("即") and self._passing_over == "quashed":  # a full stop came before the quotation
            self._passing_over = "quoted"
            quoted = _QUOTES_A_NUMBER.match(order.text)
            self._quoted_number = quoted[1] if quoted else ""
            return True
        number = _NUMBER_BEFORE.search(self._folded, max(0, order.start - 8), order.start)
        if self._open_quotes > 0 and not order.text.startswith(("撤销", "维持", "上诉", "原审")):
            goes_on = True
        elif number:
            is_next = bool(self._quoted_number) and _ordinal(number[1]) > _ordinal(self._quoted_number)
            goes_on = is_next and order.text.startswith("被告")
            self._quoted_number = number[1] if goes_on else ""
        else:
            goes_on = self._passing_over in ("quoted", "") and not _OWN_TITLE.match(order.text)
        if not goes_on:
            self._passing_over, self._is_affirming, self._open_quotes = "", False, 0
        self._open_quotes += order.text.count("“") - order.text.count("”")
        quoted = _QUOTES_A_NUMBER.search(order.text) if "即" in order.text else None
        if quoted and _SEVERAL_ITEMS.search(order.text, 0, quoted.end()):
            self._quoted_number = quoted[1]
        return self._passing_over == "quoted"

    def read(self, order: Order) -> list[str]:
        """Returns those whom the order is about."""
        text, position = order.text, 0
        about: dict[str, None] = {}
        accused: list[str] = []
        for token in _TOKENS.finditer(text):
            group = token.lastgroup or _bare_kind(token[0])
            if not group or token.start() < position:
                continue
            if not token.lastgroup and not self._awaits_penalty and not text.endswith(("处", "执行"), 0, token.start()):
                continue  # as in 以上有期徒刑的刑期
            kind = _SAME_AS.get(group, group)
            words, start, position = text[position : token.start()], position, token.end()
            if kind in _TURNS:
                self._turn(kind, words)
                if kind == "altered":  # 对被告人某改判…: the name is read with what follows
                    position = start + max(map(words.rfind, "，；")) + 1
                elif order.act == "revoke":
                    position = self._after_revoked(text, position)
                continue
            if kind == "total" and order.act == "quash" and self._passing_over == "quashed":
                continue  # 撤销…决定执行部分 sets a total aside
            if kind == "revoked":
                continue
            if kind == "unserved":
                self._passing_over = self._passing_over or "earlier"
                continue
            written = token[group] or ""
            if kind == "committed" and (order.act == "acquit" or "指控" in words):
                accused = accused_in(words, self._known)
                continue
            if kind == "committed" and words.endswith("以"):
                kind = "for"
            if kind == "committed" and order.act == "revoke" and _JOINED_WITH.search(words):
                self._passing_over = ""
            elif self._is_passed_over(kind, words):
                self._note_earlier(kind, words, written, self._offset(order, start))
                continue
            names = self._subjects(kind, words)
            if kind == "acquitted":
                self.acquitted += names or accused
                about |= dict.fromkeys(names or accused)
                continue
            if names:
                self._turn_to(names, kind, written, self._offset(order, start + _clause_start(words, names[0])))
            self._take(kind, written, is_new_subject=bool(names))
            if kind != "for":
                for conviction in self._current:
                    about[conviction.defendant] = None
                    conviction.end = self._offset(order, position - 1) + 1
        if order.act in ("revoke", "convict") and "撤销" in text:
            self._passing_over = ""
        elif self._passing_over == "quashed" and _QUOTES.search(text, position):
            self._passing_over = "quoted"
        return list(about)

    def _after_revoked(self, text: str, position: int) -> int:
        """Skip the sentence whose probation is revoked, which may have a total of its own and be someone else's."""
        if any(name in text for name in self._known):
            self._current = [own for own in self._current if own.defendant in text]
        revoked = _REVOKED.search(text, position)
        return revoked.start() if revoked else position

    def _turn(self, kind: str, words: str) -> None:
        """Follow a word that says whose decision comes next."""
        if kind == "quashed":
            self._passing_over, self._is_affirming = "quashed", False
        elif kind == "refused":
            self._passing_over = "quoted"
        elif kind == "altered":
            self._passing_over, self._is_affirming = "", False
        elif not self._passing_over or not words or words.endswith(("，", "；")):  # not 撤销…维持原判的裁定
            self._passing_over, self._is_affirming = "", True

    def _is_passed_over(self, kind: str, words: str) -> bool:
        if self._passing_over == "quoted" and words.rfind("”") > words.rfind("“"):
            self._passing_over, words = "quashed", words.rpartition("”")[2]
        if self._passing_over == "quashed" and _QUOTES.search(words):
            self._passing_over = "quoted"
        elif self._passing_over in ("quoted", "quashed") and ("为：" in words or _OWN_TITLE.search(words)):
            self._passing_over = ""
        elif self._passing_over != "quoted":
            if kind == "total" and not words.endswith("所"):
                self._passing_over = ""
            elif not self._is_affirming and self._tells_of_another_case(words):
                self._passing_over = self._passing_over or "earlier"
            elif self._passing_over and kind in ("committed", "for", "acquitted") and words and _ANEW.search(words):
                self._passing_over = ""
        return bool(self._passing_over)

    def _tells_of_another_case(self, words: str) -> bool:
        if words in _BETWEEN_PENALTIES:
            return False
        if words.endswith(("原", "前")) and words[:-1].endswith(tuple(self._known)):
            return True
        if not _EARLIER.search(words):
            return False
        name = next((name for name in self._known if words.endswith(name)), "")  # which may end in 前 or 原
        return not name or bool(_EARLIER.search(words.removesuffix(name) + "某"))

    def _note_earlier(self, kind: str, words: str, written: str, start: int) -> None:
        """Another case's sentence may name the defendant first, and its fine is still to be paid."""
        if self._passing_over != "earlier":
            return
        if kind == "committed" and words.startswith("被告人"):
            if names := accused_in(words.rstrip("原前曾因"), self._known):
                self._turn_to(names, "earlier", "", start)
        elif kind == "fine":
            for conviction in self._current:
                conviction.tally.earlier_fines += filter(None, fines_in(written))

    def _subjects(self, kind: str, words: str) -> list[str]:
        if kind == "probation" or words in _BETWEEN_PENALTIES:
            return []
        if "罪" in words and (slip := _NO_VERB.search(words)):
            finding = self._names.last_run(slip[0], "verdict")
            if finding.paths:
                self._last_charges, self._awaits_penalty = [path[-1] for path in finding.paths], True
                words = words[: words.rfind(finding.written)].removesuffix("构成")
        names = accused_in(words, self._known)
        if kind in ("total", "fine") and not self._awaits_penalty:
            return [name for name in names if name in self._known]
        return names

    def _turn_to(self, names: list[str], kind: str, written: str, start: int) -> None:
        self._known.update(names)
        charge = written if kind == "committed" else ""
        if kind in _PRINCIPAL and self._awaits_penalty and self._last_charges:
            charge = self._last_charges[0]
        self._current = [self._conviction_of(name, charge, start) for name in names]

    def _conviction_of(self, name: str, charge: str, start: int) -> Conviction:
        """Nobody is sentenced twice for one charge: that is another trial, or another person under the same mask."""
        for conviction in reversed(self.convictions):
            if conviction.defendant == name and conviction.is_affirmed == self._is_affirming:
                tally = conviction.tally
                if not (charge and tally.counts and (charge in conviction.charges or tally.total)):
                    return conviction
                break
        self.convictions.append(Conviction(name, start, start, self._is_affirming))
        return self.convictions[-1]

    def _take(self, kind: str, written: str, is_new_subject: bool) -> None:
        tallies = [conviction.tally for conviction in self._current]
        if kind in ("committed", "loose", "for"):
            self._last_charges, self._awaits_penalty = [written], True
            if kind == "loose":
                self._last_charges = [path[-1] for path in self._names.last_run(written, "verdict").paths]
            if kind != "for":  # whose charge that is, the words after it may still say
                self._convict()
        elif kind == "total":
            for tally in tallies:
                tally.total = tally.total or Penalty()
                if written and tally.counts:  # 决定执行三年 leaves the kind unsaid
                    tally.impose(tally.served().kind or "imprisonment", months_in(written))
        elif kind == "probation":
            for tally, term in _shared(tallies, written.replace("和", "、").split("、")):
                tally.suspend(months_in(term))
        else:
            is_new_count = self._awaits_penalty
            if is_new_count or (is_new_subject and not any(own.charges for own in self._current)):
                self._convict()
            self._awaits_penalty = False
            if kind in _PRINCIPAL and tallies[1:] and not (is_new_count or is_new_subject or tallies[0].total):
                # 分别判处有期徒刑一年和拘役六个月: the first penalty was the first defendant's alone.
                self._current, tallies = self._current[1:], tallies[1:]
                for tally in tallies:
                    del tally.counts[-1:]
            if kind in _PRINCIPAL:
                for tally, term in _shared(tallies, written.replace("和", "、").split("、")):
                    tally.impose(kind, months_in(term))
            else:
                fines = fines_in(written)
                if len(tallies) == 1:  # one for each charge
                    fines = (sum(filter(None, fines)) or None,)
                for tally, fine in _shared(tallies, fines):
                    tally.add_fine(fine, is_new_count)

    def _convict(self) -> None:
        self.charges += self._last_charges
        for conviction in self._current:
            conviction.charges += [charge for charge in self._last_charges if charge not in conviction.charges]

    def _offset(self, order: Order, index: int) -> int:
        """From a place in an order's text, which has no spacing, to the same place in the judgment."""
        offset = order.start + index
        if order.end - order.start != len(order.text):
            for spacing in _SPACING.finditer(self._folded, order.start, order.end):
                if spacing.start() > offset:
                    break
                offset += len(spacing[0])
        return offset


def _ordinal(number: str) -> tuple[int, list[int]]:
    return len(number), [_ORDINALS.find(digit) for digit in number]


def _bare_kind(token: str) -> str:
    """Of a penalty whose term is masked or missing."""
    return next((kind for name, kind in KINDS.items() if token.startswith(name)), "")


def _clause_start(words: str, name: str) -> int:
    return max(words.rfind(stop, 0, max(words.rfind(name), 0)) for stop in "，。；：") + 1


def _shared(tallies: list[Tally], values: Sequence[Value]) -> list[tuple[Tally, Value]]:
    """One each (分别) where there are as many values as defendants, and otherwise the first for all (各, 均)."""
    if len(values) == len(tallies):
        return list(zip(tallies, values, strict=True))
    if len(values) > 1 and len(tallies) > 1:
        return []  # which is whose cannot be told
    return [(tally, value) for tally in tallies for value in values[:1]]
