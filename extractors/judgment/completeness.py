"""Notice a judgment whose text breaks off."""

import re

from extractors.text.cleaning import compact
from schemas.records import Judgment

_SENTENCE_ENDS = ("。", "。”", "。）")
# A court, then the kind of document, before any sentence. Facts that only cite a judgment go on with 判决书认定.
_HEADING = re.compile(r"[^。，]{0,200}?法院\w{0,10}(?:判决|裁定|调解)书(?:[（〔\[【]|案号|原|公诉|上诉|申)")
# Only the document's own last words. An appeal retells the lower court's orders and costs, but never these.
_CLOSES = re.compile(r"如不服本|本(?:判决|裁定)(?:书|即)?[为是系]终审|本(?:判决|裁定|调解)书?[^。]{0,20}法律效力")
# A rank, a name and a date. 由审判员某某独任审判， is still the procedure.
_SIGNED = re.compile(r"(?:审判[长员]|书记员)(?:[^，。、]{0,60}?年[^，。]{1,3}月|[^，。、]{0,30}$)")
# A date in Chinese numerals closes a document that names no judge; narratives write theirs in digits.
_DATED = re.compile(r"[一二][^，。\d]{3}年[^，。]{1,3}月[^，。]{1,3}日[^，。]{0,30}$")
_LONGEST_DATED = 43  # characters
# Costs and interest on delay follow the orders, so a text that ends among them has lost no order.
_ENDS_IN_COSTS = re.compile(r"(?:受理费|诉讼费|如果?未按)[^。]{0,300}$")
_TAIL = 400


def is_cut_short(judgment: Judgment) -> bool:
    """It has a court's heading, and ends in mid-sentence before its orders are complete."""
    text = judgment.folded
    tail = text[-_TAIL:]
    if tail.rstrip().endswith(_SENTENCE_ENDS) or _DATED.search(compact(tail)[-_LONGEST_DATED:]):
        return False
    if not _HEADING.match(compact(text[:_TAIL])):
        return False
    verdict = judgment.sections.get("verdict")
    if not verdict:
        return not _SIGNED.search(compact(text))
    rest = compact(text[verdict[0].start :])
    return not (_SIGNED.search(rest) or _CLOSES.search(rest) or _ENDS_IN_COSTS.search(rest[-_TAIL:]))
