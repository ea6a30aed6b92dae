"""Judgments as Causeway understands them."""

from collections.abc import Iterator
from dataclasses import fields
from itertools import chain, islice

from causeway.calls import Names, Place, Sources, public_call, public_steps, some_sources
from causeway.results import CodedElement, Judgment, Quotation, SectionSpan
from extractors.judgment.coding import Coder
from extractors.preparation import Prepared, Preparer, preparer
from extractors.readers import read_records
from extractors.readers.sources import find_files
from extractors.rulebook import read_scheme, user_rules
from extractors.text.cleaning import tidy
from schemas import records
from schemas.elements import Evidence, hand_coded
from schemas.options import ExtractOptions
from schemas.rules import TextSettings

BATCH = 32  # each step takes this many in turn, which keeps its tables in the processor's cache
_DECLARED = [field.name for field in fields(records.Particulars)]
_UNKNOWN_AS_NONE = [field.name for field in fields(records.Particulars) if field.type is records.Text]


def _batches(read: Iterator[records.Record], text: Preparer, coder: Coder) -> Iterator[list[Judgment]]:
    while judgments := text.understand_all(islice(read, BATCH)):
        prepared = [text.prepare(judgment) for judgment in judgments]
        evidence = [_evidence(judgment, coder) for judgment in judgments]
        yield list(map(_given_out, judgments, prepared, evidence))


def _evidence(judgment: records.Judgment, coder: Coder) -> list[Evidence]:
    by_hand = hand_coded(judgment.record.coding)
    return by_hand or coder.code(judgment.folded, judgment.sections, judgment.cause_paths, judgment.case_type)


def _given_out(judgment: records.Judgment, prepared: Prepared, evidence: list[Evidence]) -> Judgment:
    declared = {name: getattr(judgment, name) for name in _DECLARED}
    declared |= {name: declared[name] or None for name in _UNKNOWN_AS_NONE}
    declared["cause_paths"] = [list(path) for path in judgment.cause_paths]
    sections = {name: judgment.sections[name] for name in records.SECTIONS if name in judgment.sections}
    return Judgment(
        **declared,
        causes=[path[-1] for path in judgment.cause_paths],
        sections={
            name: tidy("\n".join(judgment.text[start:end] for start, end, _ in spans))
            for name, spans in sections.items()
        },
        spans={name: _whole(spans) for name, spans in sections.items()},
        fact=prepared.fact,
        claim=prepared.claim,
        elements=[_coded(found, judgment.text) for found in evidence],
        rejected=str(judgment.rejected) if judgment.rejected else None,
    )


def _coded(found: Evidence, text: str) -> CodedElement:
    described = found.described(text)
    span = described.pop("evidence")
    return CodedElement(**described, evidence=Quotation(**span) if span else None)


def _whole(spans: list[records.Span]) -> SectionSpan:
    parts = [[span.start, span.end] for span in spans]
    return SectionSpan(start=spans[0].start, end=spans[-1].end, template=spans[0].template, parts=parts)


@public_call()
def extract(
    sources: Sources,
    *,
    rules: Place | None = None,
    column: Names = (),
    scheme: Place | None = None,
    keep_names: bool = False,
) -> Iterator[Judgment]:
    """Every document of the files, folders or zips, one at a time. One that cannot be used says why in `rejected`."""
    options = ExtractOptions.given(
        sources=some_sources(sources), rules=rules, column=column, scheme=scheme, keep_names=keep_names
    )
    reading = user_rules(options.rules, options.column)
    find_files(options.sources)  # a mistyped path fails here, and not at the first judgment
    text, coder = (
        preparer(TextSettings(rules=reading, pseudonyms=not options.keep_names, drop_particulars=True)),
        Coder(read_scheme(options.scheme)),
    )
    read = read_records(options.sources, reading)
    return chain.from_iterable(public_steps(_batches(read, text, coder)))
