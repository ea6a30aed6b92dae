"""The elements that cases are compared by (Zeng et al., section 3), and the schemes that define them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import ge, gt, le, lt
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, NonNegativeFloat, field_validator, model_validator

from schemas.phrases import parse_phrase
from schemas.rules import Rule

ISSUE, PRO_CLAIMANT, PRO_RESPONDENT, FEATURE = "issue", "pro_claimant", "pro_respondent", "feature"
FACTORS = (PRO_CLAIMANT, PRO_RESPONDENT)
CLAIMANT, RESPONDENT = "claimant", "respondent"
STATED_POINT = "争点："  # opens the name of an issue in a court's or an editor's own words
LEAST_LISTED = 3  # cases
CODED_LISTS = {"issues": ISSUE, "pro_claimant": PRO_CLAIMANT, "pro_respondent": PRO_RESPONDENT, "features": FEATURE}


class Element(NamedTuple):
    """A sub-issue is an issue named "Issue/Sub-issue"."""

    kind: str
    name: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.name}"

    @classmethod
    def of(cls, key: str) -> "Element":
        return cls(*key.split(":", 1))

    @property
    def parent(self) -> "Element | None":
        return Element(ISSUE, self.name.partition("/")[0]) if self.kind == ISSUE and "/" in self.name else None

    @property
    def turned(self) -> "Element":
        """The same fact where it helps the other side. An issue or a feature has no side to turn."""
        if self.kind not in FACTORS:
            return self
        return Element(PRO_RESPONDENT if self.kind == PRO_CLAIMANT else PRO_CLAIMANT, self.name)

    @property
    def is_drawn(self) -> bool:
        """Whether a judgment gave it its name, and no scheme."""
        return self.kind == ISSUE and self.name.startswith((STATED_POINT, "《"))

    def with_parent(self) -> list["Element"]:
        return [self.parent, self] if self.parent else [self]


class Evidence(NamedTuple):
    """Where a case shows an element, and on whose word: claimant, respondent, court, or hand for hand coding."""

    element: Element
    start: int = 0
    end: int = 0
    by: str = "court"
    favours: str = ""
    """For whom the court decided an issue, `claimant` or `respondent`, where it says so."""

    def described(self, text: str) -> dict[str, Any]:
        span = {"start": self.start, "end": self.end, "text": text[self.start : self.end]} if self.end else None
        return {"name": self.element.name, "kind": self.element.kind, "by": self.by, "evidence": span}


def in_order(evidence: Iterable[Evidence]) -> list[Evidence]:
    """Issues, factors, then features."""
    return sorted(evidence, key=lambda found: (found.element.kind == FEATURE, found.element))


def hand_coded(lists: Mapping[str, Sequence[str]]) -> list[Evidence]:
    given = (Element(CODED_LISTS[field], name) for field, names in lists.items() for name in names)
    return [
        Evidence(element, by="hand") for element in sorted({own for element in given for own in element.with_parent()})
    ]


def cause_issue(path: Sequence[str]) -> Element:
    """A third-level cause is an issue and a fourth-level one its sub-issue. A charge or higher cause is an issue."""
    return Element(ISSUE, "/".join(path[2:]) or path[-1])


class Domain(Rule):
    """A field of law. Its elements are looked for only in a case that has one of its cues or causes."""

    cues: tuple[str, ...] = ()
    least_cues: int = Field(1, ge=1)
    """How often its cues must occur in a decided judgment of another cause, which may only mention the field."""
    causes: tuple[str, ...] = ()
    """Names from the official trees. Each stands for all that is under it too."""
    case_type: Literal["civil", "criminal", ""] = ""
    claimant: Literal["person", ""] = ""
    """Its factors are written for a person who sues an organisation, and change sides when the organisation sues."""


Quantity = Literal[
    "", "agreed yearly rate", "sum lent", "largest sum", "grams of drugs", "blood alcohol", "defendants",
    "organisations suing", "organisations sued",
]  # fmt: skip


class Definition(Rule):
    gloss: str = ""
    domain: str = ""
    side: Literal["claimant", "respondent", ""] = ""
    subject: Literal["claimant", "respondent", ""] = ""
    """Whose conduct it must be."""
    helps: Literal["pleader", ""] = ""
    """It favours the side that pleads it, and `side` only if neither does."""
    category: str = ""
    match: tuple[str, ...] = ()
    lay: tuple[str, ...] = ()
    """A client's words for it, matched only in a text that no court has decided."""
    unless: tuple[str, ...] = ()
    articles: tuple[str, ...] = ()
    """A court that applies one of these takes it up. Each entry is a statute and its numbers: "合同法 114 115"."""
    basis: Literal["found", "disputed", "decided", "raised", ""] = ""
    """By default a factor must be found, an issue disputed, and a feature merely raised."""
    quantity: Quantity = ""
    """What is measured, for an element that is one band of its values."""
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    below: float | None = None

    @model_validator(mode="after")
    def _banded(self) -> Self:
        has_bounds = any(bound is not None for bound in (self.at_least, self.above, self.at_most, self.below))
        if has_bounds != bool(self.quantity):
            raise ValueError("a band needs a quantity and one of at_least, above, at_most and below")
        return self

    def holds(self, value: float) -> bool:
        bounds = ((self.at_least, ge), (self.above, gt), (self.at_most, le), (self.below, lt))
        return all(bound is None or compare(value, bound) for bound, compare in bounds)

    @field_validator("match", "lay", "unless")
    @classmethod
    def _phrases(cls, phrases: tuple[str, ...]) -> tuple[str, ...]:
        for phrase in phrases:
            parse_phrase(phrase)
        return phrases

    @field_validator("articles")
    @classmethod
    def _articles(cls, articles: tuple[str, ...]) -> tuple[str, ...]:
        for written in articles:
            if not re.fullmatch(r"\S+(?: [1-9]\d{0,3})+", written):
                raise ValueError(f"“{written}” needs a statute and then numbers, as in “合同法 114 115”")
        return articles

    def anchors(self) -> list[str]:
        return [word for phrase in (*self.match, *self.lay) for word in parse_phrase(phrase).lead.anchors]


