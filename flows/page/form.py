"""The search form: what was sent, and the flags that it stands for."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from schemas.elements import Element

MOST_RESULTS = 200
LISTS = ("chip", "keep", "added")
FILTERS = (
    "cause", "article", "province", "level", "court", "instance", "outcome", "from_date", "to_date", "case_number",
)  # fmt: skip
LEAST_KEPT = 0.5  # of the shorter text's pairs of characters, for two texts to tell the same matter


class Form(BaseModel):
    text: str = ""
    case: str = ""
    side: Literal["", "claimant", "respondent"] = ""
    basis: str = ""
    """The token of the search that this one was edited from."""
    chip: list[str] = []
    """The elements that were on screen. Those not in `keep` are struck."""
    keep: list[str] = []
    added: list[str] = []
    add: str = ""
    keywords: str = ""
    flag_keywords: bool = False
    cause: str = ""
    article: str = ""
    province: str = ""
    level: str = ""
    court: str = ""
    instance: str = ""
    outcome: str = ""
    from_date: str = ""
    to_date: str = ""
    case_number: str = ""
    rank: str = "blend"
    top: int = Field(10, ge=1, le=MOST_RESULTS)
    focus: str = ""
    """The id of the control that sent it, which gets the focus back."""

    @property
    def struck(self) -> list[str]:
        return [key for key in self.chip if key not in self.keep]

    @property
    def is_corrected(self) -> bool:
        return bool(self.struck or self.added)

    @property
    def filters(self) -> dict[str, str]:
        return {name: value for name in FILTERS if (value := getattr(self, name).strip())}

    @property
    def asks_something(self) -> bool:
        has_keyword = any(map(str.isalnum, self.keywords))
        return bool(self.text or self.case or has_keyword or self._named() or self.filters)

    def include(self, element: Element) -> None:
        keys = [own.key for own in element.with_parent()]
        self.added = list(dict.fromkeys([*self.added, element.key]))
        self.chip = list(dict.fromkeys([*self.chip, *keys]))
        self.keep = list(dict.fromkeys([*self.keep, *keys]))

    def forget_corrections(self) -> None:
        self.chip, self.keep, self.added = [], [], []

    def _named(self) -> list[str]:
        """An added element that is struck stays in the form, so that it can be ticked again."""
        struck = set(self.struck)
        return [key for key in self.added if struck.isdisjoint(own.key for own in Element.of(key).with_parent())]

    def flags(self) -> dict[str, Any]:
        given = {"text": self.text, "case": self.case, "side": self.side, **self.filters}
        return {name: value for name, value in given.items() if value} | {
            # A name that says its kind, as these do, is understood under any of the three flags.
            "issue": self._named(),
            "strike": self.struck,
            "keyword": self.keywords.split(),
            "flag_keywords": self.flag_keywords,
            "rank": self.rank,
            "top": self.top,
        }

    def follows(self, earlier: "Form") -> bool:
        """Whether it is about the same matter, so that the corrections made for the earlier one still hold."""
        if self.case or earlier.case:
            return self.case == earlier.case
        mine, theirs = _pairs(self.text), _pairs(earlier.text)
        return len(mine & theirs) >= LEAST_KEPT * min(len(mine), len(theirs))


def _pairs(text: str) -> set[str]:
    return set(map(str.__add__, text, text[1:]))
