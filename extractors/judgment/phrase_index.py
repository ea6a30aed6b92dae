"""Find, in one pass over a text, the domains that it is in and the phrases that are worth trying."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from extractors.text.characters import Literals
from schemas.causes import CausePath
from schemas.elements import FEATURE, ISSUE, Definition, Element, Scheme
from schemas.phrases import Part, Phrase, parse_phrase

REACH = 200  # characters of a sentence on each side of an anchor
NEGATIVE_REACH = 6  # characters before an anchor in which a 不 may take back what was found

Search = Callable[[str, int, int], re.Match[str] | None]


@cache
def searcher(part: Part) -> Search:
    return re.compile(part.pattern).search


@dataclass(eq=False)
class Rule:
    """One phrase of one element."""

    element: Element
    definition: Definition
    phrase: Phrase
    domain: str

    @cached_property
    def search(self) -> Search:
        return searcher(self.phrase.lead)

    @cached_property
    def others(self) -> list[Search]:
        return list(map(searcher, self.phrase.others))

    @cached_property
    def exceptions(self) -> list[tuple[Search, list[Search]]]:
        phrases = map(parse_phrase, self.definition.unless)
        return [(searcher(lead), list(map(searcher, others))) for lead, others in phrases]

    @cached_property
    def key(self) -> str:
        """Quicker to hash than the element."""
        return self.element.key

    @cached_property
    def basis(self) -> str:
        return self.definition.basis or {ISSUE: "disputed", FEATURE: "raised"}.get(self.element.kind, "found")

    @cached_property
    def has_own_negative(self) -> bool:
        """As 未…签订 has."""
        return bool(re.search("[不未没无非拒否]", self.phrase.lead.written))


class Leads(NamedTuple):
    """Where words start and end, each with a rule that it may belong to, in the order in which they end."""

    starts: list[int]
    ends: list[int]
    rules: list[Rule]


class Scan(NamedTuple):
    domains: set[str]
    leads: Leads


def _rules_in(scheme: Scheme, domains: Collection[str], is_decided: bool) -> Iterator[Rule]:
    for element, definition in scheme.definitions():
        if not definition.domain or definition.domain in domains:
            for written in definition.match:
                yield Rule(element, definition, parse_phrase(written), definition.domain)
            if not is_decided:  # its cause is only a guess
                for written in definition.lay:
                    yield Rule(element, definition, parse_phrase(written), "")


class PhraseIndex:
    """For one type of case, decided or not."""

    def __init__(self, scheme: Scheme, case_type: str, is_decided: bool) -> None:
        # Here, so that a command that codes nothing does not wait for Numba.
        from extractors.judgment.leads import FULL_STOP, NEGATIVE, leads_in, packed

        domains = {name: own for name, own in scheme.domain.items() if own.case_type in ("", case_type)}
        self._domains = sorted({"", *domains})
        self._always = {""} | {name for name, own in domains.items() if not own.cues and not own.causes}
        self._least_cues = {name: own.least_cues for name, own in domains.items() if is_decided}
        self._by_cause: dict[str, list[str]] = defaultdict(list)
        for name, domain in domains.items():
            for cause in domain.causes:
                self._by_cause[cause].append(name)

        self._words = {"。": FULL_STOP, "不": NEGATIVE}
        self._groups: dict[tuple[str, ...], int] = {}
        numbers = {name: number for number, name in enumerate(self._domains)}
        cues = [(cue, numbers[name]) for name, own in domains.items() for cue in self._numbered(own.cues)]
        self._cues, self._cued = np.array(cues, np.int64).reshape(-1, 2).T
        self._rules = sorted(_rules_in(scheme, domains, is_decided), key=attrgetter("domain"))
        self._rule_domains = np.array([numbers[rule.domain] for rule in self._rules], np.int64)

        phrases = [rule.phrase for rule in self._rules]
        text_needs = packed([self._grouped(part.anchors for part in others) for _, others in phrases])
        sentence_needs = packed([self._grouped(phrase.required if is_decided else ()) for phrase in phrases])
        members = packed(list(map(self._numbered, self._groups)))
        self._sieve = partial(leads_in, packed(self._rules_by_word()), text_needs, sentence_needs, members)
        self._literals = Literals(self._words)

    def _numbered(self, words: Iterable[str]) -> list[int]:
        return [self._words.setdefault(word, len(self._words)) for word in words]

    def _grouped(self, groups: Iterable[tuple[str, ...]]) -> list[int]:
        return [self._groups.setdefault(group, len(self._groups)) for group in groups]

    def _rules_by_word(self) -> list[list[int]]:
        anchors = [self._numbered(rule.phrase.lead.anchors) for rule in self._rules]
        rules: list[list[int]] = [[] for _ in self._words]
        for rule, words in enumerate(anchors):
            for word in words:
                rules[word].append(rule)
        return rules

    def _cued_by(self, words: np.ndarray, causes: Sequence[CausePath]) -> set[str]:
        times = np.bincount(words, minlength=len(self._words))[self._cues]
        cued = zip(self._domains, np.bincount(self._cued, times).tolist(), strict=False)
        return self._always.union(
            [name for name, count in cued if count and (not causes or count >= self._least_cues.get(name, 1))],
            *[self._by_cause.get(name, ()) for path in causes for name in path],
        )

    def domains_of(self, text: str, causes: Sequence[CausePath]) -> set[str]:
        return self._cued_by(self._literals.find_as_rows(text)[0], causes)

    def scan(self, text: str, causes: Sequence[CausePath], by_sentence: bool = False) -> Scan:
        """`by_sentence` says that all parts of a phrase must stand in one sentence."""
        hits = self._literals.find_as_rows(text)
        domains = self._cued_by(hits[0], causes)
        is_live = np.array([name in domains for name in self._domains])[self._rule_domains]
        found = self._sieve(is_live, hits, len(text), REACH if by_sentence else 0, NEGATIVE_REACH)
        starts, ends, rules = found.tolist()
        return Scan(domains, Leads(starts, ends, [self._rules[rule] for rule in rules]))