class Comparison(Rule):
    """How the default ranking compares the cases of one domain with a query. Text similarity counts 1."""

    causes: tuple[str, ...] = ()
    """It is for queries of these causes only."""
    likeness: NonNegativeFloat = 0
    """The weight of the facts' likeness as a whole."""
    feedback: Annotated[float, Field(ge=0, le=1)] = 0
    """How much of that is likeness to the leading cases, which have the facts that the query words differently."""
    closest: NonNegativeFloat = 0
    """For the hundred closest texts, which may share facts that the scheme has no element for."""
    rarity: Literal["cause", "base"] = "cause"
    """Among which cases a fact's rarity is judged."""
    differences: dict[str, NonNegativeFloat] = {}  # noqa: RUF012 (pydantic copies defaults)
    """By an element's key, what it costs a case to differ in it."""


class Scheme(Rule):
    extends_built_in: bool = False
    draws_issues: bool = False
    """Whether a judgment's stated points, keywords and unlisted statutes are issues too."""
    domain: dict[str, Domain] = {}  # noqa: RUF012 (pydantic copies defaults)
    issue: dict[str, Definition] = {}  # noqa: RUF012
    factor: dict[str, Definition] = {}  # noqa: RUF012
    feature: dict[str, Definition] = {}  # noqa: RUF012
    comparison: dict[str, Comparison] = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _sided(self) -> Self:
        for name, definition in self.factor.items():
            if not definition.side:
                raise ValueError(f'the factor {name} needs side = "claimant" or "respondent"')
        return self

    def definitions(self) -> Iterator[tuple[Element, Definition]]:
        yield from ((Element(ISSUE, name), definition) for name, definition in self.issue.items())
        yield from ((Element(f"pro_{definition.side}", name), definition) for name, definition in self.factor.items())
        yield from ((Element(FEATURE, name), definition) for name, definition in self.feature.items())

    def former_keys(self) -> dict[str, str]:
        """Today's key of each element by its gloss's, since format 1 named some elements in English."""
        definitions = dict(self.definitions())
        former = {}
        for element in definitions:
            glosses = [definitions[own].gloss for own in element.with_parent() if own in definitions]
            former[Element(element.kind, "/".join(glosses))] = element.key
        return {element.key: key for element, key in former.items() if element.name and element not in definitions}

    def tables(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True, exclude={"extends_built_in"})

    def merged(self, other: "Scheme") -> "Scheme":
        return Scheme(
            draws_issues=self.draws_issues or other.draws_issues,
            **{
                table: getattr(self, table) | getattr(other, table)
                for table in ("domain", "issue", "factor", "feature", "comparison")
            },
        )

    def without(self, keys: Sequence[str]) -> "Scheme":
        kept: dict[str, Any] = {"issue": {}, "factor": {}, "feature": {}}
        for element, definition in self.definitions():
            if element.key not in keys:
                kept["factor" if element.kind in FACTORS else element.kind][element.name] = definition
        return Scheme(draws_issues=self.draws_issues, domain=self.domain, comparison=self.comparison, **kept)
