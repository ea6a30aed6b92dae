"""The likeliest causes of new cases."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from extractors.preparation import preparer
from models.predictor.model import Model
from models.predictor.questions import CHINESE, Question, Questions
from models.predictor.reasons import reasons_for
from schemas.causes import CausePath
from schemas.records import Judgment

ALTERNATIVES = 4
CONFIDENT = 0.9
ATTENDED_WORDS = 8


class Predictor:
    def __init__(self, model: Model) -> None:
        self.model, self.preparer = model, preparer(model.text_settings)
        self._last: tuple[pa.Table, np.ndarray] | None = None

    def _probabilities(self, cases: pa.Table) -> np.ndarray:
        """A search asks about a text, and then the page does, so the answer for one case is remembered."""
        if len(cases) > 1:
            return self.model.probabilities(cases)
        last = self._last
        if last is None or not last[0].equals(cases):
            last = self._last = cases, self.model.probabilities(cases)
        return last[1]

    def predict(
        self, judgments: Sequence[Judgment], attention: bool = False, reasons: bool = False
    ) -> list[dict[str, Any]]:
        return self.answer(Questions.of(judgments, self.preparer), attention, reasons)

    def answer(self, questions: Questions, attention: bool = False, reasons: bool = False) -> list[dict[str, Any]]:
        """One answer a question. One that cannot be answered has a `message` and no cause."""
        blank: dict[str, Any] = {"cause": None, "cause_path": [], "probability": None, "alternatives": []}
        blank |= {"causes": [], "articles": []}
        answers: list[dict[str, Any]] = [
            {"id": question.id, **blank, "message": self._message(question)} for question in questions.each
        ]
        asked = [i for i, answer in enumerate(answers) if not answer["message"]]
        if not asked:
            return answers
        cases = questions.inputs if len(asked) == len(answers) else questions.inputs.take(asked)
        probabilities = self._probabilities(cases)
        ranked = np.argsort(-probabilities, kind="stable")[:, : ALTERNATIVES + 1]
        reach = probabilities @ self.model.labels.under.T.astype(np.float64)
        for i, own, classes, nodes in zip(asked, probabilities, ranked, reach, strict=True):
            best, *others = (_choice(self.model.labels.classes[c], own[c]) for c in classes)
            answers[i] |= {**best, "alternatives": others, "confident": self._confident(nodes)}
        for i, further in zip(asked, self.model.further(cases, probabilities), strict=True):
            answers[i] |= further | {"causes": [path[-1] for path in further["causes"]]}
        for i, (words, weights) in zip(
            asked, self.model.attention(cases, ranked[:, 0]) if attention else (), strict=False
        ):
            levels = zip(answers[i]["cause_path"], weights, strict=False)
            answers[i]["attention"] = [{"cause": name, "words": _attended(words, weight)} for name, weight in levels]
        if reasons:
            for row, i in enumerate(asked):
                written = questions.each[i].written
                answers[i]["reasons"] = reasons_for(self.model, cases.slice(row, 1), written, ranked[row, 0])
        return answers

    def chances(self, judgment: Judgment) -> dict[CausePath, float]:
        """Every class's probability, or nothing for a judgment that cannot be answered."""
        if self._message(Question.of(judgment)):
            return {}
        (probabilities,) = self._probabilities(self.preparer.model_inputs([judgment]))
        return dict(zip(self.model.labels.classes, probabilities, strict=True))

    def _message(self, question: Question) -> str | None:
        if question.refusal or not self.model.lay:
            return question.refusal
        return self.model.lay.why_outside(question.written)

    def _confident(self, reach: np.ndarray) -> dict[str, Any] | None:
        """The deepest node with nine tenths of the probability at or under it. Those nodes lie on one line."""
        node = np.flatnonzero(reach >= CONFIDENT)[-1]
        return _choice(self.model.labels.nodes[node], reach[node]) if node else None


def _choice(path: Sequence[str], probability: float) -> dict[str, Any]:
    return {"cause": path[-1], "cause_path": list(path), "probability": round(float(probability), 4)}


def _attended(words: list[str], weights: np.ndarray) -> list[dict[str, Any]]:
    totals: dict[str, float] = {}
    for word, weight in zip(words, weights.tolist(), strict=True):
        if len(word) > 1 and CHINESE.search(word):  # a single character is mostly grammar
            totals[word] = totals.get(word, 0) + weight
    return [
        {"word": word, "weight": round(totals[word], 4)}
        for word in sorted(totals, key=lambda w: -totals[w])[:ATTENDED_WORDS]
    ]
