"""How lay people speak of each common cause, from model-written tables, and questions made up from that."""

import csv
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from models.predictor.conduct import conduct_by_charge
from schemas.causes import CausePath, cause_tree

MOST_PHRASES = 4
USUAL_ASIDES = 3


class Wording(NamedTuple):
    commonness: float
    """Roughly how often people ask about it, beside 1 for a rare cause."""
    phrases: list[str]


def _lines(name: str) -> list[str]:
    return (files("models.lay") / "data" / name).read_text("utf-8").splitlines()


@cache
def _asides() -> list[str]:
    """Said of any matter, so that the regression learns to make nothing of them."""
    return " ".join(_lines("asides.txt")).split()


def _table(case_type: str) -> list[dict[str, str]]:
    return list(csv.DictReader(_lines(f"{case_type}.tsv"), delimiter="\t"))


def phrases_by_cause(case_type: str) -> list[list[str]]:
    return [row["phrases"].split("|") for row in _table(case_type)]


def unrelated_topics() -> list[list[str]]:
    """Phrases of cooking, news, chat and the like, a topic at a time."""
    return [[line] for line in _lines("unrelated.txt")]


def wordings(classes: Sequence[CausePath], case_type: str) -> list[Wording]:
    """One for each class. A cause that is no class lends its phrases to the nearest class above it."""
    tree, index = cause_tree(case_type), {path: i for i, path in enumerate(classes)}
    commonness = [0.0] * len(classes)
    phrases = [[path[-1].removesuffix("纠纷").removesuffix("罪")] for path in classes]
    for own, path in zip(phrases, classes, strict=True):
        if path in conduct_by_charge():
            own.append(conduct_by_charge()[path])
    for row in _table(case_type):
        path = tree.forms[row["cause"]]
        while path and path not in index:
            path = path[:-1]
        if path:
            commonness[index[path]] += float(row["commonness"])
            phrases[index[path]] += row["phrases"].split("|")
    return [Wording(max(common, 1.0), own) for common, own in zip(commonness, phrases, strict=True)]


def made_up_question(phrases: Sequence[str], random: np.random.Generator) -> str:
    """A few of a cause's phrases and some asides. A phrase's parts, between spaces, are alternatives or companions."""
    parts = []
    for chosen in random.integers(len(phrases), size=random.integers(1, MOST_PHRASES)):
        own = phrases[chosen].split()
        parts += [own[i] for i in random.permutation(len(own))[:2]]
    asides = _asides()
    parts += [asides[i] for i in random.integers(len(asides), size=int(random.exponential(USUAL_ASIDES)))]
    return "，".join(parts[i] for i in random.permutation(len(parts)))
