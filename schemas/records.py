"""A document as a source gives it, and as Causeway understands it."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from enum import Flag, auto
from typing import Any, Generic, NamedTuple, TypeVar

import orjson

from schemas.causes import CausePath
from schemas.decisions import Order, Party, Sentence

SECTIONS = ("narrative", "claim", "account", "defence", "findings", "reasoning", "verdict", "headnote")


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
    people: list[str] = field(default_factory=list)
    """The parties' names, whatever their roles."""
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


Sections = dict[str, list[Span]]
"""By name. A section can come in several parts, such as one defence for each defendant."""


class Kept(Flag):
    """Where a field is stored. Every field is also in `extract`'s lines."""

    NOWHERE = 0
    KEYS = auto()
    """In memory for every document of a corpus, to filter and group by."""
    DATASET = auto()
    CASEBASE = auto()
    CITED = auto()
    """Shown with each search result, for which the case base must keep it."""


def declared(kept: Kept = Kept.NOWHERE, blank: Callable[[], Any] = str) -> Any:
    return field(default_factory=blank, metadata={"kept": kept})


def _unknown() -> None:
    return None


Text = TypeVar("Text", bound=str | None)
_CITED = Kept.CASEBASE | Kept.CITED


@dataclass(slots=True, kw_only=True)
class Particulars(Generic[Text]):
    """A judgment's fields, declared once: lines, shards, datasets and case bases all take their columns from here.

    A `Text` that is not known is "" while a judgment is worked on, and None when it is given out.
    """

    id: str = declared(Kept.KEYS | _CITED)
    content_hash: str = declared(Kept.KEYS | Kept.CASEBASE)
    """Of the text and of the source's labels for it."""
    source: str = declared(Kept.KEYS | Kept.DATASET | _CITED)
    title: Text = declared(_CITED)
    court: Text = declared(Kept.KEYS | Kept.DATASET | _CITED)
    province: Text = declared(_CITED)
    court_level: Text = declared(_CITED)
    case_number: Text = declared(Kept.KEYS | Kept.DATASET | _CITED)
    date: Text = declared(Kept.KEYS | Kept.DATASET | _CITED)
    case_type: Text = declared(Kept.KEYS | Kept.CASEBASE)
    document_type: Text = declared(Kept.KEYS)
    instance: Text = declared(Kept.KEYS | _CITED)
    outcome: Text = declared(_CITED)
    authority: Text = declared(_CITED, lambda: "ordinary")
    """`guiding` for a guiding case, `library` for an entry of the courts' case library, and otherwise `ordinary`."""
    cause_source: Text = declared(Kept.KEYS)
    cause_paths: list[CausePath] = declared(Kept.KEYS | Kept.CASEBASE, list)
    parties: list[Party] = declared(blank=list)
    defendants: list[str] = declared(blank=list)
    judges: list[str] = declared(blank=list)
    """The presiding judge first."""
    orders: list[Order] = declared(blank=list)
    sentences: list[Sentence] = declared(Kept.CASEBASE, list)
    claimed: float | None = declared(Kept.CASEBASE, _unknown)
    awarded: float | None = declared(Kept.CASEBASE, _unknown)
    """Yuan, without costs or interest still to run."""
    articles: list[str] = declared(Kept.DATASET | Kept.CASEBASE, list)
    procedural_articles: list[str] = declared(blank=list)
    """Those of `articles` that govern the lawsuit and not the dispute."""


def fields_kept(where: Kept = ~Kept.NOWHERE) -> tuple[str, ...]:
    """By default, those that are stored anywhere."""
    return tuple(own.name for own in fields(Particulars) if own.metadata["kept"] & where)


@dataclass(slots=True, kw_only=True)
class Judgment(Particulars[str]):
    """One document, understood. Personal identifiers are already redacted from all of it."""

    record: Record
    text_hash: str
    text: str = ""
    folded: str = ""
    """`text` with full-width punctuation, offset for offset. Patterns run on this."""
    fact: str = ""
    claim: str = ""
    sections: Sections = field(default_factory=dict)
    related_numbers: list[str] = field(default_factory=list)
    """Case numbers of the same dispute at other instances."""
    convicted_of: list[str] = field(default_factory=list)
    """The charges that the verdict convicts of, as it writes them."""
    is_laid_out: bool = False
    """Whether pages or cells may have broken its lines in the middle of a sentence."""
    is_readable: bool = False
    """Whether its text was read, as it may have been even if it is rejected."""
    rejected: Rejection | None = None

    def passage(self, section: str) -> str:
        """A section's folded text."""
        spans = self.sections.get(section, ())
        if len(spans) == 1 and not self.is_laid_out:  # as most are, and this is asked a dozen times a document
            return self.folded[spans[0].start : spans[0].end]
        parts = [self.folded[span.start : span.end] for span in spans]
        if self.is_laid_out and section != "head":  # in the head, the breaks are what divides the parties
            parts = ["".join(part.split()) for part in parts]
        return "\n".join(parts)


def dump_sections(sections: Sections) -> bytes:
    return orjson.dumps(sections, default=tuple)


def load_sections(stored: str) -> Sections:
    return {name: [Span(*span) for span in spans] for name, spans in orjson.loads(stored).items()}


def distinct_id(identifier: str, content_hash: str) -> str:
    """For a document whose id a different document has too."""
    return f"{identifier}~{content_hash}"
