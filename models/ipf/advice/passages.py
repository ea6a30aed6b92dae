"""What a result quotes besides its holding: the facts most like the query's, and the order."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from extractors.judgment.orders.splitting import orders_between
from extractors.text.cleaning import fold
from models.ipf.queries import told_in
from schemas.elements import CLAIMANT, RESPONDENT, Evidence
from schemas.records import load_sections

PASSAGE = 160
LONGEST_PASSAGE = 260  # it runs on this far to end its sentence
REACH = 20 * PASSAGE  # into a section
_SPEAKERS = {"findings": "court", "account": CLAIMANT, "defence": RESPONDENT}
_SENTENCE = re.compile(r"[^。\s”][^。]*")
# The best place to stop comes first. A comma between digits is within a number.
_STOPS = tuple(map(re.compile, ("。”?", "[；;！？]|\\.(?=\\s)", "[，,](?!\\d{3})", "[、\\s]")))
# A source's own `fact` is filed as findings, whoever tells it.
_ALLEGES = re.compile("指控|诉称")
_FINDS = re.compile("查明|本院认定")


class Passage(NamedTuple):
    start: int = 0
    end: int = 0
    by: str | None = None


def _stop(text: str, start: int, limit: int) -> int:
    """The end of a sentence, or failing that of a clause."""
    if limit - start <= PASSAGE:
        return limit
    reach = min(start + LONGEST_PASSAGE, limit)
    for pattern in _STOPS:
        if stops := [stop.end() for stop in pattern.finditer(text, start + PASSAGE // 4, reach)]:
            return min(stops, key=lambda stop: abs(stop - start - PASSAGE))
    return reach


def _tellings(case: dict[str, Any]) -> list[Passage]:
    text, sections = case["text"], load_sections(case["sections"])
    tellings = []
    for name in ("findings", "account"):
        for start, end, template in sections.get(name, ()):
            opening = text[start : min(start + PASSAGE // 4, end)]
            is_alleged = template == "given" and _ALLEGES.search(opening) and not _FINDS.search(opening)
            tellings.append(Passage(start, end, CLAIMANT if is_alleged else _SPEAKERS[name]))
    if not tellings:
        tellings = [Passage(span.start, span.end, RESPONDENT) for span in sections.get("defence", ())]
    return sorted(tellings) or [Passage(0, len(text))]


def passage(case: dict[str, Any], words: Sequence[str], shared: Sequence[Evidence]) -> Passage:
    """The stretch of the facts that has most of the query's words and shared evidence."""
    text, wanted = case["text"], {word for word in words if len(word) == 2 and not word[0].isascii()}
    stretches = [
        Passage(sentence.start(), end, by)
        for start, end, by in _tellings(case)
        for sentence in _SENTENCE.finditer(text, start, min(end, start + REACH))
    ]

    def worth(stretch: Passage) -> int:
        start, end = stretch.start, min(stretch.start + PASSAGE, stretch.end)
        pairs = wanted.intersection(map(str.__add__, text[start:end], text[start + 1 : end])) if wanted else ()
        return len(pairs) + 2 * sum(start <= evidence.start and 0 < evidence.end <= end for evidence in shared)

    best = max(stretches, key=worth, default=Passage())
    return best._replace(end=_stop(text, best.start, best.end))


def order(case: dict[str, Any]) -> str | None:
    """The verdict as it is written, without the costs and the notices."""
    text, operative = case["text"], []
    for start, end in told_in(case, ["verdict"]):
        verdict = text[start:end]
        orders = orders_between(fold(verdict), 0, len(verdict))
        # What lies between two items is the second one's number.
        for before, own in zip([0, *(own.end for own in orders)], orders, strict=False):
            if own.act == "other":
                operative.append(verdict[before : own.end])
    return "".join(operative).strip() or None
