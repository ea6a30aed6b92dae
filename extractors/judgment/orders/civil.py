"""The result of a civil, administrative or enforcement case: its orders, its sums and its outcome."""

from extractors.judgment.orders.acts import Reading, read_act
from extractors.judgment.orders.amounts import Term, add_up, has_sum, known, terms_in
from extractors.judgment.orders.appeals import mark_quotations, standing_orders
from extractors.judgment.orders.claims import Claim, read_claim
from extractors.judgment.orders.sides import Sides
from extractors.judgment.outcomes import on_the_merits, without_the_merits
from schemas.decisions import Order
from schemas.records import Judgment


def read_result(judgment: Judgment) -> str:
    """Fill in `orders`, `claimed` and `awarded`, and give the outcome."""
    if not judgment.orders and judgment.document_type != "mediation":
        return ""
    sides, is_review = Sides(judgment), judgment.instance in ("appeal", "retrial")
    readings = [read_act(order, sides, is_review) for order in judgment.orders if order.act == "other"]
    if is_review:
        mark_quotations(readings)
    claim = read_claim(judgment)
    judgment.claimed = known(claim.asked)
    outcome = without_the_merits(judgment, [reading.order for reading in readings])
    if outcome is None:
        judgment.awarded = _awarded(readings, claim)
        outcome = on_the_merits(judgment, readings, claim)
    elif outcome in ("affirmed", "reversed") and judgment.document_type == "judgment":
        judgment.awarded = _awarded(standing_orders(judgment, readings, sides) or [], claim)
    return outcome


def _awarded(readings: list[Reading], claim: Claim) -> float | None:
    owed = [reading for reading in readings if not reading.burdens_claimant]
    orders = [reading.order for reading in owed]
    if terms := _ordered(owed) or _declared(orders):
        return known(add_up(terms))
    refusals = [order.text for order in orders if order.act == "dismiss"]
    has_money = any(
        order.act in ("pay", "secure") or "凭票" in order.text or (order.act == "declare" and has_sum(order.text))
        for order in orders
    )
    if not refusals or has_money:
        return None
    return 0.0 if claim.is_for_money or (not claim.seeks_release and any(map(has_sum, refusals))) else None


def _ordered(readings: list[Reading]) -> list[Term]:
    """Each order's total, or its deduction from the orders before it."""
    terms: list[Term] = []
    for reading in readings:
        kinds = {term.kind for term in reading.terms}
        if "balance" in kinds and kinds <= {"balance", "deduction"}:
            terms.extend(reading.terms)
        elif (total := add_up(reading.terms)) is not None:
            terms.append(Term(total, "item"))
    return terms


def _declared(orders: list[Order]) -> list[Term]:
    """Where no payment is ordered: the debt of a guarantor who is sued alone, or one that is only said to be owed."""
    for order in orders:
        is_guarantee = order.act == "secure" and "上述" not in order.text
        is_debt = order.act in ("perform", "declare") and "欠原告" in order.text
        if (is_guarantee or is_debt) and (terms := terms_in(order.text.partition("责任")[0])):
            return terms
    return []
