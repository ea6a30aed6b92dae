"""A model's targets together."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from models.predictor.ragged import Ragged
from models.predictor.targets.articles import Articles
from models.predictor.targets.causes import CauseSets
from models.predictor.targets.evidence import Evidence
from models.predictor.targets.term import Term

_PARTS: dict[str, Any] = {"causes": CauseSets, "articles": Articles, "term": Term}


@dataclass
class Targets:
    """Each is None where the dataset did not have it."""

    causes: CauseSets | None = None
    articles: Articles | None = None
    term: Term | None = None
    article_names: list[str] = field(default_factory=list)

    def chosen_causes(self, evidence: Evidence) -> tuple[list[list[int]], np.ndarray]:
        """Each case's classes, and the weight of every class in what follows from them."""
        if self.causes:
            chosen, chances = self.causes.predict(evidence)
        else:
            chosen, chances = evidence.probabilities.argmax(1)[:, None].tolist(), evidence.probabilities
        # Half goes to the causes that are named, so that articles and term agree with them.
        return chosen, (chances + Ragged.of(chosen).marks(len(evidence.labels.classes))) / 2

    def predict(self, evidence: Evidence) -> list[dict[str, Any]]:
        chosen, causes = self.chosen_causes(evidence)
        answers: list[dict[str, Any]] = [
            {"causes": [evidence.labels.classes[c] for c in classes]} for classes in chosen
        ]
        if self.articles:
            for answer, articles in zip(answers, self.articles.predict(evidence, causes), strict=True):
                answer["articles"] = [self.article_names[article] for article in articles]
        if self.term:
            for answer, months, low, high, gravest in zip(answers, *self.term.predict(evidence, causes), strict=True):
                answer |= {"months": int(months), "months_range": [int(low), int(high)]}
                answer["life_or_death"] = round(float(gravest), 4)
        return answers

    def arrays(self) -> dict[str, np.ndarray]:
        parts = {name: part._asdict() for name in _PARTS if (part := getattr(self, name))}
        return {
            f"{name}.{key}": np.ascontiguousarray(array) for name, part in parts.items() for key, array in part.items()
        }

    @classmethod
    def restored(cls, arrays: dict[str, np.ndarray], article_names: list[str]) -> Self:
        parts = {
            name: kind(*(arrays[f"{name}.{key}"] for key in kind._fields))
            for name, kind in _PARTS.items()
            if f"{name}.calibration" in arrays
        }
        return cls(**parts, article_names=article_names)
