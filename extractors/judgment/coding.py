"""Find a scheme's elements in a case, minding negation and who asserts what."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from extractors.judgment.quantities import Measurer
from extractors.text.characters import Literals
from schemas.causes import CausePath
from schemas.elements import (
    FEATURE,
    ISSUE,
    Definition,
    Domain,
    Element,
    Evidence,
    Scheme,
    cause_issue,
    hand_coded,
    in_order,
)
from schemas.phrases import Part, Phrase, parse_phrase
from schemas.records import Judgment, Span

REACH = 200  # characters of a sentence on each side of an anchor
_SPEAKERS = {
    "claim": "claimant", "account": "claimant", "defence": "respondent", "aside": "party", "evidence": "party",
    "findings": "court", "remark": "court", "lower-opinion": "lower court", "reasoning": "court", "verdict": "court",
}  # fmt: skip
# 不, 未, 无 and the like, when they deny what follows. 不得不, 未成年 and 无故 deny nothing.
_DENIED = re.compile(
    r"(?:不(?!得不|仅|但|久|慎|顾|同|法|明|服|足|满|当|动产)|未(?!成年|遂|果|经)|没有|并非|无(?!故|证|业|法|奈|力|视|效|异议|误|理|正当)|非(?=系|属|为)|否认|难以|是否)"
    r"(?:[与和向][^，。；]{0,12}?)?(?:构成|属于?|具有|具备|存在|符合|认定|成立|视为|予以?|应当?|能够?|宜|是|系|有|以|为|其|被告人?|任何|再|曾|依法|按|算|取得|得到|获得|达成|进行){0,4}$"
)
_DENIAL_WITHIN = re.compile(r"(?:不(?!动产|同意)|未(?!成年|付|还|休)|没有|并非)[^，；]{0,10}$")
_QUOTES_LAW = re.compile(r"[》条款][^。，]{0,12}规定[：，]?“[^”]*$|条[^。，]{0,4}规定[：，][^本原被]*$")
_PLEA = re.compile(r"提出|辩称|辩解|辩护|主张|所提|抗辩|诉称|上诉|(?<!本院)认为|关于")
_REFUSED = re.compile(r"不予[采支认]|不能成立|不成立|不[采支][纳信持]|不符|无.{0,6}依据|于法无据|[依证]据不足|不能认定")


class _Rule(NamedTuple):
    element: Element
    definition: Definition
    basis: str
    phrase: Phrase
    is_lay: bool
    may_deny: bool
    """The phrase has its own negative word, as 未…签订 has."""


@cache
def _searcher(part: Part) -> Callable[[str, int, int], re.Match[str] | None]:
    return re.compile(part.pattern).search


def _has_all(parts: Sequence[Part], text: str, start: int, end: int) -> bool:
    return all(_searcher(part)(text, start, end) for part in parts)


class Coder:
    def __init__(self, scheme: Scheme) -> None:
        self._domains = scheme.domain
        self._rules: dict[str, list[_Rule]] = {}
        for element, definition in scheme.definitions():
            basis = definition.basis or {ISSUE: "disputed", FEATURE: "raised"}.get(element.kind, "found")
            for is_lay, phrases in ((False, definition.match), (True, definition.lay)):
                for phrase in map(parse_phrase, phrases):
                    may_deny = bool(re.search("[不未没无非拒]", phrase.lead.written))
                    rule = _Rule(element, definition, basis, phrase, is_lay, may_deny)
                    for anchor in phrase.lead.anchors:
                        self._rules.setdefault(anchor, []).append(rule)
        self._measurer = Measurer(scheme)
        self.anchors = list(self._rules)
        self._finders: dict[tuple[tuple[str, ...], tuple[str, ...]], tuple[Literals, list[list[_Rule]]]] = {}

    def _domains_for(self, case_type: str) -> tuple[str, ...]:
        wanted = ("", "criminal" if case_type == "criminal" else "civil")
        return tuple(name for name, domain in self._domains.items() if domain.case_type in wanted)

    def domains_of(self, text: str, causes: Sequence[CausePath], case_type: str) -> tuple[str, ...]:
        names = {name for path in causes for name in path}

        def is_entered(domain: Domain) -> bool:
            if not domain.cues and not domain.causes:
                return True
            return not names.isdisjoint(domain.causes) or any(cue in text for cue in domain.cues)

        return tuple(name for name in self._domains_for(case_type) if is_entered(self._domains[name]))

    def evidence_in(self, judgment: Judgment) -> list[Evidence]:
        """Hand coding stands in place of what would be found."""
        by_hand = hand_coded(judgment.record.coding)
        return by_hand or self.code(judgment.folded, judgment.sections, judgment.cause_paths, judgment.case_type)

    def _finder(self, domains: tuple[str, ...], lay_domains: tuple[str, ...]) -> tuple[Literals, list[list[_Rule]]]:
        """Over the anchors of just the domains that the case is in."""
        key = domains, lay_domains
        if key not in self._finders:
            wanted = {
                anchor: [rule for rule in rules if rule.definition.domain in (lay_domains if rule.is_lay else domains)]
                for anchor, rules in self._rules.items()
            }
            anchors = [anchor for anchor, rules in wanted.items() if rules]
            self._finders[key] = Literals(anchors), [wanted[anchor] for anchor in anchors]
        return self._finders[key]

    def code(
        self, text: str, sections: Mapping[str, Sequence[Span]], causes: Sequence[CausePath], case_type: str
    ) -> list[Evidence]:
        """One piece of evidence an element: the court's word where there is one. `text` is folded."""
        found = {element: Evidence(element) for path in causes for element in cause_issue(path).with_parent()}
        lay_domains = () if "reasoning" in sections else ("", *self._domains_for(case_type))
        domains = ("", *self.domains_of(text, causes, case_type))
        finder, rules = self._finder(domains, lay_domains)
        spans = [(span, by) for name, by in _SPEAKERS.items() for span in sections.get(name, ())]
        findings = sum(span.end - span.start for span in sections.get("findings", ()))
        reading = _Reading(text, is_decided="reasoning" in sections, rests_on_account=findings < 150)
        refused: set[Element] = set()
        for span, by in sorted(spans, key=lambda pair: pair[1] != "court"):
            tried = set()
            for index, left, right in finder.find(text[span.start : span.end]):
                sentence, at = None, span.start + left
                may_be_denial = by == "court" and "不" in text[at - 6 : at]
                for rule in rules[index]:
                    if rule.element in found and not may_be_denial:
                        continue
                    sentence = sentence or _sentence(text, span, left, right)
                    if (rule.phrase, rule.element, sentence) not in tried:
                        tried.add((rule.phrase, rule.element, sentence))
                        match, is_refused = reading.judge(rule, *sentence, by)
                        if match:
                            found.setdefault(rule.element, Evidence(rule.element, *match.span(), by))
                        if is_refused:
                            refused.add(rule.element)
        standing = [evidence for evidence in found.values() if evidence.element not in refused]
        standing += self._measurer.evidence(text, sections, domains)
        parents = {
            e.element.parent: e._replace(element=e.element.parent) for e in reversed(standing) if e.element.parent
        }
        return in_order((parents | {evidence.element: evidence for evidence in standing}).values())


