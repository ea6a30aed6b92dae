"""Find a scheme's elements in a case, minding negation and who asserts what."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from extractors.judgment.drawn_issues import ArticleIssues, keywords, stated_points
from extractors.judgment.phrase_index import PhraseIndex, Scan
from extractors.judgment.quantities import Measurer
from extractors.judgment.weighing import Weighing
from schemas.causes import CausePath
from schemas.elements import Evidence, Scheme, cause_issue, hand_coded, in_order
from schemas.records import Judgment, Sections

AT_A_TIME = 32  # cases


class Case(NamedTuple):
    """What coding reads of a judgment."""

    text: str
    """Folded."""
    sections: Sections
    causes: Sequence[CausePath]
    case_type: str
    articles: Sequence[str] = ()
    by_hand: Sequence[Evidence] = ()
    """Hand coding, which stands in place of what would be found."""

    @classmethod
    def of(cls, judgment: Judgment) -> "Case":
        by_hand = hand_coded(judgment.record.coding) if judgment.record.coding else ()
        return cls(
            judgment.folded, judgment.sections, judgment.cause_paths, judgment.case_type, judgment.articles, by_hand
        )


class Coder:
    def __init__(self, scheme: Scheme) -> None:
        self._scheme, self._measurer = scheme, Measurer(scheme)
        self._indexes: dict[tuple[str, bool], PhraseIndex] = {}

    @property
    def anchors(self) -> list[str]:
        """A case that has an element of the scheme by a phrase holds one of these."""
        return list(dict.fromkeys(word for _, own in self._scheme.definitions() for word in own.anchors()))

    @cached_property
    def _articles(self) -> ArticleIssues:
        return ArticleIssues(self._scheme)

    def _index(self, case_type: str, is_decided: bool) -> PhraseIndex:
        key = "criminal" if case_type == "criminal" else "civil", is_decided
        if key not in self._indexes:
            self._indexes[key] = PhraseIndex(self._scheme, *key)
        return self._indexes[key]

    def domains_of(self, text: str, causes: Sequence[CausePath], case_type: str) -> set[str]:
        return self._index(case_type, True).domains_of(text, causes) - {""}

    def evidence_in(self, judgment: Judgment) -> list[Evidence]:
        return next(self.code_all([Case.of(judgment)]))

    def code(
        self, text: str, sections: Sections, causes: Sequence[CausePath], case_type: str, articles: Sequence[str] = ()
    ) -> list[Evidence]:
        return next(self.code_all([Case(text, sections, causes, case_type, articles)]))

    def code_all(self, cases: Iterable[Case]) -> Iterator[list[Evidence]]:
        """For each case, one piece of evidence an element: the court's word where there is one.

        A step takes several cases before the next begins, which keeps its tables in the processor's cache.
        """
        cases = iter(cases)
        while batch := list(islice(cases, AT_A_TIME)):
            uncoded = [case for case in batch if not case.by_hand]
            scans = list(map(self._scan, uncoded))
            weighings = [Weighing(self._scheme, case.text, case.sections, case.case_type) for case in uncoded]
            by_phrase = [weighing.evidence(scan.leads) for weighing, scan in zip(weighings, scans, strict=True)]
            by_quantity = list(map(self._measured, uncoded, scans))
            by_court = list(map(self._drawn, uncoded, weighings))
            found = map(_combined, uncoded, by_phrase, by_quantity, by_court)
            yield from [list(case.by_hand) or next(found) for case in batch]

    def _scan(self, case: Case) -> Scan:
        has_reasoning = "reasoning" in case.sections
        is_a_courts = has_reasoning or "verdict" in case.sections  # and so is not read for a client's words
        return self._index(case.case_type, is_a_courts).scan(case.text, case.causes, by_sentence=has_reasoning)

    def _measured(self, case: Case, scan: Scan) -> list[Evidence]:
        return list(self._measurer.evidence(case.text, case.sections, scan.domains))

    def _drawn(self, case: Case, weighing: Weighing) -> list[Evidence]:
        """The issues that the judgment names itself."""
        text, sections = case.text, case.sections
        if "reasoning" not in sections:
            return []
        found = list(self._articles.found(text, sections, case.articles, case.case_type))
        if self._scheme.draws_issues:
            found += stated_points(text, sections, weighing.sides, weighing.holdings)
            if "keywords" in sections:
                found += keywords(text, sections, case.causes)
        return found


def _combined(case: Case, *sources: list[Evidence]) -> list[Evidence]:
    """The causes as issues, the first evidence of each other element, and the parent of each sub-issue."""
    found = {element: Evidence(element) for path in case.causes for element in cause_issue(path).with_parent()}
    for evidence in chain(*sources):
        found.setdefault(evidence.element, evidence)
    for evidence in [own for own in found.values() if "/" in own.element.name]:
        if (parent := evidence.element.parent) and parent not in found:
            found[parent] = evidence._replace(element=parent)
    return in_order(found.values())
