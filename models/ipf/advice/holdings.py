"""The sentence of a case's reasoning that speaks most to a query."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from models.ipf.queries import told_in
from schemas.elements import Evidence

if TYPE_CHECKING:
    from models.ipf.bridge import Wording

_SENTENCE = re.compile(r"[^。\s”][^。]*。?”?")
# A provision recited (第十条规定：…) is the legislature's. One applied (依照第十条的规定，被告应…) is the court's.
_RECITES_LAW = re.compile(r"[》条款项][^。，,]{0,8}(规定[：:，,]?\s*[“\"]|[：:])|(判决|裁定)如下")
RECITAL_WORTH = 0.5
OWN_WORDS_WORTH, EVIDENCE_WORTH = 0.5, 0.5  # where the courts' wording is worth 1
LONG_SENTENCE = 150  # beyond this, a sentence has more of any wording by its length alone


def _by_wording(sentences: Sequence[str], text: str, learned: "Wording | None") -> np.ndarray:
    from models.ipf.bridge import Wording
    from models.ipf.store.reasoning import Characters, is_pair

    characters, terms = Characters.of(sentences), Characters.of([text]).counted().terms
    pairs, worth = terms[is_pair(terms)], np.zeros(len(sentences))
    for wording, weight in ((Wording(pairs, np.ones(len(pairs))), OWN_WORDS_WORTH), (learned, 1)):
        if wording:
            held = wording.held_by(characters)
            worth += weight * held / (held.max() or 1)
    return worth / np.sqrt(np.maximum(characters.lengths / LONG_SENTENCE, 1))


def holding(case: dict[str, Any], text: str, learned: "Wording | None", shared: Sequence[Evidence]) -> tuple[int, int]:
    """Its span, by the query's `text`, the courts' wording and the shared evidence. Empty if nothing speaks to them."""
    whole = case["text"]
    spans = [match.span() for section in told_in(case, ["reasoning"]) for match in _SENTENCE.finditer(whole, *section)]
    worth = np.zeros(len(spans))
    if text and spans:
        worth += _by_wording([whole[start:end] for start, end in spans], text, learned)
    for index, (start, end) in enumerate(spans):
        if any(evidence.end and start <= evidence.start < end for evidence in shared):
            worth[index] += EVIDENCE_WORTH
        if _RECITES_LAW.search(whole, start, end):
            worth[index] *= RECITAL_WORTH
    return spans[worth.argmax()] if worth.any() else (0, 0)
