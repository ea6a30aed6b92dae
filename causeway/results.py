"""What the interface gives back. Each has the fields and values of its JSON line; docs/judgments.md explains them."""

from dataclasses import dataclass
from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict, Field, SkipValidation

from schemas.records import Particulars


class Result(BaseModel):
    """A field that was never given is None here, and absent from the JSON line."""

    model_config = ConfigDict(extra="allow", defer_build=True)


# Plain dataclasses, since `extract` makes dozens of these for each judgment. orjson writes them faster without slots.
@dataclass
class Quotation:
    start: int
    end: int
    text: str


@dataclass
class CodedElement:
    """An element that a case has, on whose word, and where its text shows it."""

    name: str
    kind: str
    by: str
    evidence: Quotation | None


@dataclass
class SectionSpan:
    start: int
    end: int
    template: str
    parts: list[list[int]]


@dataclass(slots=True, kw_only=True, repr=False)
class Judgment(Particulars[str | None]):
    causes: list[str]
    sections: dict[str, str]
    spans: dict[str, SectionSpan]
    fact: str
    claim: str
    elements: list[CodedElement]
    rejected: str | None

    def __repr__(self) -> str:
        shown = ("id", "title", "court", "date", "causes", "outcome", "rejected")
        return f"Judgment({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)}, ...)"


class Choice(Result):
    cause: str
    cause_path: list[str]
    probability: float


class AttendedWord(Result):
    word: str
    weight: float


class Attention(Result):
    cause: str
    words: list[AttendedWord]


class Reason(Result):
    word: str
    weight: float
    """How far the answer's log odds fall when the word is deleted."""


class Prediction(Result):
    """One that could not be made has a `message` and no cause."""

    id: str
    cause: str | None
    cause_path: list[str]
    probability: float | None
    alternatives: list[Choice] = Field(repr=False)
    message: SkipValidation[str | None]  # validation would drop the template that the page translates by
    causes: list[str] = Field(default_factory=list, repr=False)
    """The names of all that apply, with `cause` first."""
    articles: list[str] = Field(default_factory=list, repr=False)
    months: int | None = Field(None, repr=False)
    """The heaviest defendant's term, supposing that the sentence is neither life nor death."""
    months_range: list[int] | None = Field(None, repr=False)
    """The low and high ends, which hold eight such terms in ten."""
    life_or_death: float | None = Field(None, repr=False)
    """The probability that the sentence is one of those instead."""
    confident: Choice | None = Field(None, repr=False)
    attention: list[Attention] | None = Field(None, repr=False)
    reasons: list[Reason] | None = Field(None, repr=False)


class Citation(Result):
    id: str
    source: str | None
    title: str | None
    court: str | None
    province: str | None
    court_level: str | None
    case_number: str | None
    date: str | None
    instance: str | None
    outcome: str | None
    authority: str | None
    causes: list[str]


class Case(Citation):
    elements: list[CodedElement] = Field(repr=False)
    text: str = Field(repr=False)


class Distinction(Result):
    name: str
    kind: str
    only_in: str
    favours: str | None


class _Placed(Result):
    query: str
    rank: int


class Precedent(Citation, _Placed):
    I: int | float  # noqa: E741 (the paper's name)
    P: int
    F: int
    score: float
    most_on_point: bool
    shared: list[CodedElement] = Field(repr=False)
    distinguishing: list[Distinction] = Field(repr=False)
    distinctions: list[Distinction] = Field(repr=False)
    """For a case against the client, those of `distinguishing` that help the client."""
    passage: str = Field(repr=False)
    passage_start: int = Field(repr=False)
    passage_by: str | None = Field(repr=False)
    """Whose account the passage is: `court`, `claimant` or `respondent`."""
    holding: str | None = Field(repr=False)
    holding_start: int | None = Field(repr=False)
    favours: str | None
    """For whom the query's point was decided, which is not always who won the case."""
    stance: str | None
    """`for` or `against` the side that was given."""
    order: str | None = Field(repr=False)
    articles: list[str] = Field(repr=False)
    claimed: float | None = Field(repr=False)
    awarded: float | None = Field(repr=False)
    folded: list[str] = Field(repr=False)
    """The ids of the near-identical cases of its series that it stands for."""
    has_keywords: bool | None = None


class Bar(Result):
    label: str
    ids: list[str]


class IssueOutlook(Result):
    """The ids of the cases that took an issue up, by whom they decided it for."""

    name: str
    claimant: list[str]
    respondent: list[str]
    undecided: list[str]
    usual: str | None
    exceptions: list[str]
    too_few: bool


class Likely(Result):
    outcome: str
    share: float
    trust: SkipValidation[str]  # validation would drop the template that the page translates by


class Outlook(Result):
    """How the cases on a query's point ended."""

    query: str
    cases: int
    left_out: dict[str, int] = Field(repr=False)
    """How many more were passed over, as `not_on_the_merits` or as `copies` of a mass suit."""
    too_few: bool
    issues: list[IssueOutlook] = Field(repr=False)
    outcomes: list[Bar] = Field(repr=False)
    awards: list[Bar] = Field(repr=False)
    terms: list[Bar] = Field(repr=False)
    articles: list[Bar] = Field(repr=False)
    median_award_share: float | None
    median_months: float | None
    likely: Likely | None


class ElementCount(Result):
    kind: str
    name: str
    cases: int
    retired: bool
    gloss: str | None
    category: str | None


class AddedCases(Result):
    added: int
    repeated: int


class AddedElement(Result):
    key: str
    cases_read: int
    cases: int


def _fields(value: Any) -> dict[str, Any]:
    return value.model_dump(exclude_unset=True) if isinstance(value, Result) else value._asdict()


def json_line(result: Any) -> bytes:
    return orjson.dumps(result, default=_fields, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)


def to_json(result: Any) -> str:
    """A result as the line that its command prints, without the line break."""
    return json_line(result)[:-1].decode()
