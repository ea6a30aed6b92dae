"""The people that a judgment names outside its narrative: in its source's columns, head, procedure and verdict."""

import re

from extractors.judgment.orders.accused import may_identify
from extractors.people.finding import is_personal_name
from extractors.text.cleaning import compact
from extractors.text.spelling import normalise
from schemas.records import Judgment

MOST_SEARCHED = 3000  # characters of each of the head and the procedure
VERDICT_SEARCHED = 400  # its orders come first, and then costs and the right of appeal
_BETWEEN_NAMES = re.compile("[、，,；;]")


def people_listed(judgment: Judgment) -> tuple[list[str], str]:
    """The parties who are people, and the text outside the narrative in which other names may stand."""
    record = judgment.record
    listed = [party.name for party in judgment.parties]
    listed += [name for cell in (*record.people, *record.defendants) for name in _BETWEEN_NAMES.split(compact(cell))]
    names = [name for name in dict.fromkeys(listed) if is_personal_name(name)]
    convicted = [normalise(sentence.defendant) for sentence in judgment.sentences]
    names += [name for name in dict.fromkeys(convicted) if name not in names and may_identify(name)]
    # A name can stand within a party's, as in 某某农村承包经营户 (a farming household).
    households = "".join([f"原告{name}，" for name in listed if name.endswith("户")])
    opening = [judgment.passage(section)[:MOST_SEARCHED] for section in ("head", "procedure")]
    verdict = judgment.passage("verdict")[:VERDICT_SEARCHED]
    return names, compact("。".join([households, judgment.title, *opening, verdict]))
