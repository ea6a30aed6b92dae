"""The people that a judgment names outside its narrative: in its source's columns, its head and its procedure."""

import re

from extractors.people.finding import is_personal_name, names_in
from extractors.text.cleaning import compact
from schemas.records import Judgment

MOST_SEARCHED = 3000  # characters of each of the head and the procedure
_BETWEEN_NAMES = re.compile("[、，,；;]")


def people_listed(judgment: Judgment) -> list[str]:
    record = judgment.record
    listed = [party.name for party in judgment.parties]
    listed += [name for cell in (*record.people, *record.defendants) for name in _BETWEEN_NAMES.split(compact(cell))]
    names = [name for name in listed if is_personal_name(name)]
    # A name can stand within a party's, as in 某某农村承包经营户 (a farming household).
    others = "".join([f"原告{name}，" for name in listed if name not in names and name.endswith("户")])
    opening = [judgment.passage(section)[:MOST_SEARCHED] for section in ("head", "procedure")]
    found = names_in(compact("。".join([others, judgment.title, *opening])))
    # A known name settles where one that was found begins and ends.
    found = [name for name in found if not any(name in known or known in name for known in names)]
    return list(dict.fromkeys(names + found))
