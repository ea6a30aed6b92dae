"""What each civil order does, and who must do it for whom."""

import re
from typing import NamedTuple

from extractors.judgment.orders.amounts import PAYS, Term, add_up, has_sum, known, terms_in
from extractors.judgment.orders.sides import Sides
from schemas.decisions import Order

_DISMISSES = re.compile(r"驳回|不予支持|不准(?!许?撤)|不予准许|不予(?:解除|离婚)|不予受理")
_INADMISSIBLE = re.compile(r"不予(?:受理|立案)|驳回[^，；]*起诉(?:[。；，]|$)")
# 按约定撤回其商标异议 is something to be done, and ends no action.
_WITHDRAWS = re.compile(
    r"(?:准[许予]|按(?=.*(?:处理|撤诉))|视为)[^，；]{0,200}?(?:撤诉|撤回[^，；]{0,80}(?:起诉|上诉|反诉|申请|请求|诉讼|异议))"
)
RELEASES = re.compile(r"(?:无[须需]|不[予需须用应再必]?)再?(?:向[^，；]{2,40}?)?(?:支付|给付|承担|赔偿|返还|补缴|为)")
# A guarantor's liability, or a right over a pledge, is for a debt that another order already counts.
_SECURES = re.compile(r"(?:连带|补充|共同|保证|担保)[^，；\d]{0,6}责任|优先受偿|追偿|不能清偿|不足以?清偿")
_PAYS_ITS_SHARE = re.compile("责任[，即]*(?:赔偿|支付)原告|[%％]的")
_SUMS_UP = re.compile(r"(?:以上|上述|前述|综上|本判决第|第[一二][、项至]|[一二]、[二三]|[两二三]项)")
_IF_NOT = re.compile(r"如果?(?!皋|东)|若|逾期")
_REVIEW = re.compile(r"(?P<affirm>维持)|(?P<quash>撤销)|(?P<vary>变更|改判)")
_DECLARES = re.compile(r"确认|解除|撤销|无效|有效|终止|归[^，；]{1,40}(?:所有|享有|使用)|抚养|继承|存在|宣告|违法")
_TO_ANOTHER = re.compile(r"(?:返还|支付|给付|退还|赔付|赔偿|向)给?(?:被告|第三人|案外人)(?!.*原告)|将被告")
# A claimant who is given a right, such as to visit a child, is the subject of an order too.
_CLAIMANT_PERFORMS = re.compile(
    "[限由]?(?:反诉被告|原告(?![^，]*(?:有权|可))[^，]{0,60}?(?:[为向]|协助)(?:被告|反诉原告))"
)
_SETS_OFF = re.compile("相抵|抵[销消]|相互?[折冲]抵|反诉")  # against a counterclaim, which is no part of the award
_CLAUSES = re.compile("，(?!\\d{3})|；")
_NEW_WORDING = re.compile("[为即][：“，]|为(?=[^：]{2,40}[于在自]本?判决)")


class Reading(NamedTuple):
    """An order, with what the outcome and the award need to know of it."""

    order: Order
    burdens_claimant: bool = False
    terms: tuple[Term, ...] = ()


def _review_act(text: str) -> str:
    if "发回" in text or "指令" in text:
        return "remand"
    review = _REVIEW.match(text)
    if review and (
        review.lastgroup == "affirm" or text.startswith("改判") or re.search("判决|裁定|原判|调解书|法院", text[:80])
    ):
        return str(review.lastgroup)
    return "affirm" if "维持原" in text else ""


def _procedural_act(text: str) -> str:
    if "撤" in text and _WITHDRAWS.search(text):
        return "withdraw"
    if "移送" in text and ("本案" in text or text.startswith("移送")):
        return "transfer"
    if _DISMISSES.search(text) or "不予立案" in text:
        return "refuse to hear" if _INADMISSIBLE.search(text) else "dismiss"
    return ""


def _act_without_a_sum(text: str) -> str:
    if "离婚" in text and "离婚协议" not in text and "离婚后" not in text:
        return "divorce"
    if _DECLARES.search(text) and "抚养费" not in text and "协助" not in text and "出具解除" not in text:
        return "declare"
    if ("息" in text or "违约金" in text or has_sum(text)) and PAYS.search(text):
        return "pay"
    if _SUMS_UP.match(text) or (text.startswith(("于本判决", "限于本判决")) and "告" not in text):
        return "other"  # when the orders before it fall due
    return "perform" if "判决" in text or "告" in text or "立即" in text else "other"


