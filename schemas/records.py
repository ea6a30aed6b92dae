"""A document as a source gives it, and as Causeway understands it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from schemas.causes import CausePath

SECTIONS = ("narrative", "claim", "account", "defence", "findings", "reasoning", "verdict")


class Rejection(NamedTuple):
    """Why a document is left out: a fixed reason to count by, and a detail that never quotes its narrative."""

    reason: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason


@dataclass(slots=True)
class Record:
    """One document with its source's metadata, as written there."""

    source: str
    id: str = ""
    title: str = ""
    text: str = ""
    fact: str = ""
    claim: str = ""
    cause: list[str] = field(default_factory=list)
    court: str = ""
    case_number: str = ""
    date: str = ""
    case_type: str = ""
    document_type: str = ""
    instance: str = ""
    outcome: str = ""
    split: str = ""
    defendants: list[str] = field(default_factory=list)
    articles: list[str] = field(default_factory=list)
    penalty: dict[str, Any] = field(default_factory=dict)
    coding: dict[str, list[str]] = field(default_factory=dict)
    rejected: Rejection | None = None

    @property
    def is_hand_coded(self) -> bool:
        return any(self.coding.values())


class Span(NamedTuple):
    """Offsets into a judgment's text, and the template that found them."""

    start: int
    end: int
    template: str


class Party(NamedTuple):
    name: str
    role: str


@dataclass(slots=True)
class Judgment:
    """One document, understood. Personal identifiers are already redacted from all of it."""

    record: Record
    id: str
    content_hash: str
    text: str = ""
    folded: str = ""
    """`text` with full-width punctuation, offset for offset. Patterns run on this."""
    title: str = ""
    court: str = ""
    case_number: str = ""
    date: str = ""
    case_type: str = "other"
    document_type: str = "other"
    instance: str = ""
    outcome: str = ""
    fact: str = ""
    claim: str = ""
    parts: dict[str, list[Span]] = field(default_factory=dict)
    """A section can come in several parts, such as one defence for each defendant."""
    cause_paths: list[CausePath] = field(default_factory=list)
    cause_source: str = ""
    parties: list[Party] = field(default_factory=list)
    defendants: list[str] = field(default_factory=list)
    articles: list[str] = field(default_factory=list)
    related_numbers: list[str] = field(default_factory=list)
    """Case numbers of the same dispute at other instances."""
    rejected: Rejection | None = None

    def passage(self, section: str) -> str:
        """A section's folded text."""
        return "\n".join([self.folded[span.start : span.end] for span in self.parts.get(section, ())])


def dump_parts(parts: dict[str, list[Span]]) -> bytes:
    return orjson.dumps(parts, default=tuple)


def load_parts(stored: str) -> dict[str, list[Span]]:
    return {name: [Span(*span) for span in spans] for name, spans in orjson.loads(stored).items()}


def distinct_id(identifier: str, content_hash: str) -> str:
    """For a document whose id a different document has too."""
    return f"{identifier}~{content_hash}"
