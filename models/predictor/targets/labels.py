"""What a dataset's rows say of each target."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from extractors.judgment.articles import is_procedural
from extractors.text.sums import numeral
from models.predictor.ragged import Ragged
from schemas.causes import CausePath, cause_tree
from schemas.storage.dataset import Dataset

Cases: TypeAlias = pa.Table | pa.RecordBatch

FIRST_OFFENCE = 102  # the Criminal Law's general part ends at article 101
LEAST_CITED = 2
MOST_ARTICLES = 600
_CRIMINAL_LAW = re.compile("《(?:中华人民共和国)?刑法》第([零〇一二三四五六七八九十百]+)条")
_TERM_COLUMNS = ("imprisonment", "death_penalty", "life_imprisonment", "sentences")
_WITH_A_TERM = ("imprisonment", "detention", "surveillance")
_BEYOND_A_TERM = ("life", "suspended death", "death")


def label_columns(dataset: Dataset) -> list[str]:
    wanted = ("cause_path", "causes", "cause_paths", "articles", *_TERM_COLUMNS)
    return [name for name in wanted if name in dataset.manifest.columns]


def causes_in(cases: Cases, dataset: Dataset) -> list[list[CausePath]]:
    """All the causes of each case. The one that labels it comes first."""
    if "cause_paths" in cases.schema.names:
        listed = cases["cause_paths"].to_pylist()
    else:  # format 1 has only their names
        tree = cause_tree(dataset.manifest.settings.case_type, dataset.manifest.text.rules.cause)
        listed = [filter(None, map(tree.resolve, names[1:])) for names in cases["causes"].to_pylist()]
    return [
        list(dict.fromkeys(map(tuple, [first, *(others or ())])))
        for first, others in zip(cases["cause_path"].to_pylist(), listed, strict=True)
    ]


@lru_cache(maxsize=8192)
def offence_number(article: str) -> int | None:
    """264 for 《刑法》第二百六十四条; None for an article that is not in the Criminal Law's special part."""
    found = _CRIMINAL_LAW.match(article)
    number = int(numeral(found[1]) or 0) if found else 0
    return number if number >= FIRST_OFFENCE else None


def articles_in(cases: Cases) -> list[list[str]]:
    """The substantive articles of each case."""
    if "articles" not in cases.schema.names:
        return [[] for _ in range(len(cases))]
    return [[name for name in names or () if not is_procedural(name)] for names in cases["articles"].to_pylist()]


def lists_only_offences(articles: Sequence[str]) -> bool:
    """As CAIL2018's rows do. Their silence on confession or a fine's payment does not say that the court was silent."""
    return all(map(offence_number, articles))


class ArticleLabels:
    """The articles that can be predicted. Those that define an offence come first, and each kind by frequency."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self.index = {name: i for i, name in enumerate(names)}
        self.offences = sum(offence_number(name) is not None for name in names)

    @classmethod
    def commonest(cls, cited: Iterable[Sequence[str]]) -> "ArticleLabels":
        counts = Counter(name for names in cited for name in names)
        frequent = [name for name, count in counts.items() if count >= LEAST_CITED]
        return cls(sorted(frequent, key=lambda name: (not offence_number(name), -counts[name], name))[:MOST_ARTICLES])

    def encode(self, cited: Sequence[Sequence[str]]) -> Ragged:
        return Ragged.of([[self.index[name] for name in names if name in self.index] for names in cited])

    def taught(self, cited: Sequence[Sequence[str]]) -> np.ndarray:
        """For each case, how many of the first labels its source could have listed."""
        taught = np.array([self.offences if lists_only_offences(names) else len(self.names) for names in cited])
        taught[[not names for names in cited]] = 0
        return taught


def _heaviest(row: dict[str, Any]) -> float:
    if row.get("death_penalty") or row.get("life_imprisonment"):
        return np.inf
    if row.get("imprisonment") is not None:
        return row["imprisonment"]
    terms = []
    for sentence in row.get("sentences") or ():
        if sentence["penalty"] in _BEYOND_A_TERM:
            return np.inf
        if not sentence["penalty"] or (sentence["penalty"] in _WITH_A_TERM and not sentence["months"]):
            return np.nan  # the one that was not read may be the heaviest
        terms.append(sentence["months"] or 0)
    return round(max(terms)) if terms else np.nan


def terms_in(cases: Cases) -> np.ndarray:
    """The months of each case's heaviest sentence: infinite for life or death, and NaN where it is not known."""
    columns = [name for name in _TERM_COLUMNS if name in cases.schema.names]
    if not columns:
        return np.full(len(cases), np.nan)
    return np.array([_heaviest(row) for row in cases.select(columns).to_pylist()], np.float64)
