"""Turn a text, a case of the base or a list of names into a query."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from extractors.judgment.coding import Coder
from extractors.judgment.facts import is_lay
from extractors.text.cleaning import fold
from extractors.text.spelling import normalise
from models.ipf import ranking
from models.ipf.store.casebase import CaseBase
from schemas.causes import CausePath, load_path
from schemas.elements import ISSUE, Element, Evidence, cause_issue
from schemas.errors import UserError
from schemas.records import Judgment, load_sections

if TYPE_CHECKING:
    from models.ipf.lexicon import Lexicon
    from models.predictor.prediction import Predictor

NEIGHBOURS = 20
MODEL_SHARE = 0.7
LEAST_LIKELY = 0.01
MOST_ELEMENTS = 500
FULLY_TOLD = 100  # words
QUESTION = 200  # characters. A text this short asks about a point, and a longer one more and more tells a whole case.
LEAST_POINTED = 0.08
CHARACTER_BOOST = 1.7  # a client and a court share characters far oftener than pairs


@dataclass
class Query:
    evidence: list[Evidence] = field(default_factory=list)
    causes: dict[Element, float] = field(default_factory=dict)
    """The issues that are its causes, each with its probability."""
    words: list[str] = field(default_factory=list)
    similarity: np.ndarray | None = None
    """BM25 for every case, as a share of the highest."""
    own_number: int | None = None
    fullness: float = 0
    """From 0 to 1, how fully it tells its case, and so how far what it leaves out did not happen."""
    text: str = ""
    in_reasoning: np.ndarray | None = None
    """The same for every case's reasoning, if any case has some."""
    pointedness: float = LEAST_POINTED
    """How far the reasoning decides the order, from 0 to 1."""
    likely_points: dict[Element, float] = field(default_factory=dict)
    """Points that its words resemble, each from 0 to 1. They steer the default ranking, and are not its elements."""
    added: list[Element] = field(default_factory=list)
    """What the user named, whether or not its words show that too."""
    struck: set[Element] = field(default_factory=set)

    @property
    def points(self) -> list[Element]:
        """The elements that its words show or the user named, which leaves out the cause."""
        return [evidence.element for evidence in self.evidence if evidence.end or evidence.by == "hand"]

    @property
    def elements(self) -> list[Element]:
        return [evidence.element for evidence in self.evidence]

    def add(self, element: Element) -> None:
        self.added += [own for own in element.with_parent() if own not in self.added]
        self.evidence += [Evidence(own, by="hand") for own in element.with_parent() if own not in self.elements]
        if element.kind == ISSUE:  # an issue that the user names is certain
            self.causes |= _shared_out(element, 1.0)
        if len(self.evidence) > MOST_ELEMENTS:
            raise UserError(f"A query may have {MOST_ELEMENTS} elements; give fewer.")

    def strike(self, element: Element) -> None:
        struck = {element, element.turned}
        self.struck |= struck
        self.evidence = [evidence for evidence in self.evidence if struck.isdisjoint(evidence.element.with_parent())]
        self.causes = {cause: chance for cause, chance in self.causes.items() if element not in cause.with_parent()}
        self.likely_points = {
            own: chance for own, chance in self.likely_points.items() if element not in own.with_parent()
        }


def _shared_out(issue: Element, probability: float) -> dict[Element, float]:
    """As in the paper, a shared issue without the sub-issue is worth half."""
    return dict.fromkeys(issue.with_parent(), probability / len(issue.with_parent()))


def in_keeping(likely: dict[Element, float], found: Sequence[Element]) -> dict[Element, float]:
    """Once a phrase confirms a likely point, one under another issue only shares its words, as 借车 does with 借款."""
    if likely.keys().isdisjoint(found):
        return likely
    return {point: chance for point, chance in likely.items() if (point.parent or point) in found}


def _pointedness(judgment: Judgment, case_type: str) -> float:
    """A decided case raises many points, and like cases of a crime are those with like facts."""
    if "reasoning" in judgment.sections or (case_type == "criminal" and not is_lay(judgment.folded)):
        return LEAST_POINTED
    return max(LEAST_POINTED, min(1, QUESTION / max(len(judgment.folded), 1)) ** 2)


