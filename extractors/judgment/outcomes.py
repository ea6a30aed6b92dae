"""Who won."""

import re

_COSTS = re.compile(r"如果?未按|如不服|案件受理费|本案受理费|诉讼费")
_DISMISSES_REST = re.compile(r"驳回[^。；]{0,80}(?:其他|其余|其它)")
_GRANTS = re.compile(
    r"[内即][^。；]{0,60}[付还偿除出止理]|准予|确认|解除|撤销|无效|有效|所有|离婚；|支付|赔偿|偿还|给付|返还"
)
_UPHOLDS_THE_REST = re.compile(
    "[；。][^；。]{0,40}驳回[^；。]{0,40}维持原判"
)  # after one of several appellants withdraws
_DISMISSAL = re.compile(r"(?:驳回|不准|不予)[^。；]*")


def read_outcome(verdict: str, document_type: str, instance: str) -> str:
    if not verdict:
        return ""
    if document_type == "mediation":
        return "settled"
    order = _COSTS.split(verdict, 1)[0] or verdict
    if ("撤回" in order[:80] or "撤诉" in order[:80]) and not _UPHOLDS_THE_REST.search(order):
        return "withdrawn"
    if instance in ("appeal", "retrial"):
        if "发回" in order or "指令" in order:
            return "remanded"
        if "撤销" in order or "变更" in order or "改判" in order:
            return "reversed"
        if "维持" in order or "驳回" in order:
            return "affirmed"
    if document_type != "judgment":
        return "dismissed" if "驳回" in order or "不予受理" in order else ""
    if not _DISMISSAL.search(order):
        return "upheld"
    return (
        "partly upheld" if _DISMISSES_REST.search(order) or _GRANTS.search(_DISMISSAL.sub("", order)) else "dismissed"
    )
