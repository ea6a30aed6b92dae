"""Find, in one pass over a text, the domains that it is in and the phrases that are worth trying."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from operator import itemgetter

from extractors.text.characters import Literals
from schemas.causes import CausePath
from schemas.elements import FEATURE, ISSUE, Definition, Element, Scheme
from schemas.phrases import Part, Phrase, parse_phrase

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
    needs: list[frozenset[int]]
    """For each further part of the phrase, the words of which the text must have one."""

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


Lead = tuple[int, int, list[Rule]]
"""The start and end of some words, and the rules that they may belong to."""


class PhraseIndex:
    """For one type of case, decided or not."""

    def __init__(self, scheme: Scheme, case_type: str, is_decided: bool) -> None:
        self._words: dict[str, int] = {}
        self._rules: dict[str, dict[int, list[Rule]]] = defaultdict(lambda: defaultdict(list))
        self._by_cue: dict[int, list[str]] = defaultdict(list)
        self._by_cause: dict[str, list[str]] = defaultdict(list)
        self._always = {""}
        self._least_cues = {name: own.least_cues for name, own in scheme.domain.items() if is_decided}
        domains = {name: own for name, own in scheme.domain.items() if own.case_type in ("", case_type)}
        for name, domain in domains.items():
            for cue in self._numbered(domain.cues):
                self._by_cue[cue].append(name)
            for cause in domain.causes:
                self._by_cause[cause].append(name)
            if not domain.cues and not domain.causes:
                self._always.add(name)
        for element, definition in scheme.definitions():
            if not definition.domain or definition.domain in domains:
                self._add(element, definition, definition.match, definition.domain)
                if not is_decided:  # its cause is only a guess
                    self._add(element, definition, definition.lay, "")
        self._literals = Literals(self._words)

    def _numbered(self, words: Sequence[str]) -> list[int]:
        return [self._words.setdefault(word, len(self._words)) for word in words]

    def _add(self, element: Element, definition: Definition, phrases: Sequence[str], domain: str) -> None:
        for phrase in map(parse_phrase, phrases):
            needs = [frozenset(self._numbered(part.anchors)) for part in phrase.others]
            rule = Rule(element, definition, phrase, needs)
            for anchor in self._numbered(phrase.lead.anchors):
                self._rules[domain][anchor].append(rule)

    def scan(self, text: str, causes: Sequence[CausePath]) -> tuple[set[str], list[Lead]]:
        """The text's domains, and its leads in the order in which they end."""
        hits = self._literals.find(text)
        present = set(map(itemgetter(0), hits))
        cued = Counter(name for word, _, _ in hits if word in self._by_cue for name in self._by_cue[word])
        domains = self._always.union(
            [name for name, count in cued.items() if not causes or count >= self._least_cues.get(name, 1)],
            *[self._by_cause.get(name, ()) for path in causes for name in path],
        )
        live: dict[int, list[Rule]] = defaultdict(list)
        for domain in sorted(domains):
            rules = self._rules[domain]
            for word in rules.keys() & present:
                for rule in rules[word]:
                    if not rule.needs or not any(map(present.isdisjoint, rule.needs)):
                        live[word].append(rule)
        return domains, [(start, end, live[word]) for word, start, end in hits if word in live]