class QueryMaker:
    def __init__(self, base: CaseBase) -> None:
        self._base = base

    @cached_property
    def predictor(self) -> "Predictor | None":
        if not self._base.model_folder:
            return None
        from models.predictor.model import Model
        from models.predictor.prediction import Predictor

        return Predictor(Model.load(self._base.model_folder))

    @cached_property
    def _coder(self) -> Coder:
        return Coder(self._base.scheme)

    @cached_property
    def _lexicon(self) -> "Lexicon":
        from models.ipf.lexicon import Lexicon

        return Lexicon(self._base.definitions)

    def compare_text(self, query: Query, text: str, floor: float = 0) -> None:
        """Give the query its text similarity, of which every case has at least `floor`."""
        from models.ipf.store.postings import bm25, count_terms

        words = self._base.preparer.segmenter.cut_array(pa.array([text]))
        scores = bm25([volume.postings for volume in self._base.volumes], count_terms(words)) + np.float32(floor)
        if query.own_number is not None:
            scores[query.own_number] = 0
        query.words, query.similarity = words[0].as_py(), scores / (scores.max() or 1)
        query.text = text
        if self._base.has_reasoning.any():
            self._compare_reasoning(query, query.similarity)

    def _compare_reasoning(self, query: Query, similarity: np.ndarray) -> None:
        from models.ipf.store.postings import Scoring, bm25
        from models.ipf.store.reasoning import Characters, is_pair

        base, terms = self._base, Characters.of([query.text]).counted()
        # Long reasoning is not wordy but decides more points, and the rarest terms are names and turns of speech.
        scoring = Scoring(k1=0.9, b=0.1, common=0.3, highest_rarity=6.0)
        boosts = np.where(is_pair(terms.terms), 1, CHARACTER_BOOST)
        scores = bm25([volume.reasoning_postings for volume in base.volumes], terms, scoring, boosts)
        if query.own_number is not None:
            scores[query.own_number] = 0
        # A case of bare facts has only those to go by.
        query.in_reasoning = np.where(base.has_reasoning, scores / (scores.max() or 1), similarity)

    def _neighbours(self, similarity: np.ndarray) -> tuple[dict[CausePath, float], dict[str, float]]:
        """How much of the nearest cases' weight has each cause, and each type of case."""
        numbers = ranking.closest(self._base, similarity, NEIGHBOURS)
        weights = similarity[numbers].astype(float) ** 2
        causes, types = defaultdict[CausePath, float](float), defaultdict[str, float](float)
        columns = (self._base.values(name, numbers) for name in ("cause_paths", "case_type"))
        for weight, paths, case_type in zip(weights / weights.sum(), *columns, strict=True):
            types[case_type] += weight
            for path in paths:
                causes[load_path(path)] += weight
        return causes, types

    def from_judgment(self, judgment: Judgment) -> Query:
        """A decided case states its cause. For any other, the model and the nearest cases each have a say."""
        query, prepared = Query(), self._base.preparer.prepare(judgment)
        self.compare_text(query, f"{prepared.claim}\n{prepared.fact}")
        assert query.similarity is not None
        query.fullness = 0 if is_lay(judgment.folded) else min(len(query.words) / FULLY_TOLD, 1)
        chances, types = self._neighbours(query.similarity)
        case_type = (
            judgment.case_type if "reasoning" in judgment.sections or not types else max(types, key=types.__getitem__)
        )
        query.pointedness = _pointedness(judgment, case_type)
        if query.in_reasoning is not None and query.pointedness > LEAST_POINTED:
            query.likely_points = self._lexicon.likely_points(self._base, judgment.folded, query.in_reasoning)
        if judgment.cause_paths:
            chances = dict.fromkeys(judgment.cause_paths, 1.0)
        elif self.predictor and case_type in (self.predictor.model.case_type, "other"):
            predicted = self.predictor.chances(judgment)
            share = MODEL_SHARE if chances and predicted else float(bool(predicted))
            chances = {
                path: share * predicted.get(path, 0) + (1 - share) * chances.get(path, 0)
                for path in (*predicted, *chances)
            }
        likely = sorted(
            (path for path in chances if chances[path] >= LEAST_LIKELY), key=lambda path: (-chances[path], path)
        )
        for path in likely:
            for element, chance in _shared_out(cause_issue(path), float(chances[path])).items():
                query.causes[element] = query.causes.get(element, 0) + chance
        held = likely[:1] + [path for path in likely[1:] if chances[path] >= 0.5]
        query.evidence = self._coder.code(judgment.folded, judgment.sections, held, case_type, judgment.articles)
        query.likely_points = in_keeping(query.likely_points, query.points)
        return self._scoring(query)

    def from_case(self, identifier: str) -> Query:
        number = self._base.number_of(identifier)
        case, query = self._base.whole(number), Query(self._base.evidence(number), own_number=number, fullness=1)
        is_cause = (
            evidence.element for evidence in query.evidence if evidence.element.kind == ISSUE and not evidence.end
        )
        for element in is_cause:
            query.causes |= _shared_out(element, 1.0)
        if told := told_in(case):
            self.compare_text(query, normalise(fold("\n".join(case["text"][start:end] for start, end in told))))
        return query

    def _scoring(self, query: Query) -> Query:
        query.evidence = [evidence for evidence in query.evidence if self._base.scores(evidence.element)]
        query.causes = {element: chance for element, chance in query.causes.items() if self._base.scores(element)}
        return query


def told_in(case: dict[str, Any], sections: Sequence[str] = ("claim", "account", "findings")) -> list[tuple[int, int]]:
    """Where a stored case tells what happened."""
    spans = load_sections(case["sections"])
    return sorted((span.start, span.end) for name in sections for span in spans.get(name, ()))
