"""A record to a judgment: the one place where the extraction steps are put in order."""

import re
from collections.abc import Iterable
from dataclasses import replace

from extractors.judgment import digests, heading
from extractors.judgment.articles import is_procedural, read_articles
from extractors.judgment.bench import read_judges
from extractors.judgment.causes import CauseReader
from extractors.judgment.completeness import is_cut_short
from extractors.judgment.courts import read_place
from extractors.judgment.facts import civil_fact, criminal_fact, is_lay, whole_story
from extractors.judgment.identity import hashes_of
from extractors.judgment.markers import Anchors, MarkerFinder
from extractors.judgment.orders.civil import read_result
from extractors.judgment.orders.criminal import criminal_outcome
from extractors.judgment.orders.sentences import read_sentences
from extractors.judgment.orders.splitting import read_orders
from extractors.judgment.parties import read_defendants, read_parties
from extractors.judgment.sections import inner_sections, outer_sections, retold_claim
from extractors.judgment.table_form import FINDINGS_CELL, table_sections
from extractors.judgment.unbroken import Unbroken
from extractors.judgment.withheld import is_notice_of_withholding
from extractors.rulebook import built_in
from extractors.text.cleaning import clean, fold
from extractors.text.redaction import redact
from extractors.text.redaction.metadata import with_redacted_metadata
from schemas.causes import TREES, cause_tree
from schemas.records import Judgment, Record, Rejection, Sections, Span
from schemas.rules import Rules

_CLEARS = re.compile("无罪|不负刑事责任")
_ACCUSES = re.compile("被告人|公诉|检察院|原判")
_TELLS = re.compile(r"(?:[^\u4e00-\u9fff]*+[\u4e00-\u9fff]){6}")  # fewer Chinese characters than this tell no facts


