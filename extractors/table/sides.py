"""The two sides of a case, and whether each has counsel."""

import re
from bisect import bisect

from schemas.decisions import Party
from schemas.records import Judgment

SIDES = ("claimant", "respondent")
# An appellant whose role at first instance is not stated could be on either side.
_SIDE_OF = {"plaintiff": "claimant", "applicant": "claimant", "defendant": "respondent", "respondent": "respondent"}
# A 法定代理人 or 指定代理人 is a guardian, and no counsel.
_COUNSEL = re.compile("(?<![法指]定)代理人|辩护人|代理律师")


def sides_of(judgment: Judgment) -> dict[str, list[Party]]:
    return {side: [party for party in judgment.parties if _SIDE_OF.get(party.role) == side] for side in SIDES}


def has_counsel(judgment: Judgment) -> dict[str, bool | None]:
    """A head lists counsel under the party whom they act for. None where its silence shows nothing."""
    head, places, sides = judgment.passage("head"), [], []
    position = 0
    for party in judgment.parties:
        if party.role == "counsel":
            continue
        found = head.find(party.name, position)
        if found < 0:
            return dict.fromkeys(SIDES)
        position = found + len(party.name)
        places.append(position)
        sides.append(_SIDE_OF.get(party.role))

    above = [bisect(places, mention.start()) for mention in _COUNSEL.finditer(head)]
    represented = {sides[count - 1] for count in above if count}
    is_only_told_later = not above and _COUNSEL.search(judgment.passage("procedure"))
    is_complete = not judgment.is_laid_out and not is_only_told_later and 0 not in above
    told: dict[str, bool | None] = dict.fromkeys(SIDES)
    for side in SIDES:
        if side in represented or (side in sides and is_complete):
            told[side] = side in represented
    return told
