"""The search form: what was sent, and the options that it stands for."""

import io
from typing import Any

import xxhash
from pydantic import BaseModel, Field

from extractors.readers.containers import scan_stream
from extractors.readers.items import MAX_CHARACTERS
from extractors.readers.layouts import Layouts
from extractors.readers.parsing import parse
from schemas.errors import UserError
from schemas.options import SearchOptions
from schemas.rules import Rules

MOST_RESULTS = 200


class Form(BaseModel):
    lang: str = ""
    text: str = Field("", max_length=MAX_CHARACTERS)
    case: str = ""
    basis: str = ""
    """A hash of the text that the chips were made for. With another text, they start afresh."""
    chip: list[str] = []
    keep: list[str] = []
    added: list[str] = []
    add: str = ""
    keywords: str = ""
    flag_keywords: bool = False
    court: str = ""
    from_date: str = ""
    to_date: str = ""
    cause: str = ""
    case_number: str = ""
    instance: str = ""
    outcome: str = ""
    rank: str = "blend"
    top: int = Field(10, ge=1, le=MOST_RESULTS)

    def settle(self) -> None:
        """Bring the chips into line with the text and with what was just ticked."""
        self.text = self.text.replace("\r\n", "\n").strip()
        self.case = "" if self.text else self.case
        basis = xxhash.xxh3_64_hexdigest((self.text + self.case).encode())
        if basis != self.basis:
            self.basis, self.chip, self.keep, self.added = basis, [], [], []
        self.added = [key for key in self.added if key in self.keep]

    @property
    def struck(self) -> list[str]:
        return [key for key in self.chip if key not in self.keep]

    def options(self) -> SearchOptions:
        names = ("court", "from_date", "to_date", "cause", "case_number", "outcome", "case")
        given: dict[str, Any] = {name: getattr(self, name).strip() or None for name in names}
        return SearchOptions.given(
            **given,
            text=self.text or None,
            instance=[self.instance] if self.instance else None,
            # A name that says its kind, as these do, is understood under any of the three flags.
            issue=self.added,
            strike=self.struck,
            keyword=self.keywords.split(),
            flag_keywords=self.flag_keywords,
            rank=self.rank,
            top=self.top,
        )


def dropped_text(name: str, data: bytes, rules: Rules) -> str:
    """The first judgment in a file, through the readers that every source goes through."""
    layouts, problem = Layouts(rules.layout), "it is empty"
    for item in scan_stream(io.BytesIO(data), name, layouts):
        for record in parse(item, layouts):
            if not record.rejected:
                return record.text or f"{record.claim}\n{record.fact}"
            problem = str(record.rejected)
    raise UserError("{} holds no judgment that can be read ({}).", name, problem)