class Understander:
    def __init__(self, rules: Rules) -> None:
        self._markers = MarkerFinder((*rules.marker, *built_in("markers").marker))
        self.causes = {name: CauseReader(cause_tree(name, rules.cause)) for name in TREES}

    def understand(self, record: Record, is_bare: bool = False) -> Judgment:
        """`is_bare` says that the text is all narrative, as typed facts are, whatever lawsuits it tells of."""
        return self.understand_all([record], is_bare)[0]

    def understand_all(self, records: Iterable[Record], is_bare: bool = False) -> list[Judgment]:
        judgments = self.outline_all(records, is_bare)
        for step in (read_civil_result, _read_bench):
            for judgment in judgments:
                if judgment.is_readable:
                    step(judgment)
        return judgments

    def outline_all(self, records: Iterable[Record], is_bare: bool = False) -> list[Judgment]:
        """All but the judges and a civil case's result, which no dataset holds.

        A step takes every record before the next begins, which keeps its patterns in the processor's cache.
        """
        judgments = list(map(_identified, records))
        for judgment in judgments:
            if judgment.rejected:
                heading.read_heading(judgment)
                judgment.case_type, judgment.text = judgment.case_type or "other", ""
            elif not is_bare:
                digests.read_digest(judgment)
            judgment.is_readable = not judgment.rejected
        readable = [judgment for judgment in judgments if judgment.is_readable]
        scanned = [(judgment, self._markers.scan(judgment.folded)) for judgment in readable if not judgment.is_laid_out]
        for judgment, anchors in scanned:
            _cut(judgment, anchors, is_bare)
        for judgment, _ in scanned:
            heading.read_heading(judgment)
        for judgment, anchors in scanned:
            if not judgment.is_laid_out:
                self._read_narrative(judgment, anchors, is_bare)
        for judgment in readable:
            if judgment.is_laid_out:
                self._read_laid_out_narrative(judgment)
        for step in (
            self._read_parties,
            self._read_decision,
            self._read_defendants,
            self._label,
            _read_law,
            _read_place,
        ):
            for judgment in readable:
                step(judgment)
        return judgments

    def _read_narrative(self, judgment: Judgment, anchors: Anchors, is_bare: bool) -> None:
        record, folded, sections = judgment.record, judgment.folded, judgment.sections
        if "narrative" in sections and not _has_own_fact(record):
            is_review = judgment.instance in ("appeal", "retrial")
            sections |= inner_sections(folded, anchors, sections["narrative"][0], is_review)
        if is_bare and not sections.keys() & {"claim", "account", "findings"}:
            sections["account"] = sections["narrative"]
        if is_bare or (_has_own_fact(record) and is_lay(folded)):
            judgment.fact = whole_story(folded, sections)
        elif judgment.case_type == "criminal" or (not judgment.case_type and _ACCUSES.search(folded)):
            judgment.fact, judgment.sections = criminal_fact(folded, anchors, sections)
        else:
            judgment.fact = civil_fact(folded, anchors, sections)
        if _has_own_fact(record) and not _TELLS.match(judgment.fact):
            judgment.fact = whole_story(folded, sections)
        judgment.claim = judgment.claim or judgment.passage("claim")
        if not judgment.claim and judgment.case_type == "civil" and not is_bare and not _has_own_fact(record):
            judgment.claim = retold_claim(folded, anchors, sections)
        if record.fact and record.text:
            judgment.fact = self.understand(Record(record.source, fact=record.fact)).fact

    def _read_laid_out_narrative(self, judgment: Judgment) -> None:
        """Each part of a digest's or a table's narrative is read as prose, once its lines are joined."""
        sections, facts = judgment.sections, []
        for start, end, template in sections.get("narrative", ()):
            view = Unbroken(judgment.folded, start, end)
            narrative = {"narrative": [Span(0, len(view.text), template)]}
            part = replace(judgment, text=view.text, folded=view.text, sections=narrative, instance="first")
            self._read_narrative(part, self._markers.scan(view.text), is_bare=False)
            facts.append(part.fact)
            for name, spans in part.sections.items():
                own = "findings" if name == "account" and template == FINDINGS_CELL else name
                if name != "narrative":
                    sections.setdefault(own, []).extend(found for span in spans for found in view.spans(*span))
        judgment.sections = {name: sorted(spans) for name, spans in sections.items() if spans}
        judgment.fact = "\n".join(dict.fromkeys(filter(None, facts)))
        judgment.claim = judgment.claim or judgment.passage("claim")

    def _read_decision(self, judgment: Judgment) -> None:
        outcome = self._read_criminal_verdict(judgment) if judgment.case_type == "criminal" else ""
        judgment.outcome = judgment.record.outcome or judgment.outcome or outcome

    def _read_criminal_verdict(self, judgment: Judgment) -> str:
        judgment.orders = read_orders(judgment)
        accused = [party.name for party in judgment.parties if party.role in ("defendant", "appellant")]
        read_sentences(judgment, accused, self.causes["criminal"])
        return criminal_outcome(judgment)

    def _read_parties(self, judgment: Judgment) -> None:
        judgment.case_type = judgment.case_type or self._case_type(judgment)
        judgment.parties = read_parties(judgment, self.causes.get(judgment.case_type))

    def _read_defendants(self, judgment: Judgment) -> None:
        judgment.defendants = read_defendants(judgment)

    def _case_type(self, judgment: Judgment) -> str:
        if names := judgment.record.cause:
            for case_type, reader in self.causes.items():
                if reader.listed(names, "metadata").paths:
                    return case_type
        return heading.case_type_by_wording(judgment) or "other"

    def _label(self, judgment: Judgment) -> None:
        reader = self.causes.get(judgment.case_type)
        if not reader:
            named = self.causes["civil"].read(judgment) if judgment.case_type == "enforcement" else None
            judgment.cause_paths, judgment.cause_source = (named.paths, named.source) if named else ([], "")
            judgment.rejected = Rejection("other_case_type", judgment.case_type)
            return
        if is_cut_short(judgment):
            judgment.rejected = Rejection("cut_short", "the text breaks off before its verdict is complete")
            return
        finding = reader.read(judgment)
        if "keywords" in judgment.sections:
            finding = digests.with_keywords(finding, judgment.passage("keywords"), reader)
        if judgment.case_type == "criminal" and finding.source != "verdict" and _clears(judgment):
            judgment.outcome, judgment.rejected = "acquitted", Rejection("acquittal")
            return
        judgment.cause_paths, judgment.cause_source = finding.paths, finding.source
        judgment.rejected = finding.rejection or (None if _TELLS.match(judgment.fact) else Rejection("no_fact"))


