"""What each order of a criminal verdict does, and the outcome that they add up to."""

import re

from extractors.judgment.orders.accused import ASIDE
from extractors.judgment.orders.penalties import TERM
from schemas.decisions import Order
from schemas.records import Judgment

_CLAUSE = "(?:^|[，；：、])(?:依法|全案|并)?"
_PUNISHED = f"判处|单处|改判|免[予于除]|决定执行|合并执行|(?:有期徒刑|拘役|管制)(?:{TERM})"
# An order that does several things is named for the first of these.
_ACTS = {
    "commute": "^(?!.*(?:判处|决定执行|撤销)).*(?:减去|减为|(?:予以|不予|准予)(?:减刑|假释))",
    "remand": "发回(?![被给])[^，。；]{0,30}(?:重审|审判|审理)|指令[^，。；]{0,30}(?:再审|审理)",
    "revoke": "^(?:依法)?撤销(?![^即]*(?:项|即))[^。]{0,160}(?:缓刑|假释)",
    "quash": f"{_CLAUSE}(?:撤销|变更|不予?核准)",
    "affirm": f"维持|{_CLAUSE}核准",
    "withdraw": "撤回(?:上诉|抗诉|起诉|自诉|对|申诉)|撤诉",
    "acquit": "^(?!.*判处).*(?:无罪|不负刑事责任)",
    "convict": rf"{_PUNISHED}|^[^，；]{{2,40}}犯[^，；]{{2,50}}罪[，。；]?$",
    "dismiss": "^驳回",
    "prohibit": "禁止",
    "restitute": "退赔|退还|发还|返还|退缴",
    "confiscate": "没收|追缴|上缴|销毁|收缴",
    "pay": "赔偿|支付|赔付|给付",
}
_PATTERNS = {act: re.compile(pattern) for act, pattern in _ACTS.items()}
_APPROVES = re.compile("(?:依法|全案)?(?:不予?)?核准")  # a death sentence, or one below the statutory minimum
_ASIDES = re.compile(ASIDE)
_REVIEWING = re.compile("发回|指令|撤|变更|核准|维持")
_NOT_OPERATIVE = ("costs", "notice")


def is_review(judgment: Judgment) -> bool:
    return judgment.instance in ("appeal", "retrial") or any(_APPROVES.match(order.text) for order in judgment.orders)


def act_of(order: Order, in_review: bool) -> str:
    if order.act in _NOT_OPERATIVE and "判处" not in order.text:
        return order.act
    text = _ASIDES.sub("", order.text) if "（" in order.text else order.text
    text = text.lstrip("”")  # which closes the quotation in the order before
    if not text.strip("。；"):
        return "notice"
    if "判处" in text and not _REVIEWING.search(text):  # most orders, which so skip the patterns ahead of theirs
        return "convict"
    act = next((act for act, pattern in _PATTERNS.items() if pattern.search(text)), "other")
    if act == "quash" and not in_review:  # a trial court sets aside nothing but an earlier probation or parole
        return "convict" if _PATTERNS["convict"].search(order.text) else "revoke"
    return act


def criminal_outcome(judgment: Judgment) -> str:
    acts = {order.act for order in judgment.orders}
    if acts and judgment.document_type == "mediation":
        return "settled"
    if "withdraw" in acts and acts.isdisjoint(("affirm", "quash", "remand", "convict")):
        return "withdrawn"
    if "commute" in acts and not judgment.sentences:
        return ""
    if is_review(judgment):
        if "remand" in acts:
            return "remanded"
        if "quash" in acts or "revoke" in acts or any(_alters(order) for order in judgment.orders):
            return "reversed"
        if "affirm" in acts or "dismiss" in acts:
            return "affirmed"
    if judgment.sentences or judgment.convicted_of:
        return "convicted"
    return "acquitted" if "acquit" in acts else ""


def _alters(order: Order) -> bool:
    return order.act in ("convict", "affirm") and "改判" in order.text.partition("核准")[0]
