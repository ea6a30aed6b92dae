"""Sentences as a dataset holds them."""

from typing import Any

from extractors.people.pseudonyms import Pseudonyms
from extractors.text.spelling import normalise
from schemas.records import Judgment

_WITH_A_TERM = ("imprisonment", "detention", "surveillance")


def penalty_labels(judgment: Judgment) -> dict[str, Any]:
    """CAIL2018's labels, in which 0 says that no term or no fine was imposed. They describe one defendant only."""
    if len(judgment.sentences) != 1 or len(judgment.defendants) > 1:
        return {}
    sentence = judgment.sentences[0]
    if not sentence.penalty:
        return {}
    months: int | None = 0
    if sentence.penalty in _WITH_A_TERM:
        months = max(1, int(sentence.months)) if sentence.months else None
    wording = judgment.passage("verdict") + judgment.folded[sentence.start : sentence.end + 30]
    return {
        "imprisonment": months,
        "death_penalty": sentence.penalty in ("death", "suspended death"),
        "life_imprisonment": sentence.penalty == "life",
        "fine": sentence.fine or (None if "罚金" in wording else 0),
    }


def sentence_rows(judgment: Judgment, pseudonyms: Pseudonyms) -> list[dict[str, Any]]:
    """Each defendant is named as in `fact`. The spans are left out, since a dataset lacks the text."""
    return [
        {
            "defendant": pseudonyms.applied_to(normalise(sentence.defendant)),
            "charges": sentence.charges,
            "penalty": sentence.penalty,
            "months": sentence.months,
            "probation_months": sentence.probation_months,
            "fine": sentence.fine,
        }
        for sentence in judgment.sentences
    ]
