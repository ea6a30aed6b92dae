"""Scores of the further targets, tallied a batch at a time."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from models.predictor.targets.labels import Cases, articles_in, lists_only_offences, offence_number, terms_in
from schemas.causes import CausePath

COVERAGE = 0.8  # that a term's range claims
TERM_SCALE = math.log(216)  # LawBench's


class SetScores:
    def __init__(self) -> None:
        self.cases, self.exact, self.f1 = 0, 0, 0.0
        self.right: Counter[Hashable] = Counter()
        self.true_or_said: Counter[Hashable] = Counter()

    def add(self, true: Iterable[Hashable], said: Iterable[Hashable]) -> None:
        true, said = set(true), set(said)
        self.cases += 1
        self.exact += true == said
        self.f1 += 2 * len(true & said) / (len(true) + len(said))
        self.right.update(true & said)
        self.true_or_said.update([*true, *said])

    def figures(self) -> dict[str, float]:
        """The macro score averages over the labels that were true or predicted."""
        by_label = [2 * self.right[label] / count for label, count in self.true_or_said.items()]
        return {
            "cases": self.cases,
            "mean_f1": self.f1 / self.cases,
            "exact_match": self.exact / self.cases,
            "micro_f1": 2 * self.right.total() / self.true_or_said.total(),
            "macro_f1": math.fsum(by_label) / len(by_label),
        }


class TargetScores:
    def __init__(self) -> None:
        self.causes, self.articles, self.offence_articles = SetScores(), SetScores(), SetScores()
        self.has_several_causes = False
        self.terms: list[tuple[float, ...]] = []

    def add(self, cases: Cases, causes: Sequence[Sequence[CausePath]], answers: Sequence[Mapping[str, Any]]) -> None:
        """`cases` has a dataset's label columns, and `answers` the fields of a prediction."""
        for paths, articles, term, answer in zip(causes, articles_in(cases), terms_in(cases), answers, strict=True):
            self.causes.add(paths, answer["causes"])
            self.has_several_causes |= len(paths) > 1
            if articles and "articles" in answer:
                self._add_articles(articles, answer["articles"])
            if not math.isnan(term) and "months" in answer:
                self.terms.append((term, answer["months"], *answer["months_range"], answer["life_or_death"]))

    def _add_articles(self, true: list[str], said: list[str]) -> None:
        """A row is held only to the kind of article that its source lists."""
        if offences := list(filter(offence_number, true)):
            self.offence_articles.add(offences, filter(offence_number, said))
        if not lists_only_offences(true):
            self.articles.add(true, said)

    def figures(self) -> dict[str, Any]:
        sets = {"causes": self.causes} if self.has_several_causes else {}
        sets |= {"articles": self.articles, "offence_articles": self.offence_articles}
        return {
            "sets": {name: scores.figures() for name, scores in sets.items() if scores.cases},
            "term": _term_figures(np.array(self.terms)) if any(math.isfinite(row[0]) for row in self.terms) else None,
        }


def _term_figures(rows: np.ndarray) -> dict[str, float]:
    is_gravest, said_gravest = np.isinf(rows[:, 0]), rows[:, -1] >= 0.5
    true, said, low, high, _ = rows[~is_gravest].T
    return {
        "cases": len(true),
        "score": float(1 - np.abs(np.log1p(true) - np.log1p(said)).mean() / TERM_SCALE),
        "median_error_months": float(np.median(np.abs(true - said))),
        "claimed_coverage": COVERAGE,
        "coverage": float(((low <= true) & (true <= high)).mean()),
        "median_range_months": float(np.median(high - low)),
        "life_or_death_cases": int(is_gravest.sum()),
        "life_or_death_predicted": int(said_gravest.sum()),
        "life_or_death_right": int((is_gravest & said_gravest).sum()),
    }
