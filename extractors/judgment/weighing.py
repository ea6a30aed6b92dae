"""Weigh each match of a phrase in one case: who says it, of whom, and what the court made of it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from extractors.judgment import assertions
from extractors.judgment.holdings import PLEA, Holdings
from extractors.judgment.phrase_index import NEGATIVE_REACH, REACH, Leads, Rule, searcher
from extractors.judgment.sides import Sides, opponent
from schemas.elements import CLAIMANT, FEATURE, ISSUE, RESPONDENT, Element, Evidence, Scheme
from schemas.phrases import parse_phrase
from schemas.records import Sections

SHORT_FINDINGS = 150  # characters; a court that finds less has adopted the claimant's account
# In the order in which they are trusted.
_SPEAKERS = {
    "reasoning": "court", "headnote": "court", "keywords": "court", "remark": "court", "findings": "court",
    "verdict": "court", "procedure": "court", "lower-opinion": "lower court", "claim": CLAIMANT,
    "account": CLAIMANT, "defence": RESPONDENT, "aside": "party", "evidence": "party",
}  # fmt: skip
_OPINION = ("reasoning", "headnote", "keywords", "remark")
_ARGUMENT = (*_OPINION, "lower-opinion", "account", "defence")  # where statutes are quoted
# A verdict ends with notices of costs, late payment and appeal.
_NOTICES = re.compile("如果?(?:被告)?未按本?判决|案件受理费|如不服")
# Criminal findings go on to retell each witness, and what a witness says is not thereby found.
_PROOF = re.compile("(?:上述|以上)(?:犯罪)?事实[，的有]")

# Words by which the court is speaking again after it has retold a plea.
_RESUMES = re.compile(
    "本院|经审?[查理]|[，；](?:故|但|因|而|且|据此|根据|鉴于|由于|并?提[供交]了?|有)|(?:意见|理由|主张|请求|问题|辩解|抗辩)[，；]"
)
_CALLED_A_PLEA = re.compile("[^。；]{0,40}?[的之等](?:辩护|辩解|抗辩|答辩|上诉|辩称|主张|意见|理由)")
_RETOLD = re.compile("(?:告人?|委员会|仲裁委)[^，。]{0,6}(?:认为|辩称|声称)[^，。；]*$")  # within findings
_NAMES_A_CAUSE = re.compile("(?:合同)?纠纷")


class Weighing:
    def __init__(self, scheme: Scheme, text: str, sections: Sections, case_type: str) -> None:
        self._domains, self._text, self._sections = scheme.domain, text, sections
        self._is_decided, self._is_criminal = "reasoning" in sections, case_type == "criminal"
        self.sides = Sides(text, sections)
        self.holdings = Holdings(text, sections, self.sides)
        self._found: dict[str, Evidence] = {}
        self._settled: set[str] = set()
        self._denied: set[str] = set()
        """Those that the court says are not so, whatever was said elsewhere."""
        self._refused: dict[str, int] = {}
        """Those that were pleaded in vain, each with the end of the court's answer."""

    def _account_stands(self) -> bool:
        if not self._is_decided:
            return True
        findings = sum(span.end - span.start for span in self._sections.get("findings", ()))
        verdict = self._sections.get("verdict")
        is_dismissed = verdict and "驳回" in self._text[verdict[0].start : verdict[0].start + 8]
        return findings < SHORT_FINDINGS and not is_dismissed

    def _bases(self, section: str) -> tuple[str, ...]:
        """What a section can show. A contract's terms, which findings recite, put nothing in dispute."""
        if not self._is_decided and section != "procedure":
            is_told = _SPEAKERS[section] in ("court", "lower court", CLAIMANT)
            return ("raised", "disputed", "decided", "found" if is_told else "admitted")
        if section in _OPINION:
            return ("raised", "disputed", "decided", "found")
        if section in ("findings", "verdict"):
            return ("raised", "found")
        if self._is_criminal and section in ("defence", "aside", "evidence"):  # what the accused or a witness says
            return () if section == "evidence" else ("disputed",)
        if section == "lower-opinion":
            return ("raised", "disputed", "found")
        if section in ("claim", "account"):
            return ("raised", "found" if self._account_stands() else "admitted")
        if section == "defence":
            return ("raised", "disputed", "admitted")
        return ("raised", "disputed") if section == "aside" else ("raised",)

    def _spans(self) -> Iterator[tuple[str, int, int]]:
        for section in _SPEAKERS:
            for start, end, _ in self._sections.get(section, ()):
                ending = None
                if section == "verdict":
                    ending = _NOTICES.search(self._text, start, end)
                elif section == "findings" and self._is_criminal:
                    ending = _PROOF.search(self._text, start, end)
                yield section, start, ending.start() if ending else end

    def evidence(self, leads: Leads) -> list[Evidence]:
        for section, first, last in self._spans():
            own = slice(bisect_right(leads.ends, first), bisect_right(leads.ends, last))
            if rules := leads.rules[own]:
                self._read(section, first, last, zip(leads.starts[own], leads.ends[own], rules, strict=True))
                self._settled.update(self._found)
        return [evidence for key, evidence in self._found.items() if key not in self._denied]

    def _read(self, section: str, first: int, last: int, leads: Iterable[tuple[int, int, Rule]]) -> None:
        text, settled, bases = self._text, self._settled, self._bases(section)
        tried_to: dict[Rule, int] = {}
        start = end = 0
        for left, right, rule in leads:
            if rule.key in settled:
                if section == "reasoning" and rule.basis == "found" and "不" in text[left - NEGATIVE_REACH : left]:
                    self._reconsider(rule, max(left - 12, first), min(right + 12, last))
                continue
            position = tried_to.get(rule, 0)
            if position >= right:
                continue
            if (rule.basis not in bases or section == "procedure") and not _is_exception(rule, section, bases):
                tried_to[rule] = last
                continue
            if left >= end:
                start, end = _sentence(text, max(left - REACH, first), left, min(right + REACH, last))
            tried_to[rule] = end
            match = rule.search(text, position if position > start else start, end)
            if match and self._has_its_other_parts(rule, start, end):
                tried_to[rule] = match.end()
                self._weigh(rule, match, start, end, section)

    def _reconsider(self, rule: Rule, start: int, end: int) -> None:
        """主动投案，但不构成自首: the court can take back what it seemed to find."""
        if match := rule.search(self._text, start, end):
            self._is_denied(rule, match, self.holdings.statement_start(match.start()), "reasoning")

    def _weigh(self, rule: Rule, match: re.Match[str], start: int, end: int, section: str) -> None:
        if rule.exceptions and self._is_cancelled(rule, match, start, end):
            return
        may_quote = section in _ARGUMENT or not self._is_decided
        if may_quote and assertions.quotes_law(self._text, match, start):
            return
        if rule.basis in ("disputed", "decided"):  # a question is in dispute whichever way it is answered
            if section in _OPINION or not self._is_decided or not assertions.is_a_term(self._text, match, start):
                self._take_up(rule, match, section)
        elif self._is_asserted(rule, match, start, section) and self._is_of_its_subject(rule, match):
            element = self._helping(rule)
            self._found[rule.key] = Evidence(element, match.start(), match.end(), _SPEAKERS[section])
            self._settled.add(rule.key)

    def _has_its_other_parts(self, rule: Rule, start: int, end: int) -> bool:
        if not self._is_decided:  # a client spreads one point over sentences, but any long text has all the words
            start, end = max(start - REACH, 0), min(end + REACH, len(self._text))
        return not rule.others or all(search(self._text, start, end) for search in rule.others)

    def _is_cancelled(self, rule: Rule, match: re.Match[str], start: int, end: int) -> bool:
        text = self._text
        semicolon = text.find("；", match.end(), end)
        clause = max(text.rfind("；", start, match.start()), start), end if semicolon < 0 else semicolon
        for lead, others in rule.exceptions:
            if lead(text, *clause) and all(search(text, *clause) for search in others):
                return True
        return False

    def _take_up(self, rule: Rule, match: re.Match[str], section: str) -> None:
        """The first mention stands until one is found that the court decides."""
        holding = self.holdings.of(*match.span()) if section in ("reasoning", "remark") else None
        if holding:
            self._found[rule.key] = Evidence(rule.element, holding.start, holding.end, "court", holding.favours)
            self._settled.add(rule.key)
        else:
            self._found.setdefault(rule.key, Evidence(rule.element, *match.span(), _SPEAKERS[section]))

    def _is_denied(self, rule: Rule, match: re.Match[str], start: int, section: str) -> bool:
        denying = assertions.denial(self._text, match, start, rule.has_own_negative)
        is_final = denying and section == "reasoning" and rule.basis == "found" and assertions.is_a_finding(denying)
        if is_final and not PLEA.search(self._text, start, match.start()):
            self._denied.add(rule.key)
        return bool(denying)

    def _is_asserted(self, rule: Rule, match: re.Match[str], start: int, section: str) -> bool:
        text = self._text
        if self._is_denied(rule, match, start, section):
            return False
        if rule.element.kind in (FEATURE, ISSUE) and rule.basis == "raised":  # a claim for interest, though refused
            return True
        if _NAMES_A_CAUSE.match(text, match.end()) or assertions.is_supposed(text, match, start):
            return False
        if rule.basis == "found" and assertions.is_a_ground(text, match):
            return False
        if section == "findings" and _RETOLD.search(text, max(match.start() - 30, start), match.start()):
            return False
        if rule.key in self._refused and (section != "reasoning" or match.start() < self._refused[rule.key]):
            return False
        if rule.definition.subject and assertions.is_a_term(text, match, start):
            return False
        if section in (*_OPINION, "lower-opinion") and (plea := self._plea_around(match, start)):
            return self._is_accepted(rule, match, plea)
        return rule.basis == "raised" or section == "verdict" or not assertions.is_only_owed(text, match, start)

    def _plea_around(self, match: re.Match[str], start: int) -> re.Match[str] | None:
        """The plea that the court is retelling here, if it is."""
        text, last = self._text, None
        for plea in PLEA.finditer(text, start, match.end()):
            last = plea
        if last and not _RESUMES.search(text, last.start(), match.start()):
            return last
        called = _CALLED_A_PLEA.match(text, match.end())
        if called and "，" not in called[0]:
            return PLEA.search(text, start, called.end())
        return None

    def _is_accepted(self, rule: Rule, match: re.Match[str], plea: re.Match[str]) -> bool:
        pleader = self.holdings.pleader(plea)
        answer = self.holdings.answer(match.end(), pleader)
        if answer and answer.kind == "refuses":
            if pleader != opponent(rule.definition.side):
                self._refused[rule.key] = answer.end
            return False
        return answer is not None

    def _is_of_its_subject(self, rule: Rule, match: re.Match[str]) -> bool:
        """In a client's story, a conduct that the sentence gives to no one is the other side's."""
        wanted = rule.definition.subject
        if not wanted:
            return True
        subject = self.sides.subject(match.start())
        return subject == wanted or (not subject and not self._is_decided and wanted == RESPONDENT)

    def _helping(self, rule: Rule) -> Element:
        """A factor goes to the other side where that is the one that it helps in this case."""
        element, definition = rule.element, rule.definition
        if definition.helps == "pleader":
            pleader = self._first_to_plead(rule)
            return element.turned if pleader and pleader != definition.side else element
        domain = self._domains.get(definition.domain)
        if definition.side and domain and domain.claimant == "person":
            is_reversed = self.sides.is_organisation(CLAIMANT) and self.sides.is_organisation(RESPONDENT) is False
            return element.turned if is_reversed else element
        return element

    def _first_to_plead(self, rule: Rule) -> str:
        parts = [parse_phrase(written).lead for written in rule.definition.match]
        for section in ("claim", "account", "defence"):
            for start, end, _ in self._sections.get(section, ()):
                for part in parts:
                    match = searcher(part)(self._text, start, end)
                    if match and not assertions.denial(self._text, match, start, rule.has_own_negative):
                        return _SPEAKERS[section]
        return ""


def _is_exception(rule: Rule, section: str, bases: Sequence[str]) -> bool:
    """Whether a section can show an element after all: a step of procedure, or a party's admission against itself."""
    if section == "procedure":
        return rule.definition.category == "procedure"
    return "admitted" in bases and rule.basis == "found" and rule.definition.side == opponent(_SPEAKERS[section])


def _sentence(text: str, first: int, position: int, last: int) -> tuple[int, int]:
    end = text.find("。", position, last)
    return max(text.rfind("。", first, position) + 1, first), last if end < 0 else end
