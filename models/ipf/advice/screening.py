"""Refuse a text that no precedent can answer, since the nearest cases to anything look like an answer."""

import re

from models.ipf.queries import Query, QueryMaker
from models.ipf.store.casebase import CaseBase
from models.lay import field
from schemas.errors import Message

LEAST_CHINESE_SHARE = 0.2
LONGEST_TERM = 12  # characters
ONE_KIND_OF_CASE = 0.5  # the chance of the likeliest cause
_CHINESE = re.compile("[\u4e00-\u9fff]")
_LETTER = re.compile(r"[^\W\d_]")


def why_no_matter(base: CaseBase, maker: QueryMaker, query: Query, text: str) -> str:
    """Empty for a legal matter. A base without Chinese causes may be in any language, and is not screened."""
    if query.points or not base.manifest.has_causes:
        return ""
    opening = text[: field.OPENING].strip()
    if len(_CHINESE.findall(opening)) <= LEAST_CHINESE_SHARE * len(_LETTER.findall(opening)):
        return Message("There is too little Chinese to go on; give the facts in a sentence or more of Chinese.")
    if field.is_formal(opening) or (len(opening) <= LONGEST_TERM and len(base.holding([opening]))):
        return ""

    from models.lay.term import UNRELATED

    if maker.predictor and maker.predictor.model.lay:
        is_unrelated = maker.predictor.model.lay.why_outside(text) == UNRELATED
    else:
        is_unrelated = not field.hints_at_law(opening) and max(query.causes.values(), default=0) < ONE_KIND_OF_CASE
    return Message(UNRELATED) if is_unrelated else ""