def _sentence(text: str, span: Span, left: int, right: int) -> tuple[int, int]:
    first, last = max(span.start + left - REACH, span.start), min(span.start + right + REACH, span.end)
    end = text.find("。", span.start + right, last)
    return max(text.rfind("。", first, span.start + left) + 1, first), last if end < 0 else end


def _clause(text: str, match: re.Match[str], start: int, end: int) -> tuple[int, int]:
    """The part of a sentence, between semicolons, that holds a match."""
    semicolon = text.find("；", match.end(), end)
    return max(text.rfind("；", start, match.start()), start), end if semicolon < 0 else semicolon


class _Finding(NamedTuple):
    match: re.Match[str] | None = None
    """Where the sentence shows the element, if it does."""
    is_refused: bool = False
    """The court itself denied the element, whatever was said elsewhere."""


_NOTHING = _Finding()


class _Reading:
    """Judges matches in one case."""

    def __init__(self, text: str, is_decided: bool, rests_on_account: bool) -> None:
        self._text, self._is_decided, self._rests_on_account = text, is_decided, rests_on_account

    def _counts(self, rule: _Rule, by: str) -> bool:
        if rule.basis == "decided":
            return by == "court" or not self._is_decided
        if rule.basis == "raised" or by == "court":
            return True
        if rule.basis == "disputed":
            return by != "claimant" or not self._is_decided
        is_admission = by in ("claimant", "respondent") and rule.definition.side not in ("", by)
        return (
            is_admission
            or by == "lower court"
            or (by == "claimant" and (self._rests_on_account or not self._is_decided))
        )

    def judge(self, rule: _Rule, start: int, end: int, by: str) -> _Finding:
        text = self._text
        match = _searcher(rule.phrase.lead)(text, start, end) if self._counts(rule, by) else None
        if not match or _QUOTES_LAW.search(text, start, match.start()):
            return _NOTHING
        near = (start, end) if self._is_decided else (0, len(text))
        if not _has_all(rule.phrase.others, text, *near):
            return _NOTHING
        for lead, others in map(parse_phrase, rule.definition.unless):
            if _has_all((lead, *others), text, *_clause(text, match, start, end)):
                return _NOTHING
        if rule.basis in ("disputed", "decided"):  # a question is in dispute whichever way it is answered
            return _Finding(match)
        denial = _DENIED.search(text, max(match.start() - 20, start), match.start())
        is_denied = denial or (not rule.may_deny and _DENIAL_WITHIN.search(match[0]))
        if rule.basis == "found" and by == "court":
            is_plea = _PLEA.search(text, start, match.start())
            # The answer to a plea often comes in the next sentence.
            answer = text.find("。", end + 1, end + REACH) if text.startswith(("。经查", "。本院"), end) else end
            if is_plea and _REFUSED.search(text, match.end(), max(answer, end)):
                return _NOTHING
            if denial and not is_plea and re.search("构成|认定|属|视为|具有", denial[0]) and "是否" not in denial[0]:
                return _Finding(is_refused=True)
        return _NOTHING if is_denied else _Finding(match)
