"""A record to a judgment: the one place where the extraction steps are put in order."""

import re

import orjson
import xxhash

from extractors import heading, sections
from extractors.articles import cited_articles, listed_articles
from extractors.causes import CauseReader
from extractors.cleaning import clean, compact, fold
from extractors.markers import MarkerFinder
from extractors.outcomes import read_outcome
from extractors.parties import read_defendants, read_parties
from extractors.redaction import redact
from extractors.rulebook import built_in
from schemas.causes import TREES, cause_tree
from schemas.records import Judgment, Record, Rejection, Span
from schemas.rules import Rules

_CLEARS = re.compile("无罪|不负刑事责任")
_TELLS = re.compile(r"(?:[^\u4e00-\u9fff]*+[\u4e00-\u9fff]){6}")  # fewer Chinese characters than this tell no facts


class Understander:
    def __init__(self, rules: Rules) -> None:
        self._markers = MarkerFinder((*rules.marker, *built_in("markers").marker))
        self.causes = {name: CauseReader(cause_tree(name, rules.cause)) for name in TREES}

    def understand(self, record: Record, is_bare: bool = False) -> Judgment:
        """`is_bare` says that the text is all narrative, as typed facts are, whatever lawsuits it tells of."""
        has_own_fact, (claim, text) = bool(record.fact) and not record.text, _claim_and_text(record)
        judgment = _identified(record, text)
        if record.rejected:
            heading.read_heading(judgment)
            judgment.case_type, judgment.text = judgment.case_type or "other", ""
            return judgment

        folded, anchors = judgment.folded, self._markers.scan(judgment.folded)
        outer = {"narrative": [Span(0, len(text), "bare")]} if is_bare else sections.outer_parts(folded, anchors)
        judgment.parts = _given_parts(outer, len(claim), len(text)) if has_own_fact else outer
        heading.read_heading(judgment)
        if "narrative" in judgment.parts and not has_own_fact:
            is_review = judgment.instance in ("appeal", "retrial")
            judgment.parts |= sections.inner_parts(folded, anchors, judgment.parts["narrative"][0], is_review)
        if is_bare and not judgment.parts.keys() & {"claim", "account", "findings"}:
            judgment.parts["account"] = outer["narrative"]
        told = sorted(judgment.parts.get("account", []) + judgment.parts.get("findings", []))
        judgment.fact = "\n".join([folded[start:end] for start, end, _ in told])
        judgment.claim = fold(claim) or judgment.passage("claim")
        if record.fact and record.text:
            judgment.fact = self.understand(Record(record.source, fact=record.fact)).fact

        judgment.case_type = judgment.case_type or self._case_type(judgment)
        verdict = judgment.passage("verdict")
        judgment.outcome = record.outcome or read_outcome(
            verdict, judgment.case_type, judgment.document_type, judgment.instance
        )
        judgment.articles = cited_articles(judgment.passage("reasoning")) or listed_articles(record.articles)
        judgment.parties = read_parties(judgment.passage("head"))
        judgment.defendants = read_defendants(judgment, self.causes.get(judgment.case_type))
        self._label(judgment, verdict)
        return judgment

    def _case_type(self, judgment: Judgment) -> str:
        if names := judgment.record.cause:
            for case_type, reader in self.causes.items():
                if reader.listed(names, "metadata").paths:
                    return case_type
        return heading.case_type_by_wording(judgment) or "other"

    def _label(self, judgment: Judgment, verdict: str) -> None:
        reader = self.causes.get(judgment.case_type)
        if not reader:
            named = self.causes["civil"].read(judgment) if judgment.case_type == "enforcement" else None
            judgment.cause_paths, judgment.cause_source = (named.paths, named.source) if named else ([], "")
            judgment.rejected = Rejection("other_case_type", judgment.case_type)
            return
        finding = reader.read(judgment)
        if judgment.case_type == "criminal" and finding.source != "verdict" and _CLEARS.search(verdict):
            judgment.outcome, judgment.rejected = "acquitted", Rejection("acquittal")
            return
        judgment.cause_paths, judgment.cause_source = finding.paths, finding.source
        judgment.rejected = finding.rejection or (None if _TELLS.match(judgment.fact) else Rejection("no_fact"))


def _claim_and_text(record: Record) -> tuple[str, str]:
    """A record that brings its own fact instead of a text has its claim and that fact for one."""
    claim, text = redact(clean(record.claim)), redact(clean(record.text or record.fact))
    return claim, f"{claim}\n{text}" if claim and record.fact and not record.text else text


def id_of(record: Record) -> str:
    """Without understanding it."""
    return record.id or _identified(record, _claim_and_text(record)[1]).id


def _identified(record: Record, text: str) -> Judgment:
    """Start a judgment with its ids. Neither depends on where or in what order the record was read."""
    title, folded = redact(clean(record.title)).strip(), fold(text)
    content = compact(folded) or "\n".join([title, record.case_number, str(record.coding or "")])
    text_hash = xxhash.xxh3_64_hexdigest(content.encode())
    labels = [
        text_hash,
        record.fact and record.text and compact(record.fact),
        title,
        record.cause,
        record.case_number,
        record.date,
        record.court,
    ]
    content_hash = xxhash.xxh3_64_hexdigest(
        orjson.dumps([*labels, record.defendants, record.articles, record.penalty, record.coding])
    )
    return Judgment(record, record.id or text_hash, content_hash, text, folded, title, rejected=record.rejected)


def _given_parts(outer: sections.Parts, claim_length: int, length: int) -> sections.Parts:
    """A source's own `fact` is kept whole, short of any opinion of the court that was left in it."""
    start = claim_length + bool(claim_length)
    opinion = outer.get("reasoning")
    end = opinion[0].start if opinion and opinion[0].start > start and opinion[0].template == "court-holds" else length
    parts = {"narrative": [Span(0, end, "given")], "findings": [Span(start, end, "given")]}
    return parts | ({"claim": [Span(0, claim_length, "given")]} if claim_length else {})
