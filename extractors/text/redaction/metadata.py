"""Redact what a source says about a document, beside its text."""

from dataclasses import replace
from typing import Any

from extractors.text.redaction.starring import redact
from schemas.records import Record, Rejection

_TEXTS = ("court", "case_number", "case_type", "document_type", "instance", "outcome", "split")
_LISTS = ("cause", "people", "defendants", "articles")


def with_redacted_metadata(record: Record) -> Record:
    """Hashes are of the record as it was read, so take them first."""
    values = [getattr(record, name) for name in _TEXTS]
    for listed in (*(getattr(record, name) for name in _LISTS), *record.coding.values()):
        values += listed
    if record.rejected:
        values.append(record.rejected.detail)
    together = "|".join(values)  # nearly every record is clean, which one scan shows
    if redact(together) == together:
        return record
    changes: dict[str, Any] = {name: redact(getattr(record, name)) for name in _TEXTS}
    changes |= {name: list(map(redact, getattr(record, name))) for name in _LISTS}
    changes["coding"] = {kind: list(map(redact, names)) for kind, names in record.coding.items()}
    if record.rejected:
        changes["rejected"] = Rejection(record.rejected.reason, redact(record.rejected.detail))
    return replace(record, **changes)
