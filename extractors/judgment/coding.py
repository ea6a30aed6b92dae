"""Find a scheme's elements in a case, minding negation and who asserts what."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from extractors.judgment.drawn_issues import ArticleIssues, keywords, stated_points
from extractors.judgment.phrase_index import PhraseIndex
from extractors.judgment.quantities import Measurer
from extractors.judgment.weighing import Weighing
from schemas.causes import CausePath
from schemas.elements import Evidence, Scheme, cause_issue, hand_coded, in_order
from schemas.records import Judgment, Sections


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
        return self._index(case_type, True).scan(text, causes)[0] - {""}

    def evidence_in(self, judgment: Judgment) -> list[Evidence]:
        """Hand coding stands in place of what would be found."""
        return hand_coded(judgment.record.coding) or self.code(
            judgment.folded, judgment.sections, judgment.cause_paths, judgment.case_type, judgment.articles
        )

    def code(
        self, text: str, sections: Sections, causes: Sequence[CausePath], case_type: str, articles: Sequence[str] = ()
    ) -> list[Evidence]:
        """One piece of evidence an element: the court's word where there is one. `text` is folded."""
        is_a_courts = "reasoning" in sections or "verdict" in sections  # and so is not read for a client's words
        domains, leads = self._index(case_type, is_a_courts).scan(text, causes, by_sentence="reasoning" in sections)
        weighing = Weighing(self._scheme, text, sections, case_type)
        found = {element: Evidence(element) for path in causes for element in cause_issue(path).with_parent()}
        for evidence in (*weighing.evidence(leads), *self._measurer.evidence(text, sections, domains)):
            found.setdefault(evidence.element, evidence)
        if "reasoning" in sections:
            for evidence in self._articles.found(text, sections, articles, case_type):
                found.setdefault(evidence.element, evidence)
            for evidence in self._drawn(text, sections, causes, weighing):
                found.setdefault(evidence.element, evidence)
        for evidence in [own for own in found.values() if "/" in own.element.name]:
            if parent := evidence.element.parent:
                found.setdefault(parent, evidence._replace(element=parent))
        return in_order(found.values())

    def _drawn(
        self, text: str, sections: Sections, causes: Sequence[CausePath], weighing: Weighing
    ) -> Iterator[Evidence]:
        if self._scheme.draws_issues:
            yield from stated_points(text, sections, weighing.sides, weighing.holdings)
            if "keywords" in sections:
                yield from keywords(text, sections, causes)
