"""The result of a civil, administrative or enforcement case: its orders, its sums and its outcome."""

from extractors.judgment.orders.acts import Reading, read_act
from extractors.judgment.orders.amounts import Term, add_up, known, terms_in
from extractors.judgment.orders.appeals import mark_quotations, standing_orders
from extractors.judgment.orders.claims import Claim, read_claim
from extractors.judgment.orders.sides import Sides
from extractors.judgment.outcomes import on_the_merits, without_the_merits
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
    sums: list[Term] = []
    for reading in owed:
        total = add_up(reading.terms)
        if any(term.kind == "balance" for term in reading.terms) and not any(
            term.kind in ("item", "subtotal", "total") for term in reading.terms
        ):
            sums.extend(reading.terms)  # a deduction from the orders before it
        elif total is not None:
            sums.append(Term(total, "item"))
    if sums:
        return known(add_up(sums))
    for order, *_ in owed:  # a guarantor who is sued alone
        if order.act == "secure" and "上述" not in order.text and (debt := terms_in(order.text.partition("责任")[0])):
            return known(add_up(debt))
    acts = [reading.order.act for reading in owed]
    is_refused = "dismiss" in acts and "pay" not in acts and "secure" not in acts
    return 0.0 if is_refused and claim.is_for_money else None
