"""Judgments as Causeway understands them."""

from collections.abc import Generator, Iterator
from dataclasses import fields
from functools import partial
from itertools import chain
from typing import Any

from causeway.calls import Names, Place, Sources, public_call, public_steps, some_sources
from causeway.cores import start_worker
from causeway.results import CodedElement, Judgment, Quotation, SectionSpan, json_line
from extractors.corpus.parallel import Cores, Work, mapped_records
from extractors.judgment.coding import Case, Coder
from extractors.preparation import Prepared, preparer
from extractors.readers.sources import find_files
from extractors.rulebook import read_scheme, user_rules
from extractors.text.cleaning import tidy
from schemas import records
from schemas.elements import Evidence, Scheme
from schemas.options import ExtractOptions
from schemas.rules import TextSettings

_DECLARED = [field.name for field in fields(records.Particulars)]
_UNKNOWN_AS_NONE = [field.name for field in fields(records.Particulars) if field.type is records.Text]


class _Reader:
    def __init__(self, settings: TextSettings, scheme: Scheme) -> None:
        self._text, self._coder = preparer(settings), Coder(scheme)

    def judgments(self, read: list[records.Record]) -> list[Judgment]:
        judgments = self._text.understand_all(read)
        prepared = self._text.prepare_all(judgments)
        evidence = list(self._coder.code_all(map(Case.of, judgments)))
        return list(map(_given_out, judgments, prepared, evidence))

    def lines(self, read: list[records.Record]) -> bytes:
        return b"".join(map(json_line, self.judgments(read)))


def _work(settings: TextSettings, scheme: Scheme, as_lines: bool) -> Work[Any]:
    reader = _Reader(settings, scheme)
    return reader.lines if as_lines else reader.judgments


def _given_out(judgment: records.Judgment, prepared: Prepared, evidence: list[Evidence]) -> Judgment:
    declared = {name: getattr(judgment, name) for name in _DECLARED}
    declared |= {name: declared[name] or None for name in _UNKNOWN_AS_NONE}
    declared["orders"] = [order for order in judgment.orders if order.act != "notice"]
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


def extracted(options: ExtractOptions, as_lines: bool) -> Generator[Any, None, None]:
    """Batches of judgments, or of their JSON lines, which are far cheaper for a worker to hand over."""
    rules = user_rules(options.rules, options.column)
    files = find_files(options.sources)  # a mistyped path fails here, and not at the first judgment
    settings = TextSettings(rules=rules, pseudonyms=not options.keep_names, drop_particulars=True)
    work = partial(_work, settings, read_scheme(options.scheme), as_lines)

    def batches() -> Generator[Any, None, None]:
        with mapped_records(work, files, rules, Cores(options.workers, start_worker)) as results:
            yield from results

    return batches()


@public_call()
def extract(
    sources: Sources,
    *,
    rules: Place | None = None,
    column: Names = (),
    scheme: Place | None = None,
    keep_names: bool = False,
    workers: int | None = None,
) -> Iterator[Judgment]:
    """Every document of the files, folders or zips, one at a time. One that cannot be used says why in `rejected`."""
    options = ExtractOptions.given(
        sources=some_sources(sources), rules=rules, column=column, scheme=scheme, keep_names=keep_names, workers=workers
    )
    return chain.from_iterable(public_steps(extracted(options, as_lines=False)))
