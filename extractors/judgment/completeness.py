"""Notice a judgment whose text breaks off."""

import re

from extractors.text.cleaning import compact
from schemas.records import Judgment

_SENTENCE_ENDS = ("。", "！", "？", "。”", "。）")
# A court, then the kind of document, before any sentence. Facts that only cite a judgment go on with 判决书认定.
_HEADING = re.compile(r"[^。，]{0,200}?法院\w{0,10}(?:判决|裁定|调解)书(?:[（〔\[【]|案号|原|公诉|上诉|申)")
# What follows the orders: costs, the right of appeal, or the bench.
_AFTER_ORDERS = re.compile(r"受理费|诉讼费|如不服|终审[判裁]|法律效力|如果?未按|审判[长员]|书记员")
_SIGNED = re.compile(r"(?:审判[长员]|书记员)[^，。、]{0,60}?年[^，。]{1,3}月[^，。]{1,3}日|书记员[^，。、]{0,12}$")


def is_cut_short(judgment: Judgment) -> bool:
    """It has a court's heading, and ends in mid-sentence before its orders are complete."""
    text = judgment.folded
    if text[-200:].rstrip().endswith(_SENTENCE_ENDS) or not _HEADING.match(compact(text[:400])):
        return False
    verdict = judgment.sections.get("verdict")
    rest = compact(text[verdict[0].start if verdict else 0 :])
    if verdict:
        return not _AFTER_ORDERS.search(rest)
    return not _SIGNED.search(rest)
