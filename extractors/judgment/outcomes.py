"""Who won a civil, administrative or enforcement case, seen from the claimant."""

import re

from extractors.judgment.orders.acts import Reading
from extractors.judgment.orders.claims import Claim
from schemas.decisions import Order
from schemas.records import Judgment

_THE_REST = re.compile("其[他它余]|剩余|超[出过]|过高|部分")
_THE_WHOLE = re.compile(r"驳回(?:(?!对|要求|关于|主张|请求)[^，；])*(?:诉讼请求|诉请|请求)[。；]?$")
_ONLY_THE_COUNTERCLAIM = re.compile(
    r"驳回(?:反诉原告|反诉人|被告|第三人)|(?<!本诉[及和与])反诉的?(?:全部|其[他余])?(?:诉讼)?请求[。；]?$|的反诉[。；]?$"
)
_MODERATES = re.compile("酌[情定减]|过高|部分支持|予以调整|超[出过]部分|适当返还")
_CUTS_DOWN = re.compile(f"不予支持|不能支持|不支持|适当|{_MODERATES.pattern}")
_RECURS = re.compile(r"每([月年])[^，；。\d]{0,24}(\d{1,12})(?:\.\d+)?元")
_FIGURES = re.compile(r"(\d{1,12})(?:\.\d+)?万?元")
_GIVES_UP = re.compile("放弃|变更|撤回|自愿|自认")
_ALLOTS = re.compile("所有|由[^，；]{2,20}抚养(?!费)")  # as well as making the claimant pay for it
_DENIES = re.compile("(?:不存在|不具有|不构成|没有|无)(?:事实)?劳动关系|劳动关系不(?:成立|存在)")
_GRANTS = ("pay", "perform", "declare", "divorce", "release", "secure", "other")


def without_the_merits(judgment: Judgment, orders: list[Order]) -> str | None:
    """The outcome of an appeal, or of a case that ended undecided. None if the claim itself was decided."""
    if judgment.document_type == "mediation":
        return "settled"
    acts = {order.act for order in orders}
    if judgment.instance in ("appeal", "retrial"):
        return _on_review(orders, acts)
    own = {order.act for order in orders if not _is_of_counterclaim(order)} if len(orders) > 1 else acts
    is_ruling = judgment.document_type != "judgment"
    if "withdraw" in own and (is_ruling or own == {"withdraw"}):
        return "withdrawn"
    if "refuse to hear" in own and (is_ruling or own == {"refuse to hear"}):
        return "inadmissible"
    if not is_ruling:
        return None
    # An objection to the court's jurisdiction (管辖权异议) is the defendant's, and decides nothing of the claim.
    refused = any(order.act == "dismiss" and "管辖" not in order.text for order in orders)
    return "dismissed" if refused else ""


def _on_review(orders: list[Order], acts: set[str]) -> str:
    if "remand" in acts:
        return "remanded"
    if "withdraw" in acts and not acts & {"affirm", "dismiss", "vary"}:
        return "withdrawn"
    if acts & {"quash", "vary"} or (
        "affirm" in acts
        and acts & {"pay", "perform"}
        and any("项" in order.text for order in orders if order.act == "affirm")
    ):
        return "reversed"
    return "affirmed" if acts & {"affirm", "dismiss", "refuse to hear"} else ""


def _is_of_counterclaim(order: Order) -> bool:
    text = order.text
    if order.act == "withdraw":
        return "反诉" in text[-8:]
    return (
        ("反诉" in text or "被告" in text or "第三人" in text)
        and "驳回原告" not in text
        and bool(_ONLY_THE_COUNTERCLAIM.search(text))
    )


def on_the_merits(judgment: Judgment, readings: list[Reading], claim: Claim) -> str:
    refusals = [
        order.text
        for order, *_ in readings
        if order.act in ("dismiss", "refuse to hear") and not _is_of_counterclaim(order)
    ]
    grants = [
        order
        for order, is_burden, _ in readings
        if order.act in _GRANTS and (not is_burden or _ALLOTS.search(order.text))
    ]
    burdens = [order for order, is_burden, _ in readings if is_burden and order.act == "pay"]
    leaves_some = any(_THE_REST.search(refusal) for refusal in refusals)
    if burdens and (claim.seeks_release or not grants):
        return _of_one_who_must_pay(grants, burdens, claim)
    if not refusals:
        if not grants:
            return "dismissed" if any(reading.burdens_claimant for reading in readings) else ""
        if _declares_the_opposite(judgment.claim, grants):
            return "dismissed"
        return "partly upheld" if _is_reduced(judgment) else "upheld"
    if leaves_some:
        return "partly upheld" if grants else "dismissed"
    # Beside a dismissal of the whole claim, a declaration only restates the position or answers a counterclaim.
    if any(_THE_WHOLE.match(refusal) for refusal in refusals):
        return "partly upheld" if judgment.awarded else "dismissed"
    return "partly upheld" if any(order.act != "other" for order in grants) else "dismissed"


def _of_one_who_must_pay(grants: list[Order], burdens: list[Order], claim: Claim) -> str:
    """A claimant who is ordered to pay has won something only if released from part of the debt."""
    if any(order.act == "release" for order in grants):
        return "partly upheld"
    ordered = sum(order.amount or 0 for order in burdens)
    return "partly upheld" if claim.resisted and 0 < ordered < claim.resisted - 1 else "dismissed"


def _declares_the_opposite(claim: str, grants: list[Order]) -> bool:
    """Asked to declare that there is no employment, a court may declare that there is and dismiss nothing."""
    if "劳动关系" not in claim or "劳动关系" not in grants[0].text or "解除" in grants[0].text:
        return False
    return bool(_DENIES.search(claim)) != bool(_DENIES.search(grants[0].text))


def _is_reduced_by_its_words(judgment: Judgment) -> bool:
    """For a claim with no total, such as rent by the year: the court moderates it, and orders none of its figures."""
    payments = "".join(order.text for order in judgment.orders if order.act == "pay")
    asked = set(_FIGURES.findall(judgment.claim))
    if "元" not in payments or (judgment.claim and not asked) or asked & set(_FIGURES.findall(payments)):
        return False
    if 0 < _yearly(payments) < _yearly(judgment.claim):
        return True
    return bool(_MODERATES.search(judgment.passage("reasoning")))


def _yearly(text: str) -> float:
    """A passage's one recurring sum, by the year; 0 if there is none, or several people each pay one."""
    rates = _RECURS.findall(text)
    if len(rates) != 1 or "每人" in text or "各" in text:
        return 0
    period, figure = rates[0]
    return float(figure) * 12 if period == "月" else float(figure)


def _is_reduced(judgment: Judgment) -> bool:
    """Courts often award less than was asked without dismissing the rest in so many words."""
    if judgment.claimed is None:
        return _is_reduced_by_its_words(judgment)
    if judgment.awarded is None or judgment.awarded > judgment.claimed - 1:
        return False
    reasoning = judgment.passage("reasoning")
    if _CUTS_DOWN.search(reasoning):
        return True
    # The gap may be interest that the claim counts up and the verdict leaves to run, or something given up at trial.
    runs_on = any("计算" in order.text or "利率" in order.text for order in judgment.orders if order.act == "pay")
    counts_interest = runs_on and judgment.claim.count("元") > 1
    return not counts_interest and not _GIVES_UP.search(reasoning)
