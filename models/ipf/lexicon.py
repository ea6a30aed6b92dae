"""The points that a question may raise though it has none of their phrases, judged by the characters it shares."""

from collections import defaultdict
from collections.abc import Mapping
from math import log

import numpy as np

from models.ipf.store.casebase import CaseBase
from models.ipf.store.reasoning import Characters
from schemas.elements import ISSUE, Definition, Element

CONSIDERED, KEPT = 12, 3
FEW_TERMS = 30  # added to a point's count of terms, so that one with hardly any is not favoured
FEW_CASES = 3  # as many average cases are added to a point's own, likewise
FIT_POWER = 0.6
SHARPNESS = 3  # a point that does half as well as the best is an eighth as likely
LEAST_LIKELY = 0.25  # for any but the best; the user is shown all that count
CLEAR_RESEMBLANCE = 14  # below this, the question's own point may well be missing from the scheme


class Lexicon:
    def __init__(self, definitions: Mapping[Element, Definition]) -> None:
        self._points = [element for element, own in definitions.items() if element.kind == ISSUE and own.lay]
        rows, terms, _ = Characters.of("|".join([own.name, *definitions[own].lay]) for own in self._points).counted()
        self._scales = (np.bincount(rows, minlength=len(self._points)) + FEW_TERMS) ** -0.25
        self._rows_with = defaultdict[int, list[int]](list)
        for row, term in zip(rows.tolist(), terms.tolist(), strict=True):
            self._rows_with[term].append(row)

    def resemblance(self, text: str) -> dict[Element, float]:
        """For the points whose name and lay phrases are most like the text. Terms that few points have count more."""
        scores = np.zeros(len(self._points))
        for term in Characters.of([text]).counted().terms.tolist():
            if rows := self._rows_with.get(term):
                scores[rows] += log((len(self._points) + 1) / len(rows))
        scores *= self._scales
        return {
            self._points[row]: scores[row] for row in np.argsort(-scores, kind="stable")[:CONSIDERED] if scores[row]
        }

    def likely_points(self, base: CaseBase, text: str, closeness: np.ndarray) -> dict[Element, float]:
        """Each from 0 to 1. A point is likelier if the cases that have it are close to the text."""
        usual, resemblances, merits = closeness.mean(dtype=float), self.resemblance(text), {}
        for point, resemblance in resemblances.items():
            if base.scores(point):
                cases = base.having(point)
                fit = (closeness[cases].sum(dtype=float) + FEW_CASES * usual) / (len(cases) + FEW_CASES)
                merits[point] = resemblance * fit**FIT_POWER
        kept = sorted(filter(merits.get, merits), key=merits.__getitem__, reverse=True)[:KEPT]
        clarity = min(1, max(resemblances.values(), default=0) / CLEAR_RESEMBLANCE) ** 2
        chances = {point: float(clarity * (merits[point] / merits[kept[0]]) ** SHARPNESS) for point in kept}
        return {point: chance for point, chance in chances.items() if point == kept[0] or chance >= LEAST_LIKELY}
