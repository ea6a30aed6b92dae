"""Add up what a claim or an order asks to be paid, leaving out the sums that it only mentions."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from extractors.text.sums import numeral, yuan

Kind = Literal["item", "subtotal", "total", "part", "deduction", "balance", "share"]


class Term(NamedTuple):
    """A sum and its part in the reckoning. One that is masked, rough or foreign is NaN, and so is its total."""

    value: float
    kind: Kind


PAYS = re.compile(
    "支付|给付|偿还|返还|归还|赔偿|退还|清偿|偿付|赔付|补偿|付清|付给|还清|[缴交]纳|交付|补[缴交足发]|发放"
    "|退[回赔给]|[承负分]担|分得|分配|理赔|支给|赔给|还给|还款|付款|退货?款|结清|清结"
)
# Sums are matched backwards from 元, in the reversed text: a pattern that starts with a literal is far quicker.
_MASK = "×xXｘＸ*＊"
_WORDS = "零〇一二三四五六七八九十百千万亿两壹贰叁肆伍陆柒捌玖拾佰仟"
_FIGURES = r"[万亿千]?\d+(?:[.．]\d+)?(?:(?<=\d{3})，\d{1,3}(?![\d月]))*(?:万\d+)?"
_BACKWARDS = re.compile(
    rf"元(?:[美欧港日澳加余多]|币民人)?(?:[{_MASK}][\d.{_MASK}]*|万?[余多]?{_FIGURES}|万[{_MASK}]+|[{_WORDS}]{{2,}}|(?<=[，；。、整角]元)[{_WORDS}]|(?<=角.元)[{_WORDS}])"
)
_SMALL_CHANGE = re.compile(rf"零?(?:[\d{_WORDS}]角)?(?:[\d{_WORDS}]分(?![别给配割]))?")
# 租金5470及违约金 and 借款5万, which omit 元. A date, an area or a number of something has a unit after it.
_BARE = re.compile(r"([款金费息失币计资]\d[\d.]*(?:万|(?<=\d{3})|(?<=\.\d\d)))(?=[及和并、；。（]|，(?!\d{3})|$)")

_RATE_OR_BASE_AFTER = re.compile(
    r"[）]?(?:[/／×*＊÷xX+＋=＝]|每[月日天年]|一[天年]|[为作][^，；、]{0,4}(?:基数|本金|基础|基准|标准|本数)|为限|计[算付息收]"
    r"|(?:[借欠货贷]款|本金)的(?:逾期)?(?:利息|违约金)|所?产生的(?:利息|违约金)|之日"
    r"|(?:按|[自从]\d{4}年)[^，；、。及并元]{2,60}的(?:利息|违约金)"
    r"|的?(?:[^，；、\d]{1,8}险)?(?:责任|赔偿)?(?:范围|限额|额度|标准|基数)|[以之]?内|的[^，；、\d]{0,8}(?:利息|违约金)|(?:全部|实际)?(?:付清|还清|清偿|给付|支付)(?:完毕)?之?[日时止])"
)
_RATE_OR_BASE_BEFORE = re.compile(
    r"每个?[月日天年季平]|按[月日年]|[×*＊÷+＋]$|以后年度"
    r"|以(?![上下及后前内外])(?:[^，；、司]{0,10}[金款额费价息失])?(?:人民币)?$|(?<!未)按(?!揭)[^，；、司]{0,12}$|(?<![\d一二三四五六七八九十两个半])[月日年]租金$|基数为?$|标准为?$"
    r"|限额为?$|最高额|不超过|价值(?:人民币|约|为)*$|单价"
)
_BASE = re.compile(r"以(?![上下及后前内外])(?:[^，；。以]|，(?=\d{3})){1,160}?为(?:计算|计息)?(?:基数|本金)")
_IF_NOT_DONE = re.compile("，(?:如果?|若)[^；]{0,20}[不未无逾][^；]*")  # 如不能返还，折价赔偿500元
_MASKED_NAME = re.compile(rf"(?<=告[^\d])[{_MASK}]{{1,2}}")  # 原告王×500元 masks no figure
_LOST_SPACE = re.compile(r"？(?<=\d？)(?=\d{3})")  # 100？000, after a change of encoding
_COSTS = re.compile(r"(?:诉讼|受理|保全|保全申请|公告)费用?(?:人民币|共计|合计|等)*$")
_DEDUCTION = re.compile(r"扣[除减]|[抵折冲][扣抵减]|减去|已经?[^，；、]{0,8}?[付还偿给缴]")
_PAYS_AGAIN = re.compile("(?<![已经先行垫])(?:支付|给付|偿还|返还|归还|赔偿|退还|赔付|承担)(?!的)")
_BALANCE = re.compile(
    r"[尚还仍][应需须欠]|[应需]再|实际?[应还需]|实际[支赔给]|余[款额下]|剩余|下[欠余]|再[支赔给]|最[后终]|后[为计]"
)
_TOTAL = re.compile(r"[合共总小]计|[总一]共|[共计](?:人民币|为|款)*$|总额")
_OF_ALL_BEFORE = re.compile(
    r"以上|上述|前述|综上|[两二三四五]项|本息|^[元整）]*[，；。、]?(?:暂|总|费用|损失)?[合共总]?[计共][为：人民币]*$"
)
_NOT_PLAIN = re.compile("[扣抵折冲减已计共总]")  # a deduction or a total has one of these
_PARTS = re.compile("其中|包[括含]|分别为|即|明细|具体")
_INSTALMENT = re.compile(r"[日底]前(?:再|各)?(?:支付|给付|偿还|归还|付|还)")
_BRACKETS = re.compile(r"[（【〔［\[][^（）【】〔〕［］\[\]]*[）】〕］\]]")
# 利息（截至某日为500元，此后另计）: the brackets hold the only statement of a fixed sum.
_CHARGE = ("利息", "违约金", "罚息", "复利", "损失", "滞纳金", "占用费", "补偿金")
_FIXED = re.compile(
    r"(?:为|[利罚]息|复利|违约金|滞纳金|[合共]计|[，止日]计)[：人民币]*[\d.，]+万?元(?![为×*/／按自从的]|，按)"
)
_STILL_OWED = re.compile(r"已[^元]{0,40}元.{0,60}(?:[尚还仍][应需须]|实际?应)[^，；]{0,30}元")
_SHARE_BORNE = re.compile(r"(?:承担|赔偿|负担)(?:其中的?)?(\d+)[%％]")
_EACH = re.compile(
    r"(?:(?P<count>[二两三四五六])名?[原被]告|[原被]告(?P<names>[^，；]{2,40}?))(?:每人|各)(?![项类种自])"
)
_PERCENT = re.compile(r"的(\d+(?:\.\d+)?)[%％]")
_FRACTION = re.compile(r"的(?:[^，；]{1,3}分之[^，；]{1,3}|一半|\d[/／]\d)，?(?:即|计|为)")
_MONTHLY = re.compile("按月(?!息|利率)")  # a monthly rate of interest is no monthly payment
_SAME = 0.011


def _without_brackets(text: str) -> str:
    def fixed_charge(note: re.Match[str]) -> str:
        if "元" not in note[0]:
            return ""
        if "已" in note[0] and _STILL_OWED.search(note[0]):
            return "，" + note[0][1:-1]
        if not note.string.endswith(_CHARGE, 0, note.start()):
            return ""
        return "、".join(fixed[0] for fixed in _FIXED.finditer(note[0]) if not _is_base(note[0], fixed.start()))

    for _ in range(2):
        if "（" in text or "【" in text or "[" in text or "［" in text or "〔" in text:
            text = _BRACKETS.sub(fixed_charge, text)
    return text


def _is_base(note: str, position: int) -> bool:
    return note.endswith(("基数", "本金", "标准"), 0, position) or "已" in note[max(position - 6, 0) : position]


def _sums(text: str) -> Iterator[tuple[int, int, float]]:
    length = len(text)
    for match in reversed(list(_BACKWARDS.finditer(text[::-1]))):
        start, end = length - match.end(), length - match.start()
        figures = text[start : end - 1]
        if figures.replace(".", "", 1).isdecimal() and text[end + 1 : end + 2] != "角":
            value: float | None = float(figures)
        elif change := _SMALL_CHANGE.match(text, end):
            end = change.end()
            value = yuan(text[start:end])
        is_unreadable = text.endswith((*_MASK, "港币", "美金"), 0, start)
        yield start, end, math.nan if value is None or is_unreadable else value


def _deducts(lead: str, clause: str, deduction: re.Match[str]) -> bool:
    """退还原告已付房款500元 deducts nothing: what was paid is what must be given back."""
    if _BALANCE.search(clause):
        return False
    if _PAYS_AGAIN.search(lead, deduction.end()):
        return "扣" in clause and clause.endswith("的")  # 扣除事后支付给原告的500元
    return not deduction[0].startswith("已") or not _PAYS_AGAIN.search(clause.partition("已")[0])


def _kind(lead: str, clause: str, earlier: list[Term]) -> Kind:
    """`lead` is all the text since the last sum, and `clause` the end of it that belongs to this one."""
    if earlier and lead.startswith("的") and _FRACTION.match(lead):
        return "share"
    if earlier and "主张" in lead and ("仅" in lead or "只" in lead):
        return "balance"
    if not earlier and not _NOT_PLAIN.search(lead):
        return "item"
    deduction = _DEDUCTION.search(lead)
    if earlier and _BALANCE.search(lead) and (deduction or any(term.kind == "deduction" for term in earlier)):
        return "balance"
    if deduction and _deducts(lead, clause, deduction):
        return "deduction"
    if _TOTAL.search(clause):
        return "total" if _OF_ALL_BEFORE.search(lead) else "subtotal"
    if earlier and (
        _PARTS.search(lead) or _INSTALMENT.search(lead) or earlier[-1].kind == "part" or lead[-1:] in "=＝"
    ):
        return "part"
    return "item"


def _shares(clause: str) -> float:
    """How many people each pay or receive the sum."""
    each = _EACH.search(clause) if "各" in clause or "每人" in clause else None
    if not each:
        return 1
    return (numeral(each["count"]) or 1) if each["count"] else each["names"].count("、") + 1


def terms_in(text: str, not_after: re.Pattern[str] | None = None) -> list[Term]:
    """The sums that count. `not_after` is wording that rules out those after it in a clause, such as another payee."""
    text = _without_brackets(text)
    if "×" in text or "Ｘ" in text or "X" in text:
        text = _MASKED_NAME.sub("某", text)
    if "？" in text:
        text = _LOST_SPACE.sub("", text)
    if "，如" in text or "，若" in text:
        text = _IF_NOT_DONE.sub("", text)
    if "为" in text:
        text = _BASE.sub("", text)
    if _BARE.search(text):
        text = _BARE.sub(r"\1元", text)
    if "元" not in text:
        return []
    terms: list[Term] = []
    last = 0
    for start, end, value in _sums(text):
        lead, last = text[last:start], end
        clause = lead[max(lead.rfind("，"), lead.rfind("；")) + 1 :]
        if _RATE_OR_BASE_AFTER.match(text, end) and not _is_principal(text, end, clause):
            continue
        if _RATE_OR_BASE_BEFORE.search(clause[-24:]) and not _is_lump_sum(clause):
            continue
        if not terms and text.find("每", 0, start) >= 0 and (_INSTALMENT.search(lead) or "前付" in lead):
            continue  # an instalment of a yearly sum
        if ("费" in clause and _COSTS.search(clause)) or (not_after and not_after.search(clause)):
            continue
        if terms and terms[-1].kind == "share" and len(lead) < 16 and abs(terms[-1].value - value) < 1:
            terms[-1] = Term(value, "share")  # as the court rounds it
            continue
        terms.append(Term(value * _shares(clause), _kind(lead, clause, terms)))
        if percent := _PERCENT.match(text, end):
            terms.append(Term(value * float(percent[1]) / 100, "share"))
    if terms and terms[-1].kind != "share" and (borne := _SHARE_BORNE.findall(text, last)):
        terms.append(Term(terms[-1].value * sum(map(int, borne)) / 100, "share"))
    return terms


def has_sum(text: str) -> bool:
    return "元" in text and bool(_BACKWARDS.search(text[::-1]))


def _is_principal(text: str, end: int, clause: str) -> bool:
    """5万元的借款及利息 is owed, though 5万元的利息 is not."""
    return text.startswith("的", end) and "及" in text[end : end + 8] and bool(_PAYS_AGAIN.search(clause))


def _is_lump_sum(clause: str) -> bool:
    """按责任比例赔偿原告500元 and 按月计算的租金共计500元 are sums to pay, though they begin as a rate does."""
    if _TOTAL.search(clause):
        return True
    verb = _PAYS_AGAIN.search(clause)
    return (
        bool(verb)
        and "每" not in clause
        and not _MONTHLY.search(clause)
        and not _RATE_OR_BASE_BEFORE.search(clause, verb.end() if verb else 0)
    )


def _restated(items: list[float], value: float) -> int:
    """How many of the last items add up to `value`."""
    running = 0.0
    for count, item in enumerate(reversed(items), 1):
        running += item
        if abs(running - value) < _SAME:
            return count
    return 0


def add_up(terms: Sequence[Term]) -> float | None:
    """None if nothing is to be paid, and NaN if something is but it cannot be read."""
    if len(terms) == 1 and terms[0].kind == "item":
        return round(terms[0].value, 2)
    items: list[float] = []
    unexplained = 0.0  # of the last item, which the parts that follow it break down
    deducted = 0.0
    for value, kind in terms:
        if kind == "deduction":
            deducted += value
            continue
        if kind == "part" and value <= unexplained + _SAME:
            unexplained -= value
            continue
        if kind == "share":
            del items[-1:]
        elif kind == "balance":
            items = _less(items, deducted, value)
        elif kind == "total" and not _restated(items, value) and not value < max(items, default=0):
            items = []
        elif kind in ("total", "subtotal"):
            del items[len(items) - _restated(items, value) :]
        items.append(value)
        unexplained = value
    return round(sum(_without_breakdown(items)), 2) if items else None


def _less(items: list[float], deducted: float, balance: float) -> list[float]:
    """Without the items of which `balance` is what remains."""
    count = _restated(items, balance + deducted)
    return items[:-count] if count else []


def _without_breakdown(items: list[float]) -> list[float]:
    """损失900元：车损500元、施救费400元 is 900."""
    parts = items[1:]
    return items[:1] if len(parts) > 1 and len(set(parts)) > 1 and abs(items[0] - sum(parts)) < _SAME else items


def known(total: float | None) -> float | None:
    """A total as it is given out."""
    return None if total is None or not math.isfinite(total) else total
