"""Cases added by hand. Each is stored with its record, from which a rebuild, in any release, reads it again."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import orjson
import pyarrow as pa

from extractors.corpus.results import with_results
from extractors.corpus.shards import extracted
from extractors.text.cleaning import clean
from extractors.text.redaction import redact
from extractors.text.redaction.metadata import with_redacted_metadata
from models.ipf.editing.drafts import Draft
from models.ipf.store.volume import Volume
from models.ipf.store.writing import write_volume
from schemas.causes import load_path
from schemas.records import Record, distinct_id, load_sections
from schemas.rules import Rules, TextSettings
from schemas.storage.manifests import VolumeEntry
from schemas.storage.migrations import current_version


def _with(cases: pa.Table, **columns: Sequence[str]) -> pa.Table:
    cases = cases.drop_columns([name for name in columns if name in cases.column_names])
    for name, values in columns.items():
        cases = cases.append_column(name, pa.array(values, pa.string()))
    return cases


def _redacted(record: Record) -> Record:
    texts: dict[str, Any] = {name: redact(clean(getattr(record, name))) for name in ("title", "text", "fact", "claim")}
    return replace(with_redacted_metadata(record), **texts)


def read_cases(records: Sequence[Record], settings: TextSettings) -> pa.Table:
    cases = with_results(extracted(records, settings, with_format_1_hashes=True))
    return _with(cases, record=[orjson.dumps(_redacted(record)).decode() for record in records])


def _record_of(case: dict[str, Any]) -> Record:
    """Format 1 stored no record, so one is made from what it understood of the case."""
    if case["record"]:
        return Record(**orjson.loads(case["record"]))
    stated = ("source", "title", "court", "case_number", "date", "case_type", "instance", "outcome")
    record = Record(**{name: case[name] for name in stated}, coding=orjson.loads(case["coding"] or "{}"))
    record.cause = [load_path(path)[-1] for path in case["cause_paths"]]
    findings = load_sections(case["sections"]).get("findings", [])
    if findings and findings[0].template == "given":
        record.claim, record.fact = case["text"][: findings[0].start].strip(), case["text"][findings[0].start :]
    else:
        record.text = case["text"]
    return record


def read_again(volume: Volume, settings: TextSettings) -> pa.Table:
    """A case keeps its id and hashes, which were taken before its record was redacted."""
    stored = list(volume.whole(range(volume.entry.cases)))
    cases = read_cases(list(map(_record_of, stored)), settings.with_rules(volume.entry.rules or Rules()))
    return _with(cases, **{name: [case[name] for case in stored] for name in ("id", "content_hash", "text_hash")})


def _free_ids(cases: pa.Table, taken: Collection[str]) -> Iterator[str]:
    given: set[str] = set()
    for name, content in zip(cases["id"].to_pylist(), cases["content_hash"].to_pylist(), strict=True):
        while name in taken or name in given:
            name = distinct_id(name, content)
        given.add(name)
        yield name


def add_volume(draft: Draft, cases: pa.Table, taken: Collection[str], rules: Rules | None) -> list[str]:
    """Return the cases' ids, of which one that is `taken` gives way."""
    ids, name = list(_free_ids(cases, taken)), f"volumes/added-{os.urandom(8).hex()}"
    write_volume(draft.generation.path(name), [_with(cases, id=ids)], draft.scheme, draft.manifest.text)
    entry = VolumeEntry(name=name, version=current_version("volume"), cases=len(ids), added=True, rules=rules)
    draft.manifest.volumes.append(entry)
    draft.manifest.has_causes |= any(cases["cause_paths"].to_pylist())
    return ids