def id_of(record: Record) -> str:
    """Without understanding it."""
    return record.id or _identified(record).id


def read_civil_result(judgment: Judgment) -> None:
    """Of any case that is not criminal. An outcome that the source states stands."""
    if judgment.case_type != "criminal":
        judgment.orders = read_orders(judgment)
        outcome = read_result(judgment)
        judgment.outcome = judgment.outcome or outcome


def _read_law(judgment: Judgment) -> None:
    """After the label, since the charge tells which article a source's bare number means."""
    judgment.articles = read_articles(judgment)
    judgment.procedural_articles = list(filter(is_procedural, judgment.articles))


def _read_bench(judgment: Judgment) -> None:
    judgment.judges = read_judges(judgment)


def _read_place(judgment: Judgment) -> None:
    judgment.province, judgment.court_level = read_place(judgment)


def _clears(judgment: Judgment) -> bool:
    """A digest's `lower-opinion` is the lower court's order alone, so an acquittal there that is upheld stands."""
    upheld = judgment.passage("lower-opinion") if judgment.is_laid_out and judgment.outcome == "affirmed" else ""
    return bool(_CLEARS.search(judgment.passage("verdict") + upheld))


def _has_own_fact(record: Record) -> bool:
    return bool(record.fact) and not record.text


def _identified(record: Record) -> Judgment:
    """Start a judgment with its hashes, which are taken before anything is redacted."""
    claim, title, whole = clean(record.claim), clean(record.title).strip(), clean(record.text or record.fact)
    if claim and _has_own_fact(record):
        whole = f"{claim}\n{whole}"
    text, folded = redact(whole), fold(whole)
    is_withheld = not record.fact and is_notice_of_withholding(folded)
    text_hash, content_hash = hashes_of(record, folded, title)
    record = with_redacted_metadata(record)
    return Judgment(
        record=record,
        id=record.id or text_hash,
        content_hash=content_hash,
        text_hash=text_hash,
        source=record.source,
        title=redact(title),
        text=text,
        folded=folded if text == whole else fold(text),
        claim=fold(redact(claim)) if claim and not record.rejected else "",
        rejected=record.rejected or (Rejection("withheld", "a notice in place of the text") if is_withheld else None),
    )


def _cut(judgment: Judgment, anchors: Anchors, is_bare: bool) -> None:
    """Give a judgment its outer sections."""
    folded, length = judgment.folded, len(judgment.text)
    outer = {"narrative": [Span(0, length, "bare")]} if is_bare else outer_sections(folded, anchors)
    if _has_own_fact(judgment.record):
        judgment.sections = _given_sections(outer, len(judgment.claim), length)
    elif is_bare:
        judgment.sections = outer
    elif table := table_sections(folded, outer):
        judgment.sections, judgment.is_laid_out = table, True
    else:
        judgment.sections = heading.with_head(folded, outer)


def _given_sections(outer: Sections, claim_length: int, length: int) -> Sections:
    """A source's own `fact` is kept whole, short of any opinion of the court that was left in it."""
    start = claim_length + bool(claim_length)
    opinion = outer.get("reasoning")
    end = opinion[0].start if opinion and opinion[0].start > start and opinion[0].template == "court-holds" else length
    sections = {"narrative": [Span(0, end, "given")], "findings": [Span(start, end, "given")]}
    return sections | ({"claim": [Span(0, claim_length, "given")]} if claim_length else {})
