"""The shape of the data that a user can extend without Python: column layouts, section markers and causes."""

from typing import Literal, get_args

import regex
from pydantic import BaseModel, ConfigDict, field_validator

Column = Literal[
    "id", "title", "text", "parts", "fact", "claim", "cause", "court", "case_number", "date", "case_type",
    "document_type", "instance", "people", "defendants", "articles", "withheld", "split", "outcome",
    "imprisonment", "death_penalty", "life_imprisonment", "fine",
    "issues", "pro_claimant", "pro_respondent", "features",
]  # fmt: skip
COLUMNS: tuple[Column, ...] = get_args(Column)

MarkerKind = Literal[
    "proof", "exhibits", "conclusion", "plea", "ruling", "formality",
    "procedure", "procedure-end", "claim", "account", "defence", "evidence", "aside", "findings", "lower-opinion",
    "reasoning", "citation", "verdict",
]  # fmt: skip


class Rule(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def checked_pattern(pattern: str) -> str:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"not a regular expression ({error})") from None
    return pattern


class Layout(Rule):
    """Which columns of a source hold what. `parts` are joined in order; elsewhere the first column present counts."""

    name: str
    columns: dict[Column, tuple[str, ...]]

    def __hash__(self) -> int:
        return hash((self.name, tuple(self.columns.items())))


class Marker(Rule):
    """A section template: literal anchors, then bounded patterns that must match just before and just after one."""

    name: str
    kind: MarkerKind
    anchors: tuple[str, ...]
    before: str = ""
    after: str = ""
    weak: bool = False

    _patterns = field_validator("before", "after")(checked_pattern)


class CauseRule(Rule):
    """More names for a cause or, with a parent, a new cause."""

    tree: Literal["civil", "criminal"]
    name: str
    parent: str = ""
    also: tuple[str, ...] = ()


class Rules(Rule):
    """The contents of a rules file. A user's rules are tried before the built-in ones."""

    layout: tuple[Layout, ...] = ()
    marker: tuple[Marker, ...] = ()
    cause: tuple[CauseRule, ...] = ()

    def __add__(self, other: "Rules") -> "Rules":
        return Rules(
            layout=self.layout + other.layout, marker=self.marker + other.marker, cause=self.cause + other.cause
        )


class TextSettings(Rule):
    """How text is prepared. It travels with each dataset, model and case base, so that all treat text alike."""

    mask: bool = True
    pseudonyms: bool = False
    """Format 1 had none. A build turns them on unless told to keep names."""
    drop_particulars: bool = False
    """Dates of birth, door numbers and plates. Format 1 kept them, and so does a case base."""
    user_words: tuple[str, ...] = ()
    rules: Rules = Rules()

    def with_rules(self, first: Rules) -> "TextSettings":
        return self.model_copy(update={"rules": first + self.rules})