def read_act(order: Order, sides: Sides, is_review: bool) -> Reading:
    """Fill in an order."""
    text = order.text
    if is_review and (act := _review_act(text)):
        order.act = act
        wording = _NEW_WORDING.search(text)
        if act == "quash" and "改判" in text:
            return _read_duty(order, text.partition("改判")[2], sides, act)
        if act in ("affirm", "vary") and (wording or text.startswith("改判")):
            return _read_duty(order, text[wording.end() if wording else 2 :], sides, act)
        return Reading(order)
    if act := _procedural_act(text):
        order.act = act
        return Reading(order)
    if ("无" in text or "不" in text) and RELEASES.search(text.partition("，")[0]) and "判决生效" not in text:
        order.act = "release"
        return Reading(order, not sides.is_claimant(text))
    return _read_duty(order, text, sides)


def is_security(text: str) -> bool:
    """连带赔偿原告500元 is a debt of its own; 对上述500元承担连带责任 is not."""
    secures = _SECURES.search(text) if "责任" in text or "偿" in text else None
    if not secures or _PAYS_ITS_SHARE.search(text):
        return False
    before, after = text[: secures.start()], text[secures.end() :]
    if text.startswith(("如", "若")) or "有权" in before:
        return True
    verb = PAYS.search(before)
    if verb and "对" not in before[: verb.start()] and "元" in before[verb.end() :]:
        return False
    pays_after = "对" not in before and "上述" not in text and "元" in after and PAYS.search(after)
    return not pays_after or not secures[0].endswith("责任")


def _read_duty(order: Order, text: str, sides: Sides, act: str = "") -> Reading:
    if "责任" in text or "受偿" in text or "追偿" in text or "清偿" in text:
        own = "；".join(clause for clause in text.split("；") if not is_security(clause))
        if not own or (not text.startswith(own) and "元" not in own):
            order.act = act or "secure"
            order.obligors = sides.subjects(text.partition("对")[0]) if "责任" in text else []
            return Reading(order)
        text = own
    verb = PAYS.search(text)
    if not verb:
        order.act = act or _act_without_a_sum(text)
        if order.act == "perform":
            _name_parties(order, text, text.partition("向")[0].partition("判决")[0], sides)
        terms = terms_in(text) if "债权" in text else []  # a debt proved in a bankruptcy
        return Reading(order, order.act == "perform" and bool(_CLAIMANT_PERFORMS.match(text)), tuple(terms))
    subject = _subject(text, verb.start())
    is_claimants = verb[0] != "分得" and sides.is_claimant(subject)
    if is_claimants and "告" not in subject and set(sides.named_in(text[verb.end() :])) & set(sides.named_in(subject)):
        is_claimants = False  # masked names, such as 刘某, may be alike on both sides
    terms = terms_in(_owed(text, verb[0], sides), None if is_claimants else _TO_ANOTHER)
    order.amount = known(add_up(terms))
    order.act = act or ("pay" if terms or ("抚养费" in text and "元" in text) else _act_without_a_sum(text))
    if order.act in ("declare", "divorce", "other"):
        return Reading(order)
    _name_parties(order, text, subject, sides)
    if _IF_NOT.match(text) or "上述赔偿款的" in text:
        terms = []  # owed only if another order is disobeyed, or a share of what that order counts
    elif _SUMS_UP.match(text) and ("计" in text or "抵" in text or "项" in text):
        terms = [term for term in terms if term.kind in ("deduction", "balance") and not _SETS_OFF.search(text)]
    # 费用由原告负担 at the end of an order in the claimant's favour does not turn it against them.
    is_burden = is_claimants and (text.startswith(subject) or has_sum(text))
    return Reading(order, is_burden, tuple(terms))


def _name_parties(order: Order, text: str, subject: str, sides: Sides) -> None:
    order.obligors = sides.subjects(subject)
    order.beneficiaries = [name for name in sides.named_in(text) if name not in order.obligors]


def _owed(text: str, verb: str, sides: Sides) -> str:
    """The part of an order that says what is paid, without the whole loss or fund that it is a part of."""
    if verb == "分得":
        return "，".join(clause for clause in _CLAUSES.split(text) if verb in clause and sides.is_claimant(clause))
    before, by, after = text.partition("由被告")
    return by + after if "元" in before and "元" in after and not PAYS.search(before) else text


def _subject(text: str, verb: int) -> str:
    """Whoever is to act: after 由 if there is one, and short of the 向 that names the other side."""
    by = text.rfind("由被告", 0, verb + 40)
    if by > 0 and text.startswith("原告"):
        return text[by : max(verb, by + 40)]
    clauses = _CLAUSES.split(text[:verb].rpartition("；")[2].partition("向")[0])
    return next((clause for clause in reversed(clauses) if "告" in clause), clauses[0])
